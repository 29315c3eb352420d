// Writes one invocation of a campaign.
#pragma once

#include <span>

#include "core/records.hpp"
#include "store/sqlite.hpp"

namespace ksweep {

class Recorder {
 public:
  // The campaign is added unless its id is there already.
  Recorder(Connection database, const CampaignRecord& campaign, const InvocationRecord& invocation);

  // All the trials and their samples, or nothing.
  void store(std::span<const TrialRecord> trials);
  // Supersedes this shard's trials from another build of the plugin, even if none takes their slot.
  void retire_other_builds(const PluginInfo& plugin);
  // The same for trials whose code has changed, given by their slots and their new resume keys.
  void retire_other_code(const std::vector<std::pair<std::string, std::string>>& trials);
  void finish(int exit_status);

 private:
  std::int64_t insert_trial(const TrialRecord& trial);
  void insert_details(std::int64_t key, const TrialRecord& trial);

  Connection database_;
  std::int64_t campaign_ = 0;
  std::int64_t invocation_ = 0;
  std::optional<Statement> trial_;
  Statement attempts_;
  Statement timing_;
  Statement part_;
  Statement launch_;
};

}  // namespace ksweep
