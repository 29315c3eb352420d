// Whether a trial is right: which checks run when, and what they add up to.
#pragma once

#include <set>

#include "core/sampling.hpp"
#include "verify/unwritten.hpp"
#include "worker/checker.hpp"
#include "worker/fresh_check.hpp"

namespace ksweep {

// Its calls throw StepFailed when the trial is wrong. Every rank makes the same ones.
class Verdict {
 public:
  // `first` is the same problem from the first plugin that offers it.
  Verdict(OpenProblem& problem, OpenProblem& first, const TrialSite& site);

  Checker& checker() { return checker_; }

  // When the trial is prepared, and has not run.
  void begin(PreparedVariant& trial);
  void begin_round() { budget_.begin_round(); }
  // The last run before another trial's is checked in full, whatever that costs.
  void check_run(PreparedVariant& trial, double run_cost_ms, bool is_last);
  // Once, after a checked run.
  FreshFindings check_fresh_input(PreparedVariant& trial, double run_cost_ms);
  // After a failure, so that the next trial is not blamed for what this one did.
  void tidy_up();

  bool is_verified() const { return why_unverified().empty() && !method_.empty(); }
  std::size_t checked_runs() const { return checked_runs_; }
  double check_ms() const { return budget_.check_ms(); }
  void fill_in(Findings& findings) const;
  // Empty if there is nothing to say.
  std::string why_unverified() const;

 private:
  double cost() const;
  void check_in_full(PreparedVariant& trial);
  void require_right(const Judgement& judgement);
  void compare_with_first_plugin(PreparedVariant& trial);

  OpenProblem& problem_;
  OpenProblem& first_;
  const TrialSite& site_;
  Checker checker_;
  CheckBudget budget_;
  WrittenCheck written_;
  CheckTest check_test_;
  std::optional<FreshFindings> fresh_;
  std::string declared_unverified_;
  std::set<Bits> passed_fingerprints_;
  std::set<std::string> checks_;
  std::string method_;  // empty unless every full check has found it right
  Values outputs_;
  Agreement agreement_ = Agreement::same_answer;
  std::size_t runs_ = 0;
  std::size_t checked_runs_ = 0;
  double max_error_ = -1;
};

}  // namespace ksweep
