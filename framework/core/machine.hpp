// The devices of this machine.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ksweep {

struct DeviceInfo {
  std::string label;  // "cpu" or "cuda:0"
  int ordinal = -1;   // CUDA's; -1 for the CPU
  std::string model;
  std::string uuid;
  std::string architecture;
  unsigned processors = 0;  // multiprocessors, or the cores that this process may use
  std::uint64_t memory_bytes = 0;
  std::vector<int> members;   // the ordinals in "cuda:0+cuda:1"; empty for a single device
  unsigned busy_percent = 0;  // of the moment when a GPU was described

  bool is_gpu() const { return ordinal >= 0; }
  std::vector<int> ordinals() const {
    return is_gpu() && members.empty() ? std::vector{ordinal} : members;
  }
};

struct Machine {
  std::string host;
  std::string system;
  std::string driver;
  DeviceInfo cpu;
  std::vector<DeviceInfo> gpus;
  std::string why_no_gpu;
  std::string why_no_ranks;  // empty if a trial can have several
  unsigned nodes = 1;        // that ranks are spread over
};

}  // namespace ksweep
