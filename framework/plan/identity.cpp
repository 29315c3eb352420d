#include "plan/identity.hpp"

#include <filesystem>
#include <set>

#include "core/json.hpp"
#include "plan/expectations.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Trials of one rank have the hashes that they had before there were ranks.
std::string with_ranks(const std::string& text, const Trial& trial) {
  return trial.ranks == 1 ? text : text + " on ranks " + std::to_string(trial.ranks);
}

std::string cache_of(const TrialRecord& trial) { return trial.cold_cache ? "cold" : "hot"; }

std::string json_of(const Overrides& overrides) {
  // Shards on two GPUs of one box are still shards of one campaign.
  TextList device_kinds;
  for (const Written& device : items_of(overrides.devices)) {
    TextList members = split(device.text(), '+');
    for (std::string& member : members) member = member.starts_with("cuda:") ? "gpu" : member;
    device_kinds.push_back(join(members, "+"));
  }
  Values all{{"kernel", overrides.kernels},
             {"variant", overrides.variants},
             {"device", device_kinds},
             {"block", overrides.blocks},
             {"grid", overrides.grids},
             {"threads", overrides.threads},
             {"measure", to_json(overrides.measure)},
             {"search", to_json(overrides.search)}};
  if (!overrides.ranks.empty()) all["ranks"] = overrides.ranks;
  if (!overrides.tuned.empty()) all["tune"] = overrides.tuned;
  for (const auto& [name, values] : overrides.params) all["set " + name] = values;
  for (const auto& [name, texts] : overrides.literal_params) all["set-literal " + name] = texts;
  return to_json(all);
}

}  // namespace

std::string problem_id(const std::string& kernel, const Values& params, std::uint64_t seed) {
  return hash_of({kernel, to_json(params), std::to_string(seed)});
}

std::string params_hash(const Values& params) { return hash_of({to_json(params)}); }

Configuration with_settled(Configuration configuration, const Values& settled, std::uint64_t seed) {
  if (settled.empty()) return configuration;
  const auto settle = [&](Values values) {
    for (const auto& [name, value] : settled) values[name] = value;
    return values;
  };
  configuration.problem_id =
      problem_id(configuration.kernel_name, settle(configuration.problem_identity), seed);
  configuration.params_json = to_json(settle(values_from_json(configuration.params_json)));
  configuration.question_json = to_json(settle(values_from_json(configuration.question_json)));
  return configuration;
}

std::string code_hash(const Problem& problem) {
  std::multiset<std::string> contents;
  for (const auto& file : problem.files) contents.insert(file.second);
  return hash_of(
      {problem.plugin->hash, problem.files_hash, join({contents.begin(), contents.end()}, " ")});
}

std::string question_id(const Configuration& configuration) {
  return hash_of({configuration.problem_id, configuration.answer_hash});
}

std::string question_id_apart(const Configuration& configuration) {
  const std::filesystem::path plugin = configuration.problem->plugin->path;
  return hash_of({question_id(configuration), plugin.filename().string()});
}

std::string slot_of(const Trial& trial) {
  const Configuration& configuration = *trial.configuration;
  return hash_of({configuration.kernel_name, configuration.variant_name, configuration.params_json,
                  trial.device->label, trial.device->model, to_text(trial.block),
                  to_text(trial.grid), with_ranks(std::to_string(trial.threads), trial)});
}

std::string resume_key(const Trial& trial, const MeasureSettings& measure) {
  // A time limit decides whether a trial ends, not what it measures.
  Values settings = to_values(measure);
  settings.erase("timeout");
  settings.erase("setup_timeout");
  const Configuration& configuration = *trial.configuration;
  return hash_of({slot_of(trial), configuration.problem->plugin->hash, configuration.variant->name,
                  configuration.inputs_hash + configuration.problem->files_hash +
                      join(configuration.tuned, " "),
                  to_json(settings), to_json(to_values(*trial.expected))});
}

std::string cut_short(const std::string& resume_key) { return hash_of({resume_key, "cut short"}); }

std::string contest_of(const TrialRecord& trial) {
  return hash_of({trial.question_id, trial.device.label, trial.device.model,
                  std::to_string(trial.ranks), cache_of(trial), name_of(trial.findings.timer)});
}

std::string series_of(const TrialRecord& trial) {
  return hash_of({trial.kernel, trial.variant, trial.question_id,
                  speed_params(trial.params_json, trial.question_json), trial.device.model,
                  trial.block_asked(), to_text(trial.grid_asked), std::to_string(trial.threads),
                  std::to_string(trial.ranks), cache_of(trial), name_of(trial.findings.timer)});
}

std::string fingerprint(const Experiment& experiment, const Overrides& overrides) {
  return hash_of({experiment.text, json_of(overrides)});
}

std::string named_campaign_id(const CampaignRecord& campaign, const std::string& name, int repeat) {
  const std::string first = hash_of(
      {"named", name, campaign.experiment, campaign.tags_json, std::to_string(campaign.shards)});
  return repeat == 0 ? first : hash_of({first, std::to_string(repeat)});
}

std::string sharded_campaign_id(const CampaignRecord& campaign, const std::string& git_commit,
                                int repeat) {
  return hash_of({campaign.fingerprint, campaign.tags_json, git_commit,
                  std::to_string(campaign.shards), std::to_string(repeat)});
}

}  // namespace ksweep
