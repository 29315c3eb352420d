#pragma once

#include <cstdint>

namespace ksweep {

// It goes on while another process has the GPU.
__device__ inline std::uint64_t now_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

}  // namespace ksweep
