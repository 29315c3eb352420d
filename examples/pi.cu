// Pi by the midpoint rule, compiled anew for each of 32 block sizes. With no `size`, the grid is
// as many blocks as the GPU holds at once. Try `ksweep run examples/pi.cu`.

/* ksweep
[sweep]
block = { from = 32, to = 1024, step = 32 }

[sweep.params]
n = 1e8
arguments = ["out double pi[1] = 0 rtol 1e-10", "int n"]
reference = "plain"
defines = "THREADS = block_x"
work = "n terms"
*/

__device__ double own_terms(int n, int threads) {
  const double width = 1.0 / n;
  double sum = 0;
  for (int i = blockIdx.x * threads + threadIdx.x; i < n; i += gridDim.x * threads) {
    const double x = (i + 0.5) * width;
    sum += 4 / (1 + x * x);
  }
  return sum * width;
}

__global__ void by_warps(double* pi, int n) {
  double sum = own_terms(n, THREADS);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(pi, sum);
}

__global__ void plain(double* pi, int n) { atomicAdd(pi, own_terms(n, blockDim.x)); }
