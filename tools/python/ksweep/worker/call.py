"""One run of a variant: its arguments before, and what it has returned after."""

import contextlib
import importlib
from collections.abc import Callable, Mapping
from typing import Any

from ksweep.job import Function, bind
from ksweep.program import KsweepError
from ksweep.worker import abi, arrays
from ksweep.worker.arrays import Place
from ksweep.worker.faults import WrongAnswer
from ksweep.worker.problem import HostArray, Problem, as_array, by_name


def bind_variant(
    problem: Problem, variant: Function, context: abi.Context, given: Mapping[str, Any]
) -> tuple[Callable[[], Any], set[str]]:
    axes = problem.job.params
    params = {key: axes[key].value_of(one) for key, one in context.values().items() if key in axes}
    return bind(variant, {**problem.constants, **given, **params}, problem.order, params)


class Call:
    def __init__(self, problem: Problem, name: str, context: abi.Context) -> None:
        variant = problem.job.variants[name]
        self._problem = problem
        self._place = place = problem.place_for(variant, context.gpu())
        # An output with an input's name starts from that input, and stands in for it.
        views = {key: one.view(place) for key, one in (problem.inputs | problem.outputs).items()}
        self.run, named = bind_variant(problem, variant, context, views)
        self._writes_all = named.issuperset(problem.outputs)
        self.returned: Any = None

        # A free block may hold the reference's answer, or a rival's.
        trial = f"{name} {context.values()}"
        if trial not in problem.started:
            problem.started.add(trial)
            for key, output in problem.outputs.items():
                if key not in named or key in problem.inputs:
                    with contextlib.suppress(MemoryError, RuntimeError):
                        arrays.poison_free_memory(views[key], output.layout)

    def collect(self) -> None:
        """Moves what was returned into the outputs, where the host will judge it."""
        outputs = self._problem.outputs
        returned, self.returned = self.returned, None
        if isinstance(returned, tuple) and len(returned) == len(outputs):
            answers = dict(zip(outputs, returned, strict=True))
        elif isinstance(returned, Mapping | tuple) or len(outputs) > 1:
            answers = by_name(returned)
        else:
            answers = dict.fromkeys(outputs, returned)
        answers = {name: self._adopt(answer) for name, answer in answers.items()}
        # A launch returns something of its library's, which a lambda passes on.
        answers = {name: answer for name, answer in answers.items() if answer is not None}
        if not answers and not self._writes_all:
            raise WrongAnswer(
                f"it returns no answer, and takes no {' and '.join(outputs)} to write"
            )
        if not answers.keys() <= outputs.keys():
            raise WrongAnswer(f"it returns {list(answers)}, and the reference {list(outputs)}")
        for name, answer in answers.items():
            self._store(name, outputs[name], answer)
        # Its allocator hands the buffer out again, to a run that may not write it.
        for name, answer in answers.items():
            if not self._is_hosts(answer):
                arrays.poison(answer, arrays.layout_of(answer, name))

    def _adopt(self, answer: Any) -> Any:
        if isinstance(answer, list) and not self._writes_all:
            raise WrongAnswer("it returns a list; return an array, or a tuple for several outputs")
        array = as_array(answer)
        if array is None and hasattr(answer, "__dlpack__"):
            # Another library's may be immutable, so it is not poisoned itself.
            library = importlib.import_module(self._place.library)
            return library.from_dlpack(answer) * 1
        return array

    def _is_hosts(self, array: Any) -> bool:
        place, address = arrays.place_of(array), arrays.address_of(array)
        everything = [*self._problem.inputs.values(), *self._problem.outputs.values()]
        gpu = None if place is None or place.gpu is None else self._place.gpu
        return any(one.holds(address, gpu) for one in everything)

    def _store(self, name: str, output: HostArray, answer: Any) -> None:
        place, layout, right = (
            arrays.place_of(answer),
            arrays.layout_of(answer, name),
            output.layout,
        )
        assert place is not None
        if place.gpu not in (None, self._place.gpu):
            raise KsweepError(f"it returns {name} on cuda:{place.gpu}, which is not its device")
        if layout.shape != right.shape and (layout.count, right.count) != (1, 1):
            raise WrongAnswer(f"{name} has the shape {layout.shape}, not {right.shape}")
        if not _fits(layout, right, answer):
            raise WrongAnswer(f"{name} holds {layout.dtype}, and the reference's {right.dtype}")
        is_uploaded = place.library != self._place.library and place.gpu != self._place.gpu
        if is_uploaded and place.library == "torch":
            answer = answer.detach().numpy()
        target = output.view(self._place if is_uploaded else Place(place.library, self._place.gpu))
        if self._is_hosts(answer):
            if _identity(answer) == _identity(target):
                return
            answer = answer.clone() if place.library == "torch" else answer.copy()
        arrays.assign(target, answer.reshape(right.shape))


def _identity(array: Any) -> tuple[object, ...]:
    return arrays.address_of(array), array.dtype, arrays.strides_of(array)


def _fits(layout: arrays.Layout, right: arrays.Layout, answer: Any) -> bool:
    """Whether converting it can hide no fault."""
    if layout.dtype == right.dtype or layout.count == 0:
        return True
    if right.is_real:
        return layout.kind != "c" or right.kind == "c"
    if layout.is_real:
        return False
    bits = 1 if right.kind == "b" else 8 * right.element_bytes
    least = -(2 ** (bits - 1)) if right.kind == "i" else 0
    return least <= int(answer.min()) and int(answer.max()) < least + 2**bits
