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

cudaError_t enqueue_gate(volatile GateFlags* flags_on_gpu, cudaStream_t stream);

}  // namespace ksweep
