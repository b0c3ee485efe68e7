"""A pass means something on anyone's data: files, odd fills and chains of nodes."""

import sys

import numpy as np
import pytest
from interpreters import TORCH_PYTHON, needs_torch

# A compiler that works in f32 and stores each node in the case's dtype. FAULT is done to its output.
KERNELS = """
import numpy as np

def total(terms, axis):
    return np.cumsum(terms, axis, dtype=np.float32).take(-1, axis)

def product(a, b):
    return total(a[..., None] * b[..., None, :, :], -2) if SERIAL else a @ b

def attend(q, k, v, **_):
    scores = q @ k.swapaxes(-1, -2) / np.float32(np.sqrt(q.shape[-1]))
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return product(weights, v) / total(weights, -1)[..., None]

KERNELS = {
    "matmul": lambda a, b, **_: product(a, b),
    "attention": attend,
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "weight_norm": lambda v, g, **_: v * g[:, None] / np.sqrt(total(v * v, 1))[:, None],
}

def run_graph(graph):
    dtype = next(iter(graph.inputs.values())).dtype
    values = {name: x.astype(np.float32) for name, x in graph.inputs.items()}
    for node in graph.nodes:
        y = KERNELS[node.op](**node.arguments(values))
        values[node.outputs[0]] = y.astype(dtype).astype(np.float32)
    return [(FAULT).astype(dtype)], graph.nodes
"""


@pytest.fixture(autouse=True)
def interpreter(monkeypatch):
    monkeypatch.setenv("CONFORM_PYTHON", TORCH_PYTHON or sys.executable)


def python(conform, name, text):
    return f"python:{conform.write(name, text)}"


def judged(conform, case, fault="y", serial=False):
    cases = conform.cases(f"- {{name: it, {case}}}")
    backend = python(conform, "kernels.py", f"SERIAL = {serial}\n" + KERNELS.replace("FAULT", fault))
    outcome = conform.run(cases, "--backend", backend, "--explain=0")
    assert outcome.report, outcome.err
    (result,) = outcome.results
    assert outcome.status == (0 if result["status"] == "pass" else 1)
    return result


def assert_sharp(conform, case, fault, serial=False):
    right = judged(conform, case, serial=serial)
    assert right["status"] == "pass", right["message"]
    assert judged(conform, case, fault).get("kind") == "mismatch"
    return right


def chain(dtype, length):
    weights = ", ".join(f"w{i}: {{shape: [256, 256], fill: {{normal: [0, 0.0625]}}}}" for i in range(length))
    nodes = ", ".join(
        f"{{name: m{i}, op: matmul, inputs: [x{i}, w{i}], outputs: [x{i + 1}]}}" for i in range(length)
    )
    inputs = f"{{x0: {{shape: [16, 256]}}, {weights}}}"
    return f"dtype: {dtype}, inputs: {inputs}, graph: [{nodes}], outputs: [x{length}]"


def from_files(conform, dtype, a, b):
    for name, values in (("a", a), ("b", b)):
        np.save(conform.folder / f"{name}.npy", values.astype({"f16": np.float16, "f32": np.float32}[dtype]))
    return f"op: matmul, dtype: {dtype}, inputs: {{a: {{file: a.npy}}, b: {{file: b.npy}}}}"


@pytest.mark.parametrize("dtype", ["f16", "f32"])
def test_normal_values_from_files_are_judged_as_sharply_as_a_fill(conform, dtype):
    random = np.random.default_rng(0)
    case = from_files(conform, dtype, random.standard_normal((32, 4096)), random.standard_normal((4096, 32)))
    right = assert_sharp(conform, case, "y + 1", serial=True)
    assert "rms" in right["checks"]
    assert right["sharpness"] < {"f16": 1e-3, "f32": 3e-5}[dtype]


PATTERNS = {
    "constant": lambda x: np.full_like(x, 0.1),
    "nearly constant": lambda x: 0.1 + 1e-6 * x,
    "sorted": lambda x: np.sort(x, axis=1),
    "cancelling halves": lambda x: np.hstack([abs(x[:, ::2]), -abs(x[:, ::2])]),
    "two values": lambda x: np.where(x > 0, 0.3, 0.7),
    "one large term": lambda x: np.hstack([np.full((len(x), 1), 1e3), 2e-5 * abs(x[:, 1:])]),
}


@pytest.mark.parametrize("pattern", PATTERNS)
@pytest.mark.parametrize("depth", [4096, 131072])
def test_a_serial_sum_passes_on_values_whose_roundings_add_up(conform, pattern, depth):
    a = PATTERNS[pattern](np.random.default_rng(1).standard_normal((8, depth)))
    b = np.full((depth, 1), 1.1) * [1, -0.7]
    result = judged(conform, from_files(conform, "f32", a, b), serial=True)
    # The halves' true sum is zero, or f64's rounding error.
    assert result["status"] == "pass" or (pattern, result["status"]) == ("cancelling halves", "inconclusive")


@pytest.mark.parametrize(
    ("dtype", "length", "fault"),
    [
        pytest.param("bf16", 4, "y * 0", marks=needs_torch),
        pytest.param("bf16", 4, "y * 1.1", marks=needs_torch),
        ("f16", 5, "y * 0"),
        ("f32", 6, "y * 0"),
    ],
)
def test_a_chain_of_matmuls_keeps_its_bound(conform, dtype, length, fault):
    assert_sharp(conform, chain(dtype, length), fault)


@needs_torch
def test_a_chain_that_loses_its_bound_is_inconclusive_and_names_the_node(conform):
    for fault in ("y", "y * 0"):
        result = judged(conform, chain("bf16", 40), fault)
        assert result["status"] == "inconclusive"
        assert "an error of 50% in x40" in result["message"]
        assert "The error bound grows too wide at node 'm" in result["message"]
        assert result["elements_compared"] == 0
        assert result["sharpness"] >= 0.5


@needs_torch
def test_a_block_of_projections_and_attention_keeps_its_bound(conform):
    weights = ", ".join(f"w{name}: {{shape: [64, 64], fill: {{normal: [0, 0.125]}}}}" for name in "qkvo")
    nodes = [f"{{name: p{name}, op: matmul, inputs: [x, w{name}], outputs: [{name}]}}" for name in "qkv"]
    nodes.append("{name: attend, op: attention, inputs: [q, k, v], outputs: [o]}")
    nodes.append("{name: out, op: matmul, inputs: [o, wo], outputs: [y]}")
    inputs = f"{{x: {{shape: [1, 2, 128, 64]}}, {weights}}}"
    assert_sharp(
        conform, f"dtype: bf16, inputs: {inputs}, graph: [{', '.join(nodes)}], outputs: [y]", "y * 0"
    )


def test_one_overwritten_element_does_not_blunt_a_long_sum(conform):
    a = "{shape: [4, 131072], overwrite: {at: [0, 5], fill: {constant: 2}}}"
    case = f"op: matmul, dtype: f32, inputs: {{a: {a}, b: {{shape: [131072, 4]}}}}"
    assert_sharp(conform, case, "y * 0", serial=True)


@needs_torch
def test_a_choice_fill_does_not_blunt_long_attention(conform):
    keys = "{shape: [1, 1, 65536, 32], fill: {choice: [-1, -0.5, 0.5, 1]}}"
    queries = "{shape: [1, 1, 4, 32], fill: {choice: [-1, -0.5, 0.5, 1]}}"
    case = f"op: attention, dtype: bf16, inputs: {{q: {queries}, k: {keys}, v: {keys}}}"
    assert_sharp(conform, case, "y * 0", serial=True)


def test_a_norm_after_an_add_shows_a_wrong_count(conform):
    inputs = "{a: {shape: [4, 4096]}, b: {shape: [4, 4096]}, g: {shape: [4]}}"
    nodes = "{name: s, op: add, inputs: [a, b], outputs: [v]}, "
    nodes += "{name: n, op: weight_norm, inputs: [v, g], outputs: [y]}"
    case = f"dtype: f32, inputs: {inputs}, graph: [{nodes}], outputs: [y]"
    assert_sharp(conform, case, "y * np.float32(np.sqrt(4095 / 4096))")


def test_nothing_passes_after_an_intermediate_that_may_overflow(conform):
    inputs = "{a: {shape: [64], fill: {uniform: [300, 400]}}, b: {shape: [64], fill: {constant: 0.01}}}"
    nodes = "{name: square, op: mul, inputs: [a, a], outputs: [t]}, "
    nodes += "{name: scale, op: mul, inputs: [t, b], outputs: [y]}"
    case = f"dtype: f16, inputs: {inputs}, graph: [{nodes}], outputs: [y]"
    result = judged(conform, case, "y * np.nan")
    assert result["status"] == "inconclusive"
    assert "100% of y has no finite error bound" in result["message"]
    assert "becomes infinite at node 'scale' (mul)" in result["message"]


def test_a_tolerance_that_passes_half_the_value_is_inconclusive(conform):
    case = "op: add, dtype: f32, inputs: {a: {shape: [9]}, b: {shape: [9]}}, tolerance: {atol: 10}"
    result = judged(conform, case)
    assert result["status"] == "inconclusive"
    assert "The tolerance is too wide" in result["message"]
    assert judged(conform, case, "y + 11")["status"] == "fail"


ROUNDED_SQUARES = """
version: 1
operators:
  - name: energy
    inputs: {x: n}
    formula: |
      y = x * x
      y = y - 1
      return y * 3
  - name: cancelled
    inputs: {x: n}
    formula: |
      y = x * 1.1
      d = (y + 5000) - 5000
      return d * 3
cases:
  - {name: free, op: energy, dtype: f16, inputs: {x: {shape: [999]}}}
  - {name: bound, op: energy, dtype: f16, inputs: {x: {shape: [999]}}, rounding: as_written}
  - {name: lost, op: cancelled, dtype: f16, inputs: {x: {shape: [999]}}}
"""


def test_as_written_forbids_rounding_that_the_formula_does_not_have(conform):
    cases = conform.write("ops.yaml", ROUNDED_SQUARES)
    narrow = python(conform, "narrow.py", "def energy(x):\n    return (x * x - 1) * 3\n")
    wide = python(
        conform, "wide.py", "def energy(x):\n    return ((x.astype('f4') ** 2 - 1) * 3).astype('f2')\n"
    )

    def statuses(*arguments):
        return [result["status"] for result in conform.run(cases, *arguments).results[:2]]

    assert statuses("--backend", narrow) == ["pass", "fail"]
    assert statuses("--backend", narrow, "--rounding=as_written") == ["fail", "fail"]
    assert statuses("--backend", wide, "--rounding=as_written") == ["pass", "pass"]
    assert "did you mean 'as_written'" in conform("run", cases, "--backend", wide, "--rounding=aswritten").err


def test_the_line_that_loses_the_bound_is_named(conform):
    backend = python(conform, "kernel.py", "def cancelled(x):\n    return x * 3.3\n")
    result = conform.run(conform.write("ops.yaml", ROUNDED_SQUARES), "--backend", backend).result("lost")
    assert result["status"] == "inconclusive"
    assert "line 14 of ops.yaml, `d = (y + 5000) - 5000`" in result["message"]
