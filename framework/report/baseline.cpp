#include "report/baseline.hpp"

#include <fmt/core.h>

#include <set>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "report/total.hpp"

namespace ksweep {
namespace {

void measure_against(Ranking& ranking, const Ranked* baseline) {
  ranking.baseline.reset();
  for (Ranked& row : ranking.rows) row.speedup = row.speedup_with_transfers = 0;
  if (baseline == nullptr) return;
  ranking.baseline = baseline - ranking.rows.data();
  const Result& base = baseline->result;
  for (Ranked& row : ranking.rows) {
    if (!is_evidence(row.result) || row.result.total.median <= 0) continue;
    row.speedup = ratio_of(base.total.median, row.result.total.median);
    if (spans_cpu_and_gpu(row.result, base))
      row.speedup_with_transfers = ratio_of(with_transfers(base), with_transfers(row.result));
  }
}

Condition baseline_term(const Connection& database, const std::string& term) {
  const std::size_t equals = term.find('=');
  if (equals == std::string::npos) return *trials_with("variant", term);
  const std::string name = term.substr(0, equals);
  const std::string value = term.substr(equals + 1);
  if (name == "campaign") return select_trials(database, value).trials;
  if (name == "variant" || name == "device") return *trials_with(name, value);
  if (const auto count = to_integer(value); count && (name == "threads" || name == "ranks")) {
    return {name + " = ?", {*count}};
  }
  if (const auto shape = parse_shape(value); shape && name == "block") {
    return {"(block_x, block_y, block_z) = (?, ?, ?)",
            {std::int64_t{shape->x}, std::int64_t{shape->y}, std::int64_t{shape->z}}};
  }
  return {
      "EXISTS (SELECT 1 FROM json_each(params) WHERE key = ? AND ? IN "
      "(CAST(value AS TEXT), type))",
      {name, value}};
}

std::set<std::string> trials_that_fit(const std::vector<Ranking>& rankings,
                                      const Connection& database, Condition trials,
                                      const std::string& wanted) {
  std::set<std::string> variants;
  for (const Ranking& ranking : rankings) {
    for (const Ranked& row : ranking.rows) {
      if (is_timed(row.result)) variants.insert(row.result.variant);
    }
  }
  trials.add({"NOT disturbed AND samples > 0 AND status IN ('ok', 'unverified')"});
  // A variant's own name may hold a comma or an equals sign.
  for (const std::string& term :
       variants.contains(wanted) ? TextList{"variant=" + wanted} : split(wanted, ',')) {
    trials.add(baseline_term(database, term));
  }
  const TextList ids =
      database.texts("SELECT trial_id FROM results WHERE " + trials.sql, trials.values);
  if (ids.empty()) {
    throw UsageError(fmt::format(
        "no timed trial fits --baseline '{}'. Give terms such as device=cpu,threads=1 or "
        "block=256, or a variant: {}",
        wanted, suggest(wanted, {variants.begin(), variants.end()})));
  }
  return {ids.begin(), ids.end()};
}

}  // namespace

void set_usual_baseline(Ranking& ranking) {
  const Ranked* slowest_trial = nullptr;
  const Ranked* slowest_variant = nullptr;
  std::set<CompetitorId> seen;
  for (const Ranked& row : ranking.rows) {
    if (row.place == 0) continue;
    const auto keep_slower = [&](const Ranked*& kept) {
      if (kept == nullptr || row.result.total.median >= kept->result.total.median) kept = &row;
    };
    keep_slower(slowest_trial);
    if (seen.insert(competitor_id(row)).second) keep_slower(slowest_variant);
  }
  measure_against(ranking, seen.size() > 1 ? slowest_variant : slowest_trial);
}

void set_baselines(std::vector<Ranking>& rankings, const Connection& database,
                   const Condition& trials, const std::string& wanted) {
  const std::set<std::string> ids = trials_that_fit(rankings, database, trials, wanted);
  for (Ranking& ranking : rankings) {
    const Ranked* best = nullptr;
    for (const Ranked& row : ranking.rows) {
      if (!ids.contains(row.result.trial_id)) continue;
      if (best == nullptr || (best->place == 0 && row.place != 0)) best = &row;
    }
    measure_against(ranking, best);
  }
}

}  // namespace ksweep
