#include "cluster/environment.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

#include "cluster/resources.hpp"
#include "cluster/shell.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

constexpr std::string_view allocation_form = R"sh(unset CUDA_VISIBLE_DEVICES
if [[ -n ${SLURM_JOB_ID+set} ]]; then
  for name in "${!SLURM_@}" "${!SRUN_@}"; do
    case $name in @KEPT@) ;; *) unset "$name" ;; esac
  done
fi
)sh";

// These say how to reach the cluster.
TextList kept_variables() {
  return {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"};
}

void forget_all_but(std::string_view prefix, const TextList& kept) {
  TextList names;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    if (std::string_view(*setting).starts_with(prefix)) names.push_back(split(*setting, '=')[0]);
  }
  for (const std::string& name : names) {
    if (std::ranges::count(kept, name) == 0) unsetenv(name.c_str());
  }
}

// Without SBATCH_. Most are named as their option; some options exclude others.
TextList variables_against(std::string option) {
  if (option == "time") return {"TIMELIMIT"};
  if (option == "bb") return {"BURST_BUFFER"};
  if (option == "cpu-freq") return {"CPU_FREQ_REQ"};
  if (option == "switches") return {"REQ_SWITCH", "WAIT4SWITCH"};
  if (option == "cpus-per-task") return {"CPUS_PER_GPU"};
  if (option == "oversubscribe") return {"EXCLUSIVE"};
  if (option == "requeue" || option == "no-requeue") return {"REQUEUE", "NO_REQUEUE"};
  if (option == "mem" || option.starts_with("mem-per-")) {
    return {"MEM_PER_NODE", "MEM_PER_CPU", "MEM_PER_GPU"};
  }
  std::ranges::transform(option, option.begin(),
                         [](unsigned char c) { return c == '-' ? '_' : std::toupper(c); });
  return {option};
}

TextList overrides_of(const std::string& script) {
  // No profile may set these two either.
  std::set<std::string> names{"SBATCH_ARRAY_INX", "SBATCH_WAIT"};
  for (const std::string& line : split(script, '\n')) {
    if (ends_directives(line)) break;
    if (!line.starts_with("#SBATCH")) continue;
    for (const std::string& word : split(line, ' ')) {
      if (!word.starts_with('-')) continue;
      for (const std::string& name : variables_against(option_of_line(word))) {
        if (is_variable_name(name)) names.insert("SBATCH_" + name);
      }
    }
  }
  if (names.contains("SBATCH_CLUSTERS")) names.insert("SLURM_CLUSTERS");
  return {names.begin(), names.end()};
}

}  // namespace

void forget_variables(std::string_view prefix) { forget_all_but(prefix, {}); }

void forget_allocation() {
  unsetenv("CUDA_VISIBLE_DEVICES");
  if (std::getenv("SLURM_JOB_ID") == nullptr) return;
  for (const char* prefix : {"SLURM_", "SRUN_"}) forget_all_but(prefix, kept_variables());
}

void forget_overrides(const std::string& script) {
  for (const std::string& name : overrides_of(script)) unsetenv(name.c_str());
}

std::string bash_forgetting_allocation() {
  return fill_in(allocation_form, {{"KEPT", join(kept_variables(), " | ")}});
}

std::string bash_forgetting_overrides(const std::string& script) {
  return "unset " + join(overrides_of(script), " ") + "\n";
}

}  // namespace ksweep
