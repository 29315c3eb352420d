#include "core/sampling.hpp"

#include <algorithm>

#include "core/statistics.hpp"

namespace ksweep {
namespace {

// Warm-up ends when this many runs in a row agree this well, or at one of the limits.
constexpr std::size_t steady_runs = 3;
constexpr double steady_spread = 1.05;
constexpr double longest_warmup_seconds = 0.5;
constexpr std::size_t most_warmup_runs = 100;

constexpr double most_samples = 100'000;

// A shorter first run may be mostly the loading of code, so it is not pruned on that alone.
constexpr double convincing_run_ms = 5000;

// Checking may take as long as sampling does, and this much more in each round.
constexpr double free_checking_ms = 2;
constexpr double extra_checking_seconds_of_group = 0.05;
constexpr std::size_t most_extra_checked_trials = 20;

// With medians known to 1%, `compare` would often miss a change of 3%. So quick trials go on to
// half the precision, for this long in a whole group.
constexpr double refining_seconds_of_group = 0.06;

// Six is the fewest that give the median a 95% interval. Runs of seconds vary too little to need
// it.
std::size_t least_samples(double cost_seconds) {
  return cost_seconds <= 0.05 ? 15 : cost_seconds <= 1 ? 6 : least_rounds;
}

// A GPU's clock ticks every 32 ns. A median that lies between two ticks never comes nearer than
// one, which is over 1% of a kernel of under 3 us. Only a finer clock can give a time of a few
// ticks.
bool is_settled(const Summary& summary, double precision) {
  constexpr double tick_ms = 33e-6;
  const double error = summary.relative_error();
  return error <= precision || (summary.median > 10 * tick_ms && error * summary.median <= tick_ms);
}

double seconds_for_precision(const SamplingSettings& settings, const SamplingState& state) {
  const Summary summary = summarize(state.times_ms);
  const double left = settings.max_seconds - state.sampling_seconds;
  if (!is_settled(summary, settings.precision)) return left;
  if (is_settled(summary, settings.precision / 2)) return 0;
  return std::min(left, refining_seconds_of_group / static_cast<double>(state.group_size) -
                            state.cost_seconds * static_cast<double>(state.times_ms.size()));
}

std::size_t share_of_round(std::size_t wanted, const SamplingState& state) {
  const std::size_t missing = wanted - std::min(wanted, state.times_ms.size());
  const std::size_t rounds_left = state.rounds < least_rounds ? least_rounds - state.rounds : 1;
  return (missing + rounds_left - 1) / rounds_left;
}

}  // namespace

bool is_warm(const SamplingSettings& settings, std::span<const double> times_ms, double seconds) {
  if (settings.warmup >= 0) return times_ms.size() >= static_cast<std::size_t>(settings.warmup);
  if (seconds > longest_warmup_seconds || times_ms.size() >= most_warmup_runs) return true;
  if (times_ms.size() <= steady_runs) return false;
  const auto [fastest, slowest] = std::ranges::minmax(times_ms.last(steady_runs));
  return slowest <= steady_spread * fastest;
}

// Other trials have used the cache since this one last ran.
bool rewarms(const SamplingSettings& settings, double run_cost_ms) {
  return settings.warmup < 0 && run_cost_ms < 10;
}

std::size_t next_round_size(const SamplingSettings& settings, const SamplingState& state) {
  if (settings.samples != 0) return share_of_round(settings.samples, state);
  if (state.is_over_budget && state.rounds >= least_rounds) return 0;
  if (state.cost_seconds == 0) return 1;

  const auto taken = static_cast<double>(state.times_ms.size());
  auto count = static_cast<double>(share_of_round(least_samples(state.cost_seconds), state));
  if (state.rounds < least_rounds) count = std::max(count, 1.0);
  if (count == 0) {
    // Growing by half keeps the looks at the interval few, and so its confidence nearly honest.
    count = std::min({taken / 2 + 1, most_samples - taken,
                      seconds_for_precision(settings, state) / state.cost_seconds});
  }
  // Fewer samples are better than a time-out.
  const double affordable = state.seconds_left / (1.5 * state.cost_seconds);
  return static_cast<std::size_t>(std::max(std::min(count, affordable), 0.0));
}

double expected_sampling_seconds(const SamplingSettings& settings, double cost_seconds) {
  // With no warm-up nothing tells its length but the time-out.
  if (cost_seconds == 0) return longest_group_seconds / (settings.samples == 1 ? 1 : 8);
  if (settings.samples != 0) return cost_seconds * static_cast<double>(settings.samples);
  return std::max(cost_seconds * static_cast<double>(least_samples(cost_seconds)),
                  std::min(settings.max_seconds, 100 * cost_seconds));
}

bool is_pruned(std::span<const double> times_ms, double limit_ms) {
  if (limit_ms == 0 || times_ms.empty()) return false;
  const double fastest = std::ranges::min(times_ms);
  return fastest > limit_ms && (times_ms.size() > 1 || fastest >= convincing_run_ms);
}

double extra_checking_seconds(const SamplingSettings& settings, std::size_t group_size) {
  // Among many trials, each one's share would buy too few runs to matter.
  if (settings.samples != 0 || group_size > most_extra_checked_trials) return 0;
  return extra_checking_seconds_of_group / static_cast<double>(group_size);
}

double longest_fresh_run_seconds(const SamplingSettings& settings, double time_limit_seconds) {
  return settings.warmup == 0 && settings.samples == 1 ? 0 : time_limit_seconds / 4;
}

bool has_enough_preparations(std::size_t count, double seconds) {
  return count >= (seconds < 0.1 ? 15U : seconds < 1 ? 7U : seconds < 10 ? 3U : 1U);
}

void CheckBudget::begin_round() { credit_ms_ = free_checking_ms; }

void CheckBudget::add_check(double cost_ms) {
  check_ms_ = checks_++ > 0 ? std::min(check_ms_, cost_ms) : cost_ms;
  credit_ms_ -= check_ms_;
}

bool CheckBudget::affords_check(bool is_new) const {
  return check_ms_ <= credit_ms_ || (is_new && 2 * repeats_ >= checks_);
}

}  // namespace ksweep
