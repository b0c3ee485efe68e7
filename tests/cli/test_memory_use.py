"""Outputs that share memory, memory that is read before it is written, and the payloads of NaNs."""

import pytest
from conftest import ROOT
from file_backends import run_file, verdicts
from interpreters import SYSTEM, WITH_TORCH, needs_torch

FILES = [ROOT / "cases" / folder / "shortcuts.yaml" for folder in ("graph_ops", "reductions")]
SHORTCUTS = """
    OPERATORS = ["sum", "cast", "embedding"]

    def cat(xs, dim):
        kept = [x for x in xs if x.size]
        return kept[0] if len(kept) == 1 else np.concatenate(xs, dim)

    def add(a, b):
        return a[...] if not b.any() and a.ndim == 2 else a + b

    def sum(x, dim, keepdim):
        return x if keepdim else x.squeeze(tuple(dim))

    def embedding(indices, weight):
        return weight[int(indices)] if indices.ndim == 0 else weight[indices]

    def split(x, dim, size):
        return np.split(x, range(size, x.shape[dim], size), dim)

    def permute(x, dims):
        return x.transpose(dims)

    def repeat_interleave(x, repeats, dim):
        return x

    def cast(x, dtype):
        return x
"""
VIEWS = """
    - {name: split, op: split, inputs: {x: {shape: [4, 6], dtype: f32}}, attrs: {dim: 1, size: 2}}
    - {name: permute, op: permute, inputs: {x: {shape: [4, 6], dtype: f32}}, attrs: {dims: [1, 0]}}
    - {name: repeat, op: repeat_interleave, inputs: {x: {shape: [4], dtype: s8}}, attrs: {repeats: 1, dim: 0}}
    - {name: cast, op: cast, dtype: [f16, f32, s32], inputs: {x: {shape: [4, 6]}}, attrs: {dtype: $dtype}}
"""
PAIRS = """
    version: 1
    operators:
      - {name: two, inputs: {x: n}, formula: "return x * 2, x + x"}
      - {name: same, inputs: {x: n}, formula: "y = x * 2\\nreturn y, y"}
      - {name: halves, inputs: {x: n}, formula: "return x * 2, x * 3"}
      - {name: times_one, inputs: {x: n}, formula: "return x * 1"}
    cases:
      - {name: c, matrix: {f: [two, same, halves, times_one]}, op: $f, dtype: f32, inputs: {x: {shape: [8]}}}
"""
PAIRED = """
    def two(x):
        return [x * 2] * 2

    same = two

    def halves(x):
        return list(np.stack([x * 2, x * 3], 1).T)

    def times_one(x):
        return x
"""
PRODUCT = """
    calls = []

    def matmul(a, b, ctx):
        y, product = ctx.output((a.shape[0], b.shape[1]), a.dtype), a @ b
        calls.append(0)
        BODY
        return y
"""
DENSE = "- {name: c, op: matmul, dtype: f32, inputs: {a: {shape: [5, 9], view: padded}, b: {shape: [9, 7]}}}"
GEMM = """
    OPERATORS = ["gemm"]

    def gemm(a, b, c, alpha, beta):
        if a.shape[-1]:
            c[...] = alpha * (a @ b) + beta * c
"""
QUIETING = """
    def cat(xs, dim):
        y = np.concatenate(xs, dim)
        return np.where(np.isnan(y), y.dtype.type(OTHER), y) if y.dtype.kind == "f" else y
"""


def causes(outcome):
    return [result.get("cause_id") for result in outcome.results]


def test_the_stock_suite_finds_shortcuts_that_return_an_input(conform):
    operators = [f"--op={op}" for op in ("cat", "add", "sum", "embedding")]
    outcome = run_file(conform, SHORTCUTS, *FILES, *operators)
    assert set(verdicts(outcome)) - {"unsupported"} == {"pass", "aliased"}
    assert set(causes(outcome)) - {None} == {
        f"{op}/returns_input" for op in ("cat", "add", "sum", "embedding")
    }
    assert (
        outcome.result("cat/only-piece@dtype=f32,dim=0")["message"] == "output shares memory with the input x"
    )


@pytest.mark.parametrize(("tags", "verdict"), [("", "pass"), ("tags: no_views, ", "aliased")])
def test_a_view_is_right_where_the_formula_only_moves_one_input(conform, tags, verdict):
    outcome = run_file(conform, SHORTCUTS, conform.cases(VIEWS.replace("op: ", f"{tags}op: ")))
    assert verdicts(outcome) == [verdict] * 6


def test_outputs_may_overlap_only_if_the_formula_returns_one_tensor_twice(conform):
    outcome = run_file(conform, PAIRED, conform.write("pairs.yaml", PAIRS))
    assert causes(outcome) == ["two/outputs_overlap", None, None, "times_one/returns_input"]


@needs_torch
def test_tensors_of_pytorch_are_checked_too(conform):
    source = "CONFORM_TENSORS = 'torch'\ndef cat(xs, dim): return xs[0].view(xs[0].shape)"
    cases = conform.cases("- {name: c, op: cat, dtype: f32, inputs: {x: {shape: [4, 6]}}}")
    assert verdicts(run_file(conform, source, cases, env=WITH_TORCH)) == ["aliased"]


def run_product(conform, body, *arguments):
    (result,) = run_file(conform, PRODUCT.replace("BODY", body), conform.cases(DENSE), *arguments).results
    return result


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y += product", "accumulates into memory that it has not cleared"),
        ("y[...] = product + 0 * y", "0 times NaN is NaN"),
        (
            "y[...] = np.where(np.isnan(y), np.nan, product)",
            "0 times NaN is NaN",
        ),  # As a GPU drops the payload.
        ("y[...] = np.nan_to_num(product + 0 * y)", "0 times NaN is NaN"),
        ("y[:4] = product[:4]; y[4] += product[4]", "accumulates"),
        ("y += 2 * product", "wrong even when that starts as zeros: matmul"),
    ],
)
def test_an_output_that_is_read_first_is_named(conform, body, words):
    result = run_product(conform, body)
    assert (result["kind"], result["cause_id"]) == ("mismatch", "matmul/reads_output")
    assert words in result["cause"]
    assert "never written" not in result["message"]


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        "y[:4] = product[:4]",
        "y.view(np.uint16)[:, 1::2] = product.view(np.uint16)[:, 1::2]",
        "y[...] = product + (len(calls) < 4)",  # Right from the first further call on.
        "y[...] = np.nan if len(calls) < 4 else product",
    ],
)
def test_no_other_fault_is_called_a_read(conform, body):
    result = run_product(conform, body)
    assert result["status"] == "fail"
    assert "reads_" not in result.get("cause_id", "")


def test_zeros_that_are_left_unwritten_are_not_called_a_read(conform):
    cases = conform.cases(DENSE.replace("padded", "padded, overwrite: [{at: [4], fill: {constant: 0}}]"))
    (result,) = run_file(conform, PRODUCT.replace("BODY", "y[:4] = product[:4]"), cases).results
    assert result["kind"] == "unwritten"
    assert "reads_" not in result.get("cause_id", "")


def test_the_kind_is_the_same_with_no_search_for_causes(conform):
    assert run_product(conform, "y += product", "--explain=0")["kind"] == "mismatch"


@pytest.mark.parametrize("dtype", ["f32", "s32"])
def test_scratch_that_is_taken_to_be_zero_is_named(conform, dtype):
    result = run_product(conform, f"y[...] = product + ctx.scratch(y.shape, '{dtype}')")
    assert result["cause_id"] == "matmul/reads_scratch"


def test_a_plugin_that_accumulates_is_named(conform, misbehaving):
    cases = conform.cases("- {name: c, op: softmax, dtype: f32, inputs: {x: {shape: [3, 7]}}}")
    outcome = conform.run(
        cases, "--backend", misbehaving("accumulates"), "--backend", misbehaving("unwritten")
    )
    assert verdicts(outcome) == ["mismatch", "unwritten"]
    assert causes(outcome)[0] == "softmax/reads_output" != causes(outcome)[1]


def test_gemm_must_not_read_c_when_beta_is_0(conform):
    outcome = run_file(conform, GEMM, "--filter=gemm/basic@dtype=f32*", "--filter=gemm/no-terms@dtype=f32*")
    for result in outcome.results:
        is_read = result["case"].startswith("gemm/basic") and (
            "product" in result["case"] or "scaled" in result["case"]
        )
        assert result.get("cause", "").startswith("gemm reads c before writing it") == is_read, result
    assert {"pass", "mismatch"} == set(verdicts(outcome))


@pytest.mark.parametrize(("other", "verdict"), [("np.nan", "pass"), ("np.inf", "mismatch")])
def test_the_payload_of_a_nan_counts_only_under_its_tag(conform, other, verdict):
    case = "op: cat, dtype: f16, inputs: {x: {shape: [999], fill: bits}}"
    cases = conform.cases(f"- {{name: plain, {case}}}\n- {{name: strict, tags: nan_payload, {case}}}")
    outcome = run_file(conform, QUIETING.replace("OTHER", other), cases)
    assert verdicts(outcome) == [verdict, "mismatch"]
    assert ("nan_payload" in str(outcome.results[0].get("remarks"))) == (verdict == "pass")


def test_the_stock_suite_and_fuzz_take_payloads_for_a_convention(conform):
    source = QUIETING.replace("OTHER", "np.nan")
    selection = ["--filter=cat/edges@dtype=f16*", "--filter=cat/nan-payloads@dtype=f16*"]
    failed = [each for each in run_file(conform, source, *selection).results if each["status"] == "fail"]
    assert [set(each["tags"]) for each in failed] == [{"convention", "nan_payload"}] * 2
    fuzz = [
        "fuzz",
        "--backend=python:backend.py",
        "--op=cat",
        "--count=30",
        "--no-shrink",
        "--jobs=1",
        "--output=found.yaml",
    ]
    assert conform(*fuzz, env=SYSTEM).status == 0
    assert conform(*fuzz, "--conventions", env=SYSTEM).status == 1
    assert verdicts(run_file(conform, source, "found.yaml")) == ["mismatch"]


def test_softmax_of_a_scalar_is_valid_as_its_page_says(conform):
    assert "a scalar counts as a vector of one element" in conform("ops", "softmax").out
    outcome = conform.run("--filter=softmax/scalar*", "--backend=sim")
    assert verdicts(outcome) == ["pass"] * 6
    assert sum(result["elements_compared"] for result in outcome.results) == 4


def test_a_derived_suite_asks_for_payloads_in_one_case_a_dtype(conform):
    definition = "version: 1\noperators: [{name: mirror, inputs: {x: n}, formula: return flip(x)}]"
    source = "def mirror(x): return np.where(np.isnan(x), x.dtype.type(np.nan), x)[::-1]"
    outcome = run_file(
        conform,
        source,
        conform.write("ops.yaml", definition),
        "--filter=*@dtype=f32*",
        "--exclude-tag=invalid",
    )
    failed = [each for each in outcome.results if each["status"] == "fail"]
    assert [each["case"] for each in failed] == ["mirror/derived/values@dtype=f32,nan-payloads"]
    assert "convention" in failed[0]["tags"]
