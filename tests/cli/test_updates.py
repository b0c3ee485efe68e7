"""A case file's own operator, which has an s64 input and updates another, on backends that list nothing."""

import json

import numpy as np
import pytest
from file_backends import run_file, verdicts
from interpreters import SYSTEM

OPERATOR = """
version: 1
operators:
  - name: append
    inputs:
      cache: "c"
      x: "n"
      slots: {shape: "n", dtype: s64, fill: {permutation: [0, c]}}
    updates: [cache]
    formula: |
      cache[slots] = x
      return 2 * x, cache
cases:
"""
APPEND = """
  - name: append
    op: append
    dtype: f32
    inputs:
      cache: {shape: [11], strides: [2], offset: 1, fill: bits}
      x: {shape: [4]}
      slots: {shape: [4], dtype: s64, fill: {permutation: [0, 11]}}
"""
INVALID = """
  - name: invalid
    op: append
    dtype: f32
    inputs: {cache: {shape: [11]}, x: {shape: [4]}, slots: {shape: [3], dtype: s64, fill: permutation}}
    expect: {error: true}
"""
TWICE = """
  - name: twice
    dtype: f32
    inputs:
      cache: {shape: [11], strides: [2]}
      x: {shape: [4]}
      early: {shape: [4], dtype: s64, fill: {permutation: [0, 6]}}
      late: {shape: [4], dtype: s64, fill: {permutation: [4, 11]}}
    graph:
      - {name: first, op: append, inputs: [cache, x, early], outputs: [y, half]}
      - {name: second, op: append, inputs: [half, y, late], outputs: [z, full]}
    outputs: [z, full]
"""
RIGHT = "cache[slots] = x; return 2 * x"


def cases(conform, entries):
    return conform.write("cases.yaml", OPERATOR + entries)


def function(body):
    return f"def append(cache, x, slots, ctx): {body}"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("assert slots.dtype == np.int64; " + RIGHT, "pass"),
        (RIGHT + ", cache", "pass"),
        ("assert ctx.output(11, 'f32', index=1) is cache; " + RIGHT, "pass"),
        ("return 2 * x", "mismatch"),
        ("cache = cache.copy(); " + RIGHT + ", cache", "mismatch"),
        ("cache[slots - 1] = x; return 2 * x", "mismatch"),
        # What is only kept must keep its bits.
        ("cache.view('i')[min({*range(11)} - {*slots})] ^= 1; " + RIGHT, "mismatch"),
        ("cache[slots] = x; x *= 2; return x", "input_modified"),
        ("cache[slots] = x", "shape"),
    ],
)
def test_a_function_of_its_name(conform, body, expected):
    assert verdicts(run_file(conform, function(body), cases(conform, APPEND))) == [expected]


def test_a_copy_in_place_of_the_update_is_pointed_out(conform):
    outcome = run_file(conform, function(f"cache = cache.copy(); {RIGHT}, cache"), cases(conform, APPEND))
    assert "must be changed in place" in outcome.results[0]["note"]


@pytest.mark.parametrize(("body", "expected"), [(RIGHT, "pass"), ("pass", "accepted_invalid")])
def test_an_invalid_problem(conform, body, expected):
    assert verdicts(run_file(conform, function(body), cases(conform, INVALID))) == [expected]


def test_a_plugin_gets_it_by_name(conform):
    outcome = conform.run(
        cases(conform, APPEND + INVALID + TWICE), "--backend", conform.build / "tests/cli/in_place.so"
    )
    assert verdicts(outcome) == ["pass"] * 3


def test_a_backend_without_it_says_unsupported(conform):
    outcome = conform.run(cases(conform, APPEND + TWICE), "--backend", "sim")
    assert verdicts(outcome) == ["unsupported"] * 2


@pytest.mark.parametrize(("last", "expected"), [("2 * x", "pass"), ("x", "mismatch")])
def test_a_compiler_updates_it_twice(conform, last, expected):
    source = f"""
        def run_graph(graph):
            assert [node.in_place for node in graph.nodes] == [{{1: "cache"}}, {{1: "half"}}]
            cache, x, early, late = graph.inputs.values()
            cache[early] = x
            cache[late] = {last}
            return [4 * x, cache], graph.nodes
    """
    assert verdicts(run_file(conform, source, cases(conform, TWICE))) == [expected]


def test_an_export(conform):
    assert conform("export", cases(conform, APPEND), "--output", "out").status == 0
    (case,) = json.loads((conform.folder / "out/manifest.json").read_text())["cases"]
    assert [output.get("in_place") for output in case["outputs"]] == [None, "cache"]
    cache, x, slots = (np.load(conform.folder / "out" / tensor["file"]) for tensor in case["inputs"])
    cache[slots] = x
    for output, array in zip(case["outputs"], [2 * x, cache], strict=True):
        np.save(conform.folder / "out" / output["file"], array)
    assert verdicts(conform.run("cases.yaml", "--backend", "files:out")) == ["pass"]


def test_shrinking_keeps_the_slots_valid(conform):
    conform.write("backend.py", function("cache[slots[:-1]] = x[:-1]; return 2 * x"))
    backend = ["--backend", "python:backend.py"]
    assert conform("shrink", cases(conform, APPEND), *backend, "--output=small.yaml", env=SYSTEM).status == 0
    assert verdicts(conform.run("small.yaml", *backend, env=SYSTEM)) == ["mismatch"]
    assert verdicts(run_file(conform, function(RIGHT), "small.yaml")) == ["pass"]


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        (APPEND.replace("strides: [2]", "strides: [0]"), "overlap"),
        (TWICE.replace("    outputs: [z, full]\n", "    outputs: [z]\n"), "list it under `outputs`"),
        (TWICE.replace("[half, y,", "[cache, y,"), "reads it too"),
    ],
)
def test_an_update_that_cannot_be_judged_does_not_load(conform, entries, said):
    outcome = conform("check", cases(conform, entries))
    assert outcome.status == 2
    assert said in outcome.err
