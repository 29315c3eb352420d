#include <cstdint>

#include "device/gate.hpp"

namespace ksweep {
namespace {

// Gated code that waits for the GPU would wait for ever.
constexpr std::uint64_t patience_ns = 100'000'000;

__device__ std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void ksweep_gate(volatile GateFlags* flags) {
  const std::uint64_t deadline = now_ns() + patience_ns;
  while (flags->open == 0) {
    if (now_ns() > deadline) {
      flags->expired = 1;
      return;
    }
  }
}

}  // namespace

cudaError_t enqueue_gate(volatile GateFlags* flags_on_gpu, cudaStream_t stream) {
  void* argument = static_cast<void*>(&flags_on_gpu);
  return cudaLaunchKernel(ksweep_gate, 1, 1, &argument, 0, stream);
}

}  // namespace ksweep
