"""The norms' gradients, with faults of the kinds that real kernels have had."""

import math

import numpy as np
from _layers import (
    Array,
    Axes,
    channels_last_strides,
    grouped,
    is_channels_last,
    mean,
    misread,
    one_pass_standardised,
    per_channel,
    read_with_int32,
    require,
    require_vectors,
    rounded,
    selector,
    standardised,
    strides_of,
    through,
    unit_columns,
    wide,
)

from conform import Context

OPERATORS = IN_PLACE = [
    "rms_norm_backward",
    "add_rms_norm_backward",
    "layer_norm_backward",
    "group_norm_backward",
    "batch_norm_backward",
    "weight_norm_backward",
]
DTYPES = ["f64"]
OPTIONS = {"fault": ""}
FAULTS = {
    "rms_norm_backward/shared_strides": "dy is read with x's strides.",
    "rms_norm_backward/strided_weight": "The weight is taken to have stride 1.",
    "rms_norm_backward/no_offset": "weight_offset is left out.",
    "rms_norm_backward/narrow_partial_sums": "Each of 132 programs sums its rows' dweight in 16 bits.",
    "add_rms_norm_backward/shared_strides": "dtotal is read with dy's strides.",
    "add_rms_norm_backward/column_stride": "The last axis of total is taken to have stride 1.",
    "add_rms_norm_backward/row_blocks": "From 32,768 rows of up to 256, dweight misses a last partial 16.",
    "add_rms_norm_backward/int32_offsets": "Offsets wrap at 2^31.",
    "layer_norm_backward/first_axis_rows": "From rank 3, only the first axis counts as rows.",
    "layer_norm_backward/two_stage_sum": "Past 65,536 rows, dbias misses the last partial block of 256 rows.",
    "layer_norm_backward/expanded_dweight": "dweight is dy (r x - r mean) in f32, which fails far from zero.",
    "layer_norm_backward/one_pass_variance": "The variance is a difference of f32 means.",
    "group_norm_backward/wave64": "Past a batch of 128, dweight and dbias add up pairs of channels.",
    "group_norm_backward/mixed_formats": "If only one of x and dy is channels-last, dy is read as x is.",
    "group_norm_backward/last_axis_space": "From rank 4, dweight and dbias sum only the first row of space.",
    "group_norm_backward/group_index": "dweight takes channel c's statistics from group c % groups.",
    "batch_norm_backward/mixed_formats": "If dy is channels-last, x is read as if it were too.",
    "batch_norm_backward/f16_sum": "If x and dy are laid out differently, the sum of f16 dy is kept in f16.",
    "batch_norm_backward/middle_sizes": "For a batch under 64 and a space of 257 to 512, 256 are summed.",
    "weight_norm_backward/dense_dw": "dw is taken to be dense.",
    "weight_norm_backward/f16_norm": "The norm is saved in f16, where it may overflow.",
    "weight_norm_backward/middle_axis": "The kernel for the last axis runs for any axis but the first.",
    "weight_norm_backward/minus_one": "dim = -1 takes one norm of the whole tensor.",
}
has = selector(OPTIONS, FAULTS)


def as_rows(x: Array) -> Array:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def rms_gradients(dy: Array, x: Array, gain: Array | float, eps: float) -> tuple[Array, Array]:
    """dx, and each row's term of dweight."""
    scale = (mean(x * x) + eps) ** -0.5
    y, g = x * scale, dy * gain
    return scale * (g - y * mean(g * y)), as_rows(dy * y)


def centred_gradient(g: Array, y: Array, scale: Array, axes: Axes) -> Array:
    return np.asarray(scale * (g - mean(g, axes) - y * mean(g * y, axes)))


def results(x: Array, dx: Array, weight: Array | None, *sums: Array) -> list[Array]:
    parameters = [] if weight is None else [rounded(each, weight.dtype) for each in sums]
    return [rounded(dx, x.dtype), *parameters]


def rms_norm_backward(
    dy: Array, x: Array, weight: Array | None, eps: float, weight_offset: float, ctx: Context
) -> list[Array]:
    require_vectors(x, -1, weight)
    require(dy.shape == x.shape)
    if has("rms_norm_backward/shared_strides"):
        dy = misread(ctx, dy, strides_of(x))
    if has("rms_norm_backward/strided_weight") and weight is not None:
        weight = misread(ctx, weight)
    offset = 0 if has("rms_norm_backward/no_offset") else weight_offset
    dx, terms = rms_gradients(wide(dy), wide(x), 1.0 if weight is None else wide(weight) + offset, eps)
    if has("rms_norm_backward/narrow_partial_sums") and weight is not None and weight.itemsize == 2:
        partial = np.zeros((132, x.shape[-1]))
        for start in range(0, len(terms), 132):
            block = terms[start : start + 132]
            partial[: len(block)] = through(partial[: len(block)] + block, weight.dtype)
        terms = partial
    return results(x, dx, weight, terms.sum(0))


def add_rms_norm_backward(
    dy: Array, dtotal: Array, total: Array, weight: Array, eps: float, ctx: Context
) -> list[Array]:
    require_vectors(total, -1, weight)
    require(dy.shape == dtotal.shape == total.shape)
    if has("add_rms_norm_backward/shared_strides"):
        dtotal = misread(ctx, dtotal, strides_of(dy))
    if has("add_rms_norm_backward/column_stride"):
        total = unit_columns(ctx, total)
    if has("add_rms_norm_backward/int32_offsets"):
        dy, dtotal, total = map(read_with_int32, (dy, dtotal, total))
    dx, terms = rms_gradients(wide(dy), wide(total), wide(weight), eps)
    if has("add_rms_norm_backward/row_blocks") and len(terms) >= 32_768 and len(weight) <= 256:
        terms = terms[: len(terms) // 16 * 16]
    return results(total, dx + wide(dtotal), weight, terms.sum(0))


def layer_norm_backward(dy: Array, x: Array, weight: Array | None, eps: float) -> list[Array]:
    require_vectors(x, -1, weight)
    require(dy.shape == x.shape)
    values, upstream = wide(x), wide(dy)
    axes = tuple(range(1, x.ndim)) if has("layer_norm_backward/first_axis_rows") and x.ndim > 2 else -1
    normalise = one_pass_standardised if has("layer_norm_backward/one_pass_variance") else standardised
    y, scale = normalise(values, axes, eps)
    dx = centred_gradient(upstream if weight is None else upstream * wide(weight), y, scale, axes)
    if has("layer_norm_backward/expanded_dweight") and x.itemsize <= 4:
        y = scale * values - through(scale * mean(values), np.float32)
    terms = as_rows(upstream)
    if has("layer_norm_backward/two_stage_sum") and len(terms) > 65_536:
        terms = terms[: len(terms) // 256 * 256]
    return results(x, dx, weight, as_rows(upstream * y).sum(0), terms.sum(0))


def group_norm_backward(
    dy: Array, x: Array, weight: Array | None, groups: int, eps: float, ctx: Context
) -> list[Array]:
    require_vectors(x, 1, weight)
    require(dy.shape == x.shape)
    if has("group_norm_backward/mixed_formats") and is_channels_last(x) != is_channels_last(dy):
        dy = misread(ctx, dy, channels_last_strides(x.shape) if is_channels_last(x) else None)
    values, upstream = grouped(wide(x), groups), wide(dy)
    y, scale = standardised(values, -1, eps)
    g = upstream if weight is None else upstream * per_channel(weight, x)
    dx = centred_gradient(grouped(g, groups), y, scale, -1).reshape(x.shape)
    flat = (*x.shape[:2], math.prod(x.shape[2:]))
    y, upstream, channels = y.reshape(flat), upstream.reshape(flat), np.arange(x.shape[1])
    if has("group_norm_backward/group_index"):
        y = (values.reshape(flat) - mean(values)[:, channels % groups]) * scale[:, channels % groups]
    if has("group_norm_backward/last_axis_space") and x.ndim > 3:
        y, upstream = y[..., : x.shape[-1]], upstream[..., : x.shape[-1]]
    sums = np.stack([(upstream * y).sum((0, 2)), upstream.sum((0, 2))])
    if has("group_norm_backward/wave64") and len(x) > 128:
        sums[:, : len(channels) // 2 * 2 : 2] += sums[:, 1::2]
    return results(x, dx, weight, *sums)


def batch_norm_backward(dy: Array, x: Array, weight: Array | None, eps: float, ctx: Context) -> list[Array]:
    require_vectors(x, 1, weight)
    require(dy.shape == x.shape)
    if has("batch_norm_backward/mixed_formats") and is_channels_last(dy):
        x = misread(ctx, x, channels_last_strides(x.shape))
    flat = (*x.shape[:2], math.prod(x.shape[2:]))
    upstream = wide(dy).reshape(flat)
    y, scale = standardised(wide(x).reshape(flat), (0, 2), eps)
    is_cut = has("batch_norm_backward/middle_sizes") and len(x) < 64 and 256 < flat[2] <= 512
    part = slice(256 if is_cut else None)
    dweight, dbias = (upstream * y)[..., part].sum((0, 2)), upstream[..., part].sum((0, 2))
    if has("batch_norm_backward/f16_sum") and x.dtype == np.float16 and x.strides != dy.strides:
        dbias = through(dbias, np.float16)
    dx = scale * (upstream - (dbias[:, None] + y * dweight[:, None]) / (flat[0] * flat[2]))
    dx = dx if weight is None else dx * per_channel(weight, dx)
    return results(x, dx.reshape(x.shape), weight, dweight, dbias)


def weight_norm_backward(dw: Array, v: Array, g: Array, dim: int, ctx: Context) -> list[Array]:
    require(dw.shape == v.shape and -v.ndim <= dim < v.ndim)
    axis, size = dim % v.ndim, v.shape[dim]
    require(g.shape in ((size,), tuple(size if each == axis else 1 for each in range(v.ndim))))
    if has("weight_norm_backward/dense_dw"):
        dw = misread(ctx, dw)
    outer, inner = math.prod(v.shape[:axis]), math.prod(v.shape[axis + 1 :])
    if has("weight_norm_backward/middle_axis") and axis > 0:
        outer, inner = outer * inner, 1
    values, upstream = wide(v).reshape(outer, size, inner), wide(dw).reshape(outer, size, inner)
    axes = (0, 1, 2) if has("weight_norm_backward/minus_one") and dim == -1 else (0, 2)
    norm = np.sqrt((values**2).sum(axes, keepdims=True))
    if has("weight_norm_backward/f16_norm") and v.dtype == np.float16:
        norm = through(norm, np.float16)
    dg = (upstream * values).sum((0, 2), keepdims=True) / norm
    dv = wide(g).reshape(size, 1) / norm * (upstream - values * (dg / norm))
    return results(v, dv.reshape(v.shape), g, dg.reshape(g.shape))
