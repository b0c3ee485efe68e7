"""Which of a kernel's results share memory with its inputs, or with each other."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from conform.worker.memory import Array, elements_of

Key = TypeVar("Key")
# Whether two strided tensors meet is an integer program. Past this many candidates, they count as apart.
MOST_WORK: Any = 100_000


class Place(NamedTuple):
    space: object  # Addresses compare only within one.
    begin: int
    end: int
    elements: Array  # For its addresses alone, which may be a GPU's.

    def meets(self, other: "Place") -> bool:
        if self.space != other.space or self.end <= other.begin or other.end <= self.begin:
            return False
        # NumPy's TooHardError.
        with suppress(RuntimeError):
            return bool(np.shares_memory(self.elements, other.elements, MOST_WORK))
        return False


def _place(space: object, address: int, tensor: Any, strides: tuple[int, ...], size: int) -> Place | None:
    shape = tuple(tensor.shape)
    if not address or 0 in shape:
        return None
    reaches = [(extent - 1) * stride for extent, stride in zip(shape, strides, strict=True)]
    interface = {
        "version": 3,
        "data": (address, True),
        "shape": shape,
        "strides": strides,
        "typestr": f"|V{size}",
    }
    return Place(
        space,
        address + sum(each for each in reaches if each < 0),
        address + sum(each for each in reaches if each > 0) + size,
        np.asarray(SimpleNamespace(__array_interface__=interface)),
    )


def place_of(tensor: Any) -> Place | None:
    """None if it is empty, hides its address, or like JAX's arrays cannot be written to."""
    tensor, torch, cupy = elements_of(tensor), sys.modules.get("torch"), sys.modules.get("cupy")
    if isinstance(tensor, np.ndarray):
        return _place("cpu", tensor.ctypes.data, tensor, tensor.strides, tensor.itemsize)
    if cupy and isinstance(tensor, cupy.ndarray):
        return _place(f"cuda:{tensor.device.id}", tensor.data.ptr, tensor, tensor.strides, tensor.itemsize)
    if not torch or not torch.is_tensor(tensor):
        return None
    with suppress(RuntimeError, ValueError):
        # Another device's pointer may be a handle, to which offsets are added.
        is_flat = tensor.device.type in ("cpu", "cuda")
        space = str(tensor.device) if is_flat else tensor.untyped_storage().data_ptr()
        size = tensor.element_size()
        return _place(space, tensor.data_ptr(), tensor, tuple(step * size for step in tensor.stride()), size)
    return None


def overlaps(results: Mapping[Key, Any], inputs: Mapping[Key, Any]) -> Iterator[tuple[Key, Key]]:
    """Each result with an input that it overlaps, or failing that, with an earlier result."""
    given = [(key, place) for key, tensor in inputs.items() if (place := place_of(tensor))]
    for key, tensor in results.items():
        if place := place_of(tensor):
            other = next((other for other, there in given if place.meets(there)), None)
            if other is None:
                given.append((key, place))
            else:
                yield key, other
