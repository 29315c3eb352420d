#include "report/matching.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "report/noise.hpp"
#include "report/total.hpp"

namespace ksweep {
namespace {

using Trials = std::vector<Result>;
using Key = std::function<TextList(const Result&)>;
template <class T>
using Sides = std::array<T, 2>;

// What a round of matching overlooks. Every round but the first overlooks the cache.
struct IgnoredFields {
  bool device = false;
  bool timer = false;
  bool input = false;        // goes by the parameters as written
  bool block_asked = false;  // goes by the block that was used
};

Key key_for(IgnoredFields overlooks, bool only_best) {
  return [=](const Result& trial) {
    TextList key{trial.kernel, overlooks.input ? trial.question_json : trial.question_id,
                 overlooks.device ? "" : trial.device_name, overlooks.timer ? "" : trial.timer};
    if (only_best) return key;
    key.insert(key.end(),
               {trial.variant, speed_params(trial.params_json, trial.question_json),
                overlooks.block_asked ? to_text(trial.block) : trial.block_asked, trial.grid_asked,
                std::to_string(trial.threads), std::to_string(trial.ranks)});
    return key;
  };
}

// The mean cost and the mean logarithm of the total; none if no trial can win.
std::optional<std::pair<double, double>> mean_rank_key(const Trials& series) {
  double costs = 0;
  double logs = 0;
  double count = 0;
  for (const Result& trial : series) {
    if (!can_win(trial)) continue;
    costs += rank_key(trial).first;
    logs += log_time(trial.total.median);
    ++count;
  }
  return count > 0 ? std::optional(std::pair(costs / count, logs / count)) : std::nullopt;
}

// The best series under each timer or, if none can win, the one that best tells why.
std::vector<const Trials*> winners_among(const std::map<std::string, Trials>& contest) {
  std::map<std::string, const Trials*> by_timer;
  for (const auto& [id, series] : contest) {
    if (!mean_rank_key(series)) continue;
    const Trials*& best = by_timer[series.back().timer];
    if (best == nullptr || mean_rank_key(series) < mean_rank_key(*best)) best = &series;
  }
  std::vector<const Trials*> winners;
  winners.reserve(by_timer.size());
  for (const auto& [timer, series] : by_timer) winners.push_back(series);
  if (!winners.empty()) return winners;
  return {&std::ranges::min_element(contest, {}, [](const auto& series) {
             const Result& last = series.second.back();
             return std::tuple(!is_failure(last.outcome.status), !is_timed(last), rank_key(last));
           })->second};
}

Trials keep_best(Trials trials) {
  std::map<TextList, std::map<std::string, Trials>> contests;
  for (Result& trial : trials) {
    contests[{trial.question_id, trial.device_name, trial.cache}][trial.series_id].push_back(
        std::move(trial));
  }
  Trials best;
  for (const auto& contest : contests) {
    for (const Trials* winner : winners_among(contest.second)) {
      best.insert(best.end(), winner->begin(), winner->end());
    }
  }
  return best;
}

// The CPU, one GPU and several GPUs or ranks have no timer in common, and a failed trial has used
// none.
bool may_differ_in_timer(const Trials& before, const Trials& after) {
  const auto kind = [](const Result& trial) {
    return std::pair(is_on_gpu(trial),
                     trial.ranks > 1 || trial.device.find('+') != std::string::npos);
  };
  return before.back().timer == after.back().timer || kind(before.back()) != kind(after.back()) ||
         std::ranges::none_of(before, is_timed) || std::ranges::none_of(after, is_timed);
}

bool may_pair(const Trials& before, const Trials& after, IgnoredFields overlooks) {
  // Under one seed, the same parameters make another input only if a file has changed.
  const bool share_a_seed =
      std::ranges::find_first_of(before, after, {}, &Result::seed, &Result::seed) != before.end();
  return !(overlooks.input && share_a_seed) && may_differ_in_timer(before, after);
}

// The unmatched trials of one side, by all that might have kept one of the other side from them.
class NearMisses {
 public:
  NearMisses(const Trials& others, const MatchRules& rules)
      : misses_{{{key_for({}, rules.only_best), "both sides have several cache states"},
                 {key_for({.device = rules.across_devices, .timer = true}, rules.only_best)},
                 {key_for({.timer = true, .input = true}, rules.only_best),
                  "the other side's input has other content"},
                 {key_for({.device = true, .timer = true}, rules.only_best),
                  "the other side has it on another device"}}} {
    for (Miss& miss : misses_) {
      for (const Result& trial : others) miss.timers[miss.key(trial)] = trial.timer;
    }
  }

  void explain(Match& match) const {
    const Result& trial = match.example();
    const bool is_old = match.after.empty();
    match.why_unmatched = is_old ? "only in OLD" : "only in NEW";
    for (const Miss& miss : misses_) {
      const auto other = miss.timers.find(miss.key(trial));
      if (other == miss.timers.end()) continue;
      if (miss.reason != nullptr) {
        match.why_unmatched += std::string("; ") + miss.reason;
        return;
      }
      if (other->second == trial.timer) continue;
      match.old_timer = is_old ? trial.timer : other->second;
      match.why_unmatched += fmt::format("; timer differs: {} -> {}", match.old_timer,
                                         is_old ? other->second : trial.timer);
      return;
    }
  }

 private:
  struct Miss {
    Key key;
    const char* reason = nullptr;  // none: the timer
    std::map<TextList, std::string> timers;
  };

  std::array<Miss, 4> misses_;
};

class Matcher {
 public:
  explicit Matcher(Sides<Trials> trials) : left_(std::move(trials)) {}

  // Matches what is left by `key`. Times under different conditions are never pooled, so one side
  // may be paired with several; several against several would be guesswork.
  void pair_by(const Key& key, IgnoredFields overlooks = {}) {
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
      if (std::min(pools[0].size(), pools[1].size()) == 1 && pair_all(pools, overlooks)) continue;
      for (std::size_t side = 0; side < 2; ++side) {
        for (auto& pool : pools.at(side))
          std::ranges::move(pool.second, std::back_inserter(left_.at(side)));
      }
    }
  }

  std::vector<Match> finish(const MatchRules& rules) {
    const Key setting = key_for({.timer = true, .input = true}, rules.only_best);
    std::set<TextList> matched;
    for (const Match& match : matches_) {
      matched.insert({setting(match.before.back()), setting(match.after.back())});
    }
    for (std::size_t side = 0; side < 2; ++side) {
      std::map<std::string, Trials> by_series;
      for (const Result& trial : left_.at(side)) by_series[trial.series_id].push_back(trial);
      const NearMisses misses(left_.at(1 - side), rules);
      for (auto& series : by_series) {
        Match& match = matches_.emplace_back();
        match.is_covered = matched.contains(setting(series.second.back()));
        (side == 0 ? match.before : match.after) = std::move(series.second);
        misses.explain(match);
      }
    }
    return std::move(matches_);
  }

 private:
  bool pair_all(const Sides<std::map<TextList, Trials>>& pools, IgnoredFields overlooks) {
    for (const auto& before : pools[0]) {
      for (const auto& after : pools[1]) {
        if (!may_pair(before.second, after.second, overlooks)) return false;
      }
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
    for (const bool timer : {false, true}) {
      for (const bool input : {false, true}) {
        for (const bool block_asked : {false, true}) {
          const IgnoredFields overlooks{device, timer, input, block_asked};
          matcher.pair_by(key_for(overlooks, rules.only_best), overlooks);
        }
      }
    }
  }
  return matcher.finish(rules);
}

}  // namespace ksweep
