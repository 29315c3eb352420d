"""The little that is needed of NumPy's, PyTorch's and CuPy's arrays."""

import ctypes
import importlib
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ksweep.libraries import library_of
from ksweep.program import KsweepError
from ksweep.worker.dlpack import Loan

# NumPy's letter, and the bytes.
_ELEMENTS = {
    "bool": ("b", 1),
    "bfloat16": ("V", 2),
    **{f"int{8 * size}": ("i", size) for size in (1, 2, 4, 8)},
    **{f"uint{8 * size}": ("u", size) for size in (1, 2, 4, 8)},
    **{f"float{8 * size}": ("f", size) for size in (2, 4, 8)},
    **{f"complex{8 * size}": ("c", size) for size in (8, 16)},
}


@dataclass(frozen=True)
class Place:
    library: str
    gpu: int | None = None


@dataclass(frozen=True)
class Layout:
    """That of an array with no gaps. Its strides count elements."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def kind(self) -> str:
        return _ELEMENTS[self.dtype][0]

    @property
    def element_bytes(self) -> int:
        return _ELEMENTS[self.dtype][1]

    @property
    def count(self) -> int:
        return math.prod(self.shape)

    @property
    def is_real(self) -> bool:
        return self.kind in "fVc"


def place_of(array: Any) -> Place | None:
    """None for what is no array."""
    library = library_of(type(array))
    if library == "torch":
        return Place(library, array.device.index if array.is_cuda else None)
    return Place(library, array.device.id if library == "cupy" else None) if library else None


def strides_of(array: Any) -> tuple[int, ...]:
    """In its library's own unit."""
    return tuple(array.stride() if library_of(type(array)) == "torch" else array.strides)


def layout_of(array: Any, name: str, *, keeps_order: bool = False) -> Layout:
    """Row by row, or with the array's own order of axes, as a transposed matrix has."""
    dtype = getattr(array.dtype, "name", None) or str(array.dtype).removeprefix("torch.")
    if dtype not in _ELEMENTS:
        raise KsweepError(f"{name} holds {dtype}; ksweep knows {', '.join(_ELEMENTS)}")
    shape = tuple(array.shape)
    axes = list(range(len(shape)))
    own = strides_of(array)
    if keeps_order and all(own):
        axes.sort(key=lambda axis: -abs(own[axis]))
    strides = {axis: math.prod(shape[i] for i in axes[at + 1 :]) for at, axis in enumerate(axes)}
    return Layout(dtype, shape, tuple(strides[axis] for axis in range(len(shape))))


def view(address: int, layout: Layout, place: Place) -> Any:
    size = layout.element_bytes
    if place.library != "numpy":
        loan = Loan(address, place.gpu, layout.kind, size, layout.shape, layout.strides)
        return importlib.import_module(place.library).from_dlpack(loan)
    # Before 2.2, NumPy makes what it gets through DLPack read-only.
    memory: Any = (ctypes.c_char * (layout.count * size)).from_address(address)
    strides = [stride * size for stride in layout.strides]
    return np.ndarray(layout.shape, layout.dtype, memory, strides=strides)


def download(array: Any, address: int, layout: Layout) -> None:
    library = library_of(type(array))
    target = view(address, layout, Place("torch" if library == "torch" else "numpy"))
    if library == "torch" and array.is_cuda:
        target.zero_()  # on all cores, where the copy would fault its pages in one by one
    assign(target, array.get() if library == "cupy" else array)


def copy_to(place: Place, address: int, layout: Layout) -> Any:
    """A copy of the host's array, which the library owns."""
    if place.library == "torch":
        device = "cpu" if place.gpu is None else f"cuda:{place.gpu}"
        return view(address, layout, Place("torch")).to(device, copy=True)
    original = view(address, layout, Place("numpy"))
    if place.library == "numpy":
        return original.copy("K")
    cupy = importlib.import_module("cupy")
    with cupy.cuda.Device(place.gpu):
        return cupy.array(original, order="K")


def assign(target: Any, source: Any) -> None:
    """Both are of one library, or the source is NumPy's."""
    library = library_of(type(target))
    if library == "torch":
        torch = sys.modules["torch"]
        target.copy_(source.detach() if torch.is_tensor(source) else torch.tensor(source.copy()))
    else:
        target[...] = sys.modules["cupy"].asarray(source) if library == "cupy" else source


def address_of(array: Any) -> int:
    library = library_of(type(array))
    if library == "torch":
        return int(array.data_ptr())
    return int(array.ctypes.data if library == "numpy" else array.data.ptr)


def poison(array: Any, layout: Layout) -> None:
    """Leaves no element of it as it was, unless several share their memory."""
    library = library_of(type(array))
    if library == "torch":
        torch = sys.modules["torch"]
        with torch.inference_mode():
            if layout.is_real:
                array.fill_(math.nan)
            elif all(strides_of(array)):
                # PyTorch computes next to nothing on wide unsigned integers.
                signed = getattr(torch, layout.dtype.removeprefix("u"))
                array.view(signed).bitwise_not_()
    elif library == "cupy" or array.flags.writeable:
        if layout.is_real:
            array.fill(math.nan)
        else:
            sys.modules[str(library)].invert(array, out=array)


def poison_free_memory(like: Any, layout: Layout) -> None:
    """Overwrites the blocks that an allocator is likeliest to hand out next for such an array."""
    library = sys.modules[str(library_of(type(like)))]
    value = math.nan if layout.is_real else 0x5A
    blocks = []
    # The allocator keeps them, so large ones would crowd the host out.
    for _ in range(3 if layout.count * layout.element_bytes < 2**29 else 1):
        blocks.append(library.empty_like(like))
        blocks[-1][...] = value


def select(place: Place) -> None:
    """Makes that GPU this thread's."""
    library = importlib.import_module(place.library)
    if place.library == "torch":
        library.cuda.set_device(place.gpu)
    else:
        library.cuda.Device(place.gpu).use()


def current_gpu(library: str) -> int:
    module = importlib.import_module(library)
    return int(module.cuda.current_device() if library == "torch" else module.cuda.Device().id)


def synchronize(place: Place) -> None:
    library = sys.modules[place.library]
    if place.library == "torch":
        library.cuda.synchronize(place.gpu)
    else:
        library.cuda.Device(place.gpu).synchronize()


def release_free_memory() -> None:
    """What the libraries' allocators keep on a GPU is lost to the host."""
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if (cupy := sys.modules.get("cupy")) and cupy.get_default_memory_pool().total_bytes():
        cupy.get_default_memory_pool().free_all_blocks()
