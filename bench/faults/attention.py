"""attention's options and varlen_attention, with faults of the kinds that real kernels have had."""

from dataclasses import dataclass

import numpy as np
from _layers import (
    Array,
    distances,
    misread,
    probabilities,
    query_blocks,
    require,
    require_axes,
    rounded,
    selector,
    visible,
    wide,
)

from conform import Context

OPERATORS = ["attention", "varlen_attention"]
DTYPES = ["f64", "s64"]
OPTIONS = {"fault": ""}
FAULTS = {
    "attention/sink_twice": "With few queries, the sink counts twice if the window skips the first 256 keys.",
    "attention/packed_sinks": "With one query, the heads that share a KV head all use the first one's sink.",
    "attention/packed_alibi": "With one query, the heads that share a KV head use the slope at its index.",
    "attention/right_window_clamped": "With a left window, an open right one becomes Sk, too few if Sq > Sk.",
    "attention/softcap_overflow": "The cap's tanh is a ratio of f32 exponentials, and NaN past 88 caps.",
    "attention/mask_before_softcap": "The mask is applied before the cap, which turns -inf into -softcap.",
    "attention/window_first_tile": "A row is NaN if its window misses the first key tile of its 64 queries.",
    "attention/lse_without_sink": "The sink scales the output, but is left out of lse.",
    "varlen_attention/empty_in_decode": "With shared KV heads and at most one query each, none may be empty.",
    "varlen_attention/no_keys_lse": "The early exit for a sequence with no keys misplaces its lse.",
    "varlen_attention/no_keys_wide_head": "The kernel for a head dim of 256 gives NaN if there are no keys.",
    "varlen_attention/longest_diagonal": "The bottom-right diagonal comes from the batch's longest lengths.",
    "varlen_attention/strided_starts": "The offsets are taken to have stride 1.",
}
has = selector(OPTIONS, FAULTS)


@dataclass
class Scoring:
    scale: float | None
    causal: str
    left: int
    right: int
    softcap: float
    mask: Array | None = None
    slopes: Array | None = None
    sinks: Array | None = None
    shift: int = 0  # Added to each query's position.


def masked(scores: Array, mask: Array) -> tuple[Array, Array]:
    if mask.dtype == bool:
        return scores, mask
    return scores + wide(mask), wide(mask) != -np.inf


def attend(q: Array, k: Array, v: Array, how: Scoring) -> tuple[Array, Array]:
    """The output and lse, in float64."""
    (batch, heads, queries, dim), (_, groups, keys, value_dim) = q.shape, v.shape
    k, v = wide(k).swapaxes(2, 3), wide(v)
    out, lse = np.zeros((batch, heads, queries, value_dim)), np.zeros((batch, heads, queries))
    sink = -np.inf if how.sinks is None else wide(how.sinks)[:, None, None]
    for rows in query_blocks(queries, batch * heads * keys):
        distance = distances(queries, keys, how.causal, rows) + how.shift
        seen = visible(distance, how.causal, how.left, how.right)
        packed = (batch, groups, heads // groups * len(distance))
        scores = (wide(q[:, :, rows]).reshape(*packed, dim) @ k).reshape(batch, heads, *distance.shape)
        scores *= dim**-0.5 if how.scale is None else how.scale
        mask = None if how.mask is None else how.mask[:, :, rows]
        if how.softcap:
            if has("attention/mask_before_softcap") and mask is not None:
                scores, kept = masked(scores, mask)
                scores, mask = np.where(kept, scores, -np.inf), None
            if has("attention/softcap_overflow"):
                scores[abs(scores / how.softcap) > 88.72] = np.nan
            scores = how.softcap * np.tanh(scores / how.softcap)
        if how.slopes is not None:
            scores -= wide(how.slopes)[:, None, None] * abs(distance)
        if mask is not None:
            scores, kept = masked(scores, mask)
            seen = seen & kept
        p, lse[:, :, rows] = probabilities(scores, seen, sink)
        if has("attention/lse_without_sink"):
            lse[:, :, rows] = probabilities(scores, seen)[1]
        out[:, :, rows] = (p.reshape(*packed, keys) @ v).reshape(batch, heads, len(distance), value_dim)
    return out, lse


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None,
    scale: float | None,
    causal: str,
    alibi_slopes: Array | None = None,
    sinks: Array | None = None,
    window_left: int = -1,
    window_right: int = -1,
    softcap: float = 0.0,
    lse: bool = False,
) -> Array | list[Array]:
    require_axes((q, "NHQD"), (k, "NGKD"), (v, "NGKV"), (alibi_slopes, "H"), (sinks, "H"))
    (batch, heads, queries, _), (_, groups, keys, _) = q.shape, k.shape
    require(heads % groups == 0)
    mask = None if mask is None else np.broadcast_to(mask, (batch, heads, queries, keys))
    share = max(heads // groups, 1)
    positions = np.arange(queries) + (0 if causal == "top_left" else keys - queries)
    first_key = np.maximum(positions - window_left, 0) * (window_left >= 0)
    if sinks is not None:
        if has("attention/sink_twice") and 0 < queries <= 64 and first_key[0] >= 256:
            sinks = wide(sinks) + np.log(2)
        if has("attention/packed_sinks") and queries == 1:
            sinks = sinks[np.arange(heads) // share * share]
    if has("attention/packed_alibi") and alibi_slopes is not None and queries == 1:
        alibi_slopes = alibi_slopes[np.arange(heads) // share]
    if has("attention/right_window_clamped") and 0 <= window_left < keys and not 0 <= window_right < keys:
        window_right = keys
    how = Scoring(scale, causal, window_left, window_right, softcap, mask, alibi_slopes, sinks)
    out, logs = attend(q, k, v, how)
    if has("attention/window_first_tile") and sinks is None:
        out[:, :, first_key // 64 > first_key[np.arange(queries) // 64 * 64] // 64] = np.nan
    return [rounded(out, q.dtype), rounded(logs, np.float32)] if lse else rounded(out, q.dtype)


def varlen_attention(
    q: Array,
    k: Array,
    v: Array,
    q_starts: Array,
    k_starts: Array,
    scale: float | None,
    causal: str,
    window_left: int,
    window_right: int,
    softcap: float,
    lse: bool,
    ctx: Context,
) -> Array | list[Array]:
    require_axes((q, "QHD"), (k, "KGD"), (v, "KGV"), (q_starts, "B"), (k_starts, "B"))
    tokens, heads, dim = q.shape
    require(heads % k.shape[1] == 0)
    if has("varlen_attention/strided_starts"):
        q_starts, k_starts = misread(ctx, q_starts).clip(0, tokens), misread(ctx, k_starts).clip(0, len(k))
    q_lengths, k_lengths = np.diff(q_starts), np.diff(k_starts)
    is_packed = q_lengths.max() == 1 and heads > k.shape[1] and dim % 8 == 0
    if has("varlen_attention/empty_in_decode") and is_packed and window_left < 0 and window_right < 0:
        require(tokens == len(q_lengths))
    out, logs = np.full((tokens, heads, v.shape[2]), np.nan), np.full((tokens, heads), np.nan)
    how = Scoring(scale, causal, window_left, window_right, softcap)
    for b in np.flatnonzero(q_lengths > 0):
        rows, keys = slice(*q_starts[b : b + 2]), slice(*k_starts[b : b + 2])
        if has("varlen_attention/longest_diagonal") and causal == "bottom_right":
            how.shift = int(k_lengths.max() - q_lengths.max() - k_lengths[b] + q_lengths[b])
        q_part, k_part, v_part = (x.swapaxes(0, 1)[None] for x in (q[rows], k[keys], v[keys]))
        part, part_logs = attend(q_part, k_part, v_part, how)
        out[rows], logs[rows] = part[0].swapaxes(0, 1), part_logs[0].T
        if has("varlen_attention/no_keys_lse") and k_lengths[b] == 0 and len(q_lengths) > 1:
            logs[rows] = np.nan
        if has("varlen_attention/no_keys_wide_head") and k_lengths[b] == 0 and dim == 256:
            out[rows] = np.nan
    return [rounded(out, q.dtype), rounded(logs, np.float32)] if lse else rounded(out, q.dtype)
