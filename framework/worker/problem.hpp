// A kernel's input, built once for all its trials.
#pragma once

#include <ksweep/abi.h>

#include "core/messages.hpp"
#include "worker/host_calls.hpp"

namespace ksweep {

// Throws StepFailed if the kernel refuses the parameters. Returns the hash of what it fed
// to hash_input; empty if nothing.
std::string check_params(const ProblemSpec& spec);

class OpenProblem {
 public:
  OpenProblem(ProblemSpec spec, const ChargingListener& set_charging, RankGroup& ranks);
  ~OpenProblem();
  OpenProblem(const OpenProblem&) = delete;
  OpenProblem& operator=(const OpenProblem&) = delete;

  const ProblemSpec& spec() const { return spec_; }
  const ksweep_kernel& kernel() const { return kernel_; }
  void* handle() const { return handle_; }
  // What every trial of the problem starts from.
  const Findings& findings() const { return findings_; }
  const std::optional<Demand>& demand() const { return demand_; }
  const ksweep_variant* variant(const std::string& name) const;
  void foresee(const std::vector<TrialSpec>& trials, RankGroup& ranks) const;

 private:
  ProblemSpec spec_;
  ksweep_kernel kernel_{};
  void* handle_ = nullptr;
  Findings findings_;
  std::optional<Demand> demand_;
};

}  // namespace ksweep
