// What is right and wrong with this machine for running ksweep.
#pragma once

#include <string>
#include <vector>

#include "core/machine.hpp"
#include "core/value.hpp"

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

struct Installation {
  std::string version;
  TextList architectures;
  TextList plugin_folders;
  std::string database;
};

// Everything, ending with a small kernel on each device.
Diagnosis diagnose(const Installation& installation);

// `built_for` lists the architectures of this build, as "75" or "90a-real"; none without CUDA.
Diagnosis diagnose_gpus(const Machine& machine, const TextList& built_for, bool on_colab);

}  // namespace ksweep
