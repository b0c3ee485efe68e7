"""Names that a formula can use."""

import keyword
import re
from collections.abc import Iterable
from itertools import chain, count

from conform.worker.dtypes import DTYPES

RESERVED = (
    "_",
    "ops",
    "graph",
    "ctx",
    "inf",
    "nan",
    "pi",
    *keyword.kwlist,
    *(dtype.name for dtype in DTYPES),
)


class Names:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*RESERVED, *taken}

    def new(self, wanted: str) -> str:
        """As close to it as can be."""
        stem = re.sub(r"[\W_]+", "_", wanted.removeprefix("self."), flags=re.ASCII).strip("_")[:80]
        stem = stem if stem[:1].isalpha() else f"t{stem}"
        name = next(
            each for each in chain([stem], (f"{stem}_{i}" for i in count(2))) if each not in self._taken
        )
        self._taken.add(name)
        return name
