#include <algorithm>

#include "device/gpu_limits.hpp"

namespace ksweep {
namespace {

constexpr int attempts = 5;
constexpr int chains = 8;  // independent ones, to hide the latency
constexpr int steps = 4096;

__global__ void multiply_and_add(double factor, double* never_written) {
  double values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    for (double& value : values) value = fma(value, factor, factor);
  }
  double sum = 0;
  for (const double value : values) sum += value;
  // The compiler cannot know that it is positive, and so keeps the work.
  if (sum < 0) *never_written = sum;
}

// `amount` over the time of the quickest attempt.
template <class Enqueue>
double best_rate(double amount, cudaStream_t stream, Enqueue enqueue) {
  cudaEvent_t marks[attempts + 1] = {};
  bool is_sound = true;
  for (cudaEvent_t& mark : marks) {
    is_sound = is_sound && cudaEventCreate(&mark) == cudaSuccess && enqueue() == cudaSuccess &&
               cudaEventRecord(mark, stream) == cudaSuccess;
  }
  is_sound = cudaStreamSynchronize(stream) == cudaSuccess && is_sound;
  double best = 0;
  for (int i = 0; is_sound && i < attempts; ++i) {
    float ms = 0;
    cudaEventElapsedTime(&ms, marks[i], marks[i + 1]);
    if (ms > 0) best = std::max(best, amount / ms * 1000);
  }
  for (cudaEvent_t mark : marks) {
    if (mark != nullptr) cudaEventDestroy(mark);
  }
  cudaGetLastError();
  return best;
}

}  // namespace

double measure_copy_rate(cudaStream_t stream, std::size_t cache_bytes) {
  for (std::size_t bytes = std::size_t{1} << 30; bytes > 2 * cache_bytes; bytes /= 2) {
    void* memory = nullptr;
    if (cudaMalloc(&memory, 2 * bytes) != cudaSuccess) continue;
    cudaMemsetAsync(memory, 0x5A, bytes, stream);
    const double rate = best_rate(2.0 * static_cast<double>(bytes), stream, [&] {
      return cudaMemcpyAsync(static_cast<char*>(memory) + bytes, memory, bytes,
                             cudaMemcpyDeviceToDevice, stream);
    });
    cudaFree(memory);
    return rate;
  }
  cudaGetLastError();
  return 0;
}

double measure_fp64_rate(cudaStream_t stream, int ordinal) {
  constexpr unsigned threads = 256;
  int multiprocessors = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, ordinal);
  const unsigned blocks = 8 * multiprocessors;
  double factor = 0.5;
  double* nowhere = nullptr;
  void* arguments[] = {&factor, static_cast<void*>(&nowhere)};
  return best_rate(1.0 * blocks * threads * chains * steps, stream, [&] {
    return cudaLaunchKernel(multiply_and_add, blocks, threads, static_cast<void**>(arguments), 0,
                            stream);
  });
}

}  // namespace ksweep
