#include "report/total.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/noise.hpp"

namespace ksweep {

double ratio_of(double slower, double faster) {
  return std::exp(std::min(log_time(slower) - log_time(faster), 100.0));
}

std::pair<double, double> rank_key(const Result& trial) {
  return {trial.cost != 0 ? trial.cost : INFINITY, trial.total.median};
}

bool have_like_totals(const Result& one, const Result& other) {
  if (!is_charged(one) && !is_charged(other)) return true;
  return one.preparation && other.preparation && one.reuse == other.reuse;
}

std::string meaning_of_total(const Result& trial) {
  return trial.preparation ? fmt::format("preparation charged, reuse {}", trial.reuse)
                           : "preparation not charged";
}

Result at_reuse(Result trial, std::size_t reuse) {
  const Preparation preparation = trial.preparation.value_or(Preparation());
  const auto runs = static_cast<double>(reuse);
  trial.reuse = reuse;
  trial.total = {trial.run.median + preparation.ms / runs,
                 trial.run.ci_low + preparation.low_ms / runs,
                 trial.run.ci_high + preparation.high_ms / runs};
  return trial;
}

Result run_alone(Result trial) {
  trial.preparation.reset();
  trial.total = trial.run;
  return trial;
}

std::string precision_note(const Result& trial) {
  const double error = std::min(trial.run.relative_error(), trial.total.relative_error());
  if (!is_sound(trial.outcome.status) || trial.precision == 0 || error <= trial.precision)
    return "";
  return fmt::format("short of {:g}% precision", 100 * trial.precision);
}

}  // namespace ksweep
