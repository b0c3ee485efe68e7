"""Faults made by changing one node of PyTorch's decomposed graph, which owes nothing to conform's trace."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch._decomp import core_aten_decompositions, get_decompositions
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.attention import SDPBackend, sdpa_kernel

aten = torch.ops.aten

ALSO_DECOMPOSED = [
    "_softmax", "_log_softmax", "gelu", "native_layer_norm", "native_group_norm", "native_batch_norm",
    "leaky_relu", "elu", "_native_batch_norm_legit", "_native_batch_norm_legit_no_training",
    "_native_batch_norm_legit_functional", "hardtanh", "cudnn_batch_norm", "linalg_vector_norm",
]  # fmt: skip
ARITHMETIC = ("add", "sub", "mul", "div")
SKIPPABLE = [
    *ARITHMETIC, "exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "tanh", "sigmoid", "erf", "sin", "cos",
    "relu", "clamp", "maximum", "minimum",
]  # fmt: skip
PRODUCTS = ("mm", "bmm", "addmm", "convolution")
EXACT = [
    "view", "_unsafe_view", "reshape", "permute", "transpose", "t", "expand", "slice", "select", "squeeze",
    "unsqueeze", "clone", "flip", "alias", "detach", "repeat", "lift_fresh_copy", "as_strided", "index",
    "gather", "index_select", "embedding", "diagonal", "cat", "neg", "abs", "relu", "clamp", "maximum",
    "minimum", "where", "amax", "amin", "max", "min", "max_pool2d_with_indices", "max_pool3d_with_indices",
    "split_with_sizes", "constant_pad_nd", "slice_scatter", "select_scatter", "copy", "full", "full_like",
    "scalar_tensor", "sign", "_to_copy",
]  # fmt: skip


def decomposed(function: Callable[..., Any], inputs: Sequence[torch.Tensor]) -> Any:
    table = dict(core_aten_decompositions()) | get_decompositions(
        [getattr(aten, name) for name in ALSO_DECOMPOSED]
    )
    with sdpa_kernel(SDPBackend.MATH), torch.backends.cudnn.flags(enabled=False):
        graph = make_fx(function, decomposition_table=table)(*[each.clone() for each in inputs])
    graph = make_fx(torch.func.functionalize(graph), decomposition_table=table)(
        *[each.clone() for each in inputs]
    )
    graph.graph.eliminate_dead_code(lambda node: node.op in ("placeholder", "output"))
    graph.recompile()
    return graph


def faults_of(graph: Any) -> Iterator[tuple[Any, str]]:
    for node in graph.graph.nodes:
        value = node.meta.get("val")
        if (
            not hasattr(node.target, "overloadpacket")
            or not torch.is_tensor(value)
            or not value.is_floating_point()
        ):
            continue
        name = node.target.overloadpacket.__name__
        first = (
            node.args[0].meta.get("val") if node.args and isinstance(node.args[0], torch.fx.Node) else None
        )
        applies = {
            "skipped": name in SKIPPABLE
            and first is not None
            and (first.shape, first.dtype) == (value.shape, value.dtype),
            "constant": name in ARITHMETIC and isinstance(node.args[1], float),
            "last_term": name in PRODUCTS
            or (name in ("sum", "mean") and len(node.args) > 1 and node.args[1]),
            "narrow_operands": name in PRODUCTS,
            "no_bias": name == "addmm" or (name == "convolution" and node.args[2] is not None),
            "last_column": name not in EXACT and value.ndim and value.shape[-1] > 1,
        }
        yield from ((node, fault) for fault in applies if applies[fault])


def truncated(tensor: torch.Tensor) -> torch.Tensor:
    """To TF32's bits, or from 16 bits to fp8's."""
    mask = -1 << (13 if tensor.dtype == torch.float32 else 19)
    return (tensor.contiguous().float().view(torch.int32) & mask).view(torch.float32).to(tensor.dtype)


class Faulty(torch.fx.Interpreter):  # type: ignore[misc]
    def __init__(self, graph: Any, target: Any, fault: str) -> None:
        super().__init__(graph)
        self._target, self._fault = target, fault

    def run_node(self, node: Any) -> Any:
        if node is not self._target:
            return super().run_node(node)
        given, kwargs = self.fetch_args_kwargs_from_env(node)
        args, left = list(given), int(node.target is aten.addmm.default)
        if self._fault == "skipped":
            return args[0]
        if self._fault == "constant":
            args[1] *= 1.05
        if self._fault == "last_term":
            axes = 1 if node.target is aten.convolution.default else args[1]
            args[left] = args[left].clone()
            args[left].select(
                axes if isinstance(axes, int) else axes[-1] if isinstance(axes, list) else -1, -1
            ).zero_()
        if self._fault == "narrow_operands":
            args[left : left + 2] = map(truncated, args[left : left + 2])
        if self._fault == "no_bias":
            args[2 - 2 * left] = torch.zeros_like(args[2 - 2 * left])
        result = node.target(*args, **kwargs)
        if self._fault == "last_column":
            result = result.clone()
            result[..., -1] = result[..., -2]
        return result
