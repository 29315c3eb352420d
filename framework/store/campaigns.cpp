#include "store/campaigns.hpp"

namespace ksweep {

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

std::unordered_map<std::string, StoredTrial> stored_trials(const Connection& database,
                                                           const std::string& campaign_id) {
  std::unordered_map<std::string, StoredTrial> trials;
  Statement rows = database.prepare(
      "SELECT t.resume_key, r.status, r.total_ms FROM results r JOIN trial t ON t.id = r.trial_id "
      "WHERE r.campaign_id = ? AND NOT r.superseded",
      {campaign_id});
  while (rows.step()) trials[rows.text(0)] = {status_named(rows.text(1)), rows.real(2)};
  return trials;
}

}  // namespace ksweep
