"""Runs the stock suite on each fault in bench/faults. docs/audit.md has the method.

fault_study.py [GLOB...] [--tier TIER]
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

FAULTS = Path(__file__).resolve().parent / "faults"


def statuses(file: Path, op: str, faults: list[str], tier: str) -> list[dict[str, str]]:
    """By case, for the file without a fault and then with each. One run shares the reference among them."""
    backends = [f"python:{file}", *(f"python:{file},fault={fault}" for fault in faults)]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "results.json"
        command = ["conform", "run", "--op", op, "--tier", tier, "--exclude-tag", "model", "--explain", "0"]
        command += ["--json", str(report), *(f"--backend={backend}" for backend in backends)]
        environment = {"CONFORM_PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1", **os.environ}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        results = json.loads(report.read_text())["results"]
    return [{each["case"]: each["status"] for each in results if each["backend"] == name} for name in backends]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("globs", nargs="*", default=["*"], help="only the faults whose names match")
    parser.add_argument("--tier", default="full")
    given = parser.parse_args()
    sys.path.insert(0, str(FAULTS))
    caught = total = 0
    for file in sorted(FAULTS.glob("[!_]*.py")):
        by_op: dict[str, list[str]] = {}
        for fault in runpy.run_path(str(file))["FAULTS"]:
            if any(fnmatchcase(fault, glob) for glob in given.globs):
                by_op.setdefault(fault.partition("/")[0], []).append(fault)
        for op, faults in by_op.items():
            right, *wrong = statuses(file, op, faults, given.tier)
            for case in (case for case, status in right.items() if status in ("fail", "inconclusive")):
                print(f"{right[case]} without a fault: {case}")
            for fault, found in zip(faults, wrong, strict=True):
                # A case that the fault-free code fails too proves nothing.
                count = sum(status == "fail" and right[case] == "pass" for case, status in found.items())
                print(f"{fault}: {f'caught by {count}' if count else 'MISSED'}", flush=True)
                caught, total = caught + (count > 0), total + 1
    print(f"{caught} of {total} faults caught")
    sys.exit(caught < total or total == 0)


if __name__ == "__main__":
    main()
