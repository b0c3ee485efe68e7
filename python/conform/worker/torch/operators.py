"""conform's operators as a user of PyTorch would call them. Each public function is the one of its name.

These translate conventions, and leave every check and every answer to PyTorch. A form that it cannot
express is NotImplementedError, and where it has no one operator for a call, `composed` says so. They must
stay traceable by torch.compile. One that names `out` can work in place.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.dtypes import DTYPES
from conform.worker.torch.composition import composed, into, require

TORCH_DTYPES = {
    each.name: getattr(torch, each.long_name) for each in DTYPES if hasattr(torch, each.long_name)
}
# The axes from outermost to innermost.
AXIS_ORDERS = {"col": (1, 0), "channels_last": (0, 2, 3, 1)}


def weight_norm(v: Tensor, g: Tensor, dim: int | str, g_rule: str) -> Tensor:
    if isinstance(dim, str):
        return torch._weight_norm(v, g.reshape(()) if g_rule == "per_slice" and g.numel() == 1 else g, -1)
    # To PyTorch, -1 is the whole tensor.
    axis = dim + max(v.dim(), 1) if -max(v.dim(), 1) <= dim < 0 else dim
    if g_rule == "per_slice" and g.dim() == 1 and 0 <= axis < v.dim():
        g = g[(None,) * axis + (slice(None),) + (None,) * (v.dim() - axis - 1)]
    return torch._weight_norm(v, g, axis)


def pixel_shuffle(x: Tensor, factor: int) -> Tensor:
    return functional.pixel_shuffle(x, factor)


def pixel_unshuffle(x: Tensor, factor: int) -> Tensor:
    return functional.pixel_unshuffle(x, factor)


def split(x: Tensor, dim: int, size: int | None, sizes: list[int] | None) -> Any:
    if (size is None) == (sizes is None):
        raise NotImplementedError("torch.split has one argument for size and sizes")
    return torch.split(x, sizes if size is None else size, dim)


def matmul(a: Tensor, b: Tensor, broadcast: str, transpose_b: bool) -> Tensor:
    if a.dtype != b.dtype:
        composed("casts to f32 and matmul")
        a, b = a.float(), b.float()
    if transpose_b and b.dim() > 1:
        b = b.mT
    if broadcast == "none" and a.dim() == b.dim() == 3:
        return torch.bmm(a, b)
    if broadcast == "none" and a.shape[:-2] != b.shape[:-2]:
        raise NotImplementedError("torch.matmul broadcasts batch dimensions, and the case forbids that")
    if broadcast == "group" and a.dim() > 2 and b.dim() > 2:
        heads, groups = a.size(-3), b.size(-3)
        if groups > 1 and heads != groups and heads % groups == 0:
            composed("repeat_interleave and matmul")
            b = b.repeat_interleave(heads // groups, dim=-3)
    return torch.matmul(a, b)


def gemm(a: Tensor, b: Tensor, c: Tensor, alpha: float, beta: float) -> Tensor:
    if c.dim() <= 2:
        return c.addmm_(a, b, beta=beta, alpha=alpha)
    if c.dim() == 3:
        return c.baddbmm_(a, b, beta=beta, alpha=alpha)
    composed("baddbmm for each index of the outer axes")
    require(a.shape[:-2] == b.shape[:-2] == c.shape[:-2], "the batch shapes differ")
    require(a.size(-1) == b.size(-2) and c.shape[-2:] == (a.size(-2), b.size(-1)), "the matrices do not fit")
    for i in range(c.size(0)):
        gemm(a[i], b[i], c[i], alpha, beta)
    return c


def int8_gemm(
    a: Tensor, b: Tensor, bias: Tensor | None, scale: Tensor | None, out_dtype: str, out_zero_point: int
) -> Tensor:
    """torch._int_mm, with the elementwise epilogue that its users write. It has no zero points."""
    weights = b.permute(1, 0)
    total = torch._int_mm(a.flatten(0, -2) if a.dim() > 2 else a, weights)
    total = total.view(*a.shape[:-1], total.size(1))
    # Elementwise operators broadcast and promote, so they cannot be asked to refuse these.
    columns = total.shape[-1:]
    odd_bias = bias is not None and (bias.dtype != torch.int32 or bias.shape != columns)
    odd_scale = scale is not None and (
        scale.dtype != torch.float32 or scale.shape not in ((), columns) or out_dtype == "s32"
    )
    if odd_bias or odd_scale or out_dtype == "bool":
        raise NotImplementedError("torch._int_mm takes no scale or bias, so it cannot reject an invalid one")
    if bias is not None or out_dtype != "s32":
        composed("_int_mm and an epilogue")
    if bias is not None:
        total = total + bias
    if out_dtype == "s32":
        return total
    scaled, dtype = total.float() if scale is None else total.float() * scale, TORCH_DTYPES[out_dtype]
    if not dtype.is_floating_point:
        scaled = (scaled.round() + out_zero_point).clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max)
    return scaled.to(dtype)


def _axis_order(layout: str, rank: int) -> Sequence[int]:
    if layout != "row" and layout not in AXIS_ORDERS:
        raise NotImplementedError(f"PyTorch has no layout {layout}")
    return AXIS_ORDERS.get(layout, tuple(range(rank)))


def _inverse(order: Sequence[int]) -> list[int]:
    return [order.index(axis) for axis in range(len(order))]


def pack(x: Tensor, layout: str) -> Tensor:
    return x.permute(_axis_order(layout, x.dim())).flatten()


def unpack(x: Tensor, layout: str, shape: list[int]) -> Tensor:
    order = _axis_order(layout, len(shape))
    if x.dim() != 1 or len(order) != len(shape) or -1 in shape:
        raise NotImplementedError("PyTorch has no operator that checks the form of a packed buffer")
    return x.reshape([shape[axis] for axis in order]).permute(_inverse(order))


def reorder(x: Tensor, layout: str) -> Tensor:
    if layout == "channels_last":
        return x.contiguous(memory_format=torch.channels_last)
    order = _axis_order(layout, x.dim())
    return x.permute(order).contiguous().permute(_inverse(order))


def add(a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
    return into(out, torch.add, a, b)


def mul(a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
    return into(out, torch.mul, a, b)


def div(a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
    return into(out, torch.div, a, b)


def where(condition: Tensor, a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
    return into(out, torch.where, condition, a, b)


def softmax(x: Tensor, dim: int) -> Tensor:
    return torch.softmax(x, dim)


def cat(xs: list[Tensor], dim: int) -> Tensor:
    return torch.cat(xs, dim)


def expand(x: Tensor, shape: list[int]) -> Tensor:
    return x.expand(shape)


def permute(x: Tensor, dims: list[int]) -> Tensor:
    return x.permute(dims)


def repeat_interleave(x: Tensor, repeats: int, dim: int) -> Tensor:
    return x.repeat_interleave(repeats, dim)


def reshape(x: Tensor, shape: list[int]) -> Tensor:
    return x.reshape(shape)
