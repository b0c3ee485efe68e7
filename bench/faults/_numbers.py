"""Number formats and memory reads, for the faulty quantised, routing, reducing and convolving backends."""

from collections.abc import Collection, Sequence
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from conform import Context, Packed, Tiled

Array = NDArray[Any]
Tensor = Array | Packed | Tiled

np.seterr(all="ignore")

TYPES: dict[str, Any] = {
    "bool": np.bool_,
    "u4": ml_dtypes.uint4,
    "s4": ml_dtypes.int4,
    "u8": np.uint8,
    "s8": np.int8,
    "s16": np.int16,
    "s32": np.int32,
    "s64": np.int64,
    "f4e2m1": ml_dtypes.float4_e2m1fn,
    "f8e4m3": ml_dtypes.float8_e4m3fn,
    "f8e4m3fnuz": ml_dtypes.float8_e4m3fnuz,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f8e5m2fnuz": ml_dtypes.float8_e5m2fnuz,
    "f8e8m0": ml_dtypes.float8_e8m0fnu,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}
PACKED = ("u4", "s4", "f4e2m1")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise ValueError(reason)


def check_fault(fault: str, known: Collection[str]) -> None:
    require(not fault or fault in known, f"there is no fault {fault}")


def checked_axis(dim: int, rank: int) -> int:
    require(-rank <= dim < rank, f"a tensor of rank {rank} has no axis {dim}")
    return dim % rank


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def dtype_of(x: Tensor) -> str:
    return x.dtype if isinstance(x, Packed) else NAMES[x.dtype]


def is_float(dtype: str) -> bool:
    return "f" in dtype


def limits(dtype: str) -> tuple[Any, Any]:
    if is_float(dtype):
        return float(ml_dtypes.finfo(TYPES[dtype]).min), float(ml_dtypes.finfo(TYPES[dtype]).max)
    return int(ml_dtypes.iinfo(TYPES[dtype]).min), int(ml_dtypes.iinfo(TYPES[dtype]).max)


def tile_offsets(shape: Sequence[int], pitch: int | None = None) -> Array:
    """Where each element lies in the layout 128x4. `pitch` is the columns in a band of 128 rows."""
    r, c = np.ogrid[: shape[0], : shape[1]]
    pitch = pitch or 4 * ceil_div(shape[1], 4)
    return np.asarray(r // 128 * 128 * pitch + c // 4 * 512 + r % 32 * 16 + r % 128 // 32 * 4 + c % 4)


def elements(x: Tensor) -> Array:
    """An array of the logical shape, with one item for each element."""
    if isinstance(x, Tiled):
        return np.asarray(x.data[tile_offsets(x.shape)])
    if isinstance(x, Packed):
        return np.asarray(np.stack([x.data & 15, x.data >> 4], -1).reshape(x.shape).view(TYPES[x.dtype]))
    return x


def packed(x: Array) -> Tensor:
    """The inverse of `elements`, for a result."""
    if dtype_of(x) not in PACKED:
        return x
    nibbles = x.view(np.uint8) & 15
    return Packed(nibbles[..., ::2] | nibbles[..., 1::2] << 4, x.shape, dtype_of(x))


def wide(x: Tensor) -> Array:
    return elements(x).astype(np.float64)


def to_precision(values: Array, fraction_bits: int, least_exponent: int = -1000) -> Array:
    """Rounds to nearest even, with no largest exponent."""
    shift = np.maximum(np.frexp(values)[1] - 1, least_exponent) - fraction_bits
    return np.asarray(np.ldexp(np.rint(np.ldexp(values, -shift)), shift))


def rounded(values: Any, dtype: str, saturate: bool = False) -> Array:
    """Rounds once, where ml_dtypes alone would go through f32. Integers always saturate."""
    low, high = limits(dtype)
    if not is_float(dtype):
        # The largest s64 is not a float64, but it is a long double.
        whole = np.rint(np.nan_to_num(values)).astype(np.longdouble if dtype == "s64" else np.float64)
        return np.asarray(np.clip(whole, low, high)).astype(np.int64).astype(TYPES[dtype])
    if saturate:
        values = np.clip(values, low, high)
    if dtype == "f8e8m0":
        values = np.where(values > 0, np.maximum(values, low), values)  # It has no zero to underflow to.
    if dtype != "f64":
        info = ml_dtypes.finfo(TYPES[dtype])
        values = to_precision(values, info.nmant, info.minexp).astype(np.float32)
    return np.asarray(values).astype(TYPES[dtype])


def read_with_strides(x: Array, strides: Sequence[int], ctx: Context) -> Array:
    """What a kernel reads if it takes x to have these strides. It stays inside x's allocation."""
    if x.size == 0:
        return x
    allocation = ctx.allocation(x)
    memory = allocation.memory[allocation.position_of(x) :]
    items = memory[: memory.size // x.itemsize * x.itemsize].view(x.dtype)
    grid: Sequence[Array] = np.indices(x.shape, sparse=True)
    offsets = sum(i * stride for i, stride in zip(grid, strides, strict=True))
    return np.asarray(items[np.minimum(offsets, items.size - 1)])


def read_as_contiguous(x: Array, ctx: Context) -> Array:
    if x.flags.c_contiguous:
        return x
    return read_with_strides(x, [int(np.prod(x.shape[axis + 1 :])) for axis in range(x.ndim)], ctx)


def is_channels_last(x: Array) -> bool:
    return not x.flags.c_contiguous and np.moveaxis(x, 1, -1).flags.c_contiguous


def block_grid(shape: Sequence[int], block: Sequence[int]) -> tuple[int, ...]:
    """How many blocks cover each axis."""
    require(len(block) == 2 and all(size > 0 or size == -1 for size in block), f"{block} is not a block")
    require(len(shape) == 2, f"{shape} is not a matrix")
    return tuple(1 if size == -1 else ceil_div(n, size) for n, size in zip(shape, block, strict=True))


def spread(scale: Array, shape: Sequence[int], block: Sequence[int]) -> Array:
    """Each element's scale."""
    rows, columns = (
        np.arange(n) // (n if size == -1 else size) for n, size in zip(shape, block, strict=True)
    )
    return np.asarray(scale[rows][:, columns])
