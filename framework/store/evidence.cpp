#include "store/evidence.hpp"

#include <fmt/core.h>

namespace ksweep {
namespace {

std::vector<PhaseTime> read_phases(Statement rows) {
  std::vector<PhaseTime> phases;
  while (rows.step()) phases.push_back({rows.text(0), rows.real(1)});
  return phases;
}

}  // namespace

std::vector<Sample> samples_of(const Connection& database, const std::string& trial_id) {
  Statement rows = database.prepare(
      "SELECT ms, round, clock_mhz, throttled FROM timings WHERE trial_id = ? AND phase = 'run' "
      "ORDER BY sample",
      {trial_id});
  std::vector<Sample> samples;
  while (rows.step()) {
    samples.push_back({rows.real(0), static_cast<unsigned>(rows.integer(1)),
                       static_cast<unsigned>(rows.integer(2)), rows.text(3)});
  }
  return samples;
}

std::vector<PhaseTime> phases_around_run(const Connection& database, const std::string& trial_id) {
  return read_phases(
      database.prepare("SELECT s.phase, s.ms FROM trial t JOIN timing s ON s.trial = t.key "
                       "WHERE t.id = ? AND s.phase != 'run' ORDER BY s.number",
                       {trial_id}));
}

std::vector<PhaseTime> phases_inside_run(const Connection& database, const std::string& trial_id) {
  return read_phases(database.prepare(
      "SELECT p.part, sum(p.ms) / t.samples FROM trial t JOIN timing_part p ON p.trial = t.key "
      "WHERE t.id = ? AND p.kind = 'phase' GROUP BY p.part ORDER BY min(p.number)",
      {trial_id}));
}

Origins origins_of(const Connection& database, const std::string& campaign_id) {
  const std::int64_t key = database.integer("SELECT key FROM campaign WHERE id = ?", {campaign_id});
  const auto distinct = [&](const char* table, const char* expression) {
    return database.texts(fmt::format("SELECT DISTINCT {} AS text FROM {} WHERE campaign = ? AND "
                                      "text != '' ORDER BY text",
                                      expression, table),
                          {key});
  };
  Statement row = database.prepare(
      "SELECT experiment, tags, started_at, finished_at FROM campaigns WHERE campaign_id = ?",
      {campaign_id});
  row.step();
  return {
      .experiment = row.text(0),
      .tags_json = row.text(1),
      .started_at = row.text(2),
      .finished_at = row.text(3),
      .hosts = distinct("invocation", "host"),
      .cpus = distinct("invocation", "cpu"),
      .systems = distinct("invocation", "system"),
      .drivers = distinct("invocation", "driver"),
      .commits =
          distinct("invocation", "git_commit || iif(git_dirty, ' with uncommitted edits', '')"),
      .versions = distinct("invocation", "ksweep_version"),
      .commands =
          distinct("invocation", "(SELECT group_concat(value, ' ') FROM json_each(command))"),
      .experiment_texts = distinct("invocation", "experiment_text"),
      .measures_json = distinct("invocation", "measure"),
      .environments_json = distinct("invocation", "environment"),
      .devices = distinct(
          "trial", "device || ': ' || device_name || coalesce(' (' || device_uuid || ')', '')"),
      .plugins = distinct("trial", "plugin_path || ' (' || plugin_hash || ')'"),
      .compilers = distinct("trial", "compiler"),
      .toolkits = distinct("trial", "toolkit"),
      .inputs = distinct("trial", "kernel || ' ' || question || ' (' || input_hash || ')'"),
  };
}

}  // namespace ksweep
