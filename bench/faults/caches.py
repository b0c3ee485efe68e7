"""paged_attention, cache_write and merge_attention, with faults of the kinds that real kernels have had."""

import numpy as np
from _layers import (
    Array,
    addressed,
    has_strides,
    misread,
    offsets,
    probabilities,
    require,
    require_axes,
    rounded,
    selector,
    strides_of,
    wide,
)

from conform import Context

OPERATORS = IN_PLACE = ["paged_attention", "cache_write", "merge_attention"]
DTYPES = ["f64", "s64", "f8e4m3", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz"]
OPTIONS = {"fault": ""}
FAULTS = {
    "paged_attention/last_page_values": "The last page's unused values are multiplied by zero, not skipped.",
    "paged_attention/large_pages": "In a page of over 128 slots, every tile reads the first 128.",
    "paged_attention/sixteen_pages": "fp8 with 16 heads to a KV head is NaN for 16 pages, the last partial.",
    "paged_attention/page_stride": "Pages are taken to be adjacent, unlike those of interleaved K and V.",
    "paged_attention/int32_offsets": "A page's offset wraps at 2^31.",
    "paged_attention/no_keys": "A sequence of length 0 divides 0 by 0.",
    "cache_write/padding_slot": "A slot of -1 is stored, in the cache's last slot.",
    "cache_write/page_stride": "Pages are taken to be adjacent, unlike those of interleaved K and V.",
    "cache_write/head_major": "Inside a page, a head-major cache is written as if it were slot-major.",
    "cache_write/key_stride_for_values": "v is read with k's token stride.",
    "cache_write/int32_offsets": "A page's offset wraps at 2^31.",
    "merge_attention/both_empty": "Two empty parts give NaN.",
    "merge_attention/empty_times_zero": "An empty part's output is multiplied by zero, not skipped.",
    "merge_attention/shared_strides": "out_b is read with out_a's strides.",
    "merge_attention/heads_in_one_block": "A token's heads share a block, which may need over 1,024 threads.",
    "merge_attention/finite_start": "The running sum starts from a score of -50,000, not from -inf.",
}
has = selector(OPTIONS, FAULTS)


def adjacent_pages(cache: Array) -> list[int]:
    """The strides, with the page's taken from the extent of what is inside it."""
    inner = strides_of(cache)[1:]
    extents = [size * stride for size, stride in zip(cache.shape[1:], inner, strict=True) if size > 1]
    return [max(extents, default=1), *inner]


def gathered(cache: Array, pages: Array, slots: Array, scale: Array | None) -> Array:
    """(G, keys, D) in float64."""
    values = wide(cache[pages, slots]) * (1 if scale is None else wide(scale))
    if has("paged_attention/int32_offsets"):
        values[pages.astype(np.int64) * strides_of(cache)[0] >= 2**31] = np.nan
    return np.asarray(values.swapaxes(0, 1))


def paged_attention(
    q: Array,
    k_cache: Array,
    v_cache: Array,
    block_table: Array,
    lengths: Array,
    k_scale: Array | None,
    v_scale: Array | None,
    scale: float | None,
    window_left: int,
    softcap: float,
    ctx: Context,
) -> Array:
    require_axes((q, "BHD"), (k_cache, "PSGD"), (v_cache, "PSGD"), (block_table, "BM"), (lengths, "B"))
    require_axes((k_scale, ""), (v_scale, ""))
    (_, heads, dim), (_, page, groups, _) = q.shape, k_cache.shape
    require(heads % groups == 0)
    if has("paged_attention/page_stride"):
        k_cache, v_cache = (misread(ctx, cache, adjacent_pages(cache)) for cache in (k_cache, v_cache))
    out = np.full(q.shape, np.nan if has("paged_attention/no_keys") else 0.0)
    for b in np.flatnonzero(lengths):
        length = int(lengths[b])
        end = length + -length % page if has("paged_attention/last_page_values") else length
        j = np.arange(max(length - 1 - window_left, 0) if window_left >= 0 else 0, end)
        pages = block_table[b, j // page]
        slots = j % page % 128 if has("paged_attention/large_pages") else j % page
        k, v = gathered(k_cache, pages, slots, k_scale), gathered(v_cache, pages, slots, v_scale)
        scores = wide(q[b]).reshape(groups, heads // groups, dim) @ k.swapaxes(1, 2)
        scores *= dim**-0.5 if scale is None else scale
        p, _ = probabilities(softcap * np.tanh(scores / softcap) if softcap else scores, j < length)
        out[b] = (p @ v).reshape(heads, dim)
        is_special = k_cache.itemsize == 1 and heads == 16 * groups
        if has("paged_attention/sixteen_pages") and is_special and 15 * page < length < 16 * page:
            out[b] = np.nan
    return rounded(out, q.dtype)


def store(ctx: Context, cache: Array, values: Array, slots: Array) -> None:
    pages, inside = np.divmod(slots.astype(np.int64), cache.shape[1])
    (groups, dim), strides = cache.shape[2:], strides_of(cache)
    if has("cache_write/page_stride"):
        strides = adjacent_pages(cache)
    if has("cache_write/head_major") and strides[2] > strides[1]:
        strides = [strides[0], groups * dim, dim, 1]
    if has("cache_write/int32_offsets"):
        fits = pages * strides[0] < 2**31
        pages, inside, values = pages[fits], inside[fits], values[fits]
    if has_strides(cache, strides):
        cache[pages, inside] = values
        return
    where = (pages * strides[0] + inside * strides[1])[:, None, None] + offsets((groups, dim), strides[2:])
    elements, index, is_inside = addressed(ctx, cache, where)
    elements[index[is_inside]] = values[is_inside]


def cache_write(
    k: Array, v: Array, k_cache: Array, v_cache: Array, slots: Array, ctx: Context
) -> list[Array]:
    require_axes((k, "TGD"), (v, "TGD"), (k_cache, "PSGD"), (v_cache, "PSGD"), (slots, "T"))
    if has("cache_write/key_stride_for_values"):
        v = misread(ctx, v, [strides_of(k)[0], *strides_of(v)[1:]])
    is_stored = slots >= (-1 if has("cache_write/padding_slot") else 0)
    store(ctx, k_cache, k[is_stored], slots[is_stored])
    store(ctx, v_cache, v[is_stored], slots[is_stored])
    return [k_cache, v_cache]


def merge_attention(out_a: Array, lse_a: Array, out_b: Array, lse_b: Array, ctx: Context) -> list[Array]:
    require_axes((out_a, "THD"), (lse_a, "TH"), (out_b, "THD"), (lse_b, "TH"))
    tokens, heads, dim = out_a.shape
    threads = min(dim * out_a.itemsize // 16, 32) * heads
    if has("merge_attention/heads_in_one_block") and tokens and threads > 1024:
        raise RuntimeError("the launch asks for too many threads")
    if has("merge_attention/shared_strides"):
        out_b = misread(ctx, out_b, strides_of(out_a))
    both = np.stack([wide(lse_a), wide(lse_b)], -1)
    has_keys = both != -np.inf
    shares, lse = probabilities(both, has_keys)
    is_empty = ~has_keys.any(-1)
    if has("merge_attention/finite_start"):
        shares, lse = probabilities(both, has_keys, np.where(is_empty, -np.inf, -5e4)[..., None])
    parts = shares[:, :, None] * np.stack([wide(out_a), wide(out_b)], -1)
    is_used = has_keys | (has("merge_attention/empty_times_zero") & ~is_empty[..., None])
    out = np.where(is_used[:, :, None], parts, 0).sum(-1)
    if has("merge_attention/both_empty"):
        out[is_empty] = lse[is_empty] = np.nan
    return [rounded(out, out_a.dtype), rounded(lse, np.float32)]
