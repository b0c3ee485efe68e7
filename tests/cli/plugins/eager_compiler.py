"""A graph compiler, each of whose rewrites is right for its usual pattern and lacks one condition.

A result's note names the rewrites that were applied. The option `only` allows just one.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

OPERATORS = ["sum", "rms_norm"]
OPTIONS = {"only": ""}


def softmax(x, dim):
    weights = np.exp(x - x.max(dim, keepdims=True))
    return weights / weights.sum(dim, keepdims=True)


def rms_norm(x, weight, eps, **_):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + eps) * (1 if weight is None else weight)


KERNELS = {
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "matmul": lambda a, b, transpose_b, **_: a @ (b.swapaxes(-1, -2) if transpose_b and b.ndim > 1 else b),
    "permute": lambda x, dims: x.transpose(dims),
    "reshape": lambda x, shape: x.reshape(shape),
    "softmax": softmax,
    "sum": lambda x, dim, keepdim: x.sum(tuple(dim), keepdims=keepdim),
    "rms_norm": rms_norm,
}


@dataclass
class Value:
    op: str
    reads: list[Value]
    attrs: dict
    array: np.ndarray

    def is_a(self, op, of):
        return self.op == op and self.reads[0].op == of


def permute_is_a_transpose(y, _):
    """If it moves the last axis, whatever else it moves."""
    if y.is_a("matmul", "permute") and not y.attrs["transpose_b"]:
        a, b = y.reads
        swapped = a.reads[0].array.swapaxes(-1, -2)
        if a.attrs["dims"][-1] == swapped.ndim - 2 and swapped.shape == a.array.shape:
            return swapped @ b.array
    return None


def equal_permutes_cancel(y, _):
    if y.is_a("permute", "permute") and y.attrs == y.reads[0].attrs:
        return y.reads[0].reads[0].array
    return None


def permute_moves_past_softmax(y, _):
    """The axis is mapped by the inverse permutation."""
    if y.is_a("softmax", "permute"):
        dims = y.reads[0].attrs["dims"]
        return softmax(y.reads[0].reads[0].array, np.argsort(dims)[y.attrs["dim"]]).transpose(dims)
    return None


def scale_moves_into_b(y, _):
    """Even one that differs from row to row."""
    if y.is_a("mul", "matmul") and y.array.shape == y.reads[0].array.shape == (4, 4):
        a, b = (each.array for each in y.reads[0].reads)
        if b.shape == (4, 4) and not y.reads[0].attrs["transpose_b"]:
            return a @ (b * y.reads[1].array)
    return None


def adding_zero_is_nothing(y, _):
    return y.reads[0].array if y.op == "add" and not y.reads[1].array.any() else None


def sums_merge(y, _):
    """The second's axis is not renumbered."""
    if y.is_a("sum", "sum") and not y.attrs["keepdim"] and y.attrs["dim"] != y.reads[0].attrs["dim"]:
        return y.reads[0].reads[0].array.sum((*y.attrs["dim"], *y.reads[0].attrs["dim"]))
    return None


def product_is_a_norms_weight(y, _):
    """Even if the norm has one."""
    if y.is_a("mul", "rms_norm"):
        return rms_norm(y.reads[0].reads[0].array, y.reads[1].array, **y.reads[0].attrs)
    return None


def softmax_between_matmuls_is_attention(y, _):
    if y.is_a("matmul", "softmax") and not y.attrs["transpose_b"]:
        return softmax(y.reads[0].reads[0].array, -1) @ y.reads[1].array
    return None


def add_works_in_place(y, _):
    """On a product of an input, which something else may still need."""
    if y.op == "add" and y.reads[0].is_a("mul", "input") and y.reads[0].array.shape == y.array.shape:
        return np.add(y.reads[0].array, y.reads[1].array, out=y.reads[0].array)
    return None


def same_operands_give_the_same_result(y, earlier):
    operands = list(map(id, y.reads))
    return next((x.array for x in earlier if x.op == y.op and list(map(id, x.reads)) == operands), None)


REWRITES = [
    permute_is_a_transpose,
    equal_permutes_cancel,
    permute_moves_past_softmax,
    scale_moves_into_b,
    adding_zero_is_nothing,
    sums_merge,
    product_is_a_norms_weight,
    softmax_between_matmuls_is_attention,
    add_works_in_place,
    same_operands_give_the_same_result,
]


@np.errstate(all="ignore")
def run_graph(graph, ctx):
    dtype = next(iter(graph.inputs.values())).dtype
    if dtype not in (np.float16, np.float32) or any(node.op not in KERNELS for node in graph.nodes):
        raise NotImplementedError
    values = {name: Value("input", [], {}, x.astype(np.float64)) for name, x in graph.inputs.items()}
    applied = set()
    for node in graph.nodes:
        array = KERNELS[node.op](**node.arguments({name: value.array for name, value in values.items()}))
        y = Value(node.op, [values[name] for name in node.inputs.values() if name], node.attrs, array)
        for rewrite in REWRITES:
            is_allowed = ctx.options["only"] in ("", rewrite.__name__)
            if is_allowed and (rewritten := rewrite(y, values.values())) is not None:
                y.array = rewritten
                applied.add(rewrite.__name__)
                break
        values[node.outputs[0]] = y
    ctx.note(" ".join(sorted(applied)))
    return [np.array(values[name].array, dtype) for name in graph.outputs], graph.nodes
