"""Scores the full tier, and then `fuzz`, on a round of faults from bug reports. docs/audit.md has the method.

reported_study.py ROUND.py FOLDER [GLOB...]

FOLDER gets what conform printed for each fault. The globs choose faults by name. conform must be on PATH.
"""

import json
import os
import runpy
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

FAULTS = Path(__file__).resolve().parent / "faults"


class Study:
    def __init__(self, file: Path, folder: Path, graph_faults: list[str]) -> None:
        self.graph_faults = graph_faults
        self.backend = f"--backend=python:{file}"
        self.folder = folder

    def conform(self, *arguments: object) -> str:
        environment = {"CONFORM_PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1", **os.environ}
        environment["PYTHONPATH"] = os.pathsep.join([str(FAULTS), *filter(None, [os.getenv("PYTHONPATH")])])
        command = ["conform", *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stdout + done.stderr)
        return done.stdout

    def failures(self, name: str, *arguments: object) -> set[str]:
        report = self.folder / f"{name}.json"
        (self.folder / f"{name}.txt").write_text(self.conform("run", *arguments, f"--json={report}"))
        results = json.loads(report.read_text())["results"]
        return {each["case"] for each in results if each["status"] == "fail"}

    def own_failures(self, name: str, faulty: str, *cases: object) -> set[str]:
        """The NumPy kernels have corners of their own, so a case counts only if it passes with no fault."""
        found = self.failures(name, faulty, *cases)
        filters = [f"--filter={case}" for case in sorted(found)]
        anyway = found and self.failures(f"{name}.control", self.backend, *cases[:1], "--explain=0", *filters)
        if anyway:
            self.failures(name, faulty, *cases, *(f"--exclude={case}" for case in sorted(anyway)))
        return found - anyway

    def score(self, fault: str) -> str:
        op, name = fault.partition("/")[0], fault.replace("/", ".")
        faulty = f"{self.backend},fault={fault}"
        if found := self.own_failures(name, faulty, f"--op={op}", "--explain=1"):
            return f"caught by {len(found)} cases"
        drawn = self.folder / f"{name}.fuzz.yaml"
        drawn.unlink(missing_ok=True)
        subject = "graph" if fault in self.graph_faults else op
        self.conform(
            "fuzz", faulty, f"--op={subject}", "--count=2000", "--shrink-seconds=10", f"--output={drawn}"
        )
        is_caught = drawn.exists() and self.own_failures(f"{name}.fuzz", faulty, drawn)
        return "caught by fuzz" if is_caught else "MISSED"


def main(file: Path, folder: Path, globs: list[str]) -> None:
    sys.path[:0] = [str(FAULTS), str(file.parent)]
    module = runpy.run_path(str(file))
    faults = [name for name in module["FAULTS"] if any(fnmatchcase(name, glob) for glob in globs or ["*"])]
    folder.mkdir(parents=True, exist_ok=True)
    study = Study(file, folder, module["GRAPH_FAULTS"])
    outcomes = []
    for fault in faults:
        outcomes.append(study.score(fault))
        print(f"{fault}: {outcomes[-1]}", flush=True)
    with_fuzz = len(faults) - outcomes.count("MISSED")
    print(
        f"{with_fuzz - outcomes.count('caught by fuzz')} of {len(faults)} caught, and {with_fuzz} with fuzz"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3:])
