"""Each way in which a backend can go wrong gets its own kind, and costs only its own case."""

import shlex

import pytest

# The plugin misbehaves where the first input has 7 columns.
THREE_CASES = """
    - name: add
      op: add
      dtype: f32
      matrix: {n: [6, 7, 8]}
      inputs: {a: {shape: [3, $n]}, b: {shape: [3, $n]}}
"""

FAULTS = [
    ("zeros", "mismatch", "21 of 21 elements of output are wrong"),
    ("unwritten", "unwritten", "1 of 21 elements of output was never written"),
    ("before", "out_of_bounds", "1 element before the start of output"),
    ("after", "out_of_bounds", "1 element past the end of output"),
    ("copies_guard", "out_of_bounds", "1 element past the end of output"),
    ("before_input", "out_of_bounds", "1 element before the start of the input a"),
    ("after_scratch", "out_of_bounds", "1 byte past the end of its 100 bytes of scratch"),
    ("modifies_input", "input_modified", "the input a: element [0, 2]"),
    ("wrong_shape", "shape", "output is f32 [4, 7], but should be f32 [3, 7]"),
    ("wrong_dtype", "shape", "output is s32 [3, 7], but should be f32 [3, 7]"),
    ("huge_shape", "shape", "far larger than"),
    ("no_output", "shape", "returned 0 outputs, but should return 1"),
    ("refuses", "rejected_valid", "the plugin's own words"),
    ("error", "error", "the plugin's own words"),
    ("crash", "crash", "SIGSEGV"),
    ("exit", "crash", "exited with status 0"),
    ("orphan", "crash", "SIGABRT"),
    ("stale", "mismatch", "an earlier call with other input values"),
    ("sometimes_zeros", "nondeterministic", "one was right"),
]


def assert_only_the_middle_case_fails(outcome, kind, words):
    assert outcome.status == 1
    assert [result["status"] for result in outcome.results] == ["pass", "fail", "pass"]
    assert outcome.results[1]["kind"] == kind
    assert words in outcome.results[1]["message"]


@pytest.mark.parametrize("memory", ["", ",memory=device"])
@pytest.mark.parametrize(("fault", "kind", "words"), FAULTS)
def test_fault_gets_its_kind(conform, misbehaving, memory, fault, kind, words):
    outcome = conform.run(conform.cases(THREE_CASES), "--backend", misbehaving(fault) + memory, "--jobs", 1)
    assert_only_the_middle_case_fails(outcome, kind, words)


@pytest.mark.parametrize("calls", ["--single-call", "--deterministic"])
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("none", None),
        ("unwritten", "unwritten"),
        ("after", "out_of_bounds"),
        ("after_scratch", "out_of_bounds"),
    ],
)
def test_large_output_is_poisoned_and_guarded_too(conform, misbehaving, calls, fault, kind):
    cases = "- {name: add, op: add, dtype: f32, inputs: {a: {shape: [75000, 7]}, b: {shape: [75000, 7]}}}"
    outcome = conform.run(conform.cases(cases), "--backend", misbehaving(fault), calls)
    assert outcome.results[0].get("kind") == kind


@pytest.mark.parametrize("fault", ["hang", "flood"])
def test_hang_times_out(conform, misbehaving, fault):
    outcome = conform.run(
        conform.cases(THREE_CASES), "--backend", misbehaving(fault), "--jobs", 1, "--timeout", 2
    )
    assert_only_the_middle_case_fails(outcome, "timeout", "within 2 s")
    assert len(outcome.results[1].get("log", "")) <= 8192


@pytest.mark.parametrize("memory", ["", ",memory=device"])
def test_plugin_passes_without_a_fault(conform, misbehaving, memory):
    outcome = conform.run(conform.cases(THREE_CASES), "--backend", misbehaving("none") + memory)
    assert outcome.status == 0
    assert set(outcome.results[0]["checks"]) == {"guards", "inputs", "shape", "stale", "repeat", "values"}


def test_fault_of_one_backend_leaves_the_others_alone(conform, misbehaving):
    backends = [misbehaving("modifies_input"), "sim", misbehaving("zeros")]
    outcome = conform.run(
        conform.cases(THREE_CASES), *(f"--backend={name}" for name in backends), "--filter", "add@n=7"
    )
    assert [result.get("kind") for result in outcome.results] == ["input_modified", None, "mismatch"]


def test_crash_keeps_what_the_backend_printed(conform, misbehaving):
    outcome = conform.run(conform.cases(THREE_CASES), "--backend", misbehaving("crash"))
    assert "last words" in outcome.result("add@n=7")["log"]
    assert "last words" in outcome.out


def test_crash_that_an_earlier_case_caused_says_so(conform, misbehaving):
    cases = conform.cases(THREE_CASES)
    delayed = conform.run(cases, "--backend", misbehaving("delayed_crash"), "--jobs", 1)
    assert (delayed.status, delayed.results[2]["kind"]) == (1, "crash")
    assert "an earlier case" in delayed.results[2]["cause"]
    direct = conform.run(cases, "--backend", misbehaving("crash"), "--jobs", 1)
    assert "cause" not in direct.results[1]


INVALID = """
    - name: bad
      op: add
      dtype: f32
      inputs: {a: {shape: [3, 7]}, b: {shape: [2, 7]}}
      expect: {error: true}
    - {name: good, op: add, dtype: f32, inputs: {a: {shape: [3]}, b: {shape: [3]}}}
"""


@pytest.mark.parametrize(
    ("fault", "status", "kind"),
    [
        ("none", "pass", None),
        ("declines", "unsupported", None),
        ("accepts_invalid", "fail", "accepted_invalid"),
        ("error", "fail", "error"),
        ("crash", "fail", "crash"),
    ],
)
def test_only_invalid_is_a_refusal(conform, misbehaving, fault, status, kind):
    outcome = conform.run(conform.cases(INVALID), "--backend", misbehaving(fault))
    assert (outcome.result("bad")["status"], outcome.result("bad").get("kind")) == (status, kind)
    assert outcome.result("good")["status"] == "pass"
    assert outcome.status == (1 if kind else 0)


def test_run_that_compared_nothing_is_not_green(conform, misbehaving):
    declined = conform.run(
        conform.cases(THREE_CASES), "--backend", misbehaving("declines"), "--filter", "add@n=7"
    )
    assert (declined.status, declined.results[0]["status"]) == (1, "unsupported")
    refused = conform.run(conform.cases(INVALID), "--backend", "sim", "--filter", "bad")
    assert (refused.status, refused.results[0]["status"]) == (1, "pass")


def test_unwritten_byte_is_found_whatever_its_right_value(conform, misbehaving):
    cases = conform.cases(f"""
        - name: copy
          op: reshape
          dtype: u8
          matrix: {{value: {list(range(256))}}}
          inputs: {{x: {{shape: [7], fill: {{constant: $value}}}}}}
          attrs: {{shape: [7]}}
    """)
    unwritten = conform.run(cases, "--backend", misbehaving("unwritten"), "--single-call")
    assert [result.get("kind") for result in unwritten.results] == ["unwritten"] * 256
    assert conform.run(cases, "--backend", misbehaving("none")).status == 0


def test_unwritten_element_is_found_where_nan_is_right(conform, misbehaving):
    cases = conform.cases("""
        - name: sum-of-nans
          op: add
          dtype: [f16, bf16, f32]
          inputs: {a: {shape: [7], fill: {constant: nan}}, b: {shape: []}}
    """)
    outcome = conform.run(cases, "--backend", misbehaving("unwritten"))
    assert [result.get("kind") for result in outcome.results] == ["unwritten"] * 3


@pytest.mark.parametrize("ld", [6, 3_000_000_000])
def test_write_between_rows_is_found(conform, misbehaving, ld):
    cases = conform.cases(f"""
        - name: gemm
          op: int8_gemm
          dtype: s8
          inputs: {{a: {{shape: [2, 7]}}, b: {{shape: [5, 7]}}}}
          attrs: {{out_ld: {ld}, out_dtype: s8}}
    """)
    (result,) = conform.run(cases, "--backend", misbehaving("in_gap")).results
    assert result["kind"] == "out_of_bounds"
    assert "in a gap between the elements of output, 5 bytes from its start" in result["message"]
    assert conform.run(cases, "--backend", "sim").status == 0


def test_variation_within_the_budget_fails_only_on_request(conform, misbehaving):
    cases = conform.cases(
        "- {name: sum, op: matmul, dtype: f32, inputs: {a: {shape: [3, 7]}, b: {shape: [7, 2]}}}"
    )
    noted = conform.run(cases, "--backend", misbehaving("jitter"))
    assert noted.status == 0
    assert "different results" in noted.results[0]["remarks"][0]
    strict = conform.run(cases, "--backend", misbehaving("jitter"), "--deterministic")
    assert (strict.status, strict.results[0]["kind"]) == (1, "nondeterministic")


def test_failure_shows_its_worst_elements_and_reruns(conform, misbehaving):
    cases = conform.cases(THREE_CASES, name="it's a file.yaml")
    outcome = conform.run(cases, "--backend", misbehaving("zeros"), "--seed", 5)
    failure = outcome.result("add@n=7")
    assert [element["actual"] for element in failure["discrepancies"][0]["worst"]] == [0] * 8
    assert failure["rerun"] in outcome.out
    again = conform.run(*shlex.split(failure["rerun"])[2:])
    assert [result["discrepancies"] for result in again.results] == [failure["discrepancies"]]


def test_fail_fast_stops(conform, misbehaving):
    outcome = conform.run(
        conform.cases(THREE_CASES), "--backend", misbehaving("zeros"), "--fail-fast", "--jobs", 1
    )
    assert (outcome.status, len(outcome.results)) == (1, 2)
