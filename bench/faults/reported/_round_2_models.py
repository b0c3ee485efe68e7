"""The second round's faults in the model operators."""

import math
from collections.abc import Sequence

import numpy as np
from _layers import mean, per_channel, rounded, standardised, wide
from _numbers import Tensor, ceil_div, dtype_of, elements, spread
from _reported import Array, Correct, RefusedError, Result, fault

from conform import Context


@fault("conv")
def long_columns_grid(correct: Correct, x: Array, weight: Array, groups: int) -> Result:
    """In 1D f16 or f32 with no groups, past 1,024 taps in all, only the first C of them are gathered."""
    channels, window = weight.shape[1], weight.shape[-1]
    if x.ndim == 3 and groups == 1 and dtype_of(x) in ("f16", "f32") and window <= 1024 < channels * window:
        gathered = weight.copy().reshape(len(weight), -1)
        gathered[:, channels:] = 0
        return correct(weight=gathered.reshape(weight.shape))


@fault("conv_transpose")
def padding_past_window(weight: Array, padding: Sequence[int], dilation: Sequence[int]) -> Result:
    """It is a conv with a padding of the window's span less its own, which is refused if negative."""
    if np.any(np.array(padding) > np.array(dilation) * (np.array(weight.shape[2:]) - 1)):
        raise RefusedError("the padding is negative")


@fault("rms_norm_backward")
def mean_square_saved(dy: Array, x: Array, weight: Array | None, weight_offset: float) -> Result:
    """The forward pass saves the mean square in place of its reciprocal root."""
    saved = mean(wide(x) ** 2)
    y, g = wide(x) * saved, wide(dy) * (1.0 if weight is None else wide(weight) + weight_offset)
    dx = rounded(saved * (g - y * mean(g * y)), x.dtype)
    if weight is None:
        return [dx]
    return [dx, rounded((wide(dy) * y).sum(tuple(range(x.ndim - 1))), weight.dtype)]


@fault("rms_norm_backward")
def many_short_rows(x: Array, weight: Array | None) -> Result:
    """Past 57,344 rows of under 2,048, dweight's reduction also sums a bias buffer that does not exist."""
    if weight is not None and 0 < x.shape[-1] < 2048 and math.prod(x.shape[:-1]) > 57_344:
        raise RuntimeError("the tensor is undefined")


@fault("batch_norm_backward")
def root_taken_twice(correct: Correct, dy: Array, x: Array, weight: Array | None, eps: float) -> Result:
    """With a weight, the saved reciprocal deviation is taken for a variance."""
    if weight is not None:
        others, g = (0, *range(2, x.ndim)), wide(dy)
        y, saved = standardised(wide(x), others, eps)
        scale = (saved + eps) ** -0.5
        y = y / saved * scale
        dx = scale * per_channel(weight, x) * (g - mean(g, others) - y * mean(g * y, others))
        return [rounded(dx, x.dtype), rounded((g * y).sum(others), weight.dtype), correct()[2]]


@fault("act_and_mul")
def last_vector_skipped(correct: Correct, x: Array, kind: str, ctx: Context) -> Result:
    """For f32 silu the loops stop a vector early and the tail never runs, which leaves 1 to 8 columns."""
    if x.dtype == np.float32 and kind == "silu" and x.size:
        y = correct()
        out, done = ctx.output(y.shape, y.dtype, index=0), (y.shape[-1] - 1) // 8 * 8
        out[..., :done] = y[..., :done]
        return out


@fault("topk")
def too_few_numbers(x: Array, k: int) -> Result:
    """In f32, a row with fewer than k numbers besides NaN keeps its starting index, and writes there."""
    if x.dtype == np.float32 and np.any((~np.isnan(x)).sum(-1) < k):
        raise RuntimeError("illegal memory access")


@fault("moe")
def small_batch_zeros(correct: Correct, x: Array) -> Result:
    """In bf16, the tile that is chosen for up to 32 tokens gives zeros."""
    if dtype_of(x) == "bf16" and len(x) <= 32:
        return np.zeros_like(correct())


@fault("paged_attention")
def values_before_window(
    correct: Correct, v_cache: Array, block_table: Array, lengths: Array, window_left: int
) -> Result:
    """In the window's first tile of 32, earlier values are multiplied by zero, so a stale NaN spreads."""
    if window_left >= 0:
        out, (_, page, groups, _) = correct(), v_cache.shape
        for b, length in enumerate(lengths.tolist()):
            first = max(length - 1 - window_left, 0)
            j = np.arange(first // 32 * 32, first)
            is_spoilt = ~np.isfinite(wide(v_cache[block_table[b, j // page], j % page])).all(0)
            out[b, is_spoilt.repeat(out.shape[1] // groups, 0)] = np.nan
        return out


@fault("quantize")
def ragged_token_refused(x: Array, dtype: str, block: Sequence[int], scale_dtype: str) -> Result:
    """Per token to f8e4m3, rows that are no multiple of 16 are refused."""
    if (dtype, scale_dtype, *block) == ("f8e4m3", "f32", 1, -1) and x.shape[1] % 16:
        raise RefusedError("the rows are not whole vectors")


@fault("quantize")
def multiplier_in_f16(
    correct: Correct, x: Array, dtype: str, block: Sequence[int], scale_dtype: str, scale_rounding: str
) -> Result:
    """From f16 to f8e4m3, the reciprocal of a group's f8e8m0 scale, rounded up, overflows f16 from 2^16."""
    is_grouped = block[0] == 1 and block[1] > 0
    if is_grouped and (dtype_of(x), dtype, scale_dtype, scale_rounding) == ("f16", "f8e4m3", "f8e8m0", "up"):
        codes, scale = correct()
        overflows = spread(wide(elements(scale)), x.shape, block) <= 2.0**-16
        codes[overflows] = np.where(x < 0, -448.0, 448.0)[overflows]
        return [codes, scale]


@fault("scaled_mm")
def scales_not_advanced(
    correct: Correct,
    a: Tensor,
    a_scale: Tensor,
    b_scale: Tensor,
    a_block: Sequence[int],
    b_block: Sequence[int],
) -> Result:
    """For fp8 with f32 scales, a tile of 64 along K steps a longer block's scales by 64 // block, or 0."""
    is_fp8 = dtype_of(a).startswith("f8") and dtype_of(a_scale) == dtype_of(b_scale) == "f32"
    if is_fp8 and a_block[1] == b_block[1] > 64:
        left, right = (np.broadcast_to(elements(s)[:, :1], s.shape) for s in (a_scale, b_scale))
        return correct(a_scale=left, b_scale=right)


def parts_of_k(m: int, n: int, k: int) -> int:
    """Enough parts of whole blocks of 16 to make about 512 tiles of 32 x 32."""
    most = min(max(512 // (ceil_div(m, 32) * ceil_div(n, 32)), 1), k // 16)
    return next(parts for parts in range(most, 0, -1) if k % (16 * parts) == 0)


@fault("scaled_mm")
def split_inside_tile(
    correct: Correct,
    a: Tensor,
    b: Tensor,
    a_scale: Tensor,
    b_scale: Tensor,
    global_scale: Array | None,
    a_block: Sequence[int],
    b_block: Sequence[int],
) -> Result:
    """With NVFP4 b and 18 rows or more, a part of K that is an odd multiple of 16 reads the next 16 too."""
    (m, k), n = a.shape, b.shape[0]
    is_nvfp4 = (dtype_of(b), dtype_of(b_scale), *b_block) == ("f4e2m1", "f8e4m3", 1, 16)
    if not (is_nvfp4 and m >= 18 and n and k and k % 16 == 0):
        return None
    parts = parts_of_k(m, n, k)
    if parts > 1 and k // parts % 32:
        extra = (np.arange(1, parts + 1)[:, None] * (k // parts) + np.arange(16)).ravel() % k
        left, right = (
            (wide(elements(x)) * spread(wide(elements(scale)), x.shape, block))[:, extra]
            for x, scale, block in ((a, a_scale, a_block), (b, b_scale, b_block))
        )
        y = correct()
        return rounded(wide(y) + left @ right.T * (1 if global_scale is None else global_scale), y.dtype)
