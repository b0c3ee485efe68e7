"""For a library's backend: a function for each operator, called node by node on the library's own values."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from conform.worker.errors import MisuseError
from conform.worker.graph import Graph, keywords_for

Function = Callable[..., Any]
# From a graph's inputs by name to its outputs.
Program = Callable[[dict[str, Any]], list[Any]]
# Sees a function and its arguments before the call, and may raise NotImplementedError.
Screen = Callable[[Function, Iterable[Any]], None]

_compositions: list[str] = []


class OutputCountError(MisuseError):
    """A node made more or fewer tensors than the graph names."""


def operators_in(*modules: ModuleType) -> dict[str, Function]:
    """Each public function that the modules define is the operator of its name."""
    return {
        name: function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }


def takes_out(function: Function) -> bool:
    """Such a function gets, as `out`, the input whose memory its first output takes."""
    return "out" in inspect.signature(function).parameters


def build_program(
    graph: Graph, library: str, operators: Mapping[str, Function], screen: Screen | None = None
) -> Program:
    """Raises NotImplementedError if the library lacks an operator, or a keyword that a node needs."""
    steps = []
    for node in graph.nodes:
        if node.op not in operators:
            raise NotImplementedError(f"{library} has no {node.op}")
        function = operators[node.op]
        try:
            keywords = keywords_for(function, node)
        except NotImplementedError as error:
            raise NotImplementedError(f"in {library}, {error}") from None
        steps.append((node, function, keywords, 0 in node.in_place and takes_out(function)))
    wanted = graph.outputs

    def run(inputs: dict[str, Any]) -> list[Any]:
        values = dict(inputs)
        for node, function, keywords, is_in_place in steps:
            arguments = node.arguments(values)
            given = {keyword: arguments[keyword] for keyword in keywords}
            if is_in_place:
                given["out"] = values[node.in_place[0]]
            if screen is not None:
                screen(function, given.values())
            made = function(**given)
            results = list(made) if isinstance(made, (tuple, list)) else [made]
            if not wanted:
                return results
            if len(results) != len(node.outputs):
                raise OutputCountError(f"'{node.name}' made {len(results)} tensors, not {len(node.outputs)}")
            values.update(zip(node.outputs, results, strict=True))
        return [values[name] for name in wanted]

    return run


def composed(reason: str) -> None:
    """For an operator's function to call if it uses several of the library's operators in place of one."""
    _compositions.append(reason)


@contextmanager
def noting_compositions(note: Callable[[str], None]) -> Iterator[None]:
    """Tells a result of the library's own kernel from one that the adapter put together."""
    _compositions.clear()
    yield
    note(f"composition: {', '.join(dict.fromkeys(_compositions))}" if _compositions else "native")
