// A 2D convolution whose filter lies in constant memory, with its tunables in lower case as Kernel
// Tuner's users write them. Try `ksweep run examples/convolution.cu`.

/* ksweep
[sweep.params]
width = 2000
height = 1500
radius = 3
arguments = [
  "out float blurred[width * height]",
  "float image[(width + 2 * radius) * (height + 2 * radius)] = random",
  "__constant__ float filter[(2 * radius + 1)^2] = random",
  "int width",
  "int height",
]
size = ["width", "height"]
per_block = ["block_size_x", "block_size_y * rows_each"]
reference = "plain"
block_size_x = [16, 32, 64]
block_size_y = [4, 8]
rows_each = [1, 2, 4]
*/
#ifndef radius
#define radius 3
#endif

constexpr int side = 2 * radius + 1;

__constant__ float filter[side * side];

// The image has a border of `radius` pixels all round.
__global__ void tiled(float* blurred, const float* image, int width, int height) {
  constexpr int rows = block_size_y * rows_each;
  __shared__ float tile[rows + side - 1][block_size_x + side - 1];
  const int left = blockIdx.x * block_size_x;
  const int top = blockIdx.y * rows;
  const int pitch = width + side - 1;
  for (int y = threadIdx.y; y < rows + side - 1 && top + y < height + side - 1; y += block_size_y) {
    for (int x = threadIdx.x; x < block_size_x + side - 1 && left + x < pitch; x += block_size_x) {
      tile[y][x] = image[(top + y) * pitch + left + x];
    }
  }
  __syncthreads();
  if (left + threadIdx.x >= width) return;
  for (int y = threadIdx.y; y < rows && top + y < height; y += block_size_y) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < side * side; ++i) {
      sum += tile[y + i / side][threadIdx.x + i % side] * filter[i];
    }
    blurred[(top + y) * width + left + threadIdx.x] = sum;
  }
}

__global__ void plain(float* blurred, const float* image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int i = 0; i < side * side; ++i) {
    sum += image[(y + i / side) * (width + side - 1) + x + i % side] * filter[i];
  }
  blurred[y * width + x] = sum;
}
