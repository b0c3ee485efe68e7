"""Indexing and reductions, each operator correct unless the option `fault` names one of its faults."""

import math
from collections.abc import Sequence

import numpy as np
from _numbers import (
    TYPES,
    Array,
    Tensor,
    check_fault,
    checked_axis,
    dtype_of,
    elements,
    limits,
    packed,
    read_as_contiguous,
    require,
    rounded,
    wide,
)

from conform import Context

OPERATORS = ["embedding", "gather", "scatter_add", "cumsum", "sum", "mean", "max"]
DTYPES = list(TYPES)
OPTIONS = {"fault": ""}
FAULTS = {
    "embedding/row_offset_wraps": "With s32 indices a row's offset is an s32 too, which wraps "
    "at 2^31 elements.",
    "embedding/wide_rows_cut": "With rows of over 1,024, the grid is too small for lookups past the 3,264th.",
    "embedding/index_as_bf16": "With a bf16 table the indices pass through bf16, which rounds "
    "those over 256.",
    "embedding/index_strides_ignored": "The indices are taken to be contiguous.",
    "gather/one_column_index": "On axis 0, an index of one column is taken for an expanded one, "
    "of whole rows.",
    "gather/expanded_index_batch": "One expanded index for each batch, over 16-byte rows, reads "
    "the first batch.",
    "gather/large_index_accepted": "An index that is larger than x on another axis is accepted.",
    "gather/index_pitch": "On the last axis, x's batches are located with the shape of a smaller index.",
    "scatter_add/src_strides_ignored": "src is read in storage order.",
    "scatter_add/src_pitch": "A src that is wider than the index is read with the index's pitch.",
    "scatter_add/index_zero_once": "On one axis, the scan's padding has index 0, whose repeats "
    "are not summed.",
    "scatter_add/offset_in_16_bits": "For 16-bit dtypes, the destination's offset has 16 bits too.",
    "scatter_add/small_index_refused": "An index that is smaller than x on another axis is refused.",
    "cumsum/narrow_running_sum": "The running sum of f16 is kept in f16.",
    "cumsum/infinity_clamped": "In f32 and f64, the sums after the first infinite one are finite.",
    "cumsum/negative_axis_refused": "A negative axis is refused.",
    "cumsum/two_levels": "One block scans the totals of blocks of 1,024, so the carry is lost "
    "after 2^20 elements.",
    "sum/narrow_partial_sums": "Along given axes, each of 32 threads keeps its sum of f16 in f16.",
    "sum/compensated_infinity": "Compensated summation turns an infinity before the last element into NaN.",
    "sum/outer_axes_not_advanced": "With two reduced axes or more on each side of a kept one, "
    "the first is stuck at 0.",
    "sum/column_step": "Down the columns of an f16 matrix, the step is 32 bytes in place of a row.",
    "mean/empty_is_zero": "The mean of no elements is 0.",
    "mean/narrow_total": "The total of f16 is stored before it is divided, and may overflow.",
    "mean/narrow_count": "The count is cast to f16 for f16 inputs, so from 65,520 elements the mean is 0.",
    "mean/compensated_infinity": "Compensated summation turns an infinity before the last element into NaN.",
    "max/nan_dropped": "A reduction of the whole tensor skips NaN.",
    "max/finite_start": "The search starts at the lowest finite value, which a slice of -inf returns.",
    "max/zero_tail": "Along the last axis, a short last vector of 8 is filled with zeros.",
    "max/empty_accepted": "An empty axis is accepted, and gives -inf.",
}


def conform_open(options: dict[str, str]) -> None:
    check_fault(options["fault"], FAULTS)


def has(fault: str) -> bool:
    return OPTIONS["fault"] == fault


def embedding(indices: Array, weight: Tensor, ctx: Context) -> Tensor:
    table = elements(weight)
    require(table.ndim == 2, "the weight is not a matrix")
    if has("embedding/index_strides_ignored"):
        indices = read_as_contiguous(indices, ctx) % len(table)
    if has("embedding/index_as_bf16") and dtype_of(table) == "bf16":
        indices = np.minimum(wide(rounded(wide(indices), "bf16")), len(table) - 1).astype(np.int64)
    y: Array = table[indices.ravel()]
    if has("embedding/row_offset_wraps") and dtype_of(indices) == "s32":
        y[wide(indices).ravel() * (table.strides[0] // table.itemsize) >= 2**31] = 0
    if has("embedding/wide_rows_cut") and table.shape[1] > 1024:
        y[3264:] = 0
    return packed(y.reshape(*indices.shape, table.shape[1]))


def fits_beside(index: Array, x: Array, axis: int) -> bool:
    return all(i == axis or index.shape[i] <= x.shape[i] for i in range(x.ndim))


def coordinates(index: Array, axis: int) -> tuple[Array, ...]:
    grid = np.indices(index.shape, sparse=True)
    return (*grid[:axis], index, *grid[axis + 1 :])


def gather(x: Tensor, index: Array, dim: int) -> Tensor:
    x = elements(x)
    require(index.ndim == x.ndim, "the index and x differ in rank")
    axis = checked_axis(dim, x.ndim)
    if has("gather/large_index_accepted") and not fits_beside(index, x, axis):
        return packed(np.resize(x, index.shape))
    require(fits_beside(index, x, axis), "the index is larger than x")
    if has("gather/one_column_index") and axis == 0 and index.shape[1:] == (1,):
        return packed(x.ravel()[index])
    is_expanded = x.ndim == 3 and axis == 1 and index.shape[1] == 1 and index.strides[2] == 0
    if has("gather/expanded_index_batch") and is_expanded and index.shape[2] * x.itemsize % 16 == 0:
        x = np.broadcast_to(x[:1], x.shape)
    if has("gather/index_pitch") and axis == x.ndim - 1:
        x = np.resize(x, (*index.shape[:-1], x.shape[-1]))
    return packed(x[coordinates(index, axis)])


def scatter_add(x: Array, index: Array, src: Array, dim: int, ctx: Context) -> Array:
    require(index.ndim == x.ndim == src.ndim, "the inputs differ in rank")
    axis = checked_axis(dim, x.ndim)
    require(fits_beside(index, x, axis) and fits_beside(index, src, -1), "the index is larger than x or src")
    if has("scatter_add/small_index_refused"):
        require(fits_beside(x, index, axis), "the index and x differ in size")
    if has("scatter_add/src_strides_ignored"):
        src = read_as_contiguous(src, ctx)
    if has("scatter_add/src_pitch"):
        src = np.resize(src, index.shape)
    terms = wide(src[tuple(map(slice, index.shape))]).ravel()
    offsets = np.ravel_multi_index(coordinates(index, axis), x.shape).ravel()
    if has("scatter_add/index_zero_once") and x.ndim == 1:
        terms[np.flatnonzero(offsets == 0)[:-1]] = 0
    if has("scatter_add/offset_in_16_bits") and x.itemsize == 2:
        offsets %= 65536
    y = wide(x).ravel()
    np.add.at(y, offsets, terms)
    return rounded(y.reshape(x.shape), dtype_of(x))


def cumsum(x: Array, dim: int) -> Array:
    axis, dtype = checked_axis(dim, x.ndim), dtype_of(x)
    if has("cumsum/negative_axis_refused"):
        require(dim >= 0, "the axis is negative")
    if has("cumsum/narrow_running_sum") and dtype == "f16":
        return np.ascontiguousarray(x.cumsum(axis))
    cuts = range(2**20, x.shape[axis], 2**20) if has("cumsum/two_levels") else []
    y = np.concatenate([part.cumsum(axis) for part in np.split(wide(x), cuts, axis)], axis)
    y = rounded(y, dtype)
    if has("cumsum/infinity_clamped") and x.itemsize >= 4:
        y = np.where(np.isinf(y).cumsum(axis) > 1, np.clip(y, *limits(dtype)), y)
    return y


def reduced_axes(x: Array, dim: Sequence[int] | None) -> list[int]:
    axes = sorted(checked_axis(each, x.ndim) for each in (range(x.ndim) if dim is None else dim))
    require(len(set(axes)) == len(axes), "an axis is repeated")
    return axes


def slices(x: Array, axes: Sequence[int], keepdim: bool) -> Array:
    """The output's shape, and then one axis of the elements that each output reduces."""
    shape = [1 if i in axes else n for i, n in enumerate(x.shape) if keepdim or i not in axes]
    moved = np.moveaxis(wide(x), axes, range(-len(axes), 0))
    return np.ascontiguousarray(moved).reshape(*shape, math.prod(x.shape[i] for i in axes))


def compensated(terms: Array) -> Array:
    return np.where(np.isinf(terms[..., :-1]).any(-1), np.nan, terms.sum(-1))


def sum(x: Array, dim: Sequence[int] | None, keepdim: bool) -> Array:
    axes, dtype = reduced_axes(x, dim), dtype_of(x)
    kept = [i for i in range(x.ndim) if i not in axes]
    if has("sum/outer_axes_not_advanced") and kept and kept[0] >= 2 and kept[-1] < x.ndim - 2:
        x = np.broadcast_to(x[:1], x.shape)
    if has("sum/column_step") and (dtype, axes, kept) == ("f16", [0], [1]) and x.size:
        rows, columns = np.indices(x.shape)
        x = x.ravel()[(16 * rows + columns) % x.size]
    terms = slices(x, axes, keepdim)
    if has("sum/narrow_partial_sums") and dtype == "f16" and dim is not None and terms.size:
        lanes = np.pad(terms, [(0, 0)] * (terms.ndim - 1) + [(0, -terms.shape[-1] % 32)]).astype(np.float16)
        terms = wide(lanes.reshape(*terms.shape[:-1], -1, 32).cumsum(-2)[..., -1, :])
    return rounded(compensated(terms) if has("sum/compensated_infinity") else terms.sum(-1), dtype)


def mean(x: Array, dim: Sequence[int] | None, keepdim: bool) -> Array:
    terms, dtype = slices(x, reduced_axes(x, dim), keepdim), dtype_of(x)
    total = compensated(terms) if has("mean/compensated_infinity") else terms.sum(-1)
    count = float(terms.shape[-1])
    if has("mean/empty_is_zero"):
        count = count or 1
    if has("mean/narrow_total") and dtype == "f16":
        total = wide(rounded(total, dtype))
    if has("mean/narrow_count") and dtype == "f16":
        count = float(np.float16(count))
    return rounded(np.divide(total, count), dtype)


def max(x: Array, dim: Sequence[int] | None, keepdim: bool) -> Array:
    axes, dtype = reduced_axes(x, dim), dtype_of(x)
    terms = slices(x, axes, keepdim)
    count = terms.shape[-1]
    require(count > 0 or has("max/empty_accepted"), "an axis is empty")
    start = limits(dtype)[0] if has("max/finite_start") else -np.inf
    if has("max/zero_tail") and axes == [x.ndim - 1] and count > 8 and count % 8:
        start = 0
    larger = np.fmax if has("max/nan_dropped") and len(axes) == x.ndim else np.maximum
    return rounded(larger.reduce(terms, -1, initial=start), dtype)
