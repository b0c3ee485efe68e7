"""NumPy views of conform's guarded memory. They are valid only until the call returns."""

import ctypes
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conform.worker.dtypes import DType, from_dlpack, parse_dtype, to_numpy
from conform.worker.layouts import panels_of

Array = NDArray[Any]


@dataclass(eq=False)
class Tiled:
    """A tensor in a tiled layout. `data` is the flat buffer, and `shape` is the logical shape."""

    data: Any  # An array, or a PyTorch tensor.
    shape: tuple[int, ...]
    layout: str
    ld: int | None = None

    @property
    def dtype(self) -> Any:
        return self.data.dtype


@dataclass(eq=False)
class Packed:
    """A tensor of 4-bit elements, two to a byte with the even one low. `shape` is the logical shape."""

    data: Any  # An array or a PyTorch tensor of uint8, with the last axis halved.
    shape: tuple[int, ...]
    dtype: str  # "f4e2m1", "s4" or "u4".


# What a backend's function takes and returns.
Tensor = Array | Tiled | Packed


def elements_of(tensor: Tensor) -> Any:
    return tensor.data if isinstance(tensor, Tiled | Packed) else tensor


def halved(shape: Sequence[int]) -> tuple[int, ...]:
    return (*shape[:-1], shape[-1] // 2)


@dataclass(frozen=True, eq=False)
class Allocation:
    """The bytes around a tensor, guard bands included."""

    memory: NDArray[np.uint8]
    live: list[slice]  # The parts that matter: all but the inside of gaps over 1 MiB.
    base: int  # The position, aligned to 256 bytes, from which the tensor's offset counts.

    def position_of(self, array: Array) -> int:
        """Where the array's first element is in `memory`."""
        return int(array.ctypes.data - self.memory.ctypes.data)


@dataclass(frozen=True, eq=False)
class Guarded:
    """A tensor of conform's. `bits` has its elements as integers, so that bf16 needs no ml_dtypes."""

    allocation: Allocation
    bits: Array  # Flat if tiled, and bytes if packed.
    dtype: DType
    shape: tuple[int, ...]
    layout: str
    ld: int
    is_tiled: bool
    handle: int  # The address of its ConformTensor, which an output in place shares with its input.

    def view(self) -> Tensor:
        view: Tensor = self.wrapped(self.bits.view(to_numpy(self.dtype)))
        return view

    def wrapped(self, data: Any) -> Any:
        """`data` is `bits` in some library, with the dtype's type."""
        if self.dtype.is_packed:
            return Packed(data, self.shape, self.dtype.name)
        return Tiled(data, self.shape, self.layout, self.ld) if self.is_tiled else data


def bytes_at(address: int, count: int) -> NDArray[np.uint8]:
    # ctypes would keep an array type for every length that it has seen.
    make_view = ctypes.pythonapi.PyMemoryView_FromMemory
    make_view.argtypes = (ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_int)
    make_view.restype = ctypes.py_object
    writable = 0x200
    return np.asarray(make_view(address, count, writable))


def element_strides(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides]


def as_array(result: Any) -> Array | None:
    """Of another library's tensor, on any device."""
    torch = sys.modules.get("torch")
    if torch and torch.is_tensor(result):
        # NumPy takes neither bf16 nor a gradient from PyTorch.
        bits = result.detach().resolve_neg().cpu().view(getattr(torch, f"int{8 * result.element_size()}"))
        return np.asarray(bits.numpy().view(to_numpy(parse_dtype(result.dtype))))
    if hasattr(result, "__cuda_array_interface__") and hasattr(result, "get"):
        return np.asarray(result.get())
    if hasattr(result, "__array__"):
        return np.asarray(result)
    return np.from_dlpack(result) if hasattr(result, "__dlpack__") else None


def read_allocation(tensor: dict[str, Any]) -> Allocation:
    memory = bytes_at(tensor["allocation"], tensor["allocation_bytes"])
    return Allocation(memory, [slice(*part) for part in tensor["live"]], tensor["base"])


def read_tensors(tensors: Mapping[str, dict[str, Any]]) -> dict[str, Guarded]:
    """Those that share storage get the same Allocation, so that it moves to a device once."""
    allocations = {tensor["allocation"]: read_allocation(tensor) for tensor in tensors.values()}
    return {name: read_tensor(tensor, allocations[tensor["allocation"]]) for name, tensor in tensors.items()}


def read_tensor(tensor: dict[str, Any], allocation: Allocation | None = None) -> Guarded:
    allocation = allocation or read_allocation(tensor)
    dtype, shape = from_dlpack(*tensor["dtype"]), tuple(tensor["shape"])
    layout, ld, strides = tensor["layout"], tensor["ld"], tensor["strides"]
    extents, is_tiled = shape, strides is None
    if is_tiled:
        panels, _, pitch = panels_of(layout, shape, ld)
        extents, strides = (panels * pitch,), [1]
    if dtype.is_packed:
        extents, strides = halved(shape), [*(stride // 2 for stride in strides[:-1]), 1]
    first = allocation.base + tensor["byte_offset"]
    try:
        bits: Array = np.ndarray(
            extents, f"i{dtype.size}", allocation.memory, first, [stride * dtype.size for stride in strides]
        )
    except (ValueError, OverflowError) as error:
        raise NotImplementedError(f"NumPy cannot view a tensor of shape {list(shape)}: {error}") from None
    return Guarded(allocation, bits, dtype, shape, layout, ld, is_tiled, tensor["handle"])
