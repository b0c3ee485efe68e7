"""The backend of run.json: wrong at one width, and without a kernel for another."""

import numpy as np


def softmax(x, dim=-1):
    if x.shape[-1] == 7:
        raise NotImplementedError("no kernel for this width")
    powers = np.exp(x.astype(np.float64))
    y = powers / powers.sum(dim, keepdims=True)
    return (y * (2 if x.shape[-1] == 6 else 1)).astype(x.dtype)


def add(a, b):
    return a + b
