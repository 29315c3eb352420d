// What the module that is linked with cuBLAS offers to plugins.
#pragma once

#include <cuda_runtime_api.h>
#include <ksweep/abi.h>
#include <library_types.h>

#include <cstdint>

namespace cublas {

// Stored by columns.
struct Matrix {
  const void* elements;
  std::int64_t leading;  // from one column to the next
  std::int64_t batch_stride = 0;
  bool is_transposed = false;
};

// c = a b, where a is m x k and b is k x n once they are transposed.
struct Gemm {
  cudaDataType_t type;  // real or complex, of 32 or 64 bits
  std::int64_t m, n, k;
  Matrix a, b, c;
  std::int64_t batch = 1;
  bool adds = false;  // to what c holds
};

struct Fault {
  const char* text = nullptr;  // null if all went well
  bool lacks_memory = false;
};

struct Calls {
  Fault (*open)(cudaStream_t stream, void** handle);
  Fault (*multiply)(void* handle, const Gemm& gemm);
  void (*close)(void* handle);
};

}  // namespace cublas

extern "C" KSWEEP_EXPORT const cublas::Calls ksweep_cublas_calls;
