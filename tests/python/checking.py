"""What the tests of conform.check share: an RMSNorm, right and wrong, and its inputs."""

import pytest
import torch

import conform

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def reference(x, w):
    return x * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6).to(x.dtype) * w


def rms_norm(x, w, eps=1e-6):
    return (x.float() * torch.rsqrt(x.float().square().mean(-1, keepdim=True) + eps) * w).to(x.dtype)


def wrong_eps(x, w):
    return rms_norm(x, w, 1e-5)


def tensors(device="cpu", dtype=torch.float32, rows=8):
    return torch.randn(rows, 100, device=device).to(dtype), torch.randn(100, device=device).to(dtype)


def failure_of(*arguments, **options):
    with pytest.raises(conform.Failure) as caught:
        conform.check(*arguments, **options)
    return caught.value


def skips_tail(x, w):
    y = x.new_empty(x.shape)
    y[:, :96] = rms_norm(x, w)[:, :96]
    return y
