// A variant that has been prepared for one problem, and can be run and timed.
#pragma once

#include "worker/call_context.hpp"
#include "worker/problem.hpp"

namespace ksweep {

// Its calls throw StepFailed or DeviceError.
class PreparedVariant {
 public:
  PreparedVariant(OpenProblem& problem, const TrialSite& site);
  ~PreparedVariant();
  PreparedVariant(const PreparedVariant&) = delete;
  PreparedVariant& operator=(const PreparedVariant&) = delete;

  // The problem's arrays must be on the device.
  void prepare();
  // The time is the slowest rank's.
  Timing run(Timer timer, bool may_gate = false);

  void* handle() const { return handle_; }
  bool has_run() const { return has_run_; }
  bool declares_reading_input() const { return (variant_.flags & KSWEEP_VARIANT_READS_INPUT) != 0; }
  // What the plugin has said.
  HostCalls& host() { return host_; }

 private:
  OpenProblem& problem_;
  const TrialSite& site_;
  const ksweep_variant* theirs_;
  ksweep_variant variant_;
  HostCalls host_;
  CallContext context_;
  void* handle_ = nullptr;
  bool is_prepared_ = false;
  bool has_run_ = false;
};

}  // namespace ksweep
