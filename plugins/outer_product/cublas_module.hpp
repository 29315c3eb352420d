// What the module that is linked with cuBLAS offers to the plugin.
#pragma once

#include <cuda_runtime_api.h>
#include <ksweep/abi.h>

namespace outer_product {

// The calls that can fail return null, or what went wrong.
struct CublasCalls {
  const char* (*open)(cudaStream_t stream, void** handle);
  const char* (*multiply)(void* handle, const float* a, int rows, const float* b, int cols,
                          float* result);
  void (*close)(void* handle);
};

}  // namespace outer_product

extern "C" KSWEEP_EXPORT const outer_product::CublasCalls outer_product_cublas;
