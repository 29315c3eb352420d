// A whole program, with its own main and host headers, whose two kernels compete. It builds with
// `nvcc examples/histogram.cu` as it is, and `ksweep run examples/histogram.cu` sweeps it.

/* ksweep
[sweep]
block = [256, 1024]

[sweep.params]
function = ["in_global_memory", "in_shared_memory"]
n = "2^22"
arguments = ["out unsigned counts[256] = 0", "uint8_t bytes[n] = random(0, 256)", "int n"]
reference = "plain"
*/

#include <cstdint>
#include <cstdio>

__global__ void in_global_memory(unsigned* counts, const std::uint8_t* bytes, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[bytes[i]], 1);
  }
}

__global__ void in_shared_memory(unsigned* counts, const std::uint8_t* bytes, int n) {
  __shared__ unsigned own[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&own[bytes[i]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&counts[bin], own[bin]);
}

// A thread a bin: slow, and hard to get wrong.
__global__ void plain(unsigned* counts, const std::uint8_t* bytes, int n) {
  const int first = n / gridDim.x * blockIdx.x;
  const int end = blockIdx.x + 1 == gridDim.x ? n : first + n / gridDim.x;
  unsigned count = 0;
  for (int i = first; i < end; ++i) count += bytes[i] == threadIdx.x ? 1 : 0;
  atomicAdd(&counts[threadIdx.x], count);
}

int main() {
  const int n = 1000;
  unsigned* counts = nullptr;
  std::uint8_t* bytes = nullptr;
  cudaMalloc(&counts, 256 * sizeof(unsigned));
  cudaMalloc(&bytes, n);
  cudaMemset(counts, 0, 256 * sizeof(unsigned));
  cudaMemset(bytes, 7, n);
  in_shared_memory<<<4, 256>>>(counts, bytes, n);
  unsigned sevens = 0;
  cudaMemcpy(&sevens, counts + 7, sizeof sevens, cudaMemcpyDeviceToHost);
  std::printf("%u of %d bytes are 7\n", sevens, n);
}
