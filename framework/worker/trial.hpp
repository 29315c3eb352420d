// One trial in the worker: prepared once, then run, timed and verified as often as it is asked.
#pragma once

#include <optional>
#include <vector>

#include "worker/prepared_variant.hpp"
#include "worker/verdict.hpp"

namespace ksweep {

// Its calls throw StepFailed or DeviceError when the trial is over. Whatever depends on a time is
// agreed among the ranks, so that all of them take the same steps.
class LiveTrial {
 public:
  // `first` is the same problem from the first plugin that offers it.
  LiveTrial(OpenProblem& problem, OpenProblem& first, TrialSite site);
  LiveTrial(const LiveTrial&) = delete;
  LiveTrial& operator=(const LiveTrial&) = delete;

  // Prepares and warms up. Returns those runs.
  std::vector<Sample> start(double prune_limit_ms);
  // If the timer has to be changed, all the samples are from the new one.
  std::vector<Sample> take_samples(std::size_t count, double extra_checking_seconds);
  // After one of those has thrown. Throws DeviceError if the device is lost.
  void tidy_up();

  double sample_cost_seconds() const;
  Findings findings();
  Status status() const { return verdict_.is_verified() ? Status::ok : Status::unverified; }
  const OpenProblem& problem() const { return problem_; }

 private:
  void prepare();
  void compile();
  std::vector<Sample> warm_up(double prune_limit_ms);
  // A run that is not kept needs no cold cache.
  void reset(PreparedVariant& variant, bool is_kept);
  Timing run(PreparedVariant& variant, const TimerSetup& timer, bool is_kept = true);
  Sample take_sample();
  Sample take_undisturbed_sample();
  bool await_free_device();
  void check_run(bool is_last) { verdict_.check_run(*variant_, run_cost_ms_, is_last); }
  // Once, after the first runs: what else is learnt by running.
  void examine(double run_ms);
  void note_reading_input(bool reads_input);
  void charge_preparation(double run_ms);
  void make_extra_checked_runs(double seconds);
  void set_against_ceiling(double run_ms);
  void measure_energy();
  void add_note(const std::string& note);
  void keep_new_phases(HostCalls& host);
  double phase_ms(std::string_view name) const;

  OpenProblem& problem_;
  TrialSite site_;
  TimerChoice timer_;
  Verdict verdict_;
  std::unique_ptr<PreparedVariant> variant_;
  bool are_arrays_placed_ = false;
  bool has_samples_ = false;
  bool is_examined_ = false;
  bool reads_input_ = false;  // its preparation does
  double run_cost_ms_ = 0;    // of the latest run, with its reset and flush
  Findings findings_;
};

}  // namespace ksweep
