"""What the faulty norms, activations, attention and gradients share: float64 maths, and wrong addressing."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conform import Context

Array = NDArray[Any]
Axes = int | tuple[int, ...]

CUBIC = 0.044715
GELU_SCALE = math.sqrt(2 / math.pi)
# The most scores that attention holds at once.
SCORES = 2**23

np.seterr(all="ignore")


def selector(options: Mapping[str, str], faults: Mapping[str, str]) -> Callable[[str], bool]:
    """Returns the test of whether a fault is the chosen one. A misspelt name must not pass for no fault."""

    def has(name: str) -> bool:
        if unknown := {name, options["fault"]} - {"", *faults}:
            raise NotImplementedError(f"there is no fault {unknown.pop()}")
        return options["fault"] == name

    return has


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("the call is invalid")


def require_axes(*tensors: tuple[Array | None, str]) -> None:
    """Each tensor comes with a letter for each axis. A letter has one size."""
    sizes: dict[str, int] = {}
    for tensor, letters in tensors:
        if tensor is not None:
            for letter, size in zip(letters, tensor.shape, strict=True):
                require(sizes.setdefault(letter, size) == size)


def require_vectors(x: Array, axis: int, *vectors: Array | None) -> None:
    require(-x.ndim <= axis < x.ndim and all(v is None or v.shape == (x.shape[axis],) for v in vectors))


def wide(x: Any) -> Array:
    return np.asarray(x).astype(np.float64)


def rounded(x: Any, dtype: Any) -> Array:
    exact = np.asarray(x, np.float64)
    if np.dtype(dtype).name != "bfloat16":
        return exact.astype(dtype)
    # ml_dtypes goes by way of f32. Rounding that step to odd makes the two roundings one.
    single = exact.astype(np.float32)
    bits = (single.view(np.uint32) - (abs(single) > abs(exact))) | (single != exact)
    return np.asarray(bits).view(np.float32).astype(dtype)


def through(x: Any, dtype: Any) -> Array:
    return wide(rounded(x, dtype))


def mean(x: Array, axes: Axes = -1) -> Array:
    total = x.sum(axes, keepdims=True)
    return np.asarray(total / max(x.size // max(total.size, 1), 1))


def standardised(x: Array, axes: Axes, eps: float) -> tuple[Array, Array]:
    """Also returns the reciprocal of the standard deviation."""
    centred = x - mean(x, axes)
    scale = (mean(centred * centred, axes) + eps) ** -0.5
    return centred * scale, scale


def one_pass_standardised(x: Array, axes: Axes, eps: float) -> tuple[Array, Array]:
    """With the variance as a difference of two f32 means."""
    centre = through(mean(x, axes), np.float32)
    scale = (through(mean(x * x, axes), np.float32) - through(centre**2, np.float32) + eps) ** -0.5
    return (x - centre) * scale, scale


def per_channel(vector: Array, x: Array) -> Array:
    return wide(vector).reshape(-1, *(1,) * (x.ndim - 2))


def grouped(x: Array, groups: int) -> Array:
    require(x.ndim >= 2 and groups > 0 and x.shape[1] % groups == 0)
    return x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)


def sigmoid(x: Array) -> Array:
    small = np.exp(-abs(x))
    return np.asarray(np.where(x < 0, small, 1) / (1 + small))


def normal_cdf(x: Array) -> Array:
    tails = map(math.erfc, np.ravel(-x * 0.5**0.5).tolist())
    return np.asarray(0.5 * np.fromiter(tails, np.float64, x.size).reshape(x.shape))


def gelu_argument(x: Array) -> Array:
    return np.asarray(GELU_SCALE * (x + CUBIC * x * x * x))


ACTIVATIONS: dict[str, Callable[[Array], Any]] = {
    "relu": lambda x: np.maximum(x, 0),
    "silu": lambda x: x * sigmoid(x),
    "gelu": lambda x: x * normal_cdf(x),
    "gelu_tanh": lambda x: x * sigmoid(2 * gelu_argument(x)),
    "gelu_quick": lambda x: x * sigmoid(1.702 * x),
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    "softplus": lambda x: np.logaddexp(x, 0),
}


def log_probabilities(x: Array, axis: int) -> Array:
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis, keepdims=True)))


def rotated(x: Array, positions: Array, cos: Array, sin: Array, style: str, sign: int = 1) -> Array:
    require_axes((x, "THD"), (positions, "T"), (cos, "PR"), (sin, "PR"))
    pairs = cos.shape[1]
    require(2 * pairs <= x.shape[2])
    first = np.arange(pairs) * (1 if style == "neox" else 2)
    second = first + (pairs if style == "neox" else 1)
    c, s = wide(cos[positions, None]), sign * wide(sin[positions, None])
    a, b, y = wide(x[..., first]), wide(x[..., second]), x.copy()
    y[..., first], y[..., second] = rounded(a * c - b * s, x.dtype), rounded(b * c + a * s, x.dtype)
    return y


def distances(queries: int, keys: int, causal: str, rows: slice = slice(None)) -> Array:
    """From each key forward to each query's position."""
    start = 0 if causal == "top_left" else keys - queries
    return np.asarray(np.arange(queries)[rows, None] + start - np.arange(keys))


def visible(distance: Array, causal: str, left: int, right: int) -> Array:
    nearest = 0 if causal != "none" else -right if right >= 0 else -np.inf
    return np.asarray((distance >= nearest) & (distance <= (left if left >= 0 else np.inf)))


def query_blocks(queries: int, scores_each: int) -> list[slice]:
    step = max(SCORES // max(scores_each, 1), 1)
    return [slice(start, start + step) for start in range(0, queries, step)]


def probabilities(scores: Array, seen: Array, sink: Any = -np.inf) -> tuple[Array, Array]:
    """Over the last axis, with zeros where no key is seen. Also returns the logarithm of the denominator."""
    scores = np.where(seen, scores, -np.inf)
    top = np.maximum(scores.max(-1, keepdims=True, initial=-np.inf), sink)
    top = np.where(np.isinf(top), 0, top)
    weights = np.exp(scores - top)
    total = weights.sum(-1, keepdims=True) + np.exp(sink - top)
    return np.where(seen.any(-1, keepdims=True), weights / total, 0), (top + np.log(total))[..., 0]


def strides_of(x: Array) -> list[int]:
    return [stride // x.itemsize for stride in x.strides]


def dense_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def channels_last_strides(shape: Sequence[int]) -> list[int]:
    batch, *space, channel = dense_strides([shape[0], *shape[2:], shape[1]])
    return [batch, channel, *space]


def has_strides(x: Array, strides: Sequence[int]) -> bool:
    pairs = zip(x.shape, strides_of(x), strides, strict=True)
    return x.size == 0 or all(size == 1 or mine == other for size, mine, other in pairs)


def is_channels_last(x: Array) -> bool:
    return x.ndim > 3 and not x.flags.c_contiguous and has_strides(x, channels_last_strides(x.shape))


def offsets(shape: Sequence[int], strides: Sequence[int]) -> Array:
    steps = (index * stride for index, stride in zip(np.indices(shape, sparse=True), strides, strict=True))
    return np.asarray(sum(steps, np.zeros(shape, np.int64)))


def addressed(ctx: Context, x: Array, where: Array) -> tuple[Array, Array, Array]:
    """x's allocation as elements, the indices in it of the offsets `where`, and which may be touched."""
    allocation = ctx.allocation(x)
    first, size = allocation.position_of(x), x.itemsize
    starts, stops = np.array(sorted((part.start, part.stop) for part in allocation.live)).T
    byte = first + where * size
    part = np.searchsorted(starts, byte, "right") - 1
    memory = allocation.memory[first % size :]
    elements = memory[: memory.size // size * size].view(x.dtype)
    return elements, byte // size, (part >= 0) & (byte + size <= stops[part])


def misread(ctx: Context, x: Array, strides: Sequence[int] | None = None, shift: int = 0) -> Array:
    """x as a kernel sees it that assumes `strides`, by default dense ones. Outside its memory is NaN."""
    strides = dense_strides(x.shape) if strides is None else strides
    if x.size == 0 or (has_strides(x, strides) and shift == 0):
        return x
    elements, index, is_inside = addressed(ctx, x, offsets(x.shape, strides) + shift)
    seen = np.full(x.shape, 0 if x.dtype.kind == "i" else np.nan, x.dtype)
    seen[is_inside] = elements[index[is_inside]]
    return seen


def unit_columns(ctx: Context, x: Array) -> Array:
    return misread(ctx, x, [*strides_of(x)[:-1], 1])


def read_with_int32(x: Array) -> Array:
    """An element whose offset does not fit is read from elsewhere, which NaN stands for."""
    if sum((size - 1) * stride for size, stride in zip(x.shape, strides_of(x), strict=True)) < 2**31:
        return x
    seen = x.copy()
    seen[offsets(x.shape, strides_of(x)) >= 2**31] = np.nan
    return seen
