// The checks of one problem's runs on one trial's device, each on its own.
#pragma once

#include "verify/answers.hpp"
#include "worker/call_context.hpp"
#include "worker/problem.hpp"

namespace ksweep {

// What was found of one run's answer.
struct Judgement {
  std::string fault;   // empty unless it is wrong
  TextList passed;     // the names of the checks that found it right
  std::string method;  // for `verified_by`
  double max_error = -1;

  bool is_wrong() const { return !fault.empty(); }
  bool is_right() const { return fault.empty() && !passed.empty(); }
};

// Its calls throw StepFailed or DeviceError. `trial` is the handle that prepare gave.
class Checker {
 public:
  // On fresh input, the outputs that the experiment states do not apply.
  Checker(OpenProblem& problem, const TrialSite& site);

  OpenProblem& problem() const { return problem_; }
  HostCalls& host() { return host_; }

  void place_arrays();
  // Computes the answers that the problem's reference gives, unless that has been done.
  void find_answers();
  // The outputs that the host compares.
  Outputs answered() const;
  Outputs unanswered() const;
  // For a trial that is its own reference.
  void ignore_computed_answers() { ignores_computed_answers_ = true; }

  // Before a run.
  void reset(void* trial);
  void reset_own_memory(void* trial);
  // Throws StepFailed (wrong) if a run has strayed. A GPU trial may have strayed on the host too.
  void require_intact(bool also_on_host = false);

  // Only what can be compared where it lies, which is quick.
  Judgement compare_in_place();
  // Whether judge() does more than that.
  bool needs_host() const;
  Judgement judge(void* trial);
  // The problem's own check, and the outputs that the experiment states, for what is on the host.
  Judgement ask_problem(void* trial);

 private:
  Judgement compare(const Outputs& outputs);
  void run_reference(const Outputs& outputs);

  OpenProblem& problem_;
  const TrialSite& site_;
  std::vector<Expectation> expected_;
  HostCalls host_;
  CallContext context_;
  bool ignores_computed_answers_ = false;
};

}  // namespace ksweep
