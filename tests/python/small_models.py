"""Models and faults for the tests of conform.check_model."""

from contextlib import contextmanager

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode

import conform
from conform.models.layers import running_layers


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(32))

    def forward(self, x):
        return x * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6).to(x.dtype) * self.weight


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv, self.out = Norm(), nn.Linear(32, 64), nn.Linear(32, 32)

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (8, 8)).transpose(1, 2).split([4, 2, 2], 1)
        k, v = k.repeat_interleave(2, 1), v.repeat_interleave(2, 1)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        return x + functional.silu(self.out(mixed.transpose(1, 2).flatten(2)))


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *args):
        return self.function(*args)


def decoder(device="cpu", dtype=torch.float32):
    model = nn.Sequential(nn.Embedding(50, 32), Block(), Block()).to(device, dtype)
    return model, torch.randint(50, (2, 9), device=device)


def around(function):
    """A model whose layer 1 calls it."""
    return nn.Sequential(nn.Linear(32, 32), Function(function), nn.Tanh()), torch.randn(5, 32)


def failure_of(*arguments, **options):
    with pytest.raises(conform.Failure) as caught:
        conform.check_model(*arguments, **options)
    return caught.value


@contextmanager
def faulty(model, layer, name, kernel):
    """A device on which one operator is wrong in one layer."""

    class Device(TorchDispatchMode):
        def __torch_dispatch__(self, op, _, args=(), kwargs=None):
            is_hit = running[-1] == layer and op.overloadpacket.__name__ == name
            return kernel(op, *args, **(kwargs or {})) if is_hit else op(*args, **(kwargs or {}))

    with running_layers(model) as running, Device():
        yield


def gate(x, slope=1.0):
    """As a Triton kernel does, it fills memory that PyTorch allocated."""
    y = torch.empty_like(x)
    y.numpy()[...] = x.numpy() * (1 + np.tanh(slope * x.numpy().astype(float) / 2)) / 2
    return y


def gate_in_place(x):
    x.numpy()[...] = x.numpy()[::-1]
    return x


def silu(x, *_):
    return x * x.sigmoid()
