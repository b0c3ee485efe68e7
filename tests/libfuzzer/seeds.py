"""Writes the inputs that a libFuzzer target starts from, and its dictionary.

seeds.py READER replay|search BUILD FOLDER
"""

import io
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[2]
EDGES = [
    sign * (2**bits + step)
    for bits in (0, 8, 16, 20, 31, 32, 40, 62, 63)
    for step in (-1, 0)
    for sign in (1, 1, 1, -1)
]
EDGES = [*map(str, EDGES), *["0"] * 20, "1e308", "1e-320"]
# These replay in a few seconds. A longer run has time for more.
VARIANTS = {"replay": 1500, "search": 30_000}

TYPED = """\
%YAML 1.2
---
version: '1'
define: [&base {op: add, dtype: [Half], tolerance: {atol: 1e-3}}]
cases:
  - <<: *base
    name: "n"
    about: |
      Text.
    inputs: {a: {file: a.npy, strides: [1, 2]}, b: {shape: [3], values: [1, .inf, 0x2], offset: 1}}
    expect: {outputs: [{file: a.npy}]}
...
"""

SMALL_RUN = """\
version: 1
cases:
  - {name: a, about: Text, tags: [t], op: add, dtype: [f16], inputs: {a: {shape: [2, 3]}, b: {shape: [3]}}}
  - {name: b, op: softmax, dtype: f32, inputs: {x: {shape: [2]}}, attrs: {dim: 1}, expect: {error: true}}
"""

FORMULAS = [
    "a, b = x[..., :2], x[..., 1::2]  # Halves.\nz[0, None] += 1\nreturn concatenate((b, -a), axis=-1), z",
    "y = reshape(x, (*rows, 2, n // 2)); return cast(sum(y ** 2, axis=(0, 1)), f32) if 0 < k <= 3 else x",
    "return where(arange(n) % 2 == 0, x @ transpose(z, (0, 2, 1)) @ z, take(x, arange(4), axis=2))",
    "return cumsum(softmax(x, axis=1), axis=0) * (1e-3 if weight is not None and k in (1, 2) else 0x10)",
]


def case_seeds(_build):
    """Each entry of the stock suite, with its axes cut short, so that an input takes a millisecond."""
    for path in sorted((ROOT / "cases").rglob("*.yaml")):
        for entry in yaml.load(path.read_text(), yaml.CSafeLoader)["cases"]:
            if "vary" in entry:  # It stands for hundreds of cases.
                continue
            entry.pop("about", None)
            axes = entry.get("matrix") or {}
            entry["matrix"] = {name: axes[name][: 2 if i == 0 else 1] for i, name in enumerate(axes)}
            if isinstance(entry.get("dtype"), list):
                entry["dtype"] = entry["dtype"][:1]
            document = {"version": 1, "cases": [entry]}
            yield yaml.dump(
                document, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None
            ).encode()
    for encoding in ("utf-8-sig", "utf-16", "utf-32-be"):
        yield TYPED.encode(encoding)


def formula_seeds(_build):
    """The formulas, shapes and conditions of the stock operators and the examples."""
    for path in sorted([*(ROOT / "references/operators").glob("*.yaml"), *ROOT.glob("examples/*/ops.yaml")]):
        document = yaml.load(path.read_text(), yaml.CSafeLoader)
        for entry in document.get("operators", [document]):
            shapes = [
                each.get("shape", "") if isinstance(each, dict) else each for each in entry["inputs"].values()
            ]
            conditions = [
                each["that"] if isinstance(each, dict) else each for each in entry.get("require", [])
            ]
            yield from (str(text).encode() for text in (entry.get("formula", ""), *shapes, *conditions))
    yield from (text.encode() for text in FORMULAS)


def npy_seeds(_build):
    for dtype in ("<f2", ">f4", "<f8", "i1", "<u2", ">i4", "<i8", "<u8", "?", "V2"):
        for shape, order, version in (((), "C", (1, 0)), ((2, 3, 2), "F", (2, 0)), ((0, 4), "C", (3, 0))):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.zeros(shape, dtype, order), version)
            yield file.getvalue()
    for dtype, shape, size in (("F4", [2, 6], 6), ("BF16", [], 2), ("F8_E4M3", [0, 3], 0), ("U8", [4], 4)):
        tensor = {"dtype": dtype, "shape": shape, "data_offsets": [0, size]}
        header = json.dumps({"__metadata__": {"a": "b"}, "x": tensor}).encode()
        yield len(header).to_bytes(8, "little") + header + bytes(size)


def result_seeds(build):
    faulty = f"{build}/tests/cli/misbehaving.so,fault="
    with tempfile.TemporaryDirectory() as folder:
        cases, results, baseline = (
            Path(folder, name) for name in ("cases.yaml", "results.json", "known.yaml")
        )
        cases.write_text(SMALL_RUN)
        for options in (
            ["--backend", "sim", "--backend", "sim64", "--tolerance", "torch"],
            ["--backend", faulty + "zeros", "--write-baseline", baseline],
            ["--backend", faulty + "zeros", "--baseline", baseline],
            ["--backend", faulty + "zeros", "--shard", "1/2"],
        ):
            subprocess.run(
                [build / "bin/conform", "run", cases, "--json", results, *options], capture_output=True
            )
            yield results.read_bytes()
            results.unlink()


def with_edge_numbers(seeds, count):
    """Changes to single bytes seldom leave a well-formed file with several extreme sizes in it."""
    generator = random.Random(0)
    for _ in range(count):
        parts = re.split(rb"(?<=[ \[(:,])(-?\d+)(?=[\]),}\s])", generator.choice(seeds))
        numbers = range(1, len(parts), 2)
        # Extents must often agree for a problem to be valid, so equal numbers may change together.
        for chosen in generator.sample(numbers, min(len(numbers), generator.randint(1, 3))):
            edge, together = generator.choice(EDGES).encode(), generator.random() < 0.5
            for i in [i for i in numbers if parts[i] == parts[chosen]] if together else [chosen]:
                parts[i] = edge
        yield b"".join(parts)


def main():
    reader, purpose, build, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3]).resolve(), Path(sys.argv[4])
    seeds = list(
        {"cases": case_seeds, "formulas": formula_seeds, "npy": npy_seeds, "results": result_seeds}[reader](
            build
        )
    )
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    (folder / "seeds").mkdir(parents=True)
    for number, seed in enumerate(dict.fromkeys([*seeds, *with_edge_numbers(seeds, VARIANTS[purpose])])):
        (folder / "seeds" / str(number)).write_bytes(seed)
    text = b"".join(seeds).decode("latin-1")
    words = re.findall(
        {
            "cases": r"\w+: |\$\w+",
            "formulas": r"\w+[(=]?|[^\w\s]{2,3}",
            "npy": r"""'[\w<>|]+'|"\w+"|True|False""",
            "results": r'"\w+":?',
        }[reader],
        text,
        re.ASCII,
    )
    (folder / "dictionary").write_text("".join(json.dumps(word) + "\n" for word in sorted({*words, *EDGES})))


if __name__ == "__main__":
    main()
