"""Round 1's faults in quantisation, convolution, routing, reductions, norms and activations."""

import math
from collections.abc import Sequence

import numpy as np
from _layers import (
    channels_last_strides,
    has_strides,
    is_channels_last,
    log_probabilities,
    misread,
    wide,
)
from _numbers import ceil_div, dtype_of, rounded
from _reported import Array, Correct, RefusedError, Result, fault

from conform import Context


def power_of_two_below(n: int) -> int:
    return 1 << max(n.bit_length() - 1, 0)


@fault("quantize")
def short_block_skipped(correct: Correct, x: Array, dtype: str, block: Sequence[int]) -> Result:
    """For s8 codes in blocks along a row of f32, a short last block is not quantised."""
    if (dtype, dtype_of(x), block[0]) == ("s8", "f32", 1) and block[1] > 0:
        codes, scale = correct()
        codes[:, x.shape[1] // block[1] * block[1] :] = 0
        return [codes, scale]


@fault("quantize")
def maximum_without_abs(
    x: Array, dtype: str, block: Sequence[int], scale_dtype: str, scale_layout: str
) -> Result:
    """Per token from bf16 to f8e4m3, if 8 does not divide K, the scale comes from the signed maximum."""
    is_per_token = tuple(block) == (1, -1) and (scale_dtype, scale_layout) == ("f32", "row")
    if is_per_token and (dtype_of(x), dtype) == ("bf16", "f8e4m3") and x.shape[1] % 8:
        values = wide(x)
        scale = rounded(values.max(1, keepdims=True) / 448, "f32")
        return [rounded(np.where(values == 0, values, values / scale), dtype, saturate=True), scale]


@fault("conv")
def narrow_groups(correct: Correct, x: Array, weight: Array, groups: int) -> Result:
    """In 2D f32, with groups of under 16 inputs and 16 n outputs in all, later groups read the first's."""
    outputs, inputs = weight.shape[:2]
    is_depthwise = inputs == 1 and outputs == groups
    is_narrow = groups > 1 and inputs < 16 and outputs % 16 == 0 and not is_depthwise
    if is_narrow and x.ndim == 4 and dtype_of(x) == "f32":
        return correct(x=np.tile(x[:, :inputs], (1, groups, 1, 1)))


@fault("conv")
def batch_of_one_in_1d(correct: Correct, x: Array) -> Result:
    """In 1D the batch size is read from an axis that only 2D has, so only the first row is unfolded."""
    if x.ndim == 3 and dtype_of(x) in ("f16", "f32"):
        y = correct()
        y[1:] = np.nan
        return y


@fault("conv_transpose")
def weight_axes_swapped(correct: Correct, weight: Array, groups: int) -> Result:
    """In 2D, a group's weights are repacked as if their output channels came before their inputs."""
    if weight.ndim == 4 and weight.dtype != np.float64:
        inputs, outputs, *window = weight.shape
        swapped = weight.reshape(groups, outputs, inputs // groups, *window).swapaxes(1, 2)
        return correct(weight=swapped.reshape(weight.shape))


@fault("max_pool")
def channels_last_grid(correct: Correct, x: Array) -> Result:
    """For channels-last x in 2D, the launch fails if the height or width needs over 65,535 blocks."""
    if x.ndim == 4 and x.size and x.strides[1] == x.itemsize:
        y = correct()
        channels, height, width = y.shape[1:]
        threads_c = min(power_of_two_below(channels), 32)
        threads_w = min(power_of_two_below(width), 1024 // threads_c)
        threads_h = min(power_of_two_below(height), 1024 // (threads_c * threads_w), 64)
        blocks = max(ceil_div(width, 2 * threads_w), ceil_div(height, 2 * threads_h))
        if blocks > 65_535 and has_strides(x, channels_last_strides(x.shape)):
            raise RuntimeError("the grid is too large")
        return y


@fault("moe")
def experts_past_1024(correct: Correct, weights: Array, ids: Array) -> Result:
    """One block of 1,024 threads scans the experts' counts, so later experts get no tokens."""
    if (ids >= 1024).any():
        return correct(weights=np.where(ids < 1024, weights, 0))


@fault("moe_gate")
def nan_row_repeats_expert(correct: Correct) -> Result:
    """In a row whose scores are all NaN no comparison succeeds, so expert 0 is chosen k times."""
    weights, ids = correct()
    ids[np.isnan(weights).all(1)] = 0
    return [weights, ids]


@fault("grouped_gemm")
def tile_does_not_divide(a: Array, b: Array) -> Result:
    """The row tile is twice the mean group in whole 128s, and padded rows that it does not divide fail."""
    rows = 128 * ceil_div(len(a), 128)
    tile = min(128 * ceil_div(2 * rows // len(b), 128), rows)
    if tile and rows % tile:
        raise RefusedError("the tile does not divide the rows")


@fault("sum")
def long_column_negative_stride(correct: Correct, x: Array, dim: Sequence[int] | None) -> Result:
    """The kernel for 1,024 rows or more of under 32 columns takes a kept outer axis's stride as unsigned."""
    axes = sorted(axis % x.ndim for axis in dim or range(x.ndim))
    is_long = math.prod(x.shape[axis] for axis in axes) >= 1024
    if is_long and 1 < math.prod(x.shape[axes[-1] + 1 :]) < 32:
        for axis in range(axes[0]):
            if x.strides[axis] < 0:
                seen = x.copy()
                np.moveaxis(seen, axis, 0)[1:] = 0
                return correct(x=seen)


@fault("mean")
def whole_tensor_dense(correct: Correct, x: Array, dim: Sequence[int] | None, ctx: Context) -> Result:
    """With no axes given, x is read as one dense run."""
    if dim is None:
        return correct(x=misread(ctx, x))


@fault("argmax")
def unit_axis_position(correct: Correct, x: Array, dim: int) -> Result:
    """Along an axis of 1 the reduction becomes a copy, and each index is its own position in the output."""
    if x.shape[dim] == 1:
        return np.arange(x.size, dtype=np.int64).reshape(correct().shape)


@fault("argmax")
def largest_magnitude(correct: Correct, x: Array) -> Result:
    """A vector of f32 or f64 goes to the BLAS routine, which compares magnitudes."""
    if x.ndim == 1 and x.itemsize >= 4:
        return correct(x=abs(x))


@fault("rms_norm")
def odd_row_spills(correct: Correct, x: Array) -> Result:
    """Rows of an odd number of 16-bit elements are stored in whole words, over the next row's first."""
    if x.itemsize == 2 and x.shape[-1] % 2:
        y = correct()
        y.reshape(-1, x.shape[-1])[1::2, 0] = 0
        return y


@fault("batch_norm_backward")
def channels_last_relabelled(correct: Correct, x: Array) -> Result:
    """Channels-last x of rank 4 is copied to row-major order, and then still read as channels-last."""
    if x.ndim == 4 and is_channels_last(x) and x.dtype != np.float64:
        return correct(x=np.moveaxis(x.reshape(len(x), *x.shape[2:], x.shape[1]), -1, 1))


@fault("paged_attention")
def narrow_head_skipped(q: Array) -> Result:
    """In 16 bits, the loop over v runs D / 64 times, so for a head dim under 64 nothing is written."""
    if q.itemsize == 2 and q.shape[2] < 64:
        return np.full(q.shape, np.nan, q.dtype)


@fault("activation")
def silu_permuted_output(x: Array, kind: str) -> Result:
    """For silu of x with permuted strides, the result goes to a dense copy that is never written back."""
    strides = [stride for size, stride in zip(x.shape, x.strides, strict=True) if size > 1 and stride]
    if kind == "silu" and x.dtype != np.float64 and strides != sorted(strides, reverse=True):
        return np.full(x.shape, np.nan, x.dtype)


@fault("activation")
def gelu_tail_cut(correct: Correct, x: Array, kind: str) -> Result:
    """In bf16, gelu's approximation is 0 below -2.5."""
    if kind == "gelu" and dtype_of(x) == "bf16":
        y = correct()
        y[wide(x) < -2.5] = 0
        return y


@fault("log_softmax")
def misaligned_short_row(correct: Correct, x: Array, dim: int) -> Result:
    """In an f64 row of 513 to 1,023 that is not 16-byte aligned, spare threads also sum the next row."""
    n = x.shape[-1]
    spare = -n % 32 - 1
    if x.dtype == np.float64 and dim in (-1, x.ndim - 1) and 512 < n < 1024 and spare > 0 and x.size:
        rows = x.reshape(-1, n)
        first = x.ctypes.data // 8 if x.flags.c_contiguous else 0
        is_misaligned = (first + n * np.arange(len(rows))) % 2 == 1
        following = np.pad(rows[1:, :spare], [(0, 1), (0, 0)])
        y = correct().reshape(-1, n)
        y[is_misaligned] = log_probabilities(np.hstack([rows, following])[is_misaligned], 1)[:, :n]
        return y.reshape(x.shape)


@fault("cross_entropy")
def padding_counted(correct: Correct, logits: Array, smoothing: float) -> Result:
    """With no smoothing, the zeros that pad the classes to a multiple of 256 count in the denominator."""
    padding = np.zeros((len(logits), -logits.shape[1] % 256), logits.dtype)
    if smoothing == 0 and padding.size:
        return correct(logits=np.hstack([logits, padding]))
