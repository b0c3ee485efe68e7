"""Tells conform which files a Python backend reads, and which of them are its own code."""

import ctypes
import os
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

# What kernels run on. Like a driver, each may differ between the machines of one run.
FRAMEWORKS = frozenset(("conform", "cupy", "jax", "jaxlib", "ml_dtypes", "numpy", "torch", "triton"))
# Python's audit events, and the place of the file among each one's arguments.
EVENTS = {"open": 0, "exec": 0, "import": 1, "ctypes.dlopen": 0}
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep


def is_standard(file: str) -> bool:
    return file.startswith("<") or (file.startswith(STANDARD_LIBRARY) and "-packages/" not in file)


def root_of(path: Path) -> Path:
    """The folder from which Python would import it."""
    if roots := {Path(each).absolute() for each in sys.path}.intersection(path.parents):
        return max(roots, key=lambda root: len(root.parts))
    return next((folder for folder in path.parents if not (folder / "__init__.py").exists()), path.parent)


def caller() -> str:
    """The file of the code that caused the event. NumPy's and PyTorch's load_library only pass it on."""
    frame: FrameType | None = sys._getframe()
    while frame and (
        frame.f_code.co_filename == __file__
        or is_standard(frame.f_code.co_filename)
        or (
            frame.f_code.co_name == "load_library" and frame.f_globals["__name__"].split(".")[0] in FRAMEWORKS
        )
    ):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


def find_library(name: str) -> Path:
    """Where dlopen finds it, unless that is among the system's."""
    folders = [""] if os.sep in name else os.environ.get("LD_LIBRARY_PATH", "").split(":")
    return next((path for folder in folders if (path := Path(folder, name)).exists()), Path(name))


class Watcher:
    """A file is the backend's own code if its own code loads it, unless it is a framework's."""

    def __init__(self, library: str, main: Path) -> None:
        self._note = ctypes.PyDLL(library).conform_worker_note_file
        self._folder = main.resolve().parent
        self._started = time.time()
        self._own = {str(main)}
        self._read: set[Path] = set()
        self._note(bytes(main), os.fsencode(main.name))

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in EVENTS:
            return
        # An error here would fail what the backend is doing.
        with suppress(OSError, TypeError, ValueError):
            subject = arguments[EVENTS[event]]
            file = os.fsdecode(getattr(subject, "co_filename", subject))
            if event != "open":
                self._on_code(file, is_library=event == "ctypes.dlopen")
            elif arguments[2] & os.O_ACCMODE != os.O_WRONLY and not file.endswith(".pyc"):
                self._on_read(Path(file).absolute())

    def _on_read(self, file: Path) -> None:
        if file not in self._read:
            self._read.add(file)
            self._note(bytes(file), b"")

    def _on_code(self, file: str, is_library: bool) -> None:
        if file in self._own or is_standard(file):
            return
        is_asked_for = caller() in self._own
        if not is_asked_for and not is_library:
            return
        path = (find_library(file) if is_library else Path(file)).absolute()
        root = root_of(path)
        name = path.relative_to(root)
        # Another package may load a library of the backend's for it.
        if name.parts[0] in FRAMEWORKS or not (is_asked_for or root == self._folder):
            return
        self._own.add(file)
        # What the backend has just compiled need not have the same bytes twice.
        is_generated = self._started <= path.stat().st_mtime <= time.time()
        self._note(bytes(path), b"" if is_generated else bytes(name))


def watch_files(library: str, main: Path) -> None:
    sys.addaudithook(Watcher(library, main).on_event)
