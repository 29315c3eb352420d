#include "runner/sampling.hpp"

#include <algorithm>

#include "core/statistics.hpp"

namespace ksweep {
namespace {

constexpr double most_samples = 100'000;

// Six is the fewest that give the median a 95% interval. Runs of seconds vary too little to need
// it.
std::size_t least_samples(double cost_seconds) {
  return cost_seconds <= 0.05 ? 15 : cost_seconds <= 1 ? 6 : least_rounds;
}

std::size_t share_of_round(std::size_t wanted, const SamplingState& state) {
  const std::size_t missing = wanted - std::min(wanted, state.times_ms.size());
  const std::size_t rounds_left = state.rounds < least_rounds ? least_rounds - state.rounds : 1;
  return (missing + rounds_left - 1) / rounds_left;
}

}  // namespace

std::size_t next_round_size(const MeasureSettings& measure, const SamplingState& state) {
  if (measure.samples != 0) return share_of_round(measure.samples, state);
  if (state.cost_seconds == 0) return 1;

  const auto taken = static_cast<double>(state.times_ms.size());
  auto count = static_cast<double>(share_of_round(least_samples(state.cost_seconds), state));
  if (state.rounds < least_rounds) count = std::max(count, 1.0);
  if (count == 0 && summarize(state.times_ms).relative_error() > measure.precision) {
    // Growing by half keeps the looks at the interval few, and so its confidence nearly honest.
    count = std::min({taken / 2 + 1, most_samples - taken,
                      (measure.max_seconds - state.sampling_seconds) / state.cost_seconds});
  }
  // Fewer samples are better than a time-out.
  const double affordable = state.seconds_left / (1.5 * state.cost_seconds);
  return static_cast<std::size_t>(std::max(std::min(count, affordable), 0.0));
}

double expected_sampling_seconds(const MeasureSettings& measure, double cost_seconds) {
  if (measure.samples != 0) return cost_seconds * static_cast<double>(measure.samples);
  return std::max(cost_seconds * static_cast<double>(least_samples(cost_seconds)),
                  std::min(measure.max_seconds, 100 * cost_seconds));
}

}  // namespace ksweep
