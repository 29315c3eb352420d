// A loaded plugin. It is never unloaded, since its threads and CUDA state may outlive any call.
#pragma once

#include <ksweep/abi.h>

#include <string>

#include "worker/script.hpp"

namespace ksweep {

struct PluginFile {
  std::string path;
  std::string hash;
  ksweep_plugin descriptor;
  const Script* script = nullptr;  // null for a library
};

// Loads the file on first use. Throws StepFailed with the reason why it is no usable plugin.
const PluginFile& load_plugin(const std::string& path);

}  // namespace ksweep
