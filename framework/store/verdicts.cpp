#include "store/verdicts.hpp"

namespace ksweep {
namespace {

constexpr const char* lacks_check =
    "NOT EXISTS (SELECT 1 FROM json_each(trial.checks) WHERE value = ?2)";

}  // namespace

std::vector<Winner> gpu_winners_without(const Connection& database, const std::string& campaign_id,
                                        const std::string& check) {
  Statement row = database.prepare(
      R"sql(SELECT id, plugin_hash,
          kernel || ' ' || variant || ' ' || device || coalesce(' block ' || block_asked, '')
        FROM trial
        WHERE id IN (SELECT trial_id FROM best WHERE campaign_id = ?1) AND device != 'cpu' AND )sql" +
          std::string(lacks_check) + " ORDER BY key",
      {campaign_id, check});
  std::vector<Winner> winners;
  while (row.step()) winners.push_back({row.text(0), row.text(1), row.text(2)});
  return winners;
}

std::vector<AnsweringTrial> answering_trials(const Connection& database,
                                             const std::string& campaign_id) {
  Statement row = database.prepare(
      R"sql(SELECT t.id, t.resume_key, r.question_id, r.question, r.cost
        FROM results r JOIN trial t ON t.id = r.trial_id
        WHERE r.campaign_id = ? AND r.status = 'ok' AND NOT r.superseded
        ORDER BY r.cost IS NULL, r.cost, r.total_ms, t.id)sql",
      {campaign_id});
  std::vector<AnsweringTrial> trials;
  while (row.step()) {
    trials.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.real(4)});
  }
  return trials;
}

void add_check(const Connection& database, const std::string& trial_id, const std::string& check) {
  database
      .prepare(
          "UPDATE trial SET checks = json_insert(coalesce(checks, '[]'), '$[#]', ?2) "
          "WHERE id = ?1 AND " +
          std::string(lacks_check))
      .run({trial_id, check});
}

void fail_trial(const Connection& database, const std::string& trial_id,
                const std::string& message) {
  const std::int64_t key =
      database.integer("SELECT key FROM trial WHERE id = ? AND status = 'ok'", {trial_id});
  if (key == 0) return;
  database
      .prepare(R"sql(UPDATE trial SET status = 'wrong', message = ?, verified_by = NULL,
          samples = 0, throttled_samples = 0, median_ms = NULL, ci_low_ms = NULL, ci_high_ms = NULL,
          min_ms = NULL, throughput = NULL, throughput_unit = NULL, ceiling = NULL,
          ceiling_rate = NULL, ceiling_share = NULL, impossible = 0, energy_j = NULL,
          prepare_ms = NULL, prepare_low_ms = NULL, prepare_high_ms = NULL, transfer_ms = NULL,
          cost = NULL
        WHERE key = ?)sql")
      .run({message, key});
  database.prepare("DELETE FROM timing WHERE trial = ? AND phase = 'run'").run({key});
  database.prepare("DELETE FROM timing_part WHERE trial = ?").run({key});
}

}  // namespace ksweep
