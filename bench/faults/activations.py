"""Activations, log_softmax, cross_entropy and rope, with faults of the kinds that real kernels have had."""

import numpy as np
from _layers import (
    ACTIVATIONS,
    Array,
    gelu_argument,
    log_probabilities,
    mean,
    misread,
    read_with_int32,
    require,
    require_axes,
    rotated,
    rounded,
    selector,
    strides_of,
    through,
    wide,
)

from conform import Context

OPERATORS = IN_PLACE = ["activation", "act_and_mul", "log_softmax", "cross_entropy", "rope"]
DTYPES = ["f64", "s64"]
OPTIONS = {"fault": ""}
FAULTS = {
    "activation/gelu_overflow": "gelu_tanh divides sinh by cosh in f32, which is NaN once |x| is over 13.",
    "activation/softplus_overflow": "softplus takes exp first, in f32, and is infinite past 88.7.",
    "activation/f64_vector_tanh": "f64 tanh and gelu_tanh overflow to NaN, except in the scalar tail.",
    "activation/relu_drops_nan": "relu is fmax(x, 0), which turns NaN into 0.",
    "activation/gelu_approximated": "gelu runs the tanh approximation.",
    "act_and_mul/second_half_alignment": "Only the whole row is checked for 16-byte alignment, not its half.",
    "act_and_mul/block_size": "If the threads are no power of two, columns from 257 on are not written.",
    "act_and_mul/groups_per_warp": "From d = 4,096, groups of 128 left over from eight warps are skipped.",
    "act_and_mul/gelu_overflow": "gelu_tanh forms exp(2z) in f32, which gives NaN for gates over about 10.",
    "act_and_mul/int32_offsets": "Offsets in x wrap at 2^31.",
    "log_softmax/long_row": "The path for a last axis of over 100,000 takes the logarithm twice.",
    "log_softmax/max_added_back": "The maximum is added to the logarithm in f32, which fails far from zero.",
    "log_softmax/short_axis": "An axis of up to 1,024 is taken to be the last.",
    "log_softmax/neighbour_max": "In 16 bits on an outer axis, lanes 8 to 15 use the maxima of lanes 0 to 7.",
    "cross_entropy/smooths_ignored": "An ignored row still gets the smoothing term.",
    "cross_entropy/zero_smoothing": "The smoothing term is multiplied by 0, so a logit of -inf gives NaN.",
    "cross_entropy/ignores_negatives": "Only negative targets are ignored, though ignore_index is a class.",
    "cross_entropy/masked_first_block": "The running sum is NaN if the first 4,096 logits are all -inf.",
    "cross_entropy/int32_offsets": "Offsets in the logits wrap at 2^31.",
    "rope/partial_pairs": "neox pairs i with i + D/2, even if only part of the head is rotated.",
    "rope/head_stride": "The token stride is followed, but heads are taken to be adjacent.",
    "rope/divergent_shuffle": "From 10,240 heads in all, partial neox gets no partner from the other lane.",
    "rope/int32_offsets": "Offsets in x wrap at 2^31.",
}
has = selector(OPTIONS, FAULTS)


def tanh_by_exp(z: Array, dtype: type) -> Array:
    grown = through(np.exp(2 * z), dtype)
    return np.where(np.isinf(grown), np.nan, np.tanh(z))


def activation(x: Array, kind: str) -> Array:
    values = wide(x)
    y = ACTIVATIONS["gelu_tanh" if has("activation/gelu_approximated") and kind == "gelu" else kind](values)
    if has("activation/gelu_overflow") and kind == "gelu_tanh":
        y = np.where(np.isinf(through(np.exp(abs(gelu_argument(values))), np.float32)), np.nan, y)
    if has("activation/softplus_overflow") and kind == "softplus":
        y = np.where(np.isinf(through(np.exp(values), np.float32)), np.inf, y)
    if has("activation/f64_vector_tanh") and x.dtype == np.float64 and kind in ("tanh", "gelu_tanh"):
        tanh = tanh_by_exp(values if kind == "tanh" else gelu_argument(values), np.float64)
        is_in_vector = np.arange(x.size).reshape(x.shape) < x.size // 4 * 4
        y = np.where(is_in_vector & np.isnan(tanh), np.nan, y)
    if has("activation/relu_drops_nan") and kind == "relu":
        y = np.where(np.isnan(values), 0, y)
    return rounded(y, x.dtype)


def act_and_mul(x: Array, kind: str) -> Array:
    require(x.ndim > 0 and x.shape[-1] % 2 == 0)
    d, vector = x.shape[-1] // 2, 16 // x.itemsize
    if has("act_and_mul/second_half_alignment") and x.size and 2 * d % vector == 0 and d % vector:
        raise RuntimeError("misaligned address")
    values = wide(read_with_int32(x) if has("act_and_mul/int32_offsets") else x)
    gate, up = values[..., :d], values[..., d:]
    y = ACTIVATIONS[kind](gate) * up
    if has("act_and_mul/gelu_overflow") and kind == "gelu_tanh":
        y[np.isnan(tanh_by_exp(gelu_argument(gate), np.float32))] = np.nan
    threads = min(d // vector, 1024)
    if has("act_and_mul/block_size") and d % vector == 0 and threads & (threads - 1):
        y[..., 257:] = np.nan
    if has("act_and_mul/groups_per_warp") and d >= 4096 and d % 128 == 0:
        y[..., d // 1024 * 1024 :] = np.nan
    return rounded(y, x.dtype)


def log_softmax(x: Array, dim: int) -> Array:
    require(-x.ndim <= dim < x.ndim)
    dim %= x.ndim
    values, n, is_last = wide(x), x.shape[dim], dim == x.ndim - 1
    if x.size == 0:
        return x.copy()
    y, top = log_probabilities(values, dim), values.max(dim, keepdims=True)
    if has("log_softmax/long_row") and is_last and n > 100_000:
        y = values - top - np.log(-y.max(dim, keepdims=True))
    if has("log_softmax/max_added_back") and x.itemsize <= 4:
        y = values - through(top - y.max(dim, keepdims=True), np.float32)
    if has("log_softmax/short_axis") and n <= 1024:
        y = log_probabilities(values.reshape(-1, n), -1).reshape(x.shape)
    if has("log_softmax/neighbour_max") and x.itemsize == 2 and not is_last:
        maxima = top.reshape(*x.shape[:dim], -1)
        lanes = np.arange(maxima.shape[-1])
        lanes[: lanes.size // 16 * 16] &= ~8
        shifted = values - maxima[..., lanes].reshape(top.shape)
        y = shifted - np.log(through(np.exp(shifted), np.float32).sum(dim, keepdims=True))
    return rounded(y, x.dtype)


def cross_entropy(logits: Array, target: Array, ignore_index: int, smoothing: float) -> Array:
    require_axes((logits, "TV"), (target, "T"))
    require(smoothing <= 1)
    values = wide(read_with_int32(logits) if has("cross_entropy/int32_offsets") else logits)
    counts = target >= 0 if has("cross_entropy/ignores_negatives") else target != ignore_index
    counts &= target < logits.shape[1]
    logs = log_probabilities(values, 1)
    if has("cross_entropy/masked_first_block"):
        logs[np.isneginf(values[:, :4096]).all(1)] = np.nan
    spread = -smoothing * mean(logs)[:, 0] if smoothing or has("cross_entropy/zero_smoothing") else 0
    loss = spread - (1 - smoothing) * logs[np.arange(len(logs)), np.where(counts, target, 0)]
    return rounded(np.where(counts, loss, spread if has("cross_entropy/smooths_ignored") else 0), np.float32)


def rope(x: Array, positions: Array, cos: Array, sin: Array, style: str, ctx: Context) -> Array:
    require_axes((x, "THD"), (cos, "PR"))
    (tokens, heads, dim), pairs = x.shape, cos.shape[1]
    if has("rope/head_stride") and strides_of(x)[2] == 1:
        x = misread(ctx, x, [strides_of(x)[0], dim, 1])
    if has("rope/int32_offsets"):
        x = read_with_int32(x)
    y = rotated(x, positions, cos, sin, style)
    if style == "neox" and 2 * pairs < dim:
        if has("rope/partial_pairs"):
            columns = np.r_[:pairs, dim // 2 : dim // 2 + pairs]
            y = x.copy()
            y[..., columns] = rotated(x[..., columns], positions, cos, sin, style)
        if has("rope/divergent_shuffle") and tokens * heads >= 10_240:
            y = rotated(x, positions, cos, np.zeros_like(sin), style)
    return y
