"""A CuPy raw kernel that works in place. Run it with `python` or with `ksweep run`."""

import functools

import cupy
import numpy as np

import ksweep

SOURCE = """
extern "C" __global__ void saxpy(float* y, const float* x, float a, int n) {
  for (int item = 0; item < ITEMS; ++item) {
    const int i = (blockIdx.x * ITEMS + item) * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }
}
"""


def inputs(rng, n):
    return {"x": rng.random(n, np.float32), "y": rng.random(n, np.float32), "a": np.float32(2.5)}


def reference(x, y, a):
    return {"y": y + a * x}  # an output with an input's name starts from that input


@functools.cache
def compiled(items):
    return cupy.RawKernel(SOURCE, "saxpy", options=(f"-DITEMS={items}",))


def raw(x, y, a, n, ITEMS, BLOCK):
    compiled(ITEMS)((-(-n // (BLOCK * ITEMS)),), (BLOCK,), (y, x, a, np.int32(n)))


def elementwise(x, y, a):
    y += a * x


ksweep.tune(
    [raw, elementwise],
    inputs=inputs,
    reference=reference,
    sizes={"n": 2**24},
    params={"ITEMS": [1, 2, 4], "BLOCK": [128, 512]},
)
