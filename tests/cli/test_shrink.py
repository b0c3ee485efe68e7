"""conform shrink on backends with planted faults. tests/harness/shrink_test.cc covers more operators."""

import math
import re
import shlex

import numpy as np
import pytest
from interpreters import SYSTEM

# Each loses what lies past 1,000 on one axis.
SHORT_SIGHTED = """
import numpy as np

def matmul(a, b):
    b = b[..., :1000, :] if b.ndim > 1 else b[:1000]
    return np.matmul(a[..., :1000].astype(np.float64), b).astype(a.dtype)

def cat(xs, dim):
    y = np.concatenate(xs, dim)
    y[1000:] = 0
    return y

def softmax(x, dim):
    e = np.exp(np.moveaxis(np.atleast_1d(x).astype(np.float64), dim, 0))
    e[1000:] *= 3
    return np.moveaxis(e / e[:1000].sum(0), 0, dim).reshape(x.shape).astype(x.dtype)
"""

SOFTMAX = "- {name: wide, op: softmax, dtype: f32, inputs: {x: {shape: [40, 7]}}}"


def shrink(conform, backend, *arguments, output="small.yaml"):
    return conform("shrink", "cases.yaml", "--backend", backend, "--output", output, *arguments, env=SYSTEM)


def saved(conform):
    return (conform.folder / "small.yaml").read_text()


def input_elements(text):
    shapes = re.findall(r": \{shape: \[(.*?)\]", text)
    return sum(math.prod(map(int, re.findall(r"\d+", shape))) for shape in shapes)


@pytest.mark.parametrize(
    ("keys", "minimum"),
    [
        ("op: matmul, inputs: {a: {shape: [3, 20, 4099]}, b: {shape: [4099, 33], view: transposed}}", 2002),
        ("op: cat, inputs: {a: {shape: [900, 30]}, b: {shape: [950, 30]}, c: {shape: [999, 30]}}", 1001),
        ("op: softmax, attrs: {dim: 1}, inputs: {x: {shape: [6, 5000, 9], offset: 1}}", 1001),
    ],
)
def test_a_fault_past_a_thousand_shrinks_to_within_twice_its_minimum(conform, keys, minimum):
    conform.write("short.py", SHORT_SIGHTED)
    conform.cases(f"- {{name: long, dtype: f32, {keys}}}")
    outcome = shrink(conform, "python:short.py")
    assert outcome.status == 0, outcome.out + outcome.err
    assert minimum <= input_elements(saved(conform)) <= 2 * minimum, saved(conform)
    assert (
        conform.run("small.yaml", "--backend", "python:short.py", env=SYSTEM).results[0]["kind"] == "mismatch"
    )
    assert conform.run("small.yaml", "--backend", "sim").status == 0


@pytest.mark.parametrize(
    ("fault", "kind"), [("crash", "crash"), ("after", "out_of_bounds"), ("refuses", "rejected_valid")]
)
def test_the_printed_command_meets_the_same_failure(conform, misbehaving, fault, kind):
    conform.cases(SOFTMAX)
    outcome = shrink(conform, misbehaving(fault), "--seed", 5)
    assert "x: {shape: [7], values: [1, 1, 1, 1, 1, 1, 1]}" in saved(conform)
    assert "fresh process" not in outcome.out
    command = shlex.split(re.search("To run it: (.*)", outcome.out)[1])
    assert conform.run(*command[2:]).results[0]["kind"] == kind


def test_one_bad_value_in_a_file_is_found_and_spelled_out(conform):
    conform.write("b.py", "import numpy as np\ndef add(a, b): return np.where(a == 77, np.float32(0), a + b)")
    a = np.random.default_rng(0).normal(size=(300, 200)).astype(np.float32)
    a[211, 93] = 77
    np.save(conform.folder / "a.npy", a)
    conform.cases("- {name: n, op: add, dtype: f32, inputs: {a: {file: a.npy}, b: {shape: [300, 200]}}}")
    assert shrink(conform, "python:b.py").status == 0
    assert "77" in saved(conform) and "file" not in saved(conform)
    assert input_elements(saved(conform)) == 2, saved(conform)


def test_values_too_many_to_spell_go_beside_the_case(conform):
    conform.write(
        "b.py", "def cat(xs, dim):\n    if (xs[0] == 77).sum() > 1500: raise OSError\n    return xs[0]"
    )
    np.save(conform.folder / "x.npy", np.full(5000, 77, np.float32))
    conform.cases("- {name: n, op: cat, inputs: {x: {file: x.npy}}}")
    assert shrink(conform, "python:b.py", output="sub/small.yaml").status == 0
    (conform.folder / "x.npy").unlink()
    (conform.folder / "sub").rename(conform.folder / "moved")
    assert np.load(conform.folder / "moved/small.yaml.0.npy").shape == (1501,)
    assert conform.run("moved", "--backend", "python:b.py", env=SYSTEM).results[0]["kind"] == "error"


def test_an_interrupt_keeps_the_smallest_so_far(conform):
    conform.write(
        "b.py",
        """
        import os, signal, time
        def softmax(x, dim):
            if x.size == 1:
                os.kill(os.getppid(), signal.SIGINT)
                time.sleep(60)
            raise ValueError("no")
        """,
    )
    conform.cases(SOFTMAX)
    outcome = shrink(conform, "python:b.py")
    assert (outcome.status, "Interrupted" in outcome.out) == (4, True)
    assert "shape: [1, 7]" in saved(conform)


def test_a_time_limit_keeps_a_failing_case(conform, misbehaving):
    conform.cases(SOFTMAX)
    outcome = shrink(conform, misbehaving("zeros"), "--seconds", 1e-9)
    assert (outcome.status, "Out of time" in outcome.out) == (0, True)
    assert conform.run("small.yaml", "--backend", misbehaving("zeros")).status == 1


def test_it_does_not_end_on_a_case_that_fails_only_after_earlier_calls(conform):
    conform.write(
        "b.py",
        """
        calls = []
        def softmax(x, dim):
            calls.append(x.size)
            raise ValueError("no") if max(calls) >= 2 else NotImplementedError
        """,
    )
    conform.cases(SOFTMAX.replace("40, 7", "2"))
    assert "not in a fresh process" in shrink(conform, "python:b.py", "--seconds", 600).out
    assert conform.run("small.yaml", "--backend", "python:b.py", env=SYSTEM).results[0]["status"] == "fail"


def test_the_case_can_be_piped(conform, misbehaving):
    conform.cases(SOFTMAX)
    outcome = shrink(conform, misbehaving("refuses"), output="-")
    assert outcome.out.startswith("version: 1\n") and "Shrunk" in outcome.err


def test_what_cannot_be_shrunk_writes_nothing(conform):
    before = conform.cases(SOFTMAX.replace("f32", "[f16, f32]")).read_text()
    one = ["--filter", "wide@dtype=f16"]
    for backend, arguments, output, status, words in [
        ("sim", one, "small.yaml", 1, "Nothing to shrink"),
        ("sim", [], "small.yaml", 2, "but 2 are selected"),
        ("sim", ["--filter", "other"], "small.yaml", 2, "matches none"),
        ("sim", one, "cases.yaml", 2, "is an input"),
        ("files:.", one, "small.yaml", 2, "cannot run new ones"),
    ]:
        outcome = shrink(conform, backend, *arguments, output=output)
        assert (outcome.status, words in outcome.out + outcome.err) == (status, True), outcome
    assert not (conform.folder / "small.yaml").exists()
    assert (conform.folder / "cases.yaml").read_text() == before
