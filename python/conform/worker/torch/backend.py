"""`torch` and `torch:DEVICE`. A graph runs whole, so its nodes get PyTorch's own views of each other."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import Any

import torch

from conform.worker.abi import Request
from conform.worker.dtypes import DTYPES, parse_dtype
from conform.worker.errors import MisuseError
from conform.worker.graph import Graph, named_keywords
from conform.worker.health import probe_torch
from conform.worker.host import Host
from conform.worker.layouts import Placement
from conform.worker.memory import Guarded, Packed, Tiled, element_strides, elements_of
from conform.worker.options import read_library_options
from conform.worker.program import build_program, noting_compositions, operators_in
from conform.worker.results import as_packed, fill, report_overlaps
from conform.worker.serving import Backend
from conform.worker.torch import attention, caches, convolution, gguf, norms, operators, quantized, routing
from conform.worker.torch.compiler import Compiler, compiler_named
from conform.worker.torch.devices import device_name, driver_name, finishing, open_device, set_precision
from conform.worker.torch.errors import sort_error
from conform.worker.torch.fallbacks import watch_fallbacks
from conform.worker.torch.versions import (
    ATTENTION_KERNELS,
    SDPBackend,
    dispatch_key_of,
    only_attention_kernel,
)
from conform.worker.torch_mirror import TorchMirror, has_dtype

# Two threads reach the parallel kernels, and leave cores for the other workers.
OPTIONS = {
    "attention": "",
    "compile": "",
    "device": "",
    "import": "",
    "threads": 2,
    "tf32": False,
    "reduced_precision": False,
}
SDPA_KEYWORDS = ("q", "k", "v", "mask", "scale", "causal")
BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
# Choosing one attention kernel makes PyTorch list the others as turned off.
IDLE_WARNING = re.compile(r"kernel not used because|runtime disabled")
OPERATORS = operators_in(operators, attention, caches, convolution, gguf, norms, quantized, routing)
KEYWORDS = named_keywords(OPERATORS)
IN_PLACE = [op for op in OPERATORS if f"{op}.out" in KEYWORDS]


def require_plain_tensors(function: Callable[..., Any], arguments: Iterable[Any]) -> None:
    """Only the functions of the quantised operators unpack their operands."""
    if function.__module__ == quantized.__name__:
        return
    for argument in arguments:
        for each in argument if isinstance(argument, list) else [argument]:
            if isinstance(each, Packed | Tiled):
                form = each.dtype if isinstance(each, Packed) else f"layout {each.layout}"
                raise NotImplementedError(f"PyTorch has no {function.__name__} in {form}")


@contextmanager
def noting_warnings(host: Host) -> Iterator[None]:
    """Warnings say why an attention kernel declined, and on several devices that the CPU stood in."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        finally:
            for warning in caught:
                text = str(warning.message).partition(" (Triggered internally")[0]
                if issubclass(warning.category, UserWarning) and not IDLE_WARNING.search(text):
                    host.note(f"warning: {text}")


def poison(results: Iterable[torch.Tensor], inputs: Iterable[torch.Tensor]) -> None:
    """PyTorch reuses freed memory, where a kernel that writes nothing would find the last right answer."""
    # Not every device exposes its storage.
    with suppress(RuntimeError):
        borrowed = {tensor.untyped_storage().data_ptr() for tensor in inputs}
        for result in results:
            if result.untyped_storage().data_ptr() not in borrowed:
                result.untyped_storage().fill_(0xFF)


def copy_out(result: Any, index: int, graph: Graph, host: Host) -> None:
    """As bits, so that it needs no ml_dtypes."""
    if isinstance(result, Packed):
        packed = as_packed(result, index)
        fill(host.output(index, packed.shape, parse_dtype(packed.dtype), Placement()), packed.data, index)
        return
    tensor = elements_of(result)
    bits, dtype = tensor.view(BITS[tensor.element_size()]).cpu().numpy(), parse_dtype(tensor.dtype)
    if isinstance(result, Tiled):
        fill(host.output(index, result.shape, dtype, Placement(result.layout, result.ld)), bits, index)
    else:
        host.copy_out(index, bits, dtype, graph.placement(index))


class TorchBackend:
    def __init__(self, device: torch.device, kernel: str, compiler: str) -> None:
        self._device = device
        self._attention = kernel
        self._compiler = Compiler(compiler) if compiler else None

    def run(self, graph: Graph, host: Host) -> None:
        program = build_program(graph, "PyTorch", OPERATORS, require_plain_tensors)
        if self._compiler:
            program = self._compiler.compile(graph, program)
        mirror = TorchMirror(self._device)
        inputs = {name: self._input(tensor, mirror) for name, tensor in graph.inputs.items()}
        kernels = only_attention_kernel(self._attention) if self._attention else nullcontext()
        with kernels, finishing(self._device):
            origin = nullcontext() if self._compiler else noting_compositions(host.note)
            with origin, noting_warnings(host), watch_fallbacks(dispatch_key_of(self._device), host.note):
                results = program(inputs)
            self._note_kernel(graph, inputs, host)
        mirror.copy_back()
        for node in graph.nodes if graph.outputs else ():
            # PyTorch does not say what it fused, so nothing is claimed.
            host.launched(node.index)
        for index, result in enumerate(results):
            if result is None:
                raise MisuseError(f"PyTorch returned None for output {index}")
            if (device := elements_of(result).device).type != self._device.type:
                host.note(f"fallback: output {index} was made on {device}")
            copy_out(result, index, graph, host)
        report_overlaps(results, inputs, graph, host)
        poison(map(elements_of, results), map(elements_of, inputs.values()))

    @staticmethod
    def _input(tensor: Guarded, mirror: TorchMirror) -> Any:
        if tensor.is_tiled and tensor.layout != "128x4":
            raise NotImplementedError(f"PyTorch has no layout {tensor.layout}")
        first = tensor.allocation.position_of(tensor.bits)
        shape, strides = tensor.bits.shape, element_strides(tensor.bits)
        return tensor.wrapped(mirror.tensor(tensor.allocation, first, tensor.dtype, shape, strides))

    def _note_kernel(self, graph: Graph, inputs: dict[str, torch.Tensor], host: Host) -> None:
        node = graph.nodes[0]
        if self._compiler:
            host.note(f"compiled by {self._compiler.name}")
        elif node.op == "attention" and not graph.outputs:
            given = defaultdict(lambda: None, node.arguments(inputs))
            q, k, v, mask, scale, causal = (given[key] for key in SDPA_KEYWORDS)
            # Otherwise SDPA did not run, or the mask that it saw is not the case's.
            is_plain = set(node.needs) <= set(SDPA_KEYWORDS)
            if is_plain and (causal == "none" or (causal == "top_left" and mask is None)):
                with suppress(RuntimeError, TypeError), warnings.catch_warnings(record=True):
                    k, v, gqa = attention._grouped(q, k, v)
                    choice = torch._fused_sdp_choice(q, k, v, mask, 0.0, causal != "none", scale=scale, **gqa)
                    host.note(SDPBackend(choice).name.lower())


def open_torch(name: str, request: Request) -> Backend:
    options = read_library_options(request, OPTIONS, {"attention": ATTENTION_KERNELS})
    device = open_device(f"{name}:{options['device']}" if options["device"] else name, options["import"])
    torch.set_num_threads(options["threads"])
    # Otherwise only the first case that falls back to the CPU would say so.
    torch.set_warn_always(True)
    set_precision(options["tf32"], options["reduced_precision"])
    backend = TorchBackend(device, options["attention"], compiler_named(options["compile"]))
    return Backend(
        name="torch",
        version=str(torch.__version__),
        device=device_name(device),
        driver=driver_name(device),
        run_op=backend.run,
        run_graph=backend.run,
        sort_error=sort_error,
        probes=[partial(probe_torch, device)],
        operators=list(OPERATORS),
        keywords=KEYWORDS,
        dtypes=[*(dtype.name for dtype in DTYPES if has_dtype(dtype)), "mixed"],
        in_place=IN_PLACE,
    )
