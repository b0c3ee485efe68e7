"""conform audit on a file's own operators, whose faults are the mutations of their formulas."""

import json
import shlex
import textwrap

import pytest

NORM = """\
version: 1
operators:
  - name: norm
    inputs: {x: "*rows n", weight: {shape: "n", optional: true}}
    attrs: {eps: 1.0e-6}
    formula: |
      y = x * rsqrt(mean(x * x, axis=-1, keepdims=True) + eps)
      return y if weight is None else y * weight
cases:
"""
WEAK = "- {name: weak, op: norm, dtype: bf16, inputs: {x: {shape: [4, 512]}}}\n"
STRONG = """\
- name: strong
  op: norm
  dtype: f32
  inputs: {x: {shape: [1, 1031], fill: {normal: [0, 1.0e-3]}}, weight: {shape: [1031]}}
  attrs: {eps: 1.0e-5}
"""
COUNT = "norm/count@7:21=n-1"


def audit(conform, cases, *arguments, head=NORM):
    path = conform.write("ops.yaml", head + textwrap.dedent(cases))
    outcome = conform("audit", path, *arguments, "--json", "audit.json")
    outcome.report = json.loads((conform.folder / "audit.json").read_text())
    outcome.faults = {fault["name"]: fault for fault in outcome.report["faults"]}
    return outcome


def with_status(outcome, status):
    return {name for name, fault in outcome.faults.items() if fault["status"] == status}


def test_a_weak_case_misses_mutations(conform):
    outcome = audit(conform, WEAK)
    assert outcome.status == 1
    assert {COUNT, "norm/outside_root@7:15", "norm/branch@8:41"} <= with_status(outcome, "missed")
    assert "norm/function@7:21=sum" in with_status(outcome, "caught")
    assert {"norm/tail_dropped@7:21=tile4", "norm/count@7:21=padded"} <= with_status(outcome, "unchanged")
    assert f"{COUNT} (it passes the 1 case that it affects)\n    norm divides by n - 1 " in outcome.out
    assert "(line 7 of ops.yaml)." in outcome.out
    assert "norm/branch@8:41 (no case triggers it)" in outcome.out
    assert {fault["op"] for fault in outcome.report["faults"]} == {"norm"}


def test_a_strong_case_catches_them_all(conform):
    outcome = audit(conform, WEAK + STRONG)
    assert outcome.status == 0, outcome.out
    assert with_status(outcome, "caught") == set(outcome.faults)
    assert outcome.faults[COUNT]["cases"] == ["strong"]
    assert outcome.faults["norm/function@7:21=sum"]["cases"] == ["weak", "strong"]
    assert "False alarms: 0 in 2 runs of correct variants." in outcome.out
    assert "No kernel ran" in outcome.out

    again = conform(*shlex.split(outcome.faults[COUNT]["rerun"])[1:])
    assert again.status == 0
    assert "1 case in " in again.out
    assert "Faults caught: 1 of 1." in again.out


def test_the_derived_suite_catches_the_mutations_of_the_example(conform):
    outcome = conform("audit", conform.root / "examples/gated_norm/ops.yaml", "--json", "audit.json")
    assert outcome.status == 0, outcome.out
    faults = json.loads((conform.folder / "audit.json").read_text())["faults"]
    assert {fault["status"] for fault in faults} == {"caught"}
    assert {"outside_root", "count", "narrow_step", "tail_dropped"} <= {fault["kind"] for fault in faults}


def test_a_large_case_tries_only_what_no_small_one_caught(conform):
    outcome = audit(conform, WEAK + STRONG.replace("[1, 1031]", "[8, 1031]"))
    assert outcome.faults[COUNT]["cases"] == ["strong"]
    assert outcome.faults["norm/function@7:21=sum"]["cases"] == ["weak"]


def test_an_inconclusive_case_catches_nothing_by_being_so(conform):
    loose = STRONG + "  tolerance: {atol: 1.0e+30, rtol: 0}\n"
    outcome = audit(conform, loose, "--fault", COUNT)
    assert with_status(outcome, "missed") == {COUNT}
    assert [entry["case"] for entry in outcome.report["inconclusive"]] == ["strong"]
    assert audit(conform, loose).report["zeros_pass"]["vacuous"] == ["strong"]
    assert audit(conform, loose, "--honest").report["findings"] == ["every case is inconclusive"]


def test_nor_does_it_for_a_fault_of_the_plugin(conform):
    loose = """
    - {name: loose, op: matmul, dtype: f32, inputs: {a: {shape: [8, 16]}, b: {shape: [16, 8]}},
       tolerance: {atol: 100, rtol: 0}}
    """
    outcome = audit(conform, loose, "--fault", "matmul/tf32", head="version: 1\ncases:")
    assert with_status(outcome, "missed") == {"matmul/tf32"}
    assert [entry["case"] for entry in outcome.report["inconclusive"]] == ["loose"]


def test_a_graph_has_the_mistake_at_every_node(conform):
    head = "version: 1\noperators:\n- {name: flipped, inputs: {x: n}, formula: return -x}\ncases:\n"
    graph = """\
    - name: twice
      dtype: f32
      inputs: {x: {shape: [9]}}
      graph:
        - {name: one, op: flipped, inputs: [x], outputs: [a]}
        - {name: two, op: flipped, inputs: [a], outputs: [b]}
        - {name: three, op: add, inputs: [b, x], outputs: [c]}
      outputs: [c]
    """
    twice = audit(conform, graph, head=head)
    assert [fault["status"] for fault in twice.report["faults"]] == ["unchanged"]
    assert twice.report["findings"] == ["nothing was tried"]
    once = audit(
        conform,
        graph.replace("[b, x]", "[b, a]").replace("flipped, inputs: [a]", "mul, inputs: [x, x]"),
        head=head,
    )
    assert [fault["status"] for fault in once.report["faults"]] == ["caught"]


@pytest.mark.parametrize(("op", "has_written_faults"), [("softmax", False), ("mine", True)])
def test_an_operator_that_shadows_a_stock_one_has_only_its_own_faults(conform, op, has_written_faults):
    head = f"version: 1\noperators:\n- {{name: {op}, inputs: {{x: n}}, formula: return exp(x)}}\ncases:\n"
    case = "- {{name: {0}, op: {1}, dtype: f32, inputs: {{x: {{shape: [9]}}}}}}\n"
    outcome = audit(conform, case.format("a", op) + case.format("b", "softmax"), head=head)
    assert any("@" in name for name in with_status(outcome, "caught"))
    assert any("@" not in name for name in outcome.faults) == has_written_faults
    assert with_status(outcome, "no_case") == set()
    assert outcome.report["false_alarms"] == []


def test_list(conform):
    listed = conform("audit", conform.write("ops.yaml", NORM + WEAK), "--list", "--fault", "norm/count*")
    assert COUNT in listed.out
    assert "divides by n - 1 instead of n" in listed.out
    assert "outside_root" not in listed.out
