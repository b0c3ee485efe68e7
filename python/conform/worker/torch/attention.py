"""Attention, its gradients and the joining of its parts. operators.py has the rules."""

import math
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.torch.composition import composed, gradients, is_aligned, loop_over, require
from conform.worker.torch.versions import HAS_ATTENTION_MODULE, HAS_FLASH_WINDOWS, HAS_GQA, is_compiling


def _grouped(q: Tensor, k: Tensor, v: Tensor) -> tuple[Tensor, Tensor, dict[str, bool]]:
    """k, v and the keywords with which SDPA takes fewer KV heads than query heads."""
    heads, groups = q.size(1), k.size(1)
    if heads != groups and HAS_GQA:
        return k, v, {"enable_gqa": True}
    if 0 < groups < heads and heads % groups == 0:
        composed("repeat_interleave and SDPA")
        k, v = (each.repeat_interleave(heads // groups, 1) for each in (k, v))
    return k, v, {}


def _sdpa(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float | None, causal: str) -> Tensor:
    queries, keys = q.size(-2), k.size(-2)
    # PyTorch takes a mask or a causal rule, but not both, and cannot trace causal_lower_right.
    lacks_rule = causal == "bottom_right" and (is_compiling() or not HAS_ATTENTION_MODULE)
    if (mask is not None and causal != "none") or lacks_rule:
        kept = torch.ones(queries, keys, dtype=torch.bool, device=q.device)
        mask = _hiding(mask, kept.tril(0 if causal == "top_left" else keys - queries))
        causal = "none"
    if causal == "bottom_right":
        # Importing it takes seconds.
        from torch.nn.attention.bias import causal_lower_right

        mask = causal_lower_right(queries, keys)
    k, v, gqa = _grouped(q, k, v)
    return functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=causal == "top_left", scale=scale, **gqa
    )


def _hiding(mask: Tensor | None, kept: Tensor) -> Tensor:
    if mask is None:
        return kept
    return torch.where(kept, mask, False if mask.dtype == torch.bool else -torch.inf)


def _added(mask: Tensor) -> Tensor:
    return torch.where(mask, 0.0, -torch.inf) if mask.dtype == torch.bool else mask


def _position_mask(
    q: Tensor, k: Tensor, mask: Tensor | None, slopes: Tensor | None, causal: str, left: int, right: int
) -> Tensor:
    """The mask with the causal rule, the window and ALiBi in it."""
    queries, keys = q.size(-2), k.size(-2)
    first = 0 if causal == "top_left" else keys - queries
    positions = torch.arange(first, first + queries, device=q.device)
    ahead = torch.arange(keys, device=q.device) - positions[:, None]
    kept = torch.ones_like(ahead, dtype=torch.bool)
    if left >= 0:
        kept = kept & (ahead >= -left)
    if right >= 0 or causal != "none":
        kept = kept & (ahead <= (right if causal == "none" else 0))
    mask = _hiding(mask, kept)
    if slopes is None:
        return mask
    require(slopes.shape == q.shape[1:2], "alibi_slopes needs one element for each query head")
    wide = torch.promote_types(q.dtype, torch.float32)
    return (_added(mask) - slopes.to(wide)[:, None, None] * ahead.abs())[(None,) * (mask.dim() < 4)]


def _check(q: Tensor, k: Tensor, v: Tensor) -> None:
    """Of (N, H, S, D) tensors."""
    require(q.dim() == k.dim() == v.dim() == 4, "q, k or v has the wrong rank")
    require(k.shape[:3] == v.shape[:3], "k and v differ in more than their head dim")
    require(q.size(0) == k.size(0) and q.size(3) == k.size(3), "q and k differ in batch or head dim")
    require(q.size(1) % k.size(1) == 0, "the query heads are not a multiple of the KV heads")


def _unfused(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor, scale: float | None, softcap: float, sinks: Tensor | None
) -> tuple[Tensor, Tensor]:
    """The output and the lse, for what SDPA lacks."""
    _check(q, k, v)
    wide = torch.promote_types(q.dtype, torch.float32)
    k, v = (each.to(wide).repeat_interleave(q.size(1) // k.size(1), 1) for each in (k, v))
    scores = q.to(wide) @ k.mT * (1 / math.sqrt(q.size(3)) if scale is None else scale)
    if softcap:
        scores = torch.tanh(scores / softcap) * softcap
    scores = scores + _added(mask).expand_as(scores)
    if sinks is not None:
        require(sinks.shape == q.shape[1:2], "sinks needs one element for each query head")
        scores = torch.cat([scores, sinks.to(wide)[:, None, None].expand(*q.shape[:3], 1)], -1)
    is_empty = scores.isneginf().all(-1, keepdim=True)
    weights = scores.masked_fill(is_empty, 0).softmax(-1).masked_fill(is_empty, 0)
    return (weights[..., : k.size(2)] @ v).to(q.dtype), scores.logsumexp(-1).float()


def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None,
    scale: float | None,
    causal: str,
    alibi_slopes: Tensor | None = None,
    sinks: Tensor | None = None,
    window_left: int = -1,
    window_right: int = -1,
    softcap: float = 0.0,
    lse: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    is_fused = sinks is None and not softcap and not lse
    if is_fused and alibi_slopes is None and window_left < 0 and window_right < 0:
        return _sdpa(q, k, v, mask, scale, causal)
    mask = _position_mask(q, k, mask, alibi_slopes, causal, window_left, window_right)
    if is_fused:
        return _sdpa(q, k, v, mask if mask.dtype == torch.bool else mask.to(q.dtype), scale, "none")
    composed("matmul and softmax")
    both = _unfused(q, k, v, mask, scale, softcap, sinks)
    return both if lse else both[0]


def attention_backward(
    dout: Tensor,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    scale: float | None,
    causal: str,
    window_left: int,
    window_right: int,
    softcap: float,
) -> tuple[Tensor, ...]:
    rest = (None, scale, causal, None, None, window_left, window_right, softcap)
    return gradients(lambda q, k, v: attention(q, k, v, *rest), dout, q, k, v)


def _fits_flash(q: Tensor, k: Tensor, v: Tensor) -> bool:
    """Whether PyTorch's kernel for packed sequences has this form. It loads 16 bytes at a time."""
    return (
        q.is_cuda
        and HAS_FLASH_WINDOWS
        and q.dtype in (torch.float16, torch.bfloat16)
        and q.size(-1) == v.size(-1) <= 256
        and all(each.numel() > 0 and each.size(-1) % 8 == 0 and is_aligned(each) for each in (q, k, v))
    )


def varlen_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    q_starts: Tensor,
    k_starts: Tensor,
    scale: float | None,
    causal: str,
    window_left: int,
    window_right: int,
    softcap: float,
    lse: bool,
) -> Tensor | tuple[Tensor, Tensor]:
    if not softcap and not lse and causal != "top_left" and _fits_flash(q, k, v):
        starts = [each.int().contiguous() for each in (q_starts, k_starts)]
        # A compiled graph cannot read the lengths, but the totals bound them.
        is_traced = is_compiling()
        longest = [len(q), len(k)] if is_traced else [int(each.diff().max()) for each in starts]
        window = {"window_size_left": window_left, "window_size_right": window_right}
        flash: tuple[Tensor, ...] = torch.ops.aten._flash_attention_forward(
            q, k, v, *starts, *longest, 0.0, causal != "none", False, scale=scale, **window
        )
        return flash[0]
    composed("matmul and softmax for each sequence")
    require(q_starts.dim() == 1 and q_starts.shape == k_starts.shape, "q_starts and k_starts differ in shape")
    q, k, v = (each.transpose(0, 1)[None] for each in (q, k, v))
    _check(q, k, v)
    parts = []
    spans = (pairwise(loop_over(each, "the sequences")) for each in (q_starts, k_starts))
    for rows, keys in zip(*spans, strict=True):
        own_q, own_k, own_v = q[:, :, slice(*rows)], k[:, :, slice(*keys)], v[:, :, slice(*keys)]
        mask = _position_mask(own_q, own_k, None, None, causal, window_left, window_right)
        parts.append(_unfused(own_q, own_k, own_v, mask, scale, softcap, None))
    out, sums = (torch.cat(each, 2)[0].transpose(0, 1) for each in zip(*parts, strict=True))
    return (out, sums) if lse else out


def paged_attention(
    q: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    block_table: Tensor,
    lengths: Tensor,
    k_scale: Tensor | None,
    v_scale: Tensor | None,
    scale: float | None,
    window_left: int,
    softcap: float,
) -> Tensor:
    composed("gathered pages, matmul and softmax")
    require(k_cache.dim() == 4 and k_cache.shape == v_cache.shape, "the caches must have one shape of rank 4")
    require(q.dim() == 3 and block_table.dim() == 2, "q or block_table has the wrong rank")
    require(q.shape[:1] == block_table.shape[:1] == lengths.shape, "the numbers of sequences differ")
    require(all(each is None or each.dim() == 0 for each in (k_scale, v_scale)), "a scale is not a scalar")
    pages, page = k_cache.shape[:2]
    behind = lengths[:, None] - 1 - torch.arange(block_table.size(1) * page, device=q.device)
    kept = (behind >= 0) & (behind <= window_left) if window_left >= 0 else behind >= 0

    def gathered(cache: Tensor, factor: Tensor | None) -> Tensor:
        # Unused entries of the table may be anything, and unused slots NaN.
        rows = cache.to(torch.promote_types(q.dtype, torch.float32))[block_table.clamp(0, pages - 1).long()]
        rows = rows.flatten(1, 2).masked_fill(~kept[:, :, None, None], 0).transpose(1, 2)
        return rows if factor is None else rows * factor

    k, v = gathered(k_cache, k_scale), gathered(v_cache, v_scale)
    return _unfused(q[:, :, None], k, v, kept[:, None, None], scale, softcap, None)[0][:, :, 0]


def merge_attention(
    out_a: Tensor, lse_a: Tensor, out_b: Tensor, lse_b: Tensor, out: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    composed("logaddexp and a weighted sum")
    require(out_a.dim() == 3 and out_a.shape == out_b.shape, "the outputs must have one shape of rank 3")
    require(lse_a.shape == lse_b.shape == out_a.shape[:2], "each lse needs one element for each row")
    wide = torch.promote_types(out_a.dtype, torch.float32)

    def share(part: Tensor, own: Tensor, other: Tensor) -> Tensor:
        weighted = torch.sigmoid(own.to(wide) - other)[..., None] * part
        return weighted.masked_fill(own.isneginf()[..., None], 0)

    merged = (share(out_a, lse_a, lse_b) + share(out_b, lse_b, lse_a)).to(out_a.dtype)
    return merged if out is None else out.copy_(merged), torch.logaddexp(lse_a, lse_b)
