"""NumPy functions as variants. Run it with `python relu.py`, or with `ksweep run relu.py`."""

import numpy as np

import ksweep


def inputs(rng, n):
    return {"x": rng.standard_normal(n, dtype=np.float32)}


def reference(x):
    return np.where(x > 0, x, 0)


def chunked(x, CHUNK):
    return np.concatenate([np.maximum(x[i : i + CHUNK], 0) for i in range(0, len(x), CHUNK)])


def into_output(x, out):
    np.maximum(x, 0, out=out)


result = ksweep.tune(
    [chunked, into_output],
    inputs=inputs,
    reference=reference,
    sizes={"n": [2**20]},
    params={"CHUNK": [1024, 65536]},
    measure={"max_time": "0.5s"},
)
print(result.best)
