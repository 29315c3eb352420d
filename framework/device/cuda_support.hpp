// What the files that use the CUDA runtime share.
#pragma once

#include <cuda_runtime_api.h>

#include "device/device.hpp"

namespace ksweep {

// Throws DeviceError unless `result` is cudaSuccess.
void check(cudaError_t result, const char* doing);

// Whole nanoseconds, without the digits that widening a float would invent.
double ms_between(cudaEvent_t start, cudaEvent_t stop);
// Waits for `stop`, and doubts the time if `device` goes on working after it.
Timing await_events(cudaEvent_t start, cudaEvent_t stop, Device& device);

DeviceInfo describe_gpu(int ordinal);
std::unique_ptr<Device> open_gpu(int ordinal);

}  // namespace ksweep
