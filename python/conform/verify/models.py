"""Loads KernelBench's files."""

import hashlib
from pathlib import Path
from types import ModuleType
from typing import Any

import torch

from conform.arguments import state_of
from conform.torch_device import BITS
from conform.worker.dtypes import parse_dtype


def member(module: ModuleType, name: str) -> Any:
    if not callable(getattr(module, name, None)):
        raise LookupError(f"{Path(str(module.__file__)).name} defines no {name}")
    return getattr(module, name)


def torch_dtype(name: str) -> torch.dtype | None:
    return getattr(torch, parse_dtype(name).long_name) if name else None


def build(kind: Any, arguments: Any, seed: int, dtype: str) -> Any:
    """Under one seed, two models that make their layers in the same order get the same weights."""
    torch.manual_seed(seed)
    model = kind(*arguments)
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"{kind.__name__} is not a torch.nn.Module")
    return model.to(torch_dtype(dtype)) if dtype else model


def describe_state(model: Any) -> dict[str, list[Any]]:
    """Each tensor's shape, dtype and a hash of its elements."""

    def digest(tensor: torch.Tensor) -> str:
        bits = tensor.detach().contiguous().view(BITS[tensor.element_size()]).cpu().numpy()
        return hashlib.sha1(bits.reshape(-1).data, usedforsecurity=False).hexdigest()

    return {name: [list(each.shape), str(each.dtype), digest(each)] for name, each in state_of(model).items()}
