"""A Triton softmax and a CUDA one against PyTorch's. Run it with `python` or with `ksweep run`."""

import torch
import triton
import triton.language as tl

import ksweep


def inputs(rows, cols):
    return {"x": torch.randn(rows, cols, device="cuda")}


def reference(x):
    return torch.softmax(x.double(), dim=1).float()


def pytorch(x):
    return torch.softmax(x, dim=1)


@triton.jit
def softmax_rows(x, out, cols, WIDTH: tl.constexpr, ROWS: tl.constexpr):
    column = tl.arange(0, WIDTH)
    for step in range(ROWS):
        start = (tl.program_id(0) * ROWS + step) * cols
        row = tl.load(x + start + column, mask=column < cols, other=-float("inf"))
        row = tl.exp(row - tl.max(row))
        tl.store(out + start + column, row / tl.sum(row), mask=column < cols)


def in_triton(x, out, rows, cols, ROWS, num_warps):
    width = triton.next_power_of_2(cols)
    softmax_rows[(rows // ROWS,)](x, out, cols, WIDTH=width, ROWS=ROWS, num_warps=num_warps)


warp_a_row = ksweep.CudaKernel(
    """
    __global__ void softmax(const float* x, float* out, int cols) {
      const size_t start = size_t(blockIdx.x * ROWS + threadIdx.y) * cols;
      float most = x[start], sum = 0;
      for (int i = threadIdx.x; i < cols; i += 32) most = fmaxf(most, x[start + i]);
      for (int lane = 16; lane > 0; lane /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, lane));
      for (int i = threadIdx.x; i < cols; i += 32) sum += expf(x[start + i] - most);
      for (int lane = 16; lane > 0; lane /= 2) sum += __shfl_xor_sync(~0U, sum, lane);
      for (int i = threadIdx.x; i < cols; i += 32) out[start + i] = expf(x[start + i] - most) / sum;
    }
    """,
    "softmax",
)


def in_cuda(x, out, rows, cols, ROWS):
    warp_a_row(x, out, cols, grid=rows // ROWS, block=(32, ROWS), ROWS=ROWS)


result = ksweep.tune(
    [pytorch, in_triton, in_cuda],
    inputs=inputs,
    reference=reference,
    sizes={"rows": 4096, "cols": [1000, 4096]},
    params={"ROWS": [1, 2, 4], "num_warps": [2, 4, 8]},
)
print(*result.triton_configs("in_triton"), sep="\n")
