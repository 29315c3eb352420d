#include "report/ranking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/json.hpp"
#include "report/baseline.hpp"
#include "report/captions.hpp"
#include "report/screen.hpp"
#include "report/total.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::size_t longest_param = 40;

std::string title_of(const std::string& kernel, Values question) {
  std::erase_if(question, [](const auto& param) { return says_nothing(param.second); });
  return kernel + (question.empty() ? "" : " ") + to_text(question);
}

void label_differing_params(std::vector<Ranked>& rows) {
  std::vector<Values> params;
  std::map<std::string, std::size_t> first_of_variant;
  std::set<std::pair<std::string, std::string>> differing;
  for (const Ranked& row : rows) {
    params.push_back(values_from_json(row.result.params_json));
    const Values& first =
        params[first_of_variant.try_emplace(row.result.variant, params.size() - 1).first->second];
    for (const auto& [name, value] : params.back()) {
      const auto other = first.find(name);
      if (other == first.end() || other->second != value)
        differing.emplace(row.result.variant, name);
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::erase_if(params[i], [&](const auto& param) {
      return !differing.contains({rows[i].result.variant, param.first});
    });
    rows[i].params = std::move(params[i]);
  }
}

void assign_places(Ranking& ranking, double precision) {
  std::vector<Ranked*> placed;
  for (Ranked& row : ranking.rows) {
    if (can_win(row.result)) placed.push_back(&row);
  }
  if (placed.empty()) return;
  const Result& best = placed.front()->result;
  for (std::size_t place = 1; Ranked * row : placed) {
    row->place = place++;
    if (is_tied_with(row->result, best, precision) && ranking.leaders + 1 == row->place) {
      ranking.leaders = row->place;
    }
  }
}

template <class Key>
Key commonest(const std::map<Key, std::size_t>& counts) {
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

// One question's trials by Ranking::apart. Timers read the same kernel microseconds apart, so
// those of one GPU are not mixed, and nor are totals with different shares of a preparation.
std::map<std::string, std::vector<Ranked>> set_apart(std::vector<Result> results) {
  // Several ranks need a timer of their own, and are still set beside one.
  std::map<std::pair<std::string, unsigned>, std::map<std::string, std::size_t>> timers_by_device;
  std::map<std::size_t, std::size_t> reuses;
  for (const Result& result : results) {
    if (!is_timed(result)) continue;
    ++timers_by_device[{result.device, result.ranks}][result.timer];
    ++reuses[result.reuse];
  }
  std::map<std::string, std::vector<Ranked>> groups;
  for (Result& result : results) {
    TextList differences;
    if (is_timed(result)) {
      if (is_on_gpu(result) &&
          result.timer != commonest(timers_by_device[{result.device, result.ranks}])) {
        differences.push_back("timer " + result.timer);
      }
      if (result.reuse != commonest(reuses)) {
        differences.push_back("reuse " + std::to_string(result.reuse));
      }
    }
    groups[join(differences, ", ")].push_back({std::move(result)});
  }
  return groups;
}

// A variant that ran one problem in two campaigns competes with itself, all through its kernel.
void label_campaigns(std::vector<Ranking>& rankings, const CampaignNames& names) {
  std::set<std::pair<std::string, CompetitorId>> repeated;
  for (const Ranking& ranking : rankings) {
    std::map<CompetitorId, std::string> first_campaigns;
    for (const Ranked& row : ranking.rows) {
      const std::string& campaign = row.result.campaign_id;
      if (first_campaigns.try_emplace(competitor_id(row), campaign).first->second != campaign)
        repeated.emplace(row.result.kernel, competitor_id(row));
    }
  }
  for (Ranking& ranking : rankings) {
    for (Ranked& row : ranking.rows) {
      if (repeated.contains({row.result.kernel, competitor_id(row)}))
        row.campaign = names.at(row.result.campaign_id);
    }
  }
}

}  // namespace

CompetitorId competitor_id(const Ranked& trial) {
  return {trial.result.variant, trial.result.device, trial.result.device_name, trial.campaign};
}

bool is_tied_with(const Result& trial, const Result& best, double precision) {
  return trial.cost == best.cost && (trial.total.ci_low <= best.total.ci_high ||
                                     trial.total.median <= best.total.median * (1 + precision));
}

std::string params_text(const Values& params) {
  TextList pairs;
  for (const auto& [name, value] : params)
    pairs.push_back(name + "=" + abridged(to_text(value), longest_param));
  return join(pairs, " ");
}

std::vector<Ranking> rank(std::vector<Result> results, double precision,
                          const CampaignNames& names) {
  std::map<std::string, std::vector<Result>> by_id;
  for (Result& result : results) by_id[result.question_id].push_back(std::move(result));
  // By value, so that sizes rise whatever the order in which trials ended.
  std::map<std::tuple<std::string, Values, std::string>, std::vector<Result>> by_question;
  for (auto& [id, trials] : by_id) {
    const std::tuple question(trials[0].kernel, values_from_json(trials[0].question_json), id);
    by_question[question] = std::move(trials);
  }
  std::vector<Ranking> rankings;
  for (auto& [question, trials] : by_question) {
    const std::string title = title_of(std::get<0>(question), std::get<1>(question));
    for (auto& [apart, rows] : set_apart(std::move(trials))) {
      Ranking ranking{apart.empty() ? title : fmt::format("{} ({})", title, apart), apart,
                      std::move(rows)};
      std::ranges::stable_sort(ranking.rows, {}, [](const Ranked& row) {
        return std::pair(!is_timed(row.result), rank_key(row.result));
      });
      label_differing_params(ranking.rows);
      assign_places(ranking, precision);
      rankings.push_back(std::move(ranking));
    }
  }
  if (names.size() > 1) label_campaigns(rankings, names);
  std::ranges::for_each(rankings, set_usual_baseline);
  return rankings;
}

}  // namespace ksweep
