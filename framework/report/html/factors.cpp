#include "report/html/factors.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "report/captions.hpp"
#include "report/noise.hpp"
#include "report/total.hpp"

namespace ksweep::html {
namespace {

using Trials = std::vector<const Ranked*>;

// Shapes sort by their size and then their sides, and all else by its value.
using Level = std::pair<std::tuple<double, unsigned, unsigned>, Value>;

Level level_of(const Value& value) {
  const std::optional<double> number = as_number(value);
  return {{number.value_or(0), 0, 0}, number ? Value(*number) : value};
}

Level level_of(const Shape& shape) {
  return {{shape.volume(), shape.z, shape.y}, shape.is_set() ? to_text(shape) : "default"};
}

// What the factors taken so far leave unexplained of the logarithms of the times.
struct Residuals {
  std::map<std::size_t, double> of_trial;
  double freedom = 0;  // degrees of it

  double sum_of_squares() const {
    double sum = 0;
    for (const auto& [trial, residual] : of_trial) sum += residual * residual;
    return sum;
  }

  // Each group of trials loses its mean.
  Residuals without(const std::vector<std::size_t>& groups) const {
    std::map<std::size_t, std::pair<double, double>> counts_and_sums;
    for (const auto& [trial, residual] : of_trial) {
      ++counts_and_sums[groups[trial]].first;
      counts_and_sums[groups[trial]].second += residual;
    }
    Residuals rest{of_trial, freedom + 1 - counts_and_sums.size()};
    for (auto& [trial, residual] : rest.of_trial) {
      const auto& [count, sum] = counts_and_sums[groups[trial]];
      residual -= sum / count;
    }
    return rest;
  }
};

// Forward selection in an analysis of variance. Each share is Kelley's epsilon squared.
void order_by_importance(std::vector<Factor>& factors, const Trials& trials) {
  constexpr double rounding = 1e-12;
  Residuals left;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (is_evidence(trials[i]->result)) left.of_trial[i] = log_time(trials[i]->result.total.median);
  }
  if (left.of_trial.empty()) return;
  left.freedom = left.of_trial.size() - 1.0;
  left = left.without(std::vector<std::size_t>(trials.size()));
  const double total = std::max(left.sum_of_squares(), rounding);
  for (auto next = factors.begin(); next != factors.end(); ++next) {
    for (Factor& factor : std::span(next, factors.end())) {
      const Residuals rest = left.without(factor.levels);
      factor.importance.reset();
      if (rest.freedom < 1) continue;
      const double expected = rest.sum_of_squares() * left.freedom / rest.freedom;
      factor.importance = std::max(0.0, (left.sum_of_squares() - expected) / total);
    }
    std::ranges::stable_sort(next, factors.end(), std::greater(), &Factor::importance);
    if (next->importance > 0) left = left.without(next->levels);
  }
}

void add_factor(std::vector<Factor>& factors, Factor factor, const Trials& trials,
                const std::function<Level(const Ranked&)>& level) {
  std::map<Level, std::size_t> places;
  std::vector<const std::size_t*> of_trials;
  std::set<const std::size_t*> timed;
  for (const Ranked* trial : trials) {
    of_trials.push_back(&places[level(*trial)]);
    if (is_timed(trial->result)) timed.insert(of_trials.back());
  }
  if (timed.size() < 2) return;
  for (auto& [key, place] : places) {
    place = factor.labels.size();
    factor.labels.push_back(readable_value(key.second));
    if (const auto number = as_number(key.second)) factor.numbers.push_back(*number);
  }
  if (factor.numbers.size() < places.size()) factor.numbers.clear();
  for (const std::size_t* place : of_trials) factor.levels.push_back(*place);
  factors.push_back(std::move(factor));
}

}  // namespace

std::vector<Factor> factors_of(const Trials& trials) {
  std::set<std::string> names;
  for (const Ranked* trial : trials) {
    for (const auto& param : trial->params) names.insert(param.first);
  }
  std::vector<Factor> factors;
  for (const std::string& name : names) {
    add_factor(factors, {name}, trials, [&](const Ranked& trial) {
      return level_of(trial.params.contains(name) ? trial.params.at(name) : std::string("not set"));
    });
  }
  add_factor(factors, {"block", true}, trials,
             [](const Ranked& trial) { return level_of(trial.result.block); });
  add_factor(factors, {"grid"}, trials, [](const Ranked& trial) {
    const std::optional<Shape> grid = parse_shape(trial.result.grid_asked);
    return grid && grid->volume() == grid->x ? level_of(std::int64_t{grid->x})
                                             : level_of(grid.value_or(Shape()));
  });
  add_factor(factors, {"threads", true}, trials,
             [](const Ranked& trial) { return level_of(std::int64_t{trial.result.threads}); });
  if (factors.size() > 1) order_by_importance(factors, trials);
  return factors;
}

}  // namespace ksweep::html
