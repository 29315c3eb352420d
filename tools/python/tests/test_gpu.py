"""Triton, PyTorch and CuPy on a GPU. Skipped without all of them."""

import time
import unittest

from scratch import EXAMPLES, ScratchTest

import ksweep

try:
    import cupy
    import torch
    import triton
    import triton.language as tl
except ImportError as missing:
    raise unittest.SkipTest(str(missing)) from None
if not torch.cuda.is_available():
    raise unittest.SkipTest("there is no GPU")

kept = {}


def inputs(n):
    return {"x": torch.randn(n, device="cuda")}


def reference(x):
    return x + x


@triton.jit
def doubling(x, out, count, STEP: tl.constexpr = 1):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(out + i.to(tl.int64) * STEP, 2 * tl.load(x + i, mask=i < count), mask=i < count)


def launch(x, out, count, **config):
    doubling[(triton.cdiv(count, 256),)](x, out, count, **config)
    return out


def right(x, n):
    return launch(x, torch.empty_like(x), n)


def right_in_cupy(x: cupy.ndarray):
    return 2 * x


def right_on_own_stream(x, out, n):
    with torch.cuda.stream(kept.setdefault("stream", torch.cuda.Stream())):
        launch(x, out, n)


def right_on_host(x):
    return 2 * x.cpu().numpy()


def right_after_host_work(x, n):
    time.sleep(0.002)
    return right(x, n)


def leaves_tail(x, n):
    return launch(x, torch.empty_like(x), n - 1)


def empty(x):
    return torch.empty_like(x)


def empty_in_cupy(x: cupy.ndarray):
    return cupy.empty_like(x)


def cached(x, out):
    out.copy_(kept.setdefault("answer", 2 * x))


def clobbers_input(x):
    return x.mul_(2)


def writes_past_end(x, out, n):
    launch(x, out, n + 1)


def strays_far(x, out, n):
    launch(x, out, n, STEP=2**30)


def does_not_compile(x, out, n):
    launch(x, out, n, STEP="text")


def too_many_warps(x, out, n):
    launch(x, out, n, num_warps=64)


class GpuTest(ScratchTest):
    def test_each_fault_costs_its_own_trial(self):
        wanted = {
            right: "ok",
            right_in_cupy: "ok",
            right_on_own_stream: "ok",
            right_on_host: "ok",
            right_after_host_work: "ok",
            does_not_compile: "error: .*CompilationError",
            too_many_warps: "skipped",
            leaves_tail: "wrong: 1 of",
            empty: "wrong",
            empty_in_cupy: "wrong",
            cached: "wrong: on fresh input",
            clobbers_input: "wrong: .*input x",
            writes_past_end: "wrong: .*out",
            strays_far: "crashed",
        }
        result = self.tune(list(wanted), inputs=inputs, reference=reference, device="cuda:0")
        self.assert_verdicts(result, {one.__name__: wanted[one] for one in wanted})
        sql = "SELECT variant FROM results JOIN timing_parts USING (trial_id) WHERE part = '(host)'"
        self.assertLessEqual(
            {"right_on_host", "right_after_host_work"}, set(ksweep.query(sql)["variant"])
        )

    def test_the_examples_are_verified(self):
        self.assertIn("num_warps", self.finish("python", str(EXAMPLES / "triton_matmul.py")))
        for name in ("triton_softmax.py", "cupy_saxpy.py"):
            self.finish("ksweep", "run", str(EXAMPLES / name))
        found = ksweep.query("SELECT DISTINCT kernel, status, timer FROM results")
        self.assertEqual(list(found["status"] + " " + found["timer"]), ["ok cupti"] * 3)
