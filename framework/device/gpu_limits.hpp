// What a GPU can do at best.
#pragma once

#include "device/device.hpp"

namespace ksweep {

// The GPU must be the current one. The rate is 0 if it cannot be found.
Limit find_gpu_limit(Resource resource, GpuStream gpu);

}  // namespace ksweep
