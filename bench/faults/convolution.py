"""Convolution and pooling, each operator correct unless the option `fault` names one of its faults."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from _numbers import (
    TYPES,
    Array,
    ceil_div,
    check_fault,
    dtype_of,
    is_channels_last,
    limits,
    read_as_contiguous,
    require,
    rounded,
    wide,
)

from conform import Context

OPERATORS = ["conv", "conv_transpose", "max_pool", "avg_pool"]
DTYPES = list(TYPES)
OPTIONS = {"fault": ""}
FAULTS = {
    "conv/depthwise_dilation_skipped": "A depthwise 3 x 3 window with dilation matches no "
    "kernel, and gives 0.",
    "conv/depthwise_one_padding": "A depthwise window in 2D uses the height's padding for the width too.",
    "conv/weight_strides_ignored": "A weight that is in neither memory format is read as contiguous.",
    "conv/bias_stride_ignored": "The bias is taken to be contiguous.",
    "conv/channels_past_65536": "Output channels wrap at 65,536: later ones land on the first, "
    "and leave zeros.",
    "conv_transpose/first_groups_bias": "Every group gets the first group's bias.",
    "conv_transpose/output_padding_zeros": "output_padding appends zeros, in place of cropping less.",
    "conv_transpose/strided_dilation": "With both stride and dilation, the taps are not dilated.",
    "conv_transpose/first_batch_only": "In 2D with no padding, only the first image is computed.",
    "max_pool/window_outside": "In ceil mode with no padding, a last window may start past the input.",
    "max_pool/ceiling_twice": "Ceil mode rounds up twice, which adds a window where the others fit exactly.",
    "max_pool/finite_start": "The search starts at the lowest finite value, which a window of -inf returns.",
    "max_pool/channels_last_nan": "The kernel for channels_last skips NaN.",
    "avg_pool/overhang_counted": "In ceil mode, what hangs over the padded input counts in the divisor.",
    "avg_pool/window_outside": "In ceil mode, a last window may start past an axis that has no padding.",
    "avg_pool/divisor_axes_reversed": "A divisor that leaves out padding takes the axes' "
    "settings in reverse.",
    "avg_pool/narrow_total": "A window of f16 is summed in f16.",
}


def conform_open(options: dict[str, str]) -> None:
    check_fault(options["fault"], FAULTS)


def has(fault: str) -> bool:
    return OPTIONS["fault"] == fault


@dataclass(frozen=True)
class Axis:
    """A window's path along one spatial axis."""

    size: int
    window: int
    stride: int
    padding: int
    dilation: int

    @property
    def span(self) -> int:
        return self.dilation * (self.window - 1) + 1

    @property
    def slack(self) -> int:
        return self.size + 2 * self.padding - self.span

    def reach(self, steps: int) -> int:
        return (steps - 1) * self.stride + self.span


def per_axis(values: Sequence[int], rank: int) -> list[int]:
    require(len(values) in (1, rank), f"{values} is not one value for each of {rank} axes")
    return list(values) * (rank // len(values))


def axes_of(x: Array, *settings: Sequence[int]) -> list[Axis]:
    """`settings` are the window, stride, padding and dilation."""
    require(x.ndim > 2, "x has no spatial axis")
    axes = list(map(Axis, x.shape[2:], *(per_axis(each, x.ndim - 2) for each in settings)))
    require(all(min(a.window, a.stride, a.dilation) > 0 <= a.padding for a in axes), "a setting is too small")
    return axes


def taps(axes: Sequence[Axis], steps: Sequence[int]) -> Iterator[tuple[tuple[Any, ...], tuple[Any, ...]]]:
    """For each place in the window: its index in a weight, and what it visits of the padded tensor."""
    for tap in np.ndindex(*(a.window for a in axes)):
        visited = (
            slice(t * a.dilation, t * a.dilation + (n - 1) * a.stride + 1, a.stride)
            for t, a, n in zip(tap, axes, steps, strict=True)
        )
        yield (..., *tap), (..., *visited)


def padded(x: Array, axes: Sequence[Axis], steps: Sequence[int], value: float) -> Array:
    widths = [(a.padding, max(0, a.reach(n) - a.size - a.padding)) for a, n in zip(axes, steps, strict=True)]
    return np.pad(x, [(0, 0), (0, 0), *widths], constant_values=value)


def mixed(matrices: Array, x: Array) -> Array:
    """Each group's matrix (groups, outputs, inputs) times that group's channels."""
    groups, outputs, inputs = matrices.shape
    columns = x.reshape(len(x), groups, inputs, math.prod(x.shape[2:]))
    y: Array = matrices * columns if inputs == 1 else matrices @ columns
    return y.reshape(len(x), groups * outputs, *x.shape[2:])


def add_bias(y: Array, bias: Array | None) -> None:
    if bias is not None:
        y += wide(bias).reshape(-1, *[1] * (y.ndim - 2))


def conv(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    groups: int,
    ctx: Context,
) -> Array:
    require(weight.ndim == x.ndim, "x and the weight differ in rank")
    axes, (outputs, inputs) = axes_of(x, weight.shape[2:], stride, padding, dilation), weight.shape[:2]
    require(
        groups > 0 and outputs % groups == 0 and inputs * groups == x.shape[1], "the channels do not match"
    )
    require(bias is None or bias.shape == (outputs,), "the bias is not one for each channel")
    steps = [a.slack // a.stride + 1 for a in axes]
    require(min(steps) > 0, "the window is larger than the input")
    is_depthwise = inputs == 1 and groups > 1 and len(axes) == 2
    if has("conv/depthwise_one_padding") and is_depthwise:
        axes[1] = replace(axes[1], padding=axes[0].padding)
    if has("conv/weight_strides_ignored") and not is_channels_last(weight):
        weight = read_as_contiguous(weight, ctx)
    if has("conv/bias_stride_ignored") and bias is not None:
        bias = read_as_contiguous(bias, ctx)
    source, filters = padded(wide(x), axes, steps, 0), wide(weight)
    y = np.zeros((len(x), outputs, *steps))
    for tap, visited in taps(axes, steps):
        y += mixed(filters[tap].reshape(groups, -1, inputs), source[visited])
    add_bias(y, bias)
    is_dilated = weight.shape[2:] == (3, 3) and max(dilation) > 1
    if has("conv/depthwise_dilation_skipped") and is_depthwise and is_dilated:
        y[...] = 0
    if has("conv/channels_past_65536") and outputs > 65536:
        y[:, : outputs - 65536] = y[:, 65536:]
        y[:, 65536:] = 0
    return rounded(y, dtype_of(x))


def conv_transpose(
    x: Array,
    weight: Array,
    bias: Array | None,
    stride: Sequence[int],
    padding: Sequence[int],
    output_padding: Sequence[int],
    dilation: Sequence[int],
    groups: int,
) -> Array:
    require(weight.ndim == x.ndim, "x and the weight differ in rank")
    axes, (inputs, each) = axes_of(x, weight.shape[2:], stride, padding, dilation), weight.shape[:2]
    require(groups > 0 and inputs % groups == 0 and inputs == x.shape[1], "the channels do not match")
    require(bias is None or bias.shape == (each * groups,), "the bias is not one for each channel")
    extras = list(zip(axes, per_axis(output_padding, len(axes)), strict=True))
    require(all(0 <= n < max(a.stride, a.dilation) for a, n in extras), "output_padding is out of range")
    sizes = [a.reach(a.size) + n for a, n in extras]
    kept = [slice(a.padding, size - a.padding) for a, size in zip(axes, sizes, strict=True)]
    require(all(part.start < part.stop for part in kept), "the padding leaves no output")
    if has("conv_transpose/strided_dilation"):
        axes = [replace(a, dilation=1) if a.stride > 1 else a for a in axes]
    if has("conv_transpose/first_groups_bias") and bias is not None:
        bias = np.tile(bias[:each], groups)
    source, filters = wide(x), wide(weight)
    y = np.zeros((len(x), each * groups, *sizes))
    for tap, visited in taps(axes, x.shape[2:]):
        y[visited] += mixed(filters[tap].reshape(groups, -1, each).swapaxes(1, 2), source)
    y = y[(slice(None), slice(None), *kept)]
    if has("conv_transpose/output_padding_zeros"):
        for axis, (_, n) in enumerate(extras, 2):
            np.moveaxis(y, axis, 0)[max(0, y.shape[axis] - n) :] = 0
    if has("conv_transpose/first_batch_only") and len(axes) == 2 and not any(padding):
        y[1:] = 0
    add_bias(y, bias)
    return rounded(y, dtype_of(x))


def pool_steps(axis: Axis, ceil_mode: bool, may_start_outside: bool, extra_slack: int = 0) -> int:
    require(2 * axis.padding <= axis.window, "the padding is over half the window")
    steps = (ceil_div(axis.slack + extra_slack, axis.stride) if ceil_mode else axis.slack // axis.stride) + 1
    if ceil_mode and not may_start_outside and (steps - 1) * axis.stride >= axis.size + axis.padding:
        steps -= 1
    require(steps > 0, "the window is larger than the input")
    return steps


def max_pool(
    x: Array,
    kernel_size: Sequence[int],
    stride: Sequence[int] | None,
    padding: Sequence[int],
    dilation: Sequence[int],
    ceil_mode: bool,
) -> Array:
    axes = axes_of(x, kernel_size, stride or kernel_size, padding, dilation)
    outside, twice = has("max_pool/window_outside") and not any(padding), has("max_pool/ceiling_twice")
    steps = [pool_steps(a, ceil_mode, outside, a.stride - 1 if twice else 0) for a in axes]
    source = padded(wide(x), axes, steps, -np.inf)
    y = np.full((*x.shape[:2], *steps), limits(dtype_of(x))[0] if has("max_pool/finite_start") else -np.inf)
    larger = np.fmax if has("max_pool/channels_last_nan") and is_channels_last(x) else np.maximum
    for _, visited in taps(axes, steps):
        y = larger(y, source[visited])
    return rounded(y, dtype_of(x))


def divisors(axis: Axis, steps: int, count_include_pad: bool) -> Array:
    if count_include_pad and has("avg_pool/overhang_counted"):
        return np.full(steps, axis.window)
    first = np.arange(steps) * axis.stride - axis.padding
    margin = axis.padding if count_include_pad else 0
    return np.asarray(np.minimum(first + axis.window, axis.size + margin) - np.maximum(first, -margin))


def avg_pool(
    x: Array,
    kernel_size: Sequence[int],
    stride: Sequence[int] | None,
    padding: Sequence[int],
    ceil_mode: bool,
    count_include_pad: bool,
) -> Array:
    axes = axes_of(x, kernel_size, stride or kernel_size, padding, [1])
    steps = [pool_steps(a, ceil_mode, has("avg_pool/window_outside") and a.padding == 0) for a in axes]
    source = padded(wide(x), axes, steps, 0)
    is_narrow = has("avg_pool/narrow_total") and dtype_of(x) == "f16"
    total = np.zeros((*x.shape[:2], *steps), np.float16 if is_narrow else np.float64)
    for _, visited in taps(axes, steps):
        total += source[visited]
    if has("avg_pool/divisor_axes_reversed") and not count_include_pad and any(padding):
        axes = [replace(other, size=a.size) for a, other in zip(axes, axes[::-1], strict=True)]
    counts = np.ix_(*(divisors(a, n, count_include_pad) for a, n in zip(axes, steps, strict=True)))
    return rounded(wide(total) / math.prod(counts), dtype_of(x))
