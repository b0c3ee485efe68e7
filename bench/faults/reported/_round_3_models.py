"""The faults of round_3.py in the model operators."""

import math

import numpy as np
from _layers import (
    addressed,
    dense_strides,
    is_channels_last,
    mean,
    misread,
    rounded,
    strides_of,
    wide,
)
from _numbers import Tensor, dtype_of, elements
from _reported import Array, Correct, RefusedError, Result, fault

from conform import Context


def power_of_two(n: int) -> int:
    return 1 << max(n - 1, 0).bit_length()


def is_dense(x: Array) -> bool:
    """Whether x is contiguous in some order of its axes."""
    return bool(x.transpose(np.argsort(x.strides)[::-1]).flags.c_contiguous)


def overrun(ctx: Context, y: Array, count: int) -> Array:
    """Stores y, and up to `count` more elements after it."""
    out: Array = ctx.output(y.shape, y.dtype, index=0)
    out[...] = y
    memory, index, is_inside = addressed(ctx, out, y.size + np.arange(min(count, 4096)))
    memory[index[is_inside]] = 1
    return out


def is_store_misaligned(rows: Array, cache: Array, slots: Array) -> bool:
    if rows.size == 0 or not rows[0].flags.c_contiguous or cache.strides[3] != cache.itemsize:
        return False
    (_, heads, dim), size = rows.shape, rows.itemsize
    width = 16 if size == 2 else 4 * size
    head, length = (np.arange(1), heads * dim) if cache[0, 0].flags.c_contiguous else (np.arange(heads), dim)
    tokens = np.flatnonzero(slots >= 0)[:, None]
    page, slot = np.divmod(slots[tokens].astype(np.int64), cache.shape[1])
    source = rows.ctypes.data + tokens * rows.strides[0] + head * dim * size
    target = cache.ctypes.data + page * cache.strides[0] + slot * cache.strides[1] + head * cache.strides[2]
    has_vector = length * size - -source % width >= width
    return bool((has_vector & ((target - source) % width != 0)).any())


@fault("cache_write")
def store_alignment(k: Array, v: Array, k_cache: Array, v_cache: Array, slots: Array) -> Result:
    """Vectors are aligned to the source row alone, and fault if the cache's row is aligned otherwise."""
    if is_store_misaligned(k, k_cache, slots) or is_store_misaligned(v, v_cache, slots):
        raise RuntimeError("misaligned address")


@fault("paged_attention")
def group_sizes_refused(q: Array, k_cache: Array) -> Result:
    """Kernels exist only for 1, 2, 3, 4 or 8 query heads to a KV head."""
    if q.size and q.shape[1] // k_cache.shape[2] not in (1, 2, 3, 4, 8):
        raise RefusedError("there is no kernel for this group size")


@fault("varlen_attention")
def open_window(correct: Correct, causal: str, window_left: int, window_right: int, lse: bool) -> Result:
    """With no causal mask, windows of -1 are taken for real limits that no key meets, which gives NaN."""
    if causal == "none" and window_left == window_right == -1:
        result = correct()
        (result[0] if lse else result)[...] = np.nan
        return result


@fault("rope")
def padded_sine_offset(correct: Correct, cos: Array, sin: Array) -> Result:
    """In a row of cosines and then sines, the sines are sought at the next power of two of the pairs."""
    positions, pairs = cos.shape
    start = power_of_two(pairs)
    if pairs and start != pairs:
        table = np.concatenate([np.concatenate([cos, sin], 1).ravel(), np.zeros(start, cos.dtype)])
        return correct(sin=table[2 * pairs * np.arange(positions)[:, None] + start + np.arange(pairs)])


@fault("softmax_backward")
def rows_past_grid(correct: Correct, y: Array, dim: int, ctx: Context) -> Result:
    """Over 512 f32 rows along the last axis are launched in 512s, and the spare ones store past the end."""
    rows = math.prod(y.shape[:-1])
    if y.size and y.dtype == np.float32 and dim % y.ndim == y.ndim - 1 and rows > 512 and rows % 512:
        return overrun(ctx, correct(), -rows % 512 * y.shape[-1])


@fault("log_softmax")
def channels_unshifted(x: Array, dim: int) -> Result:
    """Along the channels of an image or a batch of images, the maximum is not subtracted before exp."""
    if x.ndim in (3, 4) and dim % x.ndim == x.ndim - 3:
        weights = np.exp(x.astype(np.float64 if x.dtype == np.float64 else np.float32))
        total = weights.sum(dim, np.float64, keepdims=True).astype(weights.dtype)
        return rounded(np.log(wide(weights / total)), x.dtype)


@fault("layer_norm")
def padding_in_variance(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Result:
    """The zeros that pad a row to a power of two have the mean subtracted, and count in the variance."""
    n = x.shape[-1]
    if x.size and power_of_two(n) != n:
        values = wide(x)
        centre = mean(values)
        variance = mean((values - centre) ** 2) + centre**2 * (power_of_two(n) - n) / n
        y = (values - centre) / np.sqrt(variance + eps) * (1 if weight is None else wide(weight))
        return rounded(y if bias is None else y + wide(bias), x.dtype)


@fault("rms_norm")
def one_warp_rows(x: Array) -> Result:
    """16-bit rows of 64, 128 or 256 are meant for one warp, whose kernel is missing and fails to compile."""
    if x.size and x.itemsize == 2 and x.shape[-1] in (64, 128, 256):
        raise RuntimeError("the kernel does not compile for this hidden size")


@fault("batch_norm")
def channels_last_offset(correct: Correct, x: Array, ctx: Context) -> Result:
    """Channels-last x of rank 4 is read in the wrong order if it does not start its allocation."""
    if x.ndim == 4 and is_channels_last(x) and ctx.allocation(x).position_of(x) % 256:
        return correct(x=misread(ctx, x))


@fault("activation")
def gaps_ignored(correct: Correct, x: Array, kind: str, ctx: Context) -> Result:
    """sigmoid and silu index x as a flat array, which is wrong if it has gaps or repeats."""
    if kind in ("sigmoid", "silu") and not is_dense(x):
        return correct(x=misread(ctx, x))


@fault("act_and_mul")
def strides_ignored(correct: Correct, x: Array, kind: str, ctx: Context) -> Result:
    """With silu or gelu, x is taken to be contiguous."""
    if kind in ("silu", "gelu") and not x.flags.c_contiguous:
        return correct(x=misread(ctx, x))


@fault("conv_transpose")
def dilation_added(correct: Correct, weight: Array, dilation: list[int]) -> Result:
    """The output's size takes a dilated window to be k + d - 1 long, which is right only if k is 2."""
    window = np.array(weight.shape[2:])
    missing = (window - 2) * (np.array(dilation) - 1)
    if missing.any():
        y = correct()
        sizes = np.array(y.shape[2:]) - missing
        if sizes.min() <= 0:
            raise RefusedError("the output would be empty")
        longer = np.pad(y, [(0, 0), (0, 0), *((0, max(-n, 0)) for n in missing.tolist())])
        return longer[tuple(map(slice, [*y.shape[:2], *sizes.tolist()]))]


@fault("cumsum")
def unit_axis_stride(correct: Correct, x: Array, dim: int, ctx: Context) -> Result:
    """Along an axis of 1 in a dense x, as many elements are stored as its stride, however large that is."""
    stride = strides_of(x)[dim]
    if x.shape[dim] == 1 and 0 < x.size < stride and is_dense(x):
        return overrun(ctx, correct(), stride - x.size)


def undivided(shape: tuple[int, ...], divisor: int) -> int:
    """What is left of the divisor after it is cancelled against the sizes, one whole size at a time."""
    grid = 1
    for size in shape:
        if divisor % size == 0:
            divisor //= size
            continue
        grid *= size
        if grid % divisor == 0:
            return 1
    return divisor


@fault("cumsum")
def grid_not_divided(correct: Correct, x: Array, dim: int, ctx: Context) -> Result:
    """If an outer axis's span does not cancel against the sizes in turn, spare blocks store past the end."""
    stride = (strides_of(x) if is_dense(x) else dense_strides(x.shape))[dim]
    if x.size and x.shape[dim] > 1 and stride > 1 and undivided(x.shape, x.shape[dim] * stride) > 1:
        return overrun(ctx, correct(), x.size)


@fault("mean")
def whole_view_as_flat(correct: Correct, x: Array, dim: list[int] | None, ctx: Context) -> Result:
    """With no axes given, x is read as a flat array, gaps included."""
    if dim is None and not is_dense(x):
        return correct(x=misread(ctx, x))


@fault("sum")
def column_major_output(correct: Correct, x: Array, dim: list[int] | None) -> Result:
    """If x is column-major with the reduced axes put last, the output is stored column-major too."""
    if dim is not None and x.size:
        reduced = [axis % x.ndim for axis in dim]
        kept = [axis for axis in range(x.ndim) if axis not in reduced]
        if len(kept) > 1 and x.transpose(kept + reduced).flags.f_contiguous:
            y = correct()
            return y.ravel("F").reshape(y.shape)


@fault("cast")
def half_subnormals_zero(correct: Correct, x: Tensor, dtype: str) -> Result:
    """From f32 to f16, a subnormal result's digits are shifted a second time, which leaves zero."""
    if (dtype_of(x), dtype) == ("f32", "f16"):
        values = elements(x)
        return correct(x=np.where(abs(values) < 2**-14, np.copysign(np.float32(0), values), values))


@fault("scaled_mm")
def scale_byte_undecoded(
    correct: Correct, a: Tensor, b: Tensor, b_scale: Tensor, b_block: list[int]
) -> Result:
    """With M under 14 and N under 8, all but the last step along K use b's 8-bit scales as integers."""
    scheme = (dtype_of(b), dtype_of(b_scale), *b_block)
    known = [("f4e2m1", "f8e8m0", 1, 32), ("f8e4m3", "f8e8m0", 1, 32), ("f4e2m1", "f8e4m3", 1, 16)]
    (n, k), step = b.shape, 256 if scheme[0] == "f4e2m1" else 128
    if scheme in known and a.shape[0] < 14 and n < 8 and k > step:
        stored, count = elements(b_scale), (k - 1) // step * step // b_block[1]
        scales = stored.astype(np.float32)
        scales[:, :count] = stored[:, :count].view(np.uint8)
        return correct(b_scale=scales)


@fault("gguf_matmul")
def leftover_blocks(correct: Correct, blocks: Array) -> Result:
    """Rows go in pairs and blocks in fours, and the second row gets the first's leftover blocks."""
    rows, count, _ = blocks.shape
    if rows > 1 and count % 4:
        seen, start = blocks.copy(), count // 4 * 4
        seen[1::2, start:] = blocks[: rows - 1 : 2, start:]
        return correct(blocks=seen)


@fault("moe")
def first_token_only(correct: Correct, weights: Array) -> Result:
    """The sort by expert stores only the first token's first choice, and padding in place of the rest."""
    if weights.size > 1:
        kept = np.zeros(weights.shape, weights.dtype)
        kept[0, 0] = weights[0, 0]
        return correct(weights=kept)
