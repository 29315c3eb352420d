"""Lending memory to an array library through DLPack."""

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

_CPU, _CUDA = 1, 2
_CODES = {"i": 0, "u": 1, "f": 2, "V": 4, "c": 5, "b": 6}  # by NumPy's letters; V is bfloat16

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


class _ManagedTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
        ("manager_ctx", c_void_p),
        ("deleter", c_void_p),
    )


# A library reads one when its array dies, which may be at any time.
_lent: list[_ManagedTensor] = []


class Loan:
    def __init__(
        self,
        address: int,
        gpu: int | None,
        kind: str,
        size: int,
        shape: tuple[int, ...],
        strides: tuple[int, ...],
    ) -> None:
        self._device = (_CPU, 0) if gpu is None else (_CUDA, gpu)
        numbers = c_int64 * len(shape)
        element = (_CODES[kind], 8 * size, 1)
        self._tensor = _ManagedTensor(
            address, *self._device, len(shape), *element, numbers(*shape), numbers(*strides)
        )
        _lent.append(self._tensor)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(self, **_: object) -> Any:
        return _new_capsule(ctypes.addressof(self._tensor), b"dltensor", None)
