#include "runner/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace ksweep {
namespace {

// More trials than any budget of time has room for.
constexpr double countless = 1e12;

Key problem_of(const Rivals& rivals) {
  return problem_key(*rivals.example().space, rivals.example().at);
}

// By problem, then by ranks, and then the GPUs before the CPU. A budget of time may end before the
// last problem, so under one the problems come in a random order.
void sort_by_problem(std::vector<Rivals>& all, const Experiment& experiment) {
  const SearchSettings& settings = experiment.search;
  const bool shuffles = settings.seconds > 0 && settings.chosen_strategy() != Strategy::all;
  std::unordered_map<Key, Key> place_of_problem;
  std::vector<std::tuple<Key, unsigned, unsigned, std::string_view, std::size_t>> order;
  for (const Rivals& rivals : all) {
    const Key problem = problem_of(rivals);
    const Key place = shuffles ? mixed(problem, experiment.measure.seed) : place_of_problem.size();
    const DeviceInfo& device = *rivals.example().device;
    order.emplace_back(place_of_problem.try_emplace(problem, place).first->second,
                       rivals.example().ranks(), static_cast<unsigned>(device.ordinal),
                       device.label, order.size());
  }
  std::ranges::sort(order);
  std::vector<Rivals> sorted;
  sorted.reserve(all.size());
  for (const auto& entry : order) sorted.push_back(std::move(all[std::get<4>(entry)]));
  all = std::move(sorted);
}

// Equal shares of the budget, with what the small sets cannot use passed on to the large. If there
// is not a trial for each, the sets that have rows come first, and then random ones.
std::vector<std::size_t> share_out(const std::vector<Rivals>& all, const Experiment& experiment,
                                   const std::unordered_multimap<Key, const HeldTrial*>& held) {
  std::vector<std::size_t> quotas;
  quotas.reserve(all.size());
  for (const Rivals& rivals : all)
    quotas.push_back(static_cast<std::size_t>(std::min(rivals.size(), countless)));
  std::size_t budget = experiment.search.trials;
  if (budget == 0) return quotas;
  const bool shuffles = experiment.search.chosen_strategy() != Strategy::all;
  std::vector<std::tuple<std::size_t, bool, Key, std::size_t>> order;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Key key = rivalry_key(all[i].example());
    order.emplace_back(budget < all.size() ? 0 : quotas[i], !held.contains(key),
                       shuffles ? mixed(key, experiment.measure.seed) : 0, i);
  }
  std::ranges::sort(order);
  for (std::size_t left = all.size(); const auto& entry : order) {
    std::size_t& quota = quotas[std::get<3>(entry)];
    quota = std::min(quota, (budget + left - 1) / left);
    budget -= quota;
    --left;
  }
  return quotas;
}

std::vector<Rivals> ordered_rivals(const Plan& plan, const Experiment& experiment) {
  try {
    std::vector<Rivals> all = gather_rivals(plan, experiment);
    sort_by_problem(all, experiment);
    return all;
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

}  // namespace

Schedule make_schedule(const Plan& plan, const Experiment& experiment,
                       const std::vector<HeldTrial>& held, std::unique_ptr<Experience> experience) {
  Schedule schedule{.cores = plan.cores, .experience = std::move(experience)};
  std::unordered_multimap<Key, const HeldTrial*> held_of_rivalry;
  for (const HeldTrial& trial : held) {
    if (experiment.search.has_budget() && !trial.trial->point.can_launch()) continue;
    held_of_rivalry.emplace(rivalry_key(trial.trial->point), &trial);
    schedule.already_done += trial.done ? 1 : 0;
  }
  std::vector<Rivals> all = ordered_rivals(plan, experiment);
  const std::vector<std::size_t> quotas = share_out(all, experiment, held_of_rivalry);

  std::map<int, std::size_t> lane_of_gpu;
  std::tuple<Key, const DeviceInfo*, unsigned> previous_job;
  std::size_t lane = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (quotas[i] == 0) continue;
    const Point example = all[i].example();
    const Key problem = problem_of(all[i]);
    Search search(std::move(all[i]), experiment, quotas[i], *schedule.experience);
    for (auto [entry, end] = held_of_rivalry.equal_range(rivalry_key(example)); entry != end;
         ++entry) {
      const auto& [trial, done] = *entry->second;
      if (done) search.tell(trial, done->status, done->total_ms, done->cost);
      if (!done && experiment.search.has_budget()) search.begin_with(*trial);
    }
    if (search.trials_left() == 0) continue;
    schedule.to_run += search.trials_left();

    if (example.device->is_gpu()) {
      lane = lane_of_gpu.try_emplace(example.device->ordinal, lane_of_gpu.size()).first->second;
    }
    schedule.lanes.resize(std::max(schedule.lanes.size(), lane + 1));
    const std::tuple job(problem, example.device, example.ranks());
    if (std::exchange(previous_job, job) != job)
      schedule.lanes[lane].push_back({problem, example.ranks()});
    schedule.lanes[lane].back().searches.push_back(std::move(search));
  }
  return schedule;
}

}  // namespace ksweep
