#include "checked_job.hpp"

#include "geometry.hpp"
#include "symbols.hpp"

namespace ksweep::source {
namespace {

std::string idle_axes(const CheckedJob& checked) {
  if (checked.job.callee.is_host) return "";
  Texts ignored;
  if (checked.job.block.y > 1 && !checked.entry.reads_thread('y'))
    ignored.emplace_back("threadIdx.y");
  if (checked.job.block.z > 1 && !checked.entry.reads_thread('z'))
    ignored.emplace_back("threadIdx.z");
  if (ignored.empty()) return "";
  return checked.entry.name + " ignores " + join(ignored, " and ") +
         ", so threads repeat each other's work";
}

// The same code is its own reference unless `with` has made it another.
bool is_own_reference(const CheckedJob& function, const CheckedJob& reference) {
  const Job& job = function.job;
  const Job& other = reference.job;
  if (!job.callee.is_host && !other.callee.is_host) {
    return function.entry.symbol == reference.entry.symbol &&
           function.entry.code == reference.entry.code;
  }
  if (job.build.macros != other.build.macros) return false;
  if (job.callee.is_host == other.callee.is_host)
    return tokens_of(function.name()) == tokens_of(reference.name());
  // The host's code may do nothing but launch that kernel.
  const auto& [host, kernel] =
      job.callee.is_host ? std::tie(function, reference) : std::tie(reference, function);
  return join(tokens_of(host.name()), "").starts_with(join(tokens_of(kernel.name()), "") + "<<<");
}

std::string why_unverified(const std::vector<Argument>& arguments, const CheckedJob& function,
                           const std::optional<CheckedJob>& reference) {
  for (const Argument& argument : arguments) {
    const Declaration& declared = argument.declared;
    if (declared.role != Role::output || !declared.expected.empty()) continue;
    if (!reference) return "nothing gives the answer for " + declared.name + "; name a reference";
    if (is_own_reference(function, *reference))
      return function.name() + " is its own reference; write a plain one";
  }
  return "";
}

}  // namespace

std::string CheckedJob::name() const {
  if (!job.callee.is_host) return entry.name;
  std::string name;
  for (std::string_view rest = job.callee.code; !rest.empty();) {
    const std::size_t length =
        std::max<std::size_t>(std::ranges::find_if_not(rest, is_name_character) - rest.begin(), 1);
    const std::string word(rest.substr(0, length));
    const auto value = job.build.late_macros.find(word);
    name += value != job.build.late_macros.end() ? value->second : word;
    rest.remove_prefix(length);
  }
  return name;
}

CheckedJob check_job(const Program& program, Compiler& compiler, const Job& job,
                     const Context& trial, const std::string& other) {
  const std::string& ptx = compiler.get(job.build).ptx;
  if (job.callee.is_host) return {job};
  CheckedJob checked{job, find_entry(ptx, job.callee.code, job.callee.label, other),
                     variables_of(ptx)};
  require_fit(checked.entry, program.arguments);
  require_filled(checked.entry, checked.variables, program.arguments, program.outline);
  const auto launch_of = job.callee.label == "function" ? function_launch : reference_launch;
  checked.launch = launch_of(program, job, checked.entry, trial);
  return checked;
}

CheckedJobs check_jobs(const Program& program, Compiler& compiler, const Context& trial,
                       const std::string& architecture) {
  const Jobs jobs = jobs_of(program, trial, architecture);
  const Build& build = jobs.function.build;
  std::optional<CheckedJob> reference;
  // Beside host code it has a build of its own, which is left until it runs.
  if (jobs.reference) {
    const bool is_at_hand = !jobs.reference->callee.is_host && !build.is_for_host;
    if (is_at_hand) compiler.get(build);
    reference = is_at_hand ? check_job(program, compiler, *jobs.reference, trial)
                           : CheckedJob{*jobs.reference, {.name = jobs.reference->callee.code}};
  }
  CheckedJobs checked{
      check_job(program, compiler, jobs.function, trial, reference ? reference->entry.symbol : "")};
  checked.warning = idle_axes(checked.function);
  checked.why_unverified = why_unverified(program.arguments, checked.function, reference);
  return checked;
}

}  // namespace ksweep::source
