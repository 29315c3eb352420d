#include "plan/undeclared.hpp"

#include <fmt/core.h>

#include <set>

#include "core/numbers.hpp"
#include "plan/axes.hpp"
#include "plan/params.hpp"
#include "support/expression.hpp"

namespace ksweep {
namespace {

bool lists(const Axis& names, const std::string& name) {
  return std::ranges::count(names.values, name, &Written::text) != 0;
}

bool is_wording(const ParamValue& value) {
  return std::holds_alternative<std::string>(value.written) ||
         std::holds_alternative<TextList>(value.written);
}

// What a restriction reads, or a label that is zipped, has a use that the kernel cannot see.
bool is_used_by_sweep(const std::string& name, const Sweep& sweep) {
  if (sweep.is_stored ||
      std::ranges::any_of(sweep.zips, [&](const Axis& zip) { return lists(zip, name); })) {
    return true;
  }
  if (trim(sweep.where.text()).empty()) return false;
  try {
    return std::ranges::count(Expression(sweep.where.text()).names(), name) != 0;
  } catch (const ExpressionError&) {
    return true;  // the planner will refuse it
  }
}

class OpenSweep {
 public:
  OpenSweep(Sweep& sweep, const Catalog& catalog)
      : sweep_(sweep), offers_(offers_of(sweep.kernel, catalog)) {
    if (!sweep.alias.kernel.empty()) {
      ranked_with_ = offers_of({sweep.alias.kernel, sweep.alias.line}, catalog);
    }
  }

  void settle(ParamChecker& checker, const UsesQuery& query) {
    check_tuned();
    const std::vector<Offer> selected = select_variants(sweep_.variants, offers_);
    if (selected.empty()) return;
    const KernelInfo& kernel = *selected.front().kernel;
    if (kernel.open_numbers) retype(as_typed, [](const Axis& /*axis*/) { return true; });
    if (kernel.chooses_scopes) ask(selected.front(), checker, query);
    if (!kernel.open_numbers) return;
    // To a compiler 2.0 is not 2, so only the problem's are changed.
    retype(whole_as_integer,
           [&](const Axis& axis) { return use_of(axis.name, sweep_, kernel) != NameUse::speed; });
  }

 private:
  const ParamInfo* declaration(const std::string& name) const {
    const ParamInfo* own = find_param(name, offers_);
    return own != nullptr ? own : find_param(name, ranked_with_);
  }

  void check_tuned() const {
    TextList given;
    for (const Axis& axis : sweep_.params) given.push_back(axis.name);
    for (const Written& name : sweep_.tune.values) {
      const ParamInfo* declared = declaration(name.text());
      if (declared != nullptr && declared->scope != ParamScope::speed) {
        throw InputError(name.line, fmt::format("{} cannot be tuned: the kernel declares that it "
                                                "changes the problem or its answer",
                                                name.text()));
      }
      if (declared != nullptr || std::ranges::count(given, name.text()) != 0) continue;
      throw InputError(name.line,
                       fmt::format("tune names '{}', which is no parameter of this sweep; {}",
                                   name.text(), suggest(name.text(), given)));
    }
  }

  template <class Wanted>
  void retype(Value (*form)(Value), Wanted wanted) {
    for (Axis& axis : sweep_.params) {
      if (declaration(axis.name) != nullptr || !wanted(axis)) continue;
      for (Written& item : axis.values) {
        if (!item.is_literal) item.value = form(std::move(item.value));
      }
    }
  }

  // Any text may name a parameter, so each is shown to the kernel once.
  void ask(const Offer& offer, ParamChecker& checker, const UsesQuery& query) {
    Values params;
    for (const ParamInfo& param : offer.kernel->params) {
      if (param.required && sweep_.axis(param.name) == nullptr) return;  // the planner refuses it
      if (!param.is_optional) params[param.name] = param.fallback;
    }
    for (const Offer& ranked : ranked_with_) {
      for (const ParamInfo& param : ranked.kernel->params) {
        if (!param.is_optional) params.emplace(param.name, param.fallback);
      }
    }
    NameUses usual;
    std::map<std::string, std::vector<ParamValue>> wordings;
    std::size_t rounds = 1;
    for (const Axis& axis : sweep_.params) {
      const ParamInfo* declared = declaration(axis.name);
      if (declared == nullptr) usual[axis.name] = use_of(axis.name, sweep_, *offer.kernel);
      std::vector<ParamValue> values = checker.check(axis, declared);
      params[axis.name] = values.front().resolved();
      std::erase_if(values, std::not_fn(is_wording));
      rounds = std::max(rounds, values.size());
      if (!values.empty()) wordings[axis.name] = std::move(values);
    }
    const Shape block = offer.variant->takes_block ? check_shapes(sweep_.block).front() : Shape{};
    for (std::size_t round = 0; round < rounds; ++round) {
      for (const auto& [name, values] : wordings)
        params[name] = values[round % values.size()].resolved();
      for (const auto& [name, use] : query(sweep_, offer, params, block, usual)) {
        NameUse& strongest = sweep_.uses.try_emplace(name, use).first->second;
        strongest = std::min(strongest, use);
      }
    }
    std::erase_if(sweep_.uses, [&](const auto& entry) {
      return entry.second == NameUse::unused && is_used_by_sweep(entry.first, sweep_);
    });
  }

  Sweep& sweep_;
  std::vector<Offer> offers_;
  std::vector<Offer> ranked_with_;
};

bool is_unused(const Axis& axis, const Sweep& sweep) {
  const auto use = sweep.uses.find(axis.name);
  return use != sweep.uses.end() && use->second == NameUse::unused;
}

[[noreturn]] void refuse_unused(const Axis& unused, const Sweep& sweep, const Catalog& catalog) {
  std::set<std::string> known;
  for (const Axis& axis : sweep.params) {
    if (!is_unused(axis, sweep)) known.insert(axis.name);
  }
  for (const ParamInfo& param : offers_of(sweep.kernel, catalog).front().kernel->params) {
    known.insert(param.name);
  }
  throw InputError(unused.line,
                   fmt::format("nothing uses the parameter '{}'; remove it, or {}", unused.name,
                               suggest(unused.name, {known.begin(), known.end()})));
}

// --set gives a new name to every sweep that could take it, so one that uses it is enough.
void drop_or_refuse_unused(std::vector<Sweep>& sweeps, const Catalog& catalog) {
  std::set<std::string> used;
  for (const Sweep& sweep : sweeps) {
    for (const Axis& axis : sweep.params) {
      if (!is_unused(axis, sweep)) used.insert(axis.name);
    }
  }
  for (Sweep& sweep : sweeps) {
    for (const Axis& axis : sweep.params) {
      const bool is_for_another = axis.line == on_command_line && used.contains(axis.name);
      if (is_unused(axis, sweep) && !is_for_another) refuse_unused(axis, sweep, catalog);
    }
    std::erase_if(sweep.params, [&](const Axis& axis) { return is_unused(axis, sweep); });
  }
}

}  // namespace

void settle_undeclared(Experiment& experiment, const Catalog& catalog, const UsesQuery& query) {
  try {
    ParamChecker checker(experiment, false);
    for (Sweep& sweep : experiment.sweeps) OpenSweep(sweep, catalog).settle(checker, query);
    drop_or_refuse_unused(experiment.sweeps, catalog);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

NameUse use_of(const std::string& name, const Sweep& sweep, const KernelInfo& kernel) {
  if (const auto said = sweep.uses.find(name); said != sweep.uses.end()) return said->second;
  const bool is_in_capitals =
      std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
  const bool competes = lists(sweep.tune, name) || (kernel.speed_capitals && is_in_capitals);
  return competes ? NameUse::speed : NameUse::problem;
}

}  // namespace ksweep
