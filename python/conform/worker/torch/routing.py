"""Selection, indexing, reductions and mixtures of experts. operators.py has the rules."""

from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.torch.composition import composed, into, is_aligned, loop_over, require
from conform.worker.torch.versions import HAS_S32_INDEX

_HAS_GROUPED_MM = hasattr(functional, "grouped_mm")


def topk(x: Tensor, k: int) -> tuple[Tensor, Tensor]:
    values, indices = torch.topk(x, k)
    return values, indices


def argmax(x: Tensor, dim: int) -> Tensor:
    return torch.argmax(x, dim)


def moe_gate(
    logits: Tensor, bias: Tensor | None, k: int, scoring: str, renormalize: bool
) -> tuple[Tensor, Tensor]:
    composed(f"{scoring}, topk and gather")
    require(logits.dim() == 2, "logits must be (tokens, experts)")
    require(bias is None or bias.shape == logits.shape[1:], "bias must have an element for each expert")
    require(scoring in ("softmax", "sigmoid"), f"{scoring} is not a way of scoring")
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
    scores = logits.softmax(1) if scoring == "softmax" else logits.sigmoid()
    ids = torch.topk(scores if bias is None else scores + bias, k, sorted=False).indices
    weights = scores.gather(1, ids)
    if renormalize:
        weights = weights / weights.sum(1, keepdim=True)
    return weights.float(), ids.int()


def _suits_grouped_mm(x: Tensor) -> bool:
    return x.numel() > 0 and is_aligned(x) and min(x.stride()[:-1]) >= x.size(-1)


def grouped_gemm(a: Tensor, b: Tensor, starts: Tensor) -> Tensor:
    # grouped_mm gives other ranks other meanings.
    require((a.dim(), b.dim(), starts.dim()) == (2, 3, 1), "a, b and starts must have ranks 2, 3 and 1")
    takes_groups = starts.dtype == torch.int32 and b.size(0) < 1024
    if _HAS_GROUPED_MM and takes_groups and _suits_grouped_mm(a) and _suits_grouped_mm(b):
        return functional.grouped_mm(a, b.mT, offs=starts[1:])
    composed("a matmul for each group")
    require(starts.size(0) == b.size(0) + 1, "starts must have one element more than there are groups")
    groups = enumerate(pairwise(loop_over(starts, "the groups")))
    return torch.cat([functional.linear(a[begin:end], b[group]) for group, (begin, end) in groups])


def moe(
    x: Tensor, w_up: Tensor, w_down: Tensor, weights: Tensor, ids: Tensor, out: Tensor | None = None
) -> Tensor:
    composed("two matmuls for each expert")
    require(x.dim() == ids.dim() == 2 and w_down.dim() == 3, "x, ids and w_down must have ranks 2, 2 and 3")
    experts, hidden, inner = w_down.shape
    require(w_up.shape == (experts, 2 * inner, hidden), "w_up does not fit w_down")
    require(x.shape == (ids.size(0), hidden), "x does not fit ids and w_down")
    require(weights.shape == ids.shape, "weights and ids differ in shape")
    total = torch.zeros(x.shape, dtype=torch.float32, device=x.device)
    for expert in sorted(set(loop_over(ids.flatten(), "the chosen experts"))):
        tokens, slots = torch.where(ids == expert)
        both = functional.linear(x[tokens].float(), w_up[expert].float())
        y = functional.linear(functional.silu(both[:, :inner]) * both[:, inner:], w_down[expert].float())
        total.index_add_(0, tokens, y * weights[tokens, slots, None])
    return total.to(x.dtype) if out is None else out.copy_(total)


def embedding(indices: Tensor, weight: Tensor) -> Tensor:
    return functional.embedding(indices, weight)


def _usable(index: Tensor) -> Tensor:
    if index.dtype == torch.int64 or HAS_S32_INDEX:
        return index
    composed("a cast of the index")
    return index.long()


def gather(x: Tensor, index: Tensor, dim: int) -> Tensor:
    if x.is_floating_point() and x.element_size() == 1:
        composed("gather of the bytes")
        return torch.gather(x.view(torch.uint8), dim, _usable(index)).view(x.dtype)
    return torch.gather(x, dim, _usable(index))


def scatter_add(x: Tensor, index: Tensor, src: Tensor, dim: int, out: Tensor | None = None) -> Tensor:
    return into(out, torch.scatter_add, x, dim, _usable(index), src)


def cumsum(x: Tensor, dim: int, out: Tensor | None = None) -> Tensor:
    return into(out, torch.cumsum, x, dim)


def sum(x: Tensor, dim: list[int] | None, keepdim: bool) -> Tensor:
    return torch.sum(x, dim, keepdim)


def mean(x: Tensor, dim: list[int] | None, keepdim: bool) -> Tensor:
    return torch.mean(x, dim, keepdim)


def max(x: Tensor, dim: list[int] | None, keepdim: bool) -> Tensor:
    return torch.amax(x, dim or [], keepdim)
