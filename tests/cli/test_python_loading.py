"""Starting a Python backend, and what is said when it cannot start."""

import re
import shutil
import sys

import pytest
from interpreters import SYSTEM

CASE = "- {name: add, op: add, dtype: f32, inputs: {a: {shape: [3]}, b: {shape: [3]}}}"
ADD = "def add(a, b): return a + b\n"


def start(conform, source, backend="python:backend.py", env=SYSTEM):
    conform.write("backend.py", source)
    return conform.run(conform.cases(CASE), "--backend", backend, env=env)


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import no_such_module", "ModuleNotFoundError: No module named 'no_such_module'"),
        ("\ndef add(a, b:", "SyntaxError at line 2"),
        ("raise ValueError('no board')", 'backend.py", line 1'),
        ("import sys; sys.exit(0)", "sys.exit(0)"),
        ("def addd(a, b): pass\nmul = 3", "defines no operator"),
        (ADD + "LAYOUTS = ['col33']", "LAYOUTS has 'col33'"),
        (ADD + "FUSIONS = 'cancel_pair'", "not a list of names"),
        (ADD + "OPTIONS = ['block']", "not a dict"),
        (ADD + "def conform_open(options): raise OSError('no board')", "OSError: no board"),
    ],
)
def test_a_file_that_does_not_load(conform, source, said):
    outcome = start(conform, source)
    assert outcome.status == 3
    assert said in outcome.err
    assert "file_backend.py" not in outcome.err


@pytest.mark.parametrize(
    ("backend", "status", "said"),
    [
        ("python:absent.py", 3, "there is no file absent.py"),
        ("python", 2, "python:FILE.py"),
        ("backend.py", 2, "python:backend.py"),
        ("python:backend.py,blok=2", 2, "'block'"),
        ("python:backend.py,block=two", 2, "not an integer"),
        ("python:backend.py,block=3", 2, "block must be even"),
    ],
)
def test_a_wrong_backend_argument(conform, backend, status, said):
    source = (
        "OPTIONS = {'block': 2}\n"
        "def conform_open(options):\n"
        "    if options['block'] % 2: raise ValueError('block must be even')\n"
    )
    outcome = start(conform, source + ADD, backend)
    assert outcome.status == status
    assert said in outcome.err


@pytest.mark.parametrize(
    ("env", "said"),
    [
        ({"CONFORM_PYTHON": "/no/such/python"}, "CONFORM_PYTHON is /no/such/python"),
        ({"CONFORM_PYTHON": "", "PATH": "/no/such/folder"}, "there is no python3 on PATH"),
    ],
)
def test_a_missing_interpreter(conform, env, said):
    outcome = start(conform, ADD, env=env)
    assert outcome.status == 3
    assert said in outcome.err


def test_names_that_are_nearly_conforms_are_pointed_out(conform):
    source = """
        from math import fsum as cumsun
        OPERATORS, IN_PLACE, DTYPES, KEYWORDS = ["rms_nrom", "own_op"], ["ad"], ["f46"], ["atention.sinks"]
        CONFORM_TENSOR = "torch"
        def sofmax(x, dim): pass
        def LayerNorm(x): pass
        def mlu(a, b): pass
        def run_grahp(graph): pass
        def conform_opne(options): pass
        def add(a, b): return a + b
        if __name__ == "__main__":
            sofmax(1, 0)
    """
    conform.write("backend.py", source)
    cases = conform.cases(CASE + "\n- {name: soft, op: softmax, dtype: f32, inputs: {x: {shape: [3]}}}")
    outcome = conform.run(cases, "--backend", "python:backend.py", env=SYSTEM)
    assert outcome.status == 0
    assert dict(re.findall(r"warning: backend.py \w+ (\w+).*did you mean (\w+)\?", outcome.err)) == {
        **{"sofmax": "softmax", "LayerNorm": "layer_norm", "mlu": "mul", "cumsun": "cumsum"},
        **{"run_grahp": "run_graph", "conform_opne": "conform_open", "CONFORM_TENSOR": "CONFORM_TENSORS"},
        **{"rms_nrom": "rms_norm", "ad": "add", "f46": "f64", "atention": "attention"},
    }
    assert "no function softmax, but has sofmax" in outcome.result("soft")["message"]
    assert "did you mean softmax?" in start(conform, "def sofmax(x): pass").err


def test_honest_helpers_are_not(conform):
    source = """
        import operator as operators
        from numpy import *
        DTYPE, device = float32, "cpu"
        def rmsnorm(x): return x.astype(DTYPE), device
        def _softmax(x): pass
        def softmax_kernel(x): pass
        def gemv(a, b): pass
        def pad(x): pass
        def main(): pass
        def add_(a, b): pass
        def add(a, b): return rmsnorm(a + b)[0]
    """
    outcome = start(conform, source)
    assert outcome.status == 0
    assert "did you mean" not in outcome.err


def test_an_interpreter_without_packages(conform):
    bare = conform.write("bare-python", f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    env = {"CONFORM_PYTHON": str(bare)}
    for backend, missing in [("python:backend.py", "NumPy"), ("torch", "PyTorch")]:
        outcome = start(conform, ADD, backend, env)
        assert outcome.status == 3
        assert f"has no {missing}" in outcome.err
        assert outcome.err.count("\n") == 1
    (line,) = (line for line in conform("backends", env=env).out.splitlines() if line.startswith("torch"))
    assert "unavailable" in line
    assert "has no PyTorch" in line


def test_a_file_is_an_ordinary_module_that_imports_its_neighbours(conform):
    conform.write("a,b=c d/kernels.py", ADD)
    source = """
        from __future__ import annotations
        import argparse, dataclasses, pickle
        from kernels import add
        argparse.ArgumentParser().parse_args()
        @dataclasses.dataclass
        class Tile:
            rows: int
        pickle.dumps(Tile(1))
        NAME, VERSION, DEVICE = "mine", 2, "a board"
        if __name__ == "__main__":
            raise SystemExit
    """
    conform.write("a,b=c d/my-backend.py", source)
    outcome = start(conform, "", "python:a,b=c d/my-backend.py")
    assert outcome.status == 0, outcome.err
    assert "mine 2 on a board" in outcome.out


def test_a_moved_tree_runs_and_is_left_unchanged(conform):
    tree = conform.folder / "tree"
    (tree / "bin").mkdir(parents=True)
    conform.program = shutil.copy(conform.program, tree / "bin")
    left_out = shutil.ignore_patterns("backends", "__pycache__")
    shutil.copytree(conform.build / "lib/conform", tree / "lib/conform", ignore=left_out)
    before = sorted(tree.rglob("*"))
    assert start(conform, ADD, env={**SYSTEM, "PYTHONDONTWRITEBYTECODE": ""}).status == 0
    assert sorted(tree.rglob("*")) == before
