#include "plan/sweep_space.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "plan/undeclared.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

const TextList& launch_columns() {
  static const TextList columns{"kernel", "variant", "device", "block_x", "block_y", "block_z",
                                "grid_x", "grid_y",  "grid_z", "threads", "ranks"};
  return columns;
}

TextList declared_params(const std::vector<Offer>& offers) {
  std::set<std::string> names;
  for (const Offer& offer : offers) {
    for (const ParamInfo& param : offer.kernel->params) names.insert(param.name);
  }
  return {names.begin(), names.end()};
}

bool takes_any_param(const std::vector<Offer>& offers) {
  return std::ranges::any_of(offers, [](const Offer& offer) { return offer.kernel->open_params; });
}

void require_known_names(const Sweep& sweep, const std::vector<Offer>& offers) {
  if (takes_any_param(offers)) return;
  const std::string kernel = sweep.kernel.text();
  for (const Axis& axis : sweep.params) {
    if (find_param(axis.name, offers) != nullptr) continue;
    throw InputError(axis.line, fmt::format("{} has no parameter '{}'; {}", kernel, axis.name,
                                            suggest(axis.name, declared_params(offers))));
  }
  std::set<std::string> outputs;
  for (const Offer& offer : offers) {
    outputs.insert(offer.kernel->outputs.begin(), offer.kernel->outputs.end());
  }
  for (const Expectation& stated : sweep.expected) {
    if (outputs.contains(stated.name)) continue;
    throw InputError(sweep.expect_line,
                     fmt::format("{} has no output '{}'; {}", kernel, stated.name,
                                 suggest(stated.name, {outputs.begin(), outputs.end()})));
  }
}

void require_valid_zips(const Sweep& sweep) {
  TextList given;
  for (const Axis& axis : sweep.params) given.push_back(axis.name);
  for (const Axis* axis : {&sweep.block, &sweep.grid, &sweep.threads, &sweep.ranks}) {
    if (!axis->values.empty()) given.push_back(axis->name);
  }
  std::set<std::string> zipped;
  for (const Axis& zip : sweep.zips) {
    for (const Written& name : zip.values) {
      if (std::ranges::count(given, name.text()) == 0) {
        throw InputError(name.line,
                         fmt::format("zip names '{}', which is no axis of this sweep; {}",
                                     name.text(), suggest(name.text(), given)));
      }
      if (!zipped.insert(name.text()).second) {
        throw InputError(name.line, fmt::format("zip names '{}' twice; put all the axes that move "
                                                "together in one list",
                                                name.text()));
      }
    }
  }
}

}  // namespace

// What the spaces of one sweep have in common.
struct SweepSpace::Shared {
  std::vector<Shape> blocks;
  std::vector<Shape> grids;
  std::vector<unsigned> threads;
  std::vector<unsigned> ranks;
  TextList param_columns;
  std::optional<Filter> filter;
  std::map<std::pair<std::string, const ParamInfo*>, std::shared_ptr<const std::vector<ParamValue>>>
      checked;

  const auto& values(const Axis& axis, const ParamInfo* param, ParamChecker& checker) {
    auto& known = checked[{axis.name, param}];
    if (!known) known = std::make_shared<std::vector<ParamValue>>(checker.check(axis, param));
    return known;
  }
};

std::vector<SweepSpace> SweepSpace::of(const Sweep& sweep, const Catalog& catalog,
                                       const Machine& machine, ParamChecker& checker,
                                       GpuGroups& groups) {
  const std::vector<Offer> offers = offers_of(sweep.kernel, catalog);
  const std::vector<Offer> selected = select_variants(sweep.variants, offers);
  const std::vector<Offer> ranked_with =
      sweep.alias.kernel.empty() ? std::vector<Offer>{}
                                 : offers_of({sweep.alias.kernel, sweep.alias.line}, catalog);
  require_known_names(sweep, offers);
  require_valid_zips(sweep);

  const auto shared = std::make_shared<Shared>();
  shared->blocks = check_shapes(sweep.block);
  shared->grids = check_shapes(sweep.grid);
  shared->threads = check_threads(sweep.threads);
  shared->ranks = check_ranks(sweep.ranks, machine);
  shared->param_columns = declared_params(offers);
  for (const Axis& axis : sweep.params) {
    const ParamInfo* param = find_param(axis.name, offers);
    if (param == nullptr) shared->param_columns.push_back(axis.name);
    shared->values(axis, param != nullptr ? param : find_param(axis.name, ranked_with), checker);
  }
  if (!trim(sweep.where.text()).empty()) {
    TextList columns = launch_columns();
    columns.insert(columns.end(), shared->param_columns.begin(), shared->param_columns.end());
    shared->filter.emplace(sweep.where, columns);
  }

  const DeviceChoice devices = read_devices(sweep.devices, machine);
  std::vector<SweepSpace> spaces;
  for (const Offer& offer : selected) {
    if (!(offer.variant->gpu ? devices.wants_gpu : devices.wants_cpu)) continue;
    SweepSpace& space = spaces.emplace_back();
    space.sweep_ = &sweep;
    space.shared_ = shared;
    space.offer_ = offer;
    space.machine_ = &machine;
    space.choose_devices(devices, groups);
    space.choose_params(ranked_with, checker);
    space.form_groups();
  }
  return spaces;
}

void SweepSpace::choose_params(const std::vector<Offer>& ranked_with, ParamChecker& checker) {
  const KernelInfo& kernel = *offer_.kernel;
  const auto add = [&](const Axis& axis, const ParamInfo* declared, ParamScope scope) {
    const ParamInfo* ranked = find_param(axis.name, ranked_with);
    const bool is_code = declared != nullptr && declared->is_code;
    params_.push_back({axis.name, shared_->values(axis, declared, checker),
                       is_code ? ParamScope::problem : scope,
                       ranked != nullptr     ? ranked->scope
                       : ranked_with.empty() ? scope
                                             : ParamScope::speed});
  };
  const auto add_declared = [&](const ParamInfo& param, ParamScope scope) {
    const auto given = std::ranges::find(sweep_->params, param.name, &Axis::name);
    if (given != sweep_->params.end()) return add(*given, &param, scope);
    if (param.is_optional) return;
    if (param.required) {
      throw InputError(sweep_->line,
                       fmt::format("{0} needs the parameter '{1}'; add params = {{ {1} = ... }} or "
                                   "--set {1}=...",
                                   kernel.name, param.name));
    }
    add({param.name, {{param.fallback, sweep_->line}}, sweep_->line}, &param, scope);
    params_.back().is_unsettled = param.follows_input;
  };
  const auto is_added = [&](const std::string& name) {
    return std::ranges::count(params_, name, &ParamAxis::name) != 0;
  };

  for (const ParamInfo& param : kernel.params) {
    if (param.applies_to(offer_.variant->name)) add_declared(param, param.scope);
  }
  if (kernel.open_params && !ranked_with.empty()) {
    for (const ParamInfo& param : ranked_with.front().kernel->params) {
      if (param.scope != ParamScope::speed && !is_added(param.name)) {
        add_declared(param, ParamScope::problem);
      }
    }
  }
  for (const Axis& axis : sweep_->params) {
    if (kernel.open_params && kernel.param(axis.name) == nullptr && !is_added(axis.name)) {
      const NameUse use = use_of(axis.name, *sweep_, kernel);
      add(axis, nullptr, use == NameUse::code ? ParamScope::speed : static_cast<ParamScope>(use));
      if (use == NameUse::code) params_.back().scope = ParamScope::problem;
    }
  }
  for (const std::string& column : shared_->param_columns) {
    const auto found = std::ranges::find(params_, column, &ParamAxis::name);
    param_of_column_.push_back(found == params_.end() ? -1
                                                      : static_cast<int>(found - params_.begin()));
  }
}

void SweepSpace::choose_devices(const DeviceChoice& choice, GpuGroups& groups) {
  const VariantInfo& variant = *offer_.variant;
  lacks_gpu_ = variant.gpu && machine_->gpus.empty();
  for (const unsigned count : shared_->ranks) {
    Devices& devices = devices_[count];
    devices = variant.gpu ? gpus_for(choice, count, *machine_, groups) : Devices{&machine_->cpu};
    const std::size_t removed = std::erase_if(devices, [&](const DeviceInfo* device) {
      return count > 1 ? !variant.splits_over_ranks
                       : !variant.splits_over_gpus && !device->members.empty();
    });
    lacks_splitting_ = lacks_splitting_ || removed > 0;
  }
}

std::pair<std::size_t, std::size_t> SweepSpace::device_counts() const {
  const auto [fewest, most] =
      std::ranges::minmax_element(devices_, {}, [](const auto& at) { return at.second.size(); });
  return {fewest->second.size(), most->second.size()};
}

void SweepSpace::form_groups() {
  const VariantInfo& variant = *offer_.variant;
  // An axis that does not apply has no length.
  std::vector<std::pair<std::string, std::size_t>> axes;
  axes.reserve(params_.size() + 4);
  for (const ParamAxis& param : params_) axes.emplace_back(param.name, param.values->size());
  axes.emplace_back("block", variant.takes_block ? shared_->blocks.size() : 0);
  axes.emplace_back("grid", variant.takes_grid ? shared_->grids.size() : 0);
  axes.emplace_back("threads", variant.takes_threads ? shared_->threads.size() : 0);
  axes.emplace_back("ranks", sweep_->ranks.values.size());
  at_.assign(axes.size(), 0);

  std::map<const Axis*, std::size_t> group_of_zip;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string& name = axes[axis].first;
    const std::size_t length = axes[axis].second;
    if (length == 0) continue;
    const auto zip = std::ranges::find_if(sweep_->zips, [&](const Axis& names) {
      return std::ranges::count(names.values, name, &Written::text) != 0;
    });
    if (zip == sweep_->zips.end() || group_of_zip.try_emplace(&*zip, groups_.size()).second) {
      groups_.push_back({{axis}, length});
      continue;
    }
    Group& group = groups_[group_of_zip[&*zip]];
    if (group.length != length) {
      throw InputError(zip->line, fmt::format("zip needs axes of one length, but {} has {} and {} "
                                              "has {}",
                                              axes[group.axes[0]].first,
                                              plural(group.length, "value"), name, length));
    }
    group.axes.push_back(axis);
  }
}

double SweepSpace::size() const {
  double points = 1;
  for (const Group& group : groups_) points *= static_cast<double>(group.length);
  return points;
}

void SweepSpace::walk(const std::function<void()>& visit) {
  const auto advance = [this](const Group& group) {
    const std::size_t next = (at_[group.axes[0]] + 1) % group.length;
    for (const std::size_t axis : group.axes) at_[axis] = next;
    return next != 0;
  };
  do {
    visit();
  } while (std::ranges::any_of(groups_.rbegin(), groups_.rend(), advance));
}

Shape SweepSpace::block() const {
  const Shape given = shared_->blocks[at_[params_.size()]];
  return offer_.variant->takes_block && given.is_set() ? given : offer_.variant->block;
}

Shape SweepSpace::grid() const {
  return offer_.variant->takes_grid ? shared_->grids[at_[params_.size() + 1]] : Shape{};
}

bool SweepSpace::has_all_threads() const {
  return offer_.variant->takes_threads && shared_->threads[at_[params_.size() + 2]] == 0;
}

unsigned SweepSpace::threads() const {
  if (offer_.variant->gpu) return 0;
  if (has_all_threads()) return cores_of_rank(*machine_, ranks());
  return offer_.variant->takes_threads ? shared_->threads[at_[params_.size() + 2]] : 1;
}

unsigned SweepSpace::ranks() const { return shared_->ranks[at_[params_.size() + 3]]; }

bool SweepSpace::passes_where_on_any_machine() const {
  return (ranks() == 1 || offer_.variant->splits_over_ranks) &&
         passes_where(offer_.variant->gpu ? "cuda:0" : "cpu", has_all_threads() ? 0 : threads());
}

bool SweepSpace::passes_where(const std::string& device, unsigned thread_count) const {
  if (!shared_->filter) return true;
  Filter& filter = *shared_->filter;
  std::size_t column = 0;
  for (const std::string* name : {&offer_.kernel->name, &offer_.variant->name, &device}) {
    filter.set(column++, *name);
  }
  const Shape threads_of_block = block();
  const Shape blocks_of_grid = grid();
  for (const std::int64_t count :
       {threads_of_block.x, threads_of_block.y, threads_of_block.z, blocks_of_grid.x,
        blocks_of_grid.y, blocks_of_grid.z, thread_count, ranks()}) {
    filter.set(column++, count != 0 ? std::optional<Value>(count) : std::nullopt);
  }
  for (const int param : param_of_column_) {
    filter.set(column++, param >= 0 ? std::optional(value(param).written) : std::nullopt);
  }
  return filter.accepts();
}

}  // namespace ksweep
