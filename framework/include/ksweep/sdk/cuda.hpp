// CUDA errors and device memory. KSWEEP_CUDA must be the same in every file of a plugin;
// ksweep_add_plugin sees to that.
#pragma once

#if defined(__CUDACC__) && !defined(KSWEEP_CUDA)
#define KSWEEP_CUDA 1
#endif

#ifdef KSWEEP_CUDA

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "failure.hpp"

namespace ksweep {

// Ends the trial, with the fitting status, unless `result` is cudaSuccess.
inline void check_cuda(cudaError_t result, const char* doing = "a CUDA call") {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next trial would be blamed
  const char* reason = cudaGetErrorString(result);
  switch (result) {
    case cudaErrorMemoryAllocation:
      out_of_memory(doing, " failed: ", reason);
    case cudaErrorLaunchOutOfResources:
    case cudaErrorCooperativeLaunchTooLarge:
      skip(doing, " failed: ", reason);
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      fail(doing, " failed: ", reason,
           "; build the plugin for this GPU (`ksweep devices` shows its architecture)");
    default:
      fail(doing, " failed: ", reason);
  }
}

namespace detail {

// While this is set, DeviceArrays come from the pool and go back to it in the stream's order.
struct PoolInUse {
  cudaMemPool_t pool = nullptr;
  cudaStream_t stream = nullptr;
};
inline PoolInUse& pool_in_use() {
  thread_local PoolInUse in_use;
  return in_use;
}

}  // namespace detail

// Owns `count` elements, not initialised, on the current GPU.
template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(std::size_t count) : count_(count) {
    if (count == 0) return;
    void* memory = nullptr;
    const auto [pool, stream] = detail::pool_in_use();
    const cudaError_t result = count > SIZE_MAX / sizeof(T) ? cudaErrorMemoryAllocation
                               : pool != nullptr
                                   ? cudaMallocFromPoolAsync(&memory, bytes(), pool, stream)
                                   : cudaMalloc(&memory, bytes());
    if (result == cudaErrorMemoryAllocation) report_shortage();
    check_cuda(result, "allocating GPU memory");
    memory_ = {static_cast<T*>(memory), Free{pool}};
  }

  T* data() const { return memory_.get(); }
  std::size_t size() const { return memory_ ? count_ : 0; }
  std::size_t bytes() const { return count_ * sizeof(T); }

 private:
  struct Free {
    cudaMemPool_t pool;

    void operator()(T* memory) const {
      if (pool != nullptr && pool == detail::pool_in_use().pool) {
        cudaFreeAsync(memory, detail::pool_in_use().stream);
        return;
      }
      // cudaFree waits by itself only for memory that is of no pool.
      if (pool != nullptr) cudaDeviceSynchronize();
      cudaFree(memory);
    }
  };

  [[noreturn]] void report_shortage() const {
    cudaGetLastError();
    std::size_t free = 0;
    std::size_t total = 0;
    cudaMemGetInfo(&free, &total);
    out_of_memory("cannot allocate ", count_ / 1000000 * sizeof(T), " MB on the GPU; ",
                  free / 1000000, " of ", total / 1000000, " MB are free");
  }

  std::unique_ptr<T, Free> memory_;
  std::size_t count_ = 0;
};

}  // namespace ksweep

#endif  // KSWEEP_CUDA
