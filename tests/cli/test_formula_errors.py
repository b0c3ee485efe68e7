"""Mistakes in a formula, and formulas past a limit."""

import json
import resource
import subprocess
import textwrap

import pytest
from interpreters import SYSTEM

CASE = "cases: [{name: a, op: f, dtype: f32, inputs: {x: {shape: [3, 4]}}}]\n"


def write(conform, formula, others=""):
    """The formula starts at line 7, column 7."""
    head = "version: 1\noperators:\n  - name: f\n    inputs: {x: rows n, weight: {optional: true}}\n"
    body = "    attrs: {eps: 1.0e-6}\n    formula: |\n" + textwrap.indent(formula, " " * 6)
    return conform.write("ops.yaml", f"{head}{body}\n{others}{CASE}")


def check(conform, file):
    """With a limit on processor time, which a busy machine does not use up."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    command = [conform.program, "check", file]
    return subprocess.run(command, capture_output=True, text=True, preexec_fn=limit, check=False)


# ^ stands before the place that the message must name.
@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("return x * ^wieght", "did you mean 'weight'?"),
        ("y = x\nreturn y if eps else ^Inf", "did you mean 'inf'?"),
        ("return cast(x, ^fp32)", "did you mean 'f32'?"),
        ("return ^cast(x, 'f61')", "did you mean 'f16'?"),
        ("return x if eps else ^sqr(x)", "did you mean 'sqrt'?"),
        ("return x.^summ(1)", "did you mean 'sum'?"),
        ("return x.^shap", "did you mean 'shape'?"),
        ("return ops.^softmx(x)", "did you mean 'softmax'?"),
        ("return ^sum(x, keepdim=True)", "did you mean 'keepdims'?"),
        ("return ops.^softmax(x, dims=1)", "did you mean 'dim'?"),
        ("return ^sum(x, dim=1)", "did you mean 'axis'"),
        ("return ^pack(x, 'col23')", "did you mean 'col32'?"),
        ("return ^np.exp(x)", "write exp(...)"),
        ("return x if eps else ^maximum(x)", "maximum(a, b) needs 'b'"),
        ("return ^exp(x, x)", "too many for exp(x)"),
        ("return ^sum(x, 1, axis=0)", "'axis' is given twice"),
        ("return ^max(x, x)", "maximum(a, b)"),
        ("return x ^* weight", "needs `if NAME is None`"),
        ("return ^x if x > 0 else -x", "use where"),
        ("return ^x[x > 0]", "a mask cannot be an index"),
        ("return ^x[x]", "indices must be whole numbers, not f32"),
        ("return x[:, ^:n / 2]", "needs a whole number"),
        ("return x ^& 1", "takes whole numbers or bools"),
        ("return ^einsum('ii->i', x)", "once in each term"),
        ("y = x\nreturn ^'y'", "needs a tensor"),
        ("y = x\nreturn y ^+ x.T", "[4, 3] does not broadcast against [3, 4]"),
        ("return ^sum(x, 2)", "axis 2 is out of range"),
        ("^a, b = x.shape + (1,)\nreturn x", "does not unpack into 2 names"),
    ],
)
def test_a_mistake_is_shown_at_its_place(conform, formula, message):
    lines = formula[: formula.index("^")].split("\n")
    outcome = conform("check", write(conform, formula.replace("^", "")))
    assert outcome.status == 2
    assert message in outcome.err
    assert f"ops.yaml:{6 + len(lines)}:{7 + len(lines[-1])}" in outcome.err


def lines(first, repeated, times, last="return x"):
    return "\n".join([first, *[repeated] * times, last])


PAST_A_LIMIT = {
    "chain": (lines("", "x = x + 1", 3000), "a chain of steps"),
    "chain of a fold": ("return sum((x,) * 60000)", "a chain of steps"),
    "steps": (lines("", "t = split(zeros(60000), 60000)", 9), "131072 steps"),
    "values": (lines("t = (1,) * 60000", "u = t", 99), "2097152 values"),
    "doubling tuple": (lines("t = (1,)", "t = t + t", 99), "65536 items"),
    "doubling nest": (lines("t = (1,) * 9", "t = (t, t)", 99), "65536 items"),
    "deep tuple": (lines("t = ()", "t = (t,)", 999), "16 levels"),
    "long strings": (f"t = ('{'a' * 100000}',) * 60000\nreturn x", "65536 items"),
    "range": ("return x * sum(range(10**15))", "limit of 65536"),
    "axes": (lines("", "x = x[None]", 99), "limit of 64"),
    "doubling tensor": (lines("", "x = concatenate((x, x))", 99), "overflows 64 bits"),
    "number": ("return x * 10**10**10", "overflows 64 bits"),
    "arange": ("return x * sum(arange(10**15))", "computes"),
    "long line": ("return x * sum(arange(2**28))", "holds"),
    "broadcast": ("return sum(broadcast_to(x, (2**40, 3, 4)))", "computes"),
    "line of a broadcast": ("return sum(broadcast_to(x, (2**26, 3, 4)))", "holds"),
    "copy of a broadcast": ("return tile(x, 2**40)[:, :2]", "computes"),
    "padding": ("return max(pad(x, 10**6))", "computes"),
    "windows": ("return sum(windows(pad(x[0], 2**20), 2**20))", "computes"),
    "pool": ("return max_pool(x[None], 2**30, 1, 2**29)", "computes"),
    "transposed": ("return conv_transpose(x[None], x[:, None], stride=2**30)[..., :2]", "computes"),
    "depth": ("return ones((2, 2**40)) @ ones((2**40, 2))", "computes"),
    "products": ("t = ones((2**14, 2**14))\nreturn sum(t @ t)", "computes"),
    "many at once": (
        "t = arange(2**21)\n"
        + "".join(f"t{i} = t + {i}\n" for i in range(40))
        + f"return sum(sort(stack(({', '.join(f't{i}' for i in range(40))})), 0))",
        "holds",
    ),
    "middle piece": (
        "e = zeros(2**15)\nreturn concatenate((e, e, sum(arange(2**28) * 0.5)[None], e, e))",
        "holds",
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_formula_past_a_limit_is_refused(conform, name):
    formula, message = PAST_A_LIMIT[name]
    done = check(conform, write(conform, formula.lstrip()))
    assert done.returncode == 2, done.stderr
    assert message in done.stderr
    assert len(done.stderr) < 1000


def calling(levels, formula):
    """Operators f1, f2, ..., each of which calls the next as NEXT."""
    bodies = [formula.replace("NEXT", f"ops.f{level + 1}") for level in range(1, levels)] + ["return x"]
    return "".join(
        f"  - {json.dumps({'name': f'f{level}', 'inputs': {'x': '...'}, 'formula': body})}\n"
        for level, body in enumerate(bodies, 1)
    )


def test_calls_that_multiply_are_refused(conform):
    others = calling(15, "return " + "NEXT(" * 9 + "x" + ")" * 9)
    done = check(conform, write(conform, "return ops.f1(x)", others))
    assert done.returncode == 2
    assert "the formula is past the limit" in done.stderr


@pytest.mark.parametrize(
    ("formula", "others"),
    [
        pytest.param(lines("y = x", "x = x.T", 1990), "", id="moves"),
        pytest.param(lines("y = x", "x = maximum(x, y)", 1990), "", id="arithmetic"),
        pytest.param(lines("y = x", "x[0] = y[0]", 990), "", id="whole steps"),
        pytest.param("return ops.f1(x)", calling(15, "return " + "+" * 190 + "NEXT(x)"), id="calls"),
    ],
)
def test_the_deepest_formulas_run(conform, formula, others):
    conform.write("backend.py", "def f(x): return x.copy()")
    outcome = conform.run(write(conform, formula, others), "--backend", "python:backend.py", env=SYSTEM)
    assert outcome.status == 0, outcome.out + outcome.err


def test_an_index_out_of_range_blames_the_case(conform):
    conform.write("backend.py", "def f(x): return x")
    outcome = conform.run(
        write(conform, "return x[arange(3) + 1]"), "--backend", "python:backend.py", env=SYSTEM
    )
    assert outcome.status != 0
    assert "the index 3 is out of range for an axis of size 3" in outcome.out + outcome.err


def test_a_shape_that_starts_with_a_star_needs_quotes(conform):
    text = "version: 1\noperators:\n  - name: f\n    inputs:\n      x: *rows n\n    formula: return x\n"
    assert "needs quotes" in conform("check", conform.write("ops.yaml", text)).err
