"""What a check raises."""

from __future__ import annotations

import os
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from conform.result import Result


class UnsupportedReference(Exception):  # noqa: N818
    """The reference has no error bound: it is random, branches on its data, or uses an unknown step."""

    __module__ = "conform"


class KernelFault(Exception):  # noqa: N818
    """A call went wrong before any value was compared."""

    def __init__(self, kind: str, message: str, is_fatal: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.is_fatal = is_fatal  # The kernel's device or process is lost.


class NotPassed(AssertionError):  # noqa: N818
    def __init__(self, result: Result) -> None:
        super().__init__(str(result))
        self.result = result

    @property
    def layer(self) -> str | None:
        """For a model, the first such layer's name in `named_modules()`."""
        return self.result.record.get("layer")

    def __reduce__(self) -> tuple[Any, ...]:
        """The result holds the user's functions and tensors, which need not cross to another process."""
        return type(self), (self.result.detached(),)

    def _repr_html_(self) -> str:
        return self.result._repr_html_()

    def _render_traceback_(self) -> list[str]:
        """IPython calls this to show an exception. A notebook then gets the heat map too."""
        ipython = sys.modules.get("IPython")
        if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
            sys.modules["IPython.display"].display({"text/html": self._repr_html_()}, raw=True)
        return "".join(traceback.format_exception(self)).splitlines()


class Failure(NotPassed):
    """The kernel is wrong."""

    __module__ = "conform"

    @property
    def kind(self) -> str:
        """As in a results file: "mismatch", "out_of_bounds" and so on."""
        return str(self.result.record["kind"])

    @property
    def cause(self) -> str:
        """A sentence on what the kernel does wrong, or empty if none was found."""
        return str(self.result.record.get("cause", ""))

    @property
    def inputs(self) -> dict[str, Any]:
        """New copies of the tensors on which it failed, by name."""
        return self.result.inputs()

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes a case file, with the inputs and a backend for the kernel beside it. Returns its path."""
        from conform.saving import save_case

        return save_case(self.result, Path(path))


class Inconclusive(NotPassed):
    """Nothing was wrong, but that means nothing: the error bound was too wide, or every output was empty."""

    __module__ = "conform"
