"""What the HTML report's first screen claims, and what it admits was not checked."""

import json
import os
import shlex
import signal

from conftest import STOCK_OPERATORS
from report_samples import failure, render, result, unsupported
from scripted import Scripted

CASES = """
    - {name: small, tier: smoke, op: add, dtype: f32, inputs: {a: {shape: [4]}, b: {shape: [4]}}}
    - {name: none, tier: smoke, op: add, dtype: f32, inputs: {a: {shape: [0]}, b: {shape: [0]}}}
    - name: unequal
      tier: smoke
      op: add
      dtype: [f16, f32]
      inputs: {a: {shape: [4]}, b: {shape: [5]}}
      expect: {error: true}
    - {name: long, tier: smoke, tags: [slow], op: add, dtype: f32, inputs: {a: {shape: [6]}, b: {shape: [6]}}}
    - {name: rows, op: softmax, dtype: [f16, bf16, f32], inputs: {x: {shape: [2, 9]}}}
    - {name: vast, tier: huge, op: softmax, dtype: f32, inputs: {x: {shape: [2, 10]}}}
"""
SMOKE = ["--backend", "sim", "--tier", "smoke", "--exclude-tag", "slow", "--seed", "7"]


def colour_of(page, selector):
    """The strongest of its text's red, green and blue, or "amber"."""
    red, green, blue = json.loads(f"[{page.one(selector).value_of_css_property('color')[5:-1]}]")[:3]
    return (
        "red"
        if red > 2 * green
        else "amber"
        if red > green > blue
        else "green"
        if green > 2 * red
        else "other"
    )


def cards_of(page):
    return page.script(
        "return [...document.querySelectorAll('.operator')].map((card) =>"
        " ['.headline', '.common'].map((part) => card.querySelector(part).textContent.trim()))"
    )


def test_a_pass_says_what_it_left_out_and_how_to_run_that(conform, page):
    assert conform.run(conform.cases(CASES), *SMOKE, "--html", "report.html").status == 0
    page.open(conform.folder / "report.html")
    assert colour_of(page, "h1") == "green"
    verdict = page.text(".verdict")
    assert "Not checked: softmax; 5 cases that --exclude-tag and --tier smoke excluded." in verdict
    page.click(".verdict .gaps a")
    assert cards_of(page) == [
        ["softmax not tested", "--tier smoke excluded 4 cases"],
        [
            "add",
            "1 checked · 2 only rejected an invalid call · 1 had only empty outputs"
            " · --exclude-tag excluded 1 case",
        ],
    ]
    page.click(".operator summary")
    runs = [conform.run(*shlex.split(command)[2:]) for command in page.texts(".operator[open] pre")]
    assert [(run.report["seed"], run.results[0]["backend"], len(run.results)) for run in runs] == [
        (7, "sim", 3),
        (7, "sim", 4),
    ]
    assert conform.run(*shlex.split(page.texts(".whole-run pre")[-1])[2:]).report["cases_excluded"] == 0


def test_passes_that_compared_nothing_are_counted(conform, page):
    refusal = {"checks": ["refusal"], "outputs_compared": 0, "elements_compared": 0, "op": "rope"}
    results = [result("real"), result("void", elements_compared=0), *(result(n, **refusal) for n in "ab")]
    page.open(render(conform, results))
    verdict = page.text(".verdict")
    assert "Of the passes, 2 only rejected an invalid call and 1 had only empty outputs." in verdict
    assert "Not checked: rope." in verdict
    assert page.texts(".cell.pass") == ["✓2"]
    page.click(".verdict [href*=empty]")
    assert (page.texts(".row .id"), page.texts(".row .amount")) == (["void"], ["empty"])


def test_the_stock_suites_exclusions_name_every_operator(conform):
    run = conform.run("--backend=sim", "--tier=smoke", "--op=graph", "--filter=fusion/pair-cancels")
    assert "typical calls were excluded without being counted." in run.out
    report = run.report
    assert {entry["op"] for entry in report["results"]} == {"graph"}
    exclusions = report["exclusions"]
    assert {entry["op"] for entry in exclusions if entry["reason"] == "op"} == set(STOCK_OPERATORS)
    assert sum(entry["cases"] for entry in exclusions) == report["cases_excluded"]
    assert any(entry.get("varied_calls") for entry in exclusions if entry["op"] == "softmax")


def test_a_missing_shard_is_no_green_page(conform, page):
    cases = conform.cases(CASES.replace("shape: [0]", "shape: [1]"))
    for index in (1, 2):
        conform(
            "run",
            cases,
            *SMOKE,
            "--shard",
            f"{index}/2",
            "--json",
            f"{index}.json",
            "--html",
            f"{index}.html",
        )
    page.open(conform.folder / "1.html")
    assert (page.text("h1"), colour_of(page, "h1")) == ("Shard 1 of 2 PASSED", "amber")
    absent = len(json.loads((conform.folder / "2.json").read_text())["results"])
    assert page.texts(".counts a")[-1] == f"{absent} in other shards"
    assert "This is part of a run" in page.text("#matrix")
    page.click(".counts [href*=unchecked]")
    assert "This page has only shard 1 of 2." in page.text("#listing")

    assert conform("report", "1.json", "--html", "merged.html").status == 2
    assert not (conform.folder / "merged.html").exists()
    assert conform("report", "2.json", "1.json", "--json", "merged.json").status == 0
    merged, whole = (
        json.loads((conform.folder / "merged.json").read_text()),
        conform.run(cases, *SMOKE).report,
    )
    for key in ["cases_excluded", "exclusions", "base_commands"]:
        assert merged[key] == whole[key]

    conform("run", cases, "--backend", "sim", "--seed", "7", "--op", "softmax", "--json", "rest.json")
    assert conform("report", "merged.json", "rest.json", "--html", "both.html").status == 0
    page.open(conform.folder / "both.html", tab="unchecked")
    assert "The merged runs selected different cases." in page.text("#listing")
    assert "excluded 4" not in page.text("#listing")


def test_an_interrupted_run_says_how_to_go_on(conform, page):
    suite = Scripted(conform)
    suite.behave({"beta@n=2": "hang"})
    process = suite.start_until_it_hangs("--html", "report.html")
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait() == 4
    page.open(conform.folder / "report.html")
    assert "incomplete" in page.driver.title
    assert colour_of(page, "h1") == "red"
    assert page.texts(".counts a") == ["✓ 4 passed", "2 not run"]
    assert "This is part of a run" in page.text("#matrix")
    page.click(".counts [href*=unchecked]")
    assert page.text("#listing h3") == "2 selected cases did not run"
    assert page.text("#listing pre").endswith("--html report.html --resume")


def test_an_unexpected_pass_is_no_failure_of_the_kernel(conform, page):
    fixed = result("fixed", "xpass", baseline={"outcome": "unexpected_pass", "source": "known.yaml:4"})
    page.open(
        render(conform, [result("fine"), fixed], baselines=[{"path": "known.yaml", "backends": ["dev"]}])
    )
    assert (colour_of(page, "h1"), page.text("#reasons")) == ("red", "1 case passed unexpectedly on dev.")
    assert "Worst operator" not in page.text(".verdict")
    assert (
        "There is no new failure. --write-baseline removes the entries of those that now pass."
        in page.text(".verdict")
    )
    assert page.text("#tabs [aria-current]") == "Not as in the baseline 1"
    page.click(".group .example")
    assert "known.yaml:4" in page.text("#details .notice")


def test_an_inconclusive_result_tests_nothing(conform, page):
    loose = result("loose", "inconclusive", op="sum", message="The bound is too wide.", budget_used=0.0)
    page.open(render(conform, [result("fine"), loose], allow_inconclusive=True))
    assert page.texts(".counts a") == ["? 1 inconclusive", "✓ 1 passed"]
    assert "Not checked: sum." in page.text(".verdict")
    assert "--allow-inconclusive let through 1 case that checked nothing." in page.text(".verdict")
    assert page.texts(".cell.pass") == ["✓1"]
    page.click(".verdict .gaps a")
    assert cards_of(page) == [["sum not tested", "1 inconclusive"]]


def test_the_first_screen_names_the_worst_operator_and_what_is_new(conform, page):
    def judged(case, op, outcome, status="fail"):
        return failure(case, status, op=op, cause=outcome, baseline={"outcome": outcome})

    results = [judged(f"old{i}", "add", "known_failure", "xfail") for i in range(55)]
    results += [
        judged("one", "cat", "new_failure"),
        *(judged(f"new{i}", "rope", "new_failure") for i in range(3)),
    ]
    page.open(render(conform, results, baselines=[{"path": "known.yaml", "backends": ["dev"]}]))
    assert "Worst operator: rope, with 3 new failures. Then cat (1)." in page.text(".verdict")
    assert page.text(".counts > *") == "✕ 4 failed (4 new)"
    assert page.texts(".matrix tbody th") == ["rope", "cat", "add"]
    assert page.text(".group .flag").startswith("New failure")


def test_a_failure_that_got_worse_and_a_lost_case(conform, page):
    worse = failure("old", baseline={"outcome": "worse", "message": "It had 2 wrong elements."})
    lost = [{"source": "known.yaml:3", "text": "gone"}]
    baseline = {"path": "known.yaml", "backends": ["dev"], "lost": lost, "unmatched": lost}
    page.open(render(conform, [worse], baselines=[baseline]))
    assert page.text(".counts > *") == "✕ 1 failed (1 worse)"
    assert page.texts(".group .flag") == ["Known failure that got worse"]
    assert "known.yaml · 1 no longer in the suite" in page.text("#run")
    page.click("#run [href*=baseline]")
    assert page.texts(".entries .id") == ["gone"]


def test_a_cell_that_is_mostly_unsupported_is_not_green(conform, page):
    results = [*(result(f"p{i}") for i in range(3)), *(unsupported(f"u{i}") for i in range(198))]
    page.open(render(conform, [*results, result("other", dtype="f32")]))
    assert page.texts(".cell.pass") == ["✓1"]


def test_the_matrix_has_a_legend_and_no_mark_reads_as_about(conform, page):
    page.open(render(conform, [result("fine"), *(failure(f"old{i}", "xfail") for i in range(55))]))
    assert "~" not in page.text(".cell")
    assert page.text(".cell") == "⚑55✓1"
    assert page.texts("#matrix .key") == ["⚑ known to fail", "✓ passed"]


def test_seventy_operators_leave_room_for_the_causes(conform, page):
    results = [failure(f"f{i}@n={n}", op=f"bad{i:02}") for i in range(20) for n in range(i + 1)]
    results += [result(f"p{i}", op=f"good{i}") for i in range(30)]
    results += [unsupported(f"u{i}", op=f"idle{i}") for i in range(21)]
    page.open(render(conform, results))
    worst = [f"bad{i}" for i in range(19, 11, -1)]
    assert page.texts(".matrix tbody th") == [
        *worst,
        "12 more with problems",
        "30 other operators",
        "21 not tested",
    ]
    assert "Not checked: 21 operators." in page.text(".verdict")
    page.click(".matrix tr:last-child button")
    assert (page.focused().text, len(page.all(".matrix tbody [tabindex='0']"))) == ("idle0", 1)
