"""A Triton matrix product against PyTorch's. Run it with `python` or with `ksweep run`."""

import torch
import triton
import triton.language as tl

import ksweep


def inputs(n):
    return {name: torch.randn(n, n, device="cuda", dtype=torch.float16) for name in "ab"}


def reference(a, b):
    return (a.float() @ b.float()).half()


@triton.jit
def product(a, b, out, n, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.program_id(1) * M + tl.arange(0, M)[:, None]
    cols = tl.program_id(0) * N + tl.arange(0, N)[None, :]
    total = tl.zeros((M, N), tl.float32)
    for start in range(0, n, K):
        inner = start + tl.arange(0, K)
        left = tl.load(a + rows * n + inner[None, :])
        right = tl.load(b + inner[:, None] * n + cols)
        total = tl.dot(left, right, total)
    tl.store(out + rows * n + cols, total.to(tl.float16))


def tiled(a, b, n, **config):
    out = torch.empty_like(a)
    product[(n // config["N"], n // config["M"])](a, b, out, n, **config)
    return out


result = ksweep.tune(
    [tiled, torch.matmul],
    inputs=inputs,
    reference=reference,
    sizes={"n": 4096},
    params={"M": [64, 128], "N": [128, 256], "K": [64], "num_warps": [4, 8], "num_stages": [3, 4]},
    where="variant != 'tiled' or M * N <= 4096 * num_warps",
    work=lambda n: (2 * n**3, "flop"),
)
print(*result.triton_configs(), sep="\n")
