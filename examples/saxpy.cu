// The smallest bare kernel: y = a x + y, in place. Try `ksweep run examples/saxpy.cu`.

/* ksweep
[sweep]
block = [64, 128, 256, 512, 1024]

[sweep.params]
n = "2^22"
arguments = ["out float y[n] = random", "float x[n] = random", "float a = 2.5", "int n"]
size = "n"
per_block = "block_x * ITEMS"
reference = "plain"
ITEMS = [1, 2, 4]
*/

__global__ void saxpy(float* y, const float* x, float a, int n) {
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }
}

__global__ void plain(float* y, const float* x, float a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
