// One campaign or several, ranked together. `show` and `report` both start from this.
#pragma once

#include <string>
#include <vector>

#include "report/captions.hpp"
#include "report/ranking.hpp"
#include "store/evidence.hpp"
#include "store/lookup.hpp"

namespace ksweep {

struct NamedCampaign {
  std::string id;
  std::string name;  // tells it from the others: by its tags, its experiment or its id
  Origins origins;
};

struct Standings {
  std::vector<NamedCampaign> campaigns;  // oldest first
  double precision = 0;                  // closer totals are tied
  std::vector<Ranking> rankings;
  Captions captions;
};

// Those that are not superseded.
Condition current_trials_of(const TextList& campaign_ids);

// Of those `trials` that are current in the campaigns. `baseline` is as set_baselines takes it, or
// empty for the usual one.
Standings read_standings(const Connection& database, const TextList& campaign_ids, Condition trials,
                         const std::string& baseline);

}  // namespace ksweep
