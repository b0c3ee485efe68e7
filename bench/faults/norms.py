"""The norms, each with faults of the kinds that real kernels have had."""

import math

import numpy as np
from _layers import (
    Array,
    dense_strides,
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

OPERATORS = IN_PLACE = ["rms_norm", "add_rms_norm", "layer_norm", "group_norm", "batch_norm"]
DTYPES = ["f64"]
OPTIONS = {"fault": ""}
FAULTS = {
    "rms_norm/column_stride": "The second pass assumes that the last axis has stride 1.",
    "rms_norm/f16_squares": "Squares are formed in f16, so an element of 256 or more zeroes its row.",
    "rms_norm/one_row_stride": "From rank 3, rows are taken to be evenly spaced, unlike a slice of QKV's.",
    "rms_norm/int32_offsets": "Offsets in x wrap at 2^31.",
    "rms_norm/scales_input": "In f32 the conversion makes no copy, so x is normalised where it lies.",
    "add_rms_norm/shared_memory": "The launch fails if a row in f32 needs over 48 KiB.",
    "add_rms_norm/f32_weight": "An f32 weight's bytes are read as x's 16-bit dtype.",
    "add_rms_norm/int32_offsets": "Offsets in x and residual wrap at 2^31.",
    "add_rms_norm/dense_residual": "x's strides are followed, but residual is taken to be dense.",
    "add_rms_norm/row_alignment": "The 16-bit vector path checks the pointers and n, but not x's row stride.",
    "layer_norm/one_pass_variance": "The variance is a difference of f32 means, which fails far from zero.",
    "layer_norm/thread_count": "If 4 does not divide n, the number of threads wraps at 2^23 rows.",
    "layer_norm/no_eps": "eps is lost, which shows on rows that are nearly constant.",
    "layer_norm/wide_row_tail": "Past 4,096 columns, the statistics miss a last partial block of 128.",
    "group_norm/padding_lanes": "A group that is no power of two also sums the next group's first channels.",
    "group_norm/padded_space": "The statistics count the zeros that pad space to a multiple of 32.",
    "group_norm/channels_last_variance": "For channels-last x, the variance is a difference of f32 means.",
    "batch_norm/f16_channels_last": "f16 inference stores channels-last results in a row-major output.",
    "batch_norm/ambiguous_format": "Channels-last x of width 1 is taken for row-major when storing.",
    "batch_norm/f16_statistics": "f32 running statistics are narrowed to f16, so a large variance overflows.",
    "batch_norm/f16_variance_sum": "For strided f16 x with no f32 weight, the sum of squares is kept in f16.",
    "batch_norm/strided_statistics": "The running statistics are taken to have stride 1.",
}
has = selector(OPTIONS, FAULTS)


def rms_norm(x: Array, weight: Array | None, eps: float, weight_offset: float, ctx: Context) -> Array:
    require_vectors(x, -1, weight)
    seen = read_with_int32(x) if has("rms_norm/int32_offsets") else x
    if has("rms_norm/one_row_stride") and x.ndim > 2 and x.shape[-2] > 1 and strides_of(x)[-1] == 1:
        seen = misread(ctx, x, [*(rows * strides_of(x)[-2] for rows in dense_strides(x.shape[:-1])), 1])
    squares = wide(seen) ** 2
    if has("rms_norm/f16_squares") and x.dtype == np.float16:
        squares = through(squares, np.float16)
    if has("rms_norm/column_stride"):
        seen = unit_columns(ctx, x)
    y = wide(seen) * (mean(squares) + eps) ** -0.5
    if has("rms_norm/scales_input") and x.dtype == np.float32:
        x[...] = y
    return rounded(y if weight is None else y * (weight_offset + wide(weight)), x.dtype)


def add_rms_norm(x: Array, residual: Array, weight: Array, eps: float, ctx: Context) -> list[Array]:
    require_vectors(x, -1, weight)
    require(x.shape == residual.shape)
    n = x.shape[-1]
    if has("add_rms_norm/shared_memory") and x.size and 4 * (n + 32) > 48 * 1024:
        raise RuntimeError("the launch asks for too much shared memory")
    if has("add_rms_norm/row_alignment") and x.ndim > 1 and x.size > n and x.itemsize == x.strides[-1] == 2:
        is_vectorised = n % 8 == 0 and all(each.ctypes.data % 16 == 0 for each in (x, residual, weight))
        if is_vectorised and x.strides[-2] % 16:
            raise RuntimeError("misaligned address")
    if has("add_rms_norm/f32_weight") and weight.itemsize > x.itemsize:
        weight = np.ascontiguousarray(weight).view(x.dtype)[:n]
    if has("add_rms_norm/int32_offsets"):
        x, residual = read_with_int32(x), read_with_int32(residual)
    if has("add_rms_norm/dense_residual"):
        residual = misread(ctx, residual)
    total = through(wide(x) + wide(residual), x.dtype)
    y = total * (mean(total**2) + eps) ** -0.5 * wide(weight)
    return [rounded(y, x.dtype), rounded(total, x.dtype)]


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    require_vectors(x, -1, weight, bias)
    n, rows = x.shape[-1], math.prod(x.shape[:-1])
    normalise = one_pass_standardised if has("layer_norm/one_pass_variance") else standardised
    y, _ = normalise(wide(x), -1, 0 if has("layer_norm/no_eps") else eps)
    if has("layer_norm/wide_row_tail") and n > 4096 and n % 128:
        whole = wide(x[..., : n // 128 * 128])
        centre = whole.sum(-1, keepdims=True) / n
        y = (wide(x) - centre) * (((whole - centre) ** 2).sum(-1, keepdims=True) / n + eps) ** -0.5
    if has("layer_norm/thread_count") and n % 4 and rows >= 2**23:
        y = np.where(np.arange(rows).reshape(*x.shape[:-1], 1) < rows % 2**23, y, np.nan)
    y = y if weight is None else y * wide(weight)
    return rounded(y if bias is None else y + wide(bias), x.dtype)


def affine(y: Array, weight: Array | None, bias: Array | None) -> Array:
    y = y if weight is None else y * per_channel(weight, y)
    return y if bias is None else y + per_channel(bias, y)


def group_norm(x: Array, weight: Array | None, bias: Array | None, groups: int, eps: float) -> Array:
    require_vectors(x, 1, weight, bias)
    values = grouped(wide(x), groups)
    size, space = x.shape[1] // groups, math.prod(x.shape[2:])
    is_one_pass = has("group_norm/channels_last_variance") and is_channels_last(x)
    y, _ = (one_pass_standardised if is_one_pass else standardised)(values, -1, eps)
    if has("group_norm/padding_lanes") and x.size and size & (size - 1):
        extra = ((1 << size.bit_length()) - size) * space
        lanes = np.concatenate([values[:, :-1], values[:, 1:, :extra]], -1)
        centre = lanes.sum(-1, keepdims=True) / (size * space)
        variance = ((lanes - centre) ** 2).sum(-1, keepdims=True) / (size * space)
        y[:, :-1] = (values[:, :-1] - centre) * (variance + eps) ** -0.5
    if has("group_norm/padded_space") and space % 32:
        padded = np.pad(values, [(0, 0), (0, 0), (0, -space % 32 * size)])
        y = standardised(padded, -1, eps)[0][..., : size * space]
    return rounded(affine(y.reshape(x.shape), weight, bias), x.dtype)


def batch_norm(
    x: Array,
    running_mean: Array | None,
    running_var: Array | None,
    weight: Array | None,
    bias: Array | None,
    eps: float,
    ctx: Context,
) -> Array:
    require_vectors(x, 1, running_mean, running_var, weight, bias)
    is_f16 = x.dtype == np.float16
    if running_mean is None or running_var is None:
        others = (0, *range(2, x.ndim))
        centre = mean(wide(x), others)
        variance = mean((wide(x) - centre) ** 2, others)
        is_strided = not x.flags.c_contiguous and not is_channels_last(x)
        is_mixed = weight is not None and weight.dtype != x.dtype
        if has("batch_norm/f16_variance_sum") and is_f16 and is_strided and not is_mixed:
            count = x.size // x.shape[1]
            variance = through(variance * count, np.float16) / count
    else:
        if has("batch_norm/strided_statistics"):
            running_mean, running_var = misread(ctx, running_mean), misread(ctx, running_var)
        if has("batch_norm/f16_statistics") and is_f16:
            running_mean, running_var = rounded(running_mean, x.dtype), rounded(running_var, x.dtype)
        centre, variance = per_channel(running_mean, x), per_channel(running_var, x)
    y = affine((wide(x) - centre) * (variance + eps) ** -0.5, weight, bias)
    is_misplaced = has("batch_norm/f16_channels_last") and is_f16 and running_mean is not None
    is_misplaced |= has("batch_norm/ambiguous_format") and x.shape[-1] == 1
    if is_misplaced and is_channels_last(x):
        y = np.moveaxis(y, 1, -1).reshape(x.shape)
    return rounded(y, x.dtype)
