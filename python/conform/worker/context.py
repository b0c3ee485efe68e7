"""The `ctx` of a backend's functions."""

import math
import operator
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any

from conform.worker.dtypes import parse_dtype, to_numpy
from conform.worker.errors import MisuseError
from conform.worker.graph import Node
from conform.worker.host import Host
from conform.worker.layouts import Placement
from conform.worker.memory import (
    Allocation,
    Array,
    Guarded,
    Packed,
    Tensor,
    Tiled,
    element_strides,
    elements_of,
)


def as_shape(shape: Any) -> tuple[int, ...]:
    try:
        return tuple(map(operator.index, shape if hasattr(shape, "__iter__") else [shape]))
    except TypeError:
        raise MisuseError(f"{shape!r} is not a shape") from None


def mirror_on(device: Any) -> Any:
    from conform.worker.torch_mirror import TorchMirror

    return TorchMirror(device)


class Context:
    """It and all its memory are valid only until the call returns."""

    def __init__(self, host: Host, options: Mapping[str, Any], device: str = "") -> None:
        """With a `device`, every array that it hands out is a PyTorch tensor there."""
        self.options = options
        self._mirror = mirror_on(device) if device else None
        self._tensors: dict[int, tuple[Any, Array]] = {}  # By the array's id.
        self._host = host
        self._allocations: list[tuple[Array, Allocation]] = []
        self._views: dict[int, Tensor] = {}

    def output(
        self, shape: Any, dtype: Any, layout: str = "row", ld: int | None = None, *, index: int | None = None
    ) -> Any:
        """A guarded, poisoned output: an array, a Tiled or a Packed.

        `index` defaults to the first not yet taken. An output in place is its input's own array.
        """
        if index is None:
            index = next(i for i in count() if i not in self._host.outputs)
        element = parse_dtype(dtype)
        # Without ml_dtypes the answer is `unsupported`, before anything is allocated.
        to_numpy(element)
        return self.expose(self._host.output(index, as_shape(shape), element, Placement(layout, ld)))

    def scratch(self, shape: Any, dtype: Any = "u8", *, node: Node | None = None) -> Any:
        """Guarded, poisoned workspace. In run_graph it is charged to `node`, which then counts as kept."""
        extents, element = as_shape(shape), to_numpy(parse_dtype(dtype))
        if min(extents, default=0) < 0:
            raise MisuseError(f"scratch cannot have the shape {list(extents)}")
        memory = self._host.scratch(0 if node is None else node.index, math.prod(extents) * element.itemsize)
        array = memory.view(element).reshape(extents)
        self._allocations.append((array, Allocation(memory, [slice(0, memory.size)], 0)))
        return self._handed(array)

    def note(self, text: object) -> None:
        """Says which kernel ran, for the report."""
        self._host.note(str(text))

    def allocation(self, array: Array) -> Allocation:
        """The allocation around an input, an output, scratch, or a view of one."""
        for known, allocation in self._allocations:
            if known is array:
                return allocation
        for _, allocation in self._allocations:
            if 0 <= allocation.position_of(array) < allocation.memory.size:
                return allocation
        raise MisuseError("this array is not in conform's memory: use an input, ctx.output or ctx.scratch")

    @contextmanager
    def on_device(self, *arrays: Tensor | None, device: Any = "cuda") -> Iterator[list[Any]]:
        """Gives PyTorch tensors with the arrays' strides and offsets, in copies of their whole allocations.

        At the end of the block the allocations come back, so every memory check holds on the device too.
        """
        mirror = mirror_on(device)
        flat = [None if array is None else elements_of(array) for array in arrays]
        yield [None if array is None else self._moved(array, mirror) for array in flat]
        mirror.copy_back()

    def _moved(self, array: Array, mirror: Any) -> Any:
        allocation = self.allocation(array)
        first = allocation.position_of(array)
        return mirror.tensor(allocation, first, parse_dtype(array.dtype), array.shape, element_strides(array))

    def _handed(self, array: Tensor) -> Any:
        if self._mirror is None:
            return array
        if isinstance(array, Tiled | Packed):
            return replace(array, data=self._handed(array.data))
        return self._tensors.setdefault(id(array), (self._moved(array, self._mirror), array))[0]

    def finish(self, returned: Any) -> Any:
        """For the worker: brings the tensors back, and swaps those returned for conform's own arrays."""
        if self._mirror is None:
            return returned
        self._mirror.copy_back()

        def own(result: Any) -> Any:
            if isinstance(result, Tiled | Packed):
                return replace(result, data=own(result.data))
            return next((array for tensor, array in self._tensors.values() if tensor is result), result)

        return [*map(own, returned)] if isinstance(returned, list | tuple) else own(returned)

    def expose(self, tensor: Guarded) -> Any:
        """For the worker: the view that a backend gets, which `allocation` then knows."""
        # An output in place is its input's own array, so that `on_device` moves their memory once.
        if tensor.handle not in self._views:
            view = self._views[tensor.handle] = tensor.view()
            self._allocations.append((elements_of(view), tensor.allocation))
        return self._handed(self._views[tensor.handle])
