"""For the operators' functions that put several of PyTorch's calls together."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from conform.worker import program
from conform.worker.torch.versions import is_compiling


def composed(reason: str) -> None:
    """For an operator's function to call if it uses several of PyTorch's operators in place of one."""
    if not is_compiling():
        program.composed(reason)


def require(condition: bool, message: str) -> None:
    """A composition would broadcast where a kernel refuses, so it makes the checks of one."""
    if not condition:
        raise ValueError(message)


def is_aligned(x: Tensor) -> bool:
    """Whether its rows are dense and start on multiples of 16 bytes, as many of PyTorch's kernels ask."""
    starts = (x.storage_offset(), *x.stride()[:-1])
    return x.stride(-1) == 1 and all(start * x.element_size() % 16 == 0 for start in starts)


def into(out: Tensor | None, function: Callable[..., Tensor], *arguments: Any) -> Tensor:
    """torch.compile cannot trace a strided `out`. It turns any work in place into such a copy."""
    if out is None:
        return function(*arguments)
    if is_compiling():
        return out.copy_(function(*arguments))
    return function(*arguments, out=out)


def loop_over(values: Tensor, what: str) -> list[int]:
    """The values, for a Python loop that they steer."""
    if is_compiling():
        raise NotImplementedError(f"PyTorch has no kernel for this, and a loop over {what} is not one graph")
    return list(values.tolist())


def gradients(forward: Callable[..., Any], dy: Any, *inputs: Tensor) -> tuple[Tensor, ...]:
    if is_compiling():
        # It cannot trace autograd.grad. With create_graph, PyTorch would leave its fused backward kernels.
        return tuple(torch.func.vjp(forward, *inputs)[1](dy, create_graph=False))
    leaves = [each.detach().requires_grad_() for each in inputs]
    return tuple(torch.autograd.grad(forward(*leaves), leaves, dy, materialize_grads=True))
