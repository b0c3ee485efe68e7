"""Typical calls: a case's `vary`, the stock ones, and those of a user's operator."""

import pytest
from interpreters import SYSTEM

OPERATOR = """
    version: 1
    operators:
      - name: weighted
        inputs: {x: M K, w: N K}
        formula: return softmax(x) @ w.T
"""
# Each fault is of one kind of input, and needs the sizes of a tiled kernel as well.
KERNEL = """
    import os
    import numpy as np
    plans = {}
    def triggers(x, w):
        (m, k), n = x.shape, len(w)
        is_tiled = min(m, n, k) >= 16 and not (m % 16 or n % 16 or k % 16)
        pitch = w.strides[0] // w.itemsize
        return {
            "none": False,
            "long_k": is_tiled and k >= 2048,
            "masked": k > 32768 and np.isneginf(x[:, 0]).any(),
            "pitch": is_tiled and x.dtype == np.float16 and pitch > k and pitch % 16 == 0,
            "grid": max(m, n) > 65535 * 16,
            "same_tensor": is_tiled and m == n and x.ctypes.data == w.ctypes.data,
            "cache": is_tiled and plans.setdefault(m * n, m) != m,
        }
    def weighted(x, w):
        p = np.exp(x.astype(float) - x.astype(float).max(-1, keepdims=True))
        y = p / p.sum(-1, keepdims=True) @ w.astype(float).T
        return (y + triggers(x, w)[os.environ["FAULT"]] * (1 + abs(y))).astype(x.dtype)
"""
KINDS = {
    "long_k": "*K=2048*",
    "masked": "*masked*",
    "pitch": "*pitched*",
    "grid": "*=1048640*",
    "same_tensor": "*=at_x*",
    "cache": "*after=*",
}


@pytest.mark.parametrize(("fault", "ids"), KINDS.items())
def test_a_users_operator_meets_each_kind_of_input(conform, fault, ids):
    operator, backend = conform.write("ops.yaml", OPERATOR), conform.write("kernel.py", KERNEL)
    options = ["--backend", f"python:{backend}", "--filter", ids, "--tag", "varied", "--explain", 0, "-j1"]
    failed = [
        result["case"]
        for result in conform.run(operator, *options, "--fail-fast", env=SYSTEM | {"FAULT": fault}).results
        if result["status"] == "fail"
    ]
    assert failed
    options[3] = failed[0]
    assert conform.run(operator, *options, env=SYSTEM | {"FAULT": "none"}).status == 0


def test_the_stock_suite_has_each_kind_of_input(conform):
    ids = conform("list", "--op", "int8_gemm", "--op", "softmax", "--op", "matmul", "--tag", "varied").out
    found = [(line.partition("/")[0], set(line.partition("@")[2].split(","))) for line in ids.splitlines()]
    for op, parts in [
        ("int8_gemm", {"kind=s8-f16", "a=pitched"}),
        ("int8_gemm", {"zero_points=b", "K=2048"}),
        ("softmax", {"n=32777", "x=masked_start"}),
        ("matmul", {"N=64", "b=at_a"}),
        ("matmul", {"M=1048640"}),
        ("matmul", {"b=transposed", "after=typical"}),
        ("matmul", {"a=permuted"}),
    ]:
        assert any(op == its_op and parts <= its_parts for its_op, its_parts in found), parts


NORM = """
    - name: norm
      op: layer_norm
      dtype: bf16
      vary:
        sizes: {rows: 2, half: 16, n: 2 * half}
        options: {weight: [{label: none, weight: null, eps: 1.0e-5}, {label: given, weight: {shape: [$n]}}]}
        skip: [x=stepped, "weight=given, half=2*", "half=????*", "rows=????*"]
      inputs: {x: {shape: [$rows, $n]}, weight: $weight}
      attrs: {eps: $eps}
"""


def test_an_id_says_what_changed(conform):
    ids = set(conform("list", conform.cases(NORM)).out.split())
    changes = {"", ",half=65", ",weight=given", ",x=padded", ",weight=given,weight=stepped"}
    assert {"norm" + change.replace(",", "@", 1) for change in changes} <= ids
    assert not [each for each in ids if "x=stepped" in each or "half=255,weight=given" in each]
    outcome = conform.run("cases.yaml", "--filter", "norm@half=65", "--backend", "sim")
    assert outcome.results[0]["problem"][0].startswith("x: bf16 [2, 130]")


def test_inconclusive_variations_are_left_out_or_listed(conform):
    far_from_zero = "norm@x=negative"
    path = conform.cases(NORM)
    found = set(conform("list", path).out.split())
    assert far_from_zero not in found
    path.write_text(path.read_text() + "inconclusive: []\n")
    outcome = conform("check", path, "--inconclusive")
    listed = [line for line in outcome.out.splitlines() if line.startswith("  - ")]
    assert outcome.status == 1 and f"  - {far_from_zero}" in listed
    path.write_text(path.read_text().replace("inconclusive: []", "\n".join(["inconclusive:", *listed])))
    assert conform("check", path, "--inconclusive").status == 0
    assert set(conform("list", path).out.split()) == found


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("shape: [$n]}}", "shape: [$half]}}", "with value 2 of the option weight"),
        ("2 * half", "2 * halve", "cases.yaml:7:"),
        ("2 * half", "half / 3", "not a whole number"),
        ("rows: 2", "rows: 0", "a typical size is from 1"),
        ("skip:", "masked: y\n        skip:", "unknown input 'y'"),
        ("skip:", "skips:", "skips"),
        ("dtype: bf16", "dtype: bf16\n      expect: {error: true}", "'expect' and 'vary' cannot go together"),
    ],
)
def test_a_mistake_does_not_pass_for_an_invalid_variation(conform, right, wrong, message):
    outcome = conform("list", conform.cases(NORM.replace(right, wrong)))
    assert outcome.status == 2 and message in outcome.err


def test_one_that_another_seed_makes_inconclusive_runs_under_seed_0(conform):
    """Only a positive x has a useful bound."""
    suite = """
        version: 1
        operators:
          - {name: f, inputs: {x: n}, formula: "return where(x > 0, x, (x + 1e9) - 1e9)"}
        cases:
          - {name: f, op: f, dtype: f32, vary: {options: {n: [1, 2]}}, inputs: {x: {shape: [$n]}}}
    """
    conform.write("f.yaml", suite)
    conform.write("f.py", "def f(x):\n    open('signs', 'a').write('+-'[int(x[0] < 0)])\n    return x.copy()")

    def run(*arguments):
        (conform.folder / "signs").write_text("")
        outcome = conform.run("f.yaml", "--backend=python:f.py", "--single-call", *arguments, env=SYSTEM)
        return outcome.results, (conform.folder / "signs").read_text()

    first = next(each for each in run("--jobs=1", "--exclude=*n=2*")[0] if each["status"] == "pass")
    for seed in range(1, 20):
        (result,), signs = run("--filter", first["case"], "--seed", seed)
        if signs != "+":
            break
    assert (signs, result["status"], result["digest"]) == ("-+", "pass", first["digest"])
