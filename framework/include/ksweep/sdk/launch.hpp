// Launch geometry, and what a kernel's resources allow.
#pragma once

#include <ksweep/abi.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cuda.hpp"

namespace ksweep {

// A block or a grid. Shape{} is "not set"; Shape{256} and Shape{16, 16} mean what they do in CUDA.
struct Shape {
  unsigned x = 0, y = 1, z = 1;

  constexpr Shape(unsigned x = 0, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr bool is_set() const { return x != 0; }
  constexpr std::size_t volume() const { return std::size_t{x} * y * z; }
  constexpr ksweep_shape raw() const { return is_set() ? ksweep_shape{x, y, z} : ksweep_shape{}; }
#ifdef KSWEEP_CUDA
  operator dim3() const { return {x, y, z}; }
#endif
};

// Departures from a plain Run::launch.
struct Launch {
  Shape grid;   // not set: the trial's grid, or else as many blocks as the GPU holds at once
  Shape block;  // not set: the trial's block. Setting it marks the kernel as a helper.
  std::size_t shared_bytes = 0;  // dynamic shared memory; more than 48 KB is arranged for
  bool cooperative = false;      // for cooperative_groups::this_grid().sync()
};

namespace detail {

// One kernel at one block size. Asking CUDA takes microseconds, so a trial keeps the answers.
struct Fit {
  const void* kernel;
  std::size_t threads;
  std::size_t dynamic_shared_bytes;
  unsigned resident_blocks;
  unsigned registers;
  unsigned shared_bytes;
  double occupancy;
};

#ifdef KSWEEP_CUDA

inline int gpu_attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, attribute, ordinal));
  return value;
}

// Skips the trial if the kernel cannot run with this block.
inline Fit measure_fit(const void* kernel, std::size_t threads, std::size_t dynamic, int ordinal) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "loading the kernel");
  if (threads > static_cast<std::size_t>(attributes.maxThreadsPerBlock)) {
    skip("the kernel's ", attributes.numRegs, " registers a thread, or its launch bounds, allow ",
         attributes.maxThreadsPerBlock, " threads a block, not ", threads);
  }
  const std::size_t shared = attributes.sharedSizeBytes + dynamic;
  const int shared_limit = gpu_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal);
  if (shared > static_cast<std::size_t>(shared_limit)) {
    skip("a block needs ", shared, " bytes of shared memory; this GPU allows ", shared_limit);
  }
  if (dynamic > static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) {
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(dynamic)));
  }
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel,
                                                           static_cast<int>(threads), dynamic));
  if (blocks == 0) skip("a block of ", threads, " threads does not fit on a multiprocessor");
  const double warp_slots = gpu_attribute(cudaDevAttrMaxThreadsPerMultiProcessor, ordinal) / 32.0;
  const std::size_t warps = blocks * ((threads + 31) / 32);
  return {kernel,
          threads,
          dynamic,
          static_cast<unsigned>(blocks * gpu_attribute(cudaDevAttrMultiProcessorCount, ordinal)),
          static_cast<unsigned>(attributes.numRegs),
          static_cast<unsigned>(shared),
          static_cast<double>(warps) / warp_slots};
}

inline Fit find_fit(std::vector<Fit>& known, const void* kernel, std::size_t threads,
                    std::size_t dynamic, int ordinal) {
  for (const Fit& fit : known) {
    if (fit.kernel == kernel && fit.threads == threads && fit.dynamic_shared_bytes == dynamic) {
      return fit;
    }
  }
  return known.emplace_back(measure_fit(kernel, threads, dynamic, ordinal));
}

#endif  // KSWEEP_CUDA

}  // namespace detail
}  // namespace ksweep
