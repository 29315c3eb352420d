#include "worker/verdict.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/step_failed.hpp"
#include "core/stopwatch.hpp"
#include "worker/check_test.hpp"

namespace ksweep {
namespace {

// All that a problem's check can depend on.
std::string key_of_checks(const TrialSpec& spec) {
  std::string key = to_json(spec.params);
  for (const Expectation& stated : spec.expected) {
    key += fmt::format("{} {} {}", to_json(stated.name), to_json(stated.value), stated.within);
  }
  return key;
}

}  // namespace

Verdict::Verdict(OpenProblem& problem, OpenProblem& first, const TrialSite& site)
    : problem_(problem), first_(first), site_(site), checker_(problem, site) {}

void Verdict::begin(PreparedVariant& trial) {
  declared_unverified_ = trial.host().why_unverified;
  if (!declared_unverified_.empty()) checker_.ignore_computed_answers();
  // With no warm-up, other trials may run before this one does.
  checker_.require_intact(site_.spec.sampling.warmup == 0);
  checker_.find_answers();
  if (!declared_unverified_.empty()) return;
  // This also has the problem compute its reference, before any variant has run.
  CheckTest& known = problem_.check_tests[checker_.needs_host() ? key_of_checks(site_.spec) : ""];
  if (!known.has_run) known = test_checks(checker_, site_, trial.handle());
  check_test_ = known;
}

void Verdict::check_run(PreparedVariant& trial, double run_cost_ms, bool is_last) {
  const bool is_first = runs_++ == 0;
  budget_.add_run(run_cost_ms);
  // Damage stays, so it need not be looked for after every run.
  if (is_first || is_last) {
    if (!problem_.arrays().inputs().empty()) checks_.insert("inputs");
    if (!problem_.arrays().reachable().empty()) checks_.insert("guards");
    checker_.require_intact(is_first);
  }
  if (is_first) {
    check_in_full(trial);
    if (&first_ != &problem_ && !method_.empty()) compare_with_first_plugin(trial);
    // Such a problem may hold the last answer where its reset does not reach.
    if (problem_.arrays().outputs().empty() && check_test_.weakness.empty() && !method_.empty()) {
      check_test_ = test_checks(checker_, site_, trial.handle());
    }
    return;
  }
  const bool needs_host = site_.ranks.any(checker_.needs_host());
  const bool is_known =
      needs_host && !problem_.has_own_memory() &&
      passed_fingerprints_.contains(fingerprint(problem_.arrays().outputs(), site_.memories));
  if (is_known) budget_.add_repeat();
  const bool is_new = !is_known && !problem_.has_own_memory();
  if (needs_host && (is_last || site_.ranks.any(is_new && budget_.affords_check(true)) ||
                     !site_.ranks.any(!budget_.affords_check(false)))) {
    return check_in_full(trial);
  }
  const Judgement quick = checker_.compare_in_place();
  if (is_known || !quick.passed.empty()) ++checked_runs_;
  require_right(quick);
}

void Verdict::check_in_full(PreparedVariant& trial) {
  const Stopwatch checking;
  ++checked_runs_;
  const Judgement judgement = checker_.judge(trial.handle());
  outputs_ = checker_.host().outputs;
  require_right(judgement);
  // Rankings take 0 for no cost at all, which comes last. An empty answer has no other.
  if (cost() <= 0 && outputs_.contains(site_.spec.cost) &&
      problem_.arrays().bytes_with_role(KSWEEP_ROLE_OUTPUT) > 0) {
    throw StepFailed(Status::error,
                     fmt::format("the cost '{}' must be a number above 0", site_.spec.cost));
  }

  const Outputs unanswered = checker_.unanswered();
  // If the experiment speaks of the answer, the problem has a check that may need only a part.
  const bool is_unjudged =
      !declared_unverified_.empty() || (judgement.passed.empty() && site_.spec.expected.empty());
  const Bits outputs =
      checker_.needs_host() ? fingerprint(problem_.arrays().outputs(), site_.memories) : 0;
  if (!unanswered.empty() && is_unjudged) {
    checks_.insert("written");
    require_right({written_.of_all(unanswered, site_.memories)});
  } else if (check_test_.passes_nan) {
    // The check may rightly ignore a part of an output.
    const std::string fault = WrittenCheck::replace_nan(unanswered, site_.memories);
    if (site_.ranks.any(!fault.empty()) && checker_.ask_problem(trial.handle()).is_wrong())
      require_right({fault});
  }
  method_ = runs_ == 1 || !method_.empty() ? judgement.method : "";
  if (checker_.needs_host() && !problem_.has_own_memory()) passed_fingerprints_.insert(outputs);
  budget_.add_check(checking.ms());
}

void Verdict::require_right(const Judgement& judgement) {
  checks_.insert(judgement.passed.begin(), judgement.passed.end());
  max_error_ = std::max(max_error_, judgement.max_error);
  if (!judgement.is_wrong()) return;
  // A stray write is the cause, and the mismatch only its effect.
  checker_.require_intact(true);
  throw StepFailed(Status::wrong,
                   (runs_ > 1 ? fmt::format("in run {}: ", runs_) : "") + judgement.fault);
}

FreshFindings Verdict::check_fresh_input(PreparedVariant& trial, double run_cost_ms) {
  if (site_.ranks.any(method_.empty() || !declared_unverified_.empty())) {
    return fresh_.emplace(FreshFindings{.reads_input = trial.declares_reading_input()});
  }
  // A weak check of the problem's own is as weak on any input.
  const bool is_weak = !check_test_.weakness.empty();
  if (is_weak && !checker_.unanswered().empty()) return fresh_.emplace();
  return fresh_.emplace(check_on_fresh_input(trial, checker_, site_,
                                             {.is_weak = is_weak,
                                              .spares_reference = method_ == "expect",
                                              .run_seconds = (run_cost_ms + check_ms()) / 1000}));
}

void Verdict::compare_with_first_plugin(PreparedVariant& trial) {
  const bool is_same = first_.findings().input_hash == problem_.findings().input_hash;
  agreement_ = is_same ? Agreement::same_input : Agreement::other_input;
  Arrays& own = problem_.arrays();
  if (site_.ranks.any(!is_same || first_.has_own_memory() || problem_.has_own_memory() ||
                      !own.have_layout_of(first_.arrays(), KSWEEP_ROLE_OUTPUT)) ||
      site_.spec.leaves_out(Stage::comparing_plugins)) {
    return;
  }
  site_.activity.enter(Stage::comparing_plugins);
  Checker other(first_, site_);
  other.place_arrays();
  other.find_answers();
  own.exchange(first_.arrays(), site_.memories, true);
  const Judgement judgement = other.judge(trial.handle());
  own.exchange(first_.arrays(), site_.memories, true);
  site_.activity.enter(Stage::trial);
  if (judgement.is_right()) agreement_ = Agreement::same_answer;
  if (judgement.is_wrong()) agreement_ = Agreement::other_answer;
}

void Verdict::tidy_up() {
  try {
    checker_.require_intact(true);
  } catch (const StepFailed&) {
    return;  // it has been repaired, or the problem is marked as spoilt
  }
}

std::string Verdict::why_unverified() const {
  if (!declared_unverified_.empty() || method_.empty()) return declared_unverified_;
  const FreshFindings fresh = fresh_.value_or(FreshFindings{});
  if (check_test_.weakness.empty() || fresh.has_passed) return fresh.why_unverified;
  return check_test_.weakness + (fresh.why_unverified.empty() ? "" : "; ") + fresh.why_unverified;
}

double Verdict::cost() const {
  const auto found = outputs_.find(site_.spec.cost);
  return found != outputs_.end() ? as_number(found->second).value_or(0) : 0;
}

void Verdict::fill_in(Findings& findings) const {
  const bool is_fresh = fresh_ && fresh_->has_passed;
  const bool can_fail = check_test_.has_run && !method_.empty() && why_unverified().empty();
  findings.checks.clear();
  for (const char* name : {"inputs", "guards", "written", "answer", "check", "expect"}) {
    if (checks_.contains(name)) findings.checks.emplace_back(name);
  }
  if (is_fresh) findings.checks.emplace_back("fresh");
  if (can_fail) findings.checks.emplace_back("can_fail");
  findings.verified_by = method_;
  findings.checked_runs = checked_runs_;
  findings.max_error = max_error_;
  findings.outputs = outputs_;
  findings.cost = cost();
  findings.agreement = agreement_;
}

}  // namespace ksweep
