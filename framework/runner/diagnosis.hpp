// What is right and wrong with this machine for running ksweep.
#pragma once

#include <string>
#include <vector>

#include "core/machine.hpp"
#include "core/value.hpp"
#include "support/toolkits.hpp"

namespace ksweep {

struct Finding {
  // A note limits what can be done here; a fault makes campaigns fail.
  enum class Level { ok, note, fault };

  Level level;
  std::string topic;
  std::string detail;
  std::string remedy;
};

using Diagnosis = std::vector<Finding>;

// `built_for` lists the architectures of this build, as "75" or "90a-real"; none without CUDA.
Diagnosis diagnose_gpus(const Machine& machine, const TextList& built_for, bool on_colab);
Diagnosis diagnose_toolkits(const std::vector<CudaToolkit>& toolkits, const Machine& machine);
Diagnosis diagnose_profilers();
Diagnosis diagnose_mpi(const Machine& machine);
Diagnosis diagnose_database(const std::string& path);
// Runs a small bundled kernel on the device, through a ksweep of its own.
Finding try_device(const DeviceInfo& device);

}  // namespace ksweep
