#include "device/cuda_support.hpp"
#include "device/gate.hpp"
#include "device/gpu_clock.cuh"

namespace ksweep {
namespace {

__global__ void ksweep_gate(volatile GateFlags* flags, std::uint64_t patience_ns) {
  const std::uint64_t deadline = now_ns() + patience_ns;
  while (flags->open == 0) {
    if (now_ns() >= deadline) {
      flags->expired = 1;
      return;
    }
  }
}

}  // namespace

Gate::Gate(cudaStream_t stream) : stream_(stream) {
  void* flags = nullptr;
  check(cudaHostAlloc(&flags, sizeof(GateFlags), cudaHostAllocMapped), "setting up the GPU");
  check(cudaHostGetDevicePointer(&flags_on_gpu_, flags, 0), "setting up the GPU");
  flags_ = static_cast<GateFlags*>(flags);
}

cudaError_t Gate::close(double patience_ms) {
  flags_->open = 0;
  flags_->expired = 0;
  ksweep_gate<<<1, 1, 0, stream_>>>(static_cast<GateFlags*>(flags_on_gpu_),
                                    static_cast<std::uint64_t>(patience_ms * 1e6));
  return cudaGetLastError();
}

}  // namespace ksweep
