"""Convolution and pooling. operators.py has the rules."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.torch.composition import composed


def _for_rank(name: str, x: Tensor) -> Callable[..., Tensor]:
    if not 3 <= x.dim() <= 5:
        raise NotImplementedError(f"PyTorch has no {name} for a batch of rank {x.dim()}")
    function: Callable[..., Tensor] = getattr(functional, f"{name}{x.dim() - 2}d")
    return function


def conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[int],
    padding: list[int],
    dilation: list[int],
    groups: int,
) -> Tensor:
    return _for_rank("conv", x)(x, weight, bias, stride, padding, dilation, groups)


def conv_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: list[int],
    padding: list[int],
    output_padding: list[int],
    dilation: list[int],
    groups: int,
) -> Tensor:
    return _for_rank("conv_transpose", x)(x, weight, bias, stride, padding, output_padding, groups, dilation)


def max_pool(
    x: Tensor,
    kernel_size: list[int],
    stride: list[int] | None,
    padding: list[int],
    dilation: list[int],
    ceil_mode: bool,
) -> Tensor:
    return _for_rank("max_pool", x)(x, kernel_size, stride, padding, dilation, ceil_mode)


def avg_pool(
    x: Tensor,
    kernel_size: list[int],
    stride: list[int] | None,
    padding: list[int],
    ceil_mode: bool,
    count_include_pad: bool,
) -> Tensor:
    window = (kernel_size, stride or [], padding, ceil_mode, count_include_pad)
    if x.dim() == 5 and x.device.type == "cpu" and x.dtype in (torch.float16, torch.bfloat16):
        composed("avg_pool3d in f32")
        return functional.avg_pool3d(x.float(), *window).to(x.dtype)
    return _for_rank("avg_pool", x)(x, *window)
