#include "report/series_text.hpp"

#include <fmt/core.h>

#include <array>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/trial_cells.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t shown_digits = 8;

std::string name_of(Mark mark) {
  constexpr std::array names{"", "step", "unconfirmed step", "outlier"};
  return names.at(static_cast<std::size_t>(mark));
}

// What is new since the run before, and so might explain a change.
std::string note_on(const Result& trial, const Result& previous) {
  TextList notes;
  if (trial.outcome.status != Status::ok) notes.emplace_back(name_of(trial.outcome.status));
  if (trial.plugin_hash != previous.plugin_hash) notes.emplace_back("new plugin");
  if (trial.driver != previous.driver) notes.push_back("driver " + trial.driver);
  if (trial.toolkit != previous.toolkit) notes.push_back("toolkit " + trial.toolkit);
  if (trial.host != previous.host) notes.push_back("host " + trial.host);
  if (trial.device_uuid != previous.device_uuid) notes.emplace_back("another card");
  if (trial.throttled_samples > 0)
    notes.push_back(plural(trial.throttled_samples, "throttled sample"));
  return join(notes, ", ");
}

Row row_for_people(const HistoryPoint& point, const Result& previous) {
  const Result& trial = point.result;
  std::string mark = name_of(point.mark);
  if (!mark.empty()) mark += point.ratio > 1 ? ": slower" : ": faster";
  return {trial.started_at.substr(0, trial.started_at.find('.')),
          trial.campaign_id.substr(0, shown_digits),
          trial.trial_id.substr(0, shown_digits),
          trial.git_commit.substr(0, shown_digits),
          to_text(values_from_json(trial.tags_json)),
          trial.samples > 0 ? format_time(trial.time.median) : "",
          point.ratio > 0 ? fmt::format("{:+.1f}%", 100 * (point.ratio - 1)) : "",
          mark,
          note_on(trial, previous)};
}

Row row_for_programs(const HistoryPoint& point, const Result& previous) {
  const Result& trial = point.result;
  Row row = setting_cells(trial);
  row.insert(
      row.end(),
      {trial.timer, trial.cache, trial.started_at, trial.campaign_id, trial.trial_id,
       or_null(trial.git_commit), trial.tags_json, std::string(name_of(trial.outcome.status)),
       or_null(trial.time.median), or_null(trial.time.ci_low), or_null(trial.time.ci_high),
       or_null(point.ratio), or_null(name_of(point.mark)), or_null(note_on(trial, previous))});
  return row;
}

void add_points(TableWriter& table, const Series& series,
                Row (*row_of)(const HistoryPoint&, const Result&)) {
  const Result* previous = &series.points.front().result;
  for (const HistoryPoint& point : series.points) {
    table.add(row_of(point, *previous));
    previous = &point.result;
  }
}

void print_for_people(std::FILE* out, const Series& series) {
  fmt::print(out, "{}\n", printable(series.title));
  TableWriter table(
      out, Format::table,
      {"started (UTC)", "campaign", "trial", "commit", "tags", "median", "change", "mark", "note"});
  table.align_right({"median", "change"});
  table.hide_empty_columns();
  table.indent(2);
  add_points(table, series, row_for_people);
  table.finish();
  fmt::print(out, "\n");
}

}  // namespace

void print_history(std::FILE* out, const std::vector<Series>& history, Format format) {
  if (format == Format::table) {
    for (const Series& series : history) print_for_people(out, series);
    return;
  }
  TableWriter table(out, format,
                    after_setting_columns({"timer", "cache", "started_at", "campaign_id",
                                           "trial_id", "git_commit", "tags", "status", "median_ms",
                                           "ci_low_ms", "ci_high_ms", "ratio", "mark", "note"}));
  for (const Series& series : history) add_points(table, series, row_for_programs);
  table.finish();
}

}  // namespace ksweep
