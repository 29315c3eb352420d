#include <algorithm>

#include "compare.hpp"

namespace ksweep::source {
namespace {

__device__ Bits load(const void* array, std::size_t i, unsigned bytes) {
  if (bytes == 1) return static_cast<const std::uint8_t*>(array)[i];
  if (bytes == 2) return static_cast<const std::uint16_t*>(array)[i];
  if (bytes == 4) return static_cast<const std::uint32_t*>(array)[i];
  return static_cast<const std::uint64_t*>(array)[i];
}

// NaN, which is also the poison, matches nothing.
__device__ bool matches(const Comparison& how, Bits actual, Bits expected) {
  if (!how.type.is_real()) return actual == expected;
  const double answer = decode_real(how.type, actual);
  const double right = decode_real(how.type, expected);
  return answer == right ||
         (isfinite(right) && fabs(answer - right) <= how.absolute + how.relative * fabs(right));
}

__global__ void compare(Comparison how, Mismatches* result) {
  Mismatches own{};
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < how.count; i += stride) {
    const Bits expected =
        how.expected != nullptr ? load(how.expected, i, how.type.bytes) : how.constant;
    if (matches(how, load(how.actual, i, how.type.bytes), expected)) continue;
    if (own.count++ == 0) own.inverted_first = ~i;
    own.last = i;
  }
  if (own.count == 0) return;
  atomicAdd(&result->count, own.count);
  atomicMax(&result->inverted_first, own.inverted_first);
  atomicMax(&result->last, own.last);
}

}  // namespace

void enqueue_comparison(const Comparison& comparison, Mismatches* result, cudaStream_t stream) {
  const auto blocks =
      static_cast<unsigned>(std::min<std::size_t>(comparison.count / 256 + 1, 2048));
  compare<<<blocks, 256, 0, stream>>>(comparison, result);
}

}  // namespace ksweep::source
