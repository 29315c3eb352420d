#include "device/cuda_support.hpp"
#include "device/gpu_flush.hpp"

namespace ksweep {
namespace {

constexpr const char* flushing = "flushing the L2 cache";
constexpr unsigned threads = 256;

// The words are zeros, which the compiler cannot know.
__global__ void ksweep_read_zeros(uint4* words, unsigned count) {
  const unsigned i = blockIdx.x * threads + threadIdx.x;
  if (i >= count) return;
  const uint4 word = words[i];
  if ((word.x | word.y | word.z | word.w) != 0) words[i] = {};
}

}  // namespace

L2Flush::L2Flush(int ordinal, cudaStream_t stream) : stream_(stream) {
  check(cudaDeviceGetAttribute(&bytes_, cudaDevAttrL2CacheSize, ordinal), flushing);
  check(cudaDeviceGetAttribute(&persisting_bytes_, cudaDevAttrMaxPersistingL2CacheSize, ordinal),
        flushing);
  check(cudaMalloc(&written_, std::size_t{2} * bytes_), flushing);
  read_ = written_ + bytes_;
  check(cudaMemsetAsync(read_, 0, bytes_, stream_), flushing);
}

void L2Flush::overwrite() {
  // Lines that a kernel has marked to be evicted last would outlast any filling.
  if (persisting_bytes_ > 0) check(cudaCtxResetPersistingL2Cache(), flushing);
  check(cudaMemsetAsync(written_, 0, bytes_, stream_), flushing);
}

void L2Flush::write_back() {
  const auto count = static_cast<unsigned>(bytes_ / sizeof(uint4));
  ksweep_read_zeros<<<(count + threads - 1) / threads, threads, 0, stream_>>>(
      reinterpret_cast<uint4*>(read_), count);
  check(cudaGetLastError(), flushing);
}

}  // namespace ksweep
