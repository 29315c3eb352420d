// A templated matrix product against cuBLAS. The template's parameters are swept by their own
// names, and the block follows from them. Try `ksweep run examples/sgemm.cu`.

/* ksweep
[sweep]
where = "64 <= (BM / TM) * (BN / TN) <= 512"

[sweep.params]
n = 1024
arguments = ["out float c[n * n]", "float a[n * n] = random", "float b[n * n] = random", "int n"]
function = "sgemm<<<(n / BN, n / BM), (BN / TN, BM / TM)>>>"
reference = "with_cublas"
work = "2 * n^3 flop"
BM = [64, 128]
BN = [64, 128]
BK = [8, 16]
TM = [4, 8]
TN = [4, 8]
*/
// NVRTC, which compiles the kernel far sooner than nvcc does, would refuse this part.
#ifndef __CUDACC_RTC__
#include <cublas_v2.h>

// cuBLAS goes by columns, and the transpose of a * b is that of b times that of a.
cublasStatus_t with_cublas(cublasHandle_t handle, float* c, const float* a, const float* b, int n) {
  const float one = 1;
  const float zero = 0;
  return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}
#endif

// A block computes BM x BN elements of c, and a thread TM x TN of them. BM, BN and BK divide n.
template <int BM, int BN, int BK, int TM, int TN>
__global__ void sgemm(float* c, const float* a, const float* b, int n) {
  constexpr int width = BN / TN;
  constexpr int height = BM / TM;
  __shared__ float a_part[BK][BM + 1];
  __shared__ float b_part[BK][BN];
  const int thread = threadIdx.y * width + threadIdx.x;
  a += blockIdx.y * BM * n;
  b += blockIdx.x * BN;
  c += blockIdx.y * BM * n + blockIdx.x * BN;
  float sums[TM][TN] = {};

  for (int start = 0; start < n; start += BK) {
    for (int i = thread; i < BM * BK; i += width * height) {
      a_part[i % BK][i / BK] = a[i / BK * n + start + i % BK];
    }
    for (int i = thread; i < BK * BN; i += width * height) {
      b_part[i / BN][i % BN] = b[(start + i / BN) * n + i % BN];
    }
    __syncthreads();
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; ++i) {
        for (int j = 0; j < TN; ++j) {
          sums[i][j] += a_part[k][threadIdx.y + i * height] * b_part[k][threadIdx.x + j * width];
        }
      }
    }
    __syncthreads();
  }

  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; ++j) {
      c[(threadIdx.y + i * height) * n + threadIdx.x + j * width] = sums[i][j];
    }
  }
}
