#include "store/campaigns.hpp"

#include "core/json.hpp"

namespace ksweep {
namespace {

constexpr const char* select_place =
    "SELECT t.kernel, t.variant, t.params, t.device, t.block_asked, t.grid_asked, t.threads, "
    "t.ranks";

StoredPlace place_in(const Statement& row) {
  return {row.text(0),
          row.text(1),
          row.text(2),
          row.text(3),
          row.text(4),
          row.text(5),
          static_cast<unsigned>(row.integer(6)),
          static_cast<unsigned>(row.integer(7))};
}

}  // namespace

std::optional<CampaignRecord> campaign_to_resume(const Connection& database,
                                                 const CampaignRecord& wanted,
                                                 const std::string& experiment_path) {
  Statement row = database.prepare(
      R"sql(SELECT c.id, c.tags FROM campaign c JOIN invocation i ON i.campaign = c.key
            WHERE c.experiment = ?1 AND c.shards = ?2 AND (?3 = '{}' OR c.tags = ?3)
              AND (c.fingerprint = ?4 OR coalesce(i.experiment_path, '') = ?5)
            ORDER BY c.fingerprint = ?4 DESC, i.started_at DESC
            LIMIT 1)sql",
      {wanted.experiment, static_cast<std::int64_t>(wanted.shards), wanted.tags_json,
       wanted.fingerprint, experiment_path});
  if (!row.step()) return std::nullopt;
  return CampaignRecord{.id = row.text(0), .tags_json = row.text(1)};
}

bool has_shard(const Connection& database, const std::string& campaign_id, std::size_t shard) {
  return database.integer(
             "SELECT 1 FROM invocation i JOIN campaign c ON c.key = i.campaign "
             "WHERE c.id = ? AND i.shard = ?",
             {campaign_id, static_cast<std::int64_t>(shard)}) != 0;
}

bool has_campaign(const Connection& database, const std::string& campaign_id) {
  return database.integer("SELECT 1 FROM campaign WHERE id = ?", {campaign_id}) != 0;
}

EarlierWork earlier_work(const Connection& database, const std::string& campaign_id,
                         std::size_t shard) {
  EarlierWork work;
  const Row chosen{campaign_id, static_cast<std::int64_t>(shard)};
  Statement run = database.prepare(
      R"sql(SELECT i.git_commit, i.shard = ?2, i.exit_status < 128,
              i.planned <= (SELECT count(*) FROM trial WHERE campaign = c.key AND invocation = i.key),
              i.split
            FROM campaign c JOIN invocation i ON i.campaign = c.key
            WHERE c.id = ?1 ORDER BY i.started_at, i.key)sql",
      chosen);
  while (run.step()) {
    work.git_commit = run.text(0);
    if (run.integer(1) == 0) continue;
    work.has_begun = true;
    work.split = run.text(4);
    work.is_complete = run.integer(3) != 0;
    work.has_ended = work.has_ended || work.is_complete || run.integer(2) != 0;
  }
  Statement trial = database.prepare(
      R"sql(SELECT t.slot, t.resume_key, t.plugin_path, t.plugin_hash, t.status, i.shard != ?2
            FROM results r JOIN trial t ON t.id = r.trial_id JOIN invocation i ON i.key = t.invocation
            WHERE r.campaign_id = ?1 AND NOT r.superseded)sql",
      chosen);
  while (trial.step()) {
    work.trials.push_back({trial.text(0), trial.text(1), trial.text(2), trial.text(3),
                           is_failure(status_named(trial.text(4))), trial.integer(5) != 0});
  }
  return work;
}

std::unordered_map<std::string, StoredTrial> stored_trials(const Connection& database,
                                                           const std::string& campaign_id) {
  std::unordered_map<std::string, StoredTrial> trials;
  Statement rows = database.prepare(
      "SELECT t.resume_key, r.status, r.total_ms, r.cost, r.disturbed, t.attempt "
      "FROM results r JOIN trial t ON t.id = r.trial_id "
      "WHERE r.campaign_id = ? AND NOT r.superseded",
      {campaign_id});
  while (rows.step()) {
    trials[rows.text(0)] = {status_named(rows.text(1)), rows.real(2), rows.real(3),
                            rows.integer(4) != 0, rows.integer(5) != 0};
  }
  return trials;
}

std::vector<StoredPlace> stored_places(const Connection& database, const std::string& campaign_id) {
  Statement rows =
      database.prepare(std::string(select_place) +
                           " FROM results r JOIN trial t ON t.id = r.trial_id "
                           "WHERE r.campaign_id = ? AND NOT r.superseded ORDER BY t.key",
                       {campaign_id});
  std::vector<StoredPlace> places;
  while (rows.step()) places.push_back(place_in(rows));
  return places;
}

std::vector<EarlierTrial> earlier_trials(const Connection& database, const std::string& kernel,
                                         const std::string& campaign_id, std::size_t most) {
  Statement rows = database.prepare(
      std::string(select_place) +
          R"sql(, t.contest, iif(r.status IN ('ok', 'pruned', 'unverified'), r.total_ms, 0)
        FROM trial t JOIN results r ON r.trial_id = t.id
        WHERE t.key IN (SELECT key FROM trial WHERE kernel = ? ORDER BY key DESC LIMIT ?)
          AND r.campaign_id != ? AND NOT r.impossible AND NOT r.superseded AND NOT r.disturbed
        ORDER BY t.key)sql",
      {kernel, static_cast<std::int64_t>(most), campaign_id});
  std::vector<EarlierTrial> trials;
  while (rows.step()) trials.push_back({place_in(rows), rows.text(8), rows.real(9)});
  return trials;
}

Values tags_of(const Connection& database, const std::string& campaign_id) {
  return values_from_json(
      database.texts("SELECT tags FROM campaign WHERE id = ?", {campaign_id}).at(0));
}

void set_tags(const Connection& database, const std::string& campaign_id, const Values& tags) {
  database.prepare("UPDATE campaign SET tags = ? WHERE id = ?").run({to_json(tags), campaign_id});
}

void delete_campaign(const Connection& database, const std::string& campaign_id) {
  database.execute("PRAGMA secure_delete = ON");
  database.prepare("DELETE FROM campaign WHERE id = ?").run({campaign_id});  // triggers do the rest
}

}  // namespace ksweep
