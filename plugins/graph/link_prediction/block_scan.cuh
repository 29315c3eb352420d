// A prefix sum over a block of any shape.
#pragma once

#include <cstdint>
#include <ksweep/sdk/device.cuh>

namespace ksweep::graph::link_prediction {

struct Scanned {
  std::uint64_t before;  // the sum over the earlier threads
  std::uint64_t total;
};

// The sum up to and including this lane, in a warp that has `lanes` lanes.
__device__ inline std::uint64_t scan_warp(std::uint64_t value, unsigned lanes) {
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const std::uint64_t other = __shfl_up_sync(~0U >> (32 - lanes), value, distance);
    if (thread_in_block() % 32 >= distance) value += other;
  }
  return value;
}

// Every thread must call it.
__device__ inline Scanned scan_block(std::uint64_t value) {
  __shared__ std::uint64_t sums[32];
  const unsigned thread = thread_in_block();
  const unsigned warp = thread / 32;
  const unsigned warps = (threads_per_block() + 31) / 32;
  const unsigned lanes = min(32U, threads_per_block() - warp * 32);
  const std::uint64_t through = scan_warp(value, lanes);
  if (warps == 1) {
    return {through - value,
            __shfl_sync(~0U >> (32 - lanes), through, static_cast<int>(lanes - 1))};
  }
  __syncthreads();  // an earlier call may still be reading the sums
  if (thread % 32 == lanes - 1) sums[warp] = through;
  __syncthreads();
  if (warp == 0) sums[thread] = scan_warp(thread < warps ? sums[thread] : 0, 32);
  __syncthreads();
  return {through - value + (warp == 0 ? 0 : sums[warp - 1]), sums[31]};
}

}  // namespace ksweep::graph::link_prediction
