"""--markdown, rendered by cmark-gfm, the library behind GitHub's Markdown."""

import re
import subprocess
from xml.etree import ElementTree

import ci_samples as samples
import pytest


def render(conform):
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "summary.md"]
    html = subprocess.run(command, cwd=conform.folder, capture_output=True, text=True, check=True).stdout
    return ElementTree.fromstring("<body>" + re.sub("[\ufffe\uffff]", "", html) + "</body>")


def text_of(element):
    return "".join(element.itertext())


def rows(page):
    return [[text_of(cell) for cell in row] for row in page.iter("tr")]


def test_failures_are_shown_by_group(conform):
    faults = {5: "wrong", 6: "wrong", 7: "error"}
    outcome = samples.run(conform, faults, "--exclude=soft@n=8", "--markdown=summary.md")
    page = render(conform)
    assert text_of(page.find("h2")) == "conform: FAILED"
    assert [text_of(item) for item in page.findall("ul/li")] == [
        "3 cases failed on python:vendor.py.",
        "Filters, tags and --tier (smoke, full or huge) excluded 1 case.",
    ]
    assert rows(page)[1][2:4] == ["0", "3"]
    assert [text_of(heading) for heading in page.iter("h4")] == [g["title"] for g in outcome.report["groups"]]
    assert "2 cases of softmax on python:vendor.py: wrong values" in text_of(page)
    assert "1 case of softmax on python:vendor.py: backend error" in text_of(page)
    assert outcome.result("soft@n=7")["rerun"] in text_of(page)
    assert "out of registers" in text_of(page)


@pytest.mark.parametrize(
    ("faults", "verdict", "words"),
    [
        ({6: "wrong"}, "PASSED", "1 known failure"),
        ({}, "FAILED", "soft@n=6 on python:vendor.py"),
        ({6: "wrong", 7: "unsupported"}, "FAILED", "soft@n=7 on python:vendor.py"),
    ],
)
def test_baseline(conform, faults, verdict, words):
    samples.run(conform, {6: "wrong"}, "--write-baseline=baseline.yaml")
    samples.run(conform, faults, "--baseline=baseline.yaml", "--markdown=summary.md")
    page = render(conform)
    assert text_of(page.find("h2")) == f"conform: {verdict}"
    assert words in [text_of(element) for element in page.iter() if element.tag in ("td", "summary")]


@pytest.mark.parametrize("command", ["report", "diff"])
def test_text_stays_text(conform, command):
    report = samples.run(conform, {6: "wrong"}).report

    def page_saying(text):
        edited = samples.save(conform, "edited.json", samples.failure_saying(report, text))
        old = ["results.json"] if command == "diff" else []
        assert conform(command, *old, edited, "--markdown=summary.md").status == 1
        return render(conform)

    def structure(page):
        return [element.tag for element in page.iter() if element.tag != "code"]

    plain = structure(page_saying("plain"))
    for text in samples.AWKWARD:
        page = page_saying(text)
        assert structure(page) == plain
        if text.isprintable():
            assert text in [cell for row in rows(page) for cell in row]
            sentences = [text_of(element) for element in page.iter() if element.tag in ("h4", "td")]
            assert {text.strip(), f"wrong values: {text.strip()}"} & set(sentences)
        # GitHub finds mentions, references, emoji and formulas in the rendered text, except in code.
        for code in page.iter("code"):
            code.text = ""
        assert not re.search(r"[@#$]|:\w+:", text_of(page))


@pytest.mark.parametrize("command", [["report"], ["diff", "results.json"]])
def test_large_run_fits_a_comment_and_counts_the_rest(conform, command):
    report = samples.many_failures(samples.run(conform, {6: "wrong"}).report, 300, 5000)
    assert conform(*command, samples.save(conform, "many.json", report), "--markdown=summary.md").status == 1
    assert len((conform.folder / "summary.md").read_bytes()) < 65536
    page = render(conform)
    shown = len(page.findall("h4")) or len(page.findall("table[1]/tbody/tr"))
    assert shown > 0
    assert f"And {300 - shown} more" in text_of(page)


def test_step_summary_is_appended_to(conform):
    summary = conform.write("summary.md", "An earlier command's text.\n\n")
    environment = samples.environment() | {"GITHUB_STEP_SUMMARY": str(summary)}
    assert conform("run", *samples.run_arguments(conform), "--markdown", summary, env=environment).status == 0
    assert summary.read_text().startswith("An earlier command's text.\n\n## conform: PASS")
