#include "report/series_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/ranking_columns.hpp"
#include "report/screen.hpp"
#include "report/total.hpp"
#include "report/trial_cells.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t shown_digits = 8;

std::string name_of(Mark mark) {
  constexpr std::array names{"", "step", "unconfirmed step", "outlier", "redefined"};
  return names.at(static_cast<std::size_t>(mark));
}

// What is new since the run before, and so might explain a change.
std::string note_on(const Series& series, std::size_t index) {
  const Result& trial = series.points[index].result;
  const Result& previous = series.points[index > 0 ? index - 1 : 0].result;
  TextList notes;
  if (trial.outcome.status != Status::ok) notes.emplace_back(name_of(trial.outcome.status));
  if (trial.is_disturbed) notes.emplace_back("disturbed");
  if (trial.is_uncommitted) notes.emplace_back("uncommitted edits");
  if (index == 0 && !series.earlier_timer.empty()) {
    notes.push_back(
        fmt::format("new timer: the runs under {} are another series", series.earlier_timer));
  }
  if (series.points[index].mark == Mark::redefined) notes.push_back(meaning_of_total(trial));
  if (trial.cost != 0 && previous.cost != 0 && trial.cost != previous.cost) {
    notes.push_back(fmt::format("cost {} -> {}", previous.cost, trial.cost));
  }
  if (trial.plugin_hash != previous.plugin_hash) notes.emplace_back("new plugin");
  if (trial.driver != previous.driver) notes.push_back("driver " + trial.driver);
  if (trial.toolkit != previous.toolkit) notes.push_back("toolkit " + trial.toolkit);
  if (trial.host != previous.host) notes.push_back("host " + trial.host);
  if (trial.device_uuid != previous.device_uuid) notes.emplace_back("another card");
  if (trial.throttled_samples > 0)
    notes.push_back(plural(trial.throttled_samples, "throttled sample"));
  return join(notes, ", ");
}

Row row_for_people(const HistoryPoint& point, const std::string& note, bool shows_parts) {
  const Result& trial = point.result;
  std::string mark = name_of(point.mark);
  if (!mark.empty() && point.ratio > 0) mark += point.ratio > 1 ? ": slower" : ": faster";
  return {trial.started_at.substr(0, trial.started_at.find('.')),
          trial.campaign_id.substr(0, shown_digits),
          trial.trial_id.substr(0, shown_digits),
          short_commit(trial),
          to_text(values_from_json(trial.tags_json)),
          is_timed(trial) ? format_time(trial.total.median) : "",
          is_timed(trial) && shows_parts ? format_time(trial.run.median) : "",
          preparation_text(trial),
          point.ratio > 0 ? fmt::format("{:+.1f}%", 100 * (point.ratio - 1)) : "",
          mark,
          note};
}

Row row_for_programs(const HistoryPoint& point, const std::string& note) {
  const Result& trial = point.result;
  const auto flag = [](bool is_set) { return std::int64_t{is_set ? 1 : 0}; };
  Row row = setting_cells(trial);
  row.insert(row.end(), {trial.timer,
                         trial.cache,
                         trial.started_at,
                         trial.campaign_id,
                         trial.trial_id,
                         or_null(trial.git_commit),
                         trial.tags_json,
                         std::string(name_of(trial.outcome.status)),
                         or_null(trial.run.median),
                         or_null(trial.run.ci_low),
                         or_null(trial.run.ci_high),
                         or_null(point.ratio),
                         or_null(name_of(point.mark)),
                         or_null(note),
                         or_null(trial.total.median),
                         prepare_cell(trial),
                         static_cast<std::int64_t>(trial.reuse),
                         or_null(trial.cost),
                         flag(trial.is_disturbed),
                         flag(trial.is_uncommitted)});
  return row;
}

void print_for_people(std::FILE* out, const Series& series) {
  print_wrapped(out, series.title);
  const bool shows_parts = std::ranges::any_of(series.points, is_charged, &HistoryPoint::result);
  const char* time = shows_parts ? "total" : "median";
  TableWriter table(out, Format::table,
                    {"started (UTC)", "campaign", "trial", "commit", "tags", time, "run", "prepare",
                     "change", "mark", "note"});
  table.align_right({time, "run", "prepare", "change"});
  table.hide_empty_columns();
  table.indent(2);
  table.fit(
      {.optional = {"commit", "campaign", "tags", "run", "prepare", "trial"}, .note = "note"});
  for (std::size_t i = 0; i < series.points.size(); ++i) {
    table.add(row_for_people(series.points[i], note_on(series, i), shows_parts));
  }
  table.finish();
  fmt::print(out, "\n");
}

}  // namespace

void print_history(std::FILE* out, const std::vector<Series>& history, Format format) {
  if (format == Format::table) {
    for (const Series& series : history) print_for_people(out, series);
    return;
  }
  TableWriter table(
      out, format,
      after_setting_columns({"timer",      "cache", "started_at", "campaign_id", "trial_id",
                             "git_commit", "tags",  "status",     "median_ms",   "ci_low_ms",
                             "ci_high_ms", "ratio", "mark",       "note",        "total_ms",
                             "prepare_ms", "reuse", "cost",       "disturbed",   "uncommitted"}));
  for (const Series& series : history) {
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      table.add(row_for_programs(series.points[i], note_on(series, i)));
    }
  }
  table.finish();
}

}  // namespace ksweep
