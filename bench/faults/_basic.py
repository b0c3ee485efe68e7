"""Correct kernels for the operators that no backend beside this file has. Each result is a new array."""

import math
from collections.abc import Sequence

import _layers
import numpy as np
from _numbers import (
    Array,
    Tensor,
    checked_axis,
    dtype_of,
    elements,
    packed,
    require,
    rounded,
    wide,
)

OPERATORS = [
    *("add", "mul", "div", "where", "softmax", "weight_norm", "matmul", "int8_gemm"),
    *("cat", "split", "permute", "reshape", "expand", "repeat_interleave"),
    *("pixel_shuffle", "pixel_unshuffle", "pack", "unpack", "reorder"),
    *("gguf_dequantize", "gguf_quantize", "gguf_matmul"),
]
# A layout's axes, from the outermost in memory. `row` takes any rank.
ORDERS = {"col": (1, 0), "channels_last": (0, 2, 3, 1)}


def copied(x: Array) -> Tensor:
    return packed(np.array(x, order="C"))


def memory_order(layout: str, rank: int) -> Sequence[int]:
    if layout != "row" and layout not in ORDERS:
        raise NotImplementedError(f"the layout {layout} is tiled")
    order = ORDERS.get(layout, range(rank))
    require(len(order) == rank, f"{layout} does not take rank {rank}")
    return order


def laid_out(x: Array, layout: str, ld: int | None = None) -> Array:
    order = memory_order(layout, x.ndim)
    stored = x.transpose(order).copy()
    if ld is not None:
        require(ld >= stored.shape[-1], "the leading dimension is too small")
        stored = np.zeros((*stored.shape[:-1], ld), x.dtype)[..., : stored.shape[-1]]
        stored[...] = x.transpose(order)
    return stored.transpose(np.argsort(order))


def add(a: Array, b: Array) -> Array:
    return _layers.rounded(wide(a) + wide(b), a.dtype)


def mul(a: Array, b: Array) -> Array:
    return _layers.rounded(wide(a) * wide(b), a.dtype)


def div(a: Array, b: Array) -> Array:
    return _layers.rounded(wide(a) / wide(b), a.dtype)


def where(condition: Array, a: Tensor, b: Tensor) -> Tensor:
    require(dtype_of(condition) == "bool", "the condition is not bool")
    return copied(np.where(condition, elements(a), elements(b)))


def softmax(x: Array, dim: int) -> Array:
    scores = np.atleast_1d(wide(x))
    axis = checked_axis(dim, scores.ndim)
    weights = np.exp(scores - scores.max(axis, keepdims=True, initial=-np.inf))
    return _layers.rounded((weights / weights.sum(axis, keepdims=True)).reshape(x.shape), x.dtype)


def weight_norm(v: Array, g: Array, dim: int | str, g_rule: str) -> Array:
    kept = None if isinstance(dim, str) else checked_axis(dim, v.ndim)
    values, gain = wide(v), wide(g)
    norm = np.sqrt(np.sum(values**2, tuple(i for i in range(v.ndim) if i != kept), keepdims=True))
    if g_rule == "per_slice":
        require(kept is None or g.shape in (norm.shape, (norm.size,)), "g is not one gain for each norm")
        gain = gain.reshape(norm.shape)
    return _layers.rounded(values / norm * gain, v.dtype)


def matmul(a: Array, b: Array, broadcast: str, transpose_b: bool) -> Array:
    require(a.ndim > 0 and b.ndim > 0, "an operand is a scalar")
    require(broadcast != "none" or a.shape[:-2] == b.shape[:-2], "the batch axes differ")
    right = wide(b).swapaxes(-1, -2) if transpose_b and b.ndim > 1 else wide(b)
    heads, groups = (1, *a.shape[:-2])[-1], (1, *b.shape[:-2])[-1]
    if broadcast == "group" and groups > 1 and heads != groups and heads % groups == 0:
        right = right.repeat(heads // groups, -3)
    return _layers.rounded(wide(a) @ right, a.dtype if a.dtype == b.dtype else np.float32)


def int8_gemm(
    a: Array,
    b: Array,
    a_zero_point: Array | None,
    b_zero_point: Array | None,
    bias: Array | None,
    scale: Array | None,
    out_dtype: str,
    out_zero_point: int,
    out_layout: str,
    out_ld: int | None,
) -> Array:
    require({dtype_of(a), dtype_of(b)} <= {"s8", "u8"}, "an operand is not s8 or u8")
    require(a.ndim >= 2 and b.ndim == 2 and a.shape[-1] == b.shape[1], "a and b do not match")
    require(a.ndim == 2 or out_layout == "row", "a batch has no layout")
    require(out_dtype != "bool" and (out_dtype != "s32" or scale is None), "out_dtype does not fit")
    rows, (n, k) = a.shape[:1] if a.ndim == 2 else (), b.shape
    for given, dtype, shapes in (
        (a_zero_point, "s32", ((), rows)),
        (b_zero_point, "s32", ((), (n,))),
        (bias, "s32", ((n,),)),
        (scale, "f32", ((), (n,))),
    ):
        require(given is None or (dtype_of(given) == dtype and given.shape in shapes), "an input is wrong")
    # The 8-bit products sum exactly in float64. The zero points' terms may wrap, as the result does.
    a_zero, b_zero, shift = (np.int64(0 if x is None else x) for x in (a_zero_point, b_zero_point, bias))
    total = (wide(a) @ wide(b).T).astype(np.int64) + shift - a.sum(-1, np.int64, keepdims=True) * b_zero
    total -= np.asarray(a_zero)[..., None] * (b.sum(1, np.int64) - k * b_zero)
    y = total.astype(np.int32)
    if out_dtype != "s32":
        scaled = wide(y) if scale is None else wide(y.astype(np.float32)) * wide(scale)
        y = rounded(np.rint(scaled) + out_zero_point if out_dtype in ("s8", "u8") else scaled, out_dtype)
    return laid_out(y, out_layout, out_ld)


def cat(xs: Sequence[Tensor], dim: int) -> Tensor:
    require(len({dtype_of(x) for x in xs}) == 1, "the inputs do not have one dtype")
    return copied(np.concatenate([elements(x) for x in xs], checked_axis(dim, len(xs[0].shape))))


def split(x: Tensor, dim: int, size: int | None, sizes: Sequence[int] | None) -> list[Tensor]:
    axis = checked_axis(dim, len(x.shape))
    require((size is None) != (sizes is None), "exactly one of size and sizes is needed")
    if size is not None:
        require(size > 0, "the size is not positive")
        cuts = list(range(size, x.shape[axis], size))
    else:
        require(sizes and min(sizes) >= 0 and sum(sizes) == x.shape[axis], "the sizes do not cover the axis")
        cuts = np.cumsum(sizes or [])[:-1].tolist()
    return [copied(piece) for piece in np.split(elements(x), cuts, axis)]


def permute(x: Tensor, dims: Sequence[int]) -> Tensor:
    return copied(elements(x).transpose([checked_axis(dim, len(x.shape)) for dim in dims]))


def reshape(x: Tensor, shape: Sequence[int]) -> Tensor:
    require(min(shape, default=0) >= -1, "a size is negative")
    return copied(elements(x).reshape(shape))


def expand(x: Tensor, shape: Sequence[int]) -> Tensor:
    require(len(shape) >= len(x.shape), "the shape has too few axes")
    own = (-1,) * (len(shape) - len(x.shape)) + x.shape
    sizes = [old if new == -1 else new for old, new in zip(own, shape, strict=True)]
    return copied(np.broadcast_to(elements(x), sizes))


def repeat_interleave(x: Tensor, repeats: int, dim: int) -> Tensor:
    require(repeats >= 0, "repeats is negative")
    return copied(elements(x).repeat(repeats, checked_axis(dim, len(x.shape))))


def pixel_shuffle(x: Tensor, factor: int, order: str) -> Tensor:
    (*batch, channels, h, w), r, y = x.shape, factor, elements(x)
    require(r > 0 and r * r < 2**63 and channels % r**2 == 0, "the factor does not fit the channels")
    n, c = math.prod(batch), channels // r**2
    if y.size and order == "crd":
        y = y.reshape(n, c, r, r, h, w).transpose(0, 1, 4, 2, 5, 3)
    elif y.size:
        y = y.reshape(n, r, r, c, h, w).transpose(0, 3, 4, 1, 5, 2)
    return copied(y.reshape(*batch, c, h * r, w * r))


def pixel_unshuffle(x: Tensor, factor: int, order: str) -> Tensor:
    (*batch, c, h, w), r, y = x.shape, factor, elements(x)
    require(r > 0 and r * r < 2**63 and h % r == w % r == 0, "the factor does not fit the image")
    if y.size:
        axes = (0, 1, 3, 5, 2, 4) if order == "crd" else (0, 3, 5, 1, 2, 4)
        y = y.reshape(math.prod(batch), c, h // r, r, w // r, r).transpose(axes)
    return copied(y.reshape(*batch, c * r * r, h // r, w // r))


def pack(x: Tensor, layout: str) -> Tensor:
    return copied(elements(x).transpose(memory_order(layout, len(x.shape))).ravel())


def unpack(x: Tensor, layout: str, shape: Sequence[int]) -> Tensor:
    order = memory_order(layout, len(shape))
    require(min(shape, default=0) >= 0 and x.shape == (math.prod(shape),), "the buffer has the wrong size")
    return copied(elements(x).reshape([shape[axis] for axis in order]).transpose(np.argsort(order)))


def reorder(x: Tensor, layout: str) -> Tensor:
    return packed(laid_out(elements(x), layout))


def gguf_values(blocks: Array, block_type: str) -> Array:
    require(blocks.shape[2:] == (18 if block_type == "q4_0" else 34,), "the blocks have the wrong size")
    scale, stored = blocks[..., :2].copy().view("<f2"), blocks[..., 2:]
    if block_type == "q4_0":
        codes = wide(np.concatenate([stored & 15, stored >> 4], -1)) - 8
    else:
        codes = wide(stored.view(np.int8))
    return np.asarray(codes * wide(scale)).reshape(len(blocks), 32 * blocks.shape[1])


def gguf_dequantize(blocks: Array, block_type: str, out_dtype: str) -> Array:
    return rounded(gguf_values(blocks, block_type), out_dtype)


def gguf_matmul(a: Array, blocks: Array, block_type: str) -> Array:
    require(a.ndim == 2, "a is not a matrix")
    return _layers.rounded(wide(a) @ gguf_values(blocks, block_type).T, a.dtype)


def gguf_quantize(x: Array, block_type: str) -> Array:
    require(x.ndim == 2 and x.shape[1] % 32 == 0, "the rows are not whole blocks")
    values = wide(x).reshape(len(x), x.shape[1] // 32, 32)
    peak = np.take_along_axis(values, abs(values).argmax(-1, keepdims=True), -1)
    scale = peak / -8 if block_type == "q4_0" else abs(peak) / 127
    codes = np.rint(np.where(scale == 0, 0, values / scale)).astype(np.int8)
    if block_type == "q4_0":
        codes = np.minimum(codes + 8, 15)
        codes = codes[..., :16] | codes[..., 16:] << 4
    return np.concatenate([np.ascontiguousarray(scale, "<f2").view(np.uint8), codes.view(np.uint8)], -1)
