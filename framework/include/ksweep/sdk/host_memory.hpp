// Host allocations that fail with a message.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <memory>
#include <string>

#include "failure.hpp"

namespace ksweep {

namespace detail {

// The number after the word `name` in a file, or else `fallback`. With no name, its first number.
inline double number_in(const std::string& path, const std::string& name, double fallback) {
  std::ifstream file(path);
  for (std::string word; word != name && file >> word;) {
  }
  double number = 0;
  return file >> number ? number : fallback;
}

// What Slurm's --mem or a container leaves. Cached files do not count, since they give way.
inline double bytes_left_in_control_groups() {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  double left = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_unified = line.starts_with("0::");
    const bool limits_memory = is_unified || line.find(":memory:") != std::string::npos;
    if (!limits_memory || line.find('/') == std::string::npos) continue;
    // A limit may be on any group above this process's own.
    for (std::string group = line.substr(line.find('/')) + '/'; !group.empty();
         group.erase(group.size() > 1 ? group.rfind('/', group.size() - 2) + 1 : 0)) {
      const std::string folder = (is_unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") + group;
      const double limit =
          number_in(folder + (is_unified ? "memory.max" : "memory.limit_in_bytes"), "", unlimited);
      left = std::min(
          left, limit - number_in(folder + "memory.stat", is_unified ? "anon" : "total_rss", 0));
    }
  }
  return left;
}

// What the job's grant leaves. Some sites have no control group for it, and kill a job that is
// seen to use more.
inline double bytes_left_in_slurm_job() {
  const auto variable = [](const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::strtod(text, nullptr) : 0;
  };
  double mebibytes = variable("SLURM_MEM_PER_NODE");
  if (mebibytes == 0) mebibytes = variable("SLURM_MEM_PER_CPU") * variable("SLURM_CPUS_ON_NODE");
  if (mebibytes == 0) mebibytes = variable("SLURM_MEM_PER_GPU") * variable("SLURM_GPUS_ON_NODE");
  // 0 asks for the whole node, and 1 is the size of a node whose memory Slurm was never told.
  if (mebibytes <= 1) return std::numeric_limits<double>::infinity();
  return (mebibytes * 1024 - number_in("/proc/self/status", "RssAnon:", 0)) * 1024;
}

}  // namespace detail

// The bytes that can be used without swapping; infinite where the system does not say.
inline double available_host_bytes() {
  const double kilobytes =
      detail::number_in("/proc/meminfo", "MemAvailable:", std::numeric_limits<double>::infinity());
  return std::max(0.0, std::min({kilobytes * 1024, detail::bytes_left_in_control_groups(),
                                 detail::bytes_left_in_slurm_job()}));
}

// Linux grants allocations that it cannot back, and kills the process later. So ask first.
inline void require_host_memory(double bytes) {
  if (bytes < 1 << 24) return;
  const double available = available_host_bytes();
  if (bytes > available) {
    out_of_memory("cannot allocate ", static_cast<long long>(bytes / 1e6), " MB on the host; ",
                  static_cast<long long>(available / 1e6), " MB are available");
  }
}

// `count` elements, not initialised.
template <class T>
std::unique_ptr<T[]> allocate_on_host(std::size_t count) {
  require_host_memory(static_cast<double>(count) * sizeof(T));
  return std::make_unique_for_overwrite<T[]>(count);
}

}  // namespace ksweep
