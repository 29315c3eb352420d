#include <fmt/core.h>

#include <cmath>
#include <set>

#include "cli/common.hpp"
#include "core/json.hpp"
#include "plan/offers.hpp"
#include "report/screen.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

std::string allowed_values(const ParamInfo& param) {
  if (param.type == ParamType::path) {
    TextList kinds{"a file"};
    for (const std::string& generator : param.choices) {
      kinds.push_back(generator == "*" ? "text" : generator + ":...");
    }
    return join(kinds, ", ");
  }
  if (!param.choices.empty()) return join(param.choices, ", ");
  constexpr std::array type_names{"integer", "real", "true, false", "text", "", "list of text"};
  std::string type = type_names.at(static_cast<std::size_t>(param.type));
  if (std::isfinite(param.min)) type += fmt::format(" from {:g}", param.min);
  if (std::isfinite(param.max)) type += fmt::format(" to {:g}", param.max);
  return type;
}

std::string splitting_of(const VariantInfo& variant) {
  TextList ways;
  if (variant.splits_over_gpus) ways.emplace_back("gpus");
  if (variant.splits_over_ranks) ways.emplace_back("ranks");
  return join(ways, " ");
}

void print_variants(const std::vector<Offer>& offers) {
  TableWriter table(stdout, Format::table, {"variant", "device", "block", "splits over", "about"});
  table.indent(2);
  table.hide_empty_columns();
  table.fit({.note = "about"});
  for (const Offer& offer : offers) {
    const VariantInfo& variant = *offer.variant;
    table.add({variant.name + (selects("default", offer, offers) ? " (default)" : ""),
               variant.gpu ? "gpu" : "cpu",
               variant.takes_block ? to_text(variant.block)
               : variant.gpu       ? "fixed"
                                   : "",
               splitting_of(variant), variant.help});
  }
  table.finish();
}

void print_params(const std::vector<Offer>& offers) {
  TableWriter table(stdout, Format::table, {"parameter", "default", "values", "for", "about"});
  table.indent(2);
  table.hide_empty_columns();
  table.fit({.note = "about"});
  std::set<std::string> shown;
  for (const Offer& offer : offers) {
    for (const ParamInfo& param : offer.kernel->params) {
      if (!shown.insert(param.name).second) continue;
      table.add({param.name,
                 param.required      ? "(required)"
                 : param.is_optional ? ""
                                     : to_text(param.fallback),
                 allowed_values(param), join(param.variants, ", "), param.help});
    }
  }
  if (!shown.empty()) table.finish();
}

void print_kernel(const std::vector<Offer>& offers) {
  const KernelInfo& kernel = *offers.front().kernel;
  print_wrapped(stdout, kernel.name + (kernel.help.empty() ? "" : ": " + kernel.help));
  print_variants(offers);
  print_params(offers);
  if (!kernel.outputs.empty()) print_wrapped(stdout, "outputs: " + join(kernel.outputs, ", "), 2);
  std::set<std::string> plugins;
  for (const Offer& offer : offers) plugins.insert(offer.plugin->path);
  print_wrapped(stdout, "from " + join({plugins.begin(), plugins.end()}, ", "), 2);
  fmt::print("\n");
}

void add_rows(TableWriter& table, const std::vector<Offer>& offers) {
  for (const Offer& offer : offers) {
    const VariantInfo& variant = *offer.variant;
    Values defaults;
    TextList required;
    for (const ParamInfo& param : offer.kernel->params) {
      if (!param.applies_to(variant.name)) continue;
      if (param.required) required.push_back(param.name);
      if (!param.required && !param.is_optional) defaults[param.name] = param.fallback;
    }
    table.add({offer.kernel->name, variant.name, variant.gpu ? "gpu" : "cpu",
               std::int64_t{selects("default", offer, offers) ? 1 : 0}, to_text(variant.block),
               to_json(defaults), to_json(Value(required)), to_json(Value(offer.kernel->outputs)),
               offer.plugin->path, splitting_of(variant)});
  }
}

void print_param_rows(const std::vector<std::vector<Offer>>& kernels, Format format) {
  TableWriter table(stdout, format, {"kernel", "parameter", "choices", "default", "about"});
  table.fit({.above = {"kernel"}, .note = "about"});
  for (const std::vector<Offer>& offers : kernels) {
    std::set<std::string> shown;
    for (const Offer& offer : offers) {
      for (const ParamInfo& param : offer.kernel->params) {
        if (!shown.insert(param.name).second) continue;
        TextList choices =
            param.type == ParamType::boolean ? TextList{"true", "false"} : param.choices;
        if (param.type == ParamType::path) {
          for (std::string& generator : choices) generator += ':';
        }
        table.add({offer.kernel->name, param.name, join(choices, " "),
                   param.required || param.is_optional ? "" : to_text(param.fallback), param.help});
      }
    }
  }
  table.finish();
}

int list(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Catalog catalog = load_catalog(arguments);
  std::set<std::string> names(arguments.operands.begin(), arguments.operands.end());
  for (const PluginInfo& plugin : catalog) {
    for (const KernelInfo& kernel : plugin.kernels) {
      if (arguments.operands.empty() && !kernel.variants.empty()) names.insert(kernel.name);
    }
  }
  std::vector<std::vector<Offer>> kernels;
  try {
    for (const std::string& name : names) kernels.push_back(offers_of({name}, catalog));
  } catch (const InputError& error) {
    throw UsageError(error.what());
  }
  if (kernels.empty()) tell("no plugin was found; name a folder with --plugin-dir");
  if (arguments.has("params")) {
    print_param_rows(kernels, format);
    return exit_ok;
  }
  if (format == Format::table) {
    std::ranges::for_each(kernels, print_kernel);
    return exit_ok;
  }
  TableWriter table(stdout, format,
                    {"kernel", "variant", "device", "is_default", "block", "params", "required",
                     "outputs", "plugin", "splits_over"});
  for (const std::vector<Offer>& offers : kernels) add_rows(table, offers);
  table.finish();
  return exit_ok;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .operands = "[KERNEL...]",
      .summary = "Show the kernels, with their variants, parameters and defaults.",
      .examples =
          "ksweep list\nksweep list pi\nksweep list --plugin-dir my_kernel/build --format json",
      .options = {{"params", nullptr, "show only the parameters, a row for each"}, format_option},
      .most_operands = SIZE_MAX,
      .run = list};
}

}  // namespace ksweep
