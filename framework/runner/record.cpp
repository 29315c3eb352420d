#include "runner/record.hpp"

#include <fmt/core.h>

#include <set>

#include "core/json.hpp"
#include "core/statistics.hpp"
#include "plan/expectations.hpp"
#include "plan/identity.hpp"
#include "runner/agreement.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// The geometry really used: that of the first launch with the trial's block, or else the first.
LaunchRecord main_launch(const Trial& trial, const std::vector<LaunchRecord>& launches) {
  if (launches.empty()) return {.block = trial.block, .grid = trial.grid};
  const auto swept = std::ranges::find(launches, true, &LaunchRecord::swept);
  return swept != launches.end() ? *swept : launches.front();
}

Values recipe_of(const Trial& trial) {
  const Configuration& configuration = *trial.configuration;
  const KernelInfo& kernel = *configuration.problem->kernel;
  Values recipe{{"kernel", kernel.name},
                {"variant", configuration.variant->name},
                {"block", to_text(trial.block)}};
  if (trial.ranks > 1) recipe["ranks"] = std::int64_t{trial.ranks};
  if (!configuration.tuned.empty()) recipe["tune"] = configuration.tuned;
  for (const auto& [name, value] : to_values(*trial.expected)) recipe["expect " + name] = value;
  for (const Values* params : {&configuration.problem->params, &configuration.trial_params}) {
    for (const auto& [name, value] : *params) {
      const ParamInfo* param = kernel.param(name);
      if (param != nullptr && param->type == ParamType::path) recipe["path " + name] = value;
    }
  }
  return recipe;
}

std::size_t count_distinct(const std::vector<Place>& places, std::string Place::* field) {
  std::set<std::string> values;
  for (const Place& place : places) values.insert(place.*field);
  return values.size();
}

void add_remarks(TrialResult& result) {
  if (result.samples.empty()) return;
  const Findings& findings = result.findings;
  TextList remarks{result.outcome.message, why_ranked_apart(result)};
  const std::size_t gpus = count_distinct(findings.places, &Place::uuid);
  if (result.trial->device->is_gpu() && gpus < findings.places.size()) {
    remarks.push_back(
        fmt::format("{} ranks shared {}", findings.places.size(), plural(gpus, "GPU")));
  }
  if (is_impossible(findings.ceiling, result.samples)) {
    remarks.emplace_back(
        "impossibly fast for the device: work escapes the timer, or the problem overstates its "
        "work or demand");
  }
  if (findings.is_disturbed) remarks.emplace_back("another program was using the GPU");
  if (result.is_cut_short) remarks.emplace_back("interrupted early; --resume measures it again");
  std::erase(remarks, "");
  result.outcome.message = join(remarks, "; ");
}

}  // namespace

TrialRecord make_record(TrialResult result, const MeasureSettings& measure) {
  const Trial& trial = *result.trial;
  const Configuration configuration =
      with_settled(*trial.configuration, result.findings.settled_params, measure.seed);
  const PluginInfo& plugin = *configuration.problem->plugin;
  if (result.outcome.message.empty()) result.outcome.message = result.findings.note;
  add_remarks(result);
  DeviceInfo device = *trial.device;
  // Histories follow the model, and two nodes are another machine than one.
  const std::size_t hosts = count_distinct(result.findings.places, &Place::host);
  if (hosts > 1) device.model += fmt::format(" on {} nodes", hosts);
  if (result.findings.input_hash.empty()) result.findings.input_hash = configuration.problem_id;
  TrialRecord record{
      .id = random_id(),
      .slot = slot_of(trial),
      .resume_key = resume_key(trial, measure),
      .started_at = result.started_at,
      .kernel = configuration.kernel_name,
      .variant = configuration.variant_name,
      .problem_id = configuration.problem_id,
      .question_id = question_id(configuration),
      .question_json = configuration.question_json,
      .params_json = configuration.params_json,
      .device = std::move(device),
      .launch = main_launch(trial, result.findings.launches),
      .grid_asked = trial.grid,
      .threads = result.findings.threads != 0 ? result.findings.threads : trial.threads,
      .cold_cache = measure.cold_cache,
      .outcome = std::move(result.outcome),
      .findings = std::move(result.findings),
      .samples = std::move(result.samples),
      .plugin = {plugin.path, plugin.hash, plugin.compiler, plugin.toolkit},
      .recipe = recipe_of(trial),
      .ranks = trial.ranks,
      .reuse = measure.reuse};
  record.replaces = cut_short(record.resume_key);
  if (result.is_cut_short) record.resume_key = record.replaces;
  // Its own history goes on, whichever other plugins are there.
  record.series = series_of(record);
  if (record.findings.agreement >= Agreement::other_answer) {
    record.question_id = question_id_apart(configuration);
  }
  record.contest = contest_of(record);
  record.code_hash = code_hash(*configuration.problem);
  return record;
}

std::string describe(const Trial& trial) {
  const Configuration& configuration = *trial.configuration;
  // Under an alias the rest is a command line and patterns, too long to be read.
  const bool is_alias = configuration.kernel_name != configuration.problem->kernel->name;
  Values params =
      values_from_json(is_alias ? configuration.question_json : configuration.params_json);
  std::erase_if(params, [](const auto& param) { return to_text(param.second).size() > 80; });
  // What all of a sweep's trials share, such as a bare file's arguments, would bury the rest.
  for (const ParamAxis& axis : trial.point.space->params()) {
    if (axis.values->size() > 1 || !axis.values->front().file.empty()) continue;
    const std::string text = to_text(axis.values->front().written);
    if (text.empty() || text == "[]" || text.size() > 32) params.erase(axis.name);
  }
  TextList words{configuration.kernel_name, to_text(params), configuration.variant_name,
                 trial.device->label};
  if (trial.block.is_set()) words.push_back("block " + to_text(trial.block));
  if (trial.grid.is_set()) words.push_back("grid " + to_text(trial.grid));
  if (trial.threads != 0) words.push_back(plural(trial.threads, "thread"));
  if (trial.ranks > 1) words.push_back(plural(trial.ranks, "rank"));
  std::erase(words, "");
  return join(words, " ");
}

}  // namespace ksweep
