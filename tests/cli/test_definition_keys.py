"""A definition's `unused`, `also` and `examples`, and formulas that follow the kernel's own outputs."""

import pytest
from file_backends import verdicts
from interpreters import SYSTEM

PREFIX_SUM = """
    version: 1
    operators:
      - name: prefix_sum
        inputs:
          x: {shape: "rows n", unused: ~is_used}
          lengths: {shape: rows, dtype: s32, range: [1, n]}
        formula: |
          is_used = arange(n) < lengths[:, None]
          return sum(x * is_used, 1)
    cases:
      - name: generated
        op: prefix_sum
        dtype: [f16, f32]
        inputs: {x: {shape: [9, 40], view: padded}, lengths: {shape: [9], dtype: s32}}
      - name: literal
        op: prefix_sum
        dtype: f32
        inputs: {x: {shape: [1, 2], values: [3, 4]}, lengths: {shape: [1], dtype: s32, values: [1]}}
"""
SCALED = """
    version: 1
    operators:
      - name: scaled
        inputs: {x: n, weight: {shape: n, also: f32}}
        formula: return x * cast(weight, x.dtype)
"""
BLOCKS = """
    version: 1
    operators:
      - name: blocks
        inputs: {x: n}
        attrs: {block: {type: ints}}
        require: ["block in ((5, 7), (11, 13))", n % prod(block) == 0]
        formula: return 2 * x
"""
NORMALIZED = """
    version: 1
    operators:
      - name: normalized
        about: x over any positive divisor, and that divisor.
        inputs: {x: n}
        formula: |
          own = returned(1, ones((), x.dtype))
          return x / own, where(own > 0, own, 1)
    cases:
      - {name: normalized, op: normalized, dtype: f32, inputs: {x: {shape: [99]}}}
"""


def run(conform, definition, *kernels):
    backends = []
    for i, source in enumerate(kernels):
        path = conform.write(f"kernel{i}.py", f"import numpy as np\n{source}\n")
        backends += ["--backend", f"python:{path}"]
    return conform.run(conform.write("ops.yaml", definition), *backends, "--explain", 0, env=SYSTEM)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("np.where(used, x, 0)", ["pass", "pass", "pass"]),
        ("x * used", ["mismatch", "mismatch", "pass"]),
    ],
)
def test_unused_elements_hold_poison_unless_the_case_spells_them(conform, terms, expected):
    kernel = f"""
def prefix_sum(x, lengths):
    assert 1 <= lengths.min() <= lengths.max() < x.shape[1]
    used = np.arange(x.shape[1]) < lengths[:, None]
    return ({terms}).astype(np.float64).sum(1).astype(x.dtype)
"""
    assert verdicts(run(conform, PREFIX_SUM, kernel)) == expected


def test_unused_must_be_a_mask_of_the_input(conform):
    outcome = conform("check", conform.write("ops.yaml", PREFIX_SUM.replace("~is_used", "lengths > 1")))
    assert outcome.status == 2
    assert "not bools that broadcast to [9, 40]" in outcome.err


def test_derived_cases_try_an_inputs_other_dtypes(conform):
    kernel = "def scaled(x, weight):\n    return (x * weight.view(x.dtype)[: len(x)]).astype(x.dtype)"
    outcome = conform.run(
        conform.write("ops.yaml", SCALED),
        *("--filter", "*/plain@dtype=f16", "--filter", "*/options@dtype=f16*"),
        *("--backend", f"python:{conform.write('kernel.py', kernel)}"),
        env=SYSTEM,
    )
    assert {result["case"].split("@")[1]: result["status"] for result in outcome.results} == {
        "dtype=f16": "pass",
        "dtype=f16,weight.dtype=f32": "fail",
    }


def test_examples_give_valid_calls_that_a_search_would_miss(conform):
    assert "give it `examples`" in conform("list", conform.write("ops.yaml", BLOCKS)).err
    examples = "        examples: [{block: [5, 7], n: 70}, {block: [11, 13], n: 143}]\n"
    ids = conform("list", conform.write("ops.yaml", BLOCKS + examples), "--tier", "smoke").out.split()
    assert {"blocks/derived/plain@dtype=f16", "blocks/derived/plain@dtype=f16,example=2"} <= set(ids)
    misspelt = conform("list", conform.write("ops.yaml", BLOCKS + examples.replace("{block", "{blok", 1)))
    assert misspelt.status == 2
    assert "did you mean 'block'" in misspelt.err


def test_each_kernel_is_judged_by_its_own_choice(conform):
    pairs = [(2, 2), (3, 3), (2, 3), (-2, -2)]
    kernels = [f"def normalized(x): return x / np.float32({a}), np.float32({b})" for a, b in pairs]
    outcome = run(conform, NORMALIZED, *kernels)
    assert verdicts(outcome) == ["pass", "pass", "mismatch", "mismatch"]


def choosing(formula):
    return f"""
        version: 1
        operators: [{{name: choose, inputs: {{x: rows n}}, formula: "{formula}"}}]
        cases: [{{name: choose, op: choose, dtype: f32, inputs: {{x: {{shape: [9, 40]}}}}}}]
    """


@pytest.mark.parametrize(
    ("formula", "answer", "verdict"),
    [
        ("return returned(0, 2 * x)", "7 + 0 * x", "inconclusive"),
        ("return argtopk(x + 1e9 - 1e9, 1, like=returned(0))", "np.zeros((9, 1), np.int64)", "inconclusive"),
        ("return argtopk(x + 1, 1, like=returned(0))", "np.zeros((9, 1), np.int64)", "mismatch"),
        ("return argtopk(x + 1, 1, like=returned(0))", "x.argmax(1)[:, None]", "pass"),
    ],
)
def test_a_formula_that_would_follow_any_answer_does_not_pass(conform, formula, answer, verdict):
    assert verdicts(run(conform, choosing(formula), f"def choose(x): return {answer}")) == [verdict]


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("return returned(1, x), cast(x, s8)", "output 1 is s8, not f32"),
        ("return returned(5, x)", "there is no output 5"),
        ("return argtopk(x, 2, like=returned(1)), argsort(x)", "fails on what `returned` gives"),
        ("return x if returned(0) is None else x[0]", "changes its shape or dtype"),
    ],
)
def test_returned_must_name_an_output_that_fits(conform, formula, complaint):
    outcome = conform("check", conform.write("ops.yaml", choosing(formula)))
    assert outcome.status == 2
    assert complaint in outcome.err
