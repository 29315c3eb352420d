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
Timing await_events(cudaEvent_t start, cudaEvent_t stop, Device& device, const TimerSetup& setup);

// Makes a GPU the thread's current one for its own life. A plugin's runtime shares that choice, and
// the host is called in the midst of its work.
class CurrentGpu {
 public:
  explicit CurrentGpu(int ordinal) {
    cudaGetDevice(&earlier_);
    if (ordinal != earlier_) check(cudaSetDevice(ordinal), "selecting the GPU");
  }
  ~CurrentGpu() { cudaSetDevice(earlier_); }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;

 private:
  int earlier_ = 0;
};

// Of the current GPU.
double free_gpu_bytes();

DeviceInfo describe_gpu(int ordinal);
std::unique_ptr<Device> open_gpu(int ordinal);

}  // namespace ksweep
