#include "report/html/factors.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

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

// Kelley's epsilon squared, from a one-way analysis of variance.
std::optional<double> importance_of(const Factor& factor, const Trials& trials) {
  std::map<std::size_t, std::pair<double, double>> groups;  // a count and a sum of logarithms
  double count = 0;
  double sum = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!is_evidence(trials[i]->result)) continue;
    const double time = log_time(trials[i]->result.total.median);
    ++groups[factor.levels[i]].first;
    groups[factor.levels[i]].second += time;
    ++count;
    sum += time;
  }
  if (count <= groups.size()) return std::nullopt;
  double within = 0;
  double total = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!is_evidence(trials[i]->result)) continue;
    const double time = log_time(trials[i]->result.total.median);
    const auto& [members, group_sum] = groups[factor.levels[i]];
    within += std::pow(time - group_sum / members, 2);
    total += std::pow(time - sum / count, 2);
  }
  constexpr double rounding = 1e-18;
  if (total <= rounding * count) return 0;
  return std::max(0.0, 1 - within / (count - groups.size()) / (total / (count - 1)));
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
  factor.importance = importance_of(factor, trials);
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
  std::ranges::stable_sort(factors, std::greater(), &Factor::importance);
  return factors;
}

}  // namespace ksweep::html
