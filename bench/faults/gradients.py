"""The gradients of all but the norms, with faults of the kinds that real kernels have had."""

import math

import numpy as np
from _layers import (
    ACTIVATIONS,
    CUBIC,
    GELU_SCALE,
    Array,
    distances,
    gelu_argument,
    log_probabilities,
    misread,
    normal_cdf,
    probabilities,
    query_blocks,
    read_with_int32,
    require,
    require_axes,
    rotated,
    rounded,
    selector,
    sigmoid,
    strides_of,
    through,
    visible,
    wide,
)

from conform import Context

OPERATORS = IN_PLACE = [
    "activation_backward",
    "act_and_mul_backward",
    "softmax_backward",
    "cross_entropy_backward",
    "rope_backward",
    "attention_backward",
]
DTYPES = ["f64", "s64"]
OPTIONS = {"fault": ""}
FAULTS = {
    "activation_backward/softplus_overflow": "softplus's slope is 0 once exp(x) overflows f32.",
    "activation_backward/sigmoid_overflow": "sigmoid's slope is NaN once exp(-x) overflows f32.",
    "activation_backward/relu_at_zero": "relu passes the gradient at 0.",
    "activation_backward/f16_square": "gelu_tanh squares f16 x in f16, which gives NaN from 256.",
    "act_and_mul_backward/dense_dy": "dy is taken to be dense.",
    "act_and_mul_backward/silu_overflow": "silu's slope is NaN once exp(-x) overflows f32.",
    "act_and_mul_backward/other_gelu": "gelu's gradient uses the slope of the tanh approximation.",
    "act_and_mul_backward/int32_offsets": "Offsets wrap at 2^31.",
    "softmax_backward/dense_y": "Unless the axis is the last, y is taken to be dense.",
    "softmax_backward/shared_alignment": "In dense rows of over 1,024, y is aligned by dy's offset.",
    "softmax_backward/transposed": "A dy with its last two axes swapped in memory is read as row-major.",
    "cross_entropy_backward/first_dloss": "Every row is scaled by dloss[0].",
    "cross_entropy_backward/dense_dloss": "dloss is taken to have stride 1, unlike the gradient of a sum.",
    "cross_entropy_backward/smooths_ignored": "An ignored row still gets the smoothing term's gradient.",
    "cross_entropy_backward/chunk_target": "Past 65,536 classes, the target is sought in every chunk.",
    "cross_entropy_backward/int32_offsets": "Offsets in the logits wrap at 2^31.",
    "rope_backward/interleaved_forward": "The interleaved style rotates forward.",
    "rope_backward/dense_dy": "dy is taken to be dense, though its heads may be outermost.",
    "rope_backward/head_groups": "Heads go in fours, and past four those left over are not rotated.",
    "attention_backward/padding_keys": "In f16, dq is NaN if Sk is ragged and a row's lse is below -11.",
    "attention_backward/dense_dout": "dout is read with the strides of a dense output.",
    "attention_backward/value_dim": "dq uses only the first D columns of v and dout.",
    "attention_backward/no_queries": "With no queries and D = 256, dk and dv are not zeroed.",
    "attention_backward/empty_rows": "A query that sees no key has an lse of -inf, which makes NaN.",
    "attention_backward/softcap_slope": "With a window, the cap's slope is left out.",
}
has = selector(OPTIONS, FAULTS)


def times_slope(dy: Array, x: Array, kind: str) -> Array:
    if kind == "relu":
        return np.where(x > 0, dy, 0)
    if kind == "gelu":
        slope = normal_cdf(x) + x * np.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)
    elif kind == "gelu_tanh":
        z = 2 * gelu_argument(x)
        slope = sigmoid(z) * (1 + x * sigmoid(-z) * 2 * GELU_SCALE * (1 + 3 * CUBIC * x * x))
    elif kind in ("silu", "gelu_quick"):
        z = x if kind == "silu" else 1.702 * x
        slope = sigmoid(z) * (1 + z * sigmoid(-z))
    elif kind == "tanh":
        slope = np.cosh(x) ** -2
    else:
        slope = sigmoid(x) * (sigmoid(-x) if kind == "sigmoid" else 1)
    return np.asarray(dy * slope)


def exp_overflows(x: Array, dtype: type = np.float32) -> Array:
    return np.asarray(np.isinf(through(np.exp(x), dtype)))


def activation_backward(dy: Array, x: Array, kind: str) -> Array:
    require(dy.shape == x.shape)
    values = wide(x)
    dx = times_slope(wide(dy), values, kind)
    if has("activation_backward/softplus_overflow") and kind == "softplus":
        dx = np.where(exp_overflows(values), 0, dx)
    if has("activation_backward/sigmoid_overflow") and kind == "sigmoid":
        dx = np.where(exp_overflows(-values), np.nan, dx)
    if has("activation_backward/relu_at_zero") and kind == "relu":
        dx = np.where(values == 0, wide(dy), dx)
    if has("activation_backward/f16_square") and kind == "gelu_tanh" and x.dtype == np.float16:
        dx = np.where(np.isinf(x * x), np.nan, dx)
    return rounded(dx, x.dtype)


def act_and_mul_backward(dy: Array, x: Array, kind: str, ctx: Context) -> Array:
    require(dy.ndim > 0 and x.shape == (*dy.shape[:-1], 2 * dy.shape[-1]))
    if has("act_and_mul_backward/dense_dy"):
        dy = misread(ctx, dy)
    if has("act_and_mul_backward/int32_offsets"):
        dy, x = read_with_int32(dy), read_with_int32(x)
    gate, up = np.split(wide(x), 2, -1)
    is_swapped = has("act_and_mul_backward/other_gelu") and kind == "gelu"
    dgate = times_slope(wide(dy) * up, gate, "gelu_tanh" if is_swapped else kind)
    if has("act_and_mul_backward/silu_overflow") and kind == "silu":
        dgate[exp_overflows(-gate)] = np.nan
    return rounded(np.concatenate([dgate, wide(dy) * ACTIVATIONS[kind](gate)], -1), x.dtype)


def softmax_backward(dy: Array, y: Array, dim: int, ctx: Context) -> Array:
    require(dy.shape == y.shape and -y.ndim <= dim < y.ndim)
    is_last = dim % y.ndim == y.ndim - 1
    if has("softmax_backward/dense_y") and not is_last:
        y = misread(ctx, y)
    is_dense = y.flags.c_contiguous and dy.flags.c_contiguous
    if has("softmax_backward/shared_alignment") and is_last and is_dense and y.shape[-1] > 1024:
        y = misread(ctx, y, shift=(dy.ctypes.data % 16 - y.ctypes.data % 16) // y.itemsize)
    if has("softmax_backward/transposed") and y.ndim > 1 and dy.swapaxes(-1, -2).flags.c_contiguous:
        dy = misread(ctx, dy)
    products = wide(dy) * wide(y)
    return rounded(products - wide(y) * products.sum(dim, keepdims=True), y.dtype)


def cross_entropy_backward(
    dloss: Array, logits: Array, target: Array, ignore_index: int, smoothing: float, ctx: Context
) -> Array:
    require_axes((dloss, "T"), (logits, "TV"), (target, "T"))
    require(smoothing <= 1)
    if has("cross_entropy_backward/first_dloss"):
        dloss = dloss[:1]
    if has("cross_entropy_backward/dense_dloss"):
        dloss = misread(ctx, dloss)
    if has("cross_entropy_backward/int32_offsets"):
        logits = read_with_int32(logits)
    columns = np.arange(logits.shape[1])
    is_target = (columns % 65_536 if has("cross_entropy_backward/chunk_target") else columns) == target[
        :, None
    ]
    p, factor = np.exp(log_probabilities(wide(logits), 1)), wide(dloss)[:, None]
    d = (p - (1 - smoothing) * is_target - smoothing / len(columns)) * factor
    is_smoothed = has("cross_entropy_backward/smooths_ignored") and smoothing > 0
    ignored = smoothing * (p - 1 / len(columns)) * factor if is_smoothed else 0
    return rounded(np.where((target != ignore_index)[:, None], d, ignored), logits.dtype)


def rope_backward(dy: Array, positions: Array, cos: Array, sin: Array, style: str, ctx: Context) -> Array:
    if has("rope_backward/dense_dy"):
        dy = misread(ctx, dy)
    is_forward = has("rope_backward/interleaved_forward") and style == "interleaved"
    dx = rotated(dy, positions, cos, sin, style, 1 if is_forward else -1)
    if has("rope_backward/head_groups"):
        done = max(dy.shape[1] // 4, 1) * 4
        dx[:, done:] = dy[:, done:]
    return dx


def attention_backward(
    dout: Array,
    q: Array,
    k: Array,
    v: Array,
    scale: float | None,
    causal: str,
    window_left: int,
    window_right: int,
    softcap: float,
    ctx: Context,
) -> list[Array]:
    require_axes((dout, "NHQV"), (q, "NHQD"), (k, "NGKD"), (v, "NGKV"))
    (batch, heads, queries, dim), (_, groups, keys, value_dim) = q.shape, v.shape
    require(heads % groups == 0)
    if has("attention_backward/dense_dout") and strides_of(dout)[3] == 1:
        dout = misread(ctx, dout)
    factor, dtype = dim**-0.5 if scale is None else scale, q.dtype
    shared = (batch, groups, heads // groups, queries)
    q, dout = wide(q).reshape(*shared, dim), wide(dout).reshape(*shared, value_dim)
    k, v = wide(k)[:, :, None], wide(v)[:, :, None]
    dq, dk, dv = np.zeros(q.shape), np.zeros(k.shape), np.zeros(v.shape)
    for rows in query_blocks(queries, batch * heads * keys):
        seen = visible(distances(queries, keys, causal, rows), causal, window_left, window_right)
        upstream = dout[..., rows, :]
        scores = q[..., rows, :] @ k.swapaxes(3, 4) * factor
        p, lse = probabilities(softcap * np.tanh(scores / softcap) if softcap else scores, seen)
        if has("attention_backward/empty_rows"):
            p[..., ~seen.any(1), :] = np.nan
        is_flat = has("attention_backward/softcap_slope") and max(window_left, window_right) >= 0
        slope = factor * (np.cosh(scores / softcap) ** -2 if softcap and not is_flat else 1)
        dp = upstream @ v.swapaxes(3, 4)
        total = (p * dp).sum(-1, keepdims=True)
        ds = p * (dp - total) * slope
        dk += (ds.swapaxes(3, 4) @ q[..., rows, :]).sum(2, keepdims=True)
        dv += (p.swapaxes(3, 4) @ upstream).sum(2, keepdims=True)
        if has("attention_backward/value_dim"):
            ds = p * (upstream[..., :dim] @ v[..., :dim].swapaxes(3, 4) - total) * slope
        dq[..., rows, :] = ds @ k
        if has("attention_backward/padding_keys") and dtype == np.float16 and keys % 128:
            dq[..., rows, :][exp_overflows(-lse, np.float16) & seen.any(1)] = np.nan
    if has("attention_backward/no_queries") and queries == 0 and dim == 256:
        dk[...] = dv[...] = np.nan
    return [
        rounded(each, dtype) for each in (dq.reshape(batch, heads, queries, dim), dk[:, :, 0], dv[:, :, 0])
    ]
