"""A CUDA C++ kernel that a Python variant can launch, through NVRTC and the driver."""

import ctypes
import functools
import numbers
import os
import struct
from collections.abc import Iterable, Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ksweep.program import KsweepError, nvidia_library_folders

_CAPABILITY = (75, 76)  # CUdevice_attribute: major and minor
_MOST_DYNAMIC_SHARED_BYTES = 8  # CUfunction_attribute
_OUT_OF_RESOURCES = 701  # CUresult
_MOST_THREADS = 1024


class OutOfResources(KsweepError):
    """A hardware limit rules the launch out. Triton's name for it."""


class CudaKernel:
    """The kernel `name` in `source`, as "scale" or "scale<TILE, float>".

    It is compiled once for each set of macros, when it is first called with them.
    """

    def __init__(self, source: str, name: str, options: Iterable[str] = ()) -> None:
        self.source, self.name, self.options = source, name, tuple(options)

    def __call__(
        self,
        *arguments: Any,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        shared_bytes: int = 0,
        **macros: object,
    ) -> None:
        """Launches it on the default stream, with PyTorch or CuPy arrays and Python's numbers."""
        function, sizes = self.load(_current_gpu(), **macros)
        if len(arguments) != len(sizes):
            raise KsweepError(f"{self.name} takes {len(sizes)} arguments, not {len(arguments)}")
        x, y, z = _in_3d(block)
        if x * y * z > _MOST_THREADS:
            raise OutOfResources(f"a block has at most {_MOST_THREADS} threads, not {x * y * z}")
        if shared_bytes and _driver().cuFuncSetAttribute(
            function, _MOST_DYNAMIC_SHARED_BYTES, shared_bytes
        ):
            raise OutOfResources(f"a block cannot have {shared_bytes} bytes of shared memory")
        values = (c_char_p * len(sizes))(*map(_packed, arguments, sizes))
        shape = (*_in_3d(grid), x, y, z, shared_bytes)
        _check(_driver().cuLaunchKernel(function, *map(int, shape), None, values, None))

    def load(self, gpu: int, /, **macros: object) -> tuple[c_void_p, list[int]]:
        """The compiled kernel, and the sizes of its arguments."""
        defines = (f"-D{name}={_literal(value)}" for name, value in macros.items())
        return _load(self.source, self.name, (*self.options, *defines), gpu)


def _literal(value: object) -> object:
    return int(value) if isinstance(value, bool) else value


def _in_3d(shape: int | Sequence[int]) -> tuple[int, ...]:
    return (*shape, 1, 1)[:3] if isinstance(shape, Sequence) else (shape, 1, 1)


def _packed(value: Any, size: int) -> bytes:
    if isinstance(value, numbers.Integral):
        return int(value).to_bytes(size, "little", signed=int(value) < 0)
    if isinstance(value, numbers.Real):
        return struct.pack({2: "e", 4: "f", 8: "d"}[size], value)
    return struct.pack("P", value.data_ptr() if hasattr(value, "data_ptr") else value.data.ptr)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _check(status: int) -> None:
    if status != 0:
        reason = c_char_p(b"an unknown error")
        _driver().cuGetErrorString(status, byref(reason))
        kind = OutOfResources if status == _OUT_OF_RESOURCES else KsweepError
        raise kind(f"CUDA: {(reason.value or b'').decode()}")


def _current_gpu() -> int:
    gpu = c_int()
    _check(_driver().cuCtxGetDevice(byref(gpu)))
    return gpu.value


@functools.cache
def _load(source: str, name: str, options: tuple[str, ...], gpu: int) -> tuple[c_void_p, list[int]]:
    driver = _driver()
    major, minor, version = c_int(), c_int(), c_int()
    for number, attribute in zip((major, minor), _CAPABILITY, strict=True):
        _check(driver.cuDeviceGetAttribute(byref(number), attribute, gpu))
    _check(driver.cuDriverGetVersion(byref(version)))
    options = (f"-arch=sm_{major.value}{minor.value}", *options)
    code, symbol = compile_cubin(source, name, options, version.value // 1000)
    module, function = c_void_p(), c_void_p()
    _check(driver.cuModuleLoadData(byref(module), code))
    _check(driver.cuModuleGetFunction(byref(function), module, symbol))
    sizes: list[int] = []
    offset, size = c_size_t(), c_size_t()
    while not driver.cuFuncGetParamInfo(function, c_size_t(len(sizes)), byref(offset), byref(size)):
        sizes.append(size.value)
    return function, sizes


def _find_nvrtc(newest: int) -> Path:
    toolkits = [os.environ.get("CUDA_HOME"), "/usr/local/cuda"]
    folders = [*nvidia_library_folders(), *(Path(one, "lib64") for one in toolkits if one)]
    for major in range(newest, 11, -1):
        for folder in folders:
            if (folder / f"libnvrtc.so.{major}").exists():
                return folder / f"libnvrtc.so.{major}"
    raise KsweepError("NVRTC was not found; install NVIDIA's wheel of it, or set CUDA_HOME")


def compile_cubin(source: str, name: str, options: Sequence[str], cuda: int) -> tuple[bytes, bytes]:
    """The code and the kernel's symbol, for a driver of that major version."""
    library = _find_nvrtc(cuda)
    nvrtc, program = ctypes.CDLL(str(library)), c_void_p()

    def fetch(what: str) -> bytes:
        size = c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, byref(size))
        content = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{what}")(program, content)
        return content.raw

    words = [word.encode() for word in (*options, f"-I{library.parent.parent / 'include'}")]
    nvrtc.nvrtcCreateProgram(byref(program), source.encode(), b"kernel.cu", 0, None, None)
    try:
        nvrtc.nvrtcAddNameExpression(program, name.encode())
        if nvrtc.nvrtcCompileProgram(program, len(words), (c_char_p * len(words))(*words)) != 0:
            raise KsweepError(fetch("ProgramLog").rstrip(b"\0\n").decode(errors="replace"))
        symbol = c_char_p()
        nvrtc.nvrtcGetLoweredName(program, name.encode(), byref(symbol))
        return fetch("CUBIN"), symbol.value or b""
    finally:
        nvrtc.nvrtcDestroyProgram(byref(program))
