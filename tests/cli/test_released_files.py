"""Files that conform 0.1.0 read or wrote keep working. Never regenerate those in tests/data/released."""

import json
import shutil

import pytest
from interpreters import SYSTEM

RUN = ["cases.yaml", "--backend", "python:vendor.py", "--tolerance", "tolerance.yaml"]


@pytest.fixture
def released(conform):
    """Copies the files to conform's folder, and reads one of results."""
    shutil.copytree(conform.root / "tests" / "data" / "released", conform.folder, dirs_exist_ok=True)
    return lambda name: json.loads((conform.folder / name).read_text())


def cut_to(new, old):
    """Without the keys that were added since."""
    if isinstance(old, dict):
        return {key: cut_to(new[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_cases_and_tolerances_give_the_same_run(conform, released):
    old = released("run.json")
    new = conform.run(*RUN, env=SYSTEM)
    assert new.status == 1, new.err
    assert new.report["suite_hash"] == old["suite_hash"] == "c61dec49439956e3"
    assert new.report["tolerances"] == old["tolerances"]

    def outcomes(report):
        return [(result["case"], result["status"], result.get("kind")) for result in report["results"]]

    assert outcomes(new.report) == outcomes(old)
    assert {status for _, status, _ in outcomes(old)} == {"pass", "fail", "unsupported"}
    # An addition is exact in every NumPy, so these show that the inputs have the same bits.
    for result in old["results"]:
        if result["op"] == "add":
            assert new.result(result["case"])["digest"] == result["digest"]

    diff = conform("diff", "run.json", "results.json")
    assert diff.status == 0, diff.out
    assert "no outcome changed. 4 cases ran in both runs" in diff.out


@pytest.mark.parametrize(("name", "status"), [("run.json", 1), ("run_with_baseline.json", 0)])
def test_results_are_read_whole(conform, released, name, status):
    reports = ["--json=again.json", "--junit=junit.xml", "--markdown=summary.md", "--html=report.html"]
    assert conform("report", name, *reports).status == status
    assert cut_to(released("again.json"), released(name)) == released(name)


def test_baseline_holds_and_needs_no_rewriting(conform, released):
    outcome = conform.run(*RUN, "--baseline=baseline.yaml", "--write-baseline=baseline.yaml", env=SYSTEM)
    assert outcome.status == 0, outcome.out
    assert "baseline.yaml is up to date" in outcome.out
    old = released("run_with_baseline.json")
    assert cut_to(outcome.report["baselines"], old["baselines"]) == old["baselines"]
    assert outcome.result("soft@n=6")["baseline"] == old["results"][1]["baseline"]


def test_the_case_file_in_a_failure_repeats_it(conform, released):
    (old,) = (result for result in released("run.json")["results"] if result["status"] == "fail")
    new = conform.run(conform.write("failure.yaml", old["yaml"]), *RUN[1:], env=SYSTEM).result(old["case"])
    assert new["kind"] == old["kind"]
    assert new["discrepancies"][0]["wrong"] == old["discrepancies"][0]["wrong"]
