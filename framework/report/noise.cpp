#include "report/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/total.hpp"

namespace ksweep {
namespace {

constexpr double shortest_ms = 1e-6;

// The median of n normal samples has this standard error, over the square root of n.
constexpr double error_of_median = 1.2533;

// A preparation is timed by the host's clock, and may allocate.
constexpr double preparation_relative = 0.05;
constexpr double preparation_absolute_ms = 0.005;

struct TimerNoise {
  double relative;
  double absolute_ms;
  double sample_share;
  double round_share;
  double threshold;
};

TimerNoise noise_of_timer(const Result& trial) {
  // The GPU's own timestamps: no launch is inside them, and their jitter averages out. They
  // can show 3% more work in a short kernel, which adds only about 2% to its time.
  if (trial.timer == "cupti") return {0.002, 0.00004, 0.1, 0.3, 0.015};
  if (trial.timer == "gated") return {0.003, 0.00015, 0.6, 0.6, 0.02};
  // The host's launches and waits are inside these.
  if (trial.timer == "events") return {0.005, 0.001, 1, 1, 0.02};
  if (is_on_gpu(trial)) return {0.01, 0.002, 1, 1, 0.02};
  return {trial.timer == "reported" ? 0.01 : 0.02, 0.0005, 1, 1, 0.05};
}

}  // namespace

NoiseModel noise_model(const Result& trial) {
  const TimerNoise timer = noise_of_timer(trial);
  // One or two samples say nothing of their own scatter.
  const double doubt = trial.samples < 3 ? 2 : 1;
  const double run_ms = doubt * std::hypot(timer.relative * trial.run.median, timer.absolute_ms);
  const double preparation_ms =
      is_charged(trial)
          ? std::hypot(preparation_relative * prepare_ms(trial), preparation_absolute_ms) /
                static_cast<double>(trial.reuse)
          : 0;
  const double floor =
      std::hypot(run_ms, preparation_ms) / std::max(trial.total.median, shortest_ms);
  const double sample_share =
      std::clamp(error_of_median / std::sqrt(trial.samples), timer.sample_share, 1.0);
  return {std::min(floor, 1.0), sample_share, timer.round_share, timer.threshold};
}

double log_time(double ms) { return std::log(std::max(ms, shortest_ms)); }

// The mean distance between runs, but only between near neighbours and not across steps, so that a
// long history may hold many. Steps are told by the lower quartile, as in Rousseeuw and Croux's Qn.
double spread_of_repeats(const std::vector<double>& logs) {
  constexpr std::size_t least_runs = 4;
  constexpr std::size_t reach = 4;
  constexpr double least_step = 6;              // in quartiles
  constexpr double mean_of_unit_normal = 0.98;  // of the distances that are kept
  if (logs.size() < least_runs) return 0;
  std::vector<double> distances;
  for (std::size_t i = 0; i < logs.size(); ++i) {
    for (std::size_t j = i + 1; j < logs.size() && j <= i + reach; ++j) {
      distances.push_back(std::abs(logs[i] - logs[j]));
    }
  }
  std::ranges::sort(distances);
  const auto longest_kept = [&] { return least_step * distances[(distances.size() - 1) / 4]; };
  while (distances.back() > longest_kept()) distances.pop_back();
  return std::reduce(distances.begin(), distances.end()) / static_cast<double>(distances.size()) /
         mean_of_unit_normal;
}

}  // namespace ksweep
