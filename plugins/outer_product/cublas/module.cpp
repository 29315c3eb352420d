#include "module.hpp"

#include <cublas_v2.h>

namespace cublas {
namespace {

Fault fault_of(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return {};
  return {cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED};
}

Fault open_handle(cudaStream_t stream, void** opened) {
  cublasHandle_t handle = nullptr;
  if (const cublasStatus_t status = cublasCreate(&handle)) return fault_of(status);
  *opened = handle;
  // The timers watch the trial's stream.
  return fault_of(cublasSetStream(handle, stream));
}

template <class T>
Fault multiply_as(auto single, auto batched, void* opened, const Gemm& gemm) {
  const T one{1};
  const T kept = gemm.adds ? one : T{};
  const auto turn = [](const Matrix& matrix) {
    return matrix.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
  };
  auto* handle = static_cast<cublasHandle_t>(opened);
  const auto* a = static_cast<const T*>(gemm.a.elements);
  const auto* b = static_cast<const T*>(gemm.b.elements);
  auto* c = static_cast<T*>(const_cast<void*>(gemm.c.elements));
  if (gemm.batch == 1) {
    return fault_of(single(handle, turn(gemm.a), turn(gemm.b), gemm.m, gemm.n, gemm.k, &one, a,
                           gemm.a.leading, b, gemm.b.leading, &kept, c, gemm.c.leading));
  }
  return fault_of(batched(handle, turn(gemm.a), turn(gemm.b), gemm.m, gemm.n, gemm.k, &one, a,
                          gemm.a.leading, gemm.a.batch_stride, b, gemm.b.leading,
                          gemm.b.batch_stride, &kept, c, gemm.c.leading, gemm.c.batch_stride,
                          gemm.batch));
}

Fault multiply(void* handle, const Gemm& gemm) {
  switch (gemm.type) {
    case CUDA_R_32F:
      return multiply_as<float>(cublasSgemm_64, cublasSgemmStridedBatched_64, handle, gemm);
    case CUDA_R_64F:
      return multiply_as<double>(cublasDgemm_64, cublasDgemmStridedBatched_64, handle, gemm);
    case CUDA_C_32F:
      return multiply_as<float2>(cublasCgemm_64, cublasCgemmStridedBatched_64, handle, gemm);
    case CUDA_C_64F:
      return multiply_as<double2>(cublasZgemm_64, cublasZgemmStridedBatched_64, handle, gemm);
    default:
      return fault_of(CUBLAS_STATUS_NOT_SUPPORTED);
  }
}

void close_handle(void* handle) { cublasDestroy(static_cast<cublasHandle_t>(handle)); }

}  // namespace
}  // namespace cublas

const cublas::Calls ksweep_cublas_calls{cublas::open_handle, cublas::multiply,
                                        cublas::close_handle};
