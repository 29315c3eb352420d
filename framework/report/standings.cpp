#include "report/standings.hpp"

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "report/baseline.hpp"

namespace ksweep {
namespace {

constexpr std::size_t campaign_id_digits = 8;

std::string tag_values(const NamedCampaign& campaign, const std::vector<NamedCampaign>& all) {
  TextList words;
  for (const auto& tag : values_from_json(campaign.origins.tags_json)) {
    const bool is_common = std::ranges::all_of(all, [&](const NamedCampaign& other) {
      return std::ranges::count(values_from_json(other.origins.tags_json), tag) != 0;
    });
    if (!is_common) words.push_back(to_text(tag.second));
  }
  return join(words, " ");
}

void name_campaigns(std::vector<NamedCampaign>& campaigns) {
  const auto names_all = [&](const auto& name_of_campaign) {
    std::set<std::string> names{""};
    for (NamedCampaign& campaign : campaigns)
      names.insert(campaign.name = name_of_campaign(campaign));
    return names.size() > campaigns.size();
  };
  if (names_all([&](const NamedCampaign& one) { return tag_values(one, campaigns); })) return;
  if (names_all([](const NamedCampaign& one) { return one.origins.experiment; })) return;
  names_all([](const NamedCampaign& one) { return one.id.substr(0, campaign_id_digits); });
}

}  // namespace

Condition current_trials_of(const TextList& campaign_ids) {
  return {"campaign_id IN (SELECT value FROM json_each(?)) AND NOT superseded",
          {to_json(Value(campaign_ids))}};
}

Standings read_standings(const Connection& database, const TextList& campaign_ids, Condition trials,
                         const std::string& baseline) {
  Standings standings;
  TextList written;
  for (const std::string& id : campaign_ids) {
    const Origins& origins =
        standings.campaigns.emplace_back(NamedCampaign{id, "", origins_of(database, id)}).origins;
    written.insert(written.end(), origins.commands.begin(), origins.commands.end());
    written.insert(written.end(), origins.experiment_texts.begin(), origins.experiment_texts.end());
    for (const std::string& json : origins.measures_json) {
      const double precision = as_number(values_from_json(json)["precision"]).value_or(0);
      standings.precision = std::max(standings.precision, precision);
    }
  }
  name_campaigns(standings.campaigns);
  CampaignNames names;
  for (const NamedCampaign& campaign : standings.campaigns) names[campaign.id] = campaign.name;
  trials.add(current_trials_of(campaign_ids));
  standings.rankings =
      rank(read_results(database, trials.sql, trials.values), standings.precision, names);
  if (!baseline.empty()) set_baselines(standings.rankings, database, trials, baseline);
  standings.captions = Captions(standings.rankings, written);
  return standings;
}

}  // namespace ksweep
