"""32 configurations of a vector sum, by `ksweep.tune` and by Triton's autotuner. Needs a GPU.

Each gets a new process, first with an empty cache of kernels and then with that cache.
"""

import json
import os
import subprocess
import sys
import tempfile
import time

import torch
import triton
import triton.language as tl

import ksweep

N = 2**25
SPACE = {"BLOCK": [2**power for power in range(7, 15)], "num_warps": [1, 2, 4, 8]}


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, mask=i < n) + tl.load(y + i, mask=i < n), mask=i < n)


def inputs(n):
    return {name: torch.randn(n, device="cuda") for name in "xy"}


def in_triton(x, y, out, n, BLOCK, num_warps):
    add[(triton.cdiv(n, BLOCK),)](x, y, out, n, BLOCK=BLOCK, num_warps=num_warps)


def with_ksweep(folder):
    result = ksweep.tune(
        in_triton,
        inputs=inputs,
        reference=torch.add,
        sizes={"n": N},
        params=SPACE,
        device="cuda:0",
        quiet=True,
        db=f"{folder}/results.db",
    )
    ended = time.time()
    trials = result.frame.query("status == 'ok'")
    return ended, {f"{one.BLOCK} {one.num_warps}": one.median_ms for one in trials.itertuples()}


def with_autotuner(folder):
    pairs = [(block, warps) for block in SPACE["BLOCK"] for warps in SPACE["num_warps"]]
    configs = [triton.Config({"BLOCK": block}, num_warps=warps) for block, warps in pairs]
    tuner = triton.autotune(configs, key=["n"])(add)
    x, y = inputs(N).values()
    tuner[lambda meta: (triton.cdiv(N, meta["BLOCK"]),)](x, y, torch.empty_like(x), N)
    torch.cuda.synchronize()
    timings = tuner.configs_timings.items()
    return time.time(), {f"{one.kwargs['BLOCK']} {one.num_warps}": ms[0] for one, ms in timings}


def main():
    timed = "from time import time; t = time(); import torch, triton; print(time() - t)"
    imports = float(subprocess.check_output([sys.executable, "-c", timed]))
    print(f"ksweep's times include its worker's imports, which take {imports:.2f} s")
    medians = {}
    for tuner in ("with_autotuner", "with_ksweep"):
        with tempfile.TemporaryDirectory() as folder:
            for state in ("cold", "compiled"):
                settings = {"TRITON_CACHE_DIR": folder}
                command = [sys.executable, __file__, tuner, folder]
                printed = subprocess.check_output(command, env=os.environ | settings)
                seconds, medians[tuner] = json.loads(printed.splitlines()[-1])
                print(f"{tuner}, {state}: {seconds:.2f} s")
    ours, theirs = medians["with_ksweep"], medians["with_autotuner"]
    gaps = sorted(1000 * (theirs[config] - ms) for config, ms in ours.items())
    print(f"{len(ours)} ok, the best {1000 * min(ours.values()):.1f} us")
    print(f"do_bench reads {gaps[0]:.1f} to {gaps[-1]:.1f} us more, mostly {gaps[16]:.1f}")


if len(sys.argv) == 1:
    main()
else:
    started = time.time()
    ended, found = globals()[sys.argv[1]](sys.argv[2])
    print(json.dumps([ended - started, found]))
