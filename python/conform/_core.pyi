"""The C++ side: guarded memory, the judge and the reports."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

VERSION: str
# Each is a dtype's name, and the elements' bits as integers.
Arrays = Sequence[tuple[str, NDArray[Any]]]

class InputError(ValueError): ...

class Staged:
    """An input's allocation, with its guard bytes and gaps poisoned. The caller writes the elements."""

    def __init__(
        self, dtype: str, shape: Sequence[int], strides: Sequence[int], offset: int, guard_bytes: int, /
    ) -> None: ...
    @property
    def memory(self) -> NDArray[np.uint8]: ...
    @property
    def base(self) -> int:
        """The aligned position in `memory` from which the offset counts."""
    @property
    def first(self) -> int:
        """The position of the first element."""
    def safetensors(self) -> bytes:
        """The content of a file of its elements."""
    def damage(self, memory: NDArray[np.uint8], name: str, may_change: bool, /) -> tuple[str, str] | None:
        """The kind of failure and its message, if a kernel changed this copy where it may not."""

class Tolerances:
    def __init__(self, name: str, text: str, as_written: bool, own_operator: str, /) -> None:
        """From a tolerance file's text, or if that is empty, from what --tolerance takes."""
    def to_yaml(self) -> str: ...

class Reference:
    @overload
    def __init__(self, stock_name: str, call: str, /) -> None: ...
    @overload
    def __init__(
        self, entry: str, formula: str, origins: Sequence[tuple[str, str]], call: str, /
    ) -> None: ...
    def infer(
        self, names: Sequence[str], inputs: Sequence[Staged | None], /
    ) -> list[tuple[str, list[int]]]: ...
    def view_sources(self, names: Sequence[str], inputs: Sequence[Staged | None], /) -> list[int]: ...
    def judge(
        self,
        names: Sequence[str],
        inputs: Sequence[Staged | None],
        warmup: Sequence[Staged | None],
        output_names: Sequence[str],
        kernels: Sequence[tuple[Arrays, Arrays, bool, bool]],
        tolerances: Tolerances,
        explain_seconds: float,
        needs_finite: bool,
        /,
    ) -> list[tuple[str, list[str]]]:
        """For each kernel, a result as JSON and the outputs that are inconclusive.

        A kernel is its outputs, those of a second call if they differ, whether they were poisoned, and
        whether the warm-up call gave the same. With none, one result says whether the inputs can be judged.
        """

class Run:
    def __init__(self, json: str, /) -> None: ...
    def json(self) -> str: ...
    def html(self) -> str: ...

def poison(dtype: str, is_repeat: bool, /) -> int:
    """The four bytes that fill an output before a call."""

def stock_inputs(name: str, /) -> list[tuple[str, str]]:
    """Each input's name, and "required", "optional" or "list". Empty if there is no such operator."""

def stock_defaults(name: str, /) -> dict[str, Any]:
    """Each attribute's default, or None."""

def stock_updates(name: str, /) -> list[int]:
    """The positions of the inputs that it changes. Its last outputs are their new values."""

def describe(result: str, /) -> str: ...
def terminal_safe(text: str, /) -> str: ...
