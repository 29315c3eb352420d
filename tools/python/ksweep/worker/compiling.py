"""Compiling coming trials on all cores.

Only a variant knows what it compiles. So it is called on copies of the arrays, and stopped at its
first launch of a kernel, which tells what to compile. Going on with that kernel left out could
leave garbage in whatever the variant keeps.
"""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ksweep.cuda import CudaKernel
from ksweep.job import Function, takes
from ksweep.libraries import library_of
from ksweep.reach import Reach
from ksweep.worker import abi, arrays
from ksweep.worker.arrays import Place
from ksweep.worker.call import bind_variant
from ksweep.worker.problem import Problem

Build = Callable[[], object]


class _Launch(BaseException):
    is_stopped = False

    def __init__(self, build: Build) -> None:
        self.build = build


def launches_kernels(variant: Function) -> bool:
    reach = Reach(variant)
    return bool(reach.libraries & {"triton", "ksweep"}) or "RawKernel" in reach.attributes


@contextlib.contextmanager
def starting_triton() -> Iterator[None]:
    """Meanwhile it hashes its own compiler and builds its driver, as before any first kernel."""
    runtime = sys.modules["triton"].runtime
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: runtime.cache.triton_key())
        pool.submit(lambda: runtime.driver.active.utils)
        yield


def compile_ahead(problem: Problem, variants: list[str], trials: list[abi.Context]) -> None:
    """A trial does not name its variant here, so those that take just its params stand for it."""
    job = problem.job
    builds: dict[Place, list[Build]] = {}
    copies: dict[Place, dict[str, Any]] = {}
    for trial in trials:
        values = trial.values()
        for name in variants:
            variant, key = job.variants[name], f"{name} {trial.gpu()} {values}"
            fits = all(takes(variant, param) == (param in values) for param in job.params)
            if not fits or trial.gpu() is None or key in problem.foreseen:
                continue
            problem.foreseen.add(key)
            # The trial will meet any failure again.
            with contextlib.suppress(Exception):
                place = problem.place_for(variant, trial.gpu())
                arrays.select(place)
                if place not in copies:
                    copies[place] = _copies(problem, place)
                call = bind_variant(problem, variant, trial, copies[place])[0]
                builds.setdefault(place, []).extend(_first_build(call, place))
    for place in copies:
        try:
            arrays.synchronize(place)
        except Exception:
            os._exit(1)  # or the first trial would be blamed for the lost GPU
    copies.clear()
    for place, coming in builds.items():
        with ThreadPoolExecutor(trials[0].threads) as pool:
            pool.map(functools.partial(_attempt, place), coming)
    if builds:
        arrays.release_free_memory()


def _copies(problem: Problem, place: Place) -> dict[str, Any]:
    everything = problem.outputs | problem.inputs
    return {name: array.copy_to(place) for name, array in everything.items()}


def _attempt(place: Place, build: Build) -> None:
    with contextlib.suppress(Exception):
        arrays.select(place)
        build()


def _first_build(call: Callable[[], Any], place: Place) -> list[Build]:
    def stop_cuda(kernel: CudaKernel, *_: Any, **keywords: Any) -> None:
        for name in ("grid", "block", "shared_bytes"):
            keywords.pop(name, None)
        raise _Launch(functools.partial(kernel.load, place.gpu or 0, **keywords))

    try:
        with contextlib.ExitStack() as patches:
            patches.enter_context(_replaced(CudaKernel, "__call__", stop_cuda))
            patches.enter_context(_replaced(_Launch, "is_stopped", True))
            if triton := sys.modules.get("triton"):
                patches.enter_context(_replaced(triton.JITFunction, "run", _stop_triton))
            if cupy := sys.modules.get("cupy"):
                patches.enter_context(_replaced(cupy, "RawKernel", _stoppable(cupy.RawKernel)))
            call()
    except _Launch as launch:
        return [launch.build]
    return []


@contextlib.contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


def _stop_triton(kernel: Any, *arguments: Any, **keywords: Any) -> None:
    def without_memory(value: Any) -> Any:
        stand_in = sys.modules["triton"].runtime.jit.MockTensor
        return stand_in(value.dtype) if library_of(type(value)) == "torch" else value

    ordered = [without_memory(value) for value in arguments]
    named = {name: without_memory(value) for name, value in keywords.items()}
    # Threads would each make a cache of their own, and all but one be lost.
    with contextlib.suppress(AttributeError):
        kernel.device_caches[sys.modules["torch"].cuda.current_device()]
    # Indexing the compiled kernel builds its launcher.
    raise _Launch(lambda: kernel.run(*ordered, **named | {"grid": None, "warmup": True})[1, 1, 1])


@functools.cache
def _stoppable(raw_kernel: Any) -> type:
    """CuPy's class cannot be changed, and a variant may keep an object of this one."""

    class RawKernel(raw_kernel):  # type: ignore[misc]
        def __call__(self, *arguments: Any, **keywords: Any) -> None:
            if _Launch.is_stopped:
                raise _Launch(self.compile)
            super().__call__(*arguments, **keywords)

    return RawKernel
