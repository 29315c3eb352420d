// Which campaign a run belongs to. Results of a run that has ended are never replaced by a later
// one, which begins a campaign of its own instead.
#pragma once

#include <string>

#include "campaign/campaign.hpp"

namespace ksweep {

struct PlannedRun {
  const CampaignRequest& request;
  const CampaignRecord& campaign;
  const InvocationRecord& invocation;
  const Catalog& catalog;
  const Plan& plan;
};

// The plan's trials for which the campaign may have rows.
std::vector<const Trial*> trials_with_rows(const Connection& database,
                                           const std::string& campaign_id, const Plan& plan);

// The id of a stored campaign or of a new one. Tells why a campaign is not resumed.
std::string choose_campaign(const Connection& database, const PlannedRun& run,
                            const Notify& notify);

}  // namespace ksweep
