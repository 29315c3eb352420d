// The sampling policy: how often a trial runs, which runs are checked, and when it has enough.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace ksweep {

struct SamplingSettings {
  double precision = 0.01;
  std::size_t samples = 0;  // 0: as many as the precision takes
  double max_seconds = 3;   // spent on one trial in pursuit of the precision
  int warmup = -1;          // runs; -1 until the times are steady
};

bool is_warm(const SamplingSettings& settings, std::span<const double> times_ms, double seconds);
// Whether a round with a hot cache begins with a run that is not kept.
bool rewarms(const SamplingSettings& settings, double run_cost_ms);

constexpr unsigned least_rounds = 3;

struct SamplingState {
  std::vector<double> times_ms;
  unsigned rounds = 0;
  double cost_seconds = 0;      // of one sample, with all that goes with it; 0 if unknown
  double sampling_seconds = 0;  // spent on samples so far
  double seconds_left = 0;      // before the time-out
  bool is_over_budget = false;  // of the campaign's time
  std::size_t group_size = 1;
};

// 0 when the trial is done.
std::size_t next_round_size(const SamplingSettings& settings, const SamplingState& state);

// Trials are sampled in groups that finish together, so this is about the most that a kill loses.
constexpr double longest_group_seconds = 60;
constexpr std::size_t largest_group = 128;

// A guess at the time that all of a trial's samples will take. `cost_seconds` is 0 if unknown.
double expected_sampling_seconds(const SamplingSettings& settings, double cost_seconds);

// Only if even its fastest run was over the limit, which is 0 if nothing is pruned.
bool is_pruned(std::span<const double> times_ms, double limit_ms);

// A rare fault needs many runs to show, so quick trials make further ones that are only checked.
constexpr std::size_t wanted_checked_runs = 100;
double extra_checking_seconds(const SamplingSettings& settings, std::size_t group_size);

// The longest run that is repeated on fresh input; 0 for none.
double longest_fresh_run_seconds(const SamplingSettings& settings, double time_limit_seconds);

// A preparation that reads its input is timed several times.
bool has_enough_preparations(std::size_t count, double seconds);

// How long a trial waits for another process's work on its GPU to end, before it goes on beside it.
constexpr double longest_wait_for_device_seconds = 10;

// Rations the checks that need the host, so that they take no longer than the runs do.
class CheckBudget {
 public:
  void begin_round();
  void add_run(double cost_ms) { credit_ms_ += cost_ms; }
  void add_check(double cost_ms);
  // A run was found to have the same outputs as one that passed.
  void add_repeat() { ++repeats_; }

  // Outputs that differ from all before are worth more, in a kernel that usually repeats itself.
  bool affords_check(bool is_new) const;
  double check_ms() const { return check_ms_; }

 private:
  double credit_ms_ = 0;
  double check_ms_ = 0;  // the quickest so far
  std::size_t checks_ = 0;
  std::size_t repeats_ = 0;
};

}  // namespace ksweep
