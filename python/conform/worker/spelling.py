"""Finds names in a backend's file that are nearly those which conform looks for."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from types import ModuleType
from typing import Any

HOOKS = ("run_graph", "conform_open", "conform_check_device")
SETTINGS = (
    *("NAME", "VERSION", "DEVICE", "CONFORM_TENSORS", "OPTIONS", "LAYOUTS", "FUSIONS", "EXACT_PLAN"),
    *("OPERATORS", "KEYWORDS", "DTYPES", "IN_PLACE"),
)
# In a shorter name, one wrong letter makes another word: `gemv`, `pad`, `min`.
SHORTEST_WITH_A_WRONG_LETTER = 5


@cache
def _letters(name: str) -> str:
    """Case, underscores and doubled letters make no difference."""
    return re.sub(r"(.)\1+", r"\1", name.lower().replace("_", ""))


def is_near(name: str, known: str) -> bool:
    """Whether they differ by no more than a swap of neighbours, or in a long name by one letter."""
    if _letters(name) == _letters(known):
        return True
    first, second = name.lower(), known.lower()
    same = next((i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), None)
    start = min(len(first), len(second)) if same is None else same
    first, second = first[start:], second[start:]
    if first[:2] == second[:2][::-1] and first[2:] == second[2:]:
        return True
    has_one_wrong = first[1:] == second[1:] or first[1:] == second or first == second[1:]
    return has_one_wrong and len(known) >= SHORTEST_WITH_A_WRONG_LETTER


def _meant_by(name: str, known: Sequence[str]) -> str:
    return "" if name in known else next((each for each in known if is_near(name, each)), "")


def _unused_names(source: bytes) -> set[str]:
    """Those that the file binds and never reads. That leaves out helpers, and what `import *` brings."""
    bound: set[str] = set()
    read: set[str] = set()
    for statement in ast.parse(source).body:
        is_script = isinstance(statement, ast.If) and "__main__" in ast.dump(statement.test)
        for node in () if is_script else ast.walk(statement):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            elif isinstance(node, ast.FunctionDef):
                bound.add(node.name)
            elif isinstance(node, ast.alias):
                bound.add(node.asname or node.name)
    return bound - read


def misspelt_names(members: Mapping[str, Any], source: bytes, operators: Sequence[str]) -> dict[str, str]:
    """From each name that the file lacks, to what it has in its place."""
    found = {}
    for name in sorted(_unused_names(source) & members.keys()):
        value = members[name]
        if name.startswith("_") or isinstance(value, ModuleType):
            continue
        meant = _meant_by(name, (*operators, *HOOKS) if callable(value) else SETTINGS)
        if meant and meant not in members:
            found[meant] = name
    return found


def misspelt_entries(entries: Iterable[str], known: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with what it is near. One that is near nothing may be of a later release, or of other cases."""
    listed = sorted(entries)
    for entry in listed:
        if (meant := _meant_by(entry, known)) and meant not in listed:
            yield entry, meant
