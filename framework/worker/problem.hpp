// A kernel's input, built once for all its trials.
#pragma once

#include <ksweep/abi.h>

#include <map>
#include <memory>
#include <set>

#include "core/messages.hpp"
#include "worker/host_calls.hpp"

namespace ksweep {

// Throws StepFailed if the kernel refuses the parameters. Returns the hash of what it fed
// to hash_input; empty if nothing.
std::string check_params(const ProblemSpec& spec, const Worker& worker);
NameUses choose_scopes(const request::ChooseScopes& asked, const Worker& worker);
std::vector<Outcome> compile(const request::Compile& asked, const Worker& worker);

class OpenProblem;

// What showing wrong answers to a problem's checks has found.
struct CheckTest {
  bool has_run = false;
  std::string weakness;  // why they cannot fail; empty if they can
  bool passes_nan = false;
};

enum class FreshPurpose {
  other_answer,
  strong_check,  // since the checks cannot fail on the problem's own input
  every_input,   // since the first has left some of them as they were
};

struct FreshInput {
  std::unique_ptr<OpenProblem> problem;  // null if none can be made
  bool is_altered = false;
  bool leaves_reals = false;  // some input of reals is as it was
  std::string weakness;       // why it shows that the checks prove nothing; usually empty
};

class OpenProblem {
 public:
  // With an `original`, this is fresh input for that one.
  OpenProblem(ProblemSpec spec, const Worker& worker, OpenProblem* original = nullptr,
              Alteration alteration = Alteration::none);
  ~OpenProblem();
  OpenProblem(const OpenProblem&) = delete;
  OpenProblem& operator=(const OpenProblem&) = delete;

  const ProblemSpec& spec() const { return spec_; }
  const ksweep_kernel& kernel() const { return kernel_; }
  void* handle() const { return handle_; }
  Arrays& arrays() { return arrays_; }
  OpenProblem* original() const { return original_; }
  const Reference& reference() const { return reference_; }
  // What every trial of the problem starts from.
  const Findings& findings() const { return findings_; }
  const std::optional<Demand>& demand() const { return demand_; }
  // Whether some of its answer may lie outside of the arrays.
  bool has_own_memory() { return kernel_.reset != nullptr || arrays_.outputs().empty(); }

  const ksweep_variant* variant(const std::string& name) const;
  void foresee(const std::vector<TrialSpec>& trials, const Worker& worker) const;

  // A run has damaged the host's copy of its arrays, or of its fresh input's.
  void spoil() { (original_ != nullptr ? original_ : this)->is_spoilt_ = true; }
  bool is_spoilt() const { return is_spoilt_; }

  // What its trials have learnt for each other.
  std::map<std::string, CheckTest> check_tests;  // by the parameters and the stated outputs
  std::map<FreshPurpose, FreshInput> fresh_inputs;
  std::set<std::string> reading_input;         // variants, with their parameters
  std::map<std::string, double> kept_work_ms;  // that a variant has left in the problem
  std::size_t unseen_inputs = 0;               // made so far, each with a seed of its own
  std::optional<double> download_ms;

 private:
  ProblemSpec spec_;
  OpenProblem* original_;
  ksweep_kernel kernel_{};
  Arrays arrays_;
  Reference reference_;
  void* handle_ = nullptr;
  Findings findings_;
  std::optional<Demand> demand_;
  bool is_spoilt_ = false;
};

}  // namespace ksweep
