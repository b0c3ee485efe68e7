"""The kernel for ops.yaml, in NumPy: conform run ops.yaml --backend python:backend.py

The function has the operator's name and its keywords. ValueError refuses a problem.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def gated_norm(x: Array, z: Array, weight: Array | None, eps: float) -> Array:
    if x.ndim == 0 or z.shape != x.shape or (weight is not None and weight.shape != x.shape[-1:]):
        raise ValueError("z must have the shape of x, and weight that of one row")
    if eps < 0:
        raise ValueError(f"eps is {eps}, below 0")
    n = x.shape[-1]
    wide, gate = x.astype(np.float32), z.astype(np.float32)
    with np.errstate(all="ignore"):
        squares = wide * wide
        mean_square = squares.sum(axis=-1, keepdims=True) / np.float32(n)
        y: Array = wide / np.sqrt(mean_square + np.float32(eps))
        if weight is not None:
            y = y * weight.astype(np.float32)
        y = y * gate / (1 + np.exp(-gate))
        return y.astype(x.dtype)
