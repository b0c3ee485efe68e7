"""Runs a table of formulas, each as an operator of its own, on a backend that reads the same table."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path

from interpreters import SYSTEM

DATA = Path(__file__).resolve().parents[1] / "data/formulas"
SMALL = (2, 4, 5, 6)


@dataclass(frozen=True)
class Row:
    text: str
    dtype: str
    program: str = ""  # What the backend runs, if not the formula.

    @property
    def formula(self):
        *steps, result = self.text.split("; ")
        return "\n".join([*steps, f"return {result}"])

    def inputs(self, specs):
        named = {node.id for node in ast.walk(ast.parse(self.formula)) if isinstance(node, ast.Name)}
        named |= set(re.findall(r"\w+", self.program))
        return {name: spec for name, spec in specs.items() if name in named} or {"x": specs["x"]}


def tensors(shape):
    """The inputs that the table's formulas may name."""
    _, channels, _, columns = shape or SMALL
    full = {"shape": list(shape)}
    return {
        "x": full,
        "y": full,
        "p": {**full, "fill": {"uniform": [0.5, 1.5]}},
        "e": {**full, "fill": "special"},
        "g": {**full, "dtype": "f32", "fill": "permutation"},
        "s": {"shape": []},
        "v": {"shape": [columns]},
        "w": {"shape": [columns, 7]},
        "f": {"shape": [channels, channels, 2, 3]},
        "m": {**full, "dtype": "bool"},
        "n": {**full, "dtype": "s8"},
        "u": {**full, "dtype": "u8"},
        "i": {**full, "dtype": "s32", "fill": {"range": [-999, 999]}},
        "j": {**full, "dtype": "s32", "fill": {"range": [1, 8]}},
        "big": {**full, "dtype": "s64"},
        "k": {**full, "dtype": "s64", "fill": {"range": [-columns, max(columns, 1)]}},
        "r": {"shape": [5], "dtype": "s32", "values": [1, 0, -1, 1, -channels]},
        "o": {"shape": [3], "dtype": "s64", "values": [3, 0, 1]},
    }


def run_table(conform, rows, specs, backend, dtype="f32", env=SYSTEM, is_refused=None):
    """The results, by the rows' texts. A row for which `is_refused` holds must be invalid."""
    operators, cases, table = [], [], {}
    for number, row in enumerate(rows):
        name, inputs = f"row{number}", row.inputs(specs)
        declared = {key: {"dtype": spec.get("dtype", dtype)} for key, spec in inputs.items()}
        operators.append({"name": name, "inputs": declared, "formula": row.formula})
        cases.append({"name": name, "op": name, "dtype": dtype, "inputs": inputs})
        if is_refused and is_refused(row.formula, inputs):
            cases[-1]["expect"] = {"error": True}
        table[name] = (row.program or row.formula, row.dtype)
    conform.write("table.json", json.dumps(table))
    file = conform.write(
        "ops.yaml", json.dumps({"version": 1, "operators": operators, "cases": cases}, indent=1)
    )
    outcome = conform.run(file, "--backend", f"python:{DATA}/{backend}", "--jobs", 1, env=env)
    assert outcome.report, outcome.err
    return {row.program or row.text: outcome.result(f"row{number}") for number, row in enumerate(rows)}


def assert_all(verdict, results):
    found = {key: each.get("kind", each["status"]) for key, each in results.items()}
    others = [f"{key}: {found[key]}. {results[key].get('message')}" for key in found if found[key] != verdict]
    assert found
    assert not others, "\n".join(others)
