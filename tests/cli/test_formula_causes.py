"""Causes by mutation, on NumPy kernels with planted faults. A wrong cause is worse than none."""

import pytest
from conftest import UNVARIED
from interpreters import SYSTEM

OPERATORS = """\
version: 1
operators:
  - name: gated_norm
    inputs: {x: "*rows n", z: "*rows n", weight: {shape: "n", optional: true}}
    attrs: {eps: 1.0e-6}
    formula: |
      y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps)
      y = y if weight is None else y * weight
      return y * z * sigmoid(z)
  - name: norm
    inputs: {x: "*rows n", weight: "n", bias: "n"}
    attrs: {eps: 1.0e-5}
    formula: |
      d = x - mean(x, axis=-1, keepdims=True)
      variance = sum(d * d, axis=-1, keepdims=True) / n
      y = d / sqrt(variance + eps)
      return y * weight + bias
  - name: rotary
    inputs: {x: "s 2*h"}
    attrs: {base: 10000.0}
    formula: |
      angle = arange(s)[:, None] * base ** (-arange(h) / h)
      a, b = x[..., :h], x[..., h:]
      first = a * cos(angle) - b * sin(angle)
      second = b * cos(angle) + a * sin(angle)
      return concatenate([first, second], axis=-1)
  - name: geglu
    inputs: {x: "*rows 2*h"}
    formula: |
      gate, up = split(x, 2, axis=-1)
      gate = 0.5 * gate * (1 + erf(gate / sqrt(2.0)))
      return gate * up
  - name: scores
    inputs: {x: "*rows n"}
    attrs: {scale: 1.0}
    formula: |
      scaled = x * scale
      return softmax(scaled, axis=-1)
cases:
  - name: gated_norm
    op: gated_norm
    dtype: [f16, f32]
    cross: pairwise
    matrix:
      n: [5, 67, 1031]
      rows: [1, 12]
      x:
        - {label: normal, fill: normal}
        - {label: shifted, fill: {normal: [2, 1]}}
        - {label: small, fill: {normal: [0, 2.0e-4]}}
        - {label: large, fill: {normal: [0, 80]}}
        - {label: constant, fill: {constant: 3}}
    inputs: {x: {shape: [$rows, $n], fill: $fill}, z: {shape: [$rows, $n]}, weight: {shape: [$n]}}
  - name: norm
    op: norm
    dtype: [f16, f32]
    matrix: {n: [5, 67], rows: [1, 12], mean: [0, 2.0e-3], deviation: [1, 2.0e-3]}
    inputs:
      x: {shape: [$rows, $n], fill: {normal: [$mean, $deviation]}}
      weight: {shape: [$n]}
      bias: {shape: [$n]}
  - name: rotary
    op: rotary
    dtype: [f16, f32]
    matrix: {shape: [[3, 4], [33, 64]], base: [10000.0, 500000.0]}
    inputs: {x: {shape: $shape}}
    attrs: {base: $base}
  - name: geglu
    op: geglu
    dtype: [f16, f32]
    matrix: {shape: [[1, 8], [7, 134]]}
    inputs: {x: {shape: $shape}}
  - name: scores
    op: scores
    dtype: [f16, f32]
    matrix: {shape: [[1, 5], [9, 67]], scale: [0.125, 30.0]}
    inputs: {x: {shape: $shape}}
    attrs: {scale: $scale}
"""
KERNELS = """\
import math
import numpy as np

np.seterr(all="ignore")

def padded(x):
    return np.pad(x, [(0, 0), (0, 2 ** (x.shape[-1] - 1).bit_length() - x.shape[-1])])

def gated_norm(x, z, weight, eps):
    n, wide, gate = x.shape[-1], x.astype("f4"), z.astype("f4")
    squares = wide * wide
    mean = squares.sum(-1, keepdims=True) / n
    y = wide / np.sqrt(mean + eps) * weight
    return (y * gate / (1 + np.exp(-gate))).astype(x.dtype)

def norm(x, weight, bias, eps):
    n, wide = x.shape[-1], x.astype("f4")
    centre = wide.mean(-1, keepdims=True)
    variance = np.square(wide - centre).sum(-1, keepdims=True) / n
    return ((wide - centre) / np.sqrt(variance + eps) * weight + bias).astype(x.dtype)

def rotary(x, base):
    h, out = x.shape[-1] // 2, np.empty_like(x)
    angle = np.arange(len(x))[:, None] * base ** (-np.arange(h) / h)
    one, two = np.s_[:, :h], np.s_[:, h:]
    out[one] = x[one] * np.cos(angle) - x[two] * np.sin(angle)
    out[two] = x[two] * np.cos(angle) + x[one] * np.sin(angle)
    return out

def geglu(x):
    g, up = np.split(x.astype("f8"), 2, -1)
    return (g / 2 * (1 + np.vectorize(math.erf)(g / math.sqrt(2))) * up).astype(x.dtype)

def scores(x, scale):
    s = x.astype("f4") * scale
    powers = np.exp(s - s.max(-1, keepdims=True))
    return (powers / powers.sum(-1, keepdims=True))[:, : x.shape[-1]].astype(x.dtype)
"""

# The operator, the kernel's right and wrong code, the cause's id, the formula's line, and words of the cause.
FAULTS = [
    (
        "gated_norm",
        "np.sqrt(mean + eps)",
        "(np.sqrt(mean) + eps)",
        "outside_root",
        "y = x *",
        "adds `eps` outside",
    ),
    (
        "gated_norm",
        "squares.sum(-1, keepdims=True) / n",
        "squares.sum(-1, keepdims=True) / (n - 1)",
        "count",
        "y = x *",
        "by n - 1",
    ),
    ("gated_norm", "wide * wide", "(x * x).astype('f4')", "narrow_step", "y = x *", "`x * x` in f16"),
    (
        "gated_norm",
        "wide * wide",
        "np.square(x.astype('f2')).astype('f4')",
        "narrow_step",
        "y = x *",
        "`x * x` in f16",
    ),
    (
        "gated_norm",
        "squares.sum",
        "squares[:, : n // 4 * 4].sum",
        "tail_dropped",
        "y = x *",
        "only the first",
    ),
    ("gated_norm", "mean + eps", "mean + 1e-5", "attribute:eps", "y = x *", "uses 1e-05 for `eps`"),
    ("gated_norm", "y * gate /", "y /", "term_dropped", "return y * z", "leaves `z` out"),
    ("gated_norm", "np.exp(-gate)", "np.exp(-wide)", "wrong_input", "return y * z", "`x` instead of `z`"),
    (
        "norm",
        "centre).sum(-1, keepdims=True) / n",
        "centre).sum(-1, keepdims=True) / (n - 1)",
        "count",
        "variance =",
        "by n - 1",
    ),
    (
        "norm",
        "np.square(wide - centre)",
        "np.square(padded(wide) - centre)",
        "padding",
        "variance =",
        "counts the padding",
    ),
    (
        "norm",
        "np.sqrt(variance + eps)",
        "(np.sqrt(variance) + eps)",
        "outside_root",
        "y = d /",
        "outside the square root",
    ),
    ("norm", " + bias)", ")", "term_dropped", "return y * weight", "leaves `bias` out"),
    ("norm", "wide.mean(-1, keepdims=True)", "0", "term_dropped", "d = x -", "out of `x - mean("),
    (
        "rotary",
        "np.s_[:, :h], np.s_[:, h:]",
        "np.s_[:, ::2], np.s_[:, 1::2]",
        "pairing",
        "a, b =",
        "even and odd",
    ),
    (
        "rotary",
        "np.arange(len(x))",
        "np.arange(1, len(x) + 1)",
        "off_by_one",
        "angle =",
        "starts `arange(s)` 1 too high",
    ),
    ("rotary", "base **", "10000.0 **", "attribute:base", "angle =", "uses 10000 for `base`"),
    ("rotary", "- x[two]", "+ x[two]", "operator", "first =", "+ instead of -"),
    ("geglu", "g, up =", "up, g =", "swapped", "gate, up =", "swaps the two halves of `x`"),
    (
        "geglu",
        "np.vectorize(math.erf)(g / math.sqrt(2))",
        "np.tanh(math.sqrt(2 / math.pi) * (g + 0.044715 * g**3))",
        "approximation",
        "gate = 0.5",
        "tanh approximation",
    ),
    (
        "scores",
        'x.astype("f4") * scale',
        'padded(x.astype("f4")) * scale',
        "padding",
        "return softmax",
        "counts the padding",
    ),
    ("scores", "s - s.max(-1, keepdims=True)", "s", "no_shift", "return softmax", "overflows"),
]
# No mutation makes these.
STRANGE = [
    ("gated_norm", "np.sqrt(mean + eps)", "np.sqrt(mean + eps) * 1.0037"),
    ("gated_norm", "np.sqrt(mean + eps)", "np.sqrt(mean + eps) * 0.99981"),
    ("gated_norm", "np.sqrt(mean + eps)", "(mean + eps) ** 0.503"),
    ("gated_norm", "squares.sum", "(squares * (1 + 0.7 * (np.arange(n) == 2))).sum"),
    ("gated_norm", "y * gate /", "0 * gate /"),
    ("norm", "wide.mean(-1, keepdims=True)", "np.median(wide, -1, keepdims=True)"),
    ("norm", "np.sqrt(variance + eps)", "np.sqrt(variance * 1.02 + eps)"),
    ("rotary", "np.arange(h) / h", "np.arange(h) / (h + 0.3)"),
    ("scores", "s - s.max(-1, keepdims=True)", "np.maximum(s - s.max(-1, keepdims=True), -0.2)"),
]


def run(conform, source, *options):
    conform.write("kernels.py", source)
    path = conform.write("ops.yaml", OPERATORS)
    return conform.run(path, "--backend", "python:kernels.py", UNVARIED, *options, env=SYSTEM)


def named_causes(conform, op, right, wrong):
    assert KERNELS.count(right) == 1
    outcome = run(conform, KERNELS.replace(right, wrong), "--filter", op)
    assert outcome.report["results"], outcome.err
    assert any(result["status"] == "fail" for result in outcome.results)
    return [result for result in outcome.results if result.get("cause_id", "").startswith(op + "/")]


def run_example(conform, right, wrong, case):
    example = conform.root / "examples/gated_norm"
    source = (example / "backend.py").read_text()
    assert source.count(right) == 1
    conform.write("kernel.py", source.replace(right, wrong))
    selection = ("--filter", f"gated_norm/derived/{case}")
    (result,) = conform.run(
        example / "ops.yaml", *selection, "--backend", "python:kernel.py", env=SYSTEM
    ).results
    return result


def test_the_right_kernels_pass(conform):
    outcome = run(conform, KERNELS)
    assert outcome.status == 0, outcome.out + outcome.err


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault[0]}/{fault[3]}")
def test_a_planted_fault_is_named_with_its_line(conform, fault):
    op, right, wrong, cause_id, statement, words = fault
    (line,) = (i for i, text in enumerate(OPERATORS.splitlines(), 1) if text.lstrip().startswith(statement))
    named = named_causes(conform, op, right, wrong)
    assert named
    for result in named:
        assert f"{op}/{cause_id}" in result["cause_id"].split("|"), (result["case"], result["cause"])
        assert f"(line {line} of ops.yaml)." in result["cause"], (result["case"], result["cause"])
        assert words in result["cause"], (result["case"], result["cause"])


@pytest.mark.parametrize(("op", "right", "wrong"), STRANGE)
def test_a_fault_that_is_no_mutation_gets_no_cause(conform, op, right, wrong):
    assert [(result["case"], result["cause"]) for result in named_causes(conform, op, right, wrong)] == []


@pytest.mark.parametrize(
    ("right", "wrong", "cases", "cause_id", "words"),
    [
        (
            "mean_square + np.float32(eps))",
            "mean_square) / (1 + np.float32(eps) / np.sqrt(mean_square))",
            "values@dtype=f32,x=small",
            "outside_root",
            "outside the square root",
        ),
        ("np.float32(n)", "np.float32(n - 1)", "plain@dtype=f32", "count", "by n - 1"),
        (
            "wide * wide",
            "(x * x).astype('f4')",
            "values@dtype=f16,x=outlier",
            "narrow_step",
            "keeps the square `x * x` in f16",
        ),
        (
            "squares.sum",
            "squares[..., : n // 64 * 64].sum",
            "sizes@dtype=f32,n=1031",
            "tail_dropped",
            "first 1024 of the 1031",
        ),
    ],
)
def test_the_derived_suite_explains_a_fault_of_the_example(conform, right, wrong, cases, cause_id, words):
    result = run_example(conform, right, wrong, cases)
    assert result["cause_id"].split("|")[0] == f"gated_norm/{cause_id}"
    assert "(line 14 of ops.yaml)." in result["cause"]
    assert words in result["cause"]


def test_an_output_that_overflowed_everywhere_gets_a_pattern_and_a_hint(conform):
    result = run_example(conform, "wide * wide", "(x * x).astype('f4')", "values@dtype=f16,x=large")
    assert result["cause_id"] == "pattern/zeros"
    assert result["cause"].endswith(
        "One possible cause: gated_norm keeps the square `x * x` in f16 (line 14 of ops.yaml)."
    )


FUSED = """\
version: 1
operators:
  - name: add_norm
    inputs: {x: m n, r: m n}
    formula: |
      h = x + r
      return h * rsqrt(mean(h * h, axis=-1, keepdims=True))
  - name: tally
    inputs: {table: v d, rows: {shape: t, dtype: s32}, terms: t d}
    formula: return index_add(table, rows, terms)
cases:
  - {name: norm, op: add_norm, dtype: f32, inputs: {x: {shape: [9, 67]}, r: {shape: [9, 67]}}}
  - name: tally
    op: tally
    dtype: f32
    inputs:
      table: {shape: [5, 8]}
      rows: {shape: [20], dtype: s32, fill: {range: [0, 5]}}
      terms: {shape: [20, 8]}
"""
FUSED_KERNELS = """\
def add_norm(x, r):
    return (x + r) / (x * x).mean(-1, keepdims=True) ** 0.5

def tally(table, rows, terms):
    table = table.copy()
    table[rows] += terms
    return table
"""


def test_a_square_of_the_wrong_tensor_and_a_lost_update_are_named(conform):
    backend = f"python:{conform.write('fused.py', FUSED_KERNELS)}"
    outcome = conform.run(conform.write("fused.yaml", FUSED), "--backend", backend, env=SYSTEM)
    assert outcome.result("norm")["cause"].startswith(
        "add_norm reads the input `x` instead of `h` in `h * h`"
    )
    assert outcome.result("tally")["cause_id"] == "tally/repeated_index"
