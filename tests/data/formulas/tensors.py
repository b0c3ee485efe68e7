"""Lets a backend's function take and give PyTorch tensors."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import torch


def to_torch(x: Any) -> Any:
    if not isinstance(x, np.ndarray):
        return x
    is_bf16 = x.dtype == ml_dtypes.bfloat16
    return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16) if is_bf16 else torch.from_numpy(x)


def to_numpy(y: Any) -> Any:
    return y.view(torch.int16).numpy().view(ml_dtypes.bfloat16) if y.dtype == torch.bfloat16 else y.numpy()


def on_tensors(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(**given: Any) -> Any:
        result = function(**{name: to_torch(x) for name, x in given.items()})
        if result is None:
            return None
        return [to_numpy(y) for y in (result if isinstance(result, tuple | list) else [result])]

    return call
