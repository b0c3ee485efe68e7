"""Operators in terms of others: PyTorch's own table, and the few that it lacks."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch._decomp import decomposition_table

aten = torch.ops.aten


def convolution_backward(
    grad: torch.Tensor,
    x: torch.Tensor,
    weight: torch.Tensor,
    _: Any,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    __: Any,
    groups: int,
    wanted: Sequence[bool],
) -> tuple[torch.Tensor | None, ...]:
    axes = x.ndim - 2
    stride, padding, dilation = (list(each) * (axes // len(each)) for each in (stride, padding, dilation))
    # `small` is the convolution of `large`. A transposed one only exchanges their parts.
    large, small = (grad, x) if transposed else (x, grad)
    unread = [
        large.shape[2 + i]
        + 2 * padding[i]
        - 1
        - dilation[i] * (weight.shape[2 + i] - 1)
        - stride[i] * (small.shape[2 + i] - 1)
        for i in range(axes)
    ]

    def cut(tensor: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
        return tensor[(..., *map(slice, like.shape[2:]))]

    extra = [0] * axes if transposed else unread
    of_x = cut(
        aten.convolution(grad, weight, None, stride, padding, dilation, not transposed, extra, groups), x
    )
    # The batch becomes the channels that are summed over.
    images = large.unflatten(1, (groups, -1)).transpose(0, 2).flatten(1, 2)
    products = aten.convolution(
        images, small.transpose(0, 1), None, dilation, padding, stride, False, [0] * axes, groups
    )
    of_weight = cut(products, weight).transpose(0, 1)
    of_bias = grad.sum([0, *range(2, grad.ndim)])
    return tuple(
        each if is_wanted else None
        for each, is_wanted in zip((of_x, of_weight, of_bias), wanted, strict=True)
    )


def avg_pool_backward(
    grad: torch.Tensor,
    x: torch.Tensor,
    size: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool,
    counts_padding: bool,
    divisor: int | None,
) -> Any:
    if ceil_mode or divisor or (any(padding) and not counts_padding) or x.ndim != len(size) + 2:
        return NotImplemented
    weight = x.new_full((x.shape[1], 1, *size), 1 / torch.Size(size).numel())
    ones, wanted = [1] * len(size), [True, False, False]
    return convolution_backward(
        grad, x, weight, None, stride or size, padding, ones, False, None, x.shape[1], wanted
    )[0]


OWN: dict[Any, Callable[..., Any]] = {
    aten.convolution_backward.default: convolution_backward,
    aten.avg_pool2d_backward.default: avg_pool_backward,
    aten.avg_pool3d_backward.default: avg_pool_backward,
}


def decomposed(op: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    """NotImplemented if there is no way."""
    with torch.no_grad():
        return (OWN.get(op) or decomposition_table.get(op) or op.decompose)(*args, **kwargs)
