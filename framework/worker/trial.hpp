// One trial in the worker: prepared once, then run, timed and verified as often as it is asked.
#pragma once

#include <vector>

#include "core/messages.hpp"
#include "device/device.hpp"
#include "worker/call_context.hpp"
#include "worker/host_calls.hpp"
#include "worker/problem.hpp"

namespace ksweep {

// Its calls throw StepFailed or DeviceError when the trial is over. Whatever depends on a time is
// agreed among the ranks, so that all of them take the same steps.
class LiveTrial {
 public:
  LiveTrial(const OpenProblem& problem, const TrialSpec& spec, Device& device,
            const ChargingListener& set_charging, RankGroup& ranks);
  ~LiveTrial();
  LiveTrial(const LiveTrial&) = delete;
  LiveTrial& operator=(const LiveTrial&) = delete;

  // Prepares and warms up. Returns those runs, of which at least the first and the last are
  // verified.
  std::vector<Sample> start(double hopeless_ms);
  // The last sample is always verified, and the others as far as that is cheap. If the timer has
  // to be changed, all the samples are from the new one.
  std::vector<Sample> take_samples(std::size_t count);

  double sample_cost_seconds() const;
  const Findings& findings() const { return findings_; }
  Status status() const { return always_verified_ ? Status::ok : Status::unverified; }
  Device& device() const { return device_; }

 private:
  void prepare();
  bool is_warm(const std::vector<Sample>& runs, double seconds) const;
  Sample run_trustworthily();
  std::vector<Sample> warm_up(double hopeless_ms);
  void reset(Timer timer);
  Timing run(Timer timer, Sample& sample);
  void set_against_ceiling();
  void measure_energy();
  void add_note(const std::string& note);
  void fall_back(Timing::Doubt doubt);
  void verify_if_affordable(bool in_any_case);
  void verify();
  void keep_new_phases();

  const OpenProblem& problem_;
  TrialSpec spec_;
  Device& device_;
  const ksweep_variant* original_;
  ksweep_variant variant_;
  ChargingListener set_charging_;
  RankGroup& ranks_;
  HostCalls host_;
  CallContext context_;
  void* handle_ = nullptr;
  bool is_prepared_ = false;
  bool always_verified_ = true;
  bool only_enqueues_;
  std::size_t runs_ = 0;
  double run_cost_ms_ = 0;  // of the latest run, with its reset and flush
  double checking_credit_ms_ = 0;
  double check_ms_ = 0;  // the quickest verification so far
  Findings findings_;
};

}  // namespace ksweep
