#include "runner/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "runner/worker_process.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/text.hpp"

namespace ksweep {
namespace {

// As in a container. On one node, mpirun needs nothing of Slurm.
bool is_lone_node_without_srun() {
  return setting("SLURM_JOB_NUM_NODES") == "1" && !find_program("srun");
}

}  // namespace

std::string rank_worker_path() { return program_directory() / "ksweep-worker-mpi"; }

std::string why_no_ranks() {
  if (access(rank_worker_path().c_str(), X_OK) == 0) return "";
  return "ksweep was built without MPI; install it (libopenmpi-dev) or load its module, and build "
         "again";
}

TextList find_launcher() {
  if (TextList words = split_words(setting("KSWEEP_LAUNCHER")); !words.empty()) {
    if (find_program(words[0])) return words;
    throw UsageError(
        fmt::format("KSWEEP_LAUNCHER names '{}', which was not found", launcher_name(words)));
  }
  for (const char* name : {"mpirun", "mpiexec"}) {
    if (find_program(name)) return {name};
  }
  if (std::getenv("SLURM_JOB_ID") != nullptr && find_program("srun")) return {"srun"};
  throw UsageError(
      "ranks need mpirun, which is not on the PATH; load MPI's module, or name a launcher in "
      "KSWEEP_LAUNCHER, as in 'srun --mpi=pmix'");
}

std::string launcher_name(const TextList& command) {
  return command.empty() ? "" : command[0].substr(0, command[0].find('='));
}

TextList launcher_settings(const std::string& program) {
  // Threads and GPUs are shared out for an even spread, but mpirun fills one node after another.
  const bool spreads = to_integer(setting("SLURM_JOB_NUM_NODES")).value_or(1) > 1 &&
                       split_words(setting("KSWEEP_LAUNCHER")).size() <= 1;
  TextList settings{
      // Open MPI 4 and 5 would bind each rank, with all its threads, to one core...
      "OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none",
      // ...refuse more ranks than cores...
      "OMPI_MCA_rmaps_base_oversubscribe=1",
      fmt::format("PRTE_MCA_rmaps_default_mapping_policy={}:oversubscribe", spreads ? "node" : ""),
      // ...and refuse root, which is the only user on Colab and in many containers.
      "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
      // A dead rank should end the others, and soon.
      "OMPI_MCA_odls_base_sigkill_timeout=0", "SLURM_KILL_BAD_EXIT=1"};
  if (spreads) settings.emplace_back("OMPI_MCA_rmaps_base_mapping_policy=node");
  if (is_lone_node_without_srun()) {
    // Open MPI would call srun for a node whose name in Slurm is not its host's name.
    settings.insert(settings.end(), {"OMPI_MCA_ras=^slurm", "OMPI_MCA_plm=^slurm",
                                     "PRTE_MCA_ras=^slurm", "PRTE_MCA_plm=^slurm"});
  }
  std::erase_if(settings, [](const std::string& setting) {
    return std::getenv(split(setting, '=').front().c_str()) != nullptr;
  });
  // Only srun gives each rank cores of its own. Elsewhere OpenMP would pin them all to the first.
  if (std::filesystem::path(program).filename() != "srun")
    settings.emplace_back("OMP_PROC_BIND=false");
  return settings;
}

}  // namespace ksweep
