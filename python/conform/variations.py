"""Other inputs to try a kernel on: other values, views and sizes."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from conform.tensors import Array, Input, Inputs, Layout, dense_strides
from conform.worker.dtypes import DType, to_numpy

# Random values repeat after this many, a prime, so that a large tensor is quick to fill.
PERIOD = 1_048_583
EDGE_SIZES = (1, 2, 3, 7, 31, 33, 64, 127, 129, 257, 1025, 4099)
# While one axis takes its edge sizes, the others are cut to keep each tensor within this.
MOST_SIZED_ELEMENTS = 1 << 18

BOTH_SIGNS = "both signs"
SMALL_INTEGERS = "small integers"
# From standard normal values, the root mean square of the given ones, and whether the dtype is under 32 bits.
FILLS: dict[str, tuple[str, Callable[[Array, float, bool], Array]]] = {
    BOTH_SIGNS: ("values of both signs", lambda z, size, _: z * size),
    "large": ("large values, of about 100", lambda z, *_: z * 100),
    "small": ("small values, of about 0.001", lambda z, *_: z / 1000),
    "shifted": ("values shifted far from 0", lambda z, _, is_narrow: z + (10 if is_narrow else 1000)),
    "negative": ("values near -200", lambda z, *_: 2 * z - 200),
    SMALL_INTEGERS: ("small integers", lambda z, *_: np.clip(np.rint(1.5 * z), -3, 3) + 0.0),
}
SAME_SIGNS = "same signs"
VIEWS = ("offset", "transposed", "padded", "strided")

# An extent is a multiple of a named axis, or None to leave it alone.
Axes = Mapping[str, Sequence[tuple[int, str] | None]]


@dataclass(frozen=True)
class Variation:
    fill: str = ""
    keeps_signs: bool = False
    view: str = ""
    size: tuple[str, int] | None = None
    names: tuple[str, ...] = ()  # The inputs that get the fill or the view.

    @property
    def name(self) -> str:
        size = f"{self.size[0]}={self.size[1]}" if self.size else ""
        return (
            ", ".join(filter(None, (self.fill, SAME_SIGNS * self.keeps_signs, self.view, size))) or "as given"
        )

    @classmethod
    def parse(cls, name: str, varied: Sequence[str], viewed: Sequence[str]) -> Variation:
        found = cls()
        for word in map(str.strip, name.split(",")):
            axis, _, size = word.partition("=")
            if word in FILLS:
                found = replace(found, fill=word, names=tuple(varied))
            elif word in VIEWS:
                found = replace(found, view=word, names=tuple(viewed))
            elif size.isdecimal():
                found = replace(found, size=(axis, int(size)))
            elif word == SAME_SIGNS:
                found = replace(found, keeps_signs=True)
            elif word != "as given":
                raise ValueError(
                    f"only has {word!r}, which is none of {', '.join([*FILLS, *VIEWS])}, or AXIS=SIZE"
                )
        return found


def normal_values(count: int, seed: int, name: str) -> Array:
    """They depend on nothing else, so an input gets the same ones whichever others vary."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())]).standard_normal(
        min(count, PERIOD), np.float32
    )


def within_range(values: Array, dtype: DType) -> Array:
    """An 8-bit float overflows early, and f8e8m0 has no sign and no zero."""
    from ml_dtypes import finfo

    limits = finfo(to_numpy(dtype))
    lowest, highest = float(limits.min), float(limits.max)
    return np.asarray(
        np.clip(np.where(values == 0, 1, abs(values)) if lowest > 0 else values, lowest, highest)
    )


def spread(values: Array, layout: Layout) -> Array:
    values = within_range(values, layout.dtype) if layout.dtype.is_fp8 else values
    return np.resize(values.astype(to_numpy(layout.dtype)), layout.shape)


def incoming_gradient(layout: Layout, device: str, seed: int, name: str) -> Input:
    tensor = Input.blank(layout, device, "normal values")
    tensor.bits.values[...] = spread(normal_values(layout.count, seed, name), layout)
    return tensor


def with_finite_replaced(tensor: Input, values: Array, about: str) -> Input:
    changed = tensor.with_values(values, about)
    np.copyto(changed.bits.array, tensor.bits.array, where=tensor.bits.is_not_finite())
    return changed


def typical_size(values: Array) -> float:
    """The root mean square of a sample, without masks and what is not finite."""
    sample = values.flat[:: max(1, values.size // 4099) | 1].astype(np.float64)
    sample = sample[np.abs(sample) < 1e30]
    return math.sqrt(np.mean(sample**2)) if sample.any() else 0


def is_statistic(name: str) -> bool:
    """A norm's buffer. It starts as zeros or ones, so it must vary, whereas a mask or a table must not."""
    return name.endswith((".running_mean", ".running_var"))


def filled(tensor: Input, name: str, variation: Variation, seed: int) -> Input:
    # Large or small weights would only make the same test of the next layer, or overflow it.
    is_weight = name.startswith("self.") and variation.fill != SMALL_INTEGERS
    about, fill = FILLS[BOTH_SIGNS if is_weight else variation.fill]
    given = tensor.bits.values
    size = typical_size(given) or 1
    with np.errstate(over="ignore"):
        values = spread(fill(normal_values(given.size, seed, name), size, given.itemsize <= 2), tensor.layout)
    if variation.keeps_signs or name.endswith(".running_var"):
        values = np.where(np.signbit(given) == np.signbit(values), values, -values)
    return with_finite_replaced(tensor, values, about + ", with the given signs" * variation.keeps_signs)


def shuffled(tensor: Input) -> Input:
    """Other values that a kernel most likely takes too."""
    values = np.roll(tensor.bits.values, 1)
    values = np.where(np.roll(tensor.bits.is_not_finite(), 1), tensor.bits.values, values)
    return with_finite_replaced(tensor, values, "moved along by one")


def viewed(tensor: Input, view: str) -> Input:
    dtype, shape, _, _ = tensor.layout
    strides = dense_strides(shape)
    if view == "padded" and shape:
        strides = dense_strides((*shape[:-1], shape[-1] + 3))
    elif view == "strided":
        strides = tuple(2 * stride for stride in strides)
    elif view == "transposed" and len(shape) > 1:
        strides = (*strides[:-2], 1, max(shape[-2], 1))
    return tensor.with_values(
        tensor.bits.values, tensor.about, Layout(dtype, shape, strides, int(view == "offset"))
    )


def parse_axes(axes: Mapping[str, str], inputs: Inputs) -> Axes:
    parsed = {}
    sizes: dict[str, int] = {}
    for name, text in axes.items():
        shape, words = inputs[name].layout.shape, text.split()
        if "..." in words:
            at = words.index("...")
            words[at : at + 1] = ["_"] * (len(shape) - len(words) + 1)
        if len(words) != len(shape):
            raise ValueError(f'axes has "{text}" for {name}, whose shape is {list(shape)}')
        extents: list[tuple[int, str] | None] = []
        for word, extent in zip(words, shape, strict=True):
            factor, _, axis = word.rpartition("*")
            if word == "_" or word == str(extent):
                extents.append(None)
                continue
            if not axis.isidentifier() or (factor and not (factor.isdecimal() and int(factor))):
                raise ValueError(
                    f"axes has {word!r} for an axis of {extent} in {name}; write a name, 2*name, _ or ..."
                )
            extents.append((int(factor or 1), axis))
            if sizes.setdefault(axis, extent // int(factor or 1)) * int(factor or 1) != extent:
                raise ValueError(
                    f"axes has {word!r} for an axis of {extent} in {name}, but {axis} is {sizes[axis]}"
                )
        parsed[name] = extents
    return parsed


def resized(inputs: Inputs, axes: Axes, axis: str, size: int, fixed: Sequence[str] | None = None) -> Inputs:
    """Elements are cut off, or repeated. Other axes but the `fixed` ones may shrink, unless that is None."""
    sizes = {
        each[1]: extent // each[0]
        for name, extents in axes.items()
        for each, extent in zip(extents, inputs[name].layout.shape, strict=True)
        if each
    } | {axis: size}

    def shape_of(name: str) -> list[int]:
        pairs = zip(axes[name], inputs[name].layout.shape, strict=True)
        return [each[0] * sizes[each[1]] if each else extent for each, extent in pairs]

    others = [] if fixed is None else [each for each in sizes if each != axis and each not in fixed]
    while others and max(math.prod(shape_of(name)) for name in axes) > MOST_SIZED_ELEMENTS:
        largest = max(others, key=sizes.__getitem__)
        if sizes[largest] <= 8:
            break
        sizes[largest] //= 2
    changed = dict(inputs)
    for name in axes:
        tensor, shape = inputs[name], shape_of(name)
        kept = tuple(slice(extent) for extent in shape)
        values = np.resize(tensor.bits.values[kept], shape)
        changed[name] = tensor.with_values(
            values, "the given values", Layout.dense(tensor.layout.dtype, shape)
        )
    return changed
