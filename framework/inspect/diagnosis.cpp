#include "inspect/diagnosis.hpp"

#include <fmt/core.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "core/errors.hpp"
#include "runner/discovery.hpp"
#include "runner/launcher.hpp"
#include "runner/machine_lock.hpp"
#include "runner/worker_process.hpp"
#include "store/database.hpp"
#include "store/file_system.hpp"
#include "support/capture.hpp"
#include "support/temporary_folder.hpp"
#include "support/text.hpp"
#include "support/toolkits.hpp"

namespace ksweep {
namespace {

namespace fs = std::filesystem;
using enum Finding::Level;

constexpr double little_space_bytes = 100e6;

// The number that follows `marker`; 0 if there is none.
long number_after(const std::string& text, const std::string& marker) {
  const std::size_t place = text.find(marker);
  return place == std::string::npos
             ? 0
             : std::strtol(text.c_str() + place + marker.size(), nullptr, 10);
}

// Machine code runs within its major version. PTX runs on anything newer, after a compilation.
// A desktop keeps its GPU busy for a few percent of the time.
bool is_busy(const DeviceInfo& gpu) { return gpu.busy_percent >= 25; }

Finding match_architecture(const DeviceInfo& gpu, const TextList& built_for) {
  const long own = number_after(gpu.architecture, "sm_");
  bool has_ptx = false;
  for (const std::string& target : built_for) {
    const long built = number_after(target, "");
    // "native" and "all" name no number; the trial run will tell.
    if (built == 0 || (built <= own && built / 10 == own / 10 && !target.ends_with("-virtual"))) {
      return {ok, "architecture",
              fmt::format("{} is {}, which this build has code for", gpu.label, gpu.architecture)};
    }
    has_ptx = has_ptx || (built <= own && !target.ends_with("-real"));
  }
  return {has_ptx ? note : fault, "architecture",
          fmt::format("{} is {}, and this build is for sm_{}, so {}", gpu.label, gpu.architecture,
                      join(built_for, ", sm_"),
                      has_ptx ? "kernels are compiled as they load, and may be slower"
                              : "no kernel can run"),
          fmt::format("build again with -DKSWEEP_CUDA_ARCH={}", own)};
}

Diagnosis diagnose_toolkits(const std::vector<CudaToolkit>& toolkits, const Machine& machine) {
  if (toolkits.empty()) {
    return {{note, "toolkit", "no nvcc was found, so new plugins get only their CPU variants",
             "install CUDA 12 or 13 (conda-forge's cuda-nvcc needs no root), or load its module"}};
  }
  const long driver_major = number_after(machine.driver, "CUDA ");
  Diagnosis findings;
  for (const CudaToolkit& toolkit : toolkits) {
    const bool is_active = findings.empty();
    const long major = number_after(toolkit.version, "");
    const std::string flaw = major == 0   ? "; its nvcc does not run"
                             : major < 12 ? "; too old for C++20"
                             : driver_major != 0 && major > driver_major
                                 ? "; too new for the driver"
                                 : "";
    Finding finding{is_active && !flaw.empty() ? note : ok, "toolkit",
                    fmt::format("CUDA {} in {}{}{}", toolkit.version, toolkit.folder,
                                is_active ? " (active)" : "", flaw)};
    if (finding.level == note) finding.remedy = "select or install another toolkit";
    if (!is_active && flaw.empty()) {
      finding.remedy = fmt::format(
          "to select it: export PATH={}:\"$PATH\" CUDACXX={}; then use a new build folder",
          shell_word(toolkit.folder), shell_word(toolkit.folder + "/nvcc"));
    }
    findings.push_back(finding);
  }
  return findings;
}

Diagnosis diagnose_profilers() {
  Diagnosis findings;
  for (const auto& [tool, product] : {std::pair("ncu", "Compute"), std::pair("nsys", "Systems")}) {
    const std::optional<std::string> path = find_cuda_tool(tool);
    findings.push_back(
        path ? Finding{ok, "profiler", *path}
             : Finding{note, "profiler", fmt::format("{} was not found", tool),
                       fmt::format("install Nsight {} if you want `ksweep profile --tool {}`",
                                   product, tool)});
  }
  return findings;
}

Diagnosis diagnose_mpi(const Machine& machine) {
  try {
    if (!machine.why_no_ranks.empty()) throw UsageError(machine.why_no_ranks);
    return {{ok, "mpi", "ranks are started by " + launcher_name(find_launcher())}};
  } catch (const UsageError& obstacle) {
    return {{note, "mpi", "a trial can have only one rank", obstacle.what()}};
  }
}

Diagnosis diagnose_database(const std::string& path) {
  bool exists = false;
  try {
    exists = database_exists(path);
    if (exists) open_for_reading(path).integer("SELECT count(*) FROM campaigns");
  } catch (const UsageError& refusal) {
    return {{fault, "database", refusal.what()}};
  }
  std::error_code ignored;
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  struct statfs system{};
  if (!fs::is_directory(folder, ignored) || access(folder.c_str(), W_OK) != 0 ||
      (exists && access(path.c_str(), W_OK) != 0) || statfs(folder.c_str(), &system) != 0) {
    return {{fault, "database", path + " cannot be written",
             "name another place with --db or KSWEEP_DB"}};
  }
  if (const std::string why = why_no_locks(path); !why.empty()) return {{fault, "database", why}};
  const double free_bytes =
      static_cast<double>(system.f_bavail) * static_cast<double>(system.f_bsize);
  Diagnosis findings{
      {free_bytes < little_space_bytes ? note : ok, "database",
       fmt::format("{} {}, with {:.1f} GB free", path, exists ? "is ksweep's" : "can be created",
                   free_bytes / 1e9),
       free_bytes < little_space_bytes ? "free some space before a long campaign" : ""}};
  if (is_shared_file_system(system.f_type)) {
    findings.push_back({note, "database",
                        "it is on a network file system, where locks are unreliable",
                        "give each job its own file with --db, and `ksweep merge` them"});
  }
  return findings;
}

// Runs a small bundled kernel on the device, through a ksweep of its own.
Finding try_device(const DeviceInfo& device) {
  const TemporaryFolder scratch("doctor");
  const Captured run =
      capture({"env", no_locks_setting, program_directory() / "ksweep", "run", "--kernel",
               "vector_add", "--variant", "default", "--set", "n=1000", "--device", device.label,
               "--samples", "1", "--timeout", "60s", "--quiet", "--db", scratch.file("trial.db")},
              Errors::captured);
  if (run.status == 0)
    return {ok, "trial", "a small kernel ran and was verified on " + device.label};
  TextList lines = split(run.output, '\n');
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with("ksweep: warning:"); });
  return {fault, "trial",
          fmt::format("a small kernel failed on {}: {}", device.label, lines.front()),
          "mend the faults above, or build ksweep again on this machine"};
}

Diagnosis diagnose_plugins(const TextList& folders) {
  TextList warnings;
  const Catalog catalog = PluginInspector().find_plugins(folders, warnings);
  Diagnosis findings{{Finding::Level::ok, "plugins", plural(catalog.size(), "plugin") + " loaded"}};
  if (catalog.empty()) {
    findings = {{Finding::Level::fault, "plugins", "none was found",
                 "install ksweep whole, or use --plugin-dir"}};
  }
  for (const std::string& warning : warnings) {
    findings.push_back(
        {Finding::Level::fault, "plugins", warning, "mend that file, or move it away"});
  }
  return findings;
}

}  // namespace

Diagnosis diagnose_gpus(const Machine& machine, const TextList& built_for, bool on_colab) {
  if (machine.gpus.empty()) {
    return {
        {note, "gpu", "none: " + machine.why_no_gpu,
         on_colab
             ? "change the runtime type: Runtime > Change runtime type > a GPU, then build again"
             : "CPU variants still run"}};
  }
  Diagnosis findings{{ok, "driver", machine.driver}};
  for (const DeviceInfo& gpu : machine.gpus) {
    findings.push_back({ok, "gpu", fmt::format("{} is {}", gpu.label, gpu.model)});
    findings.push_back(match_architecture(gpu, built_for));
    if (is_busy(gpu)) {
      findings.push_back(
          {fault, "gpu",
           fmt::format(
               "{} is busy {}% of the time with other work, so no trial on it would be ranked",
               gpu.label, gpu.busy_percent),
           "let that end, or choose another GPU; `nvidia-smi` lists its processes"});
    }
  }
  return findings;
}

Diagnosis diagnose(const Installation& installation) {
  const Machine machine = survey_machine(true).machine;
  const bool on_colab =
      std::getenv("COLAB_RELEASE_TAG") != nullptr || std::getenv("COLAB_GPU") != nullptr;
  Diagnosis findings{{Finding::Level::ok, "ksweep", installation.version}};
  for (const Diagnosis& part :
       {diagnose_gpus(machine, installation.architectures, on_colab),
        diagnose_toolkits(find_toolkits(), machine), diagnose_plugins(installation.plugin_folders),
        diagnose_profilers(), diagnose_mpi(machine), diagnose_database(installation.database)}) {
    findings.insert(findings.end(), part.begin(), part.end());
  }
  findings.push_back(try_device(machine.cpu));
  for (const DeviceInfo& gpu : machine.gpus) {
    if (!is_busy(gpu)) findings.push_back(try_device(gpu));
  }
  return findings;
}

}  // namespace ksweep
