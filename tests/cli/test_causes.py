"""Causes and patterns, on faulty NumPy kernels that share nothing with the explainer or the audit."""

import textwrap

import pytest
from interpreters import SYSTEM

PRELUDE = """
import numpy as np

def attend(q, k, v, heads, shift):
    scores = q.astype("f8") @ k[:, heads].swapaxes(-1, -2) / np.sqrt(q.shape[-1])
    rows, keys = np.indices(scores.shape[-2:])
    weights = np.exp(scores) * (keys <= rows + shift)
    return (weights / weights.sum(-1, keepdims=True) @ v[:, heads]).astype(q.dtype)

def product(a, b):
    return (a.astype("f8") @ b).astype(a.dtype)
"""
ATTENTION = """
    - {name: gqa, op: attention, dtype: f16, attrs: {causal: bottom_right},
       inputs: {q: {shape: [2, 6, 3, 8]}, k: {shape: [2, 2, 7, 8]}, v: {shape: [2, 2, 7, 8]}}}
"""
MATMUL = "- {name: product, op: matmul, dtype: f32, inputs: {a: {shape: [3, 35, 20]}, b: {shape: [20, 24]}}}"
REJOINED = """
    - name: rejoined
      dtype: f16
      inputs: {x: {shape: [6, 10]}}
      graph:
        - {name: cut, op: split, inputs: [x], outputs: [p, q, r], attrs: {dim: 1, sizes: [3, 5, 2]}}
        - {name: join, op: cat, inputs: [q, r, p], outputs: [out], attrs: {dim: 1}}
      outputs: [out]
"""


def run(conform, source, cases, *options):
    conform.write("backend.py", PRELUDE + textwrap.dedent(source))
    outcome = conform.run(conform.cases(cases), "--backend", "python:backend.py", *options, env=SYSTEM)
    assert outcome.status == 1, outcome.out + outcome.err
    return outcome


def cause(conform, source, cases, *options):
    (result,) = run(conform, source, cases, *options).results
    assert result["kind"] in ("mismatch", "unwritten"), result["message"]
    return result.get("cause_id"), result.get("cause", "")


def int8(rest):
    return (
        "- {name: q, op: int8_gemm, inputs: {a: {shape: [9, 32], dtype: u8}, b: {shape: [32, 32], dtype: s8"
        + rest
    )


MISTAKES = {
    "attention/head_modulo": (
        "def attention(q, k, v, causal): return attend(q, k, v, np.arange(6) % 2, 4)",
        ATTENTION,
    ),
    "attention/causal_anchor": (
        "def attention(q, k, v, causal): return attend(q, k, v, np.arange(6) // 3, 0)",
        ATTENTION,
    ),
    "weight_norm/g_flat": (
        "def weight_norm(v, g, g_rule): return g.flat[:4][:, None] * v / np.linalg.norm(v, axis=1)[:, None]",
        "- {name: w, op: weight_norm, dtype: f32, attrs: {g_rule: broadcast},"
        " inputs: {v: {shape: [4, 4]}, g: {shape: [4, 4]}}}",
    ),
    "weight_norm/norm_axis": (
        "def weight_norm(v, g): return g * v / np.linalg.norm(v, axis=0)",
        "- {name: w, op: weight_norm, dtype: f32, inputs: {v: {shape: [4, 5]}, g: {shape: [4, 1]}}}",
    ),
    "pixel_shuffle/order": (
        "def pixel_shuffle(x, factor):\n"
        "    return x.reshape(2, 2, 3, 4, 5).transpose(2, 3, 0, 4, 1).reshape(3, 8, 10)",
        "- {name: s, op: pixel_shuffle, dtype: f16, attrs: {factor: 2}, inputs: {x: {shape: [12, 4, 5]}}}",
    ),
    "int8_gemm/layout:b": (
        """
        LAYOUTS = ["vnni4"]
        def int8_gemm(a, b): return a.astype("i4") @ b.data.reshape(32, 32).T
        """,
        int8(", layout: vnni4}}}"),
    ),
    "int8_gemm/sign:a": ('def int8_gemm(a, b): return a.view("i1").astype("i4") @ b.T', int8("}}}")),
    "int8_gemm/saturated_pairs": (
        """
        def int8_gemm(a, b):
            pairs = (a.astype("i4")[:, None] * b).reshape(9, 32, 16, 2).sum(-1)
            return pairs.clip(-32768, 32767).sum(-1).astype("i4")
        """,
        int8("}}}"),
    ),
    "int8_gemm/ties": (
        """
        def int8_gemm(a, b, scale, out_dtype):
            x = (a.astype("i4") @ b.T) * scale
            return np.trunc(x + np.copysign(0.5, x)).clip(-128, 127).astype("i1")
        """,
        "- {name: q, op: int8_gemm, attrs: {out_dtype: s8}, inputs: {"
        "a: {shape: [16, 4], dtype: s8, fill: {uniform: [-9, 9]}},"
        "b: {shape: [16, 4], dtype: s8, fill: {uniform: [-9, 9]}},"
        "scale: {shape: [], dtype: f32, values: [0.5]}}}",
    ),
    "matmul/strides:b": (
        'def matmul(a, b): return product(a, b.ravel("K").reshape(b.shape))',
        "- {name: m, op: matmul, dtype: f16, inputs: {a: {shape: [4, 5]}, b: {shape: [5, 6], layout: col}}}",
    ),
    "matmul/narrow_operands": (
        'def matmul(a, b): return product(*((x.view("u4") >> 13 << 13).view("f4") for x in (a, b)))',
        MATMUL,
    ),
    "cat/original_order": ('def run_graph(graph): return [graph.inputs["x"].copy()], []', REJOINED),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_likely_mistake_is_named(conform, mistake):
    assert cause(conform, *MISTAKES[mistake])[0] == mistake


@pytest.mark.parametrize(
    ("change", "pattern", "words"),
    [
        ("c *= 0", "zeros", "matmul returns all zeros."),
        ("c *= 1.25", "factor", "the correct output times 1.25."),
        ("c += np.arange(24) + 1", "offsets", "plus a separate number for each column"),
        ("c[[0, 2]] = c[[2, 0]]", "misplaced", "batch 0 holds the values of batch 2, batch 2 holds the"),
        ("c = c.swapaxes(1, 2).reshape(c.shape)", "transposed", "axes 1 and 2 swapped"),
        (
            "c[:, 32:] = c[:, 32:] ** 2",
            "tail",
            "from row 32 to 34 (the tail after the last whole tile of 32).",
        ),
        ("c[1] = c[1] ** 2", "batch", "matmul is wrong only at batch 1 (of 3)."),
        (
            "c[:, 8:16, 8:16] **= 2",
            "range",
            "row 8 to 15 (of 35), and within that only from column 8 to 15 (of 24).",
        ),
        ("c[..., 3::4] **= 2", "periodic", "column i where i % 4 is 3."),
        ("c[:, 34] = np.nan", "nan", "NaN instead of the correct value. The output is wrong only at row 34"),
        ("c *= 1 + 5e-4 * np.sin(c * 1e3)", "small", "accurate to about 11 bits"),
    ],
)
def test_a_fault_with_no_likely_mistake_gets_its_pattern(conform, change, pattern, words):
    found, sentence = cause(conform, f"def matmul(a, b):\n c = product(a, b)\n {change}\n return c", MATMUL)
    assert found == f"pattern/{pattern}"
    assert words in sentence


def test_a_mistake_in_a_whole_graph_may_be_a_rewrites(conform):
    assert "a pass that fuses or rewrites nodes" in cause(conform, *MISTAKES["cat/original_order"])[1]


@pytest.mark.parametrize(
    ("stored", "back", "layout", "words"),
    [
        ("3, 2, 4, 5", "1, 0, 2, 3", "", "reads a as if it were stored with axes 0 and 1 swapped"),
        (
            "2, 4, 5, 3",
            "0, 3, 1, 2",
            ", strides: [60, 1, 15, 3]",
            "copy of a as if it were stored channels-last",
        ),
    ],
)
def test_an_input_read_with_its_axes_in_another_order_is_named(conform, stored, back, layout, words):
    source = f"def matmul(a, b): return product(a.reshape({stored}).transpose({back}), b)"
    inputs = f"a: {{shape: [2, 3, 4, 5]{layout}}}, b: {{shape: [5, 6]}}"
    assert words in cause(conform, source, f"- {{name: m, op: matmul, dtype: f32, inputs: {{{inputs}}}}}")[1]


def test_a_fault_with_no_pattern_gets_nothing(conform):
    assert cause(conform, "def matmul(a, b): return np.sin(product(a, b)) * 3", MATMUL) == (None, "")


def test_a_mistake_must_explain_every_element(conform):
    source = """
        def attention(q, k, v, causal):
            out = attend(q, k, v, np.arange(6) % 2, 4)
            out[-1, -1, -1, -1] += 0.25
            return out
    """
    assert not (cause(conform, source, ATTENTION)[0] or "").startswith("attention/")


def test_too_few_elements_name_nothing(conform):
    cases = """
        - {name: q, op: int8_gemm,
           inputs: {a: {shape: [1, 1], dtype: u8, values: [200]}, b: {shape: [1, 1], dtype: s8, values: [1]}}}
    """
    assert cause(conform, MISTAKES["int8_gemm/sign:a"][0], cases) == (None, "")


def test_mistakes_that_a_case_cannot_tell_apart_are_both_told(conform):
    source = "def attention(q, k, v, causal): return attend(q, k, v, np.arange(6) // 3, 7)"
    found, sentence = cause(
        conform, source, ATTENTION.replace("bottom_right", "top_left").replace("6, 3,", "6, 1,")
    )
    assert found == "attention/causal_anchor|attention/causal_ignored"
    assert "cannot tell apart" in sentence


def test_unwritten_elements_are_located(conform):
    source = """
        def matmul(a, b, ctx):
            c = ctx.output((3, 35, 24), "f32")
            c[..., :16] = product(a, b)[..., :16]
            return c
    """
    assert "leaves elements unwritten, only from column 16 to 23" in cause(conform, source, MATMUL)[1]


def test_a_graph_run_node_by_node_gets_its_nodes_cause(conform):
    source = """
        def split(x, dim, sizes): return np.split(x, np.cumsum(sizes)[:-1], dim)
        def cat(xs, dim): return np.concatenate(xs[::-1], dim)
    """
    (result,) = run(conform, source, REJOINED).results
    assert (result["node"], result["cause_id"]) == ("join", "cat/reversed")


def test_the_search_can_be_limited_and_turned_off(conform):
    source, cases = MISTAKES["attention/head_modulo"]
    (off,) = run(conform, source, cases, "--explain", 0).results
    (short,) = run(conform, source, cases, "--explain", 1e-9).results
    assert "cause" not in off
    assert not off.get("remarks")
    assert "cause" not in short
    assert "the search for a cause was skipped" in short["remarks"][0]
    assert conform("run", "--explain", -1).status == 2


def test_failures_of_one_bug_read_as_one_with_what_they_share(conform):
    source = """
        def matmul(a, b):
            return product(a, b.ravel("K").reshape(b.shape) if b.dtype == "f2" else b)
    """
    cases = """
        - name: m
          op: matmul
          dtype: [f16, f32]
          matrix: {layout: [row, col], m: [3, 4, 5, 6, 7, 8]}
          inputs: {a: {shape: [$m, 5]}, b: {shape: [5, 6], layout: $layout}}
    """
    out = run(conform, source, cases).out
    assert out.count("FAIL matmul ignores the strides of b") == 1
    assert "6 cases of matmul on " in out
    assert "occurs: only when dtype is f16, and b is " in out
