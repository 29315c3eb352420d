// The GPU's own timestamps of kernels, memsets and copies. CUPTI is opened when it is first wanted.
#pragma once

#include <string>

#include "device/device.hpp"

namespace ksweep {

// Returns why it cannot trace; empty if it can. The other calls then need an idle GPU.
std::string start_cupti();

void begin_cupti_trace();
// From the first start to the last end, with a part for each kernel's name.
Timing end_cupti_trace(const std::string& ignored_kernel);
// Tracing slows launches, which the other timers would count.
void pause_cupti();

}  // namespace ksweep
