"""model_operators.yaml in PyTorch, in the case's dtype. The option `wrong` plants a fault in each."""

import itertools
from typing import Any

import torch
from tensors import on_tensors
from torch.nn import functional

OPTIONS = {"wrong": False}
ACTIVATIONS = {
    "relu": torch.relu,
    "silu": functional.silu,
    "gelu": functional.gelu,
    "gelu_tanh": lambda x: functional.gelu(x, approximate="tanh"),
    "gelu_quick": lambda x: x * torch.sigmoid(1.702 * x),
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "softplus": functional.softplus,
}


def either(right: Any, wrong: Any) -> Any:
    return wrong if OPTIONS["wrong"] else right


@on_tensors
def rms_norm(x: Any, weight: Any, eps: float, weight_offset: float) -> Any:
    return functional.rms_norm(x, x.shape[-1:], weight + either(weight_offset, 0), eps)


@on_tensors
def add_rms_norm(x: Any, residual: Any, weight: Any, eps: float) -> Any:
    return functional.rms_norm(either(x + residual, x), x.shape[-1:], weight, eps), x + residual


@on_tensors
def layer_norm(x: Any, weight: Any, bias: Any, eps: float) -> Any:
    unbiased = (1 - 1 / x.shape[-1]) ** 0.5
    return functional.layer_norm(x, x.shape[-1:], weight * either(1, unbiased), bias, eps)


@on_tensors
def group_norm(x: Any, weight: Any, bias: Any, groups: int, eps: float) -> Any:
    return functional.group_norm(x, either(groups, x.shape[1]), weight, bias, eps)


@on_tensors
def batch_norm(x: Any, weight: Any, bias: Any, running_mean: Any, running_var: Any, eps: float) -> Any:
    if OPTIONS["wrong"]:
        return functional.instance_norm(x, weight=weight, bias=bias, eps=eps)
    return functional.batch_norm(x, running_mean, running_var, weight, bias, running_mean is None, eps=eps)


@on_tensors
def activation(x: Any, kind: str) -> Any:
    return ACTIVATIONS[kind](either(x, x.clamp(-1.5, 6)))


@on_tensors
def act_and_mul(x: Any, kind: str) -> Any:
    gate, up = x.chunk(2, -1)[:: either(1, -1)]
    return ACTIVATIONS[kind](gate) * up


@on_tensors
def log_softmax(x: Any, dim: int) -> Any:
    return either(x.log_softmax(dim), x - x[..., :128].logsumexp(dim, keepdim=True))


@on_tensors
def cross_entropy(logits: Any, target: Any, ignore_index: int, smoothing: float) -> Any:
    target = either(target, target.clamp_min(0))
    return functional.cross_entropy(
        logits.float(), target, ignore_index=ignore_index, reduction="none", label_smoothing=smoothing
    )


@on_tensors
def rope(x: Any, positions: Any, cos: Any, sin: Any, style: str) -> Any:
    y, half = x.clone(), cos.shape[1]
    c, s = cos[positions.long()], sin[positions.long()] * either(1, -1)
    for i in range(half):
        a, b = (i, i + half) if style == "neox" else (2 * i, 2 * i + 1)
        y[..., a] = x[..., a] * c[:, i, None] - x[..., b] * s[:, i, None]
        y[..., b] = x[..., b] * c[:, i, None] + x[..., a] * s[:, i, None]
    return y


def attend_row(
    q: Any,
    k: Any,
    v: Any,
    position: int,
    left: int,
    right: int,
    softcap: float,
    slope: Any = 0,
    sink: Any = None,
) -> tuple[Any, Any]:
    """One query, as a fused kernel does it: scores in f32, and weights in the inputs' dtype."""
    first = max(position - left, 0) if left >= 0 else 0
    end = min(position + right + 1, len(k)) if right >= 0 else len(k)
    keys = torch.arange(first, max(first, end))
    scores = k[keys].float() @ q.float() / len(q) ** 0.5
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    scores = scores - slope * (position - keys).abs()
    lse = (scores if sink is None else torch.cat([scores, sink[None]])).logsumexp(0)
    return (scores - lse).exp().to(v.dtype).float() @ v[keys].float(), lse


@on_tensors
def attention(
    q: Any, k: Any, v: Any, alibi_slopes: Any, sinks: Any, window_left: int, window_right: int, softcap: float
) -> Any:
    out, lse = torch.empty(*q.shape[:3], v.shape[3], dtype=q.dtype), torch.empty(q.shape[:3])
    for n, h, i in itertools.product(*map(range, lse.shape)):
        g = h // (q.shape[1] // k.shape[1])
        position = i + k.shape[2] - q.shape[2] + either(0, 1)
        slope = 0 if alibi_slopes is None else alibi_slopes[h]
        sink = None if sinks is None else sinks[h]
        out[n, h, i], lse[n, h, i] = attend_row(
            q[n, h, i], k[n, g], v[n, g], position, window_left, window_right, either(softcap, 0), slope, sink
        )
    return out, lse


@on_tensors
def varlen_attention(
    q: Any, k: Any, v: Any, q_starts: Any, k_starts: Any, window_left: int, window_right: int, softcap: float
) -> Any:
    out = torch.empty(*q.shape[:2], v.shape[2], dtype=q.dtype)
    for b, h in itertools.product(range(len(q_starts) - 1), range(q.shape[1])):
        (begin, end), (first, last) = q_starts[b : b + 2].tolist(), k_starts[b : b + 2].tolist()
        keys = (slice(first, last), h // (q.shape[1] // k.shape[1]))
        for i in range(begin, end):
            position = either(i - end + last - first, i - begin)
            out[i, h] = attend_row(q[i, h], k[keys], v[keys], position, window_left, window_right, softcap)[0]
    return out


@on_tensors
def paged_attention(
    q: Any, k_cache: Any, v_cache: Any, block_table: Any, lengths: Any, window_left: int, softcap: float
) -> Any:
    out = torch.empty_like(q)
    for (b, length), h in itertools.product(enumerate(lengths.tolist()), range(q.shape[1])):
        pages = block_table[b, : -(-length // k_cache.shape[1])].long()
        g = either(h // (q.shape[1] // k_cache.shape[2]), h % k_cache.shape[2])
        k, v = (cache[pages, :, g].flatten(0, 1)[:length] for cache in (k_cache, v_cache))
        out[b, h] = attend_row(q[b, h], k, v, length - 1, window_left, -1, softcap)[0]
    return out


@on_tensors
def cache_write(k: Any, v: Any, k_cache: Any, v_cache: Any, slots: Any) -> None:
    for token, slot in enumerate(slots.tolist()):
        if either(slot >= 0, True):
            place = divmod(slot, k_cache.shape[1])
            k_cache[place], v_cache[place] = k[token], v[token]


@on_tensors
def merge_attention(out_a: Any, lse_a: Any, out_b: Any, lse_b: Any) -> Any:
    lse = torch.logaddexp(lse_a, lse_b)
    a, b = (
        (either(torch.exp, torch.exp2)(own - lse)[..., None] * out).nan_to_num(0)
        for out, own in ((out_a, lse_a), (out_b, lse_b))
    )
    return (a + b).to(out_a.dtype), lse


@on_tensors
def quantize(x: Any, block: int) -> Any:
    blocks = x.float().split(block, 1)
    scales = [each.abs().amax(1, keepdim=True) / 127 for each in blocks]
    codes = [(each / scale).nan_to_num(0) for each, scale in zip(blocks, scales, strict=True)]
    return either(torch.round, torch.floor)(torch.cat(codes, 1)).to(torch.int8), torch.cat(scales, 1)


@on_tensors
def dequantize(codes: Any, scale: Any, block: list[int], out_dtype: str) -> Any:
    spread = either(scale.repeat_interleave(block[1], 1), scale.repeat(1, block[1]))
    y = codes * spread.repeat_interleave(block[0], 0)[: codes.shape[0], : codes.shape[1]]
    return y.to({"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}[out_dtype])


@on_tensors
def scaled_mm(
    a: Any, b: Any, a_scale: Any, b_scale: Any, bias: Any, a_block: list[int], b_block: list[int]
) -> Any:
    rows, columns = torch.arange(len(a)) // a_block[0], torch.arange(len(b)) // b_block[0]
    y = torch.zeros(len(a), len(b))
    for i, (left, right) in enumerate(zip(a.split(a_block[1], 1), b.split(b_block[1], 1), strict=True)):
        y += (left.int() @ right.int().T) * a_scale[rows, i, None] * b_scale[columns, either(i, 0)]
    return (y + bias).to(bias.dtype)


@on_tensors
def int4_gemm(a: Any, packed: Any, scales: Any, zeros: Any, packing: str) -> Any:
    def unpacked(words: Any) -> Any:
        codes = torch.empty(len(words), 8 * words.shape[1])
        for nibble, column in enumerate(range(8) if packing == "gptq" else (0, 2, 4, 6, 1, 3, 5, 7)):
            codes[:, column::8] = (words >> 4 * nibble) & 15
        return codes

    codes = unpacked(packed.T).T if packing == "gptq" else unpacked(packed)
    zero = unpacked(zeros) + int(packing == either("gptq", "awq"))
    group = torch.arange(len(codes)) // (len(codes) // len(scales))
    return a @ ((codes - zero[group]).to(a.dtype) * scales[group])


@on_tensors
def topk_values(x: Any, k: int) -> Any:
    return either(x, x[..., :128]).topk(k).values


@on_tensors
def argmax(x: Any, dim: int) -> Any:
    return either(x, x[..., :6]).argmax(dim)


@on_tensors
def moe_gate(logits: Any, bias: Any, k: int, scoring: str, renormalize: bool) -> Any:
    scores = logits.float().softmax(1) if scoring == "softmax" else logits.float().sigmoid()
    steered, ids = (scores if bias is None else scores + bias).topk(k)
    weights = either(scores.gather(1, ids), steered)
    return weights / weights.sum(1, keepdim=True) if renormalize else weights, ids.flip(either((), 1)).int()


@on_tensors
def grouped_gemm(a: Any, b: Any, starts: Any) -> Any:
    groups = a.split(starts.diff().tolist())
    groups = either(groups, [rows for rows in groups if len(rows)])
    return torch.cat(
        [rows @ weights.T for rows, weights in zip(groups, either(b, b.roll(1, 0)), strict=False)]
    )


@on_tensors
def moe(x: Any, w_up: Any, w_down: Any, weights: Any, ids: Any) -> Any:
    y = torch.zeros(x.shape)
    for expert in range(len(w_up)):
        tokens, choices = torch.where(ids == expert)
        gate, up = (x[tokens] @ w_up[expert].T).chunk(2, 1)
        out = (functional.silu(gate) * up) @ w_down[expert].T
        y.index_add_(0, tokens, out * weights[tokens, either(choices, 0), None])
    return y.to(x.dtype)


@on_tensors
def embedding(ids: Any, table: Any) -> Any:
    return functional.embedding(either(ids, ids % 4), table)


@on_tensors
def gather(x: Any, index: Any) -> Any:
    return x.gather(1, either(index, index % 128))


@on_tensors
def scatter_add(x: Any, index: Any, source: Any) -> Any:
    return either(x.scatter_add(0, index, source), x + torch.zeros_like(x).scatter(0, index, source))


@on_tensors
def conv(x: Any, weight: Any, bias: Any, stride: int, padding: int, dilation: int, groups: int) -> Any:
    padded = functional.pad(x, [padding] * 4, either("constant", "replicate"))
    return functional.conv2d(padded, weight, bias, stride, 0, dilation, groups)


@on_tensors
def conv_transpose(x: Any, weight: Any, bias: Any, stride: int, padding: int, output_padding: int) -> Any:
    weight = either(weight, weight.flip(2, 3))
    # On the CPU, PyTorch would add up the taps in 16 bits.
    y = functional.conv_transpose2d(x.float(), weight.float(), bias.float(), stride, padding, output_padding)
    return y.to(x.dtype)


@on_tensors
def max_pool(x: Any, size: int, stride: int, padding: int) -> Any:
    with_zeros = functional.max_pool2d(functional.pad(x, [padding] * 4), size, stride)
    return either(functional.max_pool2d(x, size, stride, padding), with_zeros)


@on_tensors
def avg_pool(x: Any, size: int, stride: int, padding: int) -> Any:
    return functional.avg_pool2d(x, size, stride, padding, count_include_pad=either(True, False))
