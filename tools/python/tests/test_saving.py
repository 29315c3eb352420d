"""Verified answers as .npy files."""

from pathlib import Path

import numpy as np
from scratch import ScratchTest


def inputs(rng, n):
    return {"x": rng.random((n, 3))}


def reference(x):
    return {"turned": x.T * 1j, "a/b": x.sum() > 0}


def right(x):
    return {"turned": 1j * x.T, "a/b": bool(x.any())}


def wrong(x):
    return {"turned": x.T + 0j, "a/b": True}


class SavingTest(ScratchTest):
    def test_arrays_keep_their_shape_and_type_and_are_those_of_the_own_input(self):
        self.tune([wrong, right], inputs=inputs, reference=reference, sizes={"n": 5}, save="out")
        (turned,) = Path("out").glob("*.turned.npy")
        (flag,) = Path("out").glob("*.a%2Fb.npy")
        x = inputs(np.random.default_rng(1), 5)["x"]
        np.testing.assert_array_equal(np.load(turned), x.T * 1j)
        self.assertEqual(np.load(flag).dtype, bool)
        self.assertEqual(np.load(flag).shape, ())
