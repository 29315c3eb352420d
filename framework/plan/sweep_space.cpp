#include "plan/sweep_space.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "plan/undeclared.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

const TextList& launch_names() {
  static const TextList names{"kernel", "variant", "device", "block_x", "block_y", "block_z",
                              "grid_x", "grid_y",  "grid_z", "threads", "ranks"};
  return names;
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
  std::optional<Where> where;
  std::deque<std::string> texts;  // that restrictions point into
  std::map<std::pair<std::string, const ParamInfo*>, std::shared_ptr<const std::vector<ParamValue>>>
      checked;

  const auto& values(const Axis& axis, const ParamInfo* param, ParamChecker& checker) {
    auto& known = checked[{axis.name, param}];
    if (!known) known = std::make_shared<std::vector<ParamValue>>(checker.check(axis, param));
    return known;
  }
};

void SweepSpace::add_all(std::deque<SweepSpace>& spaces, const Sweep& sweep, const Catalog& catalog,
                         const Machine& machine, ParamChecker& checker, GpuGroups& groups) {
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
  TextList names = declared_params(offers);
  for (const Axis& axis : sweep.params) {
    const ParamInfo* param = find_param(axis.name, offers);
    if (param == nullptr) names.push_back(axis.name);
    shared->values(axis, param != nullptr ? param : find_param(axis.name, ranked_with), checker);
  }
  names.insert(names.begin(), launch_names().begin(), launch_names().end());
  shared->where.emplace(sweep.where, names);

  const DeviceChoice devices = read_devices(sweep.devices, machine);
  for (const Offer& offer : selected) {
    if (!(offer.variant->gpu ? devices.wants_gpu : devices.wants_cpu)) continue;
    SweepSpace& space = spaces.emplace_back();
    space.sweep_ = &sweep;
    space.shared_ = shared;
    space.offer_ = offer;
    space.machine_ = &machine;
    space.choose_devices(devices, groups);
    space.choose_params(ranked_with, checker);
    space.form_dimensions();
    std::vector<Restriction::Binding> bindings;
    for (const std::string& name : shared->where->names) bindings.push_back(space.binding_of(name));
    space.restriction_ = std::make_unique<Restriction>(*shared->where, std::move(bindings));
  }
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

// Trials are listed in the order in which the parameters were chosen, so they are sorted only now.
void SweepSpace::form_dimensions() {
  TextList order;
  for (const ParamAxis& param : params_) order.push_back(param.name);
  std::ranges::sort(params_, {}, &ParamAxis::name);
  struct Given {
    std::string name;
    std::size_t axis;
    std::size_t length;  // 0 if it does not apply
  };
  std::vector<Given> axes;
  for (const std::string& name : order) {
    const auto param = std::ranges::lower_bound(params_, name, {}, &ParamAxis::name);
    axes.push_back(
        {name, static_cast<std::size_t>(param - params_.begin()), param->values->size()});
  }
  const VariantInfo& variant = *offer_.variant;
  axes.push_back(
      {"block", axis_of(Launch::block), variant.takes_block ? shared_->blocks.size() : 0});
  axes.push_back({"grid", axis_of(Launch::grid), variant.takes_grid ? shared_->grids.size() : 0});
  axes.push_back(
      {"threads", axis_of(Launch::threads), variant.takes_threads ? shared_->threads.size() : 0});
  axes.push_back({"ranks", axis_of(Launch::ranks), sweep_->ranks.values.size()});

  dimension_of_axis_.assign(axes.size(), no_dimension);
  std::map<const Axis*, const Given*> leader_of_zip;
  for (const Given& given : axes) {
    if (given.length == 0) continue;
    const auto zip = std::ranges::find_if(sweep_->zips, [&](const Axis& names) {
      return std::ranges::count(names.values, given.name, &Written::text) != 0;
    });
    const Given& leader =
        zip == sweep_->zips.end() ? given : *leader_of_zip.try_emplace(&*zip, &given).first->second;
    if (leader.length != given.length) {
      throw InputError(
          zip->line,
          fmt::format("zip needs axes of one length, but {} has {} and {} has {}", leader.name,
                      plural(leader.length, "value"), given.name, given.length));
    }
    if (given.length == 1) continue;
    if (&leader == &given) {
      dimension_of_axis_[given.axis] = dimensions_.size();
      dimensions_.push_back({{}, given.length});
    }
    Dimension& dimension =
        dimensions_[dimension_of_axis_[given.axis] = dimension_of_axis_[leader.axis]];
    dimension.axes.push_back(given.axis);
    dimension.is_of_question |= given.axis < params_.size()
                                    ? params_[given.axis].scope_in_ranking != ParamScope::speed
                                    : given.axis == axis_of(Launch::ranks);
  }
}

std::vector<std::size_t> SweepSpace::dimensions_of(std::size_t axis) const {
  if (dimension_of_axis_[axis] == no_dimension) return {};
  return {dimension_of_axis_[axis]};
}

Restriction::Binding SweepSpace::binding_of(const std::string& name) const {
  using Source = Restriction::Binding::Source;
  const auto along = [&](std::size_t axis,
                         const std::function<Operand(const Coordinates&)>& operand_at) {
    Restriction::Binding binding{{}, dimensions_of(axis)};
    Coordinates at(dimensions_.size());
    binding.values.push_back(operand_at(at));
    for (const std::size_t i : binding.dimensions) {
      while (++at[i] < dimensions_[i].length) binding.values.push_back(operand_at(at));
    }
    return binding;
  };
  const auto count = [](std::int64_t number) { return number != 0 ? Operand(number) : Operand(); };
  // A parameter that the sweep gives, such as a GPU kernel's `threads`, hides the trial's own name.
  if (std::ranges::count(sweep_->params, name, &Axis::name) != 0 ||
      std::ranges::count(launch_names(), name) == 0) {
    const std::size_t param = std::ranges::find(params_, name, &ParamAxis::name) - params_.begin();
    if (param == params_.size()) return {};
    return along(param, [&](const Coordinates& at) {
      return operand_of(value(param, at).written, shared_->texts);
    });
  }
  if (name == "kernel") return {{std::string_view(offer_.kernel->name)}};
  if (name == "variant") return {{std::string_view(offer_.variant->name)}};
  if (name == "device")
    return {{std::string_view("cpu")}, {}, offer_.variant->gpu ? Source::device : Source::values};
  if (name == "ranks")
    return along(axis_of(Launch::ranks), [&](const Coordinates& at) { return count(ranks(at)); });
  if (name == "threads") {
    Restriction::Binding binding =
        along(axis_of(Launch::threads), [&](const Coordinates& at) { return count(threads(at)); });
    if (!offer_.variant->takes_threads || std::ranges::count(shared_->threads, 0) == 0)
      return binding;
    std::ranges::copy(dimensions_of(axis_of(Launch::ranks)),
                      std::back_inserter(binding.dimensions));
    return {{}, binding.dimensions, Source::threads};
  }
  const bool is_block = name.starts_with("block");
  return along(axis_of(is_block ? Launch::block : Launch::grid), [&](const Coordinates& at) {
    const Shape shape = is_block ? block(at) : grid(at);
    return count(name.back() == 'x' ? shape.x : name.back() == 'y' ? shape.y : shape.z);
  });
}

const std::string& SweepSpace::kernel_name() const {
  return sweep_->alias.kernel.empty() ? offer_.kernel->name : sweep_->alias.kernel;
}

const std::string& SweepSpace::variant_name() const {
  return sweep_->alias.variant.empty() ? offer_.variant->name : sweep_->alias.variant;
}

Shape SweepSpace::block(const Coordinates& at) const {
  const Shape given = shared_->blocks[index(axis_of(Launch::block), at)];
  return offer_.variant->takes_block && given.is_set() ? given : offer_.variant->block;
}

Shape SweepSpace::grid(const Coordinates& at) const {
  return offer_.variant->takes_grid ? shared_->grids[index(axis_of(Launch::grid), at)] : Shape{};
}

unsigned SweepSpace::threads_asked(const Coordinates& at) const {
  if (offer_.variant->gpu) return 0;
  return offer_.variant->takes_threads ? shared_->threads[index(axis_of(Launch::threads), at)] : 1;
}

unsigned SweepSpace::threads(const Coordinates& at) const {
  const unsigned asked = threads_asked(at);
  return asked != 0 || offer_.variant->gpu ? asked : cores_of_rank(*machine_, ranks(at));
}

unsigned SweepSpace::ranks(const Coordinates& at) const {
  return shared_->ranks[index(axis_of(Launch::ranks), at)];
}

bool SweepSpace::passes_on_any_machine(const Coordinates& at) const {
  return (ranks(at) == 1 || offer_.variant->splits_over_ranks) &&
         restriction_->allows_at(at, {offer_.variant->gpu ? "cuda:0" : "cpu", threads_asked(at)});
}

}  // namespace ksweep
