"""Holds every function, operator and kind of subscript to NumPy, and convolution and pooling to PyTorch."""

import ast
import re
import runpy

import numpy as np
import pytest
import yaml
from formula_tables import DATA, SMALL, Row, assert_all, run_table, tensors
from interpreters import WITH_TORCH, needs_torch

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")  # Means of nothing.
RIGHT, WRONG = "as_numpy.py", "as_numpy.py,wrong=true"
AS_NUMPY = runpy.run_path(str(DATA / RIGHT))
TABLE = yaml.safe_load((DATA / "functions.yaml").read_text())
OF_PYTORCH = [Row(text, "float") for text in TABLE.pop("pytorch").splitlines()]
OF_NUMPY = [Row(text, dtype) for dtype, texts in TABLE.items() for text in texts.splitlines()]
EMPTY_ROWS = {"repeat(x, 0, -1)", "x[:, 100:, -100:100]", "arange(5, 2)"}


def is_refused(formula, inputs):
    arrays = {
        name: np.full(spec["shape"], name != "k", AS_NUMPY["NUMPY_DTYPES"][spec.get("dtype", "f32")])
        for name, spec in inputs.items()
    }
    try:
        AS_NUMPY["evaluate"](formula, arrays)
    except (ValueError, IndexError, TypeError):
        return True
    return False


def with_each(specs, **keys):
    return {name: {**spec, **keys} if len(spec["shape"]) == 4 else spec for name, spec in specs.items()}


def test_the_table_has_every_function_and_operator(conform):
    trees = [ast.parse(row.formula) for row in OF_NUMPY + OF_PYTORCH]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    called = {getattr(node.func, "id", None) for node in nodes if isinstance(node, ast.Call)}
    # A unit test holds the page to the program.
    page = (conform.root / "docs/formulas.md").read_text()
    functions = set(re.findall(r"`(\w+)\(", page.split("\n## Functions\n")[1].split("\n### ")[0]))
    assert len(functions) > 90
    assert functions - called == set()
    operators = {*ast.operator.__subclasses__(), *ast.unaryop.__subclasses__(), *ast.boolop.__subclasses__()}
    assert {*operators, *ast.cmpop.__subclasses__()} - {type(node) for node in nodes} == set()


@pytest.mark.parametrize(
    ("specs", "dtype"),
    [
        pytest.param(tensors(SMALL), "f16", id="f16"),
        pytest.param(tensors(SMALL), "f32", id="f32"),
        pytest.param(tensors(SMALL), "f64", id="f64"),
        pytest.param(with_each(tensors(SMALL), view="reversed", offset=1), "f32", id="strided"),
        pytest.param(with_each(tensors((4, 6, 25, 30)), layout="chw4"), "f32", id="tiled"),
        pytest.param(with_each(tensors((5, 14, 21, 26)), view="padded"), "f32", id="in blocks"),
    ],
)
def test_numpy_agrees(conform, specs, dtype):
    assert_all("pass", run_table(conform, OF_NUMPY, specs, RIGHT, dtype))


@pytest.mark.parametrize("shape", [(0, 4, 5, 6), (2, 4, 0, 6), (2, 4, 5, 0)], ids=str)
def test_numpy_agrees_on_empty_tensors(conform, shape):
    assert_all("pass", run_table(conform, OF_NUMPY, tensors(shape), RIGHT, is_refused=is_refused))


def test_numpy_agrees_on_scalars(conform):
    # NumPy lets some functions take the last axis of a scalar, and `take` would need other indices.
    rows = [row for row in OF_NUMPY if not re.search(r"-1[,)]|softmax|take", row.text)]
    assert_all("pass", run_table(conform, rows, tensors(()), RIGHT, is_refused=is_refused))


def test_whole_numbers_that_a_float_steers_are_not_judged_past_a_double(conform):
    rows = [
        Row("where(x * 3 > 0, big, i) - big", "s64"),
        Row("big + argmax(g) - big", "s64"),
        Row("take_along_axis(big, argmax(g, 1, keepdims=True), 1)", "s64"),
        Row("where(x * 3 > 0, i, j) ** 4", "s32"),
    ]
    assert_all("inconclusive", run_table(conform, rows, tensors(SMALL), RIGHT))


def test_each_row_can_fail(conform):
    rows = [row for row in OF_NUMPY if row.text not in EMPTY_ROWS]
    assert_all("mismatch", run_table(conform, rows, tensors(SMALL), WRONG))


def test_products_in_blocks_with_steps_that_are_computed_once(conform):
    specs = {"x": {"shape": [1100, 24]}, "w": {"shape": [24, 1100]}, "v": {"shape": [1100]}}
    rows = [
        Row("tanh(x) @ softmax(w, 0) + exp(v)", "float"),
        Row("softmax(x @ w / 4) @ (w.T * 2)", "float"),
        Row("t = x @ w; (t - mean(t, 0))[::-1].T", "float"),
        Row("concatenate((x, x @ (w * 2), x), 1)", "float"),
        Row("t = x @ w; " + "t[::99] = t[0] / 2; " * 4 + "t", "float"),
    ]
    assert_all("pass", run_table(conform, rows, specs, RIGHT))


@needs_torch
@pytest.mark.parametrize(
    ("specs", "dtype"),
    [
        pytest.param(tensors(SMALL), "f16", id="f16"),
        pytest.param(with_each(tensors((3, 6, 37, 41)), view="padded"), "f32", id="in blocks"),
    ],
)
def test_pytorch_agrees(conform, specs, dtype):
    assert_all("pass", run_table(conform, OF_PYTORCH, specs, RIGHT, dtype, env=WITH_TORCH))


@needs_torch
def test_each_row_for_pytorch_can_fail(conform):
    results = run_table(conform, OF_PYTORCH, tensors(SMALL), WRONG, env=WITH_TORCH)
    assert_all("mismatch", results)
