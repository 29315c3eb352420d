#include "report/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "report/noise.hpp"

namespace ksweep {
namespace {

using Trials = std::vector<Result>;
using Key = std::function<TextList(const Result&)>;
template <class T>
using Sides = std::array<T, 2>;

// What a round of matching overlooks. Every round but the first overlooks timer and cache.
struct IgnoredFields {
  bool device = false;
  bool input = false;        // goes by the parameters as written
  bool block_asked = false;  // goes by the block that was used
};

Key key_for(IgnoredFields overlooks, bool only_best) {
  return [=](const Result& trial) {
    TextList key{trial.kernel, overlooks.input ? trial.question_json : trial.question_id,
                 overlooks.device ? "" : trial.device_name};
    if (only_best) return key;
    key.insert(key.end(),
               {trial.variant, speed_params(trial.params_json, trial.question_json),
                overlooks.block_asked ? to_text(trial.block) : trial.block_asked, trial.grid_asked,
                std::to_string(trial.threads), std::to_string(trial.ranks)});
    return key;
  };
}

// Infinite if none is verified.
double mean_log_time(const Trials& series) {
  double sum = 0;
  double count = 0;
  for (const Result& trial : series) {
    if (trial.outcome.status != Status::ok) continue;
    sum += log_time(trial.time.median);
    ++count;
  }
  return count > 0 ? sum / count : INFINITY;
}

Trials keep_best(Trials trials) {
  std::map<TextList, std::map<std::string, Trials>> contests;
  for (Result& trial : trials) {
    contests[{trial.question_id, trial.device_name, trial.cache}][trial.series_id].push_back(
        std::move(trial));
  }
  Trials best;
  for (const auto& contest : contests) {
    // With no verified trial, a failure says more than a skipped one.
    const Trials& winner = std::ranges::min_element(contest.second, {}, [](const auto& series) {
                             return std::pair(mean_log_time(series.second),
                                              !is_failure(series.second.back().outcome.status));
                           })->second;
    best.insert(best.end(), winner.begin(), winner.end());
  }
  return best;
}

bool share_a_seed(const Trials& before, const Trials& after) {
  return std::ranges::find_first_of(before, after, {}, &Result::seed, &Result::seed) !=
         before.end();
}

class Matcher {
 public:
  explicit Matcher(Sides<Trials> trials) : left_(std::move(trials)) {}

  // Matches what is left by `key`. Times under different conditions are never pooled, so one side
  // may be paired with several; several against several would be guesswork.
  void pair_by(const Key& key, bool needs_other_seeds = false) {
    std::map<TextList, Sides<std::map<TextList, Trials>>> buckets;
    for (std::size_t side = 0; side < 2; ++side) {
      for (Result& trial : std::exchange(left_.at(side), {})) {
        auto& pools = buckets[key(trial)].at(side);
        pools[{trial.device_name, trial.timer, trial.cache, trial.variant, trial.block_asked}]
            .push_back(std::move(trial));
      }
    }
    for (auto& bucket : buckets) {
      auto& pools = bucket.second;
      if (std::min(pools[0].size(), pools[1].size()) == 1 && pair_all(pools, needs_other_seeds))
        continue;
      for (std::size_t side = 0; side < 2; ++side) {
        for (auto& pool : pools.at(side))
          std::ranges::move(pool.second, std::back_inserter(left_.at(side)));
      }
    }
  }

  std::vector<Match> finish(bool only_best) {
    const std::vector<std::pair<Key, std::string>> near_misses{
        {key_for({}, only_best), "; both sides have several timers or cache states"},
        {key_for({.input = true}, only_best), "; the other side's input has other content"},
        {key_for({.device = true}, only_best), "; the other side has it on another device"}};
    for (std::size_t side = 0; side < 2; ++side) {
      std::set<TextList> others;
      for (const Result& trial : left_.at(1 - side)) {
        for (const auto& miss : near_misses) others.insert(miss.first(trial));
      }
      std::map<std::string, Trials> by_series;
      for (const Result& trial : left_.at(side)) by_series[trial.series_id].push_back(trial);
      for (auto& series : by_series) {
        const auto miss = std::ranges::find_if(near_misses, [&](const auto& candidate) {
          return others.contains(candidate.first(series.second.back()));
        });
        Match& match = matches_.emplace_back();
        match.why_unmatched = (side == 0 ? "only in OLD" : "only in NEW") +
                              (miss != near_misses.end() ? miss->second : "");
        (side == 0 ? match.before : match.after) = std::move(series.second);
      }
    }
    return std::move(matches_);
  }

 private:
  bool pair_all(const Sides<std::map<TextList, Trials>>& pools, bool needs_other_seeds) {
    if (needs_other_seeds && share_a_seed(pools[0].begin()->second, pools[1].begin()->second)) {
      return false;
    }
    for (const auto& before : pools[0]) {
      for (const auto& after : pools[1]) {
        Match& match = matches_.emplace_back(Match{before.second, after.second});
        std::ranges::stable_sort(match.before, {}, &Result::started_at);
        std::ranges::stable_sort(match.after, {}, &Result::started_at);
      }
    }
    return true;
  }

  Sides<Trials> left_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> match_trials(Trials before, Trials after, const MatchRules& rules) {
  if (rules.only_best) {
    before = keep_best(std::move(before));
    after = keep_best(std::move(after));
  }
  Matcher matcher({std::move(before), std::move(after)});
  matcher.pair_by([](const Result& trial) { return TextList{trial.series_id}; });
  for (const bool device : {false, true}) {
    if (device && !rules.across_devices) break;
    for (const bool input : {false, true}) {
      for (const bool block_asked : {false, true}) {
        // Under one seed, the same parameters make another input only if a file has changed.
        matcher.pair_by(key_for({device, input, block_asked}, rules.only_best), input);
      }
    }
  }
  return matcher.finish(rules.only_best);
}

}  // namespace ksweep
