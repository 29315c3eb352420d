#include "store/recorder.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cmath>

#include "core/json.hpp"
#include "core/statistics.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

using Fields = std::vector<std::pair<const char*, Cell>>;

Cell number(std::size_t value) { return static_cast<std::int64_t>(value); }
Cell or_null(unsigned value) { return value != 0 ? number(value) : Cell(); }

// Python's sqlite3 module cannot read text that is not UTF-8, so JSON's repair is borrowed.
Cell or_null(const std::string& text) {
  if (text.empty()) return {};
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  return to_text(values_from_json(to_json(Values{{"text", text}})).at("text"));
}

std::string insertion(const char* table, const Fields& fields) {
  TextList names;
  for (const auto& field : fields) names.emplace_back(field.first);
  return fmt::format("INSERT INTO {} ({}) VALUES ({})", table, join(names, ", "),
                     join(TextList(names.size(), "?"), ", "));
}

Row cells_of(const Fields& fields) {
  Row cells;
  for (const auto& field : fields) cells.push_back(field.second);
  return cells;
}

Fields fields_of(const InvocationRecord& invocation) {
  const bool in_git = !invocation.git_commit.empty();
  return {{"id", random_id()},
          {"started_at", utc_now()},
          {"shard", number(invocation.shard)},
          {"split", or_null(invocation.split)},
          {"planned", number(invocation.planned)},
          {"host", invocation.machine.host},
          {"cpu", invocation.machine.cpu.model},
          {"system", invocation.machine.system},
          {"driver", or_null(invocation.machine.driver)},
          {"git_commit", or_null(invocation.git_commit)},
          {"git_dirty", in_git ? number(invocation.git_dirty ? 1 : 0) : Cell()},
          {"seed", number(invocation.seed)},
          {"ksweep_version", invocation.version},
          {"measure", to_json(invocation.measure)},
          {"command", to_json(Value(invocation.command))},
          {"environment", to_json(invocation.environment)},
          {"directory", invocation.directory},
          {"experiment_path", or_null(invocation.experiment_path)},
          {"experiment_text", or_null(invocation.experiment_text)}};
}

Cell placement_of(const Findings& findings) {
  TextList places;
  for (const Place& place : findings.places) {
    Values fields{{"host", place.host}, {"device", place.device}};
    if (!place.uuid.empty()) fields["uuid"] = place.uuid;
    places.push_back(to_json(fields));
  }
  return places.empty() ? Cell() : Cell("[" + join(places, ",") + "]");
}

Fields fields_of(const TrialRecord& trial) {
  const Findings& findings = trial.findings;
  const LaunchRecord& launch = trial.launch;
  const std::string timer(name_of(findings.timer));
  const std::string cache = trial.cold_cache ? "cold" : "hot";
  const std::size_t ranks = trial.ranks;
  const bool has_resources = launch.registers != 0;
  const bool is_verified = trial.outcome.status == Status::ok;
  return {{"id", trial.id},
          {"slot", trial.slot},
          {"resume_key", trial.resume_key},
          {"contest", trial.contest},
          {"series", trial.series},
          {"started_at", trial.started_at},
          {"kernel", or_null(trial.kernel)},
          {"variant", or_null(trial.variant)},
          {"problem_id", trial.problem_id},
          {"question_id", trial.question_id},
          {"question", trial.question_json},
          {"params", trial.params_json},
          {"device", trial.device.label},
          {"device_name", trial.device.model},
          {"device_uuid", or_null(trial.device.uuid)},
          {"block_x", or_null(launch.block.x)},
          {"block_y", or_null(launch.block.y)},
          {"block_z", or_null(launch.block.z)},
          {"grid_x", or_null(launch.grid.x)},
          {"grid_y", or_null(launch.grid.y)},
          {"grid_z", or_null(launch.grid.z)},
          {"block_asked", or_null(trial.block_asked())},
          {"grid_asked", or_null(to_text(trial.grid_asked))},
          {"threads", or_null(trial.threads)},
          {"ranks", number(ranks)},
          {"status", std::string(name_of(trial.outcome.status))},
          {"message", or_null(trial.outcome.message)},
          {"verified_by", is_verified ? or_null(findings.verified_by) : Cell()},
          {"checks", to_json(Value(findings.checks))},
          {"checked_runs", number(findings.checked_runs)},
          {"max_error", findings.max_error >= 0 && std::isfinite(findings.max_error)
                            ? Cell(findings.max_error)
                            : Cell()},
          {"timer", timer},
          {"cache", cache},
          {"outputs", to_json(findings.outputs)},
          {"notes", to_json(findings.notes)},
          {"registers", or_null(launch.registers)},
          {"shared_bytes", has_resources ? number(launch.shared_bytes) : Cell()},
          {"occupancy", has_resources ? Cell(launch.occupancy) : Cell()},
          {"plugin_path", or_null(trial.plugin.path)},
          {"plugin_hash", trial.plugin.hash},
          {"code_hash", or_null(trial.code_hash)},
          {"compiler", or_null(trial.plugin.compiler)},
          {"toolkit", or_null(trial.plugin.toolkit)},
          {"input_hash", or_null(findings.input_hash)},
          {"recipe", to_json(trial.recipe)},
          {"placement", placement_of(findings)}};
}

Fields statistics_of(const TrialRecord& trial) {
  std::vector<double> times;
  std::size_t throttled = 0;
  for (const Sample& sample : trial.samples) {
    times.push_back(sample.ms);
    throttled += sample.throttled.empty() ? 0 : 1;
  }
  const Summary summary = times.empty() ? Summary{} : summarize(times);
  const auto if_timed = [&](double ms) { return times.empty() ? Cell() : Cell(ms); };
  const Work& work = trial.findings.work;
  const bool has_rate = summary.median > 0 && work.amount > 0;
  const Ceiling& ceiling = trial.findings.ceiling;
  const bool has_ceiling = summary.median > 0 && !ceiling.name.empty();
  const auto if_ceiling = [&](const Cell& cell) { return has_ceiling ? cell : Cell(); };
  const double joules = trial.findings.joules;
  const Preparation& preparation = trial.findings.preparation;
  const double cost = trial.findings.cost;
  return {{"samples", number(times.size())},
          {"throttled_samples", number(throttled)},
          {"median_ms", if_timed(summary.median)},
          {"ci_low_ms", if_timed(summary.ci_low)},
          {"ci_high_ms", if_timed(summary.ci_high)},
          {"min_ms", if_timed(summary.min)},
          {"prepare_ms", if_timed(preparation.ms)},
          {"prepare_low_ms", if_timed(preparation.low_ms)},
          {"prepare_high_ms", if_timed(preparation.high_ms)},
          {"transfer_ms", if_timed(trial.findings.transfer_ms)},
          {"reuse", number(trial.reuse)},
          {"disturbed", number(trial.findings.is_disturbed ? 1 : 0)},
          {"cost", cost != 0 ? if_timed(cost) : Cell()},
          {"throughput", has_rate ? Cell(work.amount / summary.median * 1000) : Cell()},
          {"throughput_unit", has_rate ? or_null(work.unit + "/s") : Cell()},
          {"ceiling", if_ceiling(ceiling.name)},
          {"ceiling_rate", if_ceiling(ceiling.rate)},
          {"ceiling_share", if_ceiling(ceiling.amount / ceiling.rate / summary.median * 1000)},
          {"impossible", number(is_impossible(ceiling, trial.samples) ? 1 : 0)},
          {"energy_j", joules > 0 ? if_timed(joules) : Cell()}};
}

}  // namespace

Recorder::Recorder(Connection database, const CampaignRecord& campaign,
                   const InvocationRecord& invocation)
    : database_(std::move(database)),
      attempts_(database_.prepare(
          "SELECT coalesce(max(attempt) + 1, 0) FROM trial WHERE campaign = ? AND slot = ?")),
      timing_(database_.prepare("INSERT INTO timing VALUES (?, ?, ?, ?, ?, ?, ?, ?)")),
      part_(database_.prepare("INSERT INTO timing_part VALUES (?, ?, ?, ?, ?, ?, ?, ?)")),
      launch_(database_.prepare("INSERT INTO launch VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)")) {
  const Transaction transaction(database_);
  database_
      .prepare(
          "INSERT OR IGNORE INTO campaign (id, experiment, fingerprint, tags, shards) "
          "VALUES (?, coalesce(?, ''), ?, ?, ?)")
      .run({campaign.id, or_null(campaign.experiment), campaign.fingerprint, campaign.tags_json,
            number(campaign.shards)});
  campaign_ = database_.integer("SELECT key FROM campaign WHERE id = ?", {campaign.id});
  Fields fields = fields_of(invocation);
  fields.emplace_back("campaign", campaign_);
  database_.prepare(insertion("invocation", fields)).run(cells_of(fields));
  invocation_ = sqlite3_last_insert_rowid(database_.handle());
  transaction.commit();
}

void Recorder::store(std::span<const TrialRecord> trials) {
  if (trials.empty()) return;
  const Transaction transaction(database_);
  for (const TrialRecord& trial : trials) insert_details(insert_trial(trial), trial);
  transaction.commit();
}

void Recorder::retire_other_builds(const PluginInfo& plugin) {
  database_
      .prepare(R"sql(UPDATE trial SET retired = 1
        WHERE campaign = ?1 AND plugin_path = ?3 AND plugin_hash != ?4 AND invocation IN (
          SELECT key FROM invocation
          WHERE campaign = ?1 AND shard = (SELECT shard FROM invocation WHERE key = ?2)))sql")
      .run({campaign_, invocation_, plugin.path, plugin.hash});
}

void Recorder::retire_other_code(const std::vector<std::pair<std::string, std::string>>& trials) {
  if (trials.empty()) return;
  const Transaction transaction(database_);
  Statement retire = database_.prepare(
      "UPDATE trial SET retired = 1 WHERE campaign = ? AND slot = ? AND resume_key != ?");
  for (const auto& [slot, resume_key] : trials) retire.run({campaign_, slot, resume_key});
  transaction.commit();
}

void Recorder::finish(int exit_status) {
  database_.prepare("UPDATE invocation SET finished_at = ?, exit_status = ? WHERE key = ?")
      .run({utc_now(), std::int64_t{exit_status}, invocation_});
}

std::int64_t Recorder::insert_trial(const TrialRecord& trial) {
  attempts_.run({campaign_, trial.slot});
  const std::int64_t attempt = attempts_.integer(0);
  attempts_.bind({});
  if (attempt > 0 && !trial.replaces.empty()) {
    database_.prepare("DELETE FROM trial WHERE campaign = ? AND slot = ? AND resume_key = ?")
        .run({campaign_, trial.slot, trial.replaces});
  }
  Fields fields{{"campaign", campaign_}, {"invocation", invocation_}, {"attempt", attempt}};
  for (const Fields& more : {fields_of(trial), statistics_of(trial)}) {
    fields.insert(fields.end(), more.begin(), more.end());
  }
  if (!trial_) trial_ = database_.prepare(insertion("trial", fields));
  trial_->run(cells_of(fields));
  return sqlite3_last_insert_rowid(database_.handle());
}

void Recorder::insert_details(std::int64_t key, const TrialRecord& trial) {
  const auto phase_name = [](const std::string& name) {
    // "run" is kept for samples, or an average over them would be wrong.
    return name == "run" || name.empty() ? Cell("other") : or_null(name);
  };
  std::int64_t timings = 0;
  std::int64_t parts = 0;
  for (const PhaseTime& phase : trial.findings.phases) {
    timing_.run({key, timings++, {}, {}, phase_name(phase.name), phase.ms, {}, {}});
  }
  for (std::int64_t index = 0; const Sample& sample : trial.samples) {
    timing_.run({key, timings++, number(sample.round), index, "run", sample.ms,
                 or_null(sample.clock_mhz), or_null(sample.throttled)});
    for (const Part& part : sample.parts) {
      part_.run({key, parts++, number(sample.round), index, std::string(name_of(part.kind)),
                 phase_name(part.name), part.ms, part.share > 0 ? Cell(part.share) : Cell()});
    }
    ++index;
  }
  for (std::int64_t index = 0; const LaunchRecord& launch : trial.findings.launches) {
    launch_.run({key, index++, number(launch.swept ? 1 : 0), number(launch.count),
                 number(launch.block.x), number(launch.block.y), number(launch.block.z),
                 number(launch.grid.x), number(launch.grid.y), number(launch.grid.z),
                 number(launch.registers), number(launch.shared_bytes), launch.occupancy});
  }
}

}  // namespace ksweep
