// A matrix product through shared memory. A block computes one TILE x TILE square of c, and each of
// its threads keeps a part of that square in registers. Try `ksweep run examples/matmul.cu`.

/* ksweep
[sweep]
block = { x = [8, 16, 32], y = [4, 8, 16, 32] }

[sweep.params]
n = 1000
arguments = ["out float c[n * n]", "float a[n * n] = random", "float b[n * n] = random", "int n"]
size = ["n", "n"]
per_block = ["TILE", "TILE"]
reference = "plain"
work = "2 * n^3 flop"
defines = ["WIDTH = block_x", "HEIGHT = block_y"]
TILE = [32, 64]
*/

__global__ void tiled(float* c, const float* a, const float* b, int n) {
  static_assert(TILE % WIDTH == 0 && TILE % HEIGHT == 0, "the block must divide the tile");
  __shared__ float a_tile[TILE][TILE + 1];
  __shared__ float b_tile[TILE][TILE];
  const int top = blockIdx.y * TILE;
  const int left = blockIdx.x * TILE;
  float sums[TILE / HEIGHT][TILE / WIDTH] = {};

  for (int start = 0; start < n; start += TILE) {
    for (int y = threadIdx.y; y < TILE; y += HEIGHT) {
      for (int x = threadIdx.x; x < TILE; x += WIDTH) {
        a_tile[y][x] = top + y < n && start + x < n ? a[(top + y) * n + start + x] : 0;
        b_tile[y][x] = start + y < n && left + x < n ? b[(start + y) * n + left + x] : 0;
      }
    }
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < TILE; ++k) {
      for (int i = 0; i < TILE / HEIGHT; ++i) {
        for (int j = 0; j < TILE / WIDTH; ++j) {
          sums[i][j] += a_tile[threadIdx.y + i * HEIGHT][k] * b_tile[k][threadIdx.x + j * WIDTH];
        }
      }
    }
    __syncthreads();
  }

  for (int i = 0; i < TILE / HEIGHT; ++i) {
    for (int j = 0; j < TILE / WIDTH; ++j) {
      const int row = top + threadIdx.y + i * HEIGHT;
      const int column = left + threadIdx.x + j * WIDTH;
      if (row < n && column < n) c[row * n + column] = sums[i][j];
    }
  }
}

__global__ void plain(float* c, const float* a, const float* b, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
