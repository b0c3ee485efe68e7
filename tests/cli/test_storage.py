"""Inputs that lie in one allocation."""

import pytest
from file_backends import run_file, verdicts
from interpreters import WITH_TORCH, needs_torch

CASES = """
    - {name: plain, op: add, dtype: f32, inputs: {a: {shape: [7, 7]}, b: {shape: [7, 7], view: transposed}}}
    - name: shared
      op: add
      dtype: f32
      matrix:
        how:
          - {label: same, a: null, b: null, offset: 0}
          - {label: transposed, a: null, b: [1, 7], offset: 0}
          - {label: overlapping, a: null, b: null, offset: 1}
          - {label: interleaved, a: [14, 1], b: [14, 1], offset: 7}
          - {label: far, a: null, b: null, offset: 3000000}
      inputs:
        a: {shape: [7, 7], storage: s, strides: $a}
        b: {shape: [7, 7], storage: s, strides: $b, offset: $offset}
"""
GRAPH = """
    - name: graph
      dtype: f32
      inputs: {a: {shape: [7, 7], storage: s}, b: {shape: [7, 7], storage: s, view: transposed},
               c: {shape: [7, 7], storage: s, offset: 60}}
      graph: [{name: first, op: add, inputs: [a, b], outputs: [t]},
              {name: second, op: add, inputs: [t, c], outputs: [y]}]
      outputs: [y]
"""
TAKES_POINTER_FOR_TENSOR = """
    def add(a, b):
        return a + a if a.ctypes.data == b.ctypes.data else a + b
"""


def run(conform, source, cases, *arguments, **options):
    return run_file(conform, source, conform.cases(cases), *arguments, **options)


def test_a_kernel_that_takes_one_address_for_one_tensor_is_caught_and_told_why(conform):
    outcome = run(conform, TAKES_POINTER_FOR_TENSOR, CASES + GRAPH)
    assert verdicts(outcome) == ["pass", "pass", "mismatch", "pass", "pass", "pass", "mismatch"]
    for result in outcome.results[2], outcome.results[6]:
        assert result["cause_id"] == "storage/shared"
        assert "a and b start at the same address, with different strides" in result["cause"]
    assert "in storage 's'" in outcome.results[2]["problem"][1]


def test_a_fault_that_needs_no_sharing_is_not_blamed_on_it(conform):
    outcome = run(conform, "def add(a, b): return a - b", CASES)
    assert set(verdicts(outcome)) == {"mismatch"}
    assert "storage/shared" not in [result.get("cause_id") for result in outcome.results]


def test_each_input_is_where_the_case_puts_it(conform):
    source = """
        def add(a, b, ctx):
            one = ctx.allocation(a) is ctx.allocation(b)
            apart = (b.ctypes.data - a.ctypes.data) // 4
            ctx.note(f"{apart} {np.shares_memory(a, b)} {a is b}" if one else "no")
            return a + b
    """
    outcome = run(conform, source, CASES)
    assert outcome.status == 0
    notes = ["no", "0 True True", "0 True False", "1 True False", "7 False False", "3000000 False False"]
    assert [result["note"] for result in outcome.results] == notes


@needs_torch
def test_pytorch_gets_one_storage(conform):
    source = """
        CONFORM_TENSORS = "torch"
        def add(a, b, ctx):
            ctx.note(b.storage_offset() if a.untyped_storage() is b.untyped_storage() else "no")
            return a + b
    """
    outcome = run(conform, source, CASES, env=WITH_TORCH)
    assert outcome.status == 0
    assert [result["note"] for result in outcome.results] == ["no", "0", "0", "1", "7", "3000000"]


@pytest.mark.parametrize(
    ("index", "said"),
    [
        (100, "changed the input b: element [0, 0]"),
        (97, "3 elements before the start of the input b"),
        (50, "2 elements past the end of the input a"),
        (149, "1 element past the end of the input b"),
    ],
)
def test_a_write_anywhere_in_the_allocation_is_named(conform, index, said):
    source = f"""
        def add(a, b):
            y = a + b
            np.lib.stride_tricks.as_strided(a, [200], [4])[{index}] = 0
            return y
    """
    cases = """- {name: n, op: add, dtype: f32,
        inputs: {a: {shape: [7, 7], storage: s}, b: {shape: [7, 7], storage: s, offset: 100}}}"""
    assert said in run(conform, source, cases).results[0]["message"]


def test_a_device_gets_one_copy(conform, misbehaving):
    """With a copy for each input, b's would come back last and undo the write to a."""
    cases = conform.cases(CASES + GRAPH)
    assert conform.run(cases, "--backend", misbehaving("none") + ",memory=device").status == 0
    outcome = conform.run(cases, "--backend", misbehaving("modifies_input") + ",memory=device")
    assert set(verdicts(outcome)) == {"input_modified"}


@pytest.mark.parametrize(
    ("a", "b", "more", "said"),
    [
        ("", "storage: t", "", "only 'a' lies in the storage 's'"),
        ("", "storage: s", "in_place: {0: b}", "'b' cannot lie in the storage 's': an output takes"),
        ("values: [1, 2]", "storage: s, offset: 1", "", "would overwrite the given values of 'a'"),
        ("values: [1, 2]", "storage: s, offset: 1, values: [3, 4]", "", "would overwrite the given values"),
        ("fill: permutation", "storage: s", "", "would overwrite the indices of 'a'"),
        ("values: [1, 2]", "storage: s, offset: 1, values: [2, 4]", "", None),
        ("values: [1, 2], strides: [2]", "storage: s, offset: 1, strides: [2]", "", None),
    ],
)
def test_what_cannot_be_shared_does_not_load(conform, a, b, more, said):
    inputs = f"a: {{shape: [2], storage: s, {a}}}, b: {{shape: [2], {b}}}"
    outcome = conform(
        "check", conform.cases(f"- {{name: n, op: add, dtype: f32, inputs: {{{inputs}}}, {more}}}")
    )
    assert outcome.status == (2 if said else 0), outcome.err
    assert said is None or (said in outcome.err and "cases.yaml:3:" in outcome.err)


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("f32", "f16", "it is f16, but 'a' is f32"),
        ("s4", "s4", "packed"),
        ("s8", "s8, layout: col32", "tiled"),
    ],
)
def test_a_storage_holds_plain_elements_of_one_dtype(conform, a, b, said):
    inputs = f"a: {{shape: [2, 2], storage: s, dtype: {a}}}, b: {{shape: [2, 2], storage: s, dtype: {b}}}"
    nodes = "{name: n, op: cat, inputs: [a], outputs: [x]}, {name: m, op: cat, inputs: [b], outputs: [y]}"
    case = f"- {{name: n, inputs: {{{inputs}}}, graph: [{nodes}], outputs: [x, y]}}"
    outcome = conform("check", conform.cases(case))
    assert outcome.status == 2 and said in outcome.err, outcome.err
