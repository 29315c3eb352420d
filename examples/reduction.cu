// A sum in two launches beside CUB's. Both are host functions, and the reference is a loop on the
// CPU. Try `ksweep run examples/reduction.cu`.

/* ksweep
[sweep]
where = "function = 'two_passes' or (THREADS = 256 and BLOCKS = 1024)"

[sweep.params]
n = "2^25"
arguments = ["out float sum[1]", "float x[n] = random", "scratch float partial[4096]", "int n"]
function = ["two_passes", "with_cub"]
reference = "std::accumulate(x, x + n, 0.0)"
THREADS = [256, 1024]
BLOCKS = [256, 1024, 4096]
*/
#include <cub/device/device_reduce.cuh>
#include <memory>
#include <numeric>

__global__ void block_sums(float* sums, const float* x, int n) {
  __shared__ float of_warps[32];
  float sum = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) sum += x[i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, step);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < THREADS / 32; ++warp) sum += of_warps[warp];
  sums[blockIdx.x] = sum;
}

void two_passes(float* sum, const float* x, float* partial, int n, cudaStream_t stream) {
  block_sums<<<BLOCKS, THREADS, 0, stream>>>(partial, x, n);
  block_sums<<<1, THREADS, 0, stream>>>(sum, partial, BLOCKS);
}

// What returns a function is set-up, and what it returns is timed.
auto with_cub(float* sum, const float* x, float* /*partial*/, int n, cudaStream_t stream) {
  size_t bytes = 0;
  cub::DeviceReduce::Sum(nullptr, bytes, x, sum, n);
  void* memory = nullptr;
  cudaMalloc(&memory, bytes);
  const std::shared_ptr<void> workspace(memory, cudaFree);
  return
      [=]() mutable { return cub::DeviceReduce::Sum(workspace.get(), bytes, x, sum, n, stream); };
}
