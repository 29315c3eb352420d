#include "plan/identity.hpp"

#include "core/hash.hpp"
#include "core/json.hpp"

namespace ksweep {
namespace {

constexpr std::string_view tolerance_suffix = " within";

// Trials of one rank have the hashes that they had before there were ranks.
std::string with_ranks(const std::string& text, const Trial& trial) {
  return trial.ranks == 1 ? text : text + " on ranks " + std::to_string(trial.ranks);
}

}  // namespace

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
                  configuration.inputs_hash + configuration.problem->files_hash, to_json(settings),
                  to_json(to_values(*trial.expected))});
}

std::string rivalry_of(const Trial& trial) {
  return hash_of({trial.configuration->problem_id, trial.configuration->answer_hash,
                  trial.device->label, with_ranks(trial.device->model, trial)});
}

Values to_values(const std::vector<Expectation>& expected) {
  Values values;
  for (const Expectation& stated : expected) {
    values[stated.name] = stated.value;
    if (stated.within > 0) values[stated.name + std::string(tolerance_suffix)] = stated.within;
  }
  return values;
}

std::vector<Expectation> to_expectations(const Values& values) {
  std::vector<Expectation> expected;
  for (const auto& [name, value] : values) {
    if (name.ends_with(tolerance_suffix)) continue;
    const auto within = values.find(name + std::string(tolerance_suffix));
    expected.push_back(
        {name, value, within != values.end() ? as_number(within->second).value_or(0) : 0});
  }
  return expected;
}

}  // namespace ksweep
