"""Right and faulty NumPy functions, through the real program."""

import ctypes
import itertools
import os
import time

import numpy as np
from scratch import ScratchTest

kept = {}
runs = itertools.count()


def inputs(rng, n):
    return {"x": rng.standard_normal(n, dtype=np.float32)}


def reference(x):
    return np.where(x > 0, x, 0)


def right(x):
    return np.maximum(x, 0)


def right_into_output(x, out):
    return np.maximum(x, 0, out=out)


def right_in_own_buffer(x):
    return np.maximum(x, 0, out=kept.setdefault("buffer", np.empty_like(x)))


def off(x):
    return right(x) * 1.001


def empty(x):
    return np.empty_like(x)


def writes_only_once(x):
    out = np.empty_like(x)
    if kept.setdefault("first", out) is out:
        out[:] = right(x)
    return kept["first"]


def cached(x, out):
    out[:] = kept.setdefault("answer", right(x))


def cached_by_address(x, out):
    out[:] = kept.setdefault(x.ctypes.data, right(x))


def flaky(x):
    return right(x) + (next(runs) == 3)


def clobbers_input(x):
    return np.maximum(x, 0, out=x)


def writes_past_end(x, out):
    np.maximum(x, 0, out=out)
    np.lib.stride_tricks.as_strided(out, (len(out) + 1,))[-1] = 0


def short(x):
    return right(x)[:-1]


def nothing(x):
    pass


def raises(x):
    return x[len(x)]


def huge(x):
    return np.empty(2**55)


def crashes(x):
    ctypes.string_at(0)


def exits(x):
    os._exit(0)


def hangs(x):
    time.sleep(60)


class VerdictTest(ScratchTest):
    def test_each_fault_costs_its_own_trial(self):
        wanted = {
            right: "ok",
            off: "wrong: .*would pass with rtol",
            empty: "wrong",
            writes_only_once: "wrong: in run 2",
            cached: "wrong: on fresh input",
            cached_by_address: "wrong: .*keeps something between runs",
            flaky: "wrong: in one run",
            clobbers_input: "wrong: .*input x",
            writes_past_end: "wrong: .*out",
            short: r"wrong: out has the shape \(999,\), not \(1000,\)",
            nothing: "wrong: it returns no answer",
            raises: r"error: test_verdict.py:\d+ in raises: IndexError",
            huge: "out_of_memory",
            crashes: "crashed: .*signal 11",
            exits: "crashed: .*exit",
            reference: "unverified: it is its own reference",
            right_into_output: "ok",
            right_in_own_buffer: "ok",
        }
        result = self.tune(list(wanted), inputs=inputs, reference=reference)
        self.assert_verdicts(result, {one.__name__: wanted[one] for one in wanted})
        for checks in result.frame.query("status == 'ok'")["checks"]:
            self.assertEqual(checks, ["inputs", "guards", "answer", "fresh", "can_fail"])

    def test_a_hang_costs_one_trial(self):
        measure = {"samples": 3, "timeout": "1s"}
        result = self.tune([hangs, right], inputs=inputs, reference=reference, measure=measure)
        self.assert_verdicts(result, {"hangs": "timeout", "right": "ok"})

    def test_a_single_run_gets_no_rivals_freed_answer(self):
        variants = {"copied": lambda x: right(x).copy(), "empty": empty}
        measure = {"samples": 1, "warmup": 0}
        result = self.tune(variants, inputs=inputs, reference=reference, measure=measure)
        self.assert_verdicts(result, {"copied": "ok", "empty": "wrong"})

    def test_a_faulty_reference_is_blamed(self):
        result = self.tune(right, inputs=inputs, reference=raises)
        self.assert_verdicts(result, {"right": "error: .*in raises: IndexError"})
        result = self.tune(right, inputs=inputs, reference=lambda x: x * np.nan)
        self.assert_verdicts(result, {"right": "error: .*no answer can be right"})

    def test_an_answer_that_no_input_moves_verifies_nothing(self):
        result = self.tune(lambda x: 7, inputs=inputs, reference=lambda x: 3 + 4)
        self.assert_verdicts(result, {"<lambda>": "unverified: .*a constant would pass"})

    def test_a_conversion_hides_no_fault(self):
        def count(x):
            return np.int32((x > 0).sum())

        variants = {
            "wider": lambda x: int(count(x)),
            "wraps": lambda x: int(count(x)) + 2**32,
            "fraction": lambda x: count(x) + 0.5,
        }
        result = self.tune(variants, inputs=inputs, reference=count)
        self.assert_verdicts(result, {"wider": "ok", "wraps": "wrong", "fraction": "wrong"})

    def test_work_in_place_starts_from_the_input_every_time(self):
        def scale(x, a):
            x *= a

        result = self.tune(
            {"scale": scale, "returns": lambda x, a: a * x, "idle": lambda x: None},
            inputs=lambda rng, n: {"x": rng.random(n), "a": 2.5},
            reference=lambda x, a: {"x": x * a},
        )
        self.assert_verdicts(result, {"scale": "ok", "returns": "ok", "idle": "wrong"})

    def test_a_tolerance_and_any_order_can_be_stated(self):
        variants = {"off": off, "reversed": lambda x: right(x)[::-1], "far": lambda x: 2 * right(x)}
        result = self.tune(variants, inputs=inputs, reference=reference, rtol=0.01, any_order=True)
        self.assert_verdicts(result, {"off": "ok", "reversed": "ok", "far": "wrong"})

    def test_arrays_of_any_type_and_order_of_axes_arrive_as_they_were_made(self):
        def made(rng, case):
            own = np.random.default_rng(case)
            dtype = own.choice(["bool", "uint8", "int16", "uint64", "float16", "complex64"])
            shape = own.integers(2, 6, own.integers(1, 4))
            x = (rng.integers(0, 50, (40, *shape)) % 3).astype(dtype)
            x = x.transpose(own.permutation(x.ndim))
            return {"x": x, "strides": x.strides, "dtype": str(dtype)}

        def transposes(x, strides, dtype):
            assert (x.strides, x.dtype) == (strides, dtype)
            return x.T, x.copy()

        def writes(x, out0, out1):
            out0[...], out1[...] = x.T, x

        result = self.tune(
            [transposes, writes],
            inputs=made,
            reference=lambda x: (x.T.copy(), x),
            sizes={"case": range(16)},
        )
        self.assert_verdicts(result, {"transposes": "ok", "writes": "ok"})
        self.assertEqual(len(result.frame), 32)
