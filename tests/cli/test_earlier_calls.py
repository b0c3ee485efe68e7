"""A case's `after`, and results that depend on what a worker did before."""

import pytest
import yaml
from file_backends import run_file, verdicts

# It keeps how to read b, under a key that omits b's strides.
KEEPS_STRIDES = """
    import numpy as np
    plans = {}
    def add(a, b):
        strides = plans.setdefault((a.shape, b.shape), b.strides)
        return a + np.lib.stride_tricks.as_strided(b, b.shape, strides)
"""
PLAIN = "- {name: plain, op: add, dtype: f32, inputs: {a: {shape: [5, 6]}, b: {shape: [5, 6]}}}\n"
AFTER = """\
- {name: after, op: add, dtype: f32, inputs: {a: {shape: [9, 8]}, b: {shape: [9, 8]}},
   after: {inputs: {b: {shape: [9, 8], view: transposed}}}}
"""


def run(conform, source, cases, *arguments, **options):
    return run_file(conform, source, conform.cases(cases), *arguments, **options)


def test_a_cache_whose_key_omits_strides_is_caught_and_named(conform):
    outcome = run(conform, KEEPS_STRIDES, PLAIN + AFTER)
    assert verdicts(outcome) == ["pass", "mismatch"]
    result = outcome.result("after")
    assert result["cause_id"] == "history/strides:b"
    assert "previous call, which differed only in the strides of b ([1, 9] then and [8, 1]" in result["cause"]
    assert result["problem"][-1].startswith("in the call just before, b: f32 [9, 8] strides [1, 9]")
    assert yaml.safe_load(result["yaml"])["cases"][0]["after"]["inputs"]["b"]["strides"] == [1, 9]


def test_a_fault_that_needs_no_earlier_call_is_not_blamed_on_it(conform):
    result = run(conform, "def add(a, b): return a - b", AFTER).result("after")
    assert result["kind"] == "mismatch" and not result.get("cause_id", "").startswith("history/")


def test_the_earlier_call_comes_first_at_the_same_addresses_and_is_not_judged(conform):
    source = """
        calls = []
        def add(a, b, ctx):
            calls.append((a.ctypes.data, b.ctypes.data))
            if a.dtype == np.float16:
                return a - b if len(a) == 3 else int("refused")
            ctx.note(f"{len(calls)} {calls[0] == calls[-1]}")
            calls.clear()
            return a + b
    """
    cases = """
        - {name: n, op: add, dtype: f32, matrix: {n: [3, 4000]}, inputs: {a: {shape: [99]}, b: {shape: [1]}},
           after: {dtype: f16, inputs: {a: {shape: [$n]}}}}
    """
    outcome = run(conform, source, cases, "--single-call")
    assert [(result["status"], result["note"]) for result in outcome.results] == [("pass", "2 True")] * 2


def test_a_crash_in_the_earlier_call_fails_the_case(conform):
    source = "import os\ndef add(a, b): return a + b if b.flags.c_contiguous else os.abort()"
    outcome = run(conform, source, AFTER + PLAIN)
    assert verdicts(outcome) == ["crash", "pass"]
    assert outcome.results[0]["message"].startswith("the backend")
    assert outcome.results[0]["remarks"] == ["It failed in the call just before the case's own."]
    assert "cause" not in outcome.results[0]


def test_a_graph_is_called_node_by_node_before_too(conform):
    cases = """
        - {name: n, dtype: f32, inputs: {x: {shape: [9, 8]}, w: {shape: [9, 8]}}, outputs: [y],
           graph: [{name: sum, op: add, inputs: [x, w], outputs: [y]}],
           after: {inputs: {w: {shape: [9, 8], view: transposed}}}}
    """
    assert run(conform, KEEPS_STRIDES, cases).result("n")["cause_id"] == "history/strides:w"


def test_a_result_that_other_cases_spoil_says_so(conform):
    source = """
        import os
        open("starts", "a").write(".")
        shapes = set()
        def add(a, b):
            shapes.add(a.shape)
            return (a + b) * (1.5 if len(shapes) > 1 and len(a) < 4 or len(a) > 4 else 1)
    """
    cases = """- {name: n, op: add, dtype: f32, matrix: {n: [2, 3, 5, 6, 7, 8]},
        inputs: {a: {shape: [$n, 9]}, b: {shape: [9]}}}"""
    starts = conform.folder / "starts"
    outcome = run(conform, source, cases)
    assert [result.get("cause_id") for result in outcome.results[:3]] == [
        None,
        "history/earlier_cases",
        "pattern/factor",
    ]
    assert "alone may not reproduce it" in outcome.results[1]["cause"]
    # The run's own, one that found the cause, and two in vain.
    assert starts.read_text() == "...."
    starts.unlink()
    assert verdicts(run(conform, source, cases, "--explain", 0)) == verdicts(outcome)
    assert starts.read_text() == "."


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ("{inputs: {b: {shape: [3]}}}", "the call under `after` must be valid"),
        ("{inputs: {b: null}}", "the input 'b' of add"),
        ("{attrs: {dim: 1}}", "(in the call under `after`)"),
        ("{tier: smoke}", "unknown key of `after` 'tier'"),
        ("{dtype: [f16, f32]}", "`after` takes one dtype"),
        ("{inputs: {a: {shape: [20000000000, 2]}}}", "this case is too large"),
    ],
)
def test_a_bad_earlier_call_does_not_load(conform, after, said):
    inputs = "{a: {shape: [2]}, b: {shape: [2]}}"
    case = f"- {{name: n, op: add, dtype: f32, inputs: {inputs}, after: {after}}}"
    outcome = conform("check", conform.cases(case))
    assert outcome.status == 2 and said in outcome.err and "cases.yaml:3:" in outcome.err, outcome.err


def test_a_wrong_first_call_in_place_is_caught(conform):
    tunes = """
        IN_PLACE = ["add"]
        tuned = set()
        def add(a, b):
            for _ in range(1 if a.shape in tuned else 4):
                a += b
            tuned.add(a.shape)
    """
    case = PLAIN.replace("op: add,", "op: add, in_place: {0: a},")
    assert run(conform, tunes, case).result("plain")["cause_id"] == "history/first_call"
    assert verdicts(run(conform, tunes.replace("else 4", "else 1"), case)) == ["pass"]
