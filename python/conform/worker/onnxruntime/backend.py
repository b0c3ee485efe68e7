"""`onnxruntime` and `onnxruntime:PROVIDER`. A graph is one model, so the optimiser sees all of it."""

import platform
from typing import Any

import onnx
import onnxruntime

from conform.worker.abi import Request
from conform.worker.dtypes import DType
from conform.worker.graph import Graph, Node, named_keywords
from conform.worker.host import Host
from conform.worker.layouts import Placement
from conform.worker.onnxruntime import attention, convolution, norms, operators, quantized
from conform.worker.onnxruntime.errors import sort_error
from conform.worker.onnxruntime.model import ELEMENT_TYPES, Model, Shape, Value, apply, expressible
from conform.worker.onnxruntime.sessions import LEVELS, Call, Runtime, provider_named
from conform.worker.options import read_library_options
from conform.worker.program import build_program, noting_compositions, operators_in
from conform.worker.serving import Backend

# Two threads reach the parallel kernels, and leave cores for the other workers.
OPTIONS = {"attention": "onnx", "optimize": "all", "threads": 2, "weights": True}
OPERATORS = operators_in(operators, attention, convolution, norms, quantized)
# The inputs that a model's file would hold.
WEIGHTS = {"weight", "bias", "running_mean", "running_var", "cos", "sin", "scale", "b_scale", "b_zero_point"}
PRODUCTS = ("matmul", "int8_gemm", "scaled_mm")


def weights_of(node: Node, graph: Graph) -> list[str]:
    names = [name for keyword, name in node.inputs.items() if keyword in WEIGHTS]
    if node.op in PRODUCTS and (b := graph.inputs.get(node.inputs["b"])) and len(b.shape) == 2:
        names.append(node.inputs["b"])
    return names


class OnnxRuntimeBackend:
    def __init__(self, runtime: Runtime, kernel: str, has_weights: bool) -> None:
        self._operators = OPERATORS | {"attention": attention.KERNELS[kernel]}
        self._runtime = runtime
        self._has_weights = has_weights
        # conform repeats a call, often with the same model.
        self._last: tuple[bytes, Any, list[tuple[Shape, DType]]] | None = None

    def run(self, graph: Graph, host: Host) -> None:
        program = build_program(graph, "ONNX Runtime", self._operators)
        model = Model(self._runtime.infer_shape, self._has_weights)
        with noting_compositions(host.note):
            results = program(self._inputs(graph, model))
        # A model's outputs must differ from each other, and from its inputs.
        for index, result in enumerate(results):
            if result.bits is not None or result in results[:index]:
                results[index] = apply("Identity", result)
        serialized = model.serialized(results)
        if self._last is None or self._last[0] != serialized:
            self._last = None
            session = self._runtime.load(serialized)
            self._last = serialized, session, Call(session, model.inputs).output_forms()
        _, session, forms = self._last
        outputs = [host.output(index, *form, Placement()).bits for index, form in enumerate(forms)]
        Call(session, model.inputs).run_into(outputs, forms)
        for node in graph.nodes if graph.outputs else ():
            # Which of them the optimiser fused is not claimed.
            host.launched(node.index)

    @staticmethod
    def _inputs(graph: Graph, model: Model) -> dict[str, Value]:
        weights = {name for node in graph.nodes for name in weights_of(node, graph)}
        # In a graph, only its name tells that an operand of add or mul is one.
        weights |= {name for name in graph.inputs if name.partition("_")[0] in WEIGHTS}
        for tensor in graph.inputs.values():
            expressible(not tensor.is_tiled, f"ONNX has no layout {tensor.layout}")
        return {
            name: model.tensor(tensor.bits, tensor.dtype, tensor.shape, name in weights)
            for name, tensor in graph.inputs.items()
        }


def open_onnxruntime(provider: str, request: Request) -> Backend:
    options = read_library_options(request, OPTIONS, {"attention": attention.KERNELS, "optimize": LEVELS})
    runtime = Runtime(provider_named(provider), options["optimize"], options["threads"])
    backend = OnnxRuntimeBackend(runtime, options["attention"], options["weights"])
    return Backend(
        name="onnxruntime",
        version=onnxruntime.__version__,
        device=runtime.provider,
        driver=f"Python {platform.python_version()}, onnx {onnx.__version__}",
        run_op=backend.run,
        run_graph=backend.run,
        sort_error=sort_error,
        probes=[runtime.probe()],
        operators=list(OPERATORS),
        keywords=named_keywords(OPERATORS),
        dtypes=list(ELEMENT_TYPES),
    )
