"""Outputs that take an input's memory, on every kind of backend."""

import json

import numpy as np
import pytest
from file_backends import run_file, verdicts
from interpreters import SYSTEM, WITH_TORCH, needs_torch

ADD = """
    - name: add
      op: add
      dtype: f32
      inputs: {a: {shape: [7]}, b: {shape: [7], strides: [3], offset: 1}}
      in_place: {0: b}
"""
GRAPH = """
    - name: graph
      dtype: f32
      inputs: {x: {shape: [3, 5], view: padded}, y: {shape: [3, 5]}}
      graph:
        - {name: square, op: mul, inputs: [y, y], outputs: [t]}
        - {name: sum, op: add, inputs: [x, t], outputs: [z]}
      outputs: [t, z]
      in_place: {1: x}
"""
GEMM = """
    - {name: a, op: int8_gemm, dtype: s8, in_place: {0: a}, inputs: {a: {shape: [4, 4]}, b: {shape: [4, 4]}}}
"""
ASKS = 'IN_PLACE = ["add"]\n'


def plugin(conform, options=""):
    return f"{conform.build}/tests/cli/in_place.so{options}"


@pytest.mark.parametrize(
    ("body", "expected", "said"),
    [
        ("b += a", "pass", ""),
        ("b += a; return b", "pass", ""),
        ("return a + b", "pass", ""),
        (
            "y = ctx.output(a.shape, a.dtype); assert y is b and y.strides == (12,); y += a; return y",
            "pass",
            "",
        ),
        ("pass", "mismatch", ""),
        # Right in memory of its own, and wrong in an input's.
        ("y = ctx.output(a.shape, a.dtype); y[...] = a; y += b; return y", "mismatch", ""),
        ("a += b; return a", "input_modified", "changed the input a"),
        (
            "b += a; np.lib.stride_tricks.as_strided(b, [2], [4])[1] = 0",
            "out_of_bounds",
            "in a gap between the elements of the input b",
        ),
        ("b += a; np.lib.stride_tricks.as_strided(b, [20], [4])[19] = 0", "out_of_bounds", "past the end"),
        ("b += a; raise NotImplementedError", "input_modified", "changed the input b"),
        ("return ctx.output([8], a.dtype)", "shape", "takes the memory of an input that is f32 [7]"),
        ("return a.astype(float) + b", "shape", "f64"),
    ],
)
def test_a_function_in_place(conform, body, expected, said):
    outcome = run_file(conform, f"{ASKS}def add(a, b, ctx): {body}", conform.cases(ADD))
    assert verdicts(outcome) == [expected]
    assert said in outcome.results[0].get("message", "")


def test_the_input_is_restored_before_each_call(conform):
    source = ASKS + "def add(a, b):\n    print(b.tolist(), file=open('seen', 'a'))\n    b += a"
    outcome = run_file(conform, source, conform.cases(ADD))
    assert {"stale", "repeat"} <= set(outcome.results[0]["checks"])
    other, first, second = (conform.folder / "seen").read_text().splitlines()
    assert other != first == second


def test_a_backend_that_does_not_ask_is_not_called(conform):
    outcome = run_file(conform, "def add(a, b, **kwargs): raise SystemExit", conform.cases(ADD))
    assert verdicts(outcome) == ["unsupported"]
    assert """list "add" in the file's IN_PLACE""" in outcome.results[0]["message"]
    for backend, said in [(plugin(conform), "ConformBackend.in_place"), ("sim", "does not declare")]:
        (result,) = conform.run("cases.yaml", "--backend", backend).results
        assert result["status"] == "unsupported"
        assert said in result["message"]


def test_a_plugin_gets_the_inputs_own_tensor(conform):
    (result,) = conform.run(conform.cases(ADD), "--backend", plugin(conform, ",ask=yes")).results
    assert (result["status"], result["note"]) == ("pass", "b")
    faulty = conform.run("cases.yaml", "--backend", plugin(conform, ",ask=yes,fault=gap"))
    assert verdicts(faulty) == ["out_of_bounds"]


@pytest.mark.parametrize(("step", "expected"), [("+=", "pass"), ("-=", "mismatch")])
def test_a_graph_node_by_node_and_whole(conform, step, expected):
    functions = f"def mul(a, b): return a * b\ndef add(a, b): a {step} b"
    whole = f"""
def run_graph(graph):
    assert [node.in_place for node in graph.nodes] == [{{}}, {{0: "x"}}]
    x, y = graph.inputs.values()
    x {step} y * y
    return [y * y, x], graph.nodes
"""
    for source in (functions, whole):
        assert verdicts(run_file(conform, ASKS + source, conform.cases(GRAPH))) == [expected]


@needs_torch
def test_pytorch_works_in_place_where_it_has_out(conform):
    softmax = "    - {name: s, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}, in_place: {0: x}}"
    outcome = conform.run(conform.cases(ADD + GRAPH + softmax), "--backend", "torch", "-j1", env=WITH_TORCH)
    assert verdicts(outcome) == ["pass", "pass", "unsupported"]


def test_an_export_names_the_input_and_stamps_it(conform):
    def export(cases):
        assert conform("export", conform.cases(cases), "--output", "out").status == 0
        return json.loads((conform.folder / "out/manifest.json").read_text())["cases"][0]

    plain, case = export(ADD.replace("in_place: {0: b}", "")), export(ADD)
    assert "in_place" not in json.dumps(plain)
    assert case["outputs"][0]["in_place"] == "b"
    assert case["stamp"] != plain["stamp"]
    a, b = (np.load(conform.folder / "out" / tensor["file"]) for tensor in case["inputs"])
    for answer, expected in [(a + b, "pass"), (b, "mismatch")]:
        np.save(conform.folder / "out" / case["outputs"][0]["file"], answer)
        assert verdicts(conform.run("cases.yaml", "--backend", "files:out")) == [expected]


@pytest.mark.parametrize(("sign", "is_needed"), [("+", True), ("-", False)])
def test_shrink_keeps_in_place_only_if_the_fault_needs_it(conform, sign, is_needed):
    body = f"y = ctx.output(np.broadcast(a, b).shape, a.dtype); y[...] = a; y {sign}= b; return y"
    conform.write("backend.py", f"import numpy as np\n{ASKS}def add(a, b, ctx): {body}")
    arguments = [conform.cases(ADD), "--backend", "python:backend.py", "--output", "small.yaml"]
    shrunk = conform("shrink", *arguments, env=SYSTEM)
    assert shrunk.status == 0, shrunk.err
    assert ("in_place: {0: b}" in (conform.folder / "small.yaml").read_text()) == is_needed
    assert verdicts(conform.run("small.yaml", "--backend", "python:backend.py", env=SYSTEM)) == ["mismatch"]


@pytest.mark.parametrize(
    ("cases", "said"),
    [
        (ADD.replace("{0: b}", "{0: bb}"), "7:17: unknown input 'bb'"),
        (ADD.replace("{0: b}", "{1: b}"), "there is no output 1"),
        (ADD.replace("strides: [3]", "strides: [0]"), "input's strides [0] overlap"),
        (ADD.replace("[7], strides", "[1], strides"), "cannot take the memory of 'b'"),
        (GRAPH.replace("{1: x}", "{1: y}"), "'sum', which does not read 'y'"),
        (GRAPH.replace("[y, y]", "[y, x]"), "the node 'square' reads it too"),
        (GEMM, "the output is s32"),
    ],
)
def test_what_no_kernel_could_do_in_place_does_not_load(conform, cases, said):
    outcome = conform("check", conform.cases(cases))
    assert outcome.status == 2
    assert said in outcome.err
