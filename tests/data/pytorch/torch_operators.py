"""conform's operators in PyTorch, by its own function wherever it has one. Floats are float64."""

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right

INTEGER_TYPES = {"s8": torch.int8, "u8": torch.uint8, "s32": torch.int32}


def weight_norm(v, g, dim=0, g_rule="per_slice"):
    axis = -1 if dim == "all" else dim % v.dim()
    norm = torch.norm_except_dim(v, 2, axis)
    if g_rule == "broadcast":
        # PyTorch's unfused path. Its fused one would read g flat.
        return v * (g / norm)
    return torch._weight_norm(v, g.reshape(norm.shape), axis)


def shuffle_channels(x, groups):
    return functional.channel_shuffle(x.reshape(-1, *x.shape[-3:]), groups).reshape(x.shape)


def pixel_shuffle(x, factor, order="crd"):
    return functional.pixel_shuffle(shuffle_channels(x, factor**2) if order == "dcr" else x, factor)


def pixel_unshuffle(x, factor, order="crd"):
    y = functional.pixel_unshuffle(x, factor)
    return shuffle_channels(y, x.shape[-3]) if order == "dcr" else y


def matmul(a, b, broadcast="numpy", transpose_b=False):
    if broadcast == "group":
        b = b.repeat_interleave(a.shape[-3] // b.shape[-3], dim=-3)
    return torch.matmul(a, b.mT if transpose_b else b)


def attention(q, k, v, mask=None, scale=None, causal="none"):
    queries, keys = q.shape[-2], k.shape[-2]
    if mask is not None and causal != "none":
        # PyTorch takes a mask or a causal rule, but not both.
        kept = torch.ones(queries, keys, dtype=torch.bool).tril(0 if causal == "top_left" else keys - queries)
        mask, causal = torch.where(kept, mask, False if mask.dtype == torch.bool else -torch.inf), "none"
    if causal == "bottom_right":
        mask = causal_lower_right(queries, keys)
    with sdpa_kernel(SDPBackend.MATH):
        return functional.scaled_dot_product_attention(
            q, k, v, mask, is_causal=causal == "top_left", scale=scale, enable_gqa=True
        )


def int8_gemm(
    a, b, a_zero_point=None, b_zero_point=None, bias=None, scale=1.0, out_dtype="s32", out_zero_point=0
):
    def centred(x, zero_point):
        return x.long() if zero_point is None else x.long() - zero_point.long().reshape(-1, 1)

    total = functional.linear(centred(a, a_zero_point), centred(b, b_zero_point))
    accumulator = (total if bias is None else total + bias).to(torch.int32)
    if out_dtype == "s32":
        return accumulator
    scaled = accumulator.double() * scale
    if out_dtype not in INTEGER_TYPES:
        return scaled
    assert torch.equal(scaled.round(), scaled.float().round().double()), "two answers would be right"
    limits = torch.iinfo(INTEGER_TYPES[out_dtype])
    return (scaled.round() + out_zero_point).clamp(limits.min, limits.max).long()


def pack(x, layout):
    """The layouts that are a padding and a permutation. cublaslt_offsets.json covers the other two."""
    if layout in ("row", "col"):
        return (x if layout == "row" else x.T).flatten()
    if layout == "channels_last":
        return x.contiguous(memory_format=torch.channels_last).as_strided([x.numel()], [1])
    lanes = {"col32": 32, "vnni4": 4, "chw32": 32, "chw4": 4}[layout]
    padded = functional.pad(x.movedim(1, -1), (0, -x.shape[1] % lanes))
    return padded.unflatten(-1, (-1, lanes)).movedim(-2, 0 if x.dim() == 2 else 1).flatten()


def unpack(x, layout, shape):
    numbers = pack(torch.arange(1, torch.Size(shape).numel() + 1).reshape(shape), layout)
    return x[numbers > 0][numbers[numbers > 0].argsort()].reshape(shape)


OPERATORS = {
    "add": torch.add,
    "attention": attention,
    "cat": lambda *xs, dim=0: torch.cat(xs, dim),
    "div": torch.div,
    "expand": lambda x, shape: x.expand(shape),
    "gemm": lambda a, b, c, **factors: (torch.addmm if c.dim() == 2 else torch.baddbmm)(c, a, b, **factors),
    "matmul": matmul,
    "mul": torch.mul,
    "pack": pack,
    "permute": lambda x, dims: x.permute(dims),
    "pixel_shuffle": pixel_shuffle,
    "pixel_unshuffle": pixel_unshuffle,
    "reorder": lambda x, layout: x,
    "repeat_interleave": lambda x, repeats, dim: x.repeat_interleave(repeats, dim),
    "reshape": lambda x, shape: x.reshape(shape),
    "softmax": lambda x, dim=-1: torch.softmax(x, dim),
    "split": lambda x, dim=0, size=None, sizes=None: torch.split(x, size or sizes, dim),
    "unpack": unpack,
    "weight_norm": weight_norm,
    "where": torch.where,
}


def evaluate(op, inputs, attrs):
    """Returns the outputs as a list. `inputs` maps names to tensors, in signature order."""
    if op == "int8_gemm":
        # Its optional inputs go by name.
        return [int8_gemm(**inputs, **attrs)]
    outputs = OPERATORS[op](*inputs.values(), **attrs)
    return list(outputs) if isinstance(outputs, tuple) else [outputs]
