#include "worker/checker.hpp"

#include <fmt/core.h>

#include "core/step_failed.hpp"
#include "core/stopwatch.hpp"
#include "verify/integrity.hpp"
#include "verify/unwritten.hpp"
#include "worker/expectation.hpp"

namespace ksweep {
namespace {

// A slower reference is run again only if that alone can show an element unwritten.
constexpr double longest_repeated_reference_seconds = 2;

TrialSpec with_expectations(TrialSpec spec, const std::vector<Expectation>& expected) {
  spec.expected = expected;
  return spec;
}

}  // namespace

Checker::Checker(OpenProblem& problem, const TrialSite& site)
    : problem_(problem),
      site_(site),
      expected_(problem.original() == nullptr ? site.spec.expected : std::vector<Expectation>()),
      host_(site),
      context_(host_, problem.kernel(), problem.spec(), with_expectations(site.spec, expected_),
               site.device.streams()) {
  host_.device = &site.device;
  host_.reference = problem.reference();
  if (problem.original() != nullptr) context_.set_original(problem.original()->arrays());
}

void Checker::place_arrays() {
  const double ms = problem_.arrays().place(site_.memories);
  if (site_.is_on_gpu() && !problem_.arrays().reachable().empty()) host_.add_phase("upload", ms);
}

void Checker::find_answers() {
  const Outputs missing = unanswered();
  if (problem_.reference().compute != nullptr && !missing.empty() && !ignores_computed_answers_) {
    const Stopwatch computing;
    site_.activity.begin_reference(problem_.reference().name);
    run_reference(missing);
    site_.activity.end_reference();
    host_.add_phase("reference", computing.ms());
  }
  problem_.arrays().place_answers(*site_.memories.front());
}

void Checker::run_reference(const Outputs& outputs) {
  const auto require_none = [](const std::string& fault, const char* preface = "") {
    if (!fault.empty()) throw StepFailed(Status::error, preface + fault);
  };
  WrittenCheck written;
  const auto run_once = [&] {
    problem_.arrays().reset(site_.memories);
    problem_.arrays().select(site_.memories);
    const ksweep_status status =
        problem_.reference().compute(problem_.handle(), context_.for_setting_up());
    site_.device.synchronize();
    host_.require(status, "reference");
    require_intact();
    require_none(written.of_all(outputs, site_.memories));
  };
  const Stopwatch first_run;
  run_once();
  const bool is_quick = first_run.seconds() < longest_repeated_reference_seconds;
  for (GuardedArray* output : outputs) {
    require_none(adopt_answer(problem_.arrays(), *output, site_.memories));
  }
  const auto may_hide_poison = [](const GuardedArray* output) {
    return !output->type().is_real() && output->initial == nullptr;
  };
  if (!site_.ranks.any(is_quick || std::ranges::any_of(outputs, may_hide_poison))) return;
  run_once();
  require_none(compare(outputs).fault, "its answer varies between runs: ");
}

Outputs Checker::answered() const {
  Outputs outputs = problem_.arrays().outputs();
  std::erase_if(outputs, [this](const GuardedArray* output) {
    return output->answer == nullptr || (output->has_computed_answer && ignores_computed_answers_);
  });
  return outputs;
}

Outputs Checker::unanswered() const {
  Outputs outputs = problem_.arrays().outputs();
  for (const GuardedArray* output : answered()) std::erase(outputs, output);
  return outputs;
}

void Checker::reset(void* trial) {
  problem_.arrays().reset(site_.memories);
  reset_own_memory(trial);
}

void Checker::reset_own_memory(void* trial) {
  if (problem_.kernel().reset == nullptr) return;
  problem_.arrays().select(site_.memories);
  host_.require(problem_.kernel().reset(problem_.handle(), trial, context_.for_running()), "reset");
}

void Checker::require_intact(bool also_on_host) {
  Arrays& arrays = problem_.arrays();
  std::string damage = site_.is_on_gpu() ? find_damage(arrays, site_.memories) : "";
  if (!site_.is_on_gpu() || also_on_host || !damage.empty()) {
    // Nothing keeps a second copy of what is on the host.
    if (std::string on_host = find_damage(arrays, {&whole_host()}); !on_host.empty()) {
      problem_.spoil();
      damage = std::move(on_host);
    }
  }
  if (damage.empty()) return;
  if (site_.is_on_gpu()) arrays.repair(site_.memories);
  throw StepFailed(Status::wrong, damage);
}

Judgement Checker::compare(const Outputs& outputs) {
  if (outputs.empty()) return {};
  Mismatch mismatch = compare_answers(outputs, site_.memories);
  return {
      std::move(mismatch.message), {"answer"}, outputs.front()->answer->name, mismatch.max_error};
}

Judgement Checker::compare_in_place() {
  Outputs outputs = answered();
  std::erase_if(outputs, [this](const GuardedArray* output) {
    return !is_compared_in_place(*output, site_.memories);
  });
  return compare(outputs);
}

bool Checker::needs_host() const {
  return problem_.kernel().verify != nullptr || !unanswered().empty() ||
         !std::ranges::all_of(answered(), [this](const GuardedArray* output) {
           return is_compared_in_place(*output, site_.memories);
         });
}

Judgement Checker::judge(void* trial) {
  Arrays& arrays = problem_.arrays();
  if (site_.is_on_gpu() && !arrays.outputs().empty() &&
      (problem_.kernel().verify != nullptr || !problem_.download_ms)) {
    problem_.download_ms = arrays.download_outputs(site_.memories);
  }
  Judgement all = compare(answered());
  if (all.passed.empty()) all.fault = WrittenCheck::of_any(arrays.outputs(), site_.memories);
  if (all.is_wrong()) return all;
  const Judgement own = ask_problem(trial);
  all.fault = own.fault;
  all.passed.insert(all.passed.end(), own.passed.begin(), own.passed.end());
  const bool is_only_stated = own.method == "expect" && !all.method.empty();
  if (!own.method.empty()) all.method = is_only_stated ? all.method + ", expect" : own.method;
  return all;
}

Judgement Checker::ask_problem(void* trial) {
  const ksweep_kernel& kernel = problem_.kernel();
  host_.outputs.clear();
  host_.verified_by.clear();
  problem_.arrays().select(site_.memories);
  const ksweep_status status =
      kernel.verify != nullptr ? kernel.verify(problem_.handle(), trial, context_.for_setting_up())
                               : KSWEEP_UNVERIFIED;
  host_.end_phases();
  Judgement judgement;
  try {
    host_.require(status, "verify");
    if (status == KSWEEP_OK) {
      judgement = {"", {"check"}, host_.verified_by.empty() ? "check" : host_.verified_by};
    }
    if (meets_expectations(expected_, host_.outputs)) {
      judgement.passed.emplace_back("expect");
      judgement.method += judgement.method.empty() ? "expect" : ", expect";
    }
  } catch (const StepFailed& failure) {
    if (failure.status != Status::wrong) throw;
    judgement.fault = failure.what();
  }
  return judgement;
}

}  // namespace ksweep
