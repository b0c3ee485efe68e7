"""Known failures that get worse or whose cases are gone, and runs that compare no element."""

import json
import re
from xml.etree import ElementTree

import pytest
from interpreters import SYSTEM

# Gives each case the fault that faults.json has for its size: how many elements are off, and by how much.
SOURCE = """
    import json

    def add(a, b):
        y = a + b
        with open("faults.json") as faults:
            count, offset = json.load(faults).get(str(y.size), (0, 0))
        y.reshape(-1)[:count] += float(offset)
        return y
"""
CASES = """
    - name: sum
      op: add
      dtype: f32
      matrix: {n: [160, 161, 162, 163, 164, 165]}
      inputs: {a: {shape: [$n]}, b: {shape: [$n]}}
    - {name: other, op: add, dtype: f32, inputs: {a: {shape: [3]}, b: {shape: [3]}}}
"""
KNOWN = {160: (2, 0.01), 161: (2, 0.01), 162: (2, 0.01), 163: (20, 0.01), 164: (164, 100), 165: (165, 100)}
CHANGED = KNOWN | {160: (160, 0.01), 161: (2, "nan"), 162: (2, 100), 163: (27, 0.013), 165: (2, 0.01)}
WORSE = {
    "sum@n=160": r"output had 2 wrong elements \(.*\), and now has 160 of 160 ",
    "sum@n=161": r"output had 2 wrong elements \(.*\), and now has 2 of 161 \(2 NaN or infinite\)",
    "sum@n=162": r"had 2 wrong elements \(off by up to [\d,]+ ulp\), and now has 2 of 162 \(off by ",
}
GATE = ("--baseline", "baseline.yaml")
WRITE = ("--write-baseline", "baseline.yaml")


@pytest.fixture
def run(conform):
    conform.write("backend.py", SOURCE)
    conform.cases(CASES)

    def run(faults, *arguments):
        conform.write("faults.json", json.dumps(faults))
        return conform.run(
            "cases.yaml", "--backend=python:backend.py", "--jobs=1", "--explain=0", *arguments, env=SYSTEM
        )

    return run


def worse_in(outcome):
    return [each["case"] for each in outcome.results if each.get("baseline", {}).get("outcome") == "worse"]


def test_a_known_failure_that_gets_worse_fails_the_gate(conform, run):
    run(KNOWN, *WRITE)
    outcome = run(CHANGED, *GATE, "--junit=junit.xml", "--markdown=summary.md")
    assert (outcome.status, worse_in(outcome)) == (1, list(WORSE))
    assert "3 failed (3 worse than in the baseline), 3 known to fail" in outcome.out
    junit = ElementTree.parse(conform.folder / "junit.xml")
    markdown = (conform.folder / "summary.md").read_text().replace("\\", "")
    for case, pattern in WORSE.items():
        failure = junit.find(f".//testcase[@name='{case}']/failure")
        for text in (
            outcome.result(case)["baseline"]["message"],
            outcome.out,
            failure.get("message"),
            markdown,
        ):
            assert re.search(pattern, text)


def test_an_update_says_what_it_loosened_and_keeps_edits(conform, run):
    run(KNOWN, *WRITE)
    path = conform.folder / "baseline.yaml"
    text = re.sub(r"(sum@n=163): .*", r"\1  # Races.", path.read_text())
    path.write_text(re.sub(r"(sum@n=160: .*)", r"\1  # The tail.", text))
    outcome = run(CHANGED, *WRITE)
    assert "0 known failures added, 0 removed, 3 loosened." in outcome.out
    assert re.search("Loosened sum@n=160 on python:backend.py: " + WORSE["sum@n=160"], outcome.out)
    assert "2 known failures could get worse unnoticed" in outcome.out
    for line in ("# The tail.\n      - sum@n=160: {output: {wrong: 160, ", "# Races.\n      - sum@n=163\n"):
        assert line in path.read_text()
    assert "sum@n=165: {output: {wrong: 165, " in path.read_text()

    tightened = conform("report", "results.json", *GATE, *WRITE, "--tighten")
    assert (tightened.status, "0 removed, 2 tightened." in tightened.out) == (0, True)
    assert worse_in(run(KNOWN, *GATE)) == ["sum@n=165"]
    assert conform("report", "results.json", "--tighten").status == 2


def test_diff_says_that_a_failure_got_worse_or_better(conform, run):
    for name, faults in (("old", KNOWN), ("new", CHANGED), ("better", KNOWN | {165: (2, 0.01)})):
        conform.write(f"{name}.json", json.dumps(run(faults).report))
    worse = conform("diff", "old.json", "new.json")
    assert (worse.status, "FAILED: 3 failing worse, 1 failing less badly." in worse.out) == (1, True)
    assert all(re.search(f"{case} on .*{pattern}", worse.out) for case, pattern in WORSE.items())
    better = conform("diff", "old.json", "better.json")
    assert (better.status, "PASSED: 1 failing less badly." in better.out) == (0, True)
    assert re.search(r"had 165 wrong elements .* and now has 2 of 165", better.out)


LISTS = """
    failures:
      - cases: [sum@n=160, sum@n=7, gone, other]
    supported:
      python:backend.py: {sum: [n=160, n=8, not n=9], removed: all, other: all}
"""
LOST = [
    "sum@n=7",
    "gone",
    "removed, supported on python:backend.py",
    "sum with n=8, supported on python:backend.py",
]


def test_a_lost_case_is_told_from_one_that_was_not_selected(conform, run):
    def lost(report):
        return [note["text"] for note in report["baselines"][0].get("lost", [])]

    conform.write("baseline.yaml", LISTS)
    for index in (1, 2):
        shard = run({160: (2, 1)}, *GATE, "--exclude=other", f"--shard={index}/2")
        assert lost(shard.report) == LOST
        conform.write(f"{index}.json", json.dumps(shard.report))
    for arguments in ((), GATE):
        merged = conform("report", "1.json", "2.json", "--json=merged.json", *arguments)
        assert (merged.status, lost(json.loads((conform.folder / "merged.json").read_text()))) == (0, LOST)
        assert (
            "4 entries of baseline.yaml named cases that are no longer in the suite: sum@n=7 (" in merged.out
        )
        assert "1 entry of baseline.yaml matched no case that this run selected: other (" in merged.out
    written = conform("report", "1.json", "2.json", *WRITE).out
    assert "Dropped sum@n=7: the suite has no such case" in written
    assert "Kept gone, though the suite has no such case" in written
    assert "other" in (conform.folder / "baseline.yaml").read_text().partition("supported")[0]


def test_what_the_stock_suite_skips_unread_is_not_lost(conform):
    conform.write("baseline.yaml", "failures: [{cases: ['matmul/*', where/shapes, matmul/no-such-case]}]")
    outcome = conform.run("--backend=sim", "--filter=pack/known", "--tier=smoke", "--jobs=1", *GATE)
    assert [note["text"] for note in outcome.report["baselines"][0].get("lost", [])] == [
        "matmul/no-such-case"
    ]


def test_a_run_must_compare_an_element(conform):
    conform.cases("""
        - {name: empty, op: add, dtype: f32, inputs: {a: {shape: [0, 3]}, b: {shape: [0, 3]}}}
        - {name: invalid, op: add, dtype: f32, inputs: {a: {shape: [2]}, b: {shape: [3]}},
           expect: {error: true}}
        - {name: valid, op: add, dtype: f32, inputs: {a: {shape: [2]}, b: {shape: [2]}}}
    """)
    for only in ("--filter=empty", "--filter=invalid", "--exclude=valid"):
        outcome = conform.run("cases.yaml", "--backend=sim", "--jobs=1", only)
        assert (outcome.status, "also select a valid case" in outcome.out) == (1, True), only
    assert "1 only checked that an invalid call is rejected and 1 had only empty outputs" in outcome.out
    whole = conform.run("cases.yaml", "--backend=sim", "--jobs=1", "--markdown=summary.md")
    assert whole.status == 0
    for text in (whole.out, (conform.folder / "summary.md").read_text()):
        assert "Of 3 passes on sim, 1 only rejected an invalid call and 1 had only empty outputs." in text
