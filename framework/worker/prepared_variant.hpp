// A variant that has been prepared for one problem, and can be run and timed.
#pragma once

#include "worker/call_context.hpp"
#include "worker/problem.hpp"
#include "worker/script.hpp"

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
  // The same without any other trial's work. Returns its milliseconds.
  double prepare_alone();
  // Gives its mirrors the inputs' present values. A run does so unless this has since the last one.
  void fill_mirrors();
  // The time is the slowest rank's.
  Timing run(const TimerSetup& timer = {});

  void* handle() const { return handle_; }
  bool has_run() const { return has_run_; }
  // Its own word, or that of a problem whose input is one structure, as a graph is.
  bool declares_reading_input() const;
  // What the plugin has said.
  HostCalls& host() { return host_; }

 private:
  ksweep_status call_prepare();
  void require_own_mirrors() const;

  OpenProblem& problem_;
  const TrialSite& site_;
  const ksweep_variant* theirs_;
  ksweep_variant variant_;
  const Script* script_;  // null for a library's variant
  HostCalls host_;
  CallContext context_;
  void* handle_ = nullptr;
  bool is_prepared_ = false;
  bool has_run_ = false;
  bool has_filled_mirrors_ = false;
};

}  // namespace ksweep
