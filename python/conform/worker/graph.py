"""Operator calls and graphs, as Python values."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from conform.worker.layouts import Placement
from conform.worker.memory import read_tensors


@dataclass(frozen=True, eq=False)
class Node:
    index: int
    name: str
    op: str
    inputs: dict[str, Any]  # By signature name: a value's name, a list of names, or None if absent.
    attrs: dict[str, Any]  # Every attribute, with the defaults filled in.
    outputs: list[str]  # Empty for a single operator, whose backend infers how many there are.
    needs: tuple[str, ...]  # The inputs that are present, and the attributes at other than their default.
    in_place: dict[int, str]  # An output's position, to the name of the value whose memory it takes.
    updates: tuple[int, ...]  # Those of these outputs that the operator always makes in place.

    def arguments(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords of this call, given the tensors by name."""

        def look_up(name: Any) -> Any:
            if isinstance(name, list):
                return [values[member] for member in name]
            return None if name is None else values[name]

        return {keyword: look_up(name) for keyword, name in self.inputs.items()} | self.attrs

    def placement(self, output: int = 0) -> Placement | None:
        """The layout that this call names for an output, if it does."""
        if self.op == "quantize" and output == 1 and "scale_layout" in self.needs:
            return Placement(self.attrs["scale_layout"])
        if self.op == "reorder" and "layout" in self.attrs:
            return Placement(self.attrs["layout"])
        if self.op == "int8_gemm" and ("out_layout" in self.needs or "out_ld" in self.needs):
            return Placement(self.attrs.get("out_layout", "row"), self.attrs.get("out_ld"))
        return None


@dataclass(frozen=True, eq=False)
class Graph:
    inputs: dict[str, Any]  # Tensors by name.
    nodes: list[Node]  # Each comes after the nodes that it reads from.
    outputs: list[str]

    def in_place(self) -> list[int]:
        """The positions of the outputs that their nodes make in place."""
        if not self.outputs:
            return list(self.nodes[0].in_place)
        names = {node.outputs[output] for node in self.nodes for output in node.in_place}
        return [index for index, name in enumerate(self.outputs) if name in names]

    def placement(self, output: int) -> Placement | None:
        if not self.outputs:
            return self.nodes[0].placement(output)
        for name in self.outputs[output : output + 1]:
            for node in self.nodes:
                if name in node.outputs:
                    return node.placement(node.outputs.index(name))
        return None


def named_keywords(functions: Mapping[str, Callable[..., Any]]) -> list[str]:
    """Each "OPERATOR.NAME" that the operators' functions take by name, which `**kwargs` does not do."""
    keywords = []
    for op, function in functions.items():
        with suppress(TypeError, ValueError):
            keywords += [f"{op}.{name}" for name in names_of(inspect.signature(function).parameters.values())]
    return keywords


def names_of(parameters: Iterable[inspect.Parameter]) -> list[str]:
    return [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]


def keywords_for(function: Callable[..., Any], node: Node) -> list[str]:
    """The node's keywords that the function takes. Raises NotImplementedError if it lacks a needed one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        raise NotImplementedError(f"{node.op} is {function!r}, which has no signature to read") from None
    offered = [*node.inputs, *node.attrs]
    named = names_of(parameters)
    if any(each.kind == each.VAR_KEYWORD for each in parameters):
        named += offered
    if lacking := [keyword for keyword in node.needs if keyword not in named]:
        raise NotImplementedError(f"{node.op} has no argument named {' or '.join(map(repr, lacking))}")
    return [keyword for keyword in [*offered, "ctx"] if keyword in named]


def read_node(node: dict[str, Any], index: int, reads: Sequence[str | None], makes: list[str]) -> Node:
    inputs: dict[str, Any] = {}
    for keyword, value in zip(node["input_names"], reads, strict=True):
        if node["takes_list"]:
            inputs.setdefault(keyword, []).extend([] if value is None else [value])
        else:
            inputs[keyword] = value
    attrs = {
        name: float(value["float"]) if isinstance(value, dict) else value for name, value, _ in node["attrs"]
    }
    needs = [keyword for keyword, value in inputs.items() if value is not None]
    needs += [name for name, _, is_default in node["attrs"] if not is_default]
    in_place = {output: str(reads[source]) for output, source, _ in node["in_place"]}
    updates = tuple(output for output, _, is_update in node["in_place"] if is_update)
    return Node(index, node["name"], node["op"], inputs, attrs, makes, tuple(needs), in_place, updates)


def read_operator(call: dict[str, Any]) -> Graph:
    """A single operator, as a graph of one node that names no output. Its inputs are Guarded."""
    reads = [str(i) if tensor else None for i, tensor in enumerate(call["inputs"])]
    inputs = read_tensors({name: tensor for name, tensor in zip(reads, call["inputs"], strict=True) if name})
    return Graph(inputs, [read_node(call["node"], 0, reads, [])], [])


def read_graph(graph: dict[str, Any]) -> Graph:
    """Its inputs are Guarded."""
    names = graph["value_names"]
    nodes = []
    for index, node in enumerate(graph["nodes"]):
        reads = [None if value < 0 else names[value] for value in node["inputs"]]
        nodes.append(read_node(node, index, reads, [names[value] for value in node["outputs"]]))
    inputs = read_tensors({names[i]: tensor for i, tensor in enumerate(graph["inputs"])})
    return Graph(inputs, nodes, [names[value] for value in graph["outputs"]])
