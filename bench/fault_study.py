"""Runs the stock suite on each fault in bench/faults. docs/audit.md has the method.

fault_study.py [GLOB...] [-- OPTION...]

The globs choose faults by name. The options go to `conform run`, which must be on PATH.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

FAULTS = Path(__file__).resolve().parent / "faults"
SUITE = ["--tier=huge", "--exclude-tag=model", "--explain=0", "--single-call"]


def failures(backend: str, *options: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "results.json"
        command = ["conform", "run", f"--backend=python:{backend}", f"--json={report}", *SUITE, *options]
        environment = {"CONFORM_PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1", **os.environ}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if not report.exists():
            sys.exit(done.stderr)
        return [
            each["case"] for each in json.loads(report.read_text())["results"] if each["status"] == "fail"
        ]


def catching_case(file: Path, fault: str, options: list[str]) -> str | None:
    """One that fails with the fault, and not without it."""
    options = [f"--op={fault.partition('/')[0]}", "--fail-fast", *options]
    while found := failures(f"{file},fault={fault}", *options):
        if not failures(str(file), f"--filter={found[0]}"):
            return found[0]
        print(f"fails without a fault: {found[0]}")
        options.append(f"--exclude={found[0]}")
    return None


def main(words: list[str]) -> bool:
    cut = words.index("--") if "--" in words else len(words)
    sys.path.insert(0, str(FAULTS))
    caught = []
    for file in sorted(FAULTS.glob("[!_]*.py")):
        for fault in runpy.run_path(str(file))["FAULTS"]:
            if any(fnmatchcase(fault, glob) for glob in words[:cut] or ["*"]):
                case = catching_case(file, fault, words[cut + 1 :])
                print(f"{fault}: {f'caught by {case}' if case else 'MISSED'}", flush=True)
                caught.append(case is not None)
    print(f"{sum(caught)} of {len(caught)} faults caught")
    return bool(caught) and all(caught)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
