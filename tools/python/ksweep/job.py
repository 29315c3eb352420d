"""What a call of `tune` declares, and how its functions get their arguments."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ksweep.program import KsweepError

Function = Callable[..., Any]
Stored = bool | int | float | str


class Axis:
    """A size or a parameter. Values other than numbers and text are stored by their names."""

    def __init__(self, name: str, given: object) -> None:
        if isinstance(given, str) or not isinstance(given, Iterable):
            given = [given]
        values: list[Any] = list(given)
        values = [one.item() if hasattr(type(one), "item") else one for one in values]
        if not values:
            raise KsweepError(f"{name} is an empty list, which leaves no trials; give it a value")
        types = {type(value) for value in values}
        self.by_label: dict[Stored, object] = {}
        self.stored: list[Stored] = values
        if types == {int, float}:
            self.stored = [float(value) for value in values]
        elif types not in ({bool}, {int}, {float}, {str}):
            self.stored = [getattr(value, "__name__", str(value)) for value in values]
            self.by_label = dict(zip(self.stored, values, strict=True))
            if len(self.by_label) < len(values):
                raise KsweepError(
                    f"the values of {name} need distinct names, not {self.stored}; "
                    "sweep the keys of a dict instead"
                )

    def value_of(self, stored: Stored) -> object:
        return self.by_label.get(stored, stored)


@dataclass(frozen=True)
class Job:
    name: str
    variants: dict[str, Function]
    inputs: Function
    reference: Function
    work: Function | None
    sizes: dict[str, Axis]
    params: dict[str, Axis]
    on_gpu: bool
    rtol: float | None
    atol: float | None
    any_order: bool
    experiment: str  # TOML


class Declared(BaseException):
    """Ends a script that a worker runs, at its call of `tune`."""

    is_awaited = False

    def __init__(self, job: Job) -> None:
        self.job = job


def name_of(function: Function) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return str(getattr(function, "__name__", type(function).__name__))


def parameters_of(function: Function) -> list[inspect.Parameter] | None:
    """None for a function that does not say, as many compiled ones do not."""
    try:
        listed = list(inspect.signature(function).parameters.values())
    except ValueError:
        return None
    return None if listed and listed[0].kind == listed[0].VAR_POSITIONAL else listed


def takes(function: Function, param: str) -> bool:
    listed = parameters_of(function) or []
    return any(one.name == param or one.kind == one.VAR_KEYWORD for one in listed)


def bind(
    function: Function,
    known: Mapping[str, object],
    inputs: Iterable[str] = (),
    rest: Iterable[str] = (),
) -> tuple[Callable[[], Any], set[str]]:
    """The call with the `known` values that the function names, and those names.

    `**keywords` gets those of `rest`. A function that names nothing known, such as torch.matmul,
    gets those of `inputs` in order, and those of `rest` that it takes.
    """
    listed = parameters_of(function)
    named = [one for one in listed or [] if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]
    needed = [one.name for one in named if one.default is one.empty]
    if listed is None or (inputs and needed and known.keys().isdisjoint(needed)):
        taken = {name: known[name] for name in rest if takes(function, name)}
        call = functools.partial(function, *(known[name] for name in inputs), **taken)
        return call, {*inputs, *taken}
    if missing := [name for name in needed if name not in known]:
        raise KsweepError(
            f"{name_of(function)} takes '{missing[0]}', but there is only {', '.join(known)}"
        )
    given = [one.name for one in named if one.name in known]
    if len(listed) > 0 and listed[-1].kind == listed[-1].VAR_KEYWORD:
        given += rest
    keywords = {name: known[name] for name in given}
    ordered = [
        keywords.pop(one.name, one.default) for one in named if one.kind == one.POSITIONAL_ONLY
    ]
    return functools.partial(function, *ordered, **keywords), set(given)
