// Finding the campaign that a run belongs to and what it already holds; retagging and deleting one.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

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

bool has_campaign(const Connection& database, const std::string& campaign_id);

// What a campaign's runs of one shard have done, and the trials of its other shards.
struct EarlierWork {
  struct Trial {
    std::string slot;
    std::string resume_key;
    std::string plugin_path;
    std::string plugin_hash;
    bool has_failed;
    bool is_of_other_shard;
  };
  std::vector<Trial> trials;  // that have not been superseded
  std::string git_commit;     // of the campaign's latest run, of any shard
  std::string split;          // of this shard's latest run
  bool has_begun = false;
  bool has_ended = false;    // once, by itself; perhaps at the end of a time budget
  bool is_complete = false;  // its latest run stored all that it had planned
};

EarlierWork earlier_work(const Connection& database, const std::string& campaign_id,
                         std::size_t shard);

struct StoredTrial {
  Status status;
  double total_ms;  // 0 if it has no time
  double cost = 0;
  bool is_disturbed = false;
  bool is_repeat = false;  // it superseded another
};

// The trials that have not been superseded, by their resume key.
std::unordered_map<std::string, StoredTrial> stored_trials(const Connection& database,
                                                           const std::string& campaign_id);

// What a row says of its place in a matrix.
struct StoredPlace {
  std::string kernel;
  std::string variant;
  std::string params_json;
  std::string device;
  std::string block;  // these two as they were asked for
  std::string grid;
  unsigned threads = 0;
  unsigned ranks = 1;
};

// Of the trials that have not been superseded, in the order in which they were stored.
std::vector<StoredPlace> stored_places(const Connection& database, const std::string& campaign_id);

struct EarlierTrial {
  StoredPlace place;
  std::string contest;
  double total_ms;  // 0 if it failed
};

// The kernel's latest trials in other campaigns that say how fast a setting is, the oldest first.
std::vector<EarlierTrial> earlier_trials(const Connection& database, const std::string& kernel,
                                         const std::string& campaign_id, std::size_t most);

Values tags_of(const Connection& database, const std::string& campaign_id);
void set_tags(const Connection& database, const std::string& campaign_id, const Values& tags);

// With all its trials and samples, which are overwritten in the file.
void delete_campaign(const Connection& database, const std::string& campaign_id);

}  // namespace ksweep
