"""topk, argmax and moe_gate have several right answers. Each of them passes, and nothing else does."""

from string import Template

from file_backends import run_file, verdicts

# To save starting a process for each answer, the input's row pitch selects a statement that changes it.
KERNELS = """
OPERATORS = ["topk", "argmax", "moe_gate"]

def first(x): return np.argsort(-x, kind="stable")
def last(x): return np.argsort(x, kind="stable")[:, ::-1]
def at(x, ids): return np.take_along_axis(x, ids, 1)

def topk(x, k):
    pitch = x.strides[0] // 4
    ids = first(x)[:, :k]
    values = None
    {changes}
    return at(x, ids) if values is None else values, ids

def argmax(x, dim):
    pitch = x.strides[0] // 4
    x = np.moveaxis(x, dim, -1)
    ids = first(x)[:, :1]
    {changes}
    return ids[:, 0]

def moe_gate(logits, bias, k, scoring):
    pitch = logits.strides[0] // 4
    x = 1 / (1 + np.exp(-logits))
    ids = first(x + bias)[:, :k]
    values = None
    {changes}
    return at(x, ids) if values is None else values, ids.astype(np.int32)
"""
# The third place is tied in each row: with the fourth, with -0, and among masked elements.
TOPK = """
  - name: topk/$NAME
    op: topk
    dtype: f32
    inputs:
      x:
        shape: [3, 5]
        strides: [$PITCH, 1]
        values: [[1, 5, 3, 3, 4], [0, 2, -0.0, 2, -1], [-.inf, 7, -.inf, -.inf, 6]]
    attrs: {k: 3}
"""
# In the first column, element 2 is one ulp under the two largest.
ARGMAX = """
  - name: argmax/$NAME
    op: argmax
    dtype: f32
    inputs:
      x:
        shape: [4, 2]
        strides: [$PITCH, 1]
        values: [[-3, -.inf], [1, -.inf], [0.99999994, -.inf], [1, -.inf]]
    attrs: {dim: 0}
"""
# Expert 4 wins by its bias. For the other two places, 0, 1 and 3 tie in the first row. In the second, 0 has
# one, 1 and 3 differ by less than a sigmoid's error, and 2 is behind them by more.
MOE_GATE = """
  - name: moe_gate/$NAME
    op: moe_gate
    dtype: f32
    inputs:
      logits: {shape: [2, 5], strides: [$PITCH, 1], values: [[1, 1, -2, 1, -1], [2, 1.0000002, 0.999, 1, -1]]}
      bias: {shape: [5], values: [0, 0, 0, 0, 0.75]}
    attrs: {k: 3, scoring: sigmoid}
"""
CHANGES = [
    (TOPK, "first of ties", "pass", "pass"),
    (TOPK, "last of ties", "ids = last(x)[:, :k]", "pass"),
    (TOPK, "ties mixed", "ids[1] = 3, 1, 0; ids[2, 2] = 2", "pass"),
    (TOPK, "repeated index", "ids[1, 1] = ids[1, 0]", "mismatch"),
    (TOPK, "negative index", "ids[0, 0] -= 5", "mismatch"),
    (TOPK, "index past the end", "values = at(x, ids); ids[2, 2] = 5", "mismatch"),
    (TOPK, "value from elsewhere", "values = at(x, ids); ids[0, 2] = 0", "mismatch"),
    (TOPK, "value of the other zero", "values = at(x, ids); ids[1, 2] = 2", "mismatch"),
    (TOPK, "finite value for a masked one", "values = np.maximum(at(x, ids), np.float32(-1e30))", "mismatch"),
    (TOPK, "unsorted", "ids = np.sort(ids)", "mismatch"),
    (TOPK, "both ties in place of a larger", "ids[0] = 1, 2, 3", "mismatch"),
    (ARGMAX, "first of ties", "pass", "pass"),
    (ARGMAX, "last of ties", "ids = last(x)", "pass"),
    (ARGMAX, "one ulp under", "ids[0] = 2", "mismatch"),
    (ARGMAX, "negative index", "ids[1] = -1", "mismatch"),
    (ARGMAX, "index past the end", "ids[1] = 4", "mismatch"),
    (MOE_GATE, "first of ties", "pass", "pass"),
    (MOE_GATE, "last of ties", "ids = last(x + bias)[:, :k]", "pass"),
    (MOE_GATE, "worst first", "ids = ids[:, ::-1]", "pass"),
    (MOE_GATE, "above a near tie", "ids[1] = 1, 4, 0", "pass"),
    (MOE_GATE, "below a near tie", "ids[1] = 3, 4, 0", "pass"),
    (MOE_GATE, "too far below", "ids[1] = 2, 4, 0", "mismatch"),
    (MOE_GATE, "ties in place of the best", "ids[0] = 0, 1, 3", "mismatch"),
    (MOE_GATE, "near ties in place of a better", "ids[1] = 1, 3, 4", "mismatch"),
    (MOE_GATE, "repeated expert", "ids[0] = 4, 0, 0", "mismatch"),
    (MOE_GATE, "negative expert", "ids[0] = -1, 0, 1", "mismatch"),
    (MOE_GATE, "expert past the end", "values = at(x, ids); ids[0, 2] = 5", "mismatch"),
    (MOE_GATE, "weights in another order", "values = at(x, ids)[:, ::-1]", "mismatch"),
    (MOE_GATE, "bias in the weights", "x = x + bias", "mismatch"),
    (MOE_GATE, "bias ignored", "ids = first(x)[:, :k]", "mismatch"),
]


def test_right_answers_pass_and_wrong_ones_fail(conform):
    entries, statements, expected = [], [], {}
    for pitch, (case, label, change, verdict) in enumerate(CHANGES, start=5):
        entries.append(Template(case).substitute(NAME=label.replace(" ", "-"), PITCH=pitch))
        statements.append(f"if pitch == {pitch}: {change}")
        expected[entries[-1].split()[2]] = verdict
    source = KERNELS.format(changes="\n    ".join(statements))
    # A change suits only these values, so it gets no second call with others.
    outcome = run_file(conform, source, conform.cases("".join(entries)), "--single-call", "--explain", 0)
    names = [result["case"] for result in outcome.results]
    assert dict(zip(names, verdicts(outcome), strict=True)) == expected


def test_two_backends_that_choose_differently_pass_in_one_run(conform):
    conform.write("other.py", "import numpy as np\n" + KERNELS.format(changes="ids = last(x)[:, :k]"))
    cases = conform.cases(Template(TOPK).substitute(NAME="ties", PITCH=5))
    outcome = run_file(conform, KERNELS.format(changes=""), cases, "--backend", "python:other.py")
    assert verdicts(outcome) == ["pass", "pass"], outcome.out
