// Copies between the host's ordinary memory and a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "device/device.hpp"

namespace ksweep {

// Comes after the stream's work, and returns when it is done. Throws DeviceError.
void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
              GpuStream gpu);

}  // namespace ksweep
