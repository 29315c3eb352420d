#include <fmt/core.h>

#include <filesystem>

#include "cli/common.hpp"
#include "cli/execution.hpp"
#include "core/json.hpp"
#include "plan/expectations.hpp"
#include "runner/discovery.hpp"
#include "store/database.hpp"
#include "store/lookup.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// The members of `values` whose names start with `prefix`, without it.
Values section(const Values& values, const std::string& prefix) {
  Values members;
  for (const auto& [name, value] : values) {
    if (name.starts_with(prefix)) members[name.substr(prefix.size())] = value;
  }
  return members;
}

Experiment experiment_of(const TrialRecipe& trial) {
  Experiment experiment{.name = trial.experiment, .directory = trial.directory};
  for (const auto& [key, value] : values_from_json(trial.measure_json)) {
    set(experiment.measure, key, value, on_command_line);
  }
  const Values recipe = values_from_json(trial.recipe_json);
  Sweep& sweep = experiment.sweeps.emplace_back();
  sweep.kernel = {recipe.at("kernel")};
  sweep.variants.values = {{recipe.at("variant")}};
  sweep.devices.values = {{trial.device}};
  if (!to_text(recipe.at("block")).empty()) sweep.block.values = {{recipe.at("block")}};
  if (!trial.grid_asked.empty()) sweep.grid.values = {{trial.grid_asked}};
  if (trial.threads != 0) sweep.threads.values = {{trial.threads}};
  if (recipe.contains("ranks")) sweep.ranks.values = {{recipe.at("ranks")}};
  sweep.is_stored = true;
  if (recipe.contains("tune")) {
    for (const std::string& name : std::get<TextList>(recipe.at("tune")))
      sweep.tune.values.push_back({name});
  }
  sweep.expected = to_expectations(section(recipe, "expect "));
  sweep.alias = {trial.kernel == sweep.kernel.text() ? "" : trial.kernel, trial.variant};

  // A path was relative to the experiment, or else to the folder that the command was typed in.
  const Values files = section(recipe, "path ");
  for (auto [name, value] : values_from_json(trial.params_json)) {
    const auto file = files.find(name);
    const std::string beside_experiment = std::filesystem::path(trial.directory) / to_text(value);
    if (file != files.end() && to_text(file->second) != beside_experiment) value = file->second;
    sweep.params.push_back({name, {{value, whole_file, true}}});
  }
  return experiment;
}

// Whether its variant is found without the file that it came from.
bool is_offered(const TrialRecipe& trial, const TextList& plugin_folders) {
  if (is_script(trial.plugin_path)) return std::ranges::any_of(plugin_folders, is_script);
  const Values recipe = values_from_json(trial.recipe_json);
  TextList warnings;
  for (const PluginInfo& plugin : PluginInspector().find_plugins(plugin_folders, warnings)) {
    for (const KernelInfo& kernel : plugin.kernels) {
      if (kernel.name == to_text(recipe.at("kernel")) &&
          std::ranges::count(kernel.variants, to_text(recipe.at("variant")), &VariantInfo::name) >
              0) {
        return true;
      }
    }
  }
  return false;
}

int rerun(const Arguments& arguments) {
  const TrialRecipe trial =
      recipe_of(open_for_reading(database_path(arguments)), arguments.operands[0]);
  Arguments tagged = arguments;
  tagged.options["tag"].push_back("rerun_of=" + trial.id);
  if (arguments.has("into")) tagged.options["db"] = arguments.all("into");
  if (!is_offered(trial, arguments.all("plugin-dir"))) {
    if (std::error_code ignored; !std::filesystem::exists(trial.plugin_path, ignored)) {
      throw UsageError(is_script(trial.plugin_path)
                           ? fmt::format("the trial's functions were in {}, which is gone; name a "
                                         "file that tunes them with --plugin-dir",
                                         trial.plugin_path)
                           : fmt::format("no plugin here offers the trial's variant, and {} is "
                                         "gone; name its new folder with --plugin-dir",
                                         trial.plugin_path));
    }
    tagged.options["plugin-dir"].push_back(trial.plugin_path);
  }
  tell(fmt::format("trial {} was {} on {}", trial.id, trial.verdict, trial.device_name));
  return execute(experiment_of(trial), tagged);
}

}  // namespace

Command rerun_command() {
  return {.name = "rerun",
          .operands = "TRIAL",
          .summary = "Run a stored trial again, with today's plugin, as a new campaign.",
          .examples = "ksweep rerun 3fa85f64\nksweep rerun 3fa85f64 --device cuda:1 --samples 100",
          .options = with_execution_options(
              {{"device", "D", "run it on another device", true},
               {"set", "NAME=VALUE", "change a parameter, as for a file that has moved", true},
               {"set-literal", "NAME=VALUE", "the same for one value, commas and all", true},
               {"samples", "N", "take exactly this many samples"},
               {"warmup", "N", "runs before sampling, or auto"},
               {"timer", "TIMER", "auto, gated, events, cupti or wall"},
               {"timeout", "TIME", "for the trial"},
               {"into", "PATH", "store it in another database than it comes from"}}),
          .least_operands = 1,
          .most_operands = 1,
          .run = rerun};
}

}  // namespace ksweep
