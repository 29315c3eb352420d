#include "report/change.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>

#include "report/total.hpp"

namespace ksweep {
namespace {

constexpr double spread_between_units = 0.01;
// The assumed spread weighs as much as this many measured degrees of freedom.
constexpr double weight_of_assumption = 4;
constexpr double most_freedom = 1e6;
// Beyond a factor of e^14, about a million, an interval says nothing more.
constexpr double widest_margin = 14;

double square(double x) { return x * x; }

double mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

double sum_of_squares(const std::vector<double>& values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += square(value - centre);
  return sum;
}

// The distance from their median within which this fraction of the values lies.
double deviation(std::vector<double> values, double fraction) {
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  return percentile(std::move(values), fraction);
}

double critical_value(double freedom, std::size_t comparisons) {
  using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double tail = (1 - confidence) / 2 / static_cast<double>(comparisons);
  return quantile(
      complement(boost::math::students_t_distribution<double, InDouble>(freedom), tail));
}

// Variances are those of a single run.
struct Side {
  explicit Side(const std::vector<Run>& runs) : count(static_cast<double>(runs.size())) {
    std::vector<double> logs;
    for (const Run& run : runs) {
      logs.push_back(run.log_total);
      floor += square(run.model.floor) / count;
      inside += square(run.scatter) / count;
      threshold = std::max(threshold, run.model.threshold);
    }
    centre = mean(logs);
    squares = sum_of_squares(logs);
  }

  double count;
  double centre = 0;
  double squares = 0;
  double floor = 0;
  double inside = 0;
  double threshold = 0;
};

struct Margins {
  double actual;
  double least;  // what it would be if nothing had scattered at all
};

Margins margins_of(const Side& before, const Side& after, const Evidence& evidence,
                   std::size_t comparisons) {
  const double freedom = before.count + after.count - 2;
  const double trust = weight_of_assumption / (weight_of_assumption + freedom);
  double floor = 0;
  double assumed = 0;
  double measured = 0;
  for (const Side* side : {&before, &after}) {
    floor += side->floor / side->count;
    assumed += std::max(side->floor + side->inside, square(evidence.earlier_spread)) / side->count;
    if (freedom > 0) measured += (before.squares + after.squares) / freedom / side->count;
  }
  const double units = evidence.on_another_unit ? square(spread_between_units) : 0;
  const double variance = std::max(measured, std::lerp(measured, assumed, trust)) + units;
  // Satterthwaite's rule, in which only the excess over the assumption is an estimate.
  const double excess = measured - assumed;
  const double effective_freedom =
      excess > 0 ? std::min(freedom * square(variance / excess), most_freedom) : most_freedom;
  return {critical_value(effective_freedom, comparisons) * std::sqrt(variance),
          critical_value(most_freedom, comparisons) * std::sqrt(trust * floor + units)};
}

}  // namespace

Run summarize_run(const Result& trial, const std::vector<Sample>& samples) {
  std::vector<double> logs;
  std::map<unsigned, std::vector<double>> rounds;
  for (const Sample& sample : samples) {
    logs.push_back(log_time(sample.ms));
    rounds[sample.round].push_back(logs.back());
  }
  std::vector<double> medians;
  medians.reserve(rounds.size());
  for (const auto& round : rounds) medians.push_back(median(round.second));
  // Both are near the standard deviation for normal noise. A few interrupted samples do not count,
  // nor does one odd round among five or more, but one among three does.
  const double among_samples = 1.4826 * deviation(logs, 0.5);
  const double among_rounds = deviation(medians, 0.75);
  const NoiseModel model = noise_model(trial);
  const double of_run =
      std::max(model.sample_share * among_samples, model.round_share * among_rounds);
  if (!is_charged(trial)) return {log_time(trial.total.median), of_run, model};
  // What the preparation adds to the total's interval, on each side.
  const double preparation_ms =
      (trial.total.ci_high - trial.run.ci_high - (trial.total.ci_low - trial.run.ci_low)) / 2;
  return {log_time(trial.total.median),
          std::hypot(of_run * trial.run.median, preparation_ms) / trial.total.median, model};
}

Change estimate_change(const Evidence& evidence, std::size_t comparisons,
                       std::optional<double> threshold) {
  const Side before(evidence.old_runs);
  const Side after(evidence.new_runs);
  const Margins margins = margins_of(before, after, evidence, comparisons);
  const double margin = std::min(margins.actual, widest_margin);
  const double shift = after.centre - before.centre;
  const double size = std::abs(shift);
  const double least = std::log1p(threshold.value_or(std::max(before.threshold, after.threshold)));
  const bool has_changed = size > margins.actual && size >= least;
  const bool is_bounded = size + margins.actual <= least + std::max(least, margins.least);
  return {.verdict = has_changed  ? (shift > 0 ? Verdict::slower : Verdict::faster)
                     : is_bounded ? Verdict::same
                                  : Verdict::too_noisy,
          .old_ms = std::exp(before.centre),
          .new_ms = std::exp(after.centre),
          .ratio = std::exp(shift),
          .low = std::exp(shift - margin),
          .high = std::exp(shift + margin)};
}

}  // namespace ksweep
