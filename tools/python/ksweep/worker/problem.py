"""A job's inputs and right answers for one size, in arrays that the host owns."""

import ctypes
import numbers
import random
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ksweep.job import Function, Job, bind, name_of
from ksweep.libraries import annotated_library
from ksweep.program import KsweepError
from ksweep.reach import Reach
from ksweep.worker import abi, arrays
from ksweep.worker.arrays import Layout, Place


@dataclass
class HostArray:
    raw: abi.Array
    layout: Layout
    origin: Place  # where the user's function made it
    _views: dict[Place, Any] = field(default_factory=dict)

    def address(self, gpu: int | None) -> int:
        return int(self.raw.host if gpu is None else self.raw.gpus[0])

    def view(self, place: Place) -> Any:
        if place not in self._views:
            self._views[place] = arrays.view(self.address(place.gpu), self.layout, place)
        # A new object, since a variant may reshape it in place.
        return self._views[place][...]

    def holds(self, address: int, gpu: int | None) -> bool:
        return 0 <= address - self.address(gpu) < self.layout.count * self.layout.element_bytes

    def copy_to(self, place: Place) -> Any:
        return arrays.copy_to(place, self.raw.host, self.layout)


def by_name(answer: Any) -> dict[str, Any]:
    if isinstance(answer, Mapping):
        return dict(answer)
    if isinstance(answer, tuple):
        return {f"out{number}": one for number, one in enumerate(answer)}
    return {"out": answer}


def as_array(value: Any) -> Any:
    """None unless it is an array or a number."""
    if isinstance(value, numbers.Number | np.generic):
        return np.asarray(value)
    return value if arrays.place_of(value) else None


class Problem:
    def __init__(self, job: Job, context: abi.Context) -> None:
        self.job = job
        self.constants: dict[str, Any] = {
            name: job.sizes[name].value_of(value) for name, value in context.values().items()
        }
        self.inputs: dict[str, HostArray] = {}
        self.outputs: dict[str, HostArray] = {}
        self.started: set[str] = set()  # the trials that have run
        self.foreseen: set[str] = set()
        self.order = self._make_inputs(context)
        # Failures from here on are blamed on the reference.
        context.call("begin_phase", b"reference")
        self._make_outputs(context)
        context.call("end_phase")
        if job.work is not None:
            amount, unit = bind(job.work, self.constants)[0]()
            context.call("set_work", amount, abi.text(unit))
        if job.on_gpu:
            arrays.release_free_memory()

    def place_for(self, variant: Function, gpu: int | None) -> Place:
        """The library that it asks for, else the inputs', else one that can reach the device."""
        own = (array.origin.library for array in [*self.inputs.values(), *self.outputs.values()])
        imported = (name for name in ("numpy", "torch", "cupy") if name in sys.modules)
        unfit = "cupy" if gpu is None else "numpy"
        for library in (annotated_library(variant), *own, *imported):
            if library not in (None, unfit):
                return Place(str(library), gpu)
        raise KsweepError('arrays on a GPU need PyTorch or CuPy; import one, or say device="cpu"')

    def _make_inputs(self, context: abi.Context) -> list[str]:
        _seed_libraries(context.seed, self.job.inputs)
        known = {"rng": np.random.default_rng(context.seed), **self.constants}
        values = bind(self.job.inputs, known, rest=list(self.constants))[0]()
        if not isinstance(values, Mapping):
            raise KsweepError(f'{name_of(self.job.inputs)} must return a dict, as {{"x": array}}')
        for name, value in values.items():
            if name in self.job.params:
                raise KsweepError(f"{name} is among both the inputs and the params; rename one")
            if arrays.place_of(value):
                layout = arrays.layout_of(value, name, keeps_order=True)
                self.inputs[name] = _add(context, name, abi.ROLE_INPUT, layout, value)
                context.call("input_filled", ctypes.byref(self.inputs[name].raw))
            elif _is_constant(value):
                self.constants[name] = value
                written = abi.text(f"{name}={value}")
                context.call("hash_input", written, len(written))
            else:
                kind = type(value).__name__
                raise KsweepError(f"the input {name} is a {kind}; give arrays, numbers or text")
        return list(values)

    def _make_outputs(self, context: abi.Context) -> None:
        job = self.job
        for name, value in by_name(self._compute_reference()).items():
            answer = as_array(value)
            if answer is None:
                raise KsweepError(
                    f"it gave a {type(value).__name__} for {name}; return an array or a number, "
                    "or a tuple or a dict of them"
                )
            layout = arrays.layout_of(answer, name)
            start = self.inputs.get(name)
            if start and (start.layout.dtype, start.layout.shape) != (layout.dtype, layout.shape):
                raise KsweepError(f"its {name} differs from the input {name} in type or shape")
            layout = start.layout if start else layout
            right = _add(context, "reference", abi.ROLE_ANSWER, layout, answer)
            output = self.outputs[name] = _add(context, name, abi.ROLE_OUTPUT, layout, answer)
            output.raw.answer = ctypes.addressof(right.raw)
            output.raw.initial = start and ctypes.addressof(start.raw)
            if job.any_order:
                output.raw.flags |= abi.ARRAY_ANY_ORDER
            if job.rtol is not None or job.atol is not None:
                output.raw.flags |= abi.ARRAY_HAS_TOLERANCE
                output.raw.relative, output.raw.absolute = job.rtol or 0, job.atol or 0

    def _compute_reference(self) -> Any:
        """From copies of the host's arrays, whose values the host may have altered."""
        place = None
        if library := annotated_library(self.job.reference):
            is_on_gpu = library == "cupy" or (library == "torch" and self.job.on_gpu)
            place = Place(library, arrays.current_gpu(library) if is_on_gpu else None)
        copies = {name: one.copy_to(place or one.origin) for name, one in self.inputs.items()}
        return bind(self.job.reference, self.constants | copies, self.order)[0]()


def _is_constant(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    return value is None or isinstance(value, numbers.Number | np.generic | str)


def _seed_libraries(seed: int, inputs: Function) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    # This starts cuRAND, so only those who may use it pay for it.
    if "cupy" in sys.modules and "cupy" in Reach(inputs).libraries:
        sys.modules["cupy"].random.seed(seed)


def _add(context: abi.Context, name: str, role: int, layout: Layout, like: Any) -> HostArray:
    parts = 2 if layout.kind == "c" else 1
    wanted = abi.sized(
        abi.Array,
        name=abi.text(name),
        role=role,
        element=ord(layout.kind.replace("c", "f")),
        element_bytes=layout.element_bytes // parts,
        count=layout.count * parts,
    )
    made = ctypes.POINTER(abi.Array)()
    if context.call("add_array", ctypes.byref(wanted), ctypes.byref(made)) != abi.OK:
        raise MemoryError(f"no room for {name}, of {layout.count * layout.element_bytes} bytes")
    if role != abi.ROLE_OUTPUT:
        arrays.download(like, made.contents.host, layout)
    return HostArray(made.contents, layout, arrays.place_of(like) or Place("numpy"))
