"""Collects a model's calls, and writes them as a case file with their values beside it."""

from __future__ import annotations

import hashlib
import math
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from conform.__main__ import program
from conform.capturing.calls import FLOATS, Call, Definition, Operand
from conform.capturing.cases import Case, counted, described
from conform.capturing.formats import block, printable, write_safetensors
from conform.report_files import OutputError, locked
from conform.verify import BAD_INPUT
from conform.worker.dtypes import DTYPES

MARK = "# Written by conform capture."
SAVED = re.compile(r"\w+-[0-9a-f]{12}(\.answers)?\.safetensors")
# Gives the elements of an operand's source.
Read = Callable[[Any], NDArray[Any]]


class CaptureError(ValueError):
    """The request is bad."""


class Skipped(NamedTuple):
    """Calls that are in no case."""

    operator: str
    reason: str
    places: Counter[str]

    def __str__(self) -> str:
        return f"{self.operator} {self.reason}: {described(self.places)}"


@dataclass(frozen=True)
class Capture:
    """What `conform.capture` wrote."""

    path: Path
    cases: list[str]  # Their names, which are their ids without the dtype.
    calls: int  # Those that the cases stand for.
    operators: list[str]  # Those that the file defines.
    skipped: list[Skipped]
    returned: Any = None  # By the model.

    def __str__(self) -> str:
        lines = [f"{self.path} has {counted(len(self.cases), 'case')}, for {counted(self.calls, 'call')}."]
        lines += [f"It defines {', '.join(self.operators)}."] * bool(self.operators)
        return "\n".join([*lines, *listed(self.skipped)])

    __repr__ = __str__


def listed(skipped: Sequence[Skipped]) -> list[str]:
    return ["Not captured:", *(printable(f"  {each}") for each in skipped)] if skipped else []


def usable_name(text: str) -> str:
    return re.sub(r"^\W|[^\w.-]", "_", text, flags=re.ASCII)[:100]


@dataclass(frozen=True)
class Options:
    output: Path
    name: str
    values: bool = False
    answers: bool = False
    dtypes: Sequence[Any] = ()

    def checked(self) -> Options:
        if not self.name or self.name != usable_name(self.name):
            raise CaptureError(f"the name {self.name!r} must be up to 100 letters, digits, '_', '.' and '-'")
        known = {spelling: each.name for each in DTYPES if each.name in FLOATS for spelling in each[:2]}
        spellings = [str(each).removeprefix("torch.") for each in self.dtypes]
        if wrong := [each for each in spellings if each not in known]:
            raise CaptureError(f"the dtype {wrong[0]!r} is none of {', '.join(FLOATS)}")
        if self.answers and spellings:
            raise CaptureError("the model's answers are right only in its own dtype, so name no other")
        dtypes = list(dict.fromkeys(known[each] for each in spellings))
        return replace(self, values=self.values or self.answers, dtypes=dtypes)


class CaseFile:
    def __init__(self, options: Options, folder: Path, read: Read) -> None:
        self.options = options
        self._folder = folder
        self._read = read
        self._cases: dict[str, Case] = {}
        self._skipped: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, call: Call, origin: str, place: str) -> Case | None:
        """Returns the case if it is new. Its values are read at once, since the call may change them."""
        new = Case(call, origin)
        case = self._cases.setdefault(new.digest, new)
        case.places[place] += 1
        case.origins[origin] = None
        if case is not new:
            return None
        taken = {each.name for each in self._cases.values()}
        names = (f"{self.options.name}/{case.title}-{case.digest[:length]}" for length in range(4, 65))
        case.name = next(name for name in names if name not in taken)
        if self.options.values:
            case.values = self._save(case, "", case.operands)
        case.forget_tensors()
        return case

    def add_answers(self, case: Case, outputs: Sequence[Operand]) -> None:
        named = {f"output{i}": each for i, each in enumerate(outputs)}
        file = self._save(case, ".answers", named)
        case.answers = [{"file": file, "key": key} for key in named]

    def skip(self, operator: str, reason: str, place: str) -> None:
        self._skipped[operator, reason][place] += 1

    def _save(self, case: Case, suffix: str, operands: dict[str, Operand]) -> str:
        file = f"{self.options.name}.values/{case.steps[-1].name}-{case.digest[:12]}{suffix}.safetensors"
        real = {name: each for name, each in operands.items() if each.source is not None}
        write_safetensors(
            self._folder / file,
            {name: (each.dtype, self._read(each.source).reshape(each.shape)) for name, each in real.items()},
        )
        return file

    def _usual_dtype(self) -> str:
        elements: Counter[str] = Counter()
        for case in self._cases.values():
            for each in case.operands.values():
                elements[each.dtype] += math.prod(each.shape)
        return max(FLOATS, key=lambda dtype: elements[dtype])

    def _write_cases(self, cases: Sequence[Case], usual: str, comments: Sequence[str] = ()) -> Path:
        own = own_names(cases)
        lines = [MARK, *(f"# {line}" for line in comments), "version: 1", *["operators:"] * bool(own)]
        for each, name in own.items():
            inputs = {keyword: {"dtype": dtype} if dtype else "..." for keyword, dtype in each.inputs}
            entry = {"name": name, "about": each.about, "inputs": inputs, "eager": True}
            lines += block(entry | {"formula": each.formula})
        lines.append("cases:")
        for case in cases:
            lines += block(
                case.entry(own[case.definition] if case.definition else "", usual, self.options.dtypes)
            )
        path = self._folder / f"{self.options.name}.yaml"
        path.write_text("\n".join([*lines, ""]), encoding="utf-8")
        return path

    def _loadable(self, cases: list[Case], usual: str) -> list[Case]:
        """Lists the others as skipped, since one of them would keep the whole file from loading."""
        if not cases:
            return []
        words = [str(program()), "list", str(self._write_cases(cases, usual))]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        if done.returncode == 0:
            return cases
        if done.returncode != BAD_INPUT:
            raise RuntimeError(f"{words[0]} ended with the status {done.returncode}: {done.stderr}")
        if len(cases) > 1:
            half = len(cases) // 2
            return self._loadable(cases[:half], usual) + self._loadable(cases[half:], usual)
        message = re.sub(r"^.*?\.yaml:\d+:\d+: | \(in case .*", "", done.stderr.partition("\n")[0])
        self._skipped[next(iter(cases[0].origins)), f"is no valid case, as {message}"] += cases[0].places
        for file in filter(None, [cases[0].values, *(answer["file"] for answer in cases[0].answers)]):
            (self._folder / file).unlink(missing_ok=True)
        return []

    def write(self, backend_head: Sequence[str]) -> Capture:
        """Also writes a Python backend for the file's own operators, which starts with those lines."""
        usual = self._usual_dtype()
        cases = self._loadable(list(self._cases.values()), usual)
        skipped = [Skipped(*key, places) for key, places in self._skipped.items()]
        if not cases:
            raise CaptureError("\n".join(["the model makes no call that a case can say", *listed(skipped)]))
        path = self._write_cases(cases, usual, listed(skipped))
        own = own_names(cases)
        if own:
            functions = [
                f"\n\ndef {name}({', '.join(dict(each.inputs))}):\n    return {each.python}"
                for each, name in own.items()
            ]
            text = "\n".join([MARK, *backend_head, *functions, ""])
            path.with_name(f"{path.stem}_backend.py").write_text(text, encoding="utf-8")
        for target in targets(self.options):
            shutil.rmtree(target) if target.is_dir() else target.unlink(missing_ok=True)
            if (made := self._folder / target.name).exists():
                made.rename(target)
        calls = sum(case.places.total() for case in cases)
        return Capture(
            self.options.output / path.name, [each.name for each in cases], calls, [*own.values()], skipped
        )


def own_names(cases: Sequence[Case]) -> dict[Definition, str]:
    """A backend knows an operator by its name, so `x ** 2` and `x ** 3` need two, even in two captures."""
    definitions = filter(None, (case.definition for case in cases))
    return {
        each: f"{each.name}_{hashlib.sha256(repr(each).encode()).hexdigest()[:6]}" for each in definitions
    }


def targets(options: Options) -> list[Path]:
    return [options.output / f"{options.name}{end}" for end in (".yaml", "_backend.py", ".values")]


def is_ours(path: Path) -> bool:
    if path.suffix == ".values" and path.is_dir() and not path.is_symlink():
        is_saved = all(SAVED.fullmatch(each.name) for each in path.iterdir())
        return is_saved and is_ours(path.with_suffix(".yaml"))
    return path.is_file() and path.read_bytes().startswith(MARK.encode())


@contextmanager
def case_file(options: Options, read: Read) -> Iterator[CaseFile]:
    """Until it is written, an earlier capture of the same name stays as it is."""
    options = options.checked()
    for target in targets(options):
        if os.path.lexists(target) and not is_ours(target):
            raise CaptureError(
                f"{target} is in the way, and no capture wrote all of it; choose another folder or name"
            )
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        staging = tempfile.TemporaryDirectory(prefix=".capture", dir=options.output)
    except OSError as error:
        raise CaptureError(f"cannot write to the folder {options.output}: {error.strerror}") from None
    with staging as folder, ExitStack() as stack:
        try:
            stack.enter_context(locked(targets(options)[0]))
        except OutputError as error:
            raise CaptureError(str(error)) from None
        yield CaseFile(options, Path(folder).absolute(), read)
