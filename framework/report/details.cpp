#include "report/details.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/json.hpp"
#include "core/numbers.hpp"
#include "report/ranking_columns.hpp"
#include "report/screen.hpp"
#include "report/table.hpp"
#include "report/total.hpp"
#include "store/tally.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t most_values_of_fact = 8;

// As a shell would need them.
std::string quoted_words(const std::string& json_array) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  TextList words = std::get<TextList>(values_from_json("{\"all\":" + json_array + "}").at("all"));
  for (std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) continue;
    word = "'" + join(split(word, '\''), "'\\''") + "'";
  }
  return "ksweep " + join(words, " ");
}

std::string readable(const std::string& name, const std::string& text) {
  const bool is_object = name == "tags" || name == "params" || name == "outputs" ||
                         name == "measure" || name == "environment";
  if (is_object) return to_text(values_from_json(text));
  return name == "command" ? quoted_words(text) : text;
}

// Of several values, only the first is labelled.
void print_fact(std::FILE* out, const std::string& name, const std::string& value,
                bool is_first = true) {
  if (value.empty()) return;
  const std::string label = fmt::format("  {:<13}", is_first ? name : "");
  if (name != "command") return print_labelled(out, label, value, screen_width(out));
  const TextList lines = wrap_command(printable(value), screen_width(out) - label.size());
  fmt::print(out, "{}{}\n", label, join(lines, "\n" + std::string(label.size(), ' ')));
}

// A line for each different value of each column, since shards and resumed runs may differ.
void print_facts(std::FILE* out, Statement rows) {
  const TextList names = rows.column_names();
  std::vector<TextList> values(names.size());
  while (rows.step()) {
    for (int column = 0; TextList & seen : values) {
      const std::string text = rows.text(column++);
      const bool is_new = !text.empty() && std::ranges::count(seen, text) == 0;
      if (is_new && seen.size() <= most_values_of_fact) seen.push_back(text);
    }
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    for (std::size_t i = 0; i < values[column].size(); ++i) {
      print_fact(out, names[column],
                 i < most_values_of_fact ? readable(names[column], values[column][i])
                                         : "... and more, in the view `provenance`",
                 i == 0);
    }
  }
}

void print_provenance(std::FILE* out, const Connection& database, const char* column,
                      const std::string& id) {
  fmt::print(out, "\nProvenance\n");
  print_facts(out, database.prepare(fmt::format(R"sql(SELECT
      host, cpu, system,
      iif(device_name = cpu, NULL, device_name || coalesce(' ' || device_uuid, '')) AS gpu,
      driver, toolkit, compiler, plugin_path || ' (' || plugin_hash || ')' AS plugin,
      git_commit || iif(git_dirty, ' with uncommitted edits', '') AS "commit",
      seed, measure, environment, ksweep_version AS ksweep, experiment_path AS file, command
    FROM provenance WHERE {} = ?)sql",
                                                column),
                                    {id}));
}

void print_table(std::FILE* out, const char* title, Statement rows) {
  if (!rows.step()) return;
  fmt::print(out, "\n{}\n", title);
  TableWriter table(out, Format::table, rows.column_names());
  table.hide_empty_columns();
  table.indent(2);
  table.fit();
  table.add(rows.row());
  table.add(rows);
  table.finish();
}

void print_notes(std::FILE* out, const Values& notes) {
  if (!notes.empty()) fmt::print(out, "\nNotes\n");
  for (const auto& [name, value] : notes) {
    const auto* list = std::get_if<TextList>(&value);
    std::string heading = printable(name) + " ";
    for (const std::string& line : list != nullptr ? *list : TextList{to_text(value)}) {
      print_fact(out, std::exchange(heading, ""), line);
    }
  }
}

void print_times(std::FILE* out, const Result& trial) {
  if (trial.samples == 0) return;
  const Summary& time = trial.run;
  const auto print_estimate = [&](const char* name, double ms, double low_ms, double high_ms,
                                  const char* span = "from") {
    print_fact(out, name,
               fmt::format("{} ({} {} to {})", format_time(ms), span, format_time(low_ms),
                           format_time(high_ms)));
  };
  print_fact(out, "cost", cost_text(trial));
  if (const Preparation charged = trial.preparation.value_or(Preparation()); charged.ms > 0) {
    print_estimate("total", trial.total.median, trial.total.ci_low, trial.total.ci_high);
    print_estimate("prepare", charged.ms, charged.low_ms, charged.high_ms);
    print_fact(out, "reuse", std::to_string(trial.reuse));
  }
  print_estimate("median", time.median, time.ci_low, time.ci_high,
                 has_interval(trial) ? "95% interval" : "range");
  print_fact(out, "sampling", precision_note(trial));
  if (trial.transfer_ms > 0) print_fact(out, "transfers", format_time(trial.transfer_ms));
  print_fact(out, "fastest", format_time(time.min));
  if (trial.throughput > 0)
    print_fact(out, "throughput", format_rate(trial.throughput, trial.throughput_unit));
  print_fact(out, "of ceiling", ceiling_text(trial));
  if (trial.energy_j > 0) {
    print_fact(out, "energy",
               fmt::format("{} a run ({:.0f} W)", format_energy(trial.energy_j),
                           trial.energy_j / time.median * 1000));
  }
}

}  // namespace

void print_campaign(std::FILE* out, const Connection& database, const std::string& id,
                    const std::string& results) {
  fmt::print(out, "Campaign {}\n", id);
  print_facts(out, database.prepare(R"sql(SELECT experiment, tags, started_at AS started,
      coalesce(finished_at, 'no: it is running, or was killed') AS finished, nullif(shards, 1) AS shards,
      nullif((SELECT sum(superseded) FROM results r WHERE r.campaign_id = c.campaign_id), 0) AS superseded
    FROM campaigns c WHERE campaign_id = ?)sql",
                                    {id}));
  print_fact(out, "results", results);
  print_fact(out, "incomplete", gaps_in(database, id));
  print_provenance(out, database, "campaign_id", id);
  fmt::print(out, "\n");
}

void print_trial(std::FILE* out, const Connection& database, const std::string& id) {
  const auto query = [&](const char* sql) { return database.prepare(sql, {id}); };
  fmt::print(out, "Trial {}\n", id);
  print_facts(out, query(R"sql(SELECT
      campaign_id || ' (' || experiment || ')' AS campaign, tags, started_at AS started,
      iif(superseded, 'by a later trial of its campaign', NULL) AS superseded,
      kernel, variant, params, input_hash AS input, device || ' (' || device_name || ')' AS device,
      block_x || 'x' || block_y || 'x' || block_z AS block,
      grid_x || 'x' || grid_y || 'x' || grid_z AS grid, threads, nullif(ranks, 1) AS ranks,
      status, message, verified_by AS "verified by", checks, checked_runs AS "checked runs",
      max_error AS "max error", outputs, timer, cache,
      nullif(samples, 0) AS samples, nullif(throttled_samples, 0) AS throttled,
      iif(disturbed, 'other work shared the device', NULL) AS disturbed
    FROM results WHERE trial_id = ?)sql"));
  print_times(out, read_results(database, "trial_id = ?", {id}).front());
  print_notes(out,
              values_from_json(
                  database.texts("SELECT notes FROM results WHERE trial_id = ?", {id}).front()));
  print_table(out, "Rounds", query(R"sql(SELECT round, count(*) AS samples, min(ms) AS min_ms,
      avg(ms) AS mean_ms, max(ms) AS max_ms, min(clock_mhz) AS min_clock_mhz,
      group_concat(DISTINCT throttled) AS throttled
    FROM timings WHERE trial_id = ? AND phase = 'run' GROUP BY round)sql"));
  print_table(out, "Parts of a sample", query(R"sql(SELECT kind, part, avg(ms) AS mean_ms,
      avg(share) AS share
    FROM timing_parts WHERE trial_id = ? GROUP BY kind, part ORDER BY kind, mean_ms DESC)sql"));
  print_table(out, "Ranks",
              query(R"sql(SELECT p.key AS rank, json_extract(p.value, '$.host') AS host,
      json_extract(p.value, '$.device') AS device, json_extract(p.value, '$.uuid') AS uuid
    FROM results, json_each(placement) p WHERE trial_id = ?)sql"));
  print_table(out, "Phases outside the run",
              query("SELECT phase, ms FROM timings WHERE trial_id = ? AND phase != 'run'"));
  print_table(out, "Launches", query(R"sql(SELECT launch, repeats,
      block_x || 'x' || block_y || 'x' || block_z AS block,
      grid_x || 'x' || grid_y || 'x' || grid_z AS grid, registers, shared_bytes, occupancy
    FROM launches WHERE trial_id = ?)sql"));
  print_provenance(out, database, "trial_id", id);
}

}  // namespace ksweep
