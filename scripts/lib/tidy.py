"""Runs clang-tidy on the given sources and headers, and fails on any that it could not reach.

A source is checked through its first host-compiler command, so kernels are checked as `sim` builds them.
A header is checked through a source that includes it. Sources that the build compiles as one file
are checked as one. Clean results are kept until an input changes.
"""

import argparse
import functools
import hashlib
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parents[2]
SETTINGS = ROOT / ".clang-tidy"
EXEMPTIONS = ROOT / "scripts/lib/not_tidied.txt"
HEADER_SUFFIXES = {".h", ".hpp", ".cuh"}
# clang-tidy does not take the options of these compilers.
GPU_COMMAND = re.compile(r"nvcc|hipcc|-x ?(cu|cuda|hip)\b")
INCLUDE_TRACE = re.compile(r"\.+ (.+)")  # What -H prints for each header.
NOISE = re.compile(r"\d+ warnings? generated\.")


@dataclass(frozen=True)
class Unit:
    source: Path
    directory: Path
    compiled_as: Path
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    clean: bool
    reached: list[Path]
    output: str = ""


def flags_of(command: str) -> tuple[str, ...]:
    """Without the compiler, the source and the object file."""
    words = shlex.split(command)[1:]
    for option in ("-o", "-c"):
        del words[words.index(option) : words.index(option) + 2]
    return tuple(words)


def sources_in(compiled: Path) -> list[Path]:
    """With CONFORM_BATCHES, what CMake compiles is a list of includes."""
    if compiled.parent.name != "Unity":
        return [compiled]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def host_units(build: Path) -> dict[Path, Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        directory = Path(entry["directory"])
        if GPU_COMMAND.search(entry["command"]):
            continue
        compiled = (directory / entry["file"]).resolve()
        for source in sources_in(compiled):
            units.setdefault(source, Unit(source, directory, compiled, flags_of(entry["command"])))
    return units


@functools.cache
def content_hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "missing"


def in_batches(units: list[Unit]) -> list[list[Unit]]:
    batches: dict[Path, list[Unit]] = {}
    for unit in units:
        batches.setdefault(unit.compiled_as, []).append(unit)
    return sorted(batches.values(), key=len, reverse=True)


def fingerprint(batch: list[Unit], reached: list[Path]) -> str:
    hashes = [content_hash(path) for path in (Path(__file__), SETTINGS, *reached)]
    return hashlib.sha256(" ".join([*batch[0].flags, *hashes]).encode()).hexdigest()


def run_tidy(batch: list[Unit], joined: Path) -> Outcome:
    first = batch[0]
    if len(batch) > 1:
        joined.write_text("".join(f'#include "{unit.source}"\n' for unit in batch))
    source = joined if len(batch) > 1 else first.source
    # Compiler warnings are the build's business, and clang knows other ones than g++.
    flags = [*first.flags, "-w", "-H", f"-working-directory={first.directory}"]
    flags.append("-DHWY_COMPILE_ONLY_STATIC")  # Highway's other targets repeat the same lines.
    if source.suffix == ".cu":
        flags.append("-xc++")
    command = [TIDY, "--quiet", f"--config-file={SETTINGS}", str(source), "--", *flags]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    reached = {unit.source for unit in batch}
    output = done.stdout
    for line in done.stderr.splitlines():
        if included := INCLUDE_TRACE.fullmatch(line):
            reached.add((first.directory / included[1]).resolve())
        elif not NOISE.fullmatch(line):
            output += line + "\n"
    return Outcome(done.returncode == 0, sorted(reached), output)


def check_batch(batch: list[Unit], cache: Path) -> Outcome:
    record = cache / hashlib.sha256(b" ".join(bytes(unit.source) for unit in batch)).hexdigest()
    if record.is_file():
        known, _, listing = record.read_text().partition("\n")
        reached = [Path(line) for line in listing.splitlines()]
        if known == fingerprint(batch, reached):
            return Outcome(clean=True, reached=reached)
    outcome = run_tidy(batch, record.with_suffix(".cc"))
    if outcome.clean:
        record.write_text("\n".join([fingerprint(batch, outcome.reached), *map(str, outcome.reached)]))
    else:
        print(outcome.output, end="", flush=True)
    return outcome


def is_exempt(path: Path) -> bool:
    lines = EXEMPTIONS.read_text().splitlines()
    return any(path in ROOT.glob(line) for line in lines if line and not line.startswith("#"))


def includers(header: Path, units: dict[Path, Unit]) -> list[Unit]:
    """The units that may reach the header: first those that name it, then those of its top folder."""
    top_folder = ROOT / header.relative_to(ROOT).parts[0]
    naming = [unit for unit in units.values() if header.name in unit.source.read_text(errors="replace")]
    nearby = [unit for unit in units.values() if top_folder in unit.source.parents]
    return sorted(naming, key=lambda unit: unit.source.stem != header.stem) + nearby


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    wanted = [path.resolve() for path in arguments.files]
    units = host_units(arguments.build)
    cache = arguments.build.resolve() / "tidy-cache"
    cache.mkdir(exist_ok=True)

    chosen = [units[path] for path in wanted if path in units]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = list(pool.map(lambda batch: check_batch(batch, cache), in_batches(chosen)))
    reached = {path for outcome in outcomes for path in outcome.reached}

    for header in wanted:
        if header in reached or header.suffix not in HEADER_SUFFIXES or is_exempt(header):
            continue
        for unit in includers(header, units):
            if header not in reached and unit.source not in reached:
                outcomes.append(check_batch([unit], cache))
                reached.update(outcomes[-1].reached)

    missed = [path for path in wanted if path not in reached]
    for path in missed:
        if is_exempt(path):
            print(f"{path.relative_to(ROOT)}: not tidied, as {EXEMPTIONS.name} allows")
        else:
            print(
                f"{path.relative_to(ROOT)}: error: no host-compiler command reaches this file. "
                f"Build it, or give the reason in {EXEMPTIONS.relative_to(ROOT)}"
            )
    clean = all(outcome.clean for outcome in outcomes)
    return 0 if clean and all(map(is_exempt, missed)) else 1


if __name__ == "__main__":
    sys.exit(main())
