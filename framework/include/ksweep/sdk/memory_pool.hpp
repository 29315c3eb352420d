// GPU memory that a problem's preparations take and give back without calling the driver.
#pragma once

#include "problem_state.hpp"

#ifdef KSWEEP_CUDA

namespace ksweep::detail {

// Null where the GPU has no pools. It keeps up to an eighth of the memory while that is unused.
inline std::shared_ptr<void> make_pool(int ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  cudaMemPool_t pool = nullptr;
  if (cudaMemPoolCreate(&pool, &properties) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  std::shared_ptr<void> owned(pool, cudaMemPoolDestroy);
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total));
  std::uint64_t kept = total / 8;
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept));
  return owned;
}

// For as long as it lives, DeviceArrays come from the problem's pool for the context's GPU.
class PooledAllocation {
 public:
  PooledAllocation(const Context& context, ProblemState& state) {
    const int ordinal = gpu_ordinal(context);
    if (!state.pools.contains(ordinal)) state.pools[ordinal] = make_pool(ordinal);
    pool_in_use() = {static_cast<cudaMemPool_t>(state.pools[ordinal].get()), gpu_stream(context)};
  }
  ~PooledAllocation() { pool_in_use() = {}; }
  PooledAllocation(const PooledAllocation&) = delete;
  PooledAllocation& operator=(const PooledAllocation&) = delete;
};

}  // namespace ksweep::detail

#endif  // KSWEEP_CUDA
