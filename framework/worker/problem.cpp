#include "worker/problem.hpp"

#include <fmt/core.h>

#include <list>
#include <utility>

#include "core/step_failed.hpp"
#include "verify/answers.hpp"
#include "worker/abi_reading.hpp"
#include "worker/call_context.hpp"
#include "worker/plugin_file.hpp"

namespace ksweep {
namespace {

template <class T>
const T* find_named(const T* const* list, const std::string& name) {
  for (const T* item : items_of(list)) {
    if (name == item->name) return item;
  }
  throw StepFailed(Status::error, fmt::format("the plugin no longer offers '{}'", name));
}

const ksweep_kernel* find_kernel(const ProblemSpec& spec) {
  const PluginFile& file = load_plugin(spec.plugin_path);
  if (file.hash != spec.plugin_hash) {
    throw StepFailed(Status::error,
                     "the plugin's file changed during the campaign; run again "
                     "with --resume to measure the new one");
  }
  return find_named(file.descriptor.kernels, spec.kernel);
}

}  // namespace

NameUses choose_scopes(const request::ChooseScopes& asked, const Worker& worker) {
  const ksweep_kernel* original = find_kernel(asked.sweep);
  const ksweep_kernel kernel = widened(original);
  HostCalls host(worker);
  CallContext context(host, kernel, asked.sweep, {.block = asked.block});
  std::vector<std::uint32_t> scopes;
  scopes.reserve(asked.sweep.params.size());
  for (const auto& [name, value] : asked.sweep.params) {
    scopes.push_back(asked.uses.contains(name) ? static_cast<std::uint32_t>(asked.uses.at(name))
                                               : 0);
  }
  host.require(kernel.choose_scopes(original, context.for_setting_up(), scopes.data()),
               "choose_scopes");
  NameUses uses;
  for (auto scope = scopes.begin(); const auto& [name, value] : asked.sweep.params) {
    if (*scope > KSWEEP_SCOPE_UNUSED)
      throw StepFailed(Status::error, name + " got an unknown scope");
    if (asked.uses.contains(name)) uses[name] = static_cast<NameUse>(*scope);
    ++scope;
  }
  return uses;
}

std::string check_params(const ProblemSpec& spec, const Worker& worker) {
  const ksweep_kernel* original = find_kernel(spec);
  const ksweep_kernel kernel = widened(original);
  if (kernel.check_params == nullptr) return "";
  HostCalls host(worker);
  CallContext context(host, kernel, spec);
  host.require(kernel.check_params(original, context.for_setting_up()), "check_params");
  return host.input ? host.input->digest() : "";
}

std::vector<Outcome> compile(const request::Compile& asked, const Worker& worker) {
  const ksweep_kernel* original = find_kernel(asked.problem);
  const ksweep_kernel kernel = widened(original);
  HostCalls host(worker);
  CallContext problem(host, kernel, asked.problem);
  std::list<HostCalls> hosts;
  std::list<CallContext> contexts;
  std::vector<const ksweep_context*> list(asked.trials.size() + 1);
  for (std::size_t i = 0; i < asked.trials.size(); ++i) {
    list[i] =
        contexts.emplace_back(hosts.emplace_back(worker), kernel, asked.problem, asked.trials[i])
            .for_setting_up();
  }
  std::vector<ksweep_status> statuses(asked.trials.size());
  host.require(kernel.compile(original, problem.for_setting_up(), list.data(),
                              asked.architecture.c_str(), statuses.data()),
               "compile");
  std::vector<Outcome> outcomes;
  for (HostCalls& own : hosts)
    outcomes.push_back(own.outcome_of(statuses[outcomes.size()], "compile"));
  return outcomes;
}

OpenProblem::OpenProblem(ProblemSpec spec, const Worker& worker, OpenProblem* original,
                         Alteration alteration)
    : spec_(std::move(spec)), original_(original), reference_{"of " + spec_.kernel} {
  const ksweep_kernel* theirs = find_kernel(spec_);
  kernel_ = widened(theirs);
  if (kernel_.open == nullptr) return;
  HostCalls host(worker);
  host.arrays = &arrays_;
  host.alteration = alteration;
  host.reference = reference_;
  CallContext context(host, kernel_, spec_);
  if (original != nullptr) {
    context.set_original(original->arrays());
    host.has_real_inputs = std::ranges::any_of(
        original->arrays().inputs(),
        [](const GuardedArray* input) { return input->type().is_real() && input->count > 1; });
  }
  host.begin_phase("load");
  const ksweep_status status = kernel_.open(theirs, context.for_setting_up(), &handle_);
  if (status == KSWEEP_OK) arrays_.seal();
  findings_.phases = host.take_phases();
  host.require(status, "open");
  reference_ = host.reference;
  findings_.notes = host.notes;
  for (const std::string& name : std::exchange(spec_.unsettled, {})) {
    const auto settled = host.settled_params.find(name);
    if (settled == host.settled_params.end()) continue;
    spec_.params[name] = findings_.settled_params[name] = settled->second;
  }
  for (GuardedArray* output : arrays_.outputs()) {
    const std::string fault = output->answer != nullptr ? settle_answer(*output) : "";
    if (!fault.empty()) throw StepFailed(Status::error, "no answer can be right, since " + fault);
  }
  findings_.work = host.work;
  demand_ = host.demand;
  if (host.work.unit.empty()) {
    const double bytes =
        arrays_.bytes_with_role(KSWEEP_ROLE_INPUT) + arrays_.bytes_with_role(KSWEEP_ROLE_OUTPUT);
    findings_.work = {bytes, "bytes"};
    demand_ = demand_.value_or(Demand{.bytes = bytes, .is_estimate = true});
  }
  if (host.input) findings_.input_hash = host.input->digest();
}

OpenProblem::~OpenProblem() {
  fresh_inputs.clear();
  if (kernel_.close != nullptr) kernel_.close(handle_);
}

void OpenProblem::foresee(const std::vector<TrialSpec>& trials, const Worker& worker) const {
  HostCalls host(worker);
  std::list<CallContext> contexts;
  std::vector<const ksweep_context*> list(trials.size() + 1);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    std::vector<GpuStream> gpus;
    for (const int ordinal : trials[i].gpus) gpus.push_back({ordinal, nullptr});
    list[i] = contexts.emplace_back(host, kernel_, spec_, trials[i], gpus).for_setting_up();
  }
  kernel_.foresee(handle_, list.data());
}

const ksweep_variant* OpenProblem::variant(const std::string& name) const {
  return find_named(kernel_.variants, name);
}

}  // namespace ksweep
