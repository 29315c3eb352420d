// A kernel that holds a stream until the host has queued all that is to be timed, so that the
// cost of launching stays out of the time. The idea is nvbench's blocking kernel.
#pragma once

#include <cuda_runtime_api.h>

namespace ksweep {

// In host memory that is mapped to the GPU.
struct GateFlags {
  unsigned open;     // written by the host
  unsigned expired;  // written by the GPU when it gave up waiting
};

constexpr const char* gate_kernel_name = "ksweep_gate";

// For a stream of the current GPU. It lives as long as the worker.
class Gate {
 public:
  explicit Gate(cudaStream_t stream);

  // Gated code that waits for the GPU would wait for ever, so the gate gives up after a while.
  cudaError_t close(double patience_ms);
  void open() { flags_->open = 1; }
  // Once the GPU is idle.
  bool has_expired() const { return flags_->expired != 0; }

 private:
  cudaStream_t stream_;
  volatile GateFlags* flags_ = nullptr;
  void* flags_on_gpu_ = nullptr;
};

}  // namespace ksweep
