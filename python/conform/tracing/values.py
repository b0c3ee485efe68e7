"""The steps that a trace records, and the formula that they come to."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from conform.errors import UnsupportedReference
from conform.names import Names

LONGEST_INLINED = 72
ASSIGNMENT = re.compile(r"(\w+)\s*[-+*/]?=(?!=)")


class Line(NamedTuple):
    file: str = ""
    number: int = 0
    text: str = ""
    is_backward: bool = False

    @property
    def place(self) -> str:
        return "the gradient of " * self.is_backward + f"line {self.number} of {Path(self.file).name}"

    def __str__(self) -> str:
        return f"{self.file.removeprefix(f'{Path.cwd()}/')}:{self.number}: {self.text}"

    def unsupported(self, reason: str) -> UnsupportedReference:
        return UnsupportedReference(f"the reference {reason}\n  {self}")


class Extents(tuple[int, ...]):
    """A shape, whose numbers may be written as axis names."""


@dataclass(eq=False)
class Value:
    """`template` is an expression over `operands`, or an assignment to a part of `x`. An input has none."""

    template: str
    operands: Mapping[str, Any]
    dtype: Any
    shape: tuple[int, ...]
    name: str
    line: Line = field(default_factory=Line)
    varies: bool = False  # It depends on the values of a float input.
    order: int = field(default_factory=count().__next__)

    @property
    def ndim(self) -> int:
        return len(self.shape)


def values_in(operand: Any) -> Iterator[Value]:
    if isinstance(operand, Value):
        yield operand
    elif isinstance(operand, list | tuple):
        for item in operand:
            yield from values_in(item)


def names_in(tree: ast.AST) -> list[ast.Name]:
    """Without those of the functions that it calls."""
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called]


def used_by(value: Value) -> list[Value]:
    """Once for each use."""
    names = names_in(ast.parse(value.template))
    return [each for name in names for each in values_in(value.operands.get(name.id))]


class Formula:
    """The text that computes some values. `inputs` maps each input that it reads to its name in the text."""

    def __init__(self, outputs: Sequence[Value], inputs: Sequence[Value], axes: Mapping[int, str]) -> None:
        self.lines: list[tuple[str, Line]] = []
        self._axes = axes
        self._names = Names(axes.values())
        uses = Counter(outputs)
        readers: dict[Value, Value] = {}
        waiting = list(uses)
        while waiting:
            value = waiting.pop()
            if value.template == "unbounded":
                raise value.line.unsupported(f"uses {value.name}, which conform has no error bound for")
            for operand in used_by(value):
                waiting += [] if uses[operand] else [operand]
                uses[operand] += 1
                readers[operand] = value
        steps = sorted(uses, key=lambda value: value.order)
        sources = dict.fromkeys([*inputs, *(value for value in steps if not value.template)])
        self.inputs = {value: self._names.new(value.name) for value in sources}
        self._texts = dict(self.inputs)
        last_of_line = {value.line: value for value in steps}
        for value in steps:
            if value.template:
                is_last = [value] == list(outputs)
                ends_line = value not in readers or readers[value].line != value.line
                self._write(
                    value, uses[value] == 1 and (is_last or not ends_line), last_of_line[value.line] is value
                )
        self.lines.append(("return " + ", ".join(self._texts[value] for value in outputs), outputs[0].line))

    @property
    def text(self) -> str:
        return "".join(f"{text}\n" for text, _ in self.lines)

    def _literal(self, operand: Any) -> str:
        if isinstance(operand, Value):
            return self._texts[operand]
        if isinstance(operand, Extents) and self._axes:
            named = [self._axes.get(size, size) for size in operand]
            rest = [i for i, size in enumerate(named) if isinstance(size, int) and size > 1]
            named = [
                -1 if [i] == rest and 0 not in operand and self._is_reshape else size
                for i, size in enumerate(named)
            ]
            return f"({''.join(f'{size}, ' for size in named)})"
        if isinstance(operand, list | tuple):
            return f"({''.join(f'{self._literal(item)}, ' for item in operand)})"
        return repr(operand)

    def _expanded(self, template: str, operands: Mapping[str, Any]) -> str:
        """Python's own printer leaves only the brackets that are needed."""
        self._is_reshape = template == "x.reshape(shape)"
        tree = ast.parse(template)
        for name in names_in(tree):
            if name.id in operands:
                name.id = f"({self._literal(operands[name.id])})"
        return ast.unparse(ast.parse(ast.unparse(tree)))

    def _write(self, value: Value, may_inline: bool, ends_line: bool) -> None:
        assigns = value.template.startswith("x[") and "] = " in value.template
        text = self._expanded("x" if assigns else value.template, value.operands)
        if may_inline and not assigns and len(text) <= LONGEST_INLINED:
            self._texts[value] = text
            return
        written = ASSIGNMENT.match(value.line.text) if ends_line and not value.line.is_backward else None
        name = self._texts[value] = self._names.new(written[1] if written else value.name)
        self.lines.append((f"{name} = {text}", value.line))
        if assigns:
            self.lines.append((self._expanded(value.template, {**value.operands, "x": value}), value.line))
