"""conform fuzz on right kernels, on planted faults and on PyTorch."""

import re
import subprocess

from conftest import RELEASED_OPERATORS
from interpreters import SYSTEM, TORCH_PYTHON, WITH_TORCH, needs_torch

TWO_FAULTS = """
import numpy as np

def add(a, b):
    if a.dtype.itemsize == 2:
        raise NotImplementedError
    y = np.asarray(a + b)
    return y if a.flags.c_contiguous else np.full_like(y, 12345)

def mul(a, b):
    if a.dtype.itemsize == 2:
        raise NotImplementedError
    y = np.asarray(a * b)
    if y.size == 0:
        raise OSError("nothing to launch")
    return y
"""


OWN_CONVENTION = """
version: 1
operators: [{name: twice, inputs: {x: n}, conventions: [n % 2 == 1], formula: return 2 * x}]
"""


def fuzz(conform, backend, *arguments, env=SYSTEM):
    return conform("fuzz", "--backend", backend, "--output", "found.yaml", *arguments, env=env)


def found(conform):
    return (conform.folder / "found.yaml").read_text()


def test_the_kernels_pass_and_every_operator_is_compared(conform):
    with_kernels = {*RELEASED_OPERATORS, "graph"}
    outcome = fuzz(conform, "sim", "--count", 400, "--conventions", *(f"--op={op}" for op in with_kernels))
    assert outcome.status == 0, outcome.out
    rows = re.findall(r"^(\w+) +(\d+) +\d+ +(\d+) +0$", outcome.out, re.MULTILINE)
    assert {op for op, passed, _ in rows if int(passed) > 0} == with_kernels
    assert not (conform.folder / "found.yaml").exists()


def test_each_fault_becomes_one_small_case_whatever_the_jobs(conform):
    conform.write("b.py", TWO_FAULTS)
    arguments = ["--op", "add", "--op", "mul", "--count", 600, "--seed", 9, "--shrink-seconds", 600]
    outcome = fuzz(conform, "python:b.py", *arguments, "--jobs", 1)
    text = found(conform)
    assert outcome.status == 1
    assert int(re.search(r"FAILED: 2 distinct failures among (\d+) failing cases", outcome.out)[1]) > 5, (
        outcome.out
    )
    fuzz(conform, "python:b.py", *arguments, "--jobs", 3)
    assert found(conform) == text

    results = conform.run("found.yaml", "--backend", "python:b.py", env=SYSTEM).results
    assert {(result["op"], result["kind"]) for result in results} == {("add", "mismatch"), ("mul", "error")}
    assert max(map(int, re.findall(r"shape: \[(\d+)", text))) < 20
    assert conform.run("found.yaml", "--backend", "sim").status == 0


def test_a_run_that_compares_nothing_fails(conform):
    conform.write("b.py", TWO_FAULTS)
    outcome = fuzz(conform, "python:b.py", "--op", "softmax", "--count", 20)
    assert (outcome.status, "FAILED: nothing was tested" in outcome.out) == (1, True)


def test_a_failure_that_does_not_come_back_is_still_a_finding(conform):
    conform.write(
        "b.py",
        """
        calls = []
        def softmax(x, dim):
            calls.append(0)
            raise OSError if len(calls) % 5 == 0 else NotImplementedError
        """,
    )
    outcome = fuzz(conform, "python:b.py", "--op", "softmax", "--count", 30, "--jobs", 1)
    assert (outcome.status, "FAILED: 1 distinct failure among" in outcome.out) == (1, True)
    assert "did not fail in a fresh process" in found(conform)


def test_an_interrupt_saves_what_was_found(conform):
    conform.write(
        "b.py",
        """
        import os, signal, time
        calls = []
        def softmax(x, dim):
            calls.append(0)
            if len(calls) == 20:
                os.kill(os.getppid(), signal.SIGINT)
                time.sleep(60)
            raise ValueError("no")
        """,
    )
    outcome = fuzz(conform, "python:b.py", "--op", "softmax", "--count", 100, "--jobs", 1)
    assert (outcome.status, "INCOMPLETE: 1 distinct failure" in outcome.out) == (4, True), outcome.out
    assert conform("check", "found.yaml").status == 0


def test_the_problems_can_be_kept_as_a_suite(conform):
    fuzz(conform, "sim", "--count", 50, "--seed", 1, "--problems", "all.yaml")
    assert len(conform("list", "all.yaml").out.splitlines()) == 50


def test_wrong_usage_is_refused(conform):
    assert "did you mean 'matmul'" in fuzz(conform, "sim", "--op", "matmull").err
    for arguments in (["--op", "matmull"], ["--count", 0], ["--problems", "found.yaml"]):
        assert fuzz(conform, "sim", *arguments).status == 2
    assert fuzz(conform, "./absent.so").status == 3


@needs_torch
def test_it_finds_pytorchs_empty_pixel_unshuffle(conform):
    probe = "import torch; print(torch.pixel_unshuffle(torch.ones(0, 1, 4, 4), 2).size(1) == 1)"
    has_defect = subprocess.run(
        [TORCH_PYTHON, "-c", probe], capture_output=True, check=True, text=True
    ).stdout
    outcome = fuzz(conform, "torch", "--op", "pixel_unshuffle", "--count", 300, "--jobs", 1, env=WITH_TORCH)
    if has_defect.strip() == "False":
        assert outcome.status == 0, outcome.out
        return
    assert (outcome.status, "FAILED: 1 distinct failure" in outcome.out, "    shape: " in outcome.out) == (
        1,
        True,
        True,
    ), outcome.out
    assert re.search(r"x: \{shape: \[[^]]*\b0\b", found(conform))


def test_an_operators_conventions_are_met_only_on_request(conform):
    (conform.folder / "ops.yaml").write_text(OWN_CONVENTION)
    (conform.folder / "even.py").write_text(
        "def twice(x):\n    (n,) = x.shape\n    return -x if n % 2 else x + x\n"
    )
    arguments = ["ops.yaml", "--count", 40, "--no-shrink", "--explain", 0]
    assert fuzz(conform, "python:even.py", *arguments).status == 0
    assert fuzz(conform, "python:even.py", *arguments, "--conventions").status == 1
