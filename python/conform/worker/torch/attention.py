"""Attention, RoPE and the KV cache. operators.py has the rules."""

import torch
from torch import Tensor
from torch.nn import functional


def attention(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float | None, causal: str
) -> Tensor:
    queries, keys = q.size(-2), k.size(-2)
    # PyTorch takes a mask or a causal rule, but not both, and cannot trace causal_lower_right.
    if (mask is not None and causal != "none") or (
        causal == "bottom_right" and torch.compiler.is_compiling()
    ):
        kept = torch.ones(queries, keys, dtype=torch.bool, device=q.device)
        kept = kept.tril(0 if causal == "top_left" else keys - queries)
        mask = (
            kept
            if mask is None
            else torch.where(kept, mask, False if mask.dtype == torch.bool else -torch.inf)
        )
        causal = "none"
    if causal == "bottom_right":
        # Importing it takes seconds.
        from torch.nn.attention.bias import causal_lower_right

        mask = causal_lower_right(queries, keys)
    return functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=causal == "top_left", scale=scale, enable_gqa=q.size(1) != k.size(1)
    )
