// The driver stages pageable memory on one thread, which is several times slower than the link. So
// for a large copy several threads each pass pieces through two pinned buffers of their own.
#include "device/transfer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <utility>

#include "device/cuda_support.hpp"
#include "device/host.hpp"
#include "device/pinning.hpp"

namespace ksweep {
namespace {

constexpr std::size_t piece_bytes = std::size_t{2} << 20;
constexpr unsigned most_threads = 8;
// Pinning the buffers takes longer than a plain copy of less.
constexpr std::size_t least_staged_bytes = std::size_t{32} << 20;

struct Buffer {
  std::byte* pinned = nullptr;
  cudaStream_t stream = nullptr;
};

using BufferPair = std::array<Buffer, 2>;

// For the current GPU. They last as long as the worker.
const std::vector<BufferPair>& buffers_for(int ordinal) {
  static std::map<int, std::vector<BufferPair>> known;
  if (known.contains(ordinal)) return known[ordinal];
  std::vector<BufferPair> pairs(std::min(most_threads, usable_cores()));
  void* pinned = nullptr;
  check(cudaMallocHost(&pinned, 2 * pairs.size() * piece_bytes), "pinning host memory");
  for (auto* next = static_cast<std::byte*>(pinned); BufferPair & pair : pairs) {
    for (Buffer& buffer : pair) {
      buffer.pinned = std::exchange(next, next + piece_bytes);
      check(cudaStreamCreateWithFlags(&buffer.stream, cudaStreamNonBlocking), "making a stream");
    }
  }
  return known[ordinal] = pairs;
}

// One thread's range. While one buffer crosses the link, the thread fills or empties the other.
cudaError_t pass_through(const BufferPair& pair, std::byte* to, const std::byte* from,
                         std::size_t bytes, cudaMemcpyKind direction) {
  const std::size_t pieces = (bytes + piece_bytes - 1) / piece_bytes;
  const auto size_of = [&](std::size_t i) {
    return std::min(piece_bytes, bytes - i * piece_bytes);
  };
  const bool is_upload = direction == cudaMemcpyHostToDevice;
  cudaError_t result = cudaSuccess;
  for (std::size_t i = 0; i < pieces + 2 && result == cudaSuccess; ++i) {
    const Buffer& buffer = pair.at(i % 2);
    result = cudaStreamSynchronize(buffer.stream);
    if (!is_upload && i >= 2)
      std::memcpy(to + (i - 2) * piece_bytes, buffer.pinned, size_of(i - 2));
    if (i >= pieces || result != cudaSuccess) continue;
    const std::size_t offset = i * piece_bytes;
    if (is_upload) std::memcpy(buffer.pinned, from + offset, size_of(i));
    result = cudaMemcpyAsync(is_upload ? to + offset : buffer.pinned,
                             is_upload ? buffer.pinned : from + offset, size_of(i), direction,
                             buffer.stream);
  }
  return result;
}

}  // namespace

void prepare_transfer(std::size_t bytes, int ordinal) {
  const CurrentGpu current(ordinal);
  if (bytes >= least_staged_bytes) buffers_for(ordinal);
}

void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction,
              GpuStream gpu) {
  const CurrentGpu current(gpu.ordinal);
  auto* stream = static_cast<cudaStream_t>(gpu.stream);
  const bool is_staged = bytes >= least_staged_bytes;
  if (!is_staged) check(cudaMemcpyAsync(to, from, bytes, direction, stream), "copying an array");
  check(cudaStreamSynchronize(stream), "the GPU stopped");
  if (!is_staged) return;

  const std::vector<BufferPair>& pairs = buffers_for(gpu.ordinal);
  const std::size_t share = (bytes / pairs.size() / 4096 + 1) * 4096;
  std::vector<cudaError_t> results(pairs.size());
  const PinnedFirstThread pinned;  // or it may share a core with one of the others
#pragma omp parallel for num_threads(pairs.size())
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    cudaSetDevice(gpu.ordinal);
    results[i] = pass_through(pairs[i], static_cast<std::byte*>(to) + i * share,
                              static_cast<const std::byte*>(from) + i * share,
                              std::min(share, bytes - i * share), direction);
  }
  for (const cudaError_t result : results) check(result, "copying an array");
}

}  // namespace ksweep
