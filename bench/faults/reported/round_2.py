"""The second round of faults from public bug reports. These are the basic operators' and the compilers'."""

from collections.abc import Iterator, Sequence

import _round_2_models
import numpy as np
from _layers import addressed, misread, rounded, strides_of, wide
from _numbers import Tensor, dtype_of
from _reported import (
    Array,
    Correct,
    RefusedError,
    Result,
    Values,
    backend,
    fault,
    graph_fault,
    interpret,
)

from conform import Context, Graph, Node


def edges(graph: Graph, first: str, second: str) -> Iterator[tuple[Node, Node]]:
    """The pairs of nodes with these operators, of which the second reads the first."""
    for maker in graph.nodes:
        for reader in graph.nodes:
            names = reader.inputs["xs"] if reader.op == "cat" else reader.inputs.values()
            if (maker.op, reader.op) == (first, second) and any(name in maker.outputs for name in names):
                yield maker, reader


@graph_fault("cat")
def order_not_checked(graph: Graph, values: Values) -> Result:
    """A cat of all the pieces of a split by sizes, on its axis, becomes the split's input in any order."""
    for cut, join in edges(graph, "split", "cat"):
        how, pieces = cut.arguments(values), join.inputs["xs"]
        is_same_axis = how["dim"] == join.arguments(values)["dim"]
        if how["sizes"] is not None and is_same_axis and sorted(pieces) == sorted(cut.outputs):
            return interpret(graph, {join.outputs[0]: how["x"]})


@graph_fault("split")
def joined_on_minus_one(graph: Graph, values: Values) -> Result:
    """Equal pieces that are joined in order on another axis, written -1, become a flatten from -1 to 0."""
    for cut, join in edges(graph, "split", "cat"):
        how, pieces = cut.arguments(values), list(join.inputs["xs"])
        rank = len(how["x"].shape)
        is_other_axis = join.arguments(values)["dim"] == -1 and how["dim"] % rank != rank - 1
        is_even = len(pieces) > 1 and len({values[name].shape for name in pieces}) == 1
        if is_other_axis and is_even and pieces == list(cut.outputs):
            raise RuntimeError("the compiler's flatten starts after it ends")


@graph_fault("permute")
def identity_folded(graph: Graph, values: Values) -> Result:
    """A permute of a matrix is folded into a matmul and add as a transpose, even if it is the identity."""
    biased = {product.name for product, _ in edges(graph, "matmul", "add")}
    for turn, product in edges(graph, "permute", "matmul"):
        how = product.arguments(values)
        is_gemm = product.name in biased and how["a"].ndim == how["b"].ndim == 2
        if is_gemm and [dim % 2 for dim in turn.arguments(values)["dims"]] == [0, 1]:
            matrix = values[turn.outputs[0]]
            if matrix.shape[0] != matrix.shape[1]:
                raise RefusedError("the fused operands' shapes do not match")
            return interpret(graph, {turn.outputs[0]: matrix.T})


@fault("cat")
def unaligned_rows_refused(xs: Sequence[Tensor], dim: int) -> Result:
    """On the last axis, an input whose rows are no multiple of 32 bytes is refused."""
    is_last = dim in (-1, len(xs[0].shape) - 1)
    if is_last and any(isinstance(x, np.ndarray) and x.shape[-1] * x.itemsize % 32 for x in xs):
        raise RefusedError("the last axis is not aligned")


@fault("permute")
def one_element(x: Tensor, dims: Sequence[int]) -> Result:
    """Axes of size 1 are dropped first, so reordering f16 or f32 of one element leaves none, and crashes."""
    is_reordered = [dim % len(dims) for dim in dims] != list(range(len(dims)))
    if is_reordered and set(x.shape) == {1} and dtype_of(x) in ("f16", "f32"):
        raise RuntimeError("segmentation fault")


@fault("pixel_unshuffle")
def always_dcr(correct: Correct) -> Result:
    """The order crd is lowered to a kernel that has only dcr, which shows from two channels on."""
    return correct(order="dcr")


@fault("mul")
def scalar_path_strides(correct: Correct, a: Array, b: Array, ctx: Context) -> Result:
    """If an f32 b has one element, a is taken to be contiguous."""
    if b.size == 1 and a.dtype == np.float32:
        return correct(a=misread(ctx, a))


@fault("matmul")
def vector_as_batch(correct: Correct, a: Array, b: Array, ctx: Context) -> Result:
    """For a vector times a matrix in f16 or f32, K counts as the rows, so K rows are stored."""
    if a.ndim == 1 and b.ndim == 2 and b.size and a.dtype == b.dtype and dtype_of(a) in ("f16", "f32"):
        y = correct()
        out = ctx.output(y.shape, y.dtype, index=0)
        memory, index, is_inside = addressed(ctx, out, np.arange(b.size))
        memory[index[is_inside]] = 0
        out[...] = y
        return out


@fault("matmul")
def batch_from_a(correct: Correct, a: Array, b: Array, ctx: Context) -> Result:
    """In f16 and f32 the batch is a's, so where a broadcasts against b only the first slice is written."""
    if min(a.ndim, b.ndim) >= 2 and dtype_of(a) in ("f16", "f32"):
        y = correct()
        own = (1,) * (y.ndim - a.ndim) + a.shape[:-2]
        if own != y.shape[:-2]:
            out, done = ctx.output(y.shape, y.dtype, index=0), tuple(map(slice, own))
            out[done] = y[done]
            return out


@fault("int8_gemm")
def signed_by_unsigned(a: Array, b: Array) -> Result:
    """No kernel is registered for an s8 a with a u8 b."""
    if (dtype_of(a), dtype_of(b)) == ("s8", "u8"):
        raise RefusedError("no kernel matches the operands' dtypes")


@fault("softmax")
def short_unaligned_row(correct: Correct, x: Array, dim: int) -> Result:
    """An f64 row of 513 to 1,023 that is off 16 bytes also sums its neighbour, if it ends inside a warp."""
    if x.dtype != np.float64 or x.ndim == 0 or x.size == 0 or dim not in (-1, x.ndim - 1):
        return None
    n = x.shape[-1]
    if 512 < n < 1024 and n % 32 not in (0, 31):
        rows = x.reshape(-1, n)
        first = x.ctypes.data // 8 if x.flags.c_contiguous else 0
        is_unaligned = (first + n * np.arange(len(rows))) % 2 == 1
        both = np.concatenate([rows, np.roll(rows, 1, 0)[:, -32:]], 1)
        wrong = correct(x=both, dim=-1)[:, :n]
        return np.where(is_unaligned[:, None], wrong, correct(x=rows, dim=-1)).reshape(x.shape)


@fault("attention")
def head_from_row_stride(
    correct: Correct, q: Array, k: Array, v: Array, mask: Array | None, window_left: int, window_right: int
) -> Result:
    """With no mask, window or shared heads, and D from 16 to 128 a power of two, a head's first row is its
    flat index times the head stride over the row stride, which is wrong unless heads are whole rows apart."""
    batch, heads, _, dim = q.shape
    batch_stride, head_stride, row_stride, _ = strides_of(q)
    is_plain = mask is None and window_left == window_right == -1 and k.shape[1] == heads
    if is_plain and q.size and row_stride and dim == v.shape[3] and dim in (16, 32, 64, 128):
        b, h = np.ogrid[:batch, :heads]
        found = (b * heads + h) * head_stride // row_stride * row_stride
        result = correct()
        out = result[0] if isinstance(result, list) else result
        out[found != b * batch_stride + h * head_stride] = out[0, 0]
        return result


@fault("attention")
def wide_window_not_causal(
    correct: Correct, q: Array, k: Array, causal: str, window_left: int, window_right: int
) -> Result:
    """In 16 bits, a causal window that is no shorter than the keys is dropped with its causal mask."""
    if q.itemsize == 2 and window_left >= k.shape[2] and (causal != "none" or window_right == 0):
        return correct(causal="none", window_left=-1, window_right=-1)


@fault("sum")
def rows_taken_dense(correct: Correct, x: Array, dim: Sequence[int] | None, ctx: Context) -> Result:
    """A sum of everything, up to rank 4 and not in f64, takes the last axis to have stride 1."""
    if (dim is None or len(dim) == x.ndim) and x.ndim <= 4 and x.itemsize < 8:
        return correct(x=misread(ctx, x, [*strides_of(x)[:-1], 1]))


@fault("cumsum")
def batch_in_grid_y(x: Array, dim: int) -> Result:
    """The other axes go in the grid's second dimension, so the launch fails past 65,535 scans."""
    if x.size and x.size // x.shape[dim] > 65_535:
        raise RuntimeError("the launch has an invalid value")


@fault("cumsum")
def unit_axis_stride(correct: Correct, x: Array, dim: int, ctx: Context) -> Result:
    """A contiguous x is scanned in whole strides, so along an axis of 1 the remainder is not written."""
    stride = strides_of(x)[dim]
    if x.shape[dim] == 1 and x.flags.c_contiguous and x.size and (stride == 0 or x.size % stride):
        y = correct()
        out = ctx.output(y.shape, y.dtype, index=0)
        done = np.arange(x.size).reshape(x.shape) < (stride and x.size // stride * stride)
        out[done] = y[done]
        return out


def scanned_in_f32(x: Array) -> Array:
    """Prefix sums of the last axis, by doubling, as on a GPU."""
    sums, step = x.astype(np.float32), 1
    while step < x.shape[-1]:
        sums[..., step:] = sums[..., step:] + sums[..., :-step]
        step *= 2
    return sums


@fault("avg_pool")
def prefix_differences(correct: Correct, x: Array, ceil_mode: bool) -> Result:
    """In 1D and 2D without ceil mode, a window is a difference of f32 prefix sums, with their error."""
    if x.ndim < 5 and x.itemsize < 8 and not ceil_mode:
        return rounded(correct(x=np.diff(wide(scanned_in_f32(x)), prepend=0)), x.dtype)


backend(globals(), _round_2_models)
