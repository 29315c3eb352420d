// The product as a matrix multiplication whose inner size is 1. Unlike cublasSger, that does not
// read the result before writing it.
#include "cublas_module.hpp"

#include <cublas_v2.h>

namespace {

const char* fault_of(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? nullptr : cublasGetStatusString(status);
}

const char* open_handle(cudaStream_t stream, void** opened) {
  cublasHandle_t handle = nullptr;
  if (const char* fault = fault_of(cublasCreate(&handle))) return fault;
  *opened = handle;
  // The timers watch the trial's stream.
  return fault_of(cublasSetStream(handle, stream));
}

// cuBLAS stores by columns, so to it the result is b times a.
const char* multiply(void* handle, const float* a, int rows, const float* b, int cols,
                     float* result) {
  const float one = 1;
  const float zero = 0;
  return fault_of(cublasSgemm(static_cast<cublasHandle_t>(handle), CUBLAS_OP_N, CUBLAS_OP_N, cols,
                              rows, 1, &one, b, cols, a, 1, &zero, result, cols));
}

void close_handle(void* handle) { cublasDestroy(static_cast<cublasHandle_t>(handle)); }

}  // namespace

const outer_product::CublasCalls outer_product_cublas{open_handle, multiply, close_handle};
