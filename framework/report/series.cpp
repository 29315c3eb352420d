#include "report/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/json.hpp"
#include "report/noise.hpp"
#include "report/total.hpp"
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

// Points whose totals can be compared with each other, oldest first.
using Track = std::vector<HistoryPoint*>;

// Runs with uncommitted edits go apart, lest they hide or fake a step between commits.
std::vector<Track> split_into_tracks(std::vector<HistoryPoint>& points) {
  std::vector<Track> tracks;
  const Result* previous = nullptr;
  for (HistoryPoint& point : points) {
    const Result& trial = point.result;
    if (!is_sound(trial.outcome.status) || !is_evidence(trial)) continue;
    const auto track =
        std::ranges::find_if(tracks.rbegin(), tracks.rend(), [&](const Track& candidate) {
          const Result& last = candidate.back()->result;
          return last.is_uncommitted == trial.is_uncommitted && have_like_totals(last, trial);
        });
    if (track != tracks.rend()) {
      track->push_back(&point);
    } else {
      tracks.push_back({&point});
      if (previous != nullptr && have_like_totals(*previous, trial)) {
        point.ratio = std::exp(log_time(trial.total.median) - log_time(previous->total.median));
      } else if (previous != nullptr) {
        point.mark = Mark::redefined;
      }
    }
    previous = &trial;
  }
  return tracks;
}

void mark_steps(const Track& timed, std::optional<double> threshold) {
  std::vector<double> logs;
  logs.reserve(timed.size());
  for (const HistoryPoint* point : timed) logs.push_back(log_time(point->result.total.median));
  const double between_runs = spread_of_repeats(logs);
  const auto spread = [&](std::size_t i) {
    const Result& trial = timed[i]->result;
    const NoiseModel model = noise_model(trial);
    return std::max(between_runs,
                    std::hypot(model.floor, model.round_share * trial.total.relative_error()));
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
  for (const Track& track : split_into_tracks(series.points)) mark_steps(track, threshold);
  return series;
}

bool has_step(const Series& series) {
  return std::ranges::any_of(series.points, [](const HistoryPoint& point) {
    return point.mark == Mark::step || point.mark == Mark::unconfirmed;
  });
}

// A new timer starts a new series, which would otherwise seem to have no past.
void name_earlier_timers(std::vector<Series>& all) {
  std::map<TextList, std::map<std::string, Series*>> by_setting_and_start;
  for (Series& series : all) {
    const Result& first = series.points.front().result;
    if (!std::ranges::any_of(series.points, is_timed, &HistoryPoint::result)) continue;
    by_setting_and_start[{first.question_id, first.variant, describe_setting(first),
                          first.device_name, first.cache}][first.started_at] = &series;
  }
  for (const auto& setting : by_setting_and_start) {
    for (std::string timer; const auto& started : setting.second) {
      Series& series = *started.second;
      series.earlier_timer = std::exchange(timer, series.points.front().result.timer);
    }
  }
}

void sort_for_reading(std::vector<Series>& all) {
  std::map<std::string, Values> questions;
  for (const Series& series : all) {
    const std::string& json = series.points.back().result.question_json;
    if (!questions.contains(json)) questions[json] = values_from_json(json);
  }
  std::ranges::stable_sort(all, {}, [&](const Series& series) {
    const Result& last = series.points.back().result;
    return std::tie(last.kernel, questions[last.question_json], last.device_name,
                    last.total.median);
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
  name_earlier_timers(history.series);
  sort_for_reading(history.series);
  return history;
}

Series series_of(const Connection& database, const Result& trial, std::size_t most_points) {
  std::vector<Result> trials =
      SeriesReader(database, {}).latest({trial.kernel, trial.series_id}, most_points);
  return make_series(trials.empty() ? std::vector{trial} : std::move(trials), std::nullopt);
}

std::string short_commit(const Result& trial) {
  return fmt::format("{:.8}{}", trial.git_commit, trial.is_uncommitted ? dirty_suffix : "");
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
