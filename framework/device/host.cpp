#include "device/host.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "support/text.hpp"

namespace ksweep {
namespace {

// The rest of the first line of the form "name : rest".
std::string field(const char* path, std::string_view name) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    const std::string_view view = line;
    if (colon != std::string::npos && trim(view.substr(0, colon)) == name) {
      return std::string(trim(view.substr(colon + 1)));
    }
  }
  return "";
}

double meminfo_bytes(std::string_view name) {
  return std::strtod(field("/proc/meminfo", name).c_str(), nullptr) * 1024;
}

// In cores; 0 if there is none.
double cpu_quota() {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : 0;
}

std::string cpu_model(const utsname& system) {
  std::string model = field("/proc/cpuinfo", "model name");
  if (!model.empty() && model != "unknown") return model;
  // Arm processors and some sandboxes give only numbers.
  std::string number = field("/proc/cpuinfo", "CPU part");
  if (number.empty()) number = field("/proc/cpuinfo", "model");
  return fmt::format("{} model {}", &system.machine[0], number);
}

}  // namespace

Machine describe_host() {
  utsname system{};
  uname(&system);
  const char* nodes = std::getenv("SLURM_JOB_NUM_NODES");
  return {.host = system.nodename,
          .system = fmt::format("{} {}", &system.sysname[0], &system.release[0]),
          .cpu = {.label = "cpu",
                  .model = cpu_model(system),
                  .architecture = system.machine,
                  .processors = usable_cores(),
                  .memory_bytes = static_cast<std::uint64_t>(meminfo_bytes("MemTotal"))},
          .nodes = nodes != nullptr
                       ? static_cast<unsigned>(std::max(std::strtol(nodes, nullptr, 10), 1L))
                       : 1};
}

std::string host_name() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

unsigned usable_cores() {
  // With OMP_PROC_BIND, OpenMP narrows this process's affinity before main; the parent's is whole.
  static const unsigned cores = [] {
    cpu_set_t allowed;
    unsigned count = sched_getaffinity(getppid(), sizeof allowed, &allowed) == 0
                         ? CPU_COUNT(&allowed)
                         : std::thread::hardware_concurrency();
    if (const double quota = cpu_quota(); quota > 0) {
      count = std::min(count, static_cast<unsigned>(std::ceil(quota)));
    }
    return std::max(count, 1U);
  }();
  return cores;
}

std::size_t largest_cache_bytes() {
  std::size_t largest = 0;
  for (int index = 0; index < 5; ++index) {
    std::size_t kilobytes = 0;
    std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index)) >>
        kilobytes;
    largest = std::max(largest, kilobytes * 1024);
  }
  return largest != 0 ? largest : std::size_t{32} << 20;
}

}  // namespace ksweep
