"""What the verdict and each report make of an inconclusive result, from edited results files."""

import json
from xml.etree import ElementTree

import ci_samples as samples
import pytest
from conftest import Conform

MESSAGE = "The sum of {} terms lost the bound. Use a <shorter> axis."
ACCEPTING = "{version: 1, failures: [{cases: [soft@n=6, soft@n=7], kind: inconclusive, reason: Too long.}]}"


@pytest.fixture(scope="module")
def passing(tmp_path_factory):
    """The results of four cases that pass."""
    report = samples.run(Conform(tmp_path_factory.mktemp("passing")), {}).report
    return report | {"results": [r | {"sharpness": 0.001 * (1 + r["position"])} for r in report["results"]]}


def with_inconclusive(report, widths=(6, 7)):
    def edited(result):
        width = int(result["case"][-1])
        if width not in widths:
            return result
        return result | {
            "status": "inconclusive",
            "message": MESSAGE.format(width),
            "rerun": f"conform run --filter {result['case']}",
            "outputs_compared": 0,
            "elements_compared": 0,
            "sharpness": "inf",
        }

    return report | {"results": [edited(result) for result in report["results"]]}


def report(conform, results, *arguments):
    """Also holds JUnit's verdict, and that of the results that were written, to the exit status."""
    path = samples.save(conform, "given.json", results)
    outcome = conform("report", path, "--json=out.json", "--junit=junit.xml", *arguments)
    outcome.report = json.loads((conform.folder / "out.json").read_text())
    outcome.junit = ElementTree.parse(conform.folder / "junit.xml").getroot()
    assert (
        outcome.status == min(int(outcome.junit.get("failures")), 1) == conform("report", "out.json").status
    )
    return outcome


def test_it_fails_the_run_and_every_report_says_why(conform, passing):
    outcome = report(conform, with_inconclusive(passing), "--markdown=summary.md")
    assert outcome.status == 1
    assert "2 passed, 0 failed, 2 inconclusive" in outcome.out
    assert "--allow-inconclusive" in outcome.out.splitlines()[-1]
    for text in (outcome.out, (conform.folder / "summary.md").read_text()):
        assert "Change the case, not the backend." in text
        assert MESSAGE.format(6) in text
        assert "rerun: conform run --filter soft@n=6" in text
        assert (
            "Least sensitive passing case: soft@n=8 would fail if all outputs were off by 0.4% or more."
            in text
        )
    assert {status: n for status, n in outcome.report["summary"].items() if n} == {
        "pass": 2,
        "inconclusive": 2,
    }
    assert [group["results"] for group in outcome.report["inconclusive_groups"]] == [[1, 2]]
    assert outcome.result("soft@n=6")["sharpness"] == "inf"
    assert (
        outcome.result("soft@n=5")["sharpness_text"] == "would fail if all outputs were off by 0.1% or more"
    )
    assert outcome.junit.find(".//property[@name='loosest_pass']").get("value") == (
        "soft@n=8 would fail if all outputs were off by 0.4% or more"
    )
    failures = list(outcome.junit.iter("failure"))
    assert [(f.get("type"), f.get("message")) for f in failures] == [
        ("inconclusive", MESSAGE.format(width)) for width in (6, 7)
    ]


def test_the_flag_allows_it_and_is_stored(conform, passing):
    outcome = report(conform, with_inconclusive(passing), "--allow-inconclusive")
    assert (outcome.status, outcome.junit.get("skipped")) == (0, "2")
    assert "let through 2 cases that checked nothing" in outcome.out
    assert "allow_inconclusive" not in passing
    assert samples.run(conform, {}, "--allow-inconclusive").report["allow_inconclusive"]


@pytest.mark.parametrize(("flags", "status"), [([], 1), (["--allow-inconclusive"], 0)])
def test_a_run_gives_it_a_command_and_a_case_file(conform, flags, status):
    # A run that cannot write its report leaves its journal.
    conform(
        "run", *samples.run_arguments(conform), "--journal=j", "--json=/dev/full", env=samples.environment()
    )
    *lines, last = (conform.folder / "j").read_text().splitlines()
    edited = json.loads(last) | {"status": "inconclusive", "message": MESSAGE.format(8)}
    conform.write("j", "\n".join([*lines, json.dumps(edited), ""]))
    outcome = samples.run(conform, {}, "--journal=j", "--resume", *flags)
    result = outcome.result(edited["case"])
    assert (outcome.status, result["status"]) == (status, "inconclusive")
    assert "1 passed, 0 failed" in samples.shell(conform, result["rerun"], {}).stdout
    assert conform("list", conform.write("alone.yaml", result["yaml"])).out.split()[0] == edited["case"]


def test_the_flag_does_not_pass_a_run_that_compared_nothing(conform, passing):
    outcome = report(conform, with_inconclusive(passing, range(9)), "--allow-inconclusive")
    assert outcome.status == 1
    assert "No output was compared on python:vendor.py: of its 4 cases, 4 were inconclusive." in outcome.out


@pytest.mark.parametrize(("allowed", "status"), [((True, True), 0), ((True, False), 1), ((False, True), 1)])
def test_shards_allow_it_only_if_all_do(conform, passing, allowed, status):
    results = with_inconclusive(passing)["results"]
    for i, allow in enumerate(allowed):
        shard = {"shard": {"index": i + 1, "count": 2, "cases_in_all": 4}, "allow_inconclusive": allow}
        samples.save(conform, f"{i}.json", passing | shard | {"cases_selected": 2, "results": results[i::2]})
    assert conform("report", "0.json", "1.json").status == status
    assert conform("report", "0.json", "1.json", "--allow-inconclusive").status == 0


def test_a_known_failure_that_turns_inconclusive_keeps_its_entry(conform, passing):
    samples.run(conform, {6: "wrong"}, "--write-baseline=baseline.yaml")
    written = (conform.folder / "baseline.yaml").read_text()
    options = ["--baseline=baseline.yaml", "--write-baseline=baseline.yaml"]
    outcome = report(conform, with_inconclusive(passing), *options)
    assert (outcome.status, outcome.result("soft@n=6")["status"]) == (1, "inconclusive")
    assert "does not accept 2 inconclusive results" in outcome.out
    assert (conform.folder / "baseline.yaml").read_text() == written


def test_a_baseline_accepts_the_cases_that_it_names(conform, passing):
    option = f"--baseline={conform.write('baseline.yaml', ACCEPTING)}"
    outcome = report(conform, with_inconclusive(passing), option)
    assert outcome.status == 0
    assert "2 inconclusive (2 in the baseline)" in outcome.out
    assert next(outcome.junit.iter("skipped")).get("message") == "known to be inconclusive: Too long."
    assert report(conform, with_inconclusive(passing, (6, 7, 8)), option).status == 1
    assert "expects this to be inconclusive" in report(conform, passing, option).out


def test_diff_finds_it(conform):
    samples.save(conform, "new.json", with_inconclusive(samples.run(conform, {}).report))
    samples.run(conform, {6: "wrong"})
    outcome = conform("diff", "results.json", "new.json")
    assert outcome.status == 1
    assert "FAILED: 2 now inconclusive. " in outcome.out
    assert f"soft@n=6 on python:vendor.py: failed, and now: {MESSAGE.format(6)}" in outcome.out
    assert "soft@n=7 on python:vendor.py: passed, and now" in outcome.out


def test_the_page(conform, passing, page):
    report(conform, with_inconclusive(passing), "--html=report.html")
    path = conform.folder / "report.html"
    page.open(path)
    assert page.texts(".counts a") == ["? 2 inconclusive", "✓ 2 passed"]
    assert page.texts(".matrix .cell.inconclusive") == ["?2✓2"]
    assert "would fail if all outputs were off by 0.4% or more" in page.text("#run")
    assert page.text("#tabs [aria-current]") == "Inconclusive 2"
    assert page.texts(".group .headline") == [f"softmax: {MESSAGE.format(6)}"]
    assert "conform run --filter soft@n=6" in page.text("#summary")
    page.click(".group .example")
    assert "Change the case" in page.text("#details .notice")
    assert "could miss an error of any size" in page.text("#details dl")

    page.open(path, search="is:inconclusive", tab="results")
    assert page.texts(".row .title > .id") == ["soft@n=6", "soft@n=7"]
    page.open(path, status="pass", order="loosest")
    assert page.texts(".row .title > .id") == ["soft@n=8", "soft@n=5"]
