#include "campaign/choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/identity.hpp"
#include "store/campaigns.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// What the run would make of a campaign's trials.
struct Fit {
  EarlierWork earlier;
  std::size_t kept = 0;
  std::size_t retried = 0;
  std::size_t replaced = 0;
  std::size_t unplanned = 0;
  std::size_t taken_over = 0;  // from other shards, and measured again

  // Only a run that was cut short gives up some trials, and only to keep others.
  bool allows_replacing() const {
    return taken_over == 0 && (replaced == 0 || (!earlier.has_ended && kept > 0));
  }
};

Fit fit_to(const Connection& database, const std::string& campaign_id, const PlannedRun& run) {
  const CampaignRequest& request = run.request;
  Fit fit{earlier_work(database, campaign_id, request.shard.index)};
  if (fit.earlier.trials.empty()) return fit;
  std::unordered_map<std::string, std::string> key_in_slot;
  for (const Trial* trial : trials_with_rows(database, campaign_id, run.plan)) {
    key_in_slot[slot_of(*trial)] = resume_key(*trial, request.experiment.measure);
  }
  std::size_t mended = 0;
  for (const EarlierWork::Trial& held : fit.earlier.trials) {
    const auto planned = key_in_slot.find(held.slot);
    const auto is_rebuilt = [&](const PluginInfo& plugin) {
      return plugin.path == held.plugin_path && plugin.hash != held.plugin_hash;
    };
    const bool is_planned = planned != key_in_slot.end();
    const bool holds = is_planned && request.resumes && planned->second == held.resume_key;
    if (held.is_of_other_shard) {
      fit.taken_over += is_planned && !holds ? 1 : 0;
    } else if (!is_planned) {
      const bool is_retired = request.resumes && std::ranges::any_of(run.catalog, is_rebuilt);
      ++(is_retired ? fit.replaced : fit.unplanned);
    } else if (request.resumes && held.resume_key == cut_short(planned->second)) {
      ++fit.retried;
    } else if (held.has_failed && request.retries_failures) {
      ++fit.retried;
      mended += holds ? 0 : 1;
    } else {
      ++(holds ? fit.kept : fit.replaced);
    }
  }
  // With nothing to keep, other code is no retry but the next run.
  if (fit.kept == 0) fit.replaced += mended;
  return fit;
}

// Empty if it can be resumed.
std::string why_not_resumed(const Fit& fit, const CampaignRecord& found, const PlannedRun& run) {
  const EarlierWork& earlier = fit.earlier;
  const std::size_t outdated = fit.replaced + fit.unplanned + fit.taken_over;
  const bool is_other_commit = earlier.git_commit != run.invocation.git_commit;
  if (is_other_commit && (!earlier.has_begun || (earlier.is_complete && fit.retried == 0))) {
    return "is from another commit";
  }
  // It would take over trials that other shards have finished.
  if (!earlier.split.empty() && earlier.split != run.invocation.split) {
    return "divided other variants, inputs or sweeps among its shards";
  }
  // Or a baseline could silently come to hold new code.
  const bool has_other_tags = found.tags_json != run.campaign.tags_json;
  if (outdated == 0 || (!earlier.is_complete && !has_other_tags && fit.allows_replacing()))
    return "";
  return fmt::format("{}holds {} of other code, input or settings",
                     earlier.is_complete ? "is finished and "
                     : has_other_tags    ? fmt::format("has the tags {} and ", found.tags_json)
                                         : "",
                     plural(outdated, "trial"));
}

std::string choose_named(const Connection& database, const PlannedRun& run, const std::string& name,
                         const Notify& notify) {
  const auto id_of = [&](int repeat) { return named_campaign_id(run.campaign, name, repeat); };
  int latest = 0;
  while (has_campaign(database, id_of(latest + 1))) ++latest;
  if (fit_to(database, id_of(latest), run).allows_replacing()) return id_of(latest);
  notify(
      fmt::format("campaign {} already holds results for these trials, so the next one of that "
                  "name begins",
                  id_of(latest)));
  return id_of(latest + 1);
}

}  // namespace

std::vector<const Trial*> trials_with_rows(const Connection& database,
                                           const std::string& campaign_id, const Plan& plan) {
  std::vector<const Trial*> trials;
  std::unordered_set<Key> seen;
  for (const StoredPlace& place : stored_places(database, campaign_id)) {
    for (const Point& point : plan.find(address_of(place))) {
      if (seen.insert(point.key).second) trials.push_back(&plan.trial(point));
    }
  }
  return trials;
}

std::string choose_campaign(const Connection& database, const PlannedRun& run,
                            const Notify& notify) {
  const CampaignRequest& request = run.request;
  if (request.job != nullptr) return request.job->campaign_id();
  if (request.name) return choose_named(database, run, *request.name, notify);
  const std::optional<CampaignRecord> found =
      request.resumes ? campaign_to_resume(database, run.campaign, run.invocation.experiment_path)
                      : std::nullopt;
  if (found) {
    const std::string why = why_not_resumed(fit_to(database, found->id, run), *found, run);
    if (why.empty()) return found->id;
    notify(fmt::format("campaign {} {}, so a new one begins", found->id, why));
  }
  if (request.shard.count == 1) return random_id();
  // Running a shard again begins the next campaign.
  for (int repeat = 0;; ++repeat) {
    std::string id = sharded_campaign_id(run.campaign, run.invocation.git_commit, repeat);
    if (!has_shard(database, id, request.shard.index)) return id;
  }
}

}  // namespace ksweep
