#include "campaign/provenance.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

#include "runner/launcher.hpp"
#include "support/capture.hpp"
#include "support/environment.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// Only these, since an environment may hold secrets.
constexpr std::array recorded_variables{
    "CUDA_VISIBLE_DEVICES", "CUDA_MODULE_LOADING", "CUDA_LAUNCH_BLOCKING", "KSWEEP_CUDA_AWARE_MPI",
    "KSWEEP_SIMD",          "OMP_PROC_BIND",       "OMP_PLACES",           "OMP_WAIT_POLICY",
    "SLURM_JOB_ID",         "SLURM_ARRAY_JOB_ID",  "SLURM_ARRAY_TASK_ID",  "SLURMD_NODENAME",
    "LOADEDMODULES",        "SLURM_CLUSTER_NAME",  "SLURM_JOB_PARTITION",  "SLURM_JOB_NODELIST",
    "SLURM_RESTART_COUNT",  "APPTAINER_CONTAINER", "SINGULARITY_CONTAINER"};

void read_git_state(const std::string& directory, InvocationRecord& invocation) {
  const Captured git = capture({"git", "--no-optional-locks", "-C", directory, "status",
                                "--porcelain=v2", "--branch", "--untracked-files=no"});
  const std::string_view heading = "# branch.oid ";
  for (const std::string& line : split(trim(git.output), '\n')) {
    if (line.starts_with(heading) && !line.ends_with("(initial)")) {
      invocation.git_commit = line.substr(heading.size());
    }
    if (!line.empty() && !line.starts_with('#')) invocation.git_dirty = true;
  }
}

}  // namespace

InvocationRecord describe_invocation(const Experiment& experiment, const Machine& machine) {
  InvocationRecord invocation{.machine = machine,
                              .seed = experiment.measure.seed,
                              .measure = to_values(experiment.measure),
                              .directory = experiment.directory,
                              .experiment_text = experiment.text};
  if (!experiment.path.empty())
    invocation.experiment_path = std::filesystem::absolute(experiment.path).lexically_normal();
  read_git_state(experiment.directory, invocation);
  if (invocation.git_commit.empty() && !experiment.path.empty()) read_git_state(".", invocation);
  for (const char* name : recorded_variables) {
    if (const char* value = std::getenv(name)) invocation.environment[name] = std::string(value);
  }
  if (const TextList launcher = split_words(setting("KSWEEP_LAUNCHER")); !launcher.empty()) {
    invocation.environment["KSWEEP_LAUNCHER"] = launcher_name(launcher);
  }
  return invocation;
}

}  // namespace ksweep
