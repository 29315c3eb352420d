// Finding the campaign that a run belongs to, and what it already holds.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "core/records.hpp"
#include "core/status.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

// The id and tags of the latest campaign of the same experiment and number of shards, and with the
// same tags if `wanted` has any. It has the same fingerprint, or else comes from the same file.
std::optional<CampaignRecord> campaign_to_resume(const Connection& database,
                                                 const CampaignRecord& wanted,
                                                 const std::string& experiment_path);

bool has_shard(const Connection& database, const std::string& campaign_id, std::size_t shard);

struct StoredTrial {
  Status status;
  double total_ms;  // 0 if it has no time
};

// The trials that have not been superseded, by their resume key.
std::unordered_map<std::string, StoredTrial> stored_trials(const Connection& database,
                                                           const std::string& campaign_id);

}  // namespace ksweep
