"""The files that pytest and `check_model` write reports to, with the care that the command line takes."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

REPORT_START = re.compile(rb'\s*\{\s*"version":\s*1,\s*"verdict":|<.*<title>conform', re.DOTALL)
LOCK_ATTEMPTS = 8


class OutputError(ValueError):
    """A file must not be written."""


def is_same(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()


def is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return REPORT_START.match(file.read(2048)) is not None
    return False


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """The lock of harness/system/output_files.h. On a file system without locks, it does nothing."""
    lock = target.with_name(f".conform-{os.fsdecode(os.fsencode(target.name)[:200])}.lock")
    with ExitStack() as stack:
        # Its last holder may remove the file between the opening and the locking.
        for _ in range(LOCK_ATTEMPTS):
            try:
                file = os.open(lock, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
                stack.callback(os.close, file)
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(os.fstat(file), lock.stat()):
                    break
            except BlockingIOError:
                raise OutputError(f"{target}: another run is writing this file") from None
            except OSError:
                pass
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


def replace(target: Path, text: str) -> None:
    new = target.with_name(f".conform-{uuid.uuid4().hex}.tmp")
    try:
        new.write_text(text, encoding="utf-8")
        if target.exists():
            shutil.copymode(target, new)
        new.replace(target)
    finally:
        new.unlink(missing_ok=True)


def kept_copy_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.conform-old")


def is_stream(path: Path) -> bool:
    is_descriptor = str(path.absolute()).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (path.exists() and not path.is_file())


def objection(path: Path, paths: Mapping[str, Path]) -> str:
    if path.is_dir() or not path.parent.is_dir() or sum(is_same(path, each) for each in paths.values()) > 1:
        return "it must be a file of its own, in a folder that exists"
    # Nothing says which files a test or a model is going to read.
    if not is_stream(path) and path.exists() and path.stat().st_size and not is_report(path):
        return "it is not one of conform's reports, and may be an input; remove it, or name another file"
    return ""


def retire(target: Path, form: str) -> None:
    """As retire_report in harness/commands/earlier_reports.h."""
    from conform.result import run_of

    reason = "conform has not finished it, and if conform has ended, its log says why"
    placeholder = getattr(run_of([], backends=[], stopped_early=reason), form)()
    if not kept_copy_of(target).exists() or target.read_bytes() != placeholder.encode():
        shutil.copy2(target, kept_copy_of(target))
    replace(target, placeholder)


class ReportFiles:
    """Holds the files until it is closed. Meanwhile an earlier report there says that it is unfinished."""

    def __init__(self, paths: Mapping[str, Path], option: str) -> None:
        """`paths` are by format, and `option` spells one's option: "--conform-{} ". Raises OutputError."""
        self.paths = paths
        for form, path in paths.items():
            if reason := objection(path, paths):
                raise OutputError(f"{option.format(form)}{path}: {reason}")
        self._files = {form: path.resolve() for form, path in paths.items() if not is_stream(path)}
        with ExitStack() as locks:
            for target in self._files.values():
                locks.enter_context(locked(target))
            for form, target in self._files.items():
                if is_report(target):
                    retire(target, form)
            self.close = locks.pop_all().close

    def write(self, run: Any) -> None:
        """`run` has a method for each format."""
        for form, path in self.paths.items():
            if target := self._files.get(form):
                replace(target, getattr(run, form)())
                kept_copy_of(target).unlink(missing_ok=True)
            else:
                path.write_text(getattr(run, form)(), encoding="utf-8")
