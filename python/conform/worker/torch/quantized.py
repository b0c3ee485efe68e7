"""Casts and quantised arithmetic. operators.py has the rules."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.torch.composition import composed, is_aligned, require
from conform.worker.torch.narrow_types import Codes, converted, largest, torch_dtype, unpacked
from conform.worker.torch.scale_layouts import Scales, in_layout, untiled
from conform.worker.torch.versions import HAS_POSITIONAL_SCALES

WHOLE, ROW, GROUP, TILE = [-1, -1], [1, -1], [1, 128], [128, 128]
CUDA_VERSION = tuple(map(int, (torch.version.cuda or "0").split(".")))
HAS_CPU_FP8 = torch._C._dispatch_has_kernel_for_dispatch_key("aten::_scaled_mm", "CPU")
HAS_INT4 = hasattr(torch, "_weight_int4pack_mm_for_cpu")
# The column that each half of a byte holds, from the lowest.
AWQ_ORDER = (0, 2, 4, 6, 1, 3, 5, 7)


def cast(x: Codes, dtype: str, overflow: str) -> Codes:
    return converted(unpacked(x), dtype, overflow == "saturate")


def _block_counts(shape: Sequence[int], block: list[int]) -> list[int]:
    require(len(shape) == 2, f"a matrix has two axes, not {len(shape)}")
    require(len(block) == 2 and all(size > 0 or size == -1 for size in block), f"{block} is not a block")
    return [1 if size == -1 else math.ceil(extent / size) for extent, size in zip(shape, block, strict=True)]


def _require_scales(scale: Tensor, shape: Sequence[int], block: list[int]) -> None:
    counts = _block_counts(shape, block)
    require(list(scale.shape) == counts, f"there are {list(scale.shape)} scales for {counts} blocks")


def _spread(scale: Tensor, shape: Sequence[int], block: list[int]) -> Tensor:
    """In f32, and ready to broadcast against the elements."""
    scale = scale.float()
    for axis, size in enumerate(block):
        if size > 1:
            scale = scale.repeat_interleave(size, axis).narrow(axis, 0, shape[axis])
    return scale


def _block_peaks(x: Tensor, block: list[int]) -> Tensor:
    counts = _block_counts(x.shape, block)
    if x.numel() == 0:
        return x.new_zeros(counts)
    height, width = (extent if size == -1 else size for extent, size in zip(x.shape, block, strict=True))
    padded = functional.pad(x.abs(), (0, -x.size(1) % width, 0, -x.size(0) % height))
    return padded.unflatten(1, (-1, width)).unflatten(0, (-1, height)).amax((1, 3))


def _shared_exponents(peaks: Tensor, top: float, rounding: str) -> Tensor:
    """As e8m0 stores them, which is as f32 does."""
    biased = (peaks.view(torch.int32) >> 23) - math.floor(math.log2(top))
    if rounding == "up":
        biased = biased + (peaks.frexp().mantissa > math.frexp(top)[0])
    return biased.clamp(0, 254).to(torch.uint8)


def quantize(
    x: Tensor,
    global_scale: Tensor | None,
    dtype: str,
    block: list[int],
    scale_dtype: str,
    scale_rounding: str,
    scale_layout: str,
) -> tuple[Codes, Scales]:
    composed("amax, a division and a cast")
    require(global_scale is None or global_scale.dim() == 0, "global_scale is not a scalar")
    x, top, outer = x.float(), largest(dtype), 1.0 if global_scale is None else global_scale
    peaks = _block_peaks(x, block)
    if scale_dtype == "f8e8m0":
        scale = _shared_exponents(peaks, top, scale_rounding).view(torch_dtype(scale_dtype))
    else:
        scale = (peaks / top / outer).clamp(max=largest(scale_dtype)).to(torch_dtype(scale_dtype))
    step = _spread(scale, x.shape, block) * outer
    return converted(torch.where(step > 0, x / step, 0), dtype, True), in_layout(scale, scale_layout)


def dequantize(codes: Codes, scale: Scales, block: list[int], out_dtype: str) -> Tensor:
    composed("a cast and a product")
    values, scale = unpacked(codes), untiled(scale)
    _require_scales(scale, values.shape, block)
    return (values.float() * _spread(scale, values.shape, block)).to(torch_dtype(out_dtype))


def _has_fp8_kernel(a: Tensor, b: Tensor, bias: Tensor | None, out_dtype: torch.dtype) -> bool:
    if a.device.type == "cpu":
        return bool(HAS_CPU_FP8 and a.is_floating_point() and a.element_size() == b.element_size() == 1)
    if not a.is_cuda or torch.version.hip or torch.cuda.get_device_capability(a.device) < (8, 9):
        return False
    e4m3, e5m2 = torch.float8_e4m3fn, torch.float8_e5m2
    return (
        (a.dtype, b.dtype) in ((e4m3, e4m3), (e4m3, e5m2), (e5m2, e4m3))
        and b.size(0) % 16 == b.size(1) % 16 == 0
        and all(is_aligned(x) and x.stride(0) >= x.size(1) for x in (a, b))
        and (bias is None or (bias.dtype == out_dtype != torch.float32 and is_aligned(bias)))
    )


def _kernel_scales(
    a: Tensor, b: Tensor, scales: list[Tensor], blocks: list[list[int]], out_dtype: torch.dtype
) -> list[Tensor] | None:
    """Copies in the order that torch._scaled_mm wants, or None if it does not take such blocks."""
    if any(scale.dtype != torch.float32 for scale in scales):
        return None
    dense = torch.contiguous_format
    if blocks == [WHOLE, WHOLE]:
        return [scale.clone(memory_format=dense) for scale in scales]
    if not a.is_cuda:
        return None
    is_in_cublas = CUDA_VERSION >= (12, 9) and torch.cuda.get_device_capability(a.device)[0] == 9
    if all(block in (WHOLE, ROW) for block in blocks):
        if not is_in_cublas and (out_dtype, b.dtype) != (torch.bfloat16, torch.float8_e4m3fn):
            return None
        return [s.expand(len(x), 1).clone(memory_format=dense) for s, x in zip(scales, (a, b), strict=True)]
    # Each line of scales must fill whole units of 16 bytes.
    fits = len(a) % 4 == 0 and a.size(1) % (512 if TILE in blocks else 128) == 0
    if not (is_in_cublas and fits and blocks in ([GROUP, TILE], [TILE, GROUP], [GROUP, GROUP])):
        return None
    return [
        scale.clone(memory_format=dense) if block == TILE else scale.T.clone(memory_format=dense).T
        for scale, block in zip(scales, blocks, strict=True)
    ]


def _whole_product(a: Tensor, b: Tensor) -> Tensor:
    """Of s8 operands, exactly."""
    fits = a.is_cuda and len(a) > 16 and b.size(0) % 8 == b.size(1) % 8 == 0
    if a.numel() > 0 and b.numel() > 0 and (fits or a.device.type == "cpu"):
        composed("_int_mm")
        dense = torch.contiguous_format
        return torch._int_mm(a.clone(memory_format=dense), b.clone(memory_format=dense).T)
    return a.double() @ b.double().T


def scaled_mm(
    a: Codes,
    b: Codes,
    a_scale: Scales,
    b_scale: Scales,
    bias: Tensor | None,
    global_scale: Tensor | None,
    a_block: list[int],
    b_block: list[int],
    out_dtype: str,
) -> Tensor:
    a, b, a_scale, b_scale = unpacked(a), unpacked(b), untiled(a_scale), untiled(b_scale)
    # torch._scaled_mm is not told the blocks, but guesses them from the scales.
    _require_scales(a_scale, a.shape, a_block)
    _require_scales(b_scale, b.shape, b_block)
    dtype = torch_dtype(out_dtype)
    if HAS_POSITIONAL_SCALES and global_scale is None and _has_fp8_kernel(a, b, bias, dtype):
        scales = _kernel_scales(a, b, [a_scale, b_scale], [a_block, b_block], dtype)
        if scales is not None:
            return torch._scaled_mm(a, b.T, scales[0], scales[1].T, bias=bias, out_dtype=dtype)
    require(a.size(1) == b.size(1), f"K is {a.size(1)} in a and {b.size(1)} in b")
    require(bias is None or bias.shape == b.shape[:1], "bias is not one for each row of b")
    require(global_scale is None or global_scale.dim() == 0, "global_scale is not a scalar")
    composed("a product and its scales")
    a_scale, b_scale = _spread(a_scale, a.shape, a_block), _spread(b_scale, b.shape, b_block)
    if a.dtype == torch.int8 and a_block[1] == b_block[1] == -1:
        y = _whole_product(a, b).float() * a_scale * b_scale.T
    else:
        y = (a.float() * a_scale) @ (b.float() * b_scale).T
    y = y if global_scale is None else y * global_scale
    return (y if bias is None else y + bias).to(dtype)


def _nibbles(words: Tensor, axis: int, packing: str) -> Tensor:
    """Eight for each word, along the axis."""
    places = [AWQ_ORDER.index(i) if packing == "awq" else i for i in range(8)]
    return torch.stack([(words >> 4 * place) & 15 for place in places], axis + 1).flatten(axis, axis + 1)


def _int4_kernel(a: Tensor, weights: Tensor, scales: Tensor, group: int) -> Tensor:
    """PyTorch's own, which has a packing of its own and a zero of 8."""
    composed("repacking and _weight_int4pack_mm")
    a, rows = a.clone(memory_format=torch.contiguous_format), weights.T.contiguous()
    pairs = torch.stack([scales, torch.zeros_like(scales)], -1).contiguous()
    if a.is_cuda:
        tiled = torch._convert_weight_to_int4pack((rows[:, ::2] << 4 | rows[:, 1::2]).to(torch.uint8), 2)
        return torch._weight_int4pack_mm(a, tiled, group, pairs)
    tiled = torch._convert_weight_to_int4pack_for_cpu(rows, 1)
    return torch._weight_int4pack_mm_for_cpu(a, tiled, group, pairs)


def int4_gemm(
    a: Tensor, packed: Tensor, scales: Tensor, zeros: Tensor | None, group: int, packing: str
) -> Tensor:
    require(a.dim() == packed.dim() == scales.dim() == 2, "a, packed and scales must be matrices")
    depth, columns = a.size(1), scales.size(1)
    size = depth if group == -1 else group
    require(size > 0 and len(scales) * size == depth, f"{len(scales)} groups of {group} are not {depth} rows")
    weights = _nibbles(packed, 1 if packing == "awq" else 0, packing)
    require(weights.shape == (depth, columns), f"the weights are {list(weights.shape)} when unpacked")
    has_kernel = a.device.type == "cpu" or (a.is_cuda and not torch.version.hip and a.dtype == torch.bfloat16)
    fits = size in (32, 64, 128, 256) and columns % 16 == 0 and len(a) * columns > 0
    if HAS_INT4 and has_kernel and fits and zeros is None:
        return _int4_kernel(a, weights, scales, size)
    composed("unpacking and matmul")
    if zeros is None:
        weights = weights - 8
    else:
        require(zeros.dim() == 2, "zeros must be a matrix")
        zeros = _nibbles(zeros, 1, packing) + (1 if packing == "gptq" else 0)
        require(zeros.shape == scales.shape, f"the zeros are {list(zeros.shape)} when unpacked")
        weights = weights - zeros.repeat_interleave(size, 0)
    return (a.float() @ (weights * scales.float().repeat_interleave(size, 0))).to(a.dtype)
