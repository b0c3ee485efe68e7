"""Tells a result of PyTorch's own kernel from one that the adapter put together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

_reasons: list[str] = []


def composed(reason: str) -> None:
    """For an operator's function to call if it uses several of PyTorch's operators in place of one."""
    if not torch.compiler.is_compiling():
        _reasons.append(reason)


def require(condition: bool, message: str) -> None:
    """A composition would broadcast where a kernel refuses, so it makes the checks of one."""
    if not condition:
        raise ValueError(message)


@contextmanager
def noting_compositions(note: Callable[[str], None]) -> Iterator[None]:
    _reasons.clear()
    yield
    note(f"composition: {', '.join(dict.fromkeys(_reasons))}" if _reasons else "native")
