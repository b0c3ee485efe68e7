"""Operators that a case file defines: their derived suite, and shrink, fuzz, export and ops on them."""

import json
import math
import re
import shutil
import subprocess

import pytest
import yaml
from conftest import BUILD, ROOT, UNVARIED
from interpreters import SYSTEM, in_both

EXAMPLE = ROOT / "examples/gated_norm"
OPS = EXAMPLE / "ops.yaml"
CORRECT = (EXAMPLE / "backend.py").read_text()

# A line of the example's kernel, what takes its place, a case that shows it, and the most elements it needs.
FAULTS = {
    "eps_outside_root": (
        "np.sqrt(mean_square + np.float32(eps))",
        "(np.sqrt(mean_square) + np.float32(eps))",
        "values@dtype=f32,x=small",
        40,
    ),
    "n_minus_1": ("/ np.float32(n)", "/ np.float32(max(n - 1, 1))", "plain@dtype=f32", 40),
    "squares_in_f16": (
        "squares = wide * wide",
        "squares = (x * x if x.dtype == np.float16 else wide * wide).astype('f4')",
        "values@dtype=f16,x=large",
        40,
    ),
    "dropped_tail": (
        "squares.sum(",
        "squares[..., : n - n % 64 if n > 64 else n].sum(",
        "sizes@dtype=f32,n=1031",
        200,
    ),
}

# Its conditions tie the axes, its indices have a range, and its formula has a domain.
TIED = """
version: 1
operators:
  - name: tied
    inputs:
      table: "v 2*d"
      ids: {shape: "t", dtype: s32, range: [0, v]}
      scale: "d"
    attrs: {groups: {type: int}}
    require: [groups > 0, d % groups == 0]
    assume: [v > 0]
    formula: |
      rows = take(table, ids, axis=0)
      return (rows[:, :d] - rows[:, d:]) * sqrt(scale) * groups
"""
TIED_KERNEL = """
import numpy as np

def tied(table, ids, scale, groups):
    if (table.ndim, ids.ndim, scale.ndim) != (2, 1, 1) or table.shape[1] != 2 * len(scale):
        raise ValueError("shapes")
    d = len(scale)
    if groups <= 0 or d % groups != 0:
        raise ValueError("groups")
    assert ((ids >= 0) & (ids < len(table))).all()
    rows = table[ids].astype("f4")
    return ((rows[:, :d] - rows[:, d:]) * np.sqrt(scale.astype("f4")) * groups).astype(table.dtype)
"""


def kernel(conform, source, old="", new=""):
    assert old in source
    return f"python:{conform.write('kernel.py', source.replace(old, new))}"


def with_status(outcome, status):
    return [result for result in outcome.results if result["status"] == status]


def assert_passes(outcome):
    assert outcome.status == 0, outcome.out + outcome.err
    # NumPy without ml_dtypes lacks bf16, and a file of one operator lacks the others in a graph.
    for result in with_status(outcome, "unsupported"):
        assert "bf16" in result["case"] or result["op"] == "graph"


def saved_case(path):
    document = yaml.safe_load(path.read_text())
    assert document["operators"]
    return document["cases"][0]


@in_both
def test_the_installed_example_passes_its_derived_suite(conform, env):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", conform.folder], check=True, capture_output=True)
    conform.program = conform.folder / "bin/conform"
    example = conform.folder / "share/doc/conform/examples/gated_norm"
    outcome = conform.run(example / "ops.yaml", "--backend", f"python:{example}/backend.py", env=env)
    assert_passes(outcome)
    passed = " ".join(result["case"] for result in with_status(outcome, "pass"))
    for part in (
        "n=0",
        "n=1 ",
        "n=1031",
        "n=66001",
        "rows=[]",
        "weight.given=false",
        "eps=0 ",
        "x=transposed",
        "x=large",
    ):
        assert re.search(rf"dtype=f16,{re.escape(part)}", passed), part


@pytest.mark.parametrize("seed", [1, 2])
def test_other_seeds_give_the_same_cases_and_verdict(conform, seed):
    outcome = conform.run(OPS, "--backend", kernel(conform, CORRECT), "--seed", seed, UNVARIED, env=SYSTEM)
    assert_passes(outcome)
    assert [result["case"] for result in outcome.results] == conform("list", OPS, UNVARIED).out.split()


def test_a_tolerance_leaves_out_the_cases_that_it_makes_inconclusive(conform):
    chosen = (
        OPS,
        "--filter",
        "*f32,all=*",
        "--filter",
        "*plain*f32",
        "--backend",
        kernel(conform, CORRECT),
        "--tolerance",
    )
    tight = conform.write("tight.yaml", "operators: {gated_norm: {f32: {atol: 1.0e-5, rtol: 1.0e-4}}}")
    outcome = conform.run(*chosen, tight, env=SYSTEM)
    assert_passes(outcome)
    assert not any("all=tiny" in result["case"] for result in outcome.results)
    assert (
        conform.run(*chosen, conform.write("loose.yaml", "f32: {atol: 0, rtol: 1}"), env=SYSTEM).status == 1
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_the_derived_suite_catches_a_fault_and_shrink_makes_it_small(conform, fault):
    old, new, telling, most_elements = FAULTS[fault]
    backend = kernel(conform, CORRECT, old, new)
    outcome = conform.run(OPS, "--filter", f"gated_norm/derived/{telling}", "--backend", backend, env=SYSTEM)
    assert outcome.status == 1
    (failure,) = with_status(outcome, "fail")

    small = conform.folder / "small.yaml"
    shrunk = conform(
        "shrink", OPS, "--filter", failure["case"], "--backend", backend, "--output", small, env=SYSTEM
    )
    assert shrunk.status == 0, shrunk.out + shrunk.err
    case = saved_case(small)
    assert math.prod(case["inputs"]["x"]["shape"]) <= most_elements
    assert "weight" not in case["inputs"]
    assert with_status(conform.run(small, "--backend", backend, env=SYSTEM), "fail")
    assert conform.run(small, "--backend", kernel(conform, CORRECT), env=SYSTEM).status == 0


@pytest.mark.parametrize("check", ["eps < 0", "z.shape != x.shape", "weight.shape != x.shape[-1:]"])
def test_each_missing_check_fails_an_invalid_case(conform, check):
    backend = kernel(
        conform,
        CORRECT.replace(
            "    n = x", "    z, weight = np.resize(z, x.shape), np.resize(weight, x.shape[-1:])\n    n = x"
        ),
        check,
        "False",
    )
    outcome = conform.run(OPS, "--tag", "invalid", "--backend", backend, env=SYSTEM)
    assert {result["kind"] for result in with_status(outcome, "fail")} == {"accepted_invalid"}


def test_derived_problems_keep_to_conditions_ranges_and_domains(conform):
    ops, backend = conform.write("ops.yaml", TIED), kernel(conform, TIED_KERNEL)
    assert_passes(conform.run(ops, "--backend", backend, env=SYSTEM))
    invalid = conform("list", ops, "--tag", "invalid").out
    assert all(change in invalid for change in ("groups=0", "groups=3", "scale="))
    outcome = conform("fuzz", ops, "--backend", backend, "--count", 150, env=SYSTEM)
    assert outcome.status == 0, outcome.out + outcome.err
    assert "inconclusive" not in outcome.out


def test_fuzz_finds_a_fault_and_shrinks_it_within_the_range(conform):
    ops = conform.write("ops.yaml", TIED)
    backend = kernel(conform, TIED_KERNEL, "table[ids]", "table[ids % 8]")
    found = conform.folder / "found.yaml"
    outcome = conform(
        "fuzz", ops, "--op", "tied", "--backend", backend, "--count", 60, "--output", found, env=SYSTEM
    )
    assert outcome.status == 1, outcome.out + outcome.err
    assert 9 <= saved_case(found)["inputs"]["table"]["shape"][0] <= 20
    ops.unlink()
    assert {
        result.get("kind") for result in conform.run(found, "--backend", backend, env=SYSTEM).results
    } == {"mismatch"}


def test_a_formula_that_no_fill_can_test_does_not_pass(conform):
    ops = conform.write(
        "ops.yaml", "{version: 1, operators: [{name: f, inputs: {x: n}, formula: return (x + 1e12) - 1e12}]}"
    )
    backend = kernel(conform, "def f(x):\n    return x * 0\n")
    outcome = conform.run(ops, "--backend", backend, "--exclude-tag", "invalid", env=SYSTEM)
    assert outcome.status == 1
    assert with_status(outcome, "inconclusive")


def definition(conform, inputs, formula, more=""):
    entry = f"name: f, inputs: {{{inputs}}}, formula: '{formula}'{more}"
    return conform.write("ops.yaml", f"version: 1\noperators:\n- {{{entry}}}")


def run_valid(conform, ops, backend, *options):
    return conform.run(ops, "--backend", backend, "--exclude-tag", "invalid", UNVARIED, *options, env=SYSTEM)


REQUANT = """
import numpy as np

def f(acc, mult):
    p = acc.astype("i8") * mult
    return np.clip(p >> 8, -128, 127).astype("i1")
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ('acc.astype("i8") * mult', "acc * mult"),
        ("-128", "None"),
        ("p >> 8", "np.sign(p) * (abs(p) >> 8)"),
    ],
    ids=["correct", "product_in_32_bits", "no_lower_clamp", "truncates"],
)
def test_integers_take_both_signs_and_their_whole_range(conform, old, new):
    ops = definition(
        conform,
        "acc: {shape: m n, dtype: s32}, mult: {shape: n, dtype: s32}",
        "return cast(clip((cast(acc, s64) * mult) >> 8, -128, 127), s8)",
    )
    backend = kernel(conform, REQUANT, old, new)
    outcome = run_valid(conform, ops, backend)
    assert {result.get("kind") for result in with_status(outcome, "fail")} == ({"mismatch"} if old else set())
    assert outcome.status == bool(old)
    fuzzed = conform("fuzz", ops, "--backend", backend, "--count", 60, env=SYSTEM)
    assert ("mismatch" in fuzzed.out) == bool(old), fuzzed.out


def test_an_index_with_no_range_stays_in_bounds(conform):
    ops = definition(conform, "x: v d, at: {shape: t, dtype: s32}", "return take(x, at, axis=0) * 2")
    outcome = run_valid(
        conform, ops, kernel(conform, "def f(x, at):\n    return x[at] * 2\n"), "--filter", "*f32*"
    )
    assert_passes(outcome)


@pytest.mark.parametrize("wrong", ["np.minimum(at, len(x) - 2)", "np.maximum(at, 1)"])
def test_an_index_reaches_both_ends_of_its_range(conform, wrong):
    ops = definition(conform, "x: v, at: {shape: t, dtype: s32, range: [0, v]}", "return take(x, at, axis=0)")
    backend = kernel(conform, f"import numpy as np\ndef f(x, at):\n    return x[{wrong}]\n")
    (result,) = run_valid(conform, ops, backend, "--filter", "*=f32,v=66001").results
    assert result["kind"] == "mismatch"


def test_close_values_are_separated_and_what_is_left_out_is_counted(conform):
    ops = definition(conform, "x: t e", "return take_along_axis(x, argsort(-softmax(x))[:, :2], 1)")
    outcome = conform("list", ops, "--filter", "*=bf16,t=257", "--filter", "*=bf16,e=*")
    assert "f/derived/sizes@dtype=bf16,t=257" in outcome.out.split()
    # bf16 has too few values to keep the elements of the four longest rows apart.
    assert "could not test it: 4 in bf16 (the error bound is too wide)" in outcome.err
    outcome = conform(
        "list",
        definition(conform, "x: n", "return log(x)"),
        "--filter",
        "*=f16,x=zeros",
        "--filter",
        "*plain*",
    )
    assert "could not test it: 1 in f16 (the correct output has NaN" in outcome.err
    assert conform("list", definition(conform, "x: n", "return -x"), "--filter", "*plain*").err == ""


@pytest.mark.parametrize("command", ["check", "fuzz"])
@pytest.mark.parametrize(
    ("inputs", "formula", "problem"),
    [
        ("x: m n", "return x * mean(x, axis=-1)", "x f32 [5, 40]"),
        ("x: m k, w: n k", "return x @ w", "w f32 [6, 40]"),
        ("x: m n, w: {shape: n, optional: true}", "return x * w", "w absent"),
    ],
)
def test_a_formula_that_rejects_a_plain_problem_is_an_error(conform, command, inputs, formula, problem):
    options = ["--backend", kernel(conform, "def f(x, w=None):\n    return x\n")] if command == "fuzz" else []
    outcome = conform(command, definition(conform, inputs, formula), *options, env=SYSTEM)
    assert outcome.status == 2
    assert re.search(
        rf"{re.escape(problem)}\), but its formula cannot compute it: .*ops.yaml:3:", outcome.err
    ), outcome.err


@pytest.mark.parametrize("more", ["", ", require: [n % 2 == 0]", ", assume: [n % 2 == 0]"])
def test_a_formula_that_rejects_some_sizes_is_a_warning(conform, more):
    ops = definition(conform, "x: n", "return x.reshape(n // 2, 2)", more)
    outcome = conform("list", ops, "--filter", "*plain*")
    assert outcome.status == 0
    assert ("allow the call (x f32 [1]), but its formula cannot" in outcome.err) == (not more), outcome.err


def test_an_id_has_no_rounding_noise(conform):
    ops = definition(conform, "x: n", "return x * p", ", attrs: {p: 0.1}, require: [p <= 0.57]")
    assert "p=1.07\n" in conform("list", ops, "--tag", "invalid").out


CALLER = """
version: 1
import: [lib/ops.yaml]
operators:
  - {name: twice, inputs: {x: "*rows n"}, formula: "return 2 * ops.gated_norm(x, x)"}
cases:
  - {name: a, op: twice, dtype: f32, inputs: {x: {shape: [2, 5]}}}
"""


@pytest.fixture
def caller(conform):
    shutil.copytree(EXAMPLE, conform.folder / "lib")
    return conform.write("caller.yaml", CALLER)


def test_a_reproducer_carries_the_imported_definitions(conform, caller):
    backend = kernel(conform, "def twice(x):\n    return x.copy()\n")
    text = conform.run(caller, "--backend", backend, env=SYSTEM).result("a")["yaml"]
    shutil.rmtree(conform.folder / "lib")
    assert "formula: |" in text
    assert (
        conform.run(conform.write("alone.yaml", text), "--backend", backend, env=SYSTEM).result("a")["kind"]
        == "mismatch"
    )


def test_an_export_carries_the_definitions(conform, caller):
    assert conform("export", caller, "--output", "out").status == 0
    (entry,) = json.loads((conform.folder / "out/manifest.json").read_text())["cases"]
    assert list(entry["definitions"]) == ["gated_norm", "twice"]
    assert "rsqrt" in yaml.safe_load(entry["definitions"]["gated_norm"])["formula"]


def test_ops_prints_a_file_s_operators(conform, caller):
    out = conform("ops", caller).out
    assert re.findall(r"^\w+\(.*", out, re.MULTILINE) == ["twice(x)", "gated_norm(x, z, weight?; eps=1e-06)"]
    assert "require eps >= 0" in out
    assert "    return y * z * sigmoid(z)\n" in out
    assert "did you mean 'twice'" in conform("ops", caller, "twise").err


def test_the_stock_operators_page_is_current(conform):
    page = (ROOT / "docs/operators/definitions.md").read_text()
    assert conform("ops", "--markdown").out == page, (
        "run: conform ops --markdown > docs/operators/definitions.md"
    )


DOUBLE = "{name: double, inputs: {x: n}, formula: return 2 * x}"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("import: [nowhere.yaml]", "main.yaml:2:10: there is no file"),
        ("import: [main.yaml]", "main.yaml:2:10: circular import"),
        ("import: [cases.yaml]", "has no operators to import"),
        ("import: [a.yaml, b.yaml]", "main.yaml:2:18: the operator 'double' is defined twice"),
        (
            f"import: [a.yaml]\noperators: [{DOUBLE}]",
            "main.yaml:3:20: the operator 'double' is already imported",
        ),
        (f"operators: [{DOUBLE}, {DOUBLE}]", "is repeated"),
        ("operators: []", "the key 'cases' is missing"),
        (
            "operators:\n- {name: f, inputs: {x: n}, formula: return rsqr(x)}",
            "main.yaml:3:45: .*did you mean 'rsqrt'",
        ),
        (
            f"operators:\n- {{name: f, inputs: {{x: n}}, formula: return ops.duble(x)}}\n- {DOUBLE}",
            "main.yaml:3:49: .*'double'",
        ),
        ("operators: [{name: f, inputs: {x: n}, formula: return ops.f(x)}]", "cannot call itself: f calls f"),
        (
            "operators: [{name: f, inputs: {x: n}, require: n < 0, formula: return x}]",
            "main.yaml:2:13: .*no valid call",
        ),
        (
            "import: [a.yaml]\ncases: [{name: a, op: duble, inputs: {}}]",
            "main.yaml:3:23: .*did you mean 'double'",
        ),
        (
            "operators:\n"
            + "".join(
                f"- {{name: f{i}, inputs: {{x: n}}, formula: return ops.f{i + 1}(x)}}\n" for i in range(900)
            ),
            "limit of 16 levels",
        ),
        ("operators:\n" + "".join(f"- {{name: f{i}}}\n" for i in range(1025)), "limit of 1024 operators"),
    ],
    ids=lambda value: value[:40],
)
def test_a_mistake_is_named_with_its_place(conform, text, complaint):
    for name in ("a.yaml", "b.yaml"):
        conform.write(name, f"version: 1\noperators: [{DOUBLE}]")
    conform.cases("- {name: a, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}}")
    outcome = conform("check", conform.write("main.yaml", "version: 1\n" + text))
    assert outcome.status == 2
    assert re.search(complaint, outcome.err), outcome.err
