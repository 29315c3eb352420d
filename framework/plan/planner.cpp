#include "plan/planner.hpp"

#include <fmt/core.h>

#include <ranges>
#include <set>
#include <unordered_map>

#include "core/json.hpp"
#include "plan/identity.hpp"
#include "plan/sweep_space.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// `where` has to look at each of these.
constexpr double most_candidates = 1e7;

// The parameters at the space's current point that `wanted` picks, each as `form` gives it.
template <class Wanted, class Form>
Values gather(const SweepSpace& space, Wanted wanted, Form form) {
  Values values;
  for (std::size_t i = 0; i < space.params().size(); ++i) {
    const ParamAxis& param = space.params()[i];
    if (wanted(param)) values.emplace(param.name, std::invoke(form, space.value(i)));
  }
  return values;
}

auto ranked_as(ParamScope scope) {
  return [scope](const ParamAxis& param) { return param.scope_in_ranking == scope; };
}
bool any(const ParamAxis& /*param*/) { return true; }
bool builds_problem(const ParamAxis& param) { return param.scope == ParamScope::problem; }

std::string stored_kernel(const SweepSpace& space) {
  const std::string& alias = space.sweep().alias.kernel;
  return alias.empty() ? space.offer().kernel->name : alias;
}

void require_bearable_size(std::vector<SweepSpace>& spaces) {
  double candidates = 0;
  double certain = 0;
  for (const SweepSpace& space : spaces) {
    const auto [fewest_devices, most_devices] = space.device_counts();
    const bool is_filtered = !space.sweep().where.text().empty();
    candidates += space.size() * std::max(static_cast<double>(most_devices), 1.0);
    if (!is_filtered) certain += space.size() * static_cast<double>(fewest_devices);
    if (certain > most_trials || candidates > most_candidates) {
      throw InputError(space.sweep().line,
                       fmt::format("the matrix has at least {:.0f} points; the limit is a million "
                                   "trials (ten million before `where`), so shorten a list or "
                                   "split the experiment",
                                   candidates));
    }
  }
  if (candidates <= most_trials) return;
  std::size_t kept = 0;
  for (SweepSpace& space : spaces) {
    space.walk([&] {
      for (const DeviceInfo* device : space.devices()) kept += space.passes_where(*device) ? 1 : 0;
      if (kept <= most_trials) return;
      throw InputError(space.sweep().line,
                       "the matrix has over a million trials, which is the "
                       "limit; tighten `where`, or split the experiment");
    });
  }
}

class Planner {
 public:
  Planner(const Experiment& experiment, Shard shard) : experiment_(experiment), shard_(shard) {}

  Plan plan(const Catalog& catalog, const Machine& machine) {
    ParamChecker checker(experiment_);
    std::vector<SweepSpace> spaces;
    for (const Sweep& sweep : experiment_.sweeps) {
      const std::vector<SweepSpace> added =
          SweepSpace::of(sweep, catalog, machine, checker, plan_.gpu_groups);
      if (added.empty() && !sweep.is_narrowed) throw no_fitting_variant(sweep);
      spaces.insert(spaces.end(), added.begin(), added.end());
    }
    if (spaces.empty()) throw no_fitting_variant(experiment_.sweeps.front());
    require_bearable_size(spaces);
    for (SweepSpace& space : spaces) expand(space);
    link_plugins();
    explain_omissions(spaces, machine);
    if (shard_.count > 1) keep_own_shard();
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

  void expand(SweepSpace& space) {
    std::vector<std::size_t> configured_at;
    const Configuration* configuration = nullptr;
    space.walk([&] {
      const auto place = shard_.count > 1 && space.passes_where_on_any_machine()
                             ? std::optional(count_point(space))
                             : std::nullopt;
      for (const DeviceInfo* device : space.devices()) {
        if (!space.passes_where(*device)) continue;
        if (configuration == nullptr || !std::ranges::equal(configured_at, space.param_indices())) {
          configuration = &configure(space);
          configured_at.assign(space.param_indices().begin(), space.param_indices().end());
        }
        fruitful_sweeps_.insert(&space.sweep());
        add({configuration, device, &space.sweep().expected, space.block(), space.grid(),
             space.threads(), space.ranks()},
            place);
      }
    });
  }

  void add(const Trial& trial, std::optional<Place> place) {
    const auto [known, is_new] = trial_in_slot_.try_emplace(slot_of(trial), plan_.trials.size());
    if (is_new) {
      plan_.trials.push_back(trial);
      places_.push_back(place);
    } else if (Trial& twin = plan_.trials[known->second]; twin.expected->empty()) {
      twin.expected = trial.expected;
    }
  }

  std::string problem_id_at(const SweepSpace& space) const {
    return problem_id(stored_kernel(space) + space.offer().kernel->definition,
                      gather(space, ranked_as(ParamScope::problem), &ParamValue::identity),
                      experiment_.measure.seed);
  }

  Place count_point(const SweepSpace& space) {
    const auto [known, is_new] = number_of_id_.try_emplace(problem_id_at(space), points_.size());
    if (is_new) points_.push_back(0);
    plan_.split = hash_of({plan_.split, known->first, space.offer().variant->name});
    return {known->second, points_[known->second]++};
  }

  const Problem& problem_at(const SweepSpace& space) {
    const Offer& offer = space.offer();
    Values params = gather(space, builds_problem, &ParamValue::resolved);
    TextList unsettled;
    for (const ParamAxis& param : space.params()) {
      if (param.is_unsettled) unsettled.push_back(param.name);
    }
    const Problem*& known = problems_[hash_bits(
        {offer.plugin->path, offer.kernel->name, to_json(params), join(unsettled, " ")})];
    if (known != nullptr) return *known;
    int line = space.sweep().line;
    std::map<std::string, std::string> files;
    for (std::size_t i = 0; i < space.params().size(); ++i) {
      if (!builds_problem(space.params()[i])) continue;
      const ParamValue& value = space.value(i);
      if (line == space.sweep().line) line = value.line;
      if (!value.file.empty()) files[value.file] = value.content;
    }
    known = &plan_.problems.emplace_back(Problem{plan_.problems.size(), offer.plugin, offer.kernel,
                                                 std::move(files), std::move(params), line, "",
                                                 std::move(unsettled)});
    return *known;
  }

  const Configuration& configure(const SweepSpace& space) {
    const VariantInfo& variant = *space.offer().variant;
    if (experiment_.measure.timer == Timer::reported && !variant.reports_time) {
      throw InputError(
          space.sweep().line,
          fmt::format("the variant '{}' reports no time of its own; leave the timer at auto",
                      variant.name));
    }
    const std::string& alias = space.sweep().alias.variant;
    const Problem& problem = problem_at(space);
    return plan_.configurations.emplace_back(Configuration{
        .problem = &problem,
        .variant = &variant,
        .kernel_name = stored_kernel(space),
        .variant_name = alias.empty() ? variant.name : alias,
        .problem_id = problem_id_at(space),
        .trial_params = gather(space, std::not_fn(builds_problem), &ParamValue::resolved),
        .params_json = to_json(gather(space, any, &ParamValue::written)),
        .question_json =
            to_json(gather(space, std::not_fn(ranked_as(ParamScope::speed)), &ParamValue::written)),
        .answer_hash =
            params_hash(gather(space, ranked_as(ParamScope::answer), &ParamValue::identity)),
        .inputs_hash = params_hash(gather(space, any, &ParamValue::identity)),
        .tuned = texts_of(space.sweep().tune),
        .problem_identity =
            problem.unsettled.empty()
                ? Values()
                : gather(space, ranked_as(ParamScope::problem), &ParamValue::identity),
    });
  }

  // An alias is the user's word that two kernels do one job, so it is left out.
  void link_plugins() {
    std::unordered_map<std::string_view, const Problem*> first_of_id;
    const auto is_own = [](const Configuration& configuration) {
      return configuration.kernel_name == configuration.problem->kernel->name;
    };
    for (const Configuration& configuration : plan_.configurations | std::views::filter(is_own)) {
      const Problem*& first = first_of_id[configuration.problem_id];
      if (first == nullptr || configuration.problem->plugin < first->plugin)
        first = configuration.problem;
    }
    for (Configuration& configuration : plan_.configurations | std::views::filter(is_own)) {
      const Problem* first = first_of_id.at(configuration.problem_id);
      if (first->plugin != configuration.problem->plugin) configuration.first_problem = first;
    }
  }

  void explain_omissions(const std::vector<SweepSpace>& spaces, const Machine& machine) {
    std::set<std::string> without_gpu;
    std::set<std::string> unsplit;
    std::set<const Sweep*> filtered_out;
    for (const SweepSpace& space : spaces) {
      const std::string name = space.offer().kernel->name + "/" + space.offer().variant->name;
      if (space.lacks_gpu()) without_gpu.insert(name);
      if (space.lacks_splitting()) unsplit.insert(name);
      if (space.device_counts().second > 0 && !fruitful_sweeps_.contains(&space.sweep())) {
        filtered_out.insert(&space.sweep());
      }
    }
    if (machine.gpus.empty() && may_use_gpus(experiment_)) {
      const std::string names = join({without_gpu.begin(), without_gpu.end()}, ", ");
      plan_.notes.push_back(fmt::format("the GPU trials{} are left out: {}",
                                        names.empty() ? "" : " of " + names, machine.why_no_gpu));
    }
    if (!unsplit.empty()) {
      plan_.notes.push_back(fmt::format(
          "the trials of {} on several GPUs or ranks are left out: only variants that split their "
          "work run there, as `ksweep list` shows",
          join({unsplit.begin(), unsplit.end()}, ", ")));
    }
    if (plan_.trials.empty()) {
      if (filtered_out.empty()) {
        throw InputError(spaces.front().sweep().line, "no trials remain: " + plan_.notes.back());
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
    const auto shards = assign_shards(points_, shard_.count);
    for (const std::vector<std::size_t>& of_problem : shards) {
      plan_.filled_shards = std::max(plan_.filled_shards, std::ranges::max(of_problem) + 1);
    }
    std::vector<Trial> own;
    // A point that only this machine's devices let through has no place, and goes to shard 0.
    const auto shard_of = [&](const std::optional<Place>& place) {
      return place ? shards[place->problem][place->point % shards[place->problem].size()] : 0;
    };
    for (std::size_t i = 0; i < plan_.trials.size(); ++i) {
      const std::size_t shard = shard_of(places_[i]);
      if (plan_.trials[i].may_use_gpu()) plan_.gpu_shards.insert(shard);
      if (shard == shard_.index) own.push_back(plan_.trials[i]);
    }
    plan_.trials = std::move(own);
    if (plan_.trials.empty() && shard_.index >= plan_.filled_shards) {
      plan_.notes.push_back(fmt::format("shard {}/{} is empty: the matrix fills only {}",
                                        shard_.index, shard_.count,
                                        plural(plan_.filled_shards, "shard")));
    }
  }

  const Experiment& experiment_;
  Shard shard_;
  Plan plan_;
  std::vector<std::optional<Place>> places_;  // of each trial
  std::vector<std::size_t> points_;
  std::unordered_map<std::string, std::size_t> number_of_id_;
  std::unordered_map<std::string, std::size_t> trial_in_slot_;
  std::unordered_map<std::uint64_t, const Problem*> problems_;
  std::set<const Sweep*> fruitful_sweeps_;
};

}  // namespace

Plan make_plan(const Experiment& experiment, const Catalog& catalog, const Machine& machine,
               Shard shard) {
  try {
    return Planner(experiment, shard).plan(catalog, machine);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

}  // namespace ksweep
