// The leading trials' settings, followed through the other campaigns.
#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "report/html/charts.hpp"
#include "report/html/markup.hpp"
#include "report/series.hpp"
#include "support/text.hpp"

namespace ksweep::html {
namespace {

constexpr std::size_t most_runs = 120;

bool is_change(const HistoryPoint& point) {
  return point.mark == Mark::step || point.mark == Mark::unconfirmed;
}

std::string change_text(const HistoryPoint& point) {
  const double percent = 100 * (point.ratio - 1);
  return (point.ratio >= 3 ? ratio_text(point.ratio)
                           : fmt::format("{:+.{}f}%", percent, std::abs(percent) < 10 ? 1 : 0)) +
         (point.mark == Mark::unconfirmed ? " (unconfirmed)" : "");
}

std::string label_at(const HistoryPoint& point) {
  if (point.mark == Mark::redefined) return meaning_of_total(point.result);
  return is_change(point) ? change_text(point) : "";
}

std::string commit_of(const Result& result) {
  return result.git_commit.empty() ? "" : "commit " + short_commit(result);
}

std::string finding_in(const Series& series) {
  const HistoryPoint* last = nullptr;
  for (const HistoryPoint& point : series.points) last = is_change(point) ? &point : last;
  if (last == nullptr) return "No step change in " + plural(series.points.size(), "run");
  return dotted({fmt::format("Latest change in time: {} on {}", change_text(*last),
                             last->result.started_at.substr(0, 10)),
                 commit_of(last->result)});
}

// Runs are evenly spaced, since they come in bursts; the labels are days, or times within one day.
Scale axis_of(const Series& series, bool is_one_day) {
  Scale scale{.high = series.points.size() - 1.0};
  for (double x = 0; const HistoryPoint& point : series.points) {
    const std::string& moment = point.result.started_at;
    const std::string label =
        is_one_day && moment.size() >= 19 ? moment.substr(11, 8) : moment.substr(0, 10);
    if (scale.ticks.empty() || scale.ticks.back().label != label) scale.ticks.push_back({x, label});
    ++x;
  }
  return scale;
}

Chart draw_history(const Study& study, const Entry& entry, const Look& look) {
  const Series series = series_of(study.database, entry.result(), most_runs);
  const std::string first_day = series.points.front().result.started_at.substr(0, 10);
  const bool is_one_day = series.points.back().result.started_at.starts_with(first_day);
  Line line{{"", entry.key.style}};
  std::deque<Ranked> trials;
  std::vector<Entry> drawn;
  for (double x = 0; const HistoryPoint& point : series.points) {
    const Ranked& trial = trials.emplace_back(Ranked{point.result});
    Estimate time = time_of({&trial, entry.key});
    time.tip = dotted({point.result.started_at, commit_of(point.result), tip_of(point.result)});
    time.doubts.uncommitted = point.result.is_uncommitted;
    if (is_timed(point.result)) {
      line.points.push_back({x, time, label_at(point)});
      drawn.push_back({&trial, entry.key});
    }
    ++x;
  }
  const std::size_t untimed = series.points.size() - line.points.size();
  return plot_lines(
      {look,
       finding_in(series),
       {dotted({setting_of(*entry.trial), whisker_note(drawn),
                untimed > 0 ? plural(untimed, "run") + " gave no time" : ""}),
        source_of(study, {entry})}},
      {.lines = {line},
       .x = axis_of(series, is_one_day),
       .x_title = is_one_day ? "Runs in order, on " + first_day + " (UTC)" : "Runs in order (UTC)",
       .y_title = std::ranges::any_of(series.points, is_charged, &HistoryPoint::result)
                      ? "Total time"
                      : "Median time",
       .zooms = true});
}

}  // namespace

Drafts history_charts(const Study& study) {
  Drafts drafts;
  for (const Question& question : study.questions) {
    std::set<std::string> seen;  // two GPUs of one model share a series
    for (const Competitor& competitor : question.competitors) {
      const Entry entry{&competitor.best(), competitor.key};
      if (!seen.insert(entry.result().series_id).second) continue;
      const Series series = series_of(study.database, entry.result(), most_runs);
      std::set<std::string> campaigns;
      for (const HistoryPoint& point : series.points) {
        if (is_timed(point.result)) campaigns.insert(point.result.campaign_id);
      }
      if (campaigns.size() < 2) continue;
      drafts.push_back(
          {question.kernel, std::ranges::any_of(series.points, is_change) ? 0 : seen.size(),
           titled("History", question.subject, entry.key.name),
           [=, &study](const Look& look) { return draw_history(study, entry, look); }});
    }
  }
  return drafts;
}

}  // namespace ksweep::html
