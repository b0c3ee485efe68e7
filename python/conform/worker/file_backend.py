"""`python:FILE.py`: a file of functions named after operators."""

import inspect
import platform
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import MappingProxyType, ModuleType
from typing import Any

import numpy as np

from conform.worker import abi
from conform.worker.context import Context
from conform.worker.dtypes import DTYPES, to_numpy
from conform.worker.errors import MisuseError, with_traceback
from conform.worker.graph import Graph, Node, keywords_for, named_keywords
from conform.worker.health import Probe, probe_torch
from conform.worker.host import Host
from conform.worker.layouts import STRIDED, TILES
from conform.worker.options import read_options
from conform.worker.results import deliver, report_overlaps
from conform.worker.serving import Backend
from conform.worker.spelling import misspelt_entries, misspelt_names

FUSIONS = ("split_into_cat", "cancel_pair", "split_into_matmul")
DTYPE_ATTRS = ("out_dtype", "dtype", "scale_dtype")


def load(path: Path) -> ModuleType:
    """As `import` would, but from the source: a cache misses an edit of the same size in the same second."""
    name = path.stem if path.stem.isidentifier() and path.stem not in sys.modules else "conform_backend"
    spec = spec_from_file_location(name, path, loader=SourceFileLoader(name, str(path)))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv[0] = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        reason = with_traceback(error)
        if isinstance(error, SyntaxError) and error.filename == str(path):
            reason = f"{type(error).__name__} at line {error.lineno}: {error.msg}"
        raise abi.UnavailableError(f"{path.name} cannot be imported by {sys.executable}: {reason}") from None
    return module


def declared_names(module: ModuleType, constant: str, known: Sequence[str]) -> list[str]:
    names = getattr(module, constant, ())
    if isinstance(names, str) or not isinstance(names, Collection):
        raise abi.UnavailableError(f"{constant} is {names!r}, not a list of names")
    for name in names:
        if name not in known:
            raise abi.UnavailableError(f"{constant} has {name!r}, which is none of {', '.join(known)}")
    return list(names)


def listed_names(module: ModuleType, constant: str) -> list[str]:
    """Refuses nothing, since an older file may use the constant's name for something else."""
    names = getattr(module, constant, ())
    if isinstance(names, str):
        return [names]
    is_list = isinstance(names, list | tuple | set | frozenset)
    return [name for name in names if isinstance(name, str)] if is_list else []


def configure(module: ModuleType, request: abi.Request) -> dict[str, Any]:
    options = getattr(module, "OPTIONS", {})
    if not isinstance(options, dict) or not all(isinstance(name, str) for name in options):
        raise abi.UnavailableError(f"OPTIONS is {options!r}, not a dict from names to defaults")
    options.update(read_options(request, options))
    try:
        if hasattr(module, "conform_open"):
            module.conform_open(options)
    except ValueError as error:
        raise abi.OptionError(str(error)) from None
    except BaseException as error:
        raise abi.UnavailableError(f"conform_open failed: {with_traceback(error)}") from None
    return options


def tensor_device(module: ModuleType) -> str:
    """Where the file wants PyTorch tensors, or empty if it takes NumPy's arrays."""
    wanted = getattr(module, "CONFORM_TENSORS", "numpy")
    library, _, device = str(wanted).partition(":")
    if wanted == "numpy":
        return ""
    if library != "torch":
        raise abi.UnavailableError(f"CONFORM_TENSORS is {wanted!r}, not 'numpy', 'torch' or 'torch:DEVICE'")
    abi.require("torch", "PyTorch")
    from conform.worker.torch.devices import open_device

    return str(open_device(device or "cpu", ""))


def run_device_check(check: Callable[[], object]) -> None:
    if check() is False:
        raise RuntimeError("conform_check_device returned False")


def spelling_warnings(module: ModuleType, misspelt: Mapping[str, str], known: Sequence[str]) -> Iterator[str]:
    for meant, name in misspelt.items():
        yield f"defines {name}, which conform does not use; did you mean {meant}?"
    dtypes = [*(dtype.name for dtype in DTYPES), "mixed"]
    for constant, names in {
        "OPERATORS": known,
        "IN_PLACE": known,
        "KEYWORDS": known,
        "DTYPES": dtypes,
    }.items():
        entries = {entry.partition(".")[0] for entry in listed_names(module, constant)}
        for entry, meant in misspelt_entries(entries, names):
            yield f"has {entry} in {constant}, which conform does not know; did you mean {meant}?"


def node_named(graph: Graph, launched: Any) -> Node:
    for node in graph.nodes:
        if launched is node or (isinstance(launched, str) and launched == node.name):
            return node
    raise MisuseError(f"run_graph says that it launched {launched!r}, which is no node of the graph")


class FileBackend:
    def __init__(self, module: ModuleType, options: dict[str, Any], misspelt: Mapping[str, str]) -> None:
        self._module = module
        self._misspelt = misspelt
        self._options = MappingProxyType(options)
        self._layouts = declared_names(module, "LAYOUTS", (*STRIDED, *TILES))
        self._device = tensor_device(module)

    def probes(self) -> list[Probe]:
        probes: list[Probe] = [partial(probe_torch, self._device)] if self._device else []
        if check := getattr(self._module, "conform_check_device", None):
            probes.append(partial(run_device_check, check))
            try:
                probes[-1]()
            except Exception as error:
                raise abi.UnavailableError(f"conform_check_device failed: {with_traceback(error)}") from None
        return probes

    def run_op(self, graph: Graph, host: Host) -> None:
        node = graph.nodes[0]
        function = getattr(self._module, node.op, None)
        if not callable(function):
            near = f", but has {self._misspelt[node.op]}" if node.op in self._misspelt else ""
            raise NotImplementedError(f"the file has no function {node.op}{near}")
        keywords = keywords_for(function, node)
        ctx = Context(host, self._options, self._device)
        inputs = self._inputs(graph, ctx)
        arguments = {"ctx": ctx} | node.arguments(inputs)
        with self._finishing():
            returned = function(**{keyword: arguments[keyword] for keyword in keywords})
        report_overlaps(returned, inputs, graph, host)
        deliver(ctx.finish(returned), graph, host)

    def run_graph(self, graph: Graph, host: Host) -> None:
        ctx = Context(host, self._options, self._device)
        function = self._module.run_graph
        keywords = {"ctx": ctx} if "ctx" in inspect.signature(function).parameters else {}
        inputs = self._inputs(graph, ctx)
        with self._finishing():
            returned = function(replace(graph, inputs=dict(inputs)), **keywords)
        is_pair = isinstance(returned, tuple | list) and len(returned) == 2
        if not is_pair or not isinstance(returned[1], list | tuple | set | frozenset):
            raise MisuseError("run_graph must return its outputs, and a list of the nodes that it launched")
        outputs, launched = returned
        for node in launched:
            host.launched(node_named(graph, node).index)
        if isinstance(outputs, dict):
            if missing := [name for name in graph.outputs if name not in outputs]:
                raise MisuseError(f"run_graph returned no output '{missing[0]}'")
            outputs = [outputs[name] for name in graph.outputs]
        report_overlaps(outputs, inputs, graph, host)
        deliver(ctx.finish(outputs), graph, host)

    def _finishing(self) -> AbstractContextManager[None]:
        if not self._device:
            return nullcontext()
        from conform.worker.torch.devices import finishing

        return finishing(sys.modules["torch"].device(self._device))

    def _inputs(self, graph: Graph, ctx: Context) -> dict[str, Any]:
        """Raises NotImplementedError if the file cannot be given the tensors, or cannot make the results."""
        placements = filter(None, map(graph.placement, range(len(graph.outputs) or 2)))
        for each in (*graph.inputs.values(), *placements):
            if each.layout in TILES and each.layout not in self._layouts:
                raise NotImplementedError(f"the layout {each.layout} is not in the file's LAYOUTS")
        for dtype in DTYPES:
            if any(node.attrs.get(attr) == dtype.name for node in graph.nodes for attr in DTYPE_ATTRS):
                to_numpy(dtype)
        return {name: ctx.expose(tensor) for name, tensor in graph.inputs.items()}


def open_file(path: Path, operators: Sequence[str], request: abi.Request) -> Backend:
    """An operator that starts with + counts only if the file lists it. One with ? is for spelling."""
    module = load(path)
    options = configure(module, request)
    known = list(dict.fromkeys(name.lstrip("+?") for name in operators))
    misspelt = misspelt_names(vars(module), path.read_bytes(), known)
    warnings = [f"warning: {path.name} {each}" for each in spelling_warnings(module, misspelt, known)]
    backend = FileBackend(module, options, misspelt)
    listed = listed_names(module, "OPERATORS")
    open_to_all = [name for name in dict.fromkeys(operators) if not name.startswith(("+", "?"))]
    later = [name[1:] for name in dict.fromkeys(operators) if name.startswith("+")]
    defined = {name: getattr(module, name, None) for name in (*open_to_all, *listed, *later)}
    functions = {name: function for name, function in defined.items() if callable(function)}
    unlisted = [name for name in later if name in functions and name not in (*open_to_all, *listed)]
    advice = (
        f"{path.name} defines {', '.join(unlisted)}, which is tested only if the file's OPERATORS lists it"
    )
    takes_operators = len(functions) > len(unlisted)
    takes_graphs = callable(getattr(module, "run_graph", None))
    if not takes_operators and not takes_graphs:
        lack = f"{path.name} defines no operator: it needs run_graph, or one of {', '.join(open_to_all)}"
        raise abi.UnavailableError("\n".join([advice if unlisted else lack, *warnings]))
    if lines := [advice] * bool(unlisted) + warnings:
        request("message", "\n".join(lines))
    return Backend(
        name=str(getattr(module, "NAME", path.stem)),
        version=str(getattr(module, "VERSION", "")),
        device=str(getattr(module, "DEVICE", "")),
        driver=f"Python {platform.python_version()}, NumPy {np.__version__}",
        run_op=backend.run_op if takes_operators else None,
        run_graph=backend.run_graph if takes_graphs else None,
        fusions=declared_names(module, "FUSIONS", FUSIONS),
        exact_plan=bool(getattr(module, "EXACT_PLAN", False)),
        probes=backend.probes(),
        operators=listed,
        keywords=named_keywords(functions) + listed_names(module, "KEYWORDS"),
        dtypes=listed_names(module, "DTYPES"),
        in_place=listed_names(module, "IN_PLACE"),
    )
