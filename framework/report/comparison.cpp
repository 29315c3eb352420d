#include "report/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "core/errors.hpp"
#include "core/json.hpp"
#include "report/basis.hpp"
#include "report/total.hpp"
#include "store/series_reader.hpp"
#include "store/spellings.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

using Trials = std::vector<Result>;

constexpr std::size_t most_earlier_runs = 20;

bool has_failed(const Result& trial) { return is_failure(trial.outcome.status); }
bool has_passed(const Result& trial) { return is_sound(trial.outcome.status); }

std::set<std::string> values_of(const Trials& trials, std::string Result::* field) {
  std::set<std::string> values;
  for (const Result& trial : trials) values.insert(trial.*field);
  return values;
}

Trials read_side(const Connection& database, Condition condition, const char* name) {
  condition.add({"NOT superseded"});
  Trials trials = read_results(database, condition.sql, condition.values);
  if (trials.empty()) {
    throw UsageError(
        fmt::format("{} has no trials to compare; `ksweep show` tells what it holds", name));
  }
  return trials;
}

// Does nothing if that would leave none.
void remove_shared(Trials& trials, const Trials& others) {
  const std::set<std::string> ids = values_of(others, &Result::trial_id);
  const auto is_shared = [&](const Result& trial) { return ids.contains(trial.trial_id); };
  if (!std::ranges::all_of(trials, is_shared)) std::erase_if(trials, is_shared);
}

bool on_another_unit(const Match& match) {
  const auto unit = [](const Result& trial) -> const std::string& {
    return trial.device_uuid.empty() ? trial.host : trial.device_uuid;
  };
  return match.before.back().device_name == match.after.back().device_name &&
         std::ranges::find_first_of(match.before, match.after, {}, unit, unit) ==
             match.before.end();
}

void note_differences(const Match& match, TextList& notes) {
  const auto listed = [](const std::set<std::string>& values) {
    const std::string text = join({values.begin(), values.end()}, "/");
    return text.empty() ? "none" : text;
  };
  for (const auto& [name, field] : {std::pair("timer", &Result::timer),
                                    {"cache", &Result::cache},
                                    {"driver", &Result::driver},
                                    {"toolkit", &Result::toolkit},
                                    {"seed", &Result::seed}}) {
    const bool concerns_gpus = field == &Result::driver || field == &Result::toolkit;
    if (concerns_gpus && match.example().device == "cpu") continue;
    const std::set<std::string> before = values_of(match.before, field);
    const std::set<std::string> after = values_of(match.after, field);
    if (before == after) continue;
    notes.push_back(fmt::format("{} differs: {} -> {}", name, listed(before), listed(after)));
  }
  if (on_another_unit(match)) {
    notes.emplace_back(match.example().device == "cpu" ? "on another host" : "on another card");
  }
}

void note_side(const Trials& trials, const char* side, TextList& notes) {
  const auto in_some = [&](std::size_t count) {
    return trials.size() > 1 ? fmt::format(" in {} of {}", count, trials.size()) : "";
  };
  std::size_t throttled = 0;
  std::map<Status, std::pair<std::size_t, std::string>> outcomes;
  for (const Result& trial : trials) {
    throttled += trial.throttled_samples;
    if (trial.outcome.status == Status::ok) continue;
    auto& [count, message] = outcomes[trial.outcome.status];
    ++count;
    message = trial.outcome.message;
  }
  for (const auto& [status, seen] : outcomes) {
    notes.push_back(fmt::format("{} {}{}{}", side, name_of(status), in_some(seen.first),
                                seen.second.empty() ? "" : " (" + seen.second + ")"));
  }
  if (const std::size_t disturbed = std::ranges::count_if(trials, &Result::is_disturbed)) {
    notes.push_back(fmt::format("{} disturbed{}", side, in_some(disturbed)));
  }
  if (throttled > 0)
    notes.push_back(fmt::format("{} has {}", side, plural(throttled, "throttled sample")));
}

// From always passing to failing at times, or from passing at times to never.
bool has_broken(const Trials& before, const Trials& after) {
  return std::ranges::any_of(before, has_passed) && std::ranges::any_of(after, has_failed) &&
         (std::ranges::none_of(before, has_failed) || std::ranges::none_of(after, has_passed));
}

bool has_lost_verification(const Trials& before, const Trials& after) {
  const auto any_is = [](const Trials& trials, Status status) {
    return std::ranges::any_of(trials,
                               [&](const Result& trial) { return trial.outcome.status == status; });
  };
  return any_is(before, Status::ok) && any_is(after, Status::unverified);
}

bool both_have(const Match& match, bool (*wanted)(const Result&)) {
  return std::ranges::any_of(match.before, wanted) && std::ranges::any_of(match.after, wanted);
}

Verdict verdict_without_times(const Match& match) {
  if (!match.why_unmatched.empty()) return Verdict::unmatched;
  if (both_have(match, is_timed)) return Verdict::disturbed;
  const bool is_fixed =
      std::ranges::any_of(match.before, has_failed) && std::ranges::any_of(match.after, has_passed);
  return is_fixed ? Verdict::fixed : Verdict::not_timed;
}

// Edited code is no repeat of committed code, and its times would pass for noise.
void leave_out_uncommitted(Trials& trials, const char* side, TextList& notes) {
  if (std::ranges::all_of(trials, &Result::is_uncommitted)) return;
  if (const std::size_t count = std::erase_if(trials, std::mem_fn(&Result::is_uncommitted))) {
    notes.push_back(
        fmt::format("{} leaves out {} with uncommitted edits", side, plural(count, "run")));
  }
}

// Notes a change of cost. It is a rise only if every new answer costs more than every old one.
bool has_cost_risen(const Trials& before, const Trials& after, TextList& notes) {
  const auto costs_of = [](const Trials& trials) {
    std::set<double> costs;
    for (const Result& trial : trials) {
      if (trial.cost != 0) costs.insert(trial.cost);
    }
    return costs;
  };
  const std::set<double> old_costs = costs_of(before);
  const std::set<double> new_costs = costs_of(after);
  if (old_costs.empty() || new_costs.empty() || old_costs == new_costs) return false;
  const auto text = [](const std::set<double>& costs) {
    return costs.size() == 1 ? fmt::format("{}", *costs.begin())
                             : fmt::format("{} to {}", *costs.begin(), *costs.rbegin());
  };
  notes.push_back(fmt::format("cost differs: {} -> {}", text(old_costs), text(new_costs)));
  return *new_costs.begin() > *old_costs.rbegin();
}

double mean_log_with_transfers(const Trials& trials) {
  double sum = 0;
  for (const Result& trial : trials) sum += log_time(with_transfers(trial));
  return sum / static_cast<double>(trials.size());
}

class ChangeTester {
 public:
  ChangeTester(const Connection& database, std::size_t comparisons, std::optional<double> threshold,
               const std::string& latest_start)
      : samples_(
            database.prepare("SELECT ms, round FROM timings WHERE trial_id = ? AND phase = 'run'")),
        // Later runs are ignored, so that a comparison gives the same answer tomorrow.
        earlier_(database, {"status IN ('ok', 'unverified') AND samples > 0 AND started_at <= ?",
                            {latest_start}}),
        comparisons_(comparisons),
        threshold_(threshold) {}

  Comparison compare(Match whole) {
    Comparison comparison{std::move(whole)};
    Match& match = comparison.match;
    TextList& notes = comparison.notes;
    if (!match.why_unmatched.empty()) notes.push_back(match.why_unmatched);
    leave_out_uncommitted(match.before, "OLD", notes);
    leave_out_uncommitted(match.after, "NEW", notes);
    note_side(match.before, "OLD", notes);
    note_side(match.after, "NEW", notes);
    Change& change = comparison.change;
    if (both_have(match, is_evidence)) {
      compare_times(comparison);
    } else {
      change = {verdict_without_times(match), latest_ms(match.before), latest_ms(match.after)};
    }
    if (has_cost_risen(match.before, match.after, notes)) change.verdict = Verdict::costlier;
    if (has_lost_verification(match.before, match.after)) change.verdict = Verdict::unverified;
    if (has_broken(match.before, match.after)) change.verdict = Verdict::fails;
    return comparison;
  }

 private:
  static double latest_ms(const Trials& trials) {
    return trials.empty() ? 0 : trials.back().total.median;
  }

  void compare_times(Comparison& comparison) {
    const Match& match = comparison.match;
    const Basis basis(match);
    const Trials before = basis.restate(match.before);
    const Trials after = basis.restate(match.after);
    comparison.change = estimate_change(
        {runs_of(before), runs_of(after), earlier_spread(match, basis), on_another_unit(match)},
        comparisons_, threshold_);
    if (spans_cpu_and_gpu(before.back(), after.back())) {
      comparison.ratio_with_transfers =
          std::exp(mean_log_with_transfers(after) - mean_log_with_transfers(before));
    }
    if (!basis.note().empty()) comparison.notes.push_back(basis.note());
    note_differences(match, comparison.notes);
  }

  std::vector<Run> runs_of(const Trials& trials) {
    std::vector<Run> runs;
    for (const Result& trial : trials) {
      std::vector<Sample> samples;
      for (samples_.bind({trial.trial_id}); samples_.step();) {
        samples.push_back({samples_.real(0), static_cast<unsigned>(samples_.integer(1))});
      }
      // A user may have deleted old samples to save space.
      if (samples.empty()) samples.push_back({trial.run.median});
      runs.push_back(summarize_run(trial, samples));
    }
    return runs;
  }

  double earlier_spread(const Match& match, const Basis& basis) {
    std::set<std::string> compared = values_of(match.before, &Result::trial_id);
    compared.merge(values_of(match.after, &Result::trial_id));
    const bool takes_edits =
        match.before.back().is_uncommitted && match.after.back().is_uncommitted;
    double spread = 0;
    for (const std::string& series :
         std::set{match.before.back().series_id, match.after.back().series_id}) {
      std::vector<double> logs;
      for (const Result& trial : basis.restate(earlier_.latest(
               {match.example().kernel, series}, most_earlier_runs + compared.size()))) {
        if (compared.contains(trial.trial_id) || (trial.is_uncommitted && !takes_edits)) continue;
        logs.push_back(log_time(trial.total.median));
      }
      spread = std::max(spread, spread_of_repeats(logs));
    }
    return spread;
  }

  Statement samples_;
  SeriesReader earlier_;
  std::size_t comparisons_;
  std::optional<double> threshold_;
};

void sort_for_reading(std::vector<Comparison>& comparisons) {
  std::map<std::string, Values> params;
  for (const Comparison& comparison : comparisons) {
    const std::string& json = comparison.match.example().params_json;
    if (!params.contains(json)) params[json] = values_from_json(json);
  }
  std::ranges::stable_sort(comparisons, {}, [&](const Comparison& comparison) {
    const Result& trial = comparison.match.example();
    return std::tie(comparison.change.verdict, trial.kernel, params[trial.params_json],
                    trial.variant, trial.device_name, trial.block.z, trial.block.y, trial.block.x,
                    trial.threads, trial.ranks);
  });
}

}  // namespace

std::vector<Comparison> compare(const Connection& database, const ComparisonRequest& request) {
  Trials before = read_side(database, request.before, "OLD");
  Trials after = read_side(database, request.after, "NEW");
  const std::string latest_start = std::max(before.back().started_at, after.back().started_at);
  join_spellings(database, before, after);
  remove_shared(before, after);
  remove_shared(after, before);
  std::vector<Match> matches = match_trials(std::move(before), std::move(after), request.rules);
  const std::size_t tests = std::ranges::count_if(
      matches, [](const Match& match) { return both_have(match, is_evidence); });
  ChangeTester tester(database, tests, request.threshold, latest_start);
  std::vector<Comparison> comparisons;
  comparisons.reserve(matches.size());
  for (Match& match : matches) comparisons.push_back(tester.compare(std::move(match)));
  sort_for_reading(comparisons);
  return comparisons;
}

}  // namespace ksweep
