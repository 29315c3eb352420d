// Copies between the host's ordinary memory and a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include "device/device.hpp"

namespace ksweep {

// Sets up what a copy of this size needs, so that the copy can be timed without it.
void prepare_transfer(std::size_t bytes, int ordinal);

// Comes after the stream's work, and returns when it is done. Throws DeviceError.
void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
              GpuStream gpu);

}  // namespace ksweep
