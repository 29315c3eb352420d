#include "runner/schedule.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "plan/axes.hpp"
#include "plan/identity.hpp"
#include "support/hash.hpp"

namespace ksweep {
namespace {

using Rivals = std::vector<const Trial*>;

// By problem in order of appearance, then by ranks, and then the GPUs before the CPU.
std::vector<Rivals> gather_rivals(const Plan& plan, bool has_budget) {
  std::unordered_map<std::string, std::size_t> place_of_problem;
  std::unordered_map<std::string, std::size_t> place_of_rivalry;
  std::map<std::tuple<std::size_t, unsigned, unsigned, std::string, std::size_t>, Rivals> in_order;
  for (const Trial& trial : plan.trials) {
    // A budget is not to be spent on shapes that cannot be launched.
    if (has_budget && !launch_limit(trial.block, trial.grid).empty()) continue;
    const auto problem =
        place_of_problem.try_emplace(trial.configuration->problem_id, place_of_problem.size());
    const auto rivalry = place_of_rivalry.try_emplace(rivalry_of(trial), place_of_rivalry.size());
    const auto gpus_first = static_cast<unsigned>(trial.device->ordinal);
    in_order[{problem.first->second, trial.ranks, gpus_first, trial.device->label,
              rivalry.first->second}]
        .push_back(&trial);
  }
  std::vector<Rivals> all;
  all.reserve(in_order.size());
  for (auto& entry : in_order) all.push_back(std::move(entry.second));
  return all;
}

// Equal shares of the budget, with what the small sets cannot use passed on to the large.
std::vector<std::size_t> share_out(std::size_t budget, const std::vector<Rivals>& all) {
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return all[i].size(); });
  std::vector<std::size_t> quotas(all.size());
  for (std::size_t left = all.size(); const std::size_t i : order) {
    quotas[i] = std::min(all[i].size(), (budget + left - 1) / left);
    budget -= quotas[i];
    --left;
  }
  return quotas;
}

}  // namespace

double search_time(Status status, double median_ms) {
  const bool counts = status == Status::ok || status == Status::pruned;
  return counts ? median_ms : std::numeric_limits<double>::infinity();
}

Schedule make_schedule(const Plan& plan, const Experiment& experiment, const DoneLookup& done) {
  const SearchSettings& settings = experiment.search;
  const std::vector<Rivals> all = gather_rivals(plan, settings.has_budget());
  const std::vector<std::size_t> quotas =
      share_out(settings.trials != 0 ? settings.trials : plan.trials.size(), all);

  Schedule schedule;
  std::map<int, std::size_t> lane_of_gpu;
  const Trial* previous = nullptr;
  std::size_t lane = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Trial& first = *all[i].front();
    Search search(
        all[i], settings.chosen_strategy(), quotas[i],
        hash_bits({std::to_string(experiment.measure.seed), first.configuration->question_json}));
    for (const Trial* trial : all[i]) {
      const std::optional<StoredTrial> stored = done(*trial);
      if (!stored) continue;
      search.tell(trial, search_time(stored->status, stored->total_ms), stored->cost);
      ++schedule.already_done;
    }
    if (search.trials_left() == 0) continue;
    schedule.to_run += search.trials_left();

    const std::string& problem_id = first.configuration->problem_id;
    if (first.device->is_gpu()) {
      lane = lane_of_gpu.try_emplace(first.device->ordinal, lane_of_gpu.size()).first->second;
    }
    schedule.lanes.resize(std::max(schedule.lanes.size(), lane + 1));
    if (previous == nullptr || previous->device != first.device || previous->ranks != first.ranks ||
        previous->configuration->problem_id != problem_id) {
      schedule.lanes[lane].push_back({problem_id, first.ranks});
    }
    schedule.lanes[lane].back().searches.push_back(std::move(search));
    previous = &first;
  }
  return schedule;
}

}  // namespace ksweep
