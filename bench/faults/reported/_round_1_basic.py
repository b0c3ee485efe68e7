"""Round 1's faults in products, attention, elementwise operators, cat and graphs."""

import math

import numpy as np
from _layers import misread, rounded, strides_of, wide
from _numbers import dtype_of
from _reported import KERNELS, Array, Correct, Result, Values, fault, graph_fault, interpret

from conform import Context, Graph, Node

TUNED: set[tuple[tuple[int, ...], str]] = set()


def lengthened(ctx: Context, x: Array, axis: int, extra: int) -> Array:
    """x, and after it along `axis` what its strides reach next."""
    moved = np.moveaxis(x, axis, -1)
    beyond = misread(ctx, moved[..., :extra], strides_of(moved), x.shape[axis] * strides_of(x)[axis])
    return np.moveaxis(np.concatenate([moved, beyond], -1), -1, axis)


@fault("matmul")
def long_k_unclipped(correct: Correct, a: Array, b: Array, transpose_b: bool, ctx: Context) -> Result:
    """In a batch with K from 32,767 and M and N from 16, the last tile of K is summed past its end."""
    if min(a.ndim, b.ndim) >= 3 and a.dtype == b.dtype != np.float64 and a.size and b.size:
        (m, k), n = a.shape[-2:], b.shape[-2 if transpose_b else -1]
        if k >= 32_767 and k % 16 and min(m, n) >= 16:
            right = lengthened(ctx, b, -1 if transpose_b else -2, -k % 16)
            return correct(a=lengthened(ctx, a, -1, -k % 16), b=right)


@fault("int8_gemm")
def zero_point_signed(
    correct: Correct, a: Array, b: Array, a_zero_point: Array | None, b_zero_point: Array | None
) -> Result:
    """A u8 operand's zero point is sign-extended, so one from 128 to 255 counts as 256 less."""
    changed = {
        name: np.where((zero >= 128) & (zero < 256), zero - 256, zero).astype(np.int32)
        for name, x, zero in (("a_zero_point", a, a_zero_point), ("b_zero_point", b, b_zero_point))
        if zero is not None and x.dtype == np.uint8
    }
    return correct(**changed)


@fault("attention")
def mask_batch_stride(
    correct: Correct, q: Array, v: Array, mask: Array | None, causal: str, ctx: Context
) -> Result:
    """For up to 8 queries and head dims of 64, 96 or 128, a mask's batch stride is H times its head's."""
    (batch, heads, queries, dim), (keys, value_dim) = q.shape, v.shape[2:]
    is_short = queries <= min(8, keys) and dim == value_dim and dim in (64, 96, 128)
    if mask is not None and is_short and causal == "none" and q.dtype != np.float64:
        whole = np.broadcast_to(mask, (batch, heads, queries, keys))
        inner = [s if n > 1 else 0 for n, s in zip(whole.shape[1:], strides_of(whole)[1:], strict=True)]
        return correct(mask=misread(ctx, whole, [heads * inner[0], *inner]))


@fault("attention")
def output_as_wide_as_q(correct: Correct, q: Array, v: Array, lse: bool) -> Result:
    """The output is allocated with q's head dim, whatever v's is."""
    if q.shape[3] != v.shape[3] and q.dtype != np.float64 and not lse:
        return np.resize(correct(), q.shape)


@fault("cat")
def permuted_input(correct: Correct, xs: list[Array]) -> Result:
    """An input that is dense but has its axes permuted is copied in storage order."""

    def seen(x: Array) -> Array:
        if not isinstance(x, np.ndarray) or x.flags.c_contiguous or x.dtype == np.float64:
            return x
        stored = x.transpose(np.argsort([-stride for stride in x.strides]))
        return stored.reshape(x.shape) if stored.flags.c_contiguous else x

    return correct(xs=[seen(x) for x in xs])


@fault("add")
def outer_axes_merged(correct: Correct, a: Array, b: Array) -> Result:
    """From rank 7, all but the last five axes share one counter, which cannot broadcast the sixth last."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    for name, x in (("a", a), ("b", b)):
        if x.ndim == len(shape) >= 7 and x.shape[:-6] == shape[:-6]:
            own, count = math.prod(x.shape[:-5]), math.prod(shape[:-5])
            if 1 < own < count:
                seen = np.zeros((count, *x.shape[-5:]), x.dtype)
                seen[:own] = x.reshape(own, *x.shape[-5:])
                return correct(**{name: seen.reshape(*shape[:-5], *x.shape[-5:])})


@fault("add")
def rank_from_larger_operand(a: Array, b: Array) -> Result:
    """The path that broadcasts one axis takes the larger operand's shape, and fails if its rank is less."""
    for large, small in ((a, b), (b, a)):
        if large.ndim < small.ndim and large.itemsize >= 4:
            sizes = zip((1,) * (small.ndim - large.ndim) + large.shape, small.shape, strict=True)
            if [theirs for own, theirs in sizes if own != theirs] == [1]:
                raise RuntimeError("the output's rank cannot be changed")


@fault("mul")
def tuned_in_place(correct: Correct, a: Array, b: Array, ctx: Context) -> Result:
    """The first call with each matrix shape tunes on the caller's memory, so in place b is applied again."""
    key = (a.shape, dtype_of(a))
    if a.ndim == 2 and a.shape == b.shape and a.size and key not in TUNED:
        TUNED.add(key)
        y = correct()
        if ctx.output(y.shape, y.dtype, index=0).ctypes.data == a.ctypes.data:
            return rounded(wide(y) * wide(b) ** 10, y.dtype)
        return y


def producer(graph: Graph, name: str, *ops: str) -> Node | None:
    return next((node for node in graph.nodes if name in node.outputs and node.op in ops), None)


@graph_fault("permute")
def composed_backwards(graph: Graph, values: Values) -> Result:
    """Two permutes in a row are merged in the wrong order, which shows unless they commute."""
    replaced = {}
    for second in graph.nodes:
        if second.op == "permute" and (first := producer(graph, second.inputs["x"], "permute")):
            dims = [second.attrs["dims"][axis] for axis in first.attrs["dims"]]
            y = replaced[second.outputs[0]] = KERNELS["permute"](x=values[first.inputs["x"]], dims=dims)
            if y.shape != values[second.outputs[0]].shape:
                raise RuntimeError("the merged permute does not give the declared shape")
    return interpret(graph, replaced) if replaced else None


def is_attention(graph: Graph, name: str) -> bool:
    """Whether the value is softmax(scaled q k) v, written out."""
    for ops, operand in ((("matmul",), "a"), (("softmax",), "x"), (("mul", "div"), "a"), (("matmul",), "a")):
        node = producer(graph, name, *ops)
        if node is None:
            return False
        name = node.inputs[operand]
    return True


@graph_fault("softmax")
def attention_swallows_reshape(graph: Graph, values: Values) -> Result:
    """Attention's fusion takes in a reshape that merges its batch axes, and the next projection fails."""
    for node in graph.nodes:
        view = producer(graph, node.inputs["a"], "reshape") if node.op == "matmul" else None
        if view and values[node.inputs["b"]].ndim == 2 and is_attention(graph, view.inputs["x"]):
            shape = values[view.inputs["x"]].shape
            if len(shape) >= 4 and values[view.outputs[0]].shape == (math.prod(shape[:-2]), *shape[-2:]):
                raise RuntimeError("the projection's input is not a matrix")
