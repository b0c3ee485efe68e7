"""--junit, read back by an XML parser."""

import os
from xml.etree import ElementTree

import ci_samples as samples
import pytest


def read(conform):
    """Also holds the counts to the tests, since some readers believe the one and some the other."""
    root = ElementTree.parse(conform.folder / "junit.xml").getroot()
    for element in [root, *root]:
        for count, tag in [("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")]:
            assert int(element.get(count)) == len(list(element.iter(tag)))
        assert float(element.get("time")) >= 0
    names = [(test.get("classname"), test.get("name")) for test in root.iter("testcase")]
    assert len(names) == len(set(names))
    # GitLab shows the text alone, and Jenkins passes a test whose failure has none.
    assert all(failure.text and failure.get("message") for failure in root.iter("failure"))
    return root


def failures(root):
    return {
        test.get("name"): test[0].get("type") for test in root.iter("testcase") if test.findall("failure")
    }


def test_each_result_is_a_test(conform):
    outcome = samples.run(conform, {6: "wrong", 7: "unsupported"}, "--backend=sim", "--junit=junit.xml")
    root = read(conform)
    assert [(suite.get("name"), suite.get("tests")) for suite in root] == [
        ("python:vendor.py", "4"),
        ("sim", "4"),
    ]
    assert failures(root) == {"soft@n=6": "mismatch"}
    passed, failed, skipped, _ = root[0].iter("testcase")
    assert (passed.get("classname"), passed.get("name"), len(passed)) == (
        "python:vendor.py.softmax",
        "soft@n=5",
        0,
    )
    assert "no kernel for this width" in skipped.find("skipped").get("message")
    (result,) = (result for result in outcome.results if result["status"] == "fail")
    assert result["rerun"] in failed.find("failure").text
    properties = {element.get("name"): element.get("value") for element in root[0].iter("property")}
    assert (properties["seed"], properties["suite_hash"]) == ("0", outcome.report["suite_hash"])


@pytest.mark.parametrize(
    ("faults", "arguments", "expected", "words"),
    [
        (dict.fromkeys([5, 6, 7, 8], "unsupported"), [], {}, "No output was compared"),
        ({5: "wrong"}, ["--fail-fast", "--jobs=1"], {"soft@n=5": "mismatch"}, "stopped early"),
    ],
)
def test_reason_that_no_result_shows_is_a_failed_test(conform, faults, arguments, expected, words):
    assert samples.run(conform, faults, *arguments, "--junit=junit.xml").status == 1
    root = read(conform)
    assert failures(root) == expected | {"the run as a whole": "gate"}
    assert words in root[0].find("testcase/failure").get("message")


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        ({6: "wrong"}, {}),
        ({}, {"soft@n=6": "unexpected_pass"}),
        ({6: "error"}, {"soft@n=6": "error"}),
        ({6: "wrong", 7: "unsupported"}, {"soft@n=7": "lost_support"}),
    ],
)
def test_failures_follow_the_baseline(conform, faults, expected):
    samples.run(conform, {6: "wrong"}, "--write-baseline=baseline.yaml")
    outcome = samples.run(conform, faults, "--baseline=baseline.yaml", "--junit=junit.xml")
    root = read(conform)
    assert (outcome.status, failures(root)) == (1 if expected else 0, expected)
    for failure in root.iter("failure"):
        assert outcome.result(*expected)["baseline"]["message"] in failure.text
    if not expected:
        assert root.find(".//skipped").get("message").startswith("known failure (wrong values)")


def test_expired_entry_is_a_failure_though_every_case_passes(conform):
    conform.write("baseline.yaml", samples.EXPIRED_BASELINE)
    assert samples.run(conform, {}, "--baseline=baseline.yaml", "--junit=junit.xml").status == 1
    assert "expired" in read(conform).find(".//failure").get("message")


def test_text_stays_text(conform):
    report = samples.run(conform, {6: "wrong"}).report
    for text in samples.AWKWARD:
        edited = samples.save(conform, "edited.json", samples.failure_saying(report, text))
        assert conform("report", edited, "--junit=junit.xml").status == 1
        (test,) = read(conform).iter("testcase")
        spelt_out = r"\x00\x1b[2J\x0d\x7f\u202e\ufffe\uffff" if "\x00" in text else text
        assert test.get("name") == spelt_out.replace("\n", "\\n")
        assert spelt_out.split("\n")[0] in test.find("failure").text


def test_bytes_that_are_no_utf8(conform):
    backend = conform.write(os.fsdecode(b"caf\xe9.py"), samples.BACKEND)
    arguments = [conform.cases(samples.CASES), "--backend", f"python:{backend.name}", "--junit=junit.xml"]
    assert conform("run", *arguments, env=samples.environment()).status == 0
    assert read(conform)[0].get("name") == r"python:caf\xe9.py"


def test_long_failures_fit_what_gitlab_reads(conform):
    report = samples.many_failures(samples.run(conform, {6: "wrong"}).report, 900, 8000)
    assert conform("report", samples.save(conform, "many.json", report), "--junit=junit.xml").status == 1
    assert len(failures(read(conform))) == 900
    assert (conform.folder / "junit.xml").stat().st_size < 10 << 20
