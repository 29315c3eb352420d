#include "plan/overrides.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <functional>

#include "core/numbers.hpp"
#include "plan/axes.hpp"
#include "plan/offers.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// A text that names a file is one item, commas and all.
std::map<std::string, std::vector<Written>> param_values(const Overrides& overrides) {
  std::map<std::string, std::vector<Written>> values;
  for (const auto& [name, lists] : overrides.params) values[name] = items_of(lists);
  for (const auto& [name, texts] : overrides.literal_params) {
    for (const std::string& text : texts) values[name].push_back({text, on_command_line, true});
  }
  return values;
}

// "1,000" would sweep 1 and 0. "32,128" is a list, and so is "001,002".
void refuse_grouped_digits(const std::string& name, const TextList& lists) {
  const auto is_digits = [](const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  };
  for (const std::string& list : lists) {
    const std::vector<Written> items = items_of({list});
    for (std::size_t i = 1; i < items.size(); ++i) {
      const std::string group = items[i].text().substr(0, items[i].text().find('.'));
      const std::string before = items[i - 1].text().substr(items[i - 1].text().starts_with('-'));
      if (group.size() != 3 || group[0] != '0' || !is_digits(group) || !is_digits(before) ||
          before[0] == '0') {
        continue;
      }
      throw InputError(on_command_line,
                       fmt::format("--set {}={}: a comma separates values, so write a number as "
                                   "1000 or 1_000; if '{}' is a value, give it a --set of its own",
                                   name, list, items[i].text()));
    }
  }
}

void refuse_stray_commas(const std::string& name, const TextList& lists) {
  for (const std::string& list : lists) {
    const std::vector<Written> items = items_of({list});
    if (items.size() == 1 || std::ranges::count(items, std::string(), &Written::text) == 0)
      continue;
    throw InputError(
        on_command_line,
        fmt::format("--set {0}={1} has a comma too many; if the empty text is a value, "
                    "add --set {0}= for it",
                    name, list));
  }
}

// Where a value may be text, 1.10 is not 1.1, and 007 is not 7.
bool same_value(const Written& own, const Written& given, bool is_numeric) {
  if (own.text() == given.text()) return true;
  if (is_numeric) return to_real(own.value) && to_real(own.value) == to_real(given.value);
  if (std::holds_alternative<double>(own.value) && own.text() + ".0" == given.text()) return true;
  return !given.is_literal &&
         whole_as_integer(as_typed(own.value)) == whole_as_integer(as_typed(given.value));
}

// What of `wanted` a sweep has; nothing if it has none of it.
using Overlap = std::function<TextList(const Sweep&, const std::string& wanted)>;

// Gives each wanted name to the sweeps that the first of `overlaps` to find any finds.
void narrow(std::vector<Sweep>& sweeps, Axis Sweep::* axis, const std::vector<Written>& wanted,
            const std::vector<Overlap>& overlaps) {
  if (wanted.empty()) return;
  std::vector<std::vector<Written>> kept(sweeps.size());
  for (const Written& name : wanted) {
    bool is_placed = false;
    for (auto overlap = overlaps.begin(); !is_placed && overlap != overlaps.end(); ++overlap) {
      for (std::size_t i = 0; i < sweeps.size(); ++i) {
        for (const std::string& part : (*overlap)(sweeps[i], name.text())) {
          kept[i].push_back({part});
          is_placed = true;
        }
      }
    }
  }
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    (sweeps[i].*axis).values = kept[i];
    sweeps[i].is_narrowed = true;
  }
  std::erase_if(sweeps, [&](const Sweep& sweep) { return (sweep.*axis).values.empty(); });
}

TextList everywhere(const Sweep& /*sweep*/, const std::string& wanted) { return {wanted}; }

TextList shared_devices(const Sweep& sweep, const std::string& wanted) {
  const auto covers = [](const std::string& wide, const std::string& narrow) {
    return wide == narrow || wide == "all" || (wide == "gpu" && narrow.starts_with("cuda:"));
  };
  const std::string asked = device_name({wanted});
  if (sweep.devices.values.empty()) return {asked};
  TextList shared;
  for (const Written& device : sweep.devices.values) {
    const std::string own = device_name(device);
    if (covers(own, asked) || covers(asked, own))
      shared.push_back(covers(own, asked) ? asked : own);
  }
  return shared;
}

Overlap shared_variants(const Catalog& catalog, bool among_selected) {
  return [&catalog, among_selected](const Sweep& sweep, const std::string& wanted) {
    const std::vector<Offer> all = offers_of(sweep.kernel, catalog);
    TextList shared;
    for (const Offer& offer : all) {
      const auto selects_it = [&](const Written& pattern) {
        return selects(pattern.text(), offer, all);
      };
      const std::vector<Written>& own = sweep.variants.values;
      const bool is_selected =
          own.empty() ? selects("*", offer, all) : std::ranges::any_of(own, selects_it);
      if (among_selected && !is_selected) continue;
      if (selects(wanted, offer, all) || wanted == sweep.alias.variant) {
        shared.push_back(offer.variant->name);
      }
    }
    return shared;
  };
}

void choose_kernels(std::vector<Sweep>& sweeps, const std::vector<Written>& kernels) {
  if (kernels.empty()) return;
  if (sweeps.empty()) sweeps.emplace_back();
  std::vector<Sweep> chosen;
  for (const Written& kernel : kernels) {
    const auto has_it = [&](const Sweep& sweep) {
      return sweep.kernel.text() == kernel.text() || sweep.alias.kernel == kernel.text();
    };
    const bool narrows = !kernel.text().empty() && std::ranges::any_of(sweeps, has_it);
    for (const Sweep& sweep : sweeps) {
      if (narrows && !has_it(sweep)) continue;
      chosen.push_back(sweep);
      if (narrows) continue;
      chosen.back().kernel = kernel;
      chosen.back().expected.clear();  // that was the other kernel's answer
    }
  }
  sweeps = std::move(chosen);
}

// Choosing among a zipped axis's own values keeps their partners; new values leave the zip.
// Returns whether any value is new.
bool replace_axis(Sweep& sweep, Axis& axis, const std::vector<Written>& values,
                  bool is_numeric = true) {
  std::vector<std::size_t> rows;
  bool are_own = true;
  for (const Written& value : values) {
    const std::size_t found_before = rows.size();
    for (std::size_t row = 0; row < axis.values.size(); ++row) {
      Written& own = axis.values[row];
      if (!same_value(own, value, is_numeric)) continue;
      if (value.is_literal) own = {value.value, own.line, true};
      rows.push_back(row);
    }
    are_own = are_own && rows.size() > found_before;
  }
  const auto keep_rows = [&rows, length = axis.values.size()](Axis* zipped) {
    if (zipped == nullptr || zipped->values.size() != length) return;
    std::vector<Written> kept;
    kept.reserve(rows.size());
    for (const std::size_t row : rows) kept.push_back(zipped->values[row]);
    zipped->values = std::move(kept);
  };
  const auto is_this = [&](const Written& name) { return name.text() == axis.name; };
  for (Axis& zip : sweep.zips) {
    if (are_own && std::ranges::any_of(zip.values, is_this)) {
      for (const Written& name : zip.values) keep_rows(sweep.axis(name.text()));
      return false;
    }
    std::erase_if(zip.values, is_this);
  }
  if (are_own) {
    keep_rows(&axis);
  } else {
    axis = {axis.name, values};
  }
  return !are_own;
}

class Applier {
 public:
  Applier(const Catalog& catalog, Experiment& experiment)
      : catalog_(catalog), experiment_(experiment), sweeps_(experiment.sweeps) {}

  TextList apply(const Overrides& overrides) {
    const std::uint64_t seed = experiment_.measure.seed;
    for (const auto& [key, value] : overrides.measure) {
      if (key == "precision" && !overrides.measure.contains("samples"))
        experiment_.measure.samples = 0;
      set(experiment_.measure, key, value, on_command_line);
    }
    for (const auto& [key, value] : overrides.search)
      set(experiment_.search, key, value, on_command_line);

    choose_kernels(sweeps_, items_of(overrides.kernels));
    narrow(sweeps_, &Sweep::devices, items_of(overrides.devices), {shared_devices, everywhere});
    // The last resort leaves the planner to say that there is no such variant.
    narrow(sweeps_, &Sweep::variants, items_of(overrides.variants),
           {shared_variants(catalog_, true), shared_variants(catalog_, false), everywhere});
    for (Sweep& sweep : sweeps_) {
      if (!overrides.blocks.empty()) replace_axis(sweep, sweep.block, items_of(overrides.blocks));
      if (!overrides.grids.empty()) replace_axis(sweep, sweep.grid, items_of(overrides.grids));
      if (!overrides.threads.empty())
        replace_axis(sweep, sweep.threads, items_of(overrides.threads));
      if (!overrides.ranks.empty()) replace_axis(sweep, sweep.ranks, items_of(overrides.ranks));
      if (experiment_.measure.seed != seed) forget_expected(sweep, "--seed");
    }
    for (const auto& [name, lists] : overrides.params) {
      refuse_grouped_digits(name, lists);
      refuse_stray_commas(name, lists);
    }
    for (const auto& [name, values] : param_values(overrides)) set_param(name, values);
    for (const Written& name : items_of(overrides.tuned)) tune(name);
    return notes_;
  }

 private:
  const ParamInfo* declaration(const Sweep& sweep, const std::string& name) const {
    const ParamInfo* ranked =
        sweep.alias.kernel.empty()
            ? nullptr
            : find_param(name, offers_of({sweep.alias.kernel, sweep.alias.line}, catalog_));
    return ranked != nullptr ? ranked : find_param(name, offers_of(sweep.kernel, catalog_));
  }

  // The last resort leaves the planner to say that there is no such parameter.
  void tune(const Written& name) {
    const auto has_it = [&](const Sweep& sweep) {
      return std::ranges::count(sweep.params, name.text(), &Axis::name) != 0;
    };
    const bool is_known = std::ranges::any_of(sweeps_, has_it);
    for (Sweep& sweep : sweeps_) {
      if (!is_known || has_it(sweep)) sweep.tune.values.push_back(name);
    }
  }

  void set_param(const std::string& name, const std::vector<Written>& values) {
    const auto takes_it = [&](const Sweep& sweep) {
      return declaration(sweep, name) != nullptr ||
             std::ranges::count(sweep.params, name, &Axis::name) != 0;
    };
    const auto is_open = [&](const Sweep& sweep) {
      return offers_of(sweep.kernel, catalog_).front().kernel->open_params;
    };
    const bool is_taken = std::ranges::any_of(sweeps_, takes_it);
    const bool any_open = std::ranges::any_of(sweeps_, is_open);
    for (Sweep& sweep : sweeps_) {
      if (is_taken ? !takes_it(sweep) : any_open && !is_open(sweep)) continue;
      const ParamInfo* param = declaration(sweep, name);
      auto axis = std::ranges::find(sweep.params, name, &Axis::name);
      const bool is_given = axis != sweep.params.end();
      if (!is_given) axis = sweep.params.insert(axis, Axis{name});
      if (!is_given && param != nullptr) axis->values = {{param->fallback}};
      if (param != nullptr && param->type == ParamType::text_list) axis->values.clear();
      const bool is_numeric =
          param != nullptr && (param->type == ParamType::integer || param->type == ParamType::real);
      const bool is_new = replace_axis(sweep, *axis, values, is_numeric);
      if (is_new && param != nullptr && param->scope != ParamScope::speed) {
        forget_expected(sweep, "--set " + name);
      }
    }
  }

  void forget_expected(Sweep& sweep, const std::string& cause) {
    if (sweep.expected.empty()) return;
    sweep.expected.clear();
    notes_.push_back(fmt::format("{} may change the answer, so `expect` at line {} is not used",
                                 cause, sweep.expect_line));
  }

  const Catalog& catalog_;
  Experiment& experiment_;
  std::vector<Sweep>& sweeps_;
  TextList notes_;
};

}  // namespace

std::vector<Written> items_of(const TextList& lists) {
  std::vector<Written> items;
  for (const std::string& list : lists) {
    std::error_code ignored;
    for (const std::string& item :
         std::filesystem::exists(list, ignored) ? TextList{list} : split(list, ',')) {
      items.push_back({std::string(trim(item))});
    }
  }
  return items;
}

TextList apply_overrides(const Overrides& overrides, const Catalog& catalog,
                         Experiment& experiment) {
  try {
    return Applier(catalog, experiment).apply(overrides);
  } catch (const InputError& error) {
    throw experiment.located(error);
  }
}

}  // namespace ksweep
