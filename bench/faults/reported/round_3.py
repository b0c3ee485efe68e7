"""Faults that imitate public bug reports: those of the basic operators, and of graphs of them."""

import math

import _round_3_models
import numpy as np
from _basic import laid_out
from _layers import is_channels_last, misread, strides_of
from _numbers import Tensor, dtype_of, elements, rounded, wide
from _reported import Array, Correct, RefusedError, Result, Values, backend, fault, graph_fault, interpret

from conform import Context, Graph, Node


@fault("matmul")
def batches_as_columns(correct: Correct, a: Array, b: Array, transpose_b: bool) -> Result:
    """If a's batch stride is 0 and b's matrices are dense, b's batches are taken for more columns."""
    if a.ndim < 3 or a.shape[:-2] != b.shape[:-2] or a.size == 0 or b.size == 0:
        return None
    right = b.swapaxes(-1, -2) if transpose_b else b
    batches, k, n = math.prod(a.shape[:-2]), a.shape[-1], right.shape[-1]
    is_shared = all(size == 1 or step == 0 for size, step in zip(a.shape[:-2], a.strides, strict=False))
    is_row_major = right.flags.c_contiguous
    if batches == 1 or not is_shared or not (is_row_major or right.swapaxes(-1, -2).flags.c_contiguous):
        return None
    if is_row_major:
        columns = wide(right).ravel()[np.arange(k)[:, None] * n + np.arange(batches * n)]
    else:
        columns = wide(right).swapaxes(-1, -2).reshape(batches * n, k).T
    # The output's rows are still n apart, so each overwrites all but n of the one before.
    left, y = wide(a[(0,) * (a.ndim - 2)]), correct()
    written = np.concatenate([(left[:-1] @ columns[:, :n]).ravel(), left[-1] @ columns])
    return rounded(np.pad(written, (0, y.size - written.size)), dtype_of(y)).reshape(y.shape)


def read_with_last_batch_stride(ctx: Context, x: Array) -> Array:
    if not x.flags.c_contiguous:
        return x
    step, batch = strides_of(x)[-3], x.shape[:-2]
    outer = [step * math.prod(batch[axis + 1 :]) for axis in range(len(batch))]
    return misread(ctx, x, [*outer, x.shape[-1], 1])


@fault("matmul")
def unit_batch_stride(correct: Correct, a: Array, b: Array, transpose_b: bool, ctx: Context) -> Result:
    """A contiguous operand's matrices are spaced by its last batch axis's stride, even if its size is 1."""
    if a.ndim >= 4 and a.shape[:-2] == b.shape[:-2] and a.shape[-3] == 1:
        right = b if transpose_b else read_with_last_batch_stride(ctx, b)
        return correct(a=read_with_last_batch_stride(ctx, a), b=right)


def saturation_loss(a: Array, b: Array) -> Array:
    """What clipping each sum of two neighbouring products to 16 bits changes in a times b transposed."""
    rows, pairs = a.reshape(-1, a.shape[-1]), b.shape[1] // 2
    left = rows[:, : 2 * pairs].astype(np.float32).reshape(len(rows), pairs, 2).transpose(1, 0, 2)
    right = b[:, : 2 * pairs].astype(np.float32).reshape(len(b), pairs, 2).transpose(1, 2, 0)
    loss = np.zeros((left.shape[1], len(b)))
    step = max(2**20 // loss.size, 1)
    for start in range(0, pairs, step):
        sums = left[start : start + step] @ right[start : start + step]
        loss += (np.clip(sums, -32768, 32767) - sums).sum(0, np.float64)
    return loss.astype(np.int64).reshape(*a.shape[:-1], len(b))


@fault("int8_gemm")
def pairs_saturate(
    correct: Correct,
    a: Array,
    b: Array,
    scale: Array | None,
    out_dtype: str,
    out_zero_point: int,
    out_layout: str,
    out_ld: int | None,
) -> Result:
    """With u8 a and s8 b, each sum of two neighbouring products saturates at 16 bits."""
    if (dtype_of(a), dtype_of(b)) != ("u8", "s8") or a.size == 0 or b.size == 0:
        return None
    loss = saturation_loss(a, b)
    if not loss.any():
        return None
    exact = correct(scale=None, out_dtype="s32", out_zero_point=0, out_layout="row", out_ld=None)
    y = (exact + loss).astype(np.int32)
    if out_dtype != "s32":
        scaled = wide(y) if scale is None else wide(y.astype(np.float32)) * wide(scale)
        y = rounded(np.rint(scaled) + out_zero_point if out_dtype in ("s8", "u8") else scaled, out_dtype)
    return laid_out(y, out_layout, out_ld)


@fault("attention")
def mask_scaled(correct: Correct, q: Array, mask: Array | None, scale: float | None) -> Result:
    """The scale is applied after a float mask is added, so it multiplies the mask too."""
    if mask is not None and mask.dtype != np.bool_:
        factor = q.shape[-1] ** -0.5 if scale is None else scale
        return correct(mask=np.where(mask == -np.inf, -np.inf, wide(mask) * factor))


@fault("attention")
def ragged_mask_refused(q: Array, k: Array, mask: Array | None) -> Result:
    """A mask is refused unless both sequence lengths are multiples of 32."""
    if mask is not None and (q.shape[2] % 32 or k.shape[2] % 32):
        raise RefusedError("the mask does not fill whole tiles")


@fault("pixel_shuffle")
def channels_last_3d_refused(x: Tensor) -> Result:
    """An input of rank 5 is refused if its second axis is the innermost in memory."""
    if isinstance(x, np.ndarray) and x.ndim == 5 and is_channels_last(x):
        raise RefusedError("the memory format is not supported")


@fault("permute")
def block_of_no_threads(x: Tensor, dims: list[int]) -> Result:
    """The rank-4 kernel for whole warps of 16-byte vectors gets no threads if the kept last axis is less."""
    if len(dims) == 4 and [dim % 4 for dim in dims] in ([0, 2, 1, 3], [2, 1, 0, 3]):
        given = elements(x)
        vector = 16 // given.itemsize
        threads, rest = divmod(given.shape[2] * given.shape[3], vector)
        if given.size and rest == 0 and threads % 32 == 0 and threads <= 1024 and given.shape[3] < vector:
            raise RuntimeError("the launch has an invalid configuration")


@fault("cat")
def empty_input(xs: list[Tensor]) -> Result:
    """Every input is bound to a buffer, which fails an assertion if it has no elements."""
    if any(0 in x.shape for x in xs):
        raise RuntimeError("an input's buffer is empty")


def products_with_bias(graph: Graph) -> list[Node]:
    added = {name for node in graph.nodes if node.op == "add" for name in node.inputs.values()}
    return [node for node in graph.nodes if node.op == "matmul" and node.outputs[0] in added]


@graph_fault("permute")
def identity_as_transpose(graph: Graph, values: Values) -> Result:
    """Any permute before a matmul of matrices and an add becomes a transpose flag, even the identity."""
    operands = {
        name
        for node in products_with_bias(graph)
        if all(values[each].ndim == 2 for each in node.inputs.values())
        for name in node.inputs.values()
    }
    replaced = {
        node.outputs[0]: values[node.outputs[0]].T
        for node in graph.nodes
        if node.op == "permute"
        and node.outputs[0] in operands - {*graph.outputs}
        and [dim % 2 for dim in node.arguments(values)["dims"]] == [0, 1]
    }
    try:
        return interpret(graph, replaced) if replaced else None
    except ValueError as error:
        raise RuntimeError("the fused product's sizes do not match") from error


@graph_fault("matmul")
def biased_batch_wraps(graph: Graph, values: Values) -> Result:
    """Fused with an add, a contiguous f32 batch times one matrix stores at the batch index modulo 65,536."""
    for node in products_with_bias(graph):
        a, b = values[node.inputs["a"]], values[node.inputs["b"]]
        is_fused = a.ndim >= 3 and b.ndim == 2 and a.flags.c_contiguous and a.dtype == b.dtype == np.float32
        if is_fused and a.shape[-3] > 65536:
            right = values[node.outputs[0]]
            y = np.zeros_like(right)
            y[..., np.arange(a.shape[-3]) % 65536, :, :] = right
            return interpret(graph, {node.outputs[0]: y})


backend(globals(), _round_3_models)
