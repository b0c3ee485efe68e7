#!/usr/bin/env python3
"""Scores the stock suite on mechanical one-line mutations of the project's kernels.

Each mutant is built in a copy of the source, and runs its operator's cases on sim and sim64 until one fails.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
KERNELS = Path("device_impls/kernels")


def both_ways(first: str, second: str) -> list[tuple[str, str]]:
    return [(re.escape(first), second), (re.escape(second), first)]


MUTATIONS = {
    "comparison": [*both_ways(" < ", " <= "), *both_ways(" > ", " >= "), *both_ways(" == ", " != ")],
    "off-by-one": [
        (r" [+-] 1\b(?!\.)", ""),
        (r"(?<=\w) = 0;(?= \w+ <)", " = 1;"),
        (r"(?<![\w>] )(live_part|lesser|ceil_divide)\(", r"\1(-1 + "),
    ],
    "swapped index": [
        *both_ways("row_stride", "column_stride"),
        *both_ways(".quotient", ".remainder"),
        *both_ways(" / ", " % "),
        *both_ways("[i]", "[j]"),
    ],
    "removed barrier": [(r"sync_block\(\);", "{}")],
}

# The cases of each kernel folder's operators. The shared parts of kernels face the whole suite.
CASES_OF = {
    "act_and_mul": ["act_and_mul/*"],
    "attention": ["attention/*"],
    "elementwise": ["arithmetic/*", "where/*"],
    "int8_gemm": ["int8_gemm/*"],
    "matmul": ["matmul/*"],
    "paged": ["cache_write/*", "paged_attention/*"],
    "quantized": ["quantize/*", "scaled_mm/*"],
    "rms_norm": ["rms_norm/*", "add_rms_norm/*"],
    "rope": ["rope/*"],
    "softmax": ["softmax/*"],
    "weight_norm": ["weight_norm/*"],
}
LANE_ORDERS = ("forward", "reverse")


@dataclass(frozen=True)
class Mutant:
    kind: str
    path: Path
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path.relative_to(KERNELS)}:{self.line + 1}: {self.kind}: {self.text.strip()}"


def mutants_of(path: Path) -> Iterator[Mutant]:
    for number, line in enumerate((ROOT / path).read_text().splitlines()):
        code = line.split("//")[0]
        if code.lstrip().startswith(("#", "static_assert")):
            continue
        for kind, rules in MUTATIONS.items():
            for pattern, replacement in rules:
                for match in re.finditer(pattern, code):
                    text = code[: match.start()] + match.expand(replacement) + code[match.end() :]
                    yield Mutant(kind, path, number, text)


def all_mutants(seed: int) -> list[Mutant]:
    patterns = ["ops/*/*.cu", "common/*.cu", "common/*.h"]
    paths = sorted(path.relative_to(ROOT) for pattern in patterns for path in (ROOT / KERNELS).glob(pattern))
    mutants = [mutant for path in paths for mutant in mutants_of(path)]
    random.Random(seed).shuffle(mutants)
    return mutants


class Workshop:
    """A copy of the source, in which only the two simulator plugins are built."""

    def __init__(self, folder: Path, conform: Path) -> None:
        self.source = folder / "source"
        self.build_dir = folder / "build"
        self.conform = conform
        shutil.copytree(
            ROOT, self.source, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*", "build*", "dist")
        )
        configure = [
            "cmake",
            "-S",
            str(self.source),
            "-B",
            str(self.build_dir),
            "-DCONFORM_CUDA=OFF",
            "-DCONFORM_HIP=OFF",
        ]
        subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)

    def build(self) -> bool:
        command = [
            "cmake",
            "--build",
            str(self.build_dir),
            "--parallel",
            subprocess.check_output([ROOT / "scripts/jobs"], text=True).strip(),
            "--target",
            "conform_sim",
            "conform_sim64",
        ]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def is_caught(self, family: str, tier: str) -> bool:
        plugins = self.build_dir / "lib/conform/backends"
        command = [
            str(self.conform),
            "run",
            str(ROOT / "cases"),
            "--fail-fast",
            "--single-call",
            "--timeout=20",
            f"--tier={tier}",
        ]
        command += [f"--filter={glob}" for glob in CASES_OF.get(family, [])]
        command += [f"--backend={plugins / 'sim.so'}", f"--backend={plugins / 'sim64.so'},lanes=reverse"]
        if family == "int8_gemm":
            command += [
                f"--backend={plugins / 'sim.so'},tensor_cores=on,lanes={lanes}" for lanes in LANE_ORDERS
            ]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode not in (0, 1):
            sys.exit(f"conform could not run the cases: {run.stderr}")
        return run.returncode == 1

    def score(self, mutant: Mutant) -> str:
        original = (ROOT / mutant.path).read_text()
        lines = original.splitlines()
        lines[mutant.line] = mutant.text
        (self.source / mutant.path).write_text("\n".join(lines) + "\n")
        try:
            if not self.build():
                return "does not compile"
            # Most mutants die in the quick tier.
            family = mutant.path.parent.name
            return (
                "caught" if self.is_caught(family, "smoke") or self.is_caught(family, "full") else "SURVIVED"
            )
        finally:
            (self.source / mutant.path).write_text(original)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="how many mutants that compile")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--only", type=int, nargs="+", metavar="N", help="these mutants, as numbered in the output"
    )
    parser.add_argument("--conform", type=Path, default=ROOT / "build/bin/conform")
    parser.add_argument("--work", type=Path, default=ROOT / "build-mutants")
    arguments = parser.parse_args()

    workshop = Workshop(arguments.work.resolve(), arguments.conform.resolve())
    if not workshop.build() or workshop.is_caught("", "smoke"):
        sys.exit("The kernels do not build and pass without a mutation, so a score would mean nothing.")
    tally: Counter[str] = Counter()
    for number, mutant in enumerate(all_mutants(arguments.seed)):
        if tally["caught"] + tally["SURVIVED"] == arguments.count:
            break
        if arguments.only is None or number in arguments.only:
            fate = workshop.score(mutant)
            tally[fate] += 1
            print(f"{number:3} {fate:16} {mutant}", flush=True)
    print(f"{tally['caught']} of {tally['caught'] + tally['SURVIVED']} mutants were caught.")
    return 1 if tally["SURVIVED"] else 0


if __name__ == "__main__":
    sys.exit(main())
