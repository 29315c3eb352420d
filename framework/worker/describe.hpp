// Turns a plugin's descriptor into plain data.
#pragma once

#include "core/catalog.hpp"
#include "worker/plugin_file.hpp"

namespace ksweep {

// Throws StepFailed if the descriptor breaks the ABI's rules.
PluginInfo describe(const PluginFile& file);

}  // namespace ksweep
