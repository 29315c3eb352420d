#include "report/noise.hpp"

#include <algorithm>
#include <cmath>

namespace ksweep {
namespace {

constexpr double shortest_ms = 1e-6;

struct TimerNoise {
  double relative;
  double absolute_ms;
  double share;
  double threshold;
};

TimerNoise noise_of_timer(const Result& trial) {
  const bool on_gpu = trial.device != "cpu";
  if (trial.timer == "gated" || trial.timer == "cupti") return {0.003, 0.00015, 0.6, 0.02};
  // The host's launches and waits are inside these.
  if (trial.timer == "events") return {0.005, 0.001, 1, 0.02};
  if (on_gpu) return {0.01, 0.002, 1, 0.02};
  return {trial.timer == "reported" ? 0.01 : 0.02, 0.0005, 1, 0.05};
}

}  // namespace

NoiseModel noise_model(const Result& trial) {
  const TimerNoise timer = noise_of_timer(trial);
  const double floor =
      std::hypot(timer.relative, timer.absolute_ms / std::max(trial.time.median, shortest_ms));
  // One or two samples say nothing of their own scatter.
  const double doubt = trial.samples < 3 ? 2 : 1;
  return {std::min(doubt * floor, 1.0), timer.share, timer.threshold};
}

double log_time(double ms) { return std::log(std::max(ms, shortest_ms)); }

// The lower quartile of the distances between runs, as in Rousseeuw and Croux's estimator Qn, but
// only between near neighbours, so that a long history may hold many steps.
double spread_of_repeats(const std::vector<double>& logs) {
  constexpr std::size_t least_runs = 4;
  constexpr std::size_t reach = 4;
  constexpr double quartile_of_unit_normal = 0.4506;
  if (logs.size() < least_runs) return 0;
  std::vector<double> distances;
  for (std::size_t i = 0; i < logs.size(); ++i) {
    for (std::size_t j = i + 1; j < logs.size() && j <= i + reach; ++j) {
      distances.push_back(std::abs(logs[i] - logs[j]));
    }
  }
  const auto quartile = distances.begin() + (std::ssize(distances) - 1) / 4;
  std::ranges::nth_element(distances, quartile);
  return *quartile / quartile_of_unit_normal;
}

}  // namespace ksweep
