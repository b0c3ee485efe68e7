"""cast, quantize and dequantize, each correct unless the option `fault` names one of its faults."""

from collections.abc import Sequence

import numpy as np
from _numbers import (
    TYPES,
    Array,
    Tensor,
    block_grid,
    ceil_div,
    check_fault,
    dtype_of,
    elements,
    is_float,
    limits,
    packed,
    read_as_contiguous,
    read_with_strides,
    require,
    rounded,
    spread,
    tile_offsets,
    to_precision,
    wide,
)

from conform import Context

OPERATORS = ["cast", "quantize", "dequantize"]
DTYPES = list(TYPES)
LAYOUTS = ["128x4"]
OPTIONS = {"fault": ""}
FAULTS = {
    "cast/top_binade_saturates": "Every value in an e4m3 type's highest binade becomes the largest code.",
    "cast/subnormal_rounded_twice": "f16 to f8e4m3 rounds to three bits first, and again for a subnormal.",
    "cast/nan_rounded": "f32 to bf16 rounds a NaN's bits too, so some payloads become zero or infinity.",
    "cast/saturation_gives_nan": "Saturating bf16 to f8e4m3 gives NaN for magnitudes from 512 to 57,344.",
    "cast/early_overflow": "Values just above f8e5m2's largest overflow, though they round down to it.",
    "quantize/zero_block_nan": "A block of zeros gets an f32 scale of zero, and fp8 codes of 0 / 0.",
    "quantize/row_stride_ignored": "The per-token kernel takes the distance between rows to be K.",
    "quantize/tile_pitch_unpadded": "128x4 scales past row 127 are misplaced unless their "
    "columns fill tiles.",
    "quantize/tile_padding_unwritten": "The rows that pad 128x4 scales to a whole tile are left "
    "as they were.",
    "quantize/unrounded_scale": "MXFP4 codes are divided by max / 6, not by the power of two that is stored.",
    "quantize/scale_overflows": "An f8e4m3 scale that is out of range becomes NaN in place of 448.",
    "dequantize/block_from_shapes": "The block is inferred from the shapes, wrongly if the last "
    "one is short.",
    "dequantize/scale_narrowed": "The scale is cast to f16 before the product, so a small one underflows.",
    "dequantize/scale_strides_ignored": "Column-major f32 scales are read as row-major.",
    "dequantize/one_column_refused": "Tall blocks with one column of scales are taken for one scale a row.",
    "dequantize/least_scale_zero": "An f8e8m0 scale is shifted into an f32's exponent, so 2^-127 becomes 0.",
}


def conform_open(options: dict[str, str]) -> None:
    check_fault(options["fault"], FAULTS)


def has(fault: str) -> bool:
    return OPTIONS["fault"] == fault


def cast(x: Tensor, dtype: str, overflow: str) -> Tensor:
    source, given, saturate = dtype_of(x), elements(x), overflow == "saturate"
    if source == dtype and not saturate:
        return given.copy()
    if not is_float(source) and not is_float(dtype):
        return packed(np.asarray(np.clip(given.astype(np.int64), *limits(dtype))).astype(TYPES[dtype]))
    values: Array = given.astype(np.longdouble if source == "s64" else np.float64)
    size, highest = np.abs(values), limits(dtype)[1]
    if has("cast/top_binade_saturates") and dtype in ("f8e4m3", "f8e4m3fnuz"):
        is_top = (size >= 2 ** np.floor(np.log2(highest))) & (size <= highest)
        values = np.where(is_top, np.copysign(highest, values), values)
    if has("cast/subnormal_rounded_twice") and (source, dtype) == ("f16", "f8e4m3"):
        values = to_precision(values, 3)
    if has("cast/saturation_gives_nan") and (source, dtype) == ("bf16", "f8e4m3"):
        values = np.where((size >= 512) & (size <= 57344), np.nan, values)
    if has("cast/early_overflow") and dtype == "f8e5m2":
        values = np.where(size > highest, values * np.inf, values)
    y = rounded(values, dtype, saturate)
    if has("cast/nan_rounded") and (source, dtype) == ("f32", "bf16"):
        bits = given.view(np.uint32)
        upper = np.asarray((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).astype(np.uint16)
        y = np.where(np.isnan(values), upper.view(y.dtype), y)
    return packed(y)


def block_maxima(x: Array, block: Sequence[int]) -> Array:
    rows, columns = block_grid(x.shape, block)
    height, width = (n if size == -1 else min(size, n) for n, size in zip(x.shape, block, strict=True))
    whole = np.pad(np.abs(x), [(0, rows * height - x.shape[0]), (0, columns * width - x.shape[1])])
    return np.asarray(whole.reshape(rows, height, columns, width).max((1, 3), initial=0))


def power_of_two_scale(maxima: Array, highest: float, rounding: str) -> Array:
    fraction, exponent = np.frexp(maxima)
    top_fraction, top_exponent = np.frexp(highest)
    exponent = exponent - top_exponent + ((fraction > top_fraction) & (rounding == "up"))
    return np.asarray(np.where(np.isfinite(maxima), np.ldexp(1.0, exponent), maxima))


def store_scale(scale: Array, layout: str, ctx: Context) -> Tensor:
    out = ctx.output(scale.shape, dtype_of(scale), layout, index=1)
    stored: Tensor = out
    if layout != "128x4":
        out[...] = scale
        return stored
    rows, columns = scale.shape
    data = out.data.view(f"u{scale.itemsize}")
    if has("quantize/tile_padding_unwritten"):
        data[tile_offsets((rows, 4 * ceil_div(columns, 4)))] = 0
    else:
        data[...] = 0
    out.data[tile_offsets(scale.shape, columns if has("quantize/tile_pitch_unpadded") else None)] = scale
    return stored


def quantize(
    x: Array,
    global_scale: Array | None,
    dtype: str,
    block: Sequence[int],
    scale_dtype: str,
    scale_rounding: str,
    scale_layout: str,
    ctx: Context,
) -> list[Tensor]:
    block_grid(x.shape, block)
    require(global_scale is None or global_scale.ndim == 0, "global_scale is not a scalar")
    if has("quantize/row_stride_ignored") and tuple(block) == (1, -1):
        x = read_with_strides(x, (x.shape[1], x.strides[1] // x.itemsize), ctx)
    values, highest = wide(x), limits(dtype)[1]
    outer = 1.0 if global_scale is None else float(global_scale)
    maxima = block_maxima(values, block)
    exact = maxima / highest / outer
    if scale_dtype == "f8e8m0":
        exact = power_of_two_scale(maxima, highest, scale_rounding)
    overflows = has("quantize/scale_overflows") and scale_dtype == "f8e4m3"
    scale = rounded(exact, scale_dtype, saturate=not overflows)
    step = wide(scale) * outer
    if has("quantize/unrounded_scale") and (dtype, scale_dtype) == ("f4e2m1", "f8e8m0"):
        step = maxima / highest
    codes = values / spread(step, x.shape, block)
    if not (has("quantize/zero_block_nan") and scale_dtype == "f32" and dtype.startswith("f8")):
        codes = np.where(values == 0, values, codes)
    return [packed(rounded(codes, dtype, saturate=True)), store_scale(scale, scale_layout, ctx)]


def dequantize(codes: Tensor, scale: Tensor, block: Sequence[int], out_dtype: str, ctx: Context) -> Array:
    grid = block_grid(codes.shape, block)
    require(scale.shape == grid, f"the scale is {scale.shape}, not {grid}")
    if has("dequantize/one_column_refused") and grid[1] == 1 and grid[0] > 1:
        require(grid[0] == codes.shape[0], "there is not one scale for each row")
    if has("dequantize/block_from_shapes") and 0 not in codes.shape:
        block = [ceil_div(n, count) for n, count in zip(codes.shape, grid, strict=True)]
    is_plain = isinstance(scale, np.ndarray) and dtype_of(scale) == "f32"
    if has("dequantize/scale_strides_ignored") and is_plain and elements(scale).strides[0] == 4:
        scale = read_as_contiguous(elements(scale), ctx)
    steps = wide(scale)
    if has("dequantize/scale_narrowed") and out_dtype == "f16":
        steps = wide(rounded(steps, "f16"))
    if has("dequantize/least_scale_zero") and dtype_of(scale) == "f8e8m0":
        steps[steps == 2.0**-127] = 0
    return rounded(wide(codes) * spread(steps, codes.shape, block), out_dtype)
