"""--baseline and --write-baseline. tests/harness/baseline_test.cc has the finer points of matching."""

import datetime
import json
import textwrap

import pytest
from scripted import BACKEND, CASES, Scripted, statuses

KNOWN = {"alpha@n=2": "wrong", "beta@n=3": "unsupported"}


@pytest.fixture
def suite(conform):
    return Scripted(conform)


def gate(suite, script, *arguments):
    suite.behave(script)
    return suite.run("--baseline", "baseline.yaml", *arguments)


def record(suite, script, *arguments):
    suite.behave(script)
    outcome = suite.run("--write-baseline", "baseline.yaml", *arguments)
    assert outcome.report, outcome.err
    return (suite.folder / "baseline.yaml").read_text()


def write(suite, entries):
    return suite.conform.write("baseline.yaml", "version: 1\nfailures:\n" + textwrap.dedent(entries))


def test_a_written_baseline_turns_a_red_run_green(suite):
    text = record(suite, KNOWN)
    assert "    kind: mismatch\n    reason: " in text
    assert text.endswith("    alpha: all\n    beta:\n      - n=1\n      - n=2\n")
    outcome = gate(suite, KNOWN)
    assert outcome.status == 0, outcome.out
    assert statuses(outcome) == {"alpha@n=2": "xfail", "beta@n=3": "unsupported"}
    assert "1 known to fail" in outcome.out
    assert record(suite, KNOWN) == text


@pytest.mark.parametrize(
    ("case", "behaviour", "status", "why"),
    [
        ("alpha@n=1", "wrong", "fail", "new_failure"),
        ("beta@n=3", "wrong", "fail", "new_failure"),
        ("alpha@n=2", "crash", "fail", "changed_kind"),
        ("alpha@n=2", "right", "xpass", "unexpected_pass"),
        ("beta@n=1", "unsupported", "unsupported", "lost_support"),
        ("alpha@n=2", "unsupported", "unsupported", "lost_support"),
    ],
)
def test_a_change_fails_the_gate_until_it_is_recorded(suite, case, behaviour, status, why):
    record(suite, KNOWN)
    changed = {**KNOWN, case: behaviour}
    outcome = gate(suite, changed, "--write-baseline", "baseline.yaml")
    result = outcome.result(case)
    assert (outcome.status, result["status"], result["baseline"]["outcome"]) == (1, status, why)
    assert result["baseline"]["message"] in outcome.out
    assert case in result["rerun"]
    assert gate(suite, changed).status == 0


def test_gained_support_and_a_new_unsupported_case_hold(suite):
    record(suite, {}, "--tag", "first")
    outcome = gate(suite, {"beta@n=3": "unsupported"})
    assert outcome.status == 0
    assert "2 cases ran that baseline.yaml does not list as supported" in outcome.out


def test_a_changed_label_cannot_hide_lost_support(suite):
    record(suite, {})
    suite.behave({"beta@n=3": "unsupported"})
    outcome = suite.run("--baseline", "baseline.yaml", backend="python:./backend.py")
    assert outcome.status == 1
    assert "lists supported cases only for other backends" in outcome.out


def test_an_entry_expires_and_rewriting_does_not_renew_it(suite):
    later = datetime.date.today() + datetime.timedelta(days=2)
    write(suite, f"- {{cases: alpha@n=2, expires: {later}, reason: why, link: 'https://example.com/1'}}")
    known = gate(suite, KNOWN)
    assert known.status == 0
    assert known.result("alpha@n=2")["baseline"] == {
        "outcome": "known_failure",
        "source": "baseline.yaml:3",
        "reason": "why",
        "link": "https://example.com/1",
        "expires": str(later),
    }
    write(suite, "- {cases: alpha@n=2, expires: 2020-02-29}")
    record(suite, KNOWN)
    expired = gate(suite, KNOWN)
    assert (expired.status, expired.result("alpha@n=2")["baseline"]["outcome"]) == (1, "expired")
    assert gate(suite, KNOWN, "--filter", "beta").status == 1


def test_a_tag_may_be_allowed_to_pass(suite):
    write(suite, "- {tags: first, may_pass: true}")
    outcome = gate(suite, {"alpha@n=1": "crash"})
    assert (outcome.status, statuses(outcome)) == (0, {"alpha@n=1": "xfail"})
    assert "2 cases that the baseline lists with may_pass passed" in outcome.out
    assert gate(suite, {"beta@n=1": "crash"}).status == 1


def test_entries_that_match_nothing_and_excluded_cases_are_counted(suite):
    write(suite, "- cases: [alpha@n=2, gone/*]\n- {cases: beta, backend: hip}")
    outcome = gate(suite, KNOWN, "--exclude", "beta@n=1")
    assert outcome.status == 0
    assert [note["text"] for note in outcome.report["baselines"][0]["unmatched"]] == ["gone/*", "beta on hip"]
    assert "1 entry of baseline.yaml named cases that are no longer in the suite: gone/* (" in outcome.out
    assert "matched no case that this run selected: beta on hip (baseline.yaml:4)." in outcome.out
    assert "excluded 1 case" in outcome.out


def test_fail_fast_stops_for_what_breaks_the_gate_alone(suite):
    record(suite, KNOWN)
    assert gate(suite, KNOWN, "--fail-fast").status == 0
    assert len(gate(suite, {}, "--fail-fast").results) == 2


def test_a_partial_run_leaves_the_rest_of_the_baseline(suite):
    script = {**KNOWN, "alpha@n=3": "crash", "beta@n=1": "wrong"}
    record(suite, script)
    del script["alpha@n=2"]
    script["beta@n=2"] = "unsupported"
    record(suite, script, "--filter", "*n=2")
    assert gate(suite, script).status == 0
    assert gate(suite, {**script, "alpha@n=1": "unsupported"}).status == 1


def test_a_case_saved_from_a_matrix_does_not_speak_for_the_matrix(suite):
    text = record(suite, KNOWN)
    suite.conform.cases(CASES.replace("name: alpha", "name: alpha@saved"))
    assert "alpha@n=2" in text
    assert "alpha@n=2" in record(suite, {"beta@n=3": "unsupported"})


def test_an_incomplete_run_leaves_the_baseline_alone(suite):
    text = record(suite, KNOWN)
    assert record(suite, {"alpha@n=1": "wrong"}, "--fail-fast") == text
    assert suite.run("--write-baseline", "baseline.yaml", "--shard", "1/2").status == 2


def test_report_writes_and_applies_baselines_as_run_does(suite, conform):
    text = record(suite, KNOWN)
    (suite.folder / "baseline.yaml").unlink()
    assert conform("report", "results.json", "--write-baseline", "baseline.yaml").status == 1
    assert (suite.folder / "baseline.yaml").read_text() == text
    assert conform("report", "results.json", "--baseline", "baseline.yaml", "--json", "held.json").status == 0
    assert conform("report", "held.json").status == 0
    write(suite, "- cases: alpha@n=1")
    assert conform("report", "held.json", "--baseline", "baseline.yaml", "--json", "again.json").status == 1
    results = json.loads((suite.folder / "again.json").read_text())["results"]
    assert [result["status"] for result in results[:2]] == ["xpass", "fail"]


def test_the_documented_baseline_is_as_conform_writes_it(suite, conform):
    example = (conform.root / "docs/baselines.md").read_text().split("```yaml\n")[1].split("```")[0]
    conform.write("baseline.yaml", example)
    assert record(suite, {}).replace('"', "").startswith(example.replace('"', ""))


def test_a_baseline_reads_the_same_however_it_was_saved(suite):
    text = f"# café\nfailures:\n- {{cases: alpha@n=2, backend: '{BACKEND}'}}  # why\n"
    (suite.folder / "baseline.yaml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert gate(suite, KNOWN).status == 0
    assert {"# café", "  # why"} <= set(record(suite, KNOWN).splitlines())


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--baseline", "absent.yaml"], "absent.yaml: cannot read it"),
        (["--baseline", ""], "its value is empty"),
        (["--write-baseline", "cases.yaml"], "cases.yaml:2:1: unknown baseline key 'cases'"),
        (["--write-baseline", "results.json"], "cannot share one file"),
        (["--write-baseline", "cases.yaml/baseline.yaml"], "cannot write it"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(suite, arguments, complaint):
    outcome = suite.run(*arguments)
    assert outcome.status == 2
    assert complaint in outcome.err
    assert not (suite.folder / "calls").exists()
