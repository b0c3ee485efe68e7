"""Running the two sides of the benchmark, each in a process of its own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Watcher = Callable[["subprocess.Popen[bytes]"], None]


class BenchError(Exception):
    """Something could not be measured."""


@dataclass(frozen=True)
class Peer:
    version: str
    seconds: dict[str, float]
    copy_rate: float = 0  # Bytes that the GPU reads and writes in a second.
    peak: float = 0  # Its plain f32 operations in a second.


def run_peer(part: str, repeats: int) -> Peer:
    command = [sys.executable, str(Path(__file__).with_name("peer.py")), part, str(repeats)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"PyTorch's side failed:\n{done.stderr}")
    return Peer(**json.loads(done.stdout))


@dataclass(frozen=True)
class Run:
    seconds: float  # From before the process starts until it has ended.
    report: dict[str, Any]

    @property
    def results(self) -> list[dict[str, Any]]:
        return list(self.report["results"])

    def checking_seconds(self, case: str) -> float:
        """All of the case's time but the backend's own."""
        (seconds,) = (result["seconds"] for result in self.results if result["case"] == case)
        return float(sum(seconds.values()) - seconds["backend"])


@dataclass(frozen=True)
class Tree:
    """A build or install tree of conform."""

    root: Path
    backend: str = "torch"

    def part(self, relative: str) -> Path:
        path = self.root / relative
        if not path.exists():
            raise BenchError(f"{path} is missing. Configure with -DCONFORM_BUILD_BENCH=ON")
        return path

    def plugin(self, name: str) -> Path:
        return self.part(f"lib/conform/bench/{name}.so")

    def run_on_backend(self, *arguments: object, watch: Watcher | None = None) -> Run:
        return self.run(*arguments, "--backend", self.backend, "--jobs", 1, watch=watch)

    def run(self, *arguments: object, watch: Watcher | None = None) -> Run:
        """`conform run`. A time counts only if every case passed."""
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
            results = Path(folder, "results.json")
            command = [self.part("bin/conform"), "run", *arguments, "--timeout", 600, "--json", results]
            start = time.perf_counter()
            environment = {"CONFORM_PYTHON": sys.executable, **os.environ}
            with subprocess.Popen(
                [str(word) for word in command], stdout=log, stderr=log, env=environment
            ) as process:
                if watch:
                    watch(process)
            seconds = time.perf_counter() - start
            if process.returncode == 0:
                run = Run(seconds, json.loads(results.read_text()))
                if all(result["status"] == "pass" for result in run.results):
                    return run
            log.seek(0)
            raise BenchError(f"not every case passed:\n{log.read().decode(errors='replace')}")
