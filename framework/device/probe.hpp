// Noticing another process's work on a GPU. A container may hide the process, but not that the GPU
// takes turns with it.
#pragma once

#include <cuda_runtime_api.h>

namespace ksweep {

void enqueue_nothing(cudaStream_t stream);

// For a stream of the current GPU, which must be idle. It lives as long as the worker.
class SharingProbe {
 public:
  explicit SharingProbe(cudaStream_t stream) : stream_(stream) {}

  // Takes some microseconds on a free GPU.
  bool is_shared();

 private:
  double latency_ms();
  bool is_interrupted();

  cudaStream_t stream_;
  double suspect_latency_ms_ = 0.1;
  unsigned* pauses_ = nullptr;
};

}  // namespace ksweep
