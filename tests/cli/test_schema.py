"""The JSON Schema for editors takes what the loader takes, and rejects the usual mistakes."""

import copy
import functools
import json
import operator
import re
import subprocess

import jsonschema
import pytest
import yaml
from conftest import BUILD, ROOT, STOCK_OPERATORS

SCHEMA = json.loads((BUILD / "share/conform/cases.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)

# One of each kind of map.
EXAMPLE = yaml.safe_load("""
version: 1
cases:
  - name: single
    op: softmax
    tier: smoke
    cross: all
    dtype: f32
    inputs: {x: {shape: [1], view: padded, fill: normal, overwrite: [{at: [0], fill: {constant: 1}}]}}
    attrs: {dim: 0}
    after: {dtype: f16, inputs: {x: {shape: [2]}}, attrs: {dim: null}}
    tolerance: {atol: 1}
    expect: {outputs: [{shape: [1], values: [1]}]}
  - name: graph
    inputs: {x: {shape: [2], dtype: f16, layout: row}}
    graph: [{name: n, op: softmax, inputs: {x: x}, outputs: [y], attrs: {dim: 0}}]
    outputs: [y]
    expect: {plan: {kept: [n], needs: [cancel_pair]}}
""")


def with_value(place, value, example=EXAMPLE):
    *parents, last = (int(step) if step.isdigit() else step for step in place.split("/"))
    document = copy.deepcopy(example)
    functools.reduce(operator.getitem, parents, document)[last] = value
    return document


OWN = yaml.safe_load("""
version: 1
operators:
  - name: softmax
    inputs: {y: {shape: "*rows n", dtype: [f32], fill: {uniform: [0, n]}}, w: {optional: true, range: [0, n]}}
    attrs: {k: {type: int}, eps: 0.5}
    require: [{that: k > 0}, n > 0]
    formula: return y
cases: [{name: a, op: softmax, dtype: f32, inputs: {y: {shape: [2]}}, attrs: {k: 1}}]
""")


def check(conform, document):
    return conform("check", conform.write("cases.yaml", json.dumps(document)))


def choices_of_the_loader(conform, document):
    outcome = check(conform, document)
    assert outcome.status == 2
    assert not VALIDATOR.is_valid(document)
    return set(re.search(r"The choices are (.*?)\.( |$)", outcome.err)[1].split(", "))


def test_schema_is_well_formed_and_installed(conform):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    assert json.loads(conform("schema").out) == SCHEMA
    subprocess.run(["cmake", "--install", BUILD, "--prefix", conform.folder], check=True, capture_output=True)
    assert json.loads((conform.folder / "share/conform/cases.schema.json").read_text()) == SCHEMA


def test_stock_suite_is_valid():
    paths = sorted((ROOT / "cases").rglob("*.yaml"))
    assert paths
    for path in paths:
        errors = VALIDATOR.iter_errors(yaml.load(path.read_text(), yaml.CSafeLoader))
        assert [f"{path}: {error.json_path}: {error.message}" for error in errors] == []


@pytest.mark.parametrize(
    ("place", "definition"),
    [
        ("", None),
        ("cases/0/", "case"),
        ("cases/0/inputs/x/", "tensor"),
        ("cases/0/inputs/x/overwrite/0/", "overwrite"),
        ("cases/0/expect/", "expect"),
        ("cases/0/expect/outputs/0/", "answer"),
        ("cases/0/tolerance/", "tolerance"),
        ("cases/1/graph/0/", "node"),
        ("cases/1/expect/plan/", "plan"),
    ],
)
def test_keys_are_the_loaders(conform, place, definition):
    known = SCHEMA["definitions"][definition] if definition else SCHEMA
    assert choices_of_the_loader(conform, with_value(place + "unheard_of", 1)) == set(known["properties"])


@pytest.mark.parametrize(
    ("place", "definition"),
    [("", "definition"), ("inputs/y/", "input"), ("attrs/k/", "attribute"), ("require/0/", "condition")],
)
def test_keys_of_a_definition_are_the_loaders(conform, place, definition):
    document = with_value(f"operators/0/{place}unheard_of", 1, OWN)
    assert choices_of_the_loader(conform, document) == set(SCHEMA["definitions"][definition]["properties"])


def test_own_operators_are_valid_with_cases_or_none(conform):
    assert check(conform, OWN).status == 0
    VALIDATOR.validate(OWN)
    VALIDATOR.validate(yaml.safe_load((ROOT / "examples/gated_norm/ops.yaml").read_text()))
    assert not VALIDATOR.is_valid({"version": 1})


@pytest.mark.parametrize(
    "place",
    [
        "cases/0/op",
        "cases/0/tier",
        "cases/0/cross",
        "cases/0/dtype",
        "cases/0/inputs/x/view",
        "cases/0/inputs/x/fill",
        "cases/1/inputs/x/layout",
        "cases/1/expect/plan/needs/0",
    ],
)
def test_words_are_the_loaders(conform, place):
    # There are too many operators for a message to list.
    is_op = place.endswith("/op")
    for word in STOCK_OPERATORS if is_op else choices_of_the_loader(conform, with_value(place, "unheard_of")):
        errors = VALIDATOR.iter_errors(with_value(place, word))
        assert place not in {"/".join(map(str, error.path)) for error in errors}, word


@pytest.mark.parametrize(
    ("place", "value", "is_valid"),
    [
        ("version", "1", True),
        ("cases/0/dtype", ["torch.Float32", "HALF"], True),
        ("cases/0/inputs/x/offset", "1e3", True),
        ("cases/0/inputs/x/fill", {"choice": ["-inf", ".NaN", 1]}, True),
        ("cases/0/attrs", None, True),
        ("cases/0/expect/error", "No", True),
        ("cases/1/graph/0/inputs", ["x"], True),
        ("version", 2, False),
        ("cases", [], False),
        ("cases/0/name", None, False),
        ("cases/0/matrix", {"n": 3}, False),
        ("cases/0/op", "pixel_shuffle", False),
        ("cases/0/attrs", {"axis": 0}, False),
        ("cases/0/attrs/dim", "last", False),
        ("cases/0/inputs", {"y": {"shape": [1]}}, False),
        ("cases/0/inputs/x", {"fill": "index"}, False),
        ("cases/0/inputs/x/shape", 1, False),
        ("cases/0/inputs/x/shape", [-1], False),
        ("cases/0/inputs/x/shape", [1.5], False),
        ("cases/0/inputs/x/shape", [1] * 9, False),
        ("cases/0/inputs/x/fill", {"normal": [0, 1], "uniform": [0, 1]}, False),
        ("cases/0/tolerance/atol", -1, False),
        ("cases/0/expect/error", "maybe", False),
        ("cases/1/graph/0/attrs", {"axis": 0}, False),
        ("cases/1/graph/0/inputs", {"y": "x"}, False),
    ],
)
def test_schema_and_loader_agree(conform, place, value, is_valid):
    document = with_value(place, value)
    assert VALIDATOR.is_valid(document) == is_valid
    assert check(conform, document).status == (0 if is_valid else 2)
