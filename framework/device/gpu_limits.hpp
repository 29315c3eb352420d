// What the current GPU does at best, measured in a few milliseconds. 0 if it cannot be measured.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace ksweep {

// Bytes read plus written a second, by a copy that is far larger than the cache.
double measure_copy_rate(cudaStream_t stream, std::size_t cache_bytes);
// Fused multiply-adds a second.
double measure_fp64_rate(cudaStream_t stream, int ordinal);

}  // namespace ksweep
