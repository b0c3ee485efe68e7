"""Selection and experts, each operator correct unless the option `fault` names one of its faults."""

import numpy as np
from _numbers import (
    TYPES,
    Array,
    check_fault,
    checked_axis,
    dtype_of,
    read_as_contiguous,
    require,
    rounded,
    wide,
)

from conform import Context

OPERATORS = ["topk", "argmax", "moe_gate", "grouped_gemm", "moe"]
DTYPES = list(TYPES)
OPTIONS = {"fault": ""}
FAULTS = {
    "topk/candidates_overflow": "A radix select keeps only 4,096 of the elements whose leading f16 byte is "
    "the k-th largest's.",
    "topk/placeholder_index": "With k up to 8 and 512 rows or more, a chosen NaN or -inf has index -1.",
    "topk/row_stride_ignored": "Rows that are sliced from a wider tensor are read as if they were adjacent.",
    "topk/padding_chosen": "With over 148 rows, the padding of a short tile of 256 displaces elements below "
    "f16's range.",
    "argmax/masked_row_padding": "In a row of over 1,024 that is all -inf, the last tile's padding wins.",
    "argmax/zero_padding": "A row of over 1,024 is padded to whole tiles with zeros, which beat "
    "negative values.",
    "argmax/unit_axis_offset": "Along an axis of 1, threads past the first 32,768 elements "
    "return their offset.",
    "argmax/split_index": "An axis that spans 2^31 bytes is halved, and the second half's "
    "indices restart at 0.",
    "moe_gate/experts_past_256": "There is one thread for each expert, so those from 256 on are "
    "never chosen.",
    "moe_gate/biased_weights": "The kernel for 8 of 128 experts leaves the bias in the weights.",
    "moe_gate/bias_narrowed": "An f32 bias is cast to the logits' dtype, which merges close, large values.",
    "moe_gate/bias_subtracted": "A sigmoid weight is the f32 biased score less the bias, so a "
    "tiny one is lost.",
    "moe_gate/search_from_minus_one": "The search starts at -1, so expert 0 replaces any with a "
    "lower biased score.",
    "moe_gate/negative_logits": "Renormalised softmax over 256 experts or more misorders a row "
    "of negative logits.",
    "grouped_gemm/store_past_n": "Tiles of 32 columns are stored unmasked, into the start of the next row.",
    "grouped_gemm/no_k_unwritten": "With K = 0, the output is not written.",
    "grouped_gemm/b_strides_ignored": "The matrices of b are taken to be dense and row-major.",
    "grouped_gemm/two_empty_groups": "Only one empty group is skipped, so rows after two use "
    "the second's matrix.",
    "grouped_gemm/group_offset_wraps": "The offset of a group's matrix is an s32, which wraps "
    "at 2^31 elements.",
    "moe/repeated_expert": "With over 8 tokens, an expert that a token names twice counts once.",
    "moe/last_chunk_refused": "With k over 1, a short chunk after 65,536 tokens gets too small a buffer.",
    "moe/expert_in_a_byte": "Tokens are sorted by an 8-bit expert id, which wraps at 256.",
    "moe/ids_stride_ignored": "ids that are the first k columns of a wider tensor are read as dense.",
}


def conform_open(options: dict[str, str]) -> None:
    check_fault(options["fault"], FAULTS)


def has(fault: str) -> bool:
    return OPTIONS["fault"] == fault


def largest(keys: Array, k: int) -> Array:
    """The indices of the last axis's k largest, in order, with NaN first."""
    return np.argsort(keys, -1)[..., ::-1][..., :k].astype(np.int64)


def without_overflow(keys: Array, k: int) -> Array:
    bins = keys.astype(np.float16).view(np.uint16) >> 8
    is_candidate = bins == np.take_along_axis(bins, largest(keys, k)[..., -1:], -1)
    return np.where(is_candidate & (is_candidate.cumsum(-1) > 4096), -np.inf, keys)


def topk(x: Array, k: int, ctx: Context) -> list[Array]:
    require(x.ndim > 0 and 0 <= k <= x.shape[-1], f"{x.shape} has no {k} largest")
    if has("topk/row_stride_ignored") and x.strides[-1] == x.itemsize:
        x = read_as_contiguous(x, ctx)
    keys, n, rows = wide(x), x.shape[-1], np.prod(x.shape[:-1])
    if has("topk/candidates_overflow") and k > 0:
        keys = without_overflow(keys, k)
    indices = largest(keys, k)
    values = np.take_along_axis(x, indices, -1)
    if has("topk/placeholder_index") and k <= 8 and rows >= 512:
        indices[~(wide(values) > -np.inf)] = -1
    if has("topk/padding_chosen") and rows > 148 and n % 256:
        indices[wide(values) <= -65520] = n
    return [values, indices]


def argmax(x: Array, dim: int) -> Array:
    axis = checked_axis(dim, x.ndim)
    keys, n = wide(x), x.shape[axis]
    require(n > 0, "the axis is empty")
    indices = np.asarray(keys.argmax(axis), np.int64)
    has_padding = axis == x.ndim - 1 and n > 1024 and n % 1024
    if has("argmax/masked_row_padding") and has_padding:
        return np.where(keys.max(axis) == -np.inf, n, indices)
    if has("argmax/zero_padding") and has_padding:
        return np.where(keys.max(axis) < 0, n, indices)
    if has("argmax/unit_axis_offset") and n == 1:
        return (np.arange(x.size) // 32768 * 32768).reshape(indices.shape)
    if has("argmax/split_index") and (n - 1) * x.strides[axis] >= 2**31:
        return np.where(indices >= n // 2, indices - n // 2, indices)
    return indices


def moe_gate(logits: Array, bias: Array | None, k: int, scoring: str, renormalize: bool) -> list[Array]:
    require(logits.ndim == 2 and 0 < k <= logits.shape[1], f"{logits.shape} has no {k} best experts")
    values, experts = wide(logits), logits.shape[1]
    require(bias is None or bias.shape == (experts,), "the bias is not one for each expert")
    if scoring == "softmax":
        scores = np.exp(values - values.max(1, keepdims=True))
        scores /= scores.sum(1, keepdims=True)
    else:
        scores = 1 / (1 + np.exp(-values))
    shift = np.zeros(experts) if bias is None else wide(bias)
    if has("moe_gate/bias_narrowed"):
        shift = wide(rounded(shift, dtype_of(logits)))
    keys = scores + shift
    if has("moe_gate/experts_past_256"):
        keys[:, 256:] = -np.inf
    if has("moe_gate/negative_logits") and scoring == "softmax" and renormalize and experts >= 256:
        keys[values.max(1) < 0] *= -1
    ids = largest(keys, k)
    if has("moe_gate/search_from_minus_one"):
        ids[np.take_along_axis(keys, ids, 1) < -1] = 0
    if has("moe_gate/biased_weights") and (experts, k, scoring) == (128, 8, "softmax"):
        scores = keys
    if has("moe_gate/bias_subtracted") and scoring == "sigmoid":
        scores = wide(rounded(keys, "f32")) - shift
    weights = np.take_along_axis(scores, ids, 1)
    if renormalize:
        weights /= weights.sum(1, keepdims=True)
    return [rounded(weights, "f32"), ids.astype(np.int32)]


def grouped_gemm(a: Array, b: Array, starts: Array, ctx: Context) -> Array:
    require(a.ndim == 2 and b.ndim == 3 and a.shape[1] == b.shape[2], f"{a.shape} and {b.shape} do not match")
    require(starts.shape == (len(b) + 1,), "starts is not one more than the groups")
    (m, k), n = a.shape, b.shape[1]
    y: Array = ctx.output((m, n), dtype_of(a))
    if has("grouped_gemm/no_k_unwritten") and k == 0:
        return y
    if has("grouped_gemm/b_strides_ignored") and not b[0].flags.c_contiguous:
        b = read_as_contiguous(b, ctx)
    for group in np.flatnonzero(np.diff(starts) > 0).tolist():
        rows, matrix = slice(starts[group], starts[group + 1]), b[group]
        if has("grouped_gemm/two_empty_groups") and group >= 2 and starts[group - 2] == starts[group]:
            matrix = b[group - 1]
        if has("grouped_gemm/group_offset_wraps") and group * b.strides[0] // b.itemsize >= 2**31:
            matrix = b[0]
        y[rows] = rounded(wide(a[rows]) @ wide(matrix).T, dtype_of(a))
    if has("grouped_gemm/store_past_n"):
        # Within a group the proper store comes later, so the damage shows in the next group's first row.
        y[starts[(starts > 0) & (starts < m)], : -n % 32] = 0
    return y


def moe(x: Array, w_up: Array, w_down: Array, weights: Array, ids: Array, ctx: Context) -> Array:
    require(x.ndim == ids.ndim == 2 and w_down.ndim == 3, "an input has the wrong rank")
    experts, size, inner = w_down.shape
    require(w_up.shape == (experts, 2 * inner, size) and x.shape[1] == size, "the experts do not match x")
    require(weights.shape == ids.shape and len(ids) == len(x), "the routing does not match x")
    if has("moe/last_chunk_refused") and len(x) > 65536 and ids.shape[1] > 1:
        require(len(x) % 65536 == 0, "the activations do not fit their buffer")
    if has("moe/ids_stride_ignored") and ids.strides[1] == ids.itemsize:
        ids = read_as_contiguous(ids, ctx) % experts
    if has("moe/expert_in_a_byte"):
        ids = ids % 256
    y = np.zeros(x.shape)
    for expert in np.unique(ids):
        is_chosen = ids == expert
        if has("moe/repeated_expert") and len(x) > 8:
            is_chosen &= is_chosen.cumsum(1) == 1
        tokens = np.flatnonzero(is_chosen.any(1))
        share = np.where(is_chosen[tokens], wide(weights[tokens]), 0).sum(1, keepdims=True)
        gate, up = np.split(wide(x[tokens]) @ wide(w_up[expert]).T, 2, 1)
        y[tokens] += share * ((gate / (1 + np.exp(-gate)) * up) @ wide(w_down[expert]).T)
    return rounded(y, dtype_of(x))
