"""Fixtures that drive the built program as a user would."""

import json
import os
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from browser import chromium

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CONFORM_BUILD_DIR", ROOT / "build")).resolve()

# Support has tiers. Every stock operator has a definition and cases, and runs on a real backend. Those of the
# first release also have kernels of our own and faults written by hand, which a later one may go without.
STOCK_OPERATORS = {path.stem: path.read_text() for path in (ROOT / "references/operators").glob("*.yaml")}
RELEASED_OPERATORS = {name for name, text in STOCK_OPERATORS.items() if "released: true" in text}
# The variations of typical calls are two thirds of a suite, and have tests of their own.
UNVARIED = "--exclude-tag=varied"
RELEASED_FOLDERS = ["gqa", "graph_ops", "int8_gemm", "pixel_shuffle", "split_cat", "weight_norm"]


@dataclass
class Outcome:
    status: int
    out: str
    err: str
    report: dict | None = None

    @property
    def results(self):
        return self.report["results"]

    def result(self, case):
        (found,) = (result for result in self.results if result["case"] == case)
        return found


class Conform:
    """Calls conform in a temporary folder."""

    root = ROOT
    build = BUILD
    program = BUILD / "bin" / "conform"

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, env=None, timeout=600):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def run(self, *arguments, **options):
        """`conform run`, with its JSON report read back if it wrote one."""
        path = self.folder / "results.json"
        path.unlink(missing_ok=True)
        outcome = self("run", *arguments, "--json", path, **options)
        if path.exists():
            outcome.report = json.loads(path.read_text())
        return outcome

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def cases(self, entries, name="cases.yaml"):
        """Writes a case file around the entries of `cases`, which start on its third line."""
        return self.write(name, "version: 1\ncases:\n" + textwrap.dedent(entries).lstrip("\n"))


@pytest.fixture
def conform(tmp_path):
    return Conform(tmp_path)


@pytest.fixture
def misbehaving():
    """The --backend text for sim with a fault. See plugins/misbehaving.cc."""
    return lambda fault: f"{BUILD / 'tests' / 'cli' / 'misbehaving.so'},fault={fault}"


@pytest.fixture(scope="session")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    """Chromium, for a test in which it must log nothing and request nothing."""
    yield browser
    assert browser.complaints() == []
