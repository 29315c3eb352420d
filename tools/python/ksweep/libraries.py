"""Telling array libraries apart without importing any."""

import contextlib
import inspect
import sys

from ksweep.job import Function, parameters_of

_CLASSES = {"numpy": "ndarray", "torch": "Tensor", "cupy": "ndarray"}


def library_of(kind: object) -> str | None:
    """The one whose arrays are of this class."""
    for library, name in _CLASSES.items():
        module = sys.modules.get(library)
        if module and isinstance(kind, type) and issubclass(kind, getattr(module, name)):
            return library
    return None


def annotated_library(function: Function) -> str | None:
    """The library that the function asks for, as `x: cupy.ndarray` does."""
    scope = getattr(inspect.unwrap(function), "__globals__", {})
    short = {"np": sys.modules.get("numpy"), "cp": sys.modules.get("cupy")}
    for parameter in parameters_of(function) or []:
        kind = parameter.annotation
        if isinstance(kind, str):
            # A worker has only the globals that the function's body uses.
            with contextlib.suppress(Exception):
                kind = eval(kind, {**sys.modules, **short, **scope})
        if library := library_of(kind):
            return library
    return None
