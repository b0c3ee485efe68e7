"""conform diff."""

import re

import ci_samples as samples
import pytest


def diff(conform, old, new, *arguments):
    return conform(
        "diff", samples.save(conform, "old.json", old), samples.save(conform, "new.json", new), *arguments
    )


def changes(outcome):
    """The cases under each heading."""
    lists = re.findall(r"^[\d,]+ (.+):\n((?:  .*\n)+)", outcome.out, re.MULTILINE)
    return {heading: re.findall(r"^  (\S+) on ", lines, re.MULTILINE) for heading, lines in lists}


@pytest.fixture
def report(conform):
    return samples.run(conform, {}).report


def test_real_change(conform):
    old = samples.run(conform, {5: "wrong"}).report
    new = samples.run(conform, {6: "wrong", 7: "coarse", 8: "unsupported"}).report
    outcome = diff(conform, old, new)
    assert changes(outcome) == {
        "newly failing": ["soft@n=6"],
        "less accurate": ["soft@n=7"],
        "no longer supported": ["soft@n=8"],
        "fixed": ["soft@n=5"],
    }
    assert outcome.status == 1
    assert "no kernel for this width" in outcome.out
    assert "3 cases ran in both runs. 1 of them passed both times, but with outputs that" in outcome.out
    assert "warning" not in outcome.out

    same = diff(conform, old, old)
    assert (same.status, same.out) == (0, "PASSED: no outcome changed. 4 cases ran in both runs.\n")


STATES = {
    "pass": {},
    "xpass": {"status": "xpass"},
    "fail": {"status": "fail", "kind": "mismatch"},
    "xfail": {"status": "xfail", "kind": "mismatch"},
    "crash": {"status": "fail", "kind": "crash"},
    "unsupported": {"status": "unsupported"},
    "unjudged": {"elements_compared": 0},
    "4%": {"budget_used": 0.04},
    "30%": {"budget_used": 0.3},
    "55%": {"budget_used": 0.55},
    "own tolerance": {"budget_used": 0.9, "tolerance_override": "atol: 1"},
}


def in_state(report, state):
    """Keeps one case as it is, and gives another this state."""
    first, second = report["results"][:2]
    changed = [] if state == "absent" else [second | {"budget_used": 0} | STATES[state]]
    return samples.with_results(report, [first, *changed])


def test_each_change_of_outcome(conform, report):
    for old, new, heading, status in [
        ("pass", "fail", "newly failing", 1),
        ("xpass", "xfail", "newly failing", 1),
        ("absent", "fail", "newly checked and failing", 1),
        ("unsupported", "fail", "newly checked and failing", 1),
        ("fail", "crash", "failing differently", 1),
        ("4%", "30%", "less accurate", 1),
        ("pass", "unjudged", "checked less strictly", 1),
        ("pass", "unsupported", "no longer supported", 1),
        ("fail", "unsupported", "no longer supported", 1),
        ("pass", "absent", "no longer run", 1),
        ("fail", "absent", "no longer run", 1),
        ("xfail", "xpass", "fixed", 0),
        ("30%", "4%", "more accurate", 0),
        ("absent", "pass", "newly checked and passing", 0),
        ("unsupported", "pass", "newly checked and passing", 0),
        ("fail", "xfail", None, 0),
        ("unsupported", "absent", None, 0),
        ("pass", "4%", None, 0),
        ("30%", "55%", None, 0),
        ("pass", "own tolerance", None, 0),
    ]:
        outcome = diff(conform, in_state(report, old), in_state(report, new))
        assert (outcome.status, changes(outcome)) == (status, {heading: ["soft@n=6"]} if heading else {}), (
            old,
            new,
        )
    assert "whose custom tolerance changed" in outcome.out
    assert diff(conform, in_state(report, "pass"), in_state(report, "4%"), "--margin=3").status == 1


@pytest.mark.parametrize(
    ("arguments", "warning", "compares_accuracy"),
    [
        (["--seed=1"], "The seeds differ (0 and 1)", False),
        (["--tolerance=torch"], "The tolerances differ (budget and torch)", False),
        (["more.yaml"], "The suites differ", True),
        (["--single-call"], "--single-call", True),
    ],
)
def test_other_settings_are_warned_of(conform, report, arguments, warning, compares_accuracy):
    conform.cases(samples.CASES.replace("name: soft", "name: more"), "more.yaml")
    outcome = diff(conform, report, samples.run(conform, {7: "coarse"}, *arguments).report)
    (line,) = (line for line in outcome.out.splitlines() if line.startswith("warning: "))
    assert warning in line
    assert ("less accurate" in changes(outcome)) == compares_accuracy


def test_backends_are_paired_by_label_unless_each_run_has_one(conform, report):
    sim = conform.run("cases.yaml", "--backend=sim").report
    outcome = diff(conform, report, sim, "--margin=100")
    assert outcome.status == 0
    assert "sim is compared with python:vendor.py." in outcome.out

    both = samples.run(conform, {}, "--backend=sim").report
    outcome = diff(conform, both, sim)
    assert (outcome.status, list(changes(outcome))) == (1, ["no longer run"])
    assert "on sim" not in outcome.out


def test_nothing_to_compare_is_a_finding(conform, report):
    nothing = samples.run(conform, dict.fromkeys([5, 6, 7, 8], "unsupported")).report
    stopped = report | {"interrupted": True}
    for same, words in [(nothing, "No case ran on the same backend"), (stopped, "The new run is incomplete")]:
        outcome = diff(conform, same, same)
        assert outcome.status == 1
        assert words in outcome.out


def test_long_lists_are_cut_unless_all_is_asked_for(conform, report):
    many = samples.many_failures(samples.run(conform, {6: "wrong"}).report, 25, 1)
    assert "and 5 more, which --all lists" in diff(conform, report, many).out
    assert len(changes(diff(conform, report, many, "--all"))["newly checked and failing"]) == 25


def test_wrong_usage(conform, report):
    for arguments, words in [
        (["results.json"], "two results files"),
        (["results.json", "absent.json"], "absent.json"),
        (["cases.yaml", "results.json"], "cases.yaml"),
        (["results.json", "results.json", "--markdown=results.json"], "an input of this command"),
    ]:
        outcome = conform("diff", *arguments)
        assert (outcome.status, outcome.out) == (2, "")
        assert words in outcome.err
