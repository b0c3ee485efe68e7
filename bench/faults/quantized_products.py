"""scaled_mm and int4_gemm, each correct unless the option `fault` names one of its faults."""

from collections.abc import Sequence

import numpy as np
from _numbers import (
    TYPES,
    Array,
    Tensor,
    block_grid,
    check_fault,
    dtype_of,
    read_as_contiguous,
    require,
    rounded,
    spread,
    wide,
)

from conform import Context

OPERATORS = ["scaled_mm", "int4_gemm"]
DTYPES = list(TYPES)
LAYOUTS = ["128x4"]
OPTIONS = {"fault": ""}
FAULTS = {
    "scaled_mm/scale_applied_twice": "With 128-row blocks of a and shorter ones of b, the "
    "second half of each 256-row tile also gets the first half's scale.",
    "scaled_mm/ragged_tile_scales": "With blocks along K, a short last tile of 128 rows keeps the scales of "
    "the tile before it.",
    "scaled_mm/swizzled_scale_index": "With 128 x 128 blocks on both sides and N over 128, "
    "scales are indexed by the launch's coordinates, not the swizzled tile's.",
    "scaled_mm/bias_lost": "With f8e8m0 scales, the bias is dropped unless K is a multiple of 128.",
    "scaled_mm/few_rows_refused": "With blocks along K, up to 64 rows are refused unless a multiple of 4.",
    "scaled_mm/scale_strides_ignored": "With blocks along K, a's scales are taken to be row-major.",
    "int4_gemm/zero_point_wraps": "AWQ zero points are repacked less one, so 0 comes back as 16.",
    "int4_gemm/small_group_zeros": "With groups of 32, a tile of 64 rows loads only its first zero points.",
    "int4_gemm/whole_axis_refused": "AWQ weights with a group of -1 are refused.",
    "int4_gemm/later_column_zeros": "With over 32 rows, columns from 128 on use the first 128's zero points.",
    "int4_gemm/long_group_cut": "Only the first 2,048 rows of a group are summed.",
}


def conform_open(options: dict[str, str]) -> None:
    check_fault(options["fault"], FAULTS)


def has(fault: str) -> bool:
    return OPTIONS["fault"] == fault


def swizzled_product(a: Array, b: Array, a_scales: Array, b_scales: Array) -> Array:
    """Tiles of 64 x 128, launched in pairs along N, which take their scales from the launch's coordinates."""
    y = np.empty((len(a), len(b)))
    for row in range(0, len(a), 64):
        for column in range(0, len(b), 128):
            left = a[row : row + 64] * a_scales[min(2 * row + column // 128 % 2 * 64, len(a) - 1)]
            right = b[column : column + 128] * b_scales[column // 256 * 128]
            y[row : row + 64, column : column + 128] = left @ right.T
    return y


def scaled_mm(
    a: Tensor,
    b: Tensor,
    a_scale: Tensor,
    b_scale: Tensor,
    bias: Array | None,
    global_scale: Array | None,
    a_block: Sequence[int],
    b_block: Sequence[int],
    out_dtype: str,
    ctx: Context,
) -> Array:
    require(a_scale.shape == block_grid(a.shape, a_block), "a_scale is not one for each block")
    require(b_scale.shape == block_grid(b.shape, b_block), "b_scale is not one for each block")
    (m, k), n = a.shape, b.shape[0]
    require(b.shape[1] == k, "a and b differ in K")
    require(bias is None or bias.shape == (n,), "the bias is not one for each column")
    require(global_scale is None or global_scale.ndim == 0, "global_scale is not a scalar")
    is_blockwise = a_block[1] != -1 and dtype_of(a_scale) == "f32"
    if has("scaled_mm/few_rows_refused") and is_blockwise:
        require(m > 64 or m % 4 == 0, "the kernel cannot implement this problem")
    if has("scaled_mm/scale_strides_ignored") and is_blockwise and isinstance(a_scale, np.ndarray):
        a_scale = read_as_contiguous(a_scale, ctx)
    a_scales, b_scales = spread(wide(a_scale), a.shape, a_block), spread(wide(b_scale), b.shape, b_block)
    if has("scaled_mm/scale_applied_twice") and is_blockwise and a_block[0] == 128 and 0 < b_block[0] < 128:
        later = np.flatnonzero(np.arange(m) % 256 >= 128)
        a_scales[later] *= a_scales[later - 128]
    if has("scaled_mm/ragged_tile_scales") and is_blockwise and m > 128:
        last = np.arange(m - m % 128, m)
        a_scales[last] = a_scales[last - 128]
    if has("scaled_mm/swizzled_scale_index") and n > 128 and (*a_block, *b_block) == (128,) * 4:
        y = swizzled_product(wide(a), wide(b), a_scales, b_scales)
    else:
        y = (wide(a) * a_scales) @ (wide(b) * b_scales).T
    if global_scale is not None:
        y *= float(global_scale)
    if bias is not None and not (has("scaled_mm/bias_lost") and dtype_of(a_scale) == "f8e8m0" and k % 128):
        y += wide(bias)
    return rounded(y, out_dtype)


def unpack_rows(words: Array, packing: str) -> Array:
    """Eight columns from each word."""
    shifts = 4 * np.array([0, 4, 1, 5, 2, 6, 3, 7] if packing == "awq" else range(8), np.int32)
    return np.asarray(words[..., None] >> shifts & 15).reshape(len(words), 8 * words.shape[1])


def int4_gemm(a: Array, packed: Array, scales: Array, zeros: Array | None, group: int, packing: str) -> Array:
    require(a.ndim == packed.ndim == scales.ndim == 2, "the operands are not matrices")
    (m, k), (groups, n) = a.shape, scales.shape
    if has("int4_gemm/whole_axis_refused") and packing == "awq":
        require(group > 0, "the group is not positive")
    size = k if group == -1 else group
    require(size > 0 and size * groups == k, "the scales are not one for each group")
    weights = unpack_rows(packed, packing) if packing == "awq" else unpack_rows(packed.T, packing).T
    require(weights.shape == (k, n), f"packed does not hold {k} x {n} weights")
    points = np.full((groups, n), 8)
    if zeros is not None:
        require(n % 8 == 0 and zeros.shape == (groups, n // 8), "the zeros are not one for each scale")
        points = unpack_rows(zeros, packing) + (packing == "gptq")
    if has("int4_gemm/zero_point_wraps") and packing == "awq":
        points = (points - 1) % 16 + 1
    if has("int4_gemm/small_group_zeros") and group == 32:
        points = points[np.arange(groups) // 2 * 2]
    if has("int4_gemm/later_column_zeros") and m > 32:
        points = points[:, np.arange(n) % 128]
    values = (weights.reshape(groups, size, n) - points[:, None]) * wide(scales)[:, None]
    if has("int4_gemm/long_group_cut"):
        values[:, 2048:] = 0
    return rounded(wide(a) @ values.reshape(k, n), dtype_of(a))
