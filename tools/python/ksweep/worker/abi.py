"""The start of each struct in abi.h, as far as it is used here, and that in worker/script.hpp."""

from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    pointer,
    sizeof,
)
from typing import Any, ClassVar

MAJOR, MINOR = 1, 3
OK, ERROR, OUT_OF_MEMORY, SKIPPED, WRONG = range(5)
INTEGER, REAL, BOOLEAN, TEXT = range(1, 5)
ROLE_INPUT, ROLE_OUTPUT, ROLE_ANSWER = 0, 1, 3
ARRAY_HAS_TOLERANCE, ARRAY_ANY_ORDER = 1 << 1, 1 << 2
SCOPE_PROBLEM, SCOPE_SPEED = 0, 2
VARIANT_GPU, VARIANT_FIXED_BLOCK, VARIANT_FIXED_GRID, VARIANT_SERIAL = 1, 1 << 3, 1 << 4, 1 << 5


class ExplainedError(Exception):
    """A call to the host has failed, and the host knows why."""


def text(value: str) -> bytes:
    return value.encode(errors="backslashreplace")


class Sized(Structure):
    _fields_: ClassVar[Any] = (("size", c_uint32),)


def sized(kind: Any, **members: object) -> Any:
    return kind(size=sizeof(kind), **members)


def pointers(kind: Any, items: list[Any]) -> Any:
    """A list that ends with NULL."""
    return (POINTER(kind) * (len(items) + 1))(*map(pointer, items))


def texts(items: list[str]) -> Any:
    return (c_char_p * (len(items) + 1))(*map(text, items))


class Value(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_uint32),
        ("integer", c_int64),
        ("real", c_double),
        ("text", c_char_p),
        ("list", c_void_p),
    )


class Gpu(Structure):
    _fields_ = (("ordinal", c_int32), ("stream", c_void_p))


class Array(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("role", c_uint32),
        ("element", c_uint32),
        ("element_bytes", c_uint32),
        ("count", c_uint64),
        ("host", c_void_p),
        ("gpus", POINTER(c_void_p)),
        ("flags", c_uint32),
        ("initial", c_void_p),
        ("answer", c_void_p),
        ("relative", c_double),
        ("absolute", c_double),
    )


class Host(Sized):
    _fields_ = (
        ("state", c_void_p),
        ("explain", CFUNCTYPE(None, c_void_p, c_char_p)),
        ("begin_phase", CFUNCTYPE(None, c_void_p, c_char_p)),
        ("end_phase", CFUNCTYPE(c_double, c_void_p)),
        ("add_phase", c_void_p),
        ("hash_input", CFUNCTYPE(None, c_void_p, c_char_p, c_size_t)),
        ("set_work", CFUNCTYPE(None, c_void_p, c_double, c_char_p)),
        ("record_launch_to_set_demand", c_void_p * 11),
        ("add_array", CFUNCTYPE(c_int32, c_void_p, POINTER(Array), POINTER(POINTER(Array)))),
        ("input_filled", CFUNCTYPE(None, c_void_p, POINTER(Array))),
        ("set_reference", c_void_p),
        ("mark_unverified", CFUNCTYPE(None, c_void_p, c_char_p)),
        ("note_to_mirror_input", c_void_p * 3),
        ("write_answer", CFUNCTYPE(c_int32, c_void_p, c_char_p, c_char_p, c_size_t)),
    )


class Context(Sized):
    _fields_ = (
        ("host", POINTER(Host)),
        ("seed", c_uint64),
        ("directory", c_char_p),
        ("params", POINTER(Value)),
        ("param_count", c_uint32),
        ("expected", c_void_p),
        ("expected_count", c_uint32),
        ("gpus", POINTER(Gpu)),
        ("gpu_count", c_uint32),
        ("block_and_grid", c_uint32 * 6),
        ("threads", c_uint32),
    )

    def call(self, function: str, *arguments: object) -> Any:
        return getattr(self.host.contents, function)(self.host, *arguments)

    def gpu(self) -> int | None:
        return self.gpus[0].ordinal if self.gpu_count else None

    def values(self) -> dict[str, bool | int | float | str]:
        return {value.name.decode(): _read(value) for value in self.params[: self.param_count]}


def _read(value: Value) -> Any:
    if value.type == TEXT:
        return value.text.decode()
    return {INTEGER: value.integer, REAL: value.real, BOOLEAN: bool(value.integer)}[value.type]


class Param(Sized):
    _fields_ = (
        ("value", Value),
        ("required", c_uint32),
        ("scope", c_uint32),
        ("help", c_char_p),
        ("bounded", c_uint32),
        ("min", c_double),
        ("max", c_double),
        ("choices", POINTER(c_char_p)),
        ("variants", POINTER(c_char_p)),
    )


Prepare = CFUNCTYPE(c_int32, c_void_p, c_void_p, POINTER(Context), c_void_p)
Run = CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p, c_void_p)
CheckParams = CFUNCTYPE(c_int32, c_void_p, POINTER(Context))
Open = CFUNCTYPE(c_int32, c_void_p, POINTER(Context), POINTER(c_void_p))
Close = CFUNCTYPE(None, c_void_p)
Foresee = CFUNCTYPE(None, c_void_p, POINTER(POINTER(Context)))
Save = CFUNCTYPE(c_int32, c_void_p, c_void_p, POINTER(Context))
Hook = CFUNCTYPE(c_int32, c_void_p, c_void_p, POINTER(Context))
Loader = CFUNCTYPE(c_void_p, c_char_p)


class Variant(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("flags", c_uint32),
        ("block", c_uint32 * 3),
        ("data", c_void_p),
        ("prepare", Prepare),
        ("run", Run),
    )


class Kernel(Sized):
    _fields_ = (
        ("name", c_char_p),
        ("help", c_char_p),
        ("flags", c_uint32),
        ("params", POINTER(POINTER(Param))),
        ("outputs", c_void_p),
        ("variants", POINTER(POINTER(Variant))),
        ("data", c_void_p),
        ("check_params", CheckParams),
        ("open", Open),
        ("reset", c_void_p),
        ("verify", c_void_p),
        ("close", Close),
        ("foresee", Foresee),
        ("cost_to_compile", c_void_p * 3),
        ("save", Save),
    )


class Plugin(Structure):
    _fields_ = (
        ("abi_major", c_uint32),
        ("abi_minor", c_uint32),
        ("size", c_uint32),
        ("compiler", c_char_p),
        ("cuda_version", c_uint32),
        ("kernels", POINTER(POINTER(Kernel))),
    )


class Script(Structure):
    _fields_ = (
        ("plugin", POINTER(Plugin)),
        ("fault", c_char_p),
        ("experiment", c_char_p),
        ("definition", c_char_p),
        ("before_run", Hook),
        ("after_run", Hook),
    )
