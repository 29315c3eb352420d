#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ksweep {
namespace {

double percentile_of_sorted(const std::vector<double>& sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

// How many samples at each end lie outside the interval: the largest k for which
// P(Binomial(count, 1/2) <= k) is at most 2.5%, or 0 if there is none.
std::size_t samples_outside(std::size_t count) {
  const auto n = static_cast<double>(count);
  double log_term = -n * std::numbers::ln2;
  double tail = 0;
  std::size_t k = 0;
  for (; (tail += std::exp(log_term)) <= 0.025; ++k) {
    log_term += std::log((n - static_cast<double>(k)) / static_cast<double>(k + 1));
  }
  return k == 0 ? 0 : k - 1;
}

}  // namespace

double Summary::relative_error() const {
  return median > 0 ? std::max(ci_high - median, median - ci_low) / median : 0;
}

Summary summarize(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t outside = samples_outside(values.size());
  return {percentile_of_sorted(values, 0.5), values[outside], values[values.size() - 1 - outside],
          values.front()};
}

double percentile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  return percentile_of_sorted(values, fraction);
}

double median(std::vector<double> values) { return percentile(std::move(values), 0.5); }

bool is_impossible(const Ceiling& ceiling, const std::vector<Sample>& samples) {
  const auto too_fast = std::ranges::count_if(
      samples, [&](const Sample& sample) { return sample.ms < ceiling.impossible_ms; });
  return 2 * too_fast > std::ssize(samples);
}

}  // namespace ksweep
