// A whole program as a first tutorial has it: it allocates, launches, copies back and adds up on
// the host. nvcc builds it as it is, and `ksweep run examples/pi_program.cu` times all of
// pi_on_gpu.

/* ksweep
[sweep]
block = [64, 256, 1024]

[sweep.params]
n = 1e7
arguments = ["out double pi[1] rtol 1e-10", "int n"]
function = "pi_on_gpu(n, block_x)"
reference = "pi_on_cpu"
work = "n terms"
*/
#include <cstdio>
#include <vector>

__global__ void terms(double* areas, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double x = (i + 0.5) / n;
  if (i < n) areas[i] = 4 / (1 + x * x) / n;
}

double pi_on_gpu(int n, int threads) {
  double* areas = nullptr;
  cudaMalloc(&areas, n * sizeof(double));
  terms<<<(n + threads - 1) / threads, threads>>>(areas, n);
  std::vector<double> copy(n);
  cudaMemcpy(copy.data(), areas, n * sizeof(double), cudaMemcpyDeviceToHost);
  cudaFree(areas);
  double sum = 0;
  for (const double area : copy) sum += area;
  return sum;
}

double pi_on_cpu(int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) {
    const double x = (i + 0.5) / n;
    sum += 4 / (1 + x * x);
  }
  return sum / n;
}

int main() {
  std::printf("%.12f on the GPU, %.12f on the CPU\n", pi_on_gpu(1e7, 256), pi_on_cpu(1e7));
}
