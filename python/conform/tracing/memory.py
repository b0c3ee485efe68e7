"""What each tensor of a trace holds. Values never change, so a write through a view makes a new one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from conform.tracing.values import Extents, Value

Geometry = tuple[Any, ...]
# Makes a step from a template, its operands, and a value whose dtype and shape it has.
Make = Callable[[str, dict[str, Any], Value], Value]


def geometry_of(tensor: torch.Tensor) -> Geometry:
    steps = tuple(step for size, step in zip(tensor.shape, tensor.stride(), strict=True) if size > 1)
    return tensor.storage_offset(), tuple(tensor.shape), steps, tensor.dtype


@dataclass(eq=False)
class Base:
    """A tensor that is no view."""

    value: Value
    geometry: Geometry
    is_foreign: bool  # The trace did not make it, so it is never really written to.
    views: dict[Geometry, tuple[Geometry, str, dict[str, Any], Value]] = field(default_factory=dict)


class Memory:
    def __init__(self, make: Make) -> None:
        self._make = make
        # A weak reference frees the elements, but keeps the key from being used again.
        self._bases: dict[tuple[StorageWeakRef, Geometry], Base] = {}

    def base_of(self, tensor: torch.Tensor) -> Base | None:
        return self._bases.get((StorageWeakRef(tensor.untyped_storage()), geometry_of(tensor)))

    def add(self, tensor: torch.Tensor, value: Value, is_foreign: bool = False) -> None:
        geometry = geometry_of(tensor)
        self._bases[StorageWeakRef(tensor.untyped_storage()), geometry] = Base(value, geometry, is_foreign)

    def add_view(
        self, view: torch.Tensor, parent: torch.Tensor, template: str, operands: dict[str, Any], like: Value
    ) -> None:
        base = self.base_of(parent)
        assert base is not None
        if self.base_of(view) is None:
            base.views[geometry_of(view)] = geometry_of(parent), template, operands, like
            self._bases[StorageWeakRef(view.untyped_storage()), geometry_of(view)] = base

    def read(self, base: Base, geometry: Geometry, whole: Value | None = None) -> Value:
        """`whole` stands in for the base's value."""
        if geometry == base.geometry:
            return whole or base.value
        parent, template, operands, like = base.views[geometry]
        x = self.read(base, parent, whole)
        return self._make(template, operands | {"x": x}, replace(like, dtype=x.dtype) if whole else like)

    def write(self, base: Base, geometry: Geometry, value: Value) -> None:
        if geometry == base.geometry:
            base.value = value
            return
        parent, template, operands, _ = base.views[geometry]
        old = self.read(base, parent)
        if template == "x.reshape(shape)":
            self.write(base, parent, self._make(template, {"x": value, "shape": Extents(old.shape)}, old))
        elif template.startswith("x["):
            self.write(
                base, parent, self._make(f"{template} = src", operands | {"x": old, "src": value}, old)
            )
        else:
            whole = base.value
            numbered = replace(whole, dtype=torch.int64, name="positions")
            positions = self._make(
                "arange(prod(shape)).reshape(shape)", {"shape": Extents(whole.shape)}, numbered
            )
            operands = {"x": whole, "at": self.read(base, geometry, positions), "src": value}
            base.value = self._make("put(x.reshape(-1), at, src).reshape(x.shape)", operands, whole)
