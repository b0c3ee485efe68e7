"""Conversions that `Tensor.to` lacks: saturating, rounding to integers, and those of the 4-bit types."""

from itertools import pairwise
from typing import TypeAlias

import torch
from torch import Tensor

from conform.worker.memory import Packed
from conform.worker.torch.composition import composed, require
from conform.worker.torch.operators import TORCH_DTYPES

Codes: TypeAlias = Tensor | Packed

E2M1 = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
# The value of each code.
NIBBLES: dict[str, tuple[float, ...]] = {
    "f4e2m1": (*E2M1, *(-value for value in E2M1)),
    "s4": (*range(8), *range(-8, 0)),
    "u4": tuple(range(16)),
}
# Newer releases saturate there, where older ones give NaN.
E4M3_SATURATES = not torch.tensor(1e3).to(torch.float8_e4m3fn).float().isnan()


def torch_dtype(name: str) -> torch.dtype:
    if name not in TORCH_DTYPES:
        raise NotImplementedError(f"PyTorch {torch.__version__} has no {name}")
    dtype: torch.dtype = TORCH_DTYPES[name]
    return dtype


def _range_of(name: str) -> tuple[float, float]:
    if name in NIBBLES:
        return min(NIBBLES[name]), max(NIBBLES[name])
    dtype = torch_dtype(name)
    limits = torch.finfo(dtype) if dtype.is_floating_point else torch.iinfo(dtype)
    return limits.min, limits.max


def largest(name: str) -> float:
    return _range_of(name)[1]


def unpacked(x: Codes) -> Tensor:
    if isinstance(x, Tensor):
        return x
    composed("unpacking")
    codes = torch.stack([x.data & 15, x.data >> 4], -1).flatten(-2)
    return torch.tensor(NIBBLES[x.dtype], device=codes.device)[codes.long()]


def _packed(x: Tensor, name: str) -> Codes:
    """Precondition: x is within the type's range, and whole if the type is."""
    require(x.dim() > 0 and x.size(-1) % 2 == 0, f"{name} needs a last axis of even size")
    if name == "f4e2m1":
        codes = 8 * x.signbit()
        for code, (below, above) in enumerate(pairwise(E2M1), 1):
            middle = (below + above) / 2
            codes = codes + (x.abs() > middle if code % 2 else x.abs() >= middle)
    else:
        codes = x.to(torch.int8) & 15
    codes = codes.to(torch.uint8)
    return Packed(codes[..., ::2] | codes[..., 1::2] << 4, tuple(x.shape), name)


def converted(x: Tensor, name: str, saturates: bool) -> Codes:
    if not saturates:
        if name == "f8e4m3" and E4M3_SATURATES:
            composed("a test for overflow and a cast")
            x = torch.where(x.float().abs() > 464, torch.nan, x.float())
        return x.to(torch_dtype(name))
    composed("clamp and a cast")
    low, high = _range_of(name)
    is_whole = isinstance(high, int)
    if is_whole and not x.is_floating_point():
        x = x.long().clamp(low, high)
    else:
        # f32 holds neither end of a wider type.
        x = x.double() if x.dtype == torch.float64 or name in ("s32", "s64", "f64") else x.float()
        x = (x.round() if is_whole else x).clamp(low, high)
    return _packed(x, name) if name in NIBBLES else x.to(torch_dtype(name))
