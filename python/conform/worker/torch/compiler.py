"""Runs a program through torch.compile, as one graph."""

from typing import Any

import torch

from conform.worker.abi import OptionError, require_torch
from conform.worker.graph import Graph
from conform.worker.memory import element_strides
from conform.worker.options import TRUTHS
from conform.worker.program import Program
from conform.worker.torch.composition import is_aligned


def compiler_named(text: str) -> str:
    if not TRUTHS.get(text.lower(), bool(text)):
        return ""
    # An older one cannot trace the adapter.
    require_torch((2, 5), "the option compile")
    if text.lower() in TRUTHS:
        return "inductor"
    if text not in torch.compiler.list_backends(exclude_tags=()):
        known = ", ".join(torch.compiler.list_backends())
        raise OptionError(f"the option compile is '{text}', not true or a backend of torch.compile: {known}")
    return text


def as_one_graph(program: Program, compiler: str) -> Program:
    """An exception cannot leave a whole graph, so the adapter's own are returned, and raised outside it."""

    def traced(inputs: dict[str, Any]) -> list[Any] | Exception:
        try:
            return program(inputs)
        except (ValueError, NotImplementedError) as error:
            return error

    torch.compiler.reset()
    compiled = torch.compile(traced, backend=compiler, fullgraph=True, dynamic=False)

    def run(inputs: dict[str, Any]) -> list[Any]:
        outcome: list[Any] | Exception = compiled(inputs)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return run


class Compiler:
    """Keeps the last graph, since conform repeats a call with other values."""

    def __init__(self, name: str) -> None:
        self.name = name
        # It cannot trace an offset. This marks the function itself, and `compile` keys on the offsets.
        torch.compiler.assume_constant_result(is_aligned)
        self._last: dict[str, Program] = {}

    def compile(self, graph: Graph, program: Program) -> Program:
        forms = [
            (name, each.dtype, each.shape, element_strides(each.bits), each.allocation.position_of(each.bits))
            for name, each in graph.inputs.items()
        ]
        key = repr((forms, graph.nodes, graph.outputs))
        if key not in self._last:
            self._last = {key: as_one_graph(program, self.name)}
        return self._last[key]
