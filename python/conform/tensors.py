"""A tensor as the judge holds it: in the host's memory, with guard bytes around it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conform import _core
from conform.worker.dtypes import DTYPES, DType, to_numpy

Array = NDArray[Any]

GUARD_BYTES = 4096
ALIGNMENT = 256
# No array library has a common form for 4-bit elements.
ARRAY_DTYPES = [dtype for dtype in DTYPES if not dtype.is_packed]


def dtype_of(dtype: Any, name: str) -> DType:
    spelling = str(dtype).removeprefix("torch.")
    for known in ARRAY_DTYPES:
        if spelling in (known.long_name, known.name):
            return known
    raise TypeError(
        f"{name} is {spelling}; conform has {', '.join(known.long_name for known in ARRAY_DTYPES)}"
    )


def dense_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(max(size, 1) for size in shape[axis + 1 :]) for axis in range(len(shape)))


class Layout(NamedTuple):
    """Strides and the offset from an aligned address count elements."""

    dtype: DType
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def dense(cls, dtype: DType, shape: Sequence[int]) -> Layout:
        return cls(dtype, tuple(shape), dense_strides(shape))

    @property
    def count(self) -> int:  # type: ignore[override]
        return math.prod(self.shape)

    def __str__(self) -> str:
        strides = f" strides {list(self.strides)}" if self.strides != dense_strides(self.shape) else ""
        return f"{self.dtype.name} {list(self.shape)}{strides}" + f" offset {self.offset}" * bool(self.offset)

    def view(self, memory: NDArray[np.uint8], first: int) -> Array:
        """The elements' bits, as integers. `first` counts bytes."""
        size = self.dtype.size
        return np.ndarray(self.shape, f"i{size}", memory, first, [stride * size for stride in self.strides])


class Bits(NamedTuple):
    """Elements as integers, so that no NaN is changed on the way, and bf16 needs no care."""

    dtype: DType
    array: Array

    @property
    def values(self) -> Array:
        return self.array.view(to_numpy(self.dtype))

    def is_not_finite(self) -> Array:
        """By the bits where it can, since NumPy is slow to tell for 16-bit floats."""
        if self.dtype.is_fp8:
            return np.asarray(~np.isfinite(self.values))
        infinity = np.array(np.inf, to_numpy(self.dtype)).view(self.array.dtype)
        return np.asarray(self.array & infinity == infinity)

    def __str__(self) -> str:
        return f"{self.dtype.name} {list(self.array.shape)}"


@dataclass(frozen=True, eq=False)
class Input:
    layout: Layout
    staged: _core.Staged
    device: str  # As `devices.named` takes it.
    about: str = "as given"

    @classmethod
    def blank(cls, layout: Layout, device: str, about: str = "as given") -> Input:
        dtype, shape, strides, offset = layout
        return cls(layout, _core.Staged(dtype.name, shape, strides, offset, GUARD_BYTES), device, about)

    @property
    def bits(self) -> Bits:
        return Bits(self.layout.dtype, self.layout.view(self.staged.memory, self.staged.first))

    def with_values(self, values: Array, about: str, layout: Layout | None = None) -> Input:
        changed = Input.blank(layout or self.layout, self.device, about)
        changed.bits.values[...] = values
        return changed


Inputs = dict[str, Input]
