#include "report/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/json.hpp"
#include "report/noise.hpp"
#include "store/series_reader.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// A level is that of its first runs, so that a slow drift ends by showing as a step.
constexpr std::size_t runs_in_level = 10;
constexpr double deviations_in_step = 3.5;

struct Level {
  std::vector<double> logs;
  std::vector<double> spreads;
};

void mark_steps(std::vector<HistoryPoint>& points, std::optional<double> threshold) {
  std::vector<HistoryPoint*> timed;
  std::vector<double> logs;
  for (HistoryPoint& point : points) {
    if (!is_sound(point.result.outcome.status) || point.result.samples == 0) continue;
    timed.push_back(&point);
    logs.push_back(log_time(point.result.time.median));
  }
  const double between_runs = spread_of_repeats(logs);
  const auto spread = [&](std::size_t i) {
    const Result& trial = timed[i]->result;
    const NoiseModel model = noise_model(trial);
    return std::max(between_runs,
                    std::hypot(model.floor, model.share * trial.time.relative_error()));
  };
  Level level;
  const auto shift = [&](std::size_t i) { return logs[i] - median(level.logs); };
  const auto direction = [&](std::size_t i) {
    const double noise =
        std::hypot(spread(i), median(level.spreads) / std::sqrt(level.logs.size()));
    const double least = std::log1p(threshold.value_or(noise_model(timed[i]->result).threshold));
    return std::abs(shift(i)) <= std::max(least, deviations_in_step * noise) ? 0
           : shift(i) > 0                                                    ? 1
                                                                             : -1;
  };
  for (std::size_t i = 0; i < timed.size(); ++i) {
    HistoryPoint& point = *timed[i];
    if (i > 0) point.ratio = std::exp(shift(i));
    if (i > 0 && direction(i) != 0) {
      point.mark = i + 1 == timed.size()              ? Mark::unconfirmed
                   : direction(i + 1) == direction(i) ? Mark::step
                                                      : Mark::outlier;
    }
    if (point.mark == Mark::step) level = {};
    if (point.mark == Mark::outlier || level.logs.size() == runs_in_level) continue;
    level.logs.push_back(logs[i]);
    level.spreads.push_back(spread(i));
  }
}

std::string title_of(const Result& trial) {
  TextList words{trial.kernel, trial.variant, describe_setting(trial)};
  std::erase(words, "");
  return fmt::format("{} on {} ({}, {} cache)", join(words, " "), trial.device_name, trial.timer,
                     trial.cache);
}

Series make_series(std::vector<Result> trials, std::optional<double> threshold) {
  Series series{title_of(trials.back())};
  for (Result& trial : trials) series.points.push_back({std::move(trial)});
  mark_steps(series.points, threshold);
  return series;
}

bool has_step(const Series& series) {
  return std::ranges::any_of(series.points, [](const HistoryPoint& point) {
    return point.mark == Mark::step || point.mark == Mark::unconfirmed;
  });
}

void sort_for_reading(std::vector<Series>& all) {
  std::map<std::string, Values> questions;
  for (const Series& series : all) {
    const std::string& json = series.points.back().result.question_json;
    if (!questions.contains(json)) questions[json] = values_from_json(json);
  }
  std::ranges::stable_sort(all, {}, [&](const Series& series) {
    const Result& last = series.points.back().result;
    return std::tie(last.kernel, questions[last.question_json], last.device_name, last.time.median);
  });
}

}  // namespace

History read_history(const Connection& database, const HistoryRequest& request) {
  History history;
  SeriesReader reader(database, request.trials);
  for (const SeriesName& name : reader.names(request.kernel, request.settings)) {
    std::vector<Result> trials = reader.latest(name, request.most_points);
    if (trials.empty()) continue;
    Series series = make_series(std::move(trials), request.threshold);
    if (request.only_with_steps && !has_step(series)) continue;
    history.has_more = request.most_series != 0 && history.series.size() == request.most_series;
    if (history.has_more) break;
    history.series.push_back(std::move(series));
  }
  sort_for_reading(history.series);
  return history;
}

Series series_of(const Connection& database, const Result& trial, std::size_t most_points) {
  std::vector<Result> trials =
      SeriesReader(database, {}).latest({trial.kernel, trial.series_id}, most_points);
  return make_series(trials.empty() ? std::vector{trial} : std::move(trials), std::nullopt);
}

std::string describe_setting(const Result& trial) {
  TextList words{to_text(values_from_json(trial.params_json))};
  if (!trial.block_asked.empty()) words.push_back("block " + trial.block_asked);
  if (!trial.grid_asked.empty()) words.push_back("grid " + trial.grid_asked);
  if (trial.threads != 0) words.push_back(plural(trial.threads, "thread"));
  if (trial.ranks > 1) words.push_back(plural(trial.ranks, "rank"));
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace ksweep
