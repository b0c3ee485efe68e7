"""Runs models on one execution provider, and on no other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnxruntime

from conform.worker.abi import UnavailableError
from conform.worker.dtypes import DType, parse_dtype
from conform.worker.health import Probe, require_one
from conform.worker.memory import Array
from conform.worker.onnxruntime.errors import OptimizerError
from conform.worker.onnxruntime.model import ELEMENT_TYPES, Model, Shape, Value, apply, expressible

CPU = "CPUExecutionProvider"
LEVELS = {
    "none": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "all": "ORT_ENABLE_ALL",
}
DTYPES_BY_CODE = {code: parse_dtype(name) for name, code in ELEMENT_TYPES.items()}
ONLY_FATAL_LOGS = 4


def provider_named(name: str) -> str:
    """`cuda` is CUDAExecutionProvider. ONNX Runtime itself would only warn of one that it lacks."""
    providers: list[str] = onnxruntime.get_available_providers()
    available = {each.removesuffix("ExecutionProvider").lower(): each for each in providers}
    key = name.lower().removesuffix("executionprovider")
    if key not in available:
        raise UnavailableError(f"this ONNX Runtime has no provider '{name}', only {', '.join(available)}")
    return available[key]


@dataclass(frozen=True)
class Runtime:
    provider: str
    level: str
    threads: int

    def load(self, model: bytes) -> Any:
        try:
            return self._session(model, self.level)
        except UnavailableError:
            raise
        except Exception as error:
            self._session(model, "none")
            raise OptimizerError(error) from None

    def _session(self, model: bytes, level: str) -> Any:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, LEVELS[level])
        options.intra_op_num_threads = self.threads
        # Every error is raised as well.
        options.log_severity_level = ONLY_FATAL_LOGS
        # Workers share the cores.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if self.provider != CPU:
            options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
        session = onnxruntime.InferenceSession(model, options, [self.provider], enable_fallback=False)
        if self.provider not in session.get_providers():
            raise UnavailableError(f"{self.provider} did not start")
        return session

    def infer_shape(self, value: Value) -> Shape:
        shape = self.load(value.model.serialized([value])).get_outputs()[0].shape
        expressible(all(isinstance(size, int) for size in shape), "ONNX Runtime infers no shape for a value")
        return tuple(shape)

    def probe(self) -> Probe:
        """Runs it once: a provider may be built in and still lack its device or its libraries."""
        model = Model(self.infer_shape, has_weights=False)
        x = model.tensor(np.ones((8, 8), np.float32), parse_dtype("f32"), (8, 8), is_weight=False)
        try:
            session = self.load(model.serialized([apply("MatMul", x, x)]))

            def multiply() -> None:
                (product,) = session.run(None, {x.name: x.bits})
                require_one(product[-1, -1] / len(product))

            multiply()
        except Exception as error:
            raise UnavailableError(f"{self.provider} cannot run a MatMul: {error}") from None
        return multiply


class Call:
    """A session with its inputs bound where they lie."""

    def __init__(self, session: Any, inputs: Sequence[Value]) -> None:
        self._session = session
        self._binding = session.io_binding()
        self._names = [output.name for output in session.get_outputs()]
        for each in inputs:
            assert each.bits is not None
            code = ELEMENT_TYPES[each.dtype]
            self._binding.bind_input(each.name, "cpu", 0, code, each.shape, each.bits.ctypes.data)

    def output_forms(self) -> list[tuple[Shape, DType]]:
        """From a run into ONNX Runtime's own memory, since a kernel may depart from the inferred shape."""
        for name in self._names:
            self._binding.bind_output(name)
        self._session.run_with_iobinding(self._binding)
        outputs = self._binding.get_outputs()
        return [(tuple(each.shape()), DTYPES_BY_CODE[each.element_type()]) for each in outputs]

    def run_into(self, outputs: Sequence[Array], forms: Sequence[tuple[Shape, DType]]) -> None:
        for name, bits, (shape, dtype) in zip(self._names, outputs, forms, strict=True):
            self._binding.bind_output(name, "cpu", 0, ELEMENT_TYPES[dtype.name], shape, bits.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        self._binding.synchronize_outputs()
