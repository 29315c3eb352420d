// A layer norm with a block for each row, checked against plain C++. Try
// `ksweep run examples/layer_norm.cu`.

/* ksweep
[sweep]
block = [32, 64, 128, 256, 512]

[sweep.params]
rows = 8192
cols = [768, 2048]
arguments = [
  "out float y[rows * cols]",
  "float x[rows * cols] = random(-1, 1)",
  "Affine affine { float scale[cols] = random; float shift[cols] = random; float epsilon = 1e-5 }",
  "int rows",
  "int cols",
]
size = "rows"
per_block = 1
reference = "on_cpu"
*/
#include <cmath>

struct Affine {
  const float* scale;
  const float* shift;
  float epsilon;
};

// Every thread gets the sum.
__device__ float block_sum(float value) {
  __shared__ float of_warps[32];
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(0xFFFFFFFF, value, step);
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  float sum = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) sum += of_warps[warp];
  return sum;
}

__global__ void layer_norm(float* y, const float* x, Affine affine, int /*rows*/, int cols) {
  x += size_t{blockIdx.x} * cols;
  y += size_t{blockIdx.x} * cols;
  float sum = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) sum += x[i];
  const float mean = block_sum(sum) / cols;
  float squares = 0;
  for (int i = threadIdx.x; i < cols; i += blockDim.x) squares += (x[i] - mean) * (x[i] - mean);
  const float factor = rsqrtf(block_sum(squares) / cols + affine.epsilon);
  for (int i = threadIdx.x; i < cols; i += blockDim.x) {
    y[i] = (x[i] - mean) * factor * affine.scale[i] + affine.shift[i];
  }
}

void on_cpu(float* y, const float* x, Affine affine, int rows, int cols) {
  for (int row = 0; row < rows; ++row, x += cols, y += cols) {
    double mean = 0;
    double variance = 0;
    for (int i = 0; i < cols; ++i) mean += double{x[i]} / cols;
    for (int i = 0; i < cols; ++i) variance += (x[i] - mean) * (x[i] - mean) / cols;
    const double deviation = std::sqrt(variance + affine.epsilon);
    for (int i = 0; i < cols; ++i) {
      y[i] = (x[i] - mean) / deviation * affine.scale[i] + affine.shift[i];
    }
  }
}
