'''Makes a backend of every operator from a file of faults, each of which imitates one bug report.

    import numpy as np
    from _reported import Array, Correct, Result, Values, backend, fault, graph_fault, interpret

    from conform import Graph


    @fault("softmax")
    def long_row_tail(correct: Correct, x: Array, dim: int) -> Result:
        """Past 1,024 elements, a last partial vector of 4 is not written."""
        if dim == -1 and x.ndim and x.shape[-1] > 1024:
            y = correct()
            y[..., x.shape[-1] // 4 * 4 :] = np.nan
            return y


    @graph_fault("cat")
    def pieces_reordered(graph: Graph, values: Values) -> Result:
        """A cat of all of a split's pieces is replaced by the split's input, whatever their order."""
        for cut in graph.nodes:
            for join in graph.nodes:
                if (cut.op, join.op) == ("split", "cat") and {*cut.outputs} == {*join.inputs["xs"]}:
                    return interpret(graph, {join.outputs[0]: values[cut.inputs["x"]]})


    backend(globals())

A fault is named OP/FUNCTION, and its docstring is its sentence. `backend(globals(), MODULE...)` also takes
the faults of other modules. It defines FAULTS, OPTIONS and the rest, and serves the operators through the
module's `__getattr__`, so `sum` and `max` stay Python's. No global there may have an operator's name.

An operator's fault
- Takes `correct`, and by name any of the call's inputs and attributes, and `ctx`. It sees only valid calls.
- `correct()` is the right result, in new memory: an array, or a list of them if there are several.
  `correct(x=other)` changes some arguments. cache_write's changes the caches, and has not run beforehand.
  KERNELS[OP] is any operator's correct kernel, which takes every argument by keyword.
- Returns the wrong result, or None if it is not triggered.
- Raises RuntimeError for a crash, and RefusedError to refuse the call. Any other exception is a slip in the
  imitation, and makes the case unsupported, so that it cannot count as caught.
- May keep state between calls in a global.
- Gets conform's own output from `ctx.output(y.shape, y.dtype, index=0)`, to leave part of it unwritten, to
  write past it (see `_layers.addressed`), or to ask `np.may_share_memory(out, x)` whether it is in place.
  `_layers.misread` reads an input with the wrong strides.

A graph's fault
- Takes the graph, and the right value of each tensor by name. It sees only valid graphs, and no case of a
  single operator. It returns the values by name, or None if it is not triggered.
- `interpret(graph, {NAME: value})` runs the graph with those values in place of what their nodes make.
'''

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from _layers import require_axes
from _numbers import TYPES, ceil_div, check_fault
from _numbers import Array as Array

from conform import Context, Graph, Tiled

Result = Any
Correct = Callable[..., Any]
Values = dict[str, Any]

MODULES = [
    *("_basic", "activations", "attention", "caches", "convolution", "gradients", "norm_gradients"),
    *("norms", "quantized", "quantized_products", "reductions", "routing"),
]


class RefusedError(ValueError):
    """A fault's refusal of a valid call."""


class Heap:
    """The correct kernels' `ctx`. It leaves conform's outputs to the fault, and lets a kernel run twice."""

    def output(self, shape: tuple[int, ...], dtype: str, layout: str = "row", index: int = 0) -> Any:
        if layout == "128x4":
            size = 512 * ceil_div(shape[0], 128) * ceil_div(shape[1], 4)
            return Tiled(np.zeros(size, TYPES[dtype]), shape, layout)
        return np.zeros(shape, TYPES[dtype], "F" if layout == "col" else "C")


def parameters(function: Correct) -> list[str]:
    return list(inspect.signature(function).parameters)


def on_heap(function: Correct) -> Correct:
    extra = {"ctx": Heap()} if "ctx" in parameters(function) else {}
    return lambda **arguments: function(**arguments, **extra)


FUNCTIONS: dict[str, Correct] = {
    op: getattr(module, op) for module in map(import_module, MODULES) for op in module.OPERATORS
}
KERNELS = {op: on_heap(function) for op, function in FUNCTIONS.items()}


@dataclass(frozen=True)
class Fault:
    op: str
    function: Correct
    takes_graph: bool

    @property
    def name(self) -> str:
        return f"{self.op}/{self.function.__name__}"


def fault(op: str) -> Callable[[Correct], Fault]:
    return lambda function: Fault(op, function, takes_graph=False)


def graph_fault(op: str) -> Callable[[Correct], Fault]:
    """`op` is an operator that the graph must contain."""
    return lambda function: Fault(op, function, takes_graph=True)


@contextmanager
def excusing_slips() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, RefusedError):
        raise
    except Exception as error:
        raise NotImplementedError(f"a slip in the fault's own code: {error!r}") from error


def interpret(graph: Graph, replaced: Mapping[str, Any] | None = None) -> Values:
    values = dict(graph.inputs)
    for node in graph.nodes:
        if node.op not in KERNELS:
            raise NotImplementedError(f"there is no kernel for {node.op}")
        made = KERNELS[node.op](**node.arguments(values))
        for name, value in zip(node.outputs, made if isinstance(made, list) else [made], strict=True):
            values[name] = (replaced or {}).get(name, value)
    return values


def run_faulty(chosen: Fault, arguments: Values, ctx: Context) -> Result:
    kernel, unused = KERNELS[chosen.op], []
    # The correct kernel goes first, to reject an invalid call, unless it would change its inputs.
    if chosen.op == "cache_write":
        axes = {"k": "TGD", "v": "TGD", "k_cache": "PSGD", "v_cache": "PSGD", "slots": "T"}
        require_axes(*((arguments[name], letters) for name, letters in axes.items()))
    else:
        unused.append(kernel(**arguments))

    def correct(**changes: Any) -> Result:
        return unused.pop() if unused and not changes else kernel(**arguments | changes)

    # conform passes an operator's newer keywords only if the case sets them.
    defaults = {name: p.default for name, p in inspect.signature(FUNCTIONS[chosen.op]).parameters.items()}
    offered = defaults | arguments | {"correct": correct, "ctx": ctx}
    with excusing_slips():
        result = chosen.function(**{name: offered[name] for name in parameters(chosen.function)})
    return correct() if result is None else result


def operator_function(op: str, chosen: Fault | None) -> Correct:
    def run(ctx: Context, **arguments: Any) -> Result:
        if chosen and chosen.op == op and not chosen.takes_graph:
            return run_faulty(chosen, arguments, ctx)
        return KERNELS[op](**arguments)

    return run


def graph_function(chosen: Fault | None) -> Correct:
    def run_graph(graph: Graph) -> Result:
        values = interpret(graph)
        if chosen and any(node.op == chosen.op for node in graph.nodes):
            with excusing_slips():
                values = chosen.function(graph, values) or values
        return values, graph.nodes

    return run_graph


def backend(namespace: dict[str, Any], *modules: ModuleType) -> None:
    """Makes the module with these globals a backend, with its own faults and those of `modules`."""
    if taken := namespace.keys() & KERNELS.keys():
        raise ValueError(f"the globals {sorted(taken)} would hide the operators of those names")
    scopes = (namespace, *map(vars, modules))
    faults = {each.name: each for scope in scopes for each in scope.values() if isinstance(each, Fault)}
    if unknown := [name for name, each in faults.items() if each.op not in KERNELS]:
        raise ValueError(f"the faults {unknown} name no operator")
    served: dict[str, Correct] = {}

    def conform_open(options: dict[str, str]) -> None:
        check_fault(options["fault"], faults)
        chosen = faults.get(options["fault"])
        served.update({op: operator_function(op, chosen) for op in KERNELS})
        # An operator's fault needs conform's memory around each input, so its graphs run node by node.
        if chosen is None or chosen.takes_graph:
            served["run_graph"] = graph_function(chosen)

    def look_up(name: str) -> Correct:
        if name not in served:
            raise AttributeError(name)
        return served[name]

    namespace.update(
        FAULTS={name: " ".join((each.function.__doc__ or "").split()) for name, each in faults.items()},
        GRAPH_FAULTS=[name for name, each in faults.items() if each.takes_graph],
        OPTIONS={"fault": ""},
        OPERATORS=list(KERNELS),
        IN_PLACE=list(KERNELS),
        KEYWORDS=[f"{op}.{name}" for op, function in FUNCTIONS.items() for name in parameters(function)],
        DTYPES=[*TYPES, "mixed"],
        LAYOUTS=["128x4"],
        conform_open=conform_open,
        __getattr__=look_up,
    )
