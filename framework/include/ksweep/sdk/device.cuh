// Device code that is right for any 1D, 2D or 3D block and grid.
//
// Without nvcc, a kernel that needs only grid_stride still compiles, so its file keeps its CPU
// variants. Other device code goes inside #ifdef __CUDACC__.
#pragma once

#include <cstddef>

#include "cuda.hpp"

#if !defined(__CUDACC__) && !defined(KSWEEP_CUDA)
#define __global__  // NOLINT(bugprone-reserved-identifier)
#define __device__  // NOLINT(bugprone-reserved-identifier)
#define __host__    // NOLINT(bugprone-reserved-identifier)
#endif

namespace ksweep {

#ifdef __CUDACC__

// x runs fastest, as it does when CUDA forms warps.
__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned threads_per_block() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline std::size_t block_in_grid() {
  return (std::size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__device__ inline std::size_t blocks_per_grid() {
  return std::size_t{gridDim.x} * gridDim.y * gridDim.z;
}
__device__ inline std::size_t thread_in_grid() {
  return block_in_grid() * threads_per_block() + thread_in_block();
}
__device__ inline std::size_t threads_per_grid() { return blocks_per_grid() * threads_per_block(); }

// The sum of `value` over the block, in thread 0. Every thread must call it. CUB's reduction needs
// the block's shape at compile time; here the last warp may even be partial, as in 7x3x2.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[32];
  const unsigned thread = thread_in_block();
  const unsigned lane = thread % 32;
  const unsigned lanes = min(32U, threads_per_block() - (thread - lane));
  const unsigned present = ~0U >> (32 - lanes);
  for (unsigned distance = 16; distance > 0; distance /= 2) {
    const T other = __shfl_down_sync(present, value, distance);
    if (lane + distance < lanes) value += other;
  }
  __syncthreads();  // an earlier call may still be reading warp_sums
  if (lane == 0) warp_sums[thread / 32] = value;
  __syncthreads();
  if (thread == 0) {
    for (unsigned warp = 1; warp * 32 < threads_per_block(); ++warp) value += warp_sums[warp];
  }
  return value;
}

#else

inline std::size_t thread_in_grid() { return 0; }
inline std::size_t threads_per_grid() { return 1; }

#endif  // __CUDACC__

// The indices first, first + step, ... below `limit`, for a range-based for.
struct StridedRange {
  std::size_t index, step, limit;

  __device__ StridedRange begin() const { return *this; }
  __device__ std::size_t end() const { return limit; }
  __device__ std::size_t operator*() const { return index; }
  __device__ void operator++() { index += step; }
  __device__ bool operator!=(std::size_t end) const { return index < end; }
};

// This thread's share of the indices below `count`.
__device__ inline StridedRange grid_stride(std::size_t count) {
  return {thread_in_grid(), threads_per_grid(), count};
}

}  // namespace ksweep
