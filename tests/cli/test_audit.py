"""conform audit: the stock suite catches every fault, and the audit itself can fail."""

import json
import shlex
import subprocess

import pytest
from conftest import RELEASED_FOLDERS, RELEASED_OPERATORS, UNVARIED

MATMUL = """
    - name: product
      op: matmul
      dtype: f32
      inputs: {a: {shape: [8, 16]}, b: {shape: [16, 8]}}
"""
LONG_SUM = """
    - name: long
      op: matmul
      dtype: f32
      inputs: {a: {shape: [16, 8192]}, b: {shape: [8192, 16]}}
"""


def audit(conform, *arguments):
    path = conform.folder / "audit.json"
    outcome = conform("audit", *arguments, "--json", path, timeout=1200)
    outcome.report = json.loads(path.read_text())
    return outcome


def statuses(outcome):
    return {fault["name"]: fault["status"] for fault in outcome.report["faults"]}


def rerun(command):
    return subprocess.run(shlex.split(command), capture_output=True, text=True, check=False)


def test_stock_suite_catches_every_fault_and_fails_no_correct_variant(conform):
    folders = [conform.root / "cases" / name for name in RELEASED_FOLDERS]
    outcome = audit(conform, *folders, "--tier", "huge", "--exclude-tag", "model")
    report = outcome.report
    faults = report["faults"]
    assert [fault for fault in faults if fault["status"] != "caught"] == []
    assert report["false_alarms"] == []
    assert report["zeros_pass"]["vacuous"] == []
    assert all(variant["reached_by"] > 0 for variant in report["honest"])
    assert outcome.status == 0

    assert len(statuses(outcome)) == len(faults)
    assert {fault["op"] for fault in faults} == RELEASED_OPERATORS

    causes = report["causes"]
    with_wrong_values = {fault["name"] for fault in faults if "causes" in fault}
    assert causes["wrong"] == []
    assert causes["faults"] == len(with_wrong_values) > len(faults) / 2
    assert causes["explained"] >= 0.8 * causes["faults"]
    assert f"Faults explained: {causes['explained']} of the {causes['faults']} " in outcome.out
    table = (conform.root / "device_impls/audit/causes.txt").read_text().splitlines()
    labelled = {line.split()[0] for line in table if line[:1].isalpha()}
    assert with_wrong_values <= labelled <= {fault["name"] for fault in faults}


def test_stock_suite_catches_the_mutations_of_a_few_later_operators(conform):
    """All of them would take minutes."""
    ops = {"add_rms_norm", "argmax", "cross_entropy", "dequantize", "merge_attention", "topk"}
    outcome = audit(conform, "--causes=0", UNVARIED, *(f"--op={op}" for op in ops))
    assert outcome.status == 0, outcome.out
    assert {fault["op"] for fault in outcome.report["faults"] if fault["status"] == "caught"} == ops


def test_causes_are_sought_for_a_sample(conform):
    arguments = (conform.cases(MATMUL + LONG_SUM), "--fault", "matmul/tf32", "--causes")
    for most in (1, 2):
        (fault,) = audit(conform, *arguments, most).report["faults"]
        assert fault["causes"]["sampled"] == fault["causes"]["correct"] == most
    assert "Faults explained" not in audit(conform, *arguments, 0).out


def test_weak_cases_miss_faults(conform):
    outcome = audit(conform, conform.cases(MATMUL))
    found = statuses(outcome)
    assert outcome.status == 1
    assert found["matmul/tf32"] == "caught"
    assert found["matmul/zero_terms_skipped"] == "missed"
    assert found["matmul/a_pitch_ignored"] == "missed"
    assert found["attention/head_modulo"] == "no_case"
    assert found["matmul/a_signed_offsets"] == "needs_huge_tier"
    assert "matmul/zero_terms_skipped (it passes the 1 case that it affects)" in outcome.out
    assert "matmul/a_pitch_ignored (no case triggers it)" in outcome.out
    assert outcome.out.splitlines()[-1].startswith("FAILED")


@pytest.mark.parametrize(
    ("fault", "status"),
    [("matmul/tf32", 0), ("matmul/tf32*", 1), ("attention/tf32", 1), ("matmul/a_signed_offsets", 1)],
)
def test_every_chosen_fault_must_be_caught(conform, fault, status):
    assert conform("audit", conform.cases(MATMUL), "--fault", fault).status == status


def test_a_caught_fault_reruns_as_a_failure(conform):
    (fault,) = audit(conform, conform.cases(MATMUL), "--fault", "matmul/tf32").report["faults"]
    assert (fault["caught_by"], fault["first_case"]) == (1, "product")
    again = rerun(fault["rerun"])
    assert again.returncode == 1
    assert ": wrong values" in again.stdout


@pytest.mark.parametrize("fault", ["matmul/cached_weights", "matmul/lost_atomic_update"])
def test_faults_between_calls_are_caught(conform, fault):
    path = conform.cases("""
        - name: linear
          op: matmul
          dtype: f32
          inputs: {a: {shape: [4, 512]}, b: {shape: [4, 512]}}
          attrs: {transpose_b: true}
    """)
    (found,) = audit(conform, path, "--fault", fault).report["faults"]
    assert rerun(found["rerun"]).returncode == 1
    assert rerun(found["rerun"] + " --single-call").returncode == 0


def test_torch_tolerance_raises_false_alarms(conform):
    path = conform.cases(LONG_SUM)
    assert conform("audit", path, "--honest").status == 0
    outcome = audit(conform, path, "--honest", "--tolerance", "torch", "--seed", "3")
    assert outcome.status == 1
    assert outcome.report["faults"] == []
    alarms = {alarm["variant"]: alarm for alarm in outcome.report["false_alarms"]}
    assert alarms["matmul/serial"]["rerun"] in outcome.out
    assert alarms["matmul/serial"]["message"] in rerun(alarms["matmul/serial"]["rerun"]).stdout


def test_a_case_that_fails_everything_catches_nothing(conform):
    path = conform.cases(LONG_SUM + "      tolerance: {atol: 0, rtol: 0}\n")
    outcome = audit(conform, path, "--fault", "matmul/tf32")
    assert statuses(outcome) == {"matmul/tf32": "missed"}
    assert [alarm["variant"] for alarm in outcome.report["false_alarms"]] == ["plain"]


def test_cases_that_zeros_would_pass(conform):
    path = conform.cases("""
        - {name: sound, op: add, dtype: f32, inputs: {a: {shape: [9]}, b: {shape: [9]}}}
        - name: loose
          op: add
          dtype: f32
          inputs: {a: {shape: [9]}, b: {shape: [9]}}
          tolerance: {atol: 100, rtol: 0}
        - {name: no-terms, op: matmul, dtype: f32, inputs: {a: {shape: [2, 0]}, b: {shape: [0, 2]}}}
        - {name: no-rows, op: matmul, dtype: f32, inputs: {a: {shape: [0, 2]}, b: {shape: [2, 2]}}}
        - {name: refused, op: split, dtype: f32, inputs: {x: {shape: []}}, attrs: {size: 1},
           expect: {error: true}}
    """)
    outcome = audit(conform, path)
    assert outcome.report["zeros_pass"] == {
        "vacuous": ["loose"],
        "zero_answer": ["no-terms"],
        "empty": ["no-rows"],
        "invalid": ["refused"],
    }
    assert "1 case that an all-zero output would pass" in outcome.report["findings"]


def test_cases_too_large_are_left_out_and_prove_nothing(conform):
    path = conform.cases("""
        - {name: wide, op: add, dtype: f32, inputs: {a: {shape: [8192, 1]}, b: {shape: [8192]}}}
        - {name: slow, op: matmul, dtype: f16, inputs: {a: {shape: [1025, 1024]}, b: {shape: [1024, 1024]}}}
    """)
    outcome = audit(conform, path, "--honest")
    assert [entry["case"] for entry in outcome.report["left_out"]] == ["wide", "slow"]
    assert (outcome.status, outcome.report["findings"]) == (1, ["nothing was tried"])


def test_the_score_does_not_depend_on_jobs(conform):
    selection = ("--tier", "smoke", "--fault", "pixel_*")
    serial, parallel = (audit(conform, *selection, "--jobs", jobs).report for jobs in (1, 3))
    assert serial["faults"] == parallel["faults"]


def test_usage(conform):
    assert "audit" not in [line.split()[0] for line in conform("backends").out.splitlines() if line.strip()]
    listed = conform("audit", conform.root / "cases/gqa", "--list", "--fault", "*/tf32")
    assert [line.split()[0] for line in listed.out.splitlines()[1:]] == ["attention/tf32", "matmul/tf32"]
    unknown = conform("audit", conform.root / "cases/gqa", "--fault", "matmul/serial")
    assert unknown.status == 2
    assert "matches no fault" in unknown.err
