#include <cuda_runtime_api.h>

#include <algorithm>

#include "device/gpu_limits.hpp"

namespace ksweep {
namespace {

constexpr int attempts = 5;
constexpr int chains = 8;  // independent ones, to hide the latency
constexpr int steps = 4096;

template <class Real>
__global__ void multiply_and_add(Real factor, Real* never_written) {
  Real values[chains];
  for (int chain = 0; chain < chains; ++chain) values[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int step = 0; step < steps; ++step) {
    for (Real& value : values) value = fma(value, factor, factor);
  }
  Real sum = 0;
  for (const Real value : values) sum += value;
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

int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  cudaDeviceGetAttribute(&value, which, ordinal);
  return value;
}

// In multiply-adds.
template <class Real>
double measure_arithmetic(cudaStream_t stream, int ordinal) {
  constexpr unsigned threads = 256;
  const unsigned blocks = 8 * attribute(cudaDevAttrMultiProcessorCount, ordinal);
  return best_rate(1.0 * blocks * threads * chains * steps, stream, [&] {
    multiply_and_add<Real><<<blocks, threads, 0, stream>>>(0.5, nullptr);
    return cudaGetLastError();
  });
}

// Dense 16-bit operations of a multiprocessor in a cycle, by NVIDIA's data sheets. They are not
// measured, since each architecture reaches them with instructions of its own.
double tensor_operations_per_cycle(int ordinal) {
  const int major = attribute(cudaDevAttrComputeCapabilityMajor, ordinal);
  const int minor = attribute(cudaDevAttrComputeCapabilityMinor, ordinal);
  if (major == 10 || major == 11) return 8192;
  if (major == 9) return 4096;
  if (major == 8 && (minor == 0 || minor == 7)) return 2048;
  return major == 7 || major == 8 || major == 12 ? 1024 : 0;
}

}  // namespace

Limit find_gpu_limit(Resource resource, GpuStream gpu) {
  // Reading or writing alone is a little faster than copying, and clocks vary.
  constexpr double margin = 1.25;
  // Narrower types and sparsity multiply the rate of the matrix units.
  constexpr double narrow_margin = 8;
  constexpr double cache_bytes_per_cycle = 64;
  auto* stream = static_cast<cudaStream_t>(gpu.stream);
  const auto cycles = [&] {
    return 1e3 * attribute(cudaDevAttrClockRate, gpu.ordinal) *
           attribute(cudaDevAttrMultiProcessorCount, gpu.ordinal);
  };
  const int l2_bytes = attribute(cudaDevAttrL2CacheSize, gpu.ordinal);
  switch (resource) {
    case Resource::memory:
      return {measure_copy_rate(stream, l2_bytes), margin, static_cast<double>(l2_bytes)};
    case Resource::cache:
      return {cache_bytes_per_cycle * cycles()};
    case Resource::fp64:
      // The matrix units of some GPUs double it.
      return {measure_arithmetic<double>(stream, gpu.ordinal), 2 * margin};
    case Resource::fp32:
      return {2 * measure_arithmetic<float>(stream, gpu.ordinal), narrow_margin * margin};
    default:
      return {tensor_operations_per_cycle(gpu.ordinal) * cycles(), narrow_margin * margin};
  }
}

}  // namespace ksweep
