#include "plan/planner.hpp"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// How far planning goes. A budget must start quickly, and has no need of a list.
struct Limits {
  double points;         // that are listed
  Effort effort;         // for counting all the spaces
  std::size_t problems;  // of a space, that are checked before anything runs
};
constexpr Limits with_budget{1e5, 20'000'000, 200};
constexpr Limits without_budget{most_trials, 500'000'000, most_trials};

constexpr const char* budget_advice =
    "give a budget, as --budget-trials 1000, which searches a matrix of any size";

class Planner {
 public:
  Planner(const Experiment& experiment, const Machine& machine, Shard shard)
      : experiment_(experiment),
        machine_(machine),
        limits_(experiment.search.has_budget() ? with_budget : without_budget),
        plan_{.shard = shard,
              .cores = machine.cpu.processors,
              .maker = std::make_unique<TrialMaker>(experiment.measure.seed)} {}

  Plan plan(const Catalog& catalog) {
    ParamChecker checker(experiment_);
    for (const Sweep& sweep : experiment_.sweeps) {
      const std::size_t before = plan_.spaces.size();
      SweepSpace::add_all(plan_.spaces, sweep, catalog, machine_, checker, plan_.gpu_groups);
      if (plan_.spaces.size() == before && !sweep.is_narrowed) throw no_fitting_variant(sweep);
    }
    if (plan_.spaces.empty()) throw no_fitting_variant(experiment_.sweeps.front());
    count_spaces();
    for (std::size_t i = 0; i < plan_.spaces.size(); ++i) {
      const SweepSpace& space = plan_.spaces[i];
      plan_.finders[{space.kernel_name(), space.variant_name()}].emplace_back(space);
      problems_of_space_ = 0;
      plan_.is_listed ? list(space, plan_.regions[i]) : survey(space, plan_.regions[i]);
    }
    explain_omissions();
    plan_.is_listed ? keep_own_shard() : share_by_keys();
    return std::move(plan_);
  }

 private:
  // A point's place among its problem's. It does not depend on the machine's devices, so that
  // shards on different machines agree.
  struct Place {
    std::size_t problem = 0;
    std::size_t point = 0;
  };

  static InputError no_fitting_variant(const Sweep& sweep) {
    return {sweep.line, fmt::format("the sweep has no trials: none of its variants of {} runs on "
                                    "its devices (`ksweep list {}` shows where each runs)",
                                    sweep.kernel.text(), sweep.kernel.text())};
  }

  // Whether to list does not depend on the machine either.
  void count_spaces() {
    Effort effort = limits_.effort;
    double points = 0;
    double listable = limits_.points;
    for (const SweepSpace& space : plan_.spaces) {
      std::vector<std::size_t> lengths;
      for (const SweepSpace::Dimension& dimension : space.dimensions())
        lengths.push_back(dimension.length);
      // A condition on the device or the threads may still reject nine points of ten.
      if (space.restriction().depends_on_place() && !experiment_.search.has_budget())
        listable = 10 * limits_.points;
      const Region& region = plan_.regions.emplace_back(
          Coordinates(lengths.size()), lengths, space.restriction().constraints(),
          std::max(static_cast<std::size_t>(listable), most_trials), effort);
      points += region.size();
      plan_.is_listed = plan_.is_listed && region.is_counted() && points <= listable;
      if (plan_.is_listed || experiment_.search.has_budget()) continue;
      throw InputError(
          space.sweep().line,
          fmt::format("the matrix has {} {:.0f} points, too many to run them all; {}",
                      region.is_counted() ? "at least" : "up to", points, budget_advice));
    }
  }

  void list(const SweepSpace& space, Region& region) {
    const auto visit = [&](const Coordinates& at) {
      const auto place = plan_.shard.count > 1 && space.passes_on_any_machine(at)
                             ? std::optional(count_point(space, at))
                             : std::nullopt;
      for (const DeviceInfo* device : space.devices(at)) {
        if (!space.passes_on(*device, at)) continue;
        Point point(space, at, *device);
        meet(point);
        if (!plan_.keys.insert(point.key).second) continue;
        plan_.points.push_back(std::move(point));
        if (plan_.shard.count > 1) places_.push_back(place);
      }
      if (plan_.points.size() <= most_trials || experiment_.search.has_budget()) return true;
      throw InputError(
          space.sweep().line,
          fmt::format("the matrix has over a million trials, too many to run them all; {}",
                      budget_advice));
    };
    region.walk(visit, 0);
  }

  // Looks at a few points, to find most faults before anything runs.
  void survey(const SweepSpace& space, const Region& region) {
    constexpr int looks = 200;
    std::mt19937_64 random(experiment_.measure.seed);
    for (int look = 0; look < looks; ++look) {
      const std::optional<Coordinates> at =
          region.sample(random, look == 0 ? without_budget.effort : 10'000);
      if (!at && look == 0) return;
      if (!at) break;
      for (const DeviceInfo* device : space.devices(*at)) {
        if (space.passes_on(*device, *at)) meet({space, *at, *device});
      }
    }
    std::size_t most_devices = 0;
    for (const auto& [ranks, devices] : space.all_devices()) {
      most_devices = std::max(most_devices, devices.size());
      plan_.is_size_exact =
          plan_.is_size_exact && devices.size() == space.all_devices().begin()->second.size();
      for (const DeviceInfo* device : devices)
        plan_.placements.insert({space.offer().variant, device, 0, ranks});
    }
    // The looks may have missed the points that a condition on the device lets through.
    if (most_devices > 0) fruitful_sweeps_.insert(&space.sweep());
    plan_.size += region.size() * static_cast<double>(most_devices);
    plan_.is_size_exact =
        plan_.is_size_exact && region.is_counted() && !space.restriction().depends_on_place();
  }

  void meet(const Point& point) {
    const SweepSpace& space = *point.space;
    const VariantInfo& variant = *space.offer().variant;
    if (experiment_.measure.timer == Timer::reported && !variant.reports_time) {
      throw InputError(
          space.sweep().line,
          fmt::format("the variant '{}' reports no time of its own; leave the timer at auto",
                      variant.name));
    }
    fruitful_sweeps_.insert(&space.sweep());
    if (problems_of_space_ < limits_.problems && plan_.maker->add_problem(point))
      ++problems_of_space_;
    if (!plan_.is_listed) plan_.placements.insert(placement_of(point));
  }

  static Placement placement_of(const Point& point) {
    return {point.space->offer().variant, point.device, point.threads(), point.ranks()};
  }

  Place count_point(const SweepSpace& space, const Coordinates& at) {
    const auto [known, is_new] =
        number_of_problem_.try_emplace(problem_key(space, at), points_.size());
    if (is_new) points_.push_back(0);
    split_ = mixed(mixed(split_, known->first), hash_bits({space.offer().variant->name}));
    return {known->second, points_[known->second]++};
  }

  void explain_omissions() {
    std::set<std::string> without_gpu;
    std::set<std::string> unsplit;
    std::set<const Sweep*> filtered_out;
    for (const SweepSpace& space : plan_.spaces) {
      const std::string name = space.offer().kernel->name + "/" + space.offer().variant->name;
      if (space.lacks_gpu()) without_gpu.insert(name);
      if (space.lacks_splitting()) unsplit.insert(name);
      const auto has_devices = [](const auto& at_ranks) { return !at_ranks.second.empty(); };
      if (std::ranges::any_of(space.all_devices(), has_devices) &&
          !fruitful_sweeps_.contains(&space.sweep())) {
        filtered_out.insert(&space.sweep());
      }
    }
    if (machine_.gpus.empty() && may_use_gpus(experiment_)) {
      const std::string names = join({without_gpu.begin(), without_gpu.end()}, ", ");
      plan_.notes.push_back(fmt::format("the GPU trials{} are left out: {}",
                                        names.empty() ? "" : " of " + names, machine_.why_no_gpu));
    }
    if (!unsplit.empty()) {
      plan_.notes.push_back(fmt::format(
          "the trials of {} on several GPUs or ranks are left out: only variants that split their "
          "work run there, as `ksweep list` shows",
          join({unsplit.begin(), unsplit.end()}, ", ")));
    }
    if (fruitful_sweeps_.empty()) {
      if (filtered_out.empty()) {
        throw InputError(plan_.spaces.front().sweep().line,
                         "no trials remain: " + plan_.notes.back());
      }
      throw InputError((*filtered_out.begin())->where.line,
                       "`where` rejects every trial, so the matrix is empty; loosen it");
    }
    for (const Sweep* sweep : filtered_out) {
      plan_.notes.push_back(
          fmt::format("`where` rejects every trial of the sweep at line {}", sweep->line));
    }
  }

  void keep_own_shard() {
    plan_.regions.clear();
    if (plan_.shard.count > 1) divide_points();
    plan_.size = static_cast<double>(plan_.points.size());
    for (const Point& point : plan_.points) plan_.placements.insert(placement_of(point));
  }

  void divide_points() {
    const Shard shard = plan_.shard;
    plan_.split = hash_of({std::to_string(split_), std::to_string(experiment_.measure.seed)});
    const auto shards = assign_shards(points_, shard.count);
    for (const std::vector<std::size_t>& of_problem : shards) {
      plan_.filled_shards = std::max(plan_.filled_shards, std::ranges::max(of_problem) + 1);
    }
    std::vector<Point> own;
    plan_.keys.clear();
    for (std::size_t i = 0; i < plan_.points.size(); ++i) {
      // A point that only this machine's devices let through has no place, and goes to shard 0.
      const std::optional<Place>& place = places_[i];
      const std::size_t owner =
          place ? shards[place->problem][place->point % shards[place->problem].size()] : 0;
      if (placement_of(plan_.points[i]).may_use_gpu()) plan_.gpu_shards.insert(owner);
      if (owner != shard.index) continue;
      plan_.keys.insert(plan_.points[i].key);
      own.push_back(std::move(plan_.points[i]));
    }
    plan_.points = std::move(own);
    if (plan_.points.empty() && shard.index >= plan_.filled_shards) {
      plan_.notes.push_back(fmt::format("shard {}/{} is empty: the matrix fills only {}",
                                        shard.index, shard.count,
                                        plural(plan_.filled_shards, "shard")));
    }
  }

  void share_by_keys() {
    if (plan_.shard.count == 1) return;
    plan_.filled_shards = plan_.shard.count;
    if (std::ranges::any_of(plan_.placements, &Placement::may_use_gpu)) {
      for (std::size_t shard = 0; shard < plan_.shard.count; ++shard)
        plan_.gpu_shards.insert(shard);
    }
    for (const SweepSpace& space : plan_.spaces) {
      split_ = mixed(split_, hash_bits({space.kernel_name(), space.offer().variant->name,
                                        space.sweep().where.text()}));
      for (const ParamAxis& param : space.params()) {
        for (const ParamValue& value : *param.values) split_ = mixed(split_, value.identity_hash);
      }
    }
    plan_.split =
        hash_of({"by keys", std::to_string(split_), std::to_string(experiment_.measure.seed)});
  }

  const Experiment& experiment_;
  const Machine& machine_;
  Limits limits_;
  Plan plan_;
  std::vector<std::optional<Place>> places_;  // of each point
  std::vector<std::size_t> points_;           // of each problem
  std::unordered_map<Key, std::size_t> number_of_problem_;
  Key split_ = 0;
  std::size_t problems_of_space_ = 0;
  std::set<const Sweep*> fruitful_sweeps_;
};

}  // namespace

Plan make_plan(const Experiment& experiment, const Catalog& catalog, const Machine& machine,
               Shard shard) {
  try {
    return Planner(experiment, machine, shard).plan(catalog);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

}  // namespace ksweep
