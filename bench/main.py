"""Measures conform against PyTorch. Exits 1 if a target is missed, and 4 if a part cannot be measured."""

import argparse
import sys
from pathlib import Path

from checking import measure_checking, measure_gemm, measure_overhead
from kernels import measure_kernels
from memory import measure_memory
from sides import BenchError, Tree

PARTS = {
    "checking": measure_checking,
    "overhead": measure_overhead,
    "gemm": measure_gemm,
    "memory": measure_memory,
    "kernels": measure_kernels,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: the first two)"
    )
    parser.add_argument("--tree", type=Path, required=True, help="a tree of conform, in place of a new build")
    parser.add_argument("--backend", default="torch", help="the backend under test in checking and memory")
    parser.add_argument("--repeats", type=int, default=3, help="how many timings a median is taken of")
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part not in PARTS:
            parser.error(f"there is no part '{part}'. The parts are {', '.join(PARTS)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be 1 or more")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    missed = 0
    for part in arguments.parts or ["checking", "overhead"]:
        try:
            table = PARTS[part](Tree(arguments.tree.resolve(), arguments.backend), arguments.repeats)
        except BenchError as error:
            print(f"bench: {part}: {error}", file=sys.stderr)
            return 4
        print(table, flush=True)
        missed += table.missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
