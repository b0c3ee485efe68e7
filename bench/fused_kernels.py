"""Checks Liger's Triton kernels and PyTorch's attention kernels, forward and backward.

    fused_kernels.py FOLDER [--part I/N]

FOLDER holds the package liger_kernel. It needs a GPU.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

import conform


class Problem(NamedTuple):
    name: str
    kernel: Any
    reference: Any
    shapes: list[tuple[int, ...]]
    overwrites: tuple[str | int, ...] = ()


def normed(x: Tensor) -> Tensor:
    return x.float() * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6)


def rotated(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    a, b = x.chunk(2, -1)
    return x * cos + torch.cat([-b, a], -1) * sin


def attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    scores = q.float() @ k.float().mT / q.shape[-1] ** 0.5
    hidden = torch.arange(k.shape[-2], device=q.device) > torch.arange(q.shape[-2], device=q.device)[:, None]
    return (scores.masked_fill(hidden, -torch.inf).softmax(-1) @ v.float()).to(q.dtype)


def fused_attention(kernel: Any, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    with sdpa_kernel(kernel):
        return functional.scaled_dot_product_attention(q, k, v, is_causal=True)


def problems(liger: Any, rows: int, n: int, dtype: torch.dtype) -> Iterator[Problem]:
    x, w, heads, grad = (rows, n), (n,), (2, 6, rows, 64), ("grad",)
    rms_norm = partial(liger.liger_rms_norm, eps=1e-6)
    yield Problem("rms_norm", rms_norm, lambda x, w: normed(x).to(dtype) * w, [x, w], grad)
    yield Problem("rms_norm, other rounding", rms_norm, lambda x, w: (normed(x) * w).to(dtype), [x, w], grad)
    gemma = partial(rms_norm, offset=1.0, casting_mode="gemma")
    yield Problem("gemma_norm", gemma, lambda x, w: (normed(x) * (1 + w.float())).to(dtype), [x, w], grad)
    added = partial(liger.liger_fused_add_rms_norm, eps=1e-6)
    yield Problem(
        "add_rms_norm", added, lambda x, r, w: (normed(x + r).to(dtype) * w, x + r), [x, x, w], grad
    )

    def layer_norm(x: Tensor, w: Tensor, b: Tensor) -> Tensor:
        return functional.layer_norm(x, (n,), w, b)

    yield Problem("layer_norm", partial(liger.liger_layer_norm, eps=1e-5), layer_norm, [x, w, w])
    yield Problem("layer_norm, torch", layer_norm, layer_norm, [x, w, w])
    groups = partial(liger.liger_group_norm, num_channels=6, num_groups=3, eps=1e-5)
    yield Problem(
        "group_norm",
        groups,
        lambda x, w, b: functional.group_norm(x, 3, w, b),
        [(rows // 8, 6, n), (6,), (6,)],
    )
    yield Problem("swiglu", liger.liger_swiglu, lambda a, b: functional.silu(a) * b, [x, x], (0, 1))
    yield Problem(
        "geglu", liger.liger_geglu, lambda a, b: functional.gelu(a, approximate="tanh") * b, [x, x], (0, 1)
    )
    yield Problem("softmax", liger.liger_softmax, lambda x: x.softmax(-1), [x])
    yield Problem(
        "dyt",
        liger.liger_dyt,
        lambda x, a, g, b: (g * torch.tanh(a * x.float()) + b).to(dtype),
        [x, (1,), w, w],
    )
    target = torch.randint(n, (rows,), device="cuda")
    for smoothing in (0.0, 0.1):
        loss = partial(liger.liger_cross_entropy, target=target, label_smoothing=smoothing)

        def cross_entropy(x: Tensor, smoothing: float = smoothing) -> Tensor:
            return functional.cross_entropy(x.float(), target, label_smoothing=smoothing).to(dtype)

        yield Problem(f"cross_entropy {smoothing}", loss, cross_entropy, [x], (0,))
    angles = torch.rand(1, rows, 32, device="cuda").repeat(1, 1, 2) * 6
    cos, sin = angles.cos().to(dtype), angles.sin().to(dtype)
    rope = partial(liger.liger_rope, cos=cos, sin=sin)
    yield Problem("rope", rope, lambda q, k: (rotated(q, cos, sin), rotated(k, cos, sin)), [heads, heads])
    for kernel in (SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION, SDPBackend.EFFICIENT_ATTENTION):
        if dtype != torch.float32 or kernel == SDPBackend.EFFICIENT_ATTENTION:
            yield Problem(kernel.name.lower(), partial(fused_attention, kernel), attention, [heads] * 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--part", default="1/1")
    options = parser.parse_args()
    part, parts = map(int, options.part.split("/"))
    sys.path.append(options.folder)
    from liger_kernel.transformers import functional as liger

    torch.manual_seed(2)
    every = [
        (rows, dtype, problem)
        for rows, n in ((72, 1000), (520, 4096))
        for dtype in (torch.float32, torch.float16, torch.bfloat16)
        for problem in problems(liger, rows, n, dtype)
    ]
    for number, (rows, dtype, (name, kernel, reference, shapes, overwrites)) in enumerate(every):
        if number % parts != part - 1:
            continue
        torch.manual_seed(number)
        inputs = [torch.randn(shape).to("cuda", dtype) for shape in shapes]
        try:
            result = conform.check(kernel, reference, *inputs, grad=True, overwrites=overwrites)
            outcome = (
                f"pass, error/bound {result.record['budget_used']:.2f}, sensitivity {result.sharpness:.2g}"
            )
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
        print(f"{name}, {dtype}, {rows} rows: {outcome}", flush=True)


if __name__ == "__main__":
    main()
