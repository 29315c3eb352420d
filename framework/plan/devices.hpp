// The devices axis. Everything here throws InputError.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/machine.hpp"
#include "plan/experiment.hpp"

namespace ksweep {

using Devices = std::vector<const DeviceInfo*>;
// Owns the devices that stand for several GPUs, by their labels.
using GpuGroups = std::map<std::string, DeviceInfo>;

struct DeviceChoice {
  struct Gpus {
    Devices members;
    bool are_apart;  // "gpu" means a trial on each, and "cuda:0+cuda:1" one trial on both
  };

  bool wants_gpu = false;  // even if there is none, as with "all"
  bool wants_cpu = false;
  std::vector<Gpus> gpus;
};

// "cpu", "gpu", "all", "cuda:N" or "cuda:N+cuda:M...".
std::string device_name(const Written& given);

DeviceChoice read_devices(const Axis& devices, const Machine& machine);
// The most that one node gets, if they are spread evenly.
unsigned ranks_on_node(const Machine& machine, unsigned ranks);
// The devices of trials with this many ranks. Several ranks make one trial of "gpu".
Devices gpus_for(const DeviceChoice& choice, unsigned ranks, const Machine& machine,
                 GpuGroups& groups);

// They can be planned for, but nothing can run on them.
std::vector<DeviceInfo> promised_gpus(std::size_t count);
bool is_only_promised(const DeviceInfo& device);

// Looking for GPUs takes a moment, which a CPU-only experiment is spared.
bool may_use_gpus(const Experiment& experiment);

}  // namespace ksweep
