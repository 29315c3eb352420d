"""A job as a plugin: its descriptors, and the functions that the host calls."""

import contextlib
import ctypes
import gc
import itertools
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ksweep.job import Axis, Function, Job, takes
from ksweep.libraries import annotated_library
from ksweep.reach import Reach
from ksweep.worker import abi
from ksweep.worker.call import Call
from ksweep.worker.compiling import compile_ahead, launches_kernels, starting_triton
from ksweep.worker.faults import describe, status_of
from ksweep.worker.problem import Problem
from ksweep.worker.saving import save_outputs


class Plugin:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._problems: dict[int, Problem] = {}
        self._handles = itertools.count(1)
        self._call: Call  # the run at hand
        # Before anything has run, and changed what the functions keep.
        self._code = Reach(job.inputs, job.reference, job.variants, job.work)
        self._code_hash = _hash_of(job, self._code)
        self._compiling = [name for name, one in job.variants.items() if launches_kernels(one)]

        variants = {name: self._variant(name, one) for name, one in job.variants.items()}
        self._names = {ctypes.addressof(variant): name for name, variant in variants.items()}
        params = [_param(name, axis, None) for name, axis in job.sizes.items()]
        for name, axis in job.params.items():
            takers = [key for key, variant in job.variants.items() if takes(variant, name)]
            params.append(_param(name, axis, takers))
        kernel = abi.sized(
            abi.Kernel,
            name=abi.text(job.name),
            help=b"Python functions",
            params=abi.pointers(abi.Param, params),
            variants=abi.pointers(abi.Variant, list(variants.values())),
            check_params=abi.CheckParams(_guarded(self._check_params, 1)),
            open=abi.Open(_guarded(self._open, 1)),
            close=abi.Close(self._close),
            foresee=abi.Foresee(self._foresee) if self._compiling else abi.Foresee(),
            save=abi.Save(_guarded(self._save, 2)),
        )
        plugin = abi.sized(
            abi.Plugin,
            abi_major=abi.MAJOR,
            abi_minor=abi.MINOR,
            compiler=abi.text(_versions()),
            kernels=abi.pointers(abi.Kernel, [kernel]),
        )
        self.script = abi.Script(
            plugin=ctypes.pointer(plugin),
            experiment=abi.text(job.experiment),
            definition=abi.text(Reach(job.inputs, job.reference).digest()),
            before_run=abi.Hook(_guarded(self._before_run, 2)),
            after_run=abi.Hook(_guarded(self._after_run, 2)),
        )

    def _variant(self, name: str, function: Function) -> abi.Variant:
        is_on_gpu = self._job.on_gpu and annotated_library(function) != "numpy"
        gpu_flags = abi.VARIANT_GPU | abi.VARIANT_FIXED_BLOCK | abi.VARIANT_FIXED_GRID
        is_reference = function == self._job.reference
        variant: abi.Variant = abi.sized(
            abi.Variant,
            name=abi.text(name),
            flags=gpu_flags if is_on_gpu else abi.VARIANT_SERIAL,
            prepare=abi.Prepare(_mark_own_reference) if is_reference else abi.Prepare(),
            run=abi.Run(self._run),
        )
        return variant

    def _check_params(self, _kernel: int, context: abi.Context) -> None:
        context.call("hash_input", self._code_hash, len(self._code_hash))

    def _open(self, _kernel: int, context: abi.Context, handle: Any) -> None:
        uses_triton = self._job.on_gpu and "triton" in self._code.libraries & sys.modules.keys()
        with starting_triton() if uses_triton else contextlib.nullcontext():
            problem = Problem(self._job, context)
        handle[0] = next(self._handles)
        self._problems[handle[0]] = problem

    def _close(self, handle: int) -> None:
        self._problems.pop(handle, None)

    def _foresee(self, handle: int, trials: Any) -> None:
        contexts = [trial.contents for trial in itertools.takewhile(bool, trials)]
        compile_ahead(self._problems[handle], self._compiling, contexts)

    def _save(self, handle: int, _trial: int, context: abi.Context) -> None:
        save_outputs(self._problems[handle], context)

    def _before_run(self, variant: int, handle: int, context: abi.Context) -> None:
        self._call = Call(self._problems[handle], self._names[variant], context)
        gc.disable()

    # The timed region, so it does nothing else.
    def _run(self, _variant: int, _problem: int, _trial: int, context: int) -> int:
        call = self._call
        try:
            call.returned = call.run()
        except BaseException as error:
            gc.enable()
            return _fail(abi.Context.from_address(context), error)
        return abi.OK

    def _after_run(self, _variant: int, _handle: int, _context: abi.Context) -> None:
        gc.enable()
        self._call.collect()


def _fail(context: abi.Context, error: BaseException) -> int:
    context.call("explain", abi.text(describe(error)))
    return status_of(error)


def _guarded(step: Callable[..., None], context_at: int) -> Callable[..., int]:
    """No exception may reach ctypes, which would return garbage to the host."""

    def call(*arguments: Any) -> int:
        context = arguments[context_at].contents
        try:
            step(*arguments[:context_at], context, *arguments[context_at + 1 :])
        except abi.ExplainedError:
            return abi.ERROR
        except BaseException as error:
            return _fail(context, error)
        return abi.OK

    return call


def _mark_own_reference(_variant: int, _problem: int, context: Any, _trial: int) -> int:
    context.contents.call("mark_unverified", b"it is its own reference; write a plain one")
    return abi.OK


def _param(name: str, axis: Axis, variants: list[str] | None) -> Any:
    first = axis.stored[0]
    value = abi.Value(name=abi.text(name))
    if isinstance(first, str):
        value.type, value.text = abi.TEXT, abi.text(first)
    elif isinstance(first, float):
        value.type, value.real = abi.REAL, first
    else:
        value.type, value.integer = abi.BOOLEAN if isinstance(first, bool) else abi.INTEGER, first
    return abi.sized(
        abi.Param,
        value=value,
        scope=abi.SCOPE_PROBLEM if variants is None else abi.SCOPE_SPEED,
        choices=abi.texts(list(map(str, axis.by_label))) if axis.by_label else None,
        variants=variants and abi.texts(variants),
    )


def _versions() -> str:
    imported = (name for name in ("numpy", "torch", "triton", "cupy") if name in sys.modules)
    libraries = (f"{name} {sys.modules[name].__version__}" for name in imported)
    return ", ".join([f"Python {platform.python_version()}", *libraries])


def _hash_of(job: Job, code: Reach) -> bytes:
    """Of all that a stored trial rests on, but for its parameters."""
    labelled = [axis.by_label for axis in (job.sizes | job.params).values()]
    parts: list[object] = [code.digest(), _versions(), job.rtol, job.atol, job.any_order, labelled]
    # The jobs of one submission must agree, though each node may have its own copy of a library.
    if "KSWEEP_FROZEN_FILE" not in os.environ:
        files = (
            getattr(sys.modules.get(name), "__file__", None) for name in sorted(code.libraries)
        )
        parts += [Path(file).stat().st_mtime_ns for file in files if file and Path(file).exists()]
    return Reach(parts).digest().encode()
