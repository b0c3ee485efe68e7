"""s64 and f64, from a case file to a verdict."""

import json
import subprocess
import sys

import numpy as np
import pytest
from file_backends import run_file, verdicts
from interpreters import SYSTEM, WITH_TORCH, needs_torch

ASKS = 'DTYPES = ["s64", "f64"]\n'
ODD = 2**53 + 1
EDGES = [ODD, -(2**63), 2**63 - 1]


def reshape(dtype, tensor="shape: [5, 7], view: padded, fill: bits", more=""):
    inputs = f"{{x: {{{tensor}}}}}"
    return (
        f"- {{name: {dtype}, op: reshape, dtype: {dtype}, inputs: {inputs}, attrs: {{shape: [-1]}}{more}}}\n"
    )


def test_they_reach_only_a_backend_that_asks(conform):
    cases = conform.cases(reshape("s64") + reshape("f64") + reshape("s32"))
    source = "def reshape(x, shape): return x.reshape(shape)"
    outcome = run_file(conform, source, cases)
    assert verdicts(outcome) == ["unsupported", "unsupported", "pass"]
    assert """list "s64" in the file's DTYPES""" in outcome.results[0]["message"]
    assert verdicts(run_file(conform, ASKS + source, cases)) == ["pass"] * 3
    # An older file may have a table of its own under that name.
    own_table = 'DTYPES = {"f64": np.float64}\n'
    assert verdicts(run_file(conform, own_table + source, cases)) == verdicts(outcome)


def test_a_plugin_asks_in_its_table(conform):
    cases = conform.cases("- {name: a, op: add, dtype: f64, inputs: {a: {shape: [9]}, b: {shape: [9]}}}")
    plugin = f"{conform.build}/tests/cli/in_place.so"
    assert verdicts(conform.run(cases, "--backend", plugin)) == ["unsupported"]
    assert verdicts(conform.run(cases, "--backend", plugin + ",ask=yes")) == ["pass"]


def test_an_integer_that_went_through_a_double_fails_and_is_shown_whole(conform):
    cases = conform.cases(reshape("s64", f"shape: [1], values: [{ODD}]"))
    outcome = run_file(conform, ASKS + "def reshape(x, shape): return x.astype(float).astype(x.dtype)", cases)
    assert verdicts(outcome) == ["mismatch"]
    assert str(ODD) in outcome.out
    assert str(ODD - 1) in outcome.out


def test_known_answers_are_integers_too(conform):
    for answer, status in [(EDGES, 0), ([ODD - 1, *EDGES[1:]], 1)]:
        expect = f", expect: {{outputs: [{{shape: [3], values: {answer}}}]}}"
        assert (
            conform("check", conform.cases(reshape("s64", f"shape: [3], values: {EDGES}", expect))).status
            == status
        )


def test_files_keep_every_bit_in_and_out(conform):
    arrays = {"s64": np.array(EDGES), "f64": np.array([1 + 2.0**-52, 5e-324, 1e308])}
    for dtype, array in arrays.items():
        np.save(conform.folder / f"{dtype}.npy", array)
    cases = conform.cases("".join(reshape(dtype, f"file: {dtype}.npy") for dtype in arrays))
    assert conform("export", cases, "--output", "out").status == 0
    exported = json.loads((conform.folder / "out/manifest.json").read_text())["cases"]
    for error, expected in [(0, "pass"), (1, "mismatch")]:
        for case in exported:
            x = np.load(conform.folder / "out" / case["inputs"][0]["file"])
            assert (x.dtype, x.tobytes()) == (arrays[case["id"]].dtype, arrays[case["id"]].tobytes())
            x.view(np.int64)[0] ^= error
            np.save(conform.folder / "out" / case["outputs"][0]["file"], x)
        assert verdicts(conform.run(cases, "--backend", "files:out")) == [expected] * 2


@pytest.mark.parametrize("dtype", ["f16", "f32", "f64", "s8", "u8", "s32", "s64", "bool"])
def test_an_unwritten_element_shows_even_where_the_poison_is_the_answer(conform, dtype):
    source = f"""
        import os
        {ASKS}
        def reshape(x, shape, ctx):
            y = ctx.output(x.size, x.dtype)
            if not os.path.exists("x.npy"):
                np.save("x.npy", y)
            y[1:] = x.ravel()[1:]
            return y
    """
    assert verdicts(run_file(conform, source, conform.cases(reshape(dtype)))) == ["unwritten"]
    poisoned = run_file(conform, source, conform.cases(reshape(dtype, "file: x.npy")))
    assert verdicts(poisoned) == ["unwritten"]


def test_f64_arithmetic_is_held_to_f64(conform):
    cases = conform.cases("""
        - {name: add, op: add, dtype: f64, inputs: {a: {shape: [99]}, b: {shape: [99]}}}
        - {name: product, op: matmul, dtype: f64, inputs: {a: {shape: [9, 300]}, b: {shape: [300, 9]}}}
    """)
    source = "def add(a, b): return (a + b){0}\ndef matmul(a, b): return (a @ b){0}"
    right = run_file(conform, ASKS + source.format(""), cases)
    assert verdicts(right) == ["pass"] * 2
    assert "custom tolerance" not in right.out
    narrowed = run_file(conform, ASKS + source.format(".astype('f').astype(float)"), cases)
    assert verdicts(narrowed) == ["mismatch"] * 2
    assert [result["cause"] for result in narrowed.results] == [
        f"{op} rounds its result to f32 before storing it." for op in ("add", "matmul")
    ]


def test_a_shrunk_case_keeps_its_digits(conform):
    body = "return np.where(x == 2**53 + 1, 0, x).reshape(shape)"
    conform.write("backend.py", f"import numpy as np\n{ASKS}def reshape(x, shape): {body}")
    cases = conform.cases(reshape("s64", f"shape: [3], values: {EDGES}"))
    arguments = ["--backend", "python:backend.py", "--output", "small.yaml"]
    assert conform("shrink", cases, *arguments, env=SYSTEM).status == 0
    assert str(ODD) in (conform.folder / "small.yaml").read_text()


@needs_torch
def test_pytorch_takes_both(conform):
    outcome = conform.run(
        conform.cases(reshape("s64") + reshape("f64")), "--backend", "torch", env=WITH_TORCH
    )
    assert verdicts(outcome) == ["pass"] * 2


@pytest.mark.parametrize("value", [2**63, "9.007199254740993e15", 0.5])
def test_a_value_that_s64_would_change_does_not_load(conform, value):
    outcome = conform("check", conform.cases(reshape("s64", f"shape: [1], values: [{value}]")))
    assert outcome.status == 2
    assert "does not fit s64" in outcome.err


def test_python_knows_the_dtypes_of_the_program(conform):
    in_program = json.loads(conform("schema").out)["definitions"]["dtype"]["anyOf"][0]["anyOf"][0]["enum"]
    script = "from conform.worker.dtypes import DTYPES; print(*(dtype.name for dtype in DTYPES))"
    folder = conform.build / "lib/conform/python"
    assert (
        subprocess.check_output([sys.executable, "-Bc", script], cwd=folder, text=True).split() == in_program
    )
