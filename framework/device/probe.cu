#include <algorithm>

#include "core/stopwatch.hpp"
#include "device/cuda_support.hpp"
#include "device/gpu_clock.cuh"
#include "device/probe.hpp"

namespace ksweep {
namespace {

// Several of the GPU's time slices, which last about 2 ms.
constexpr std::uint64_t watched_ns = 12'000'000;
constexpr std::uint64_t shortest_pause_ns = 50'000;

__global__ void ksweep_nothing() {}

// Counts the times that it was stopped, until it has run for long enough or has seen enough.
__global__ void ksweep_count_pauses(unsigned* pauses) {
  unsigned count = 0;
  std::uint64_t running_ns = 0;
  for (std::uint64_t before = now_ns(); running_ns < watched_ns && count < 2;) {
    const std::uint64_t now = now_ns();
    if (now - before > shortest_pause_ns) {
      ++count;
    } else {
      running_ns += now - before;
    }
    before = now;
  }
  *pauses = count;
}

}  // namespace

void enqueue_nothing(cudaStream_t stream) { ksweep_nothing<<<1, 1, 0, stream>>>(); }

// A launch that waits is only a hint, since the host or the driver may be slow.
bool SharingProbe::is_shared() {
  if (latency_ms() < suspect_latency_ms_) return false;
  const double again_ms = latency_ms();
  if (again_ms < suspect_latency_ms_) return false;
  if (is_interrupted()) return true;
  // Where every launch is slow, the long look would otherwise follow every sample.
  suspect_latency_ms_ = std::max(suspect_latency_ms_, 2 * std::min(again_ms, latency_ms()));
  return false;
}

double SharingProbe::latency_ms() {
  const Stopwatch stopwatch;
  enqueue_nothing(stream_);
  check(cudaStreamSynchronize(stream_), "the GPU stopped");
  return stopwatch.ms();
}

bool SharingProbe::is_interrupted() {
  if (pauses_ == nullptr) check(cudaMalloc(&pauses_, sizeof *pauses_), "probing the GPU");
  ksweep_count_pauses<<<1, 1, 0, stream_>>>(pauses_);
  unsigned pauses = 0;
  check(cudaMemcpy(&pauses, pauses_, sizeof pauses, cudaMemcpyDeviceToHost), "probing the GPU");
  return pauses >= 2;
}

}  // namespace ksweep
