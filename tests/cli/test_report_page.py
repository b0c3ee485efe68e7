"""The HTML report of a real run, driven in Chromium. No test may cause a console message or a request."""

import json
import re

import pytest
from conftest import Conform
from interpreters import SYSTEM

BACKEND = """
    import os

    import numpy as np


    def softmax(x, dim=-1):
        if x.shape == (3, 3):
            os.write(1, b"log </script><img src=x> \\xff\\n")
            raise RuntimeError("</script><b>'bold'</b> \\"&amp;\\"")
        if x.shape == (4, 4):
            raise NotImplementedError("no squares")
        wide = np.exp(x.astype(np.float64))
        y = (wide / wide.sum(dim, keepdims=True)).astype(x.dtype)
        if x.shape == (3, 700, 130):
            y[2, 613, 77] *= 2
        return y * 2 if x.shape[0] == 5 else y
"""
AWKWARD = '</script><b>"q"\'&amp;%20+#é'
CASES = f"""
    - {{name: right, op: softmax, dtype: [f16, f32], tags: [plain], inputs: {{x: {{shape: [2, 300]}}}}}}
    - name: loose
      op: softmax
      dtype: f32
      tags: [plainer]
      tolerance: {{atol: 0.05, rtol: 0}}
      inputs: {{x: {{shape: [2, 9]}}}}
    - name: doubled
      op: softmax
      dtype: f32
      matrix: {{n: {list(range(20, 32))}}}
      inputs: {{x: {{shape: [5, $n]}}}}
    - {{name: speck, op: softmax, dtype: f16, inputs: {{x: {{shape: [3, 700, 130]}}}}}}
    - {{name: square, op: softmax, dtype: f32, inputs: {{x: {{shape: [4, 4]}}}}}}
    - {{name: {json.dumps(AWKWARD)}, op: softmax, dtype: f32, inputs: {{x: {{shape: [3, 3]}}}}}}
    - name: swapped
      dtype: f16
      inputs: {{x: {{shape: [6, 10]}}}}
      graph:
        - {{name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {{dim: 1, sizes: [3, 7]}}}}
        - {{name: join, op: cat, inputs: [tail, head], outputs: [out], attrs: {{dim: 1}}}}
      outputs: [out]
      expect: {{plan: {{eliminated: [cut], kept: [join], needs: [split_into_cat]}}}}
"""
FAULTY = "python:faulty.py"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    conform = Conform(tmp_path_factory.mktemp("report"))
    conform.write("faulty.py", BACKEND)
    backends = ["--backend", FAULTY, "--backend", "sim", "--seed", 2**63 - 1]
    outcome = conform.run(conform.cases(CASES), *backends, "--html", "report.html", env=SYSTEM)
    assert outcome.status == 1, outcome.err
    outcome.page = conform.folder / "report.html"
    return outcome


def result_of(run, prefix, backend=FAULTY):
    return next(r for r in run.results if r["case"].startswith(prefix) and r["backend"] == backend)


def open_result(page, run, prefix, backend=FAULTY):
    result = result_of(run, prefix, backend)
    page.open(run.page, case=result["case"], on=backend)
    return result


def test_complaints_are_noticed(page, tmp_path):
    path = tmp_path / "noisy.html"
    path.write_text("<img src=missing.png><script>throw Error('thrown')</script>")
    page.open(path, ready="img")
    complaints = page.complaints()
    assert (tmp_path / "missing.png").as_uri() in complaints
    assert any("thrown" in complaint for complaint in complaints)


def test_first_screen(page, run):
    page.open(run.page)
    assert page.text("h1") == "FAILED"
    assert page.texts(".counts a") == ["✕ 14 failed", "○ 2 unsupported", "✓ 22 passed"]
    assert f"seed {2**63 - 1}" in page.text("#run")
    assert page.texts(".matrix tbody th") == ["All operators", "softmax", "f16", "f32", "graph", "f16"]
    assert page.texts(".matrix .dtype .amounts")[:4] == ["✕1✓1", "✓2", "✕13○1✓2", "✓16"]
    assert page.texts(".group .size") == [str(len(group["results"])) for group in run.report["groups"]]
    assert page.text(".group .headline") == run.report["groups"][0]["title"]
    assert page.script("return arguments[0].getBoundingClientRect().bottom < innerHeight", page.one(".group"))


def test_filter_open_a_failure_and_follow_its_link(page, run):
    page.open(run.page)
    page.click(".matrix td [href*=f32]")
    assert page.text("#shown") == "16 of 38 results match"
    page.one("[name=search]").send_keys("doubled")
    assert page.text("#shown") == "12 of 38 results match"
    page.click(".group .size")
    assert len(page.all(".group .row")) == 10
    page.click(".group .more")
    page.click(".group li:nth-child(12) .row")

    title = page.text("#result-title")
    result = result_of(run, title)
    assert result["message"] in page.text("#details")
    assert result["cause"] in page.text("#details .cause")
    assert page.texts("#details .copyable pre") == [result["rerun"], result["yaml"].rstrip()]
    worst = result["discrepancies"][0]["worst"][0]
    index, expected, actual = page.texts("#details .numbers td")[:3]
    assert json.loads(index) == worst["index"]
    assert [float(expected), float(actual)] == pytest.approx([worst["expected"], worst["actual"]])

    address = page.driver.current_url
    page.driver.back()
    page.one("dialog:not([open])")
    assert len(page.all(".group .row")) == 12
    page.driver.get("about:blank")
    page.driver.get(address)
    assert page.text("dialog[open] #result-title") == title
    page.click(".peer.pass")
    assert page.text("#details .badge") == "✓ passed"


def test_link_to_a_case_that_did_not_run(page, run):
    page.open(run.page, case="absent")
    assert page.text("#result-title") == "This run has no result for absent."


def test_one_bad_element_shows_on_any_axes(page, run):
    result = open_result(page, run, "speck")
    steps = result["discrepancies"][0]["map"]["steps"]
    cell = [index // step for index, step in zip([2, 613, 77], steps, strict=True)]
    assert steps[1] > 1
    for down, across in [(0, 1), (0, 2), (1, 2), (2, 1), (2, 0)]:
        page.click(f"[name=rows] [value='{down}']")
        page.click(f"[name=columns] [value='{across}']")
        (path,) = page.all(".heat-map path")
        box = page.script("const b = arguments[0].getBBox(); return [b.y, b.x, b.height, b.width]", path)
        assert box == [cell[down], cell[across], 1, 1]
        assert min(path.size.values()) >= 2
    assert "the error bound" in page.text(".readout")
    page.one(".heat-map .plot").send_keys("")
    page.press("LEFT")
    assert page.text(".readout").startswith("output[1, :, ")
    assert page.text(".readout").endswith("correct")
    bins = page.one("#details .histogram").get_attribute("aria-label").split("; ")
    assert [text.rpartition(": ")[2] for text in bins] == ["272,999 elements", "1 element"]


def test_an_element_has_one_size_of_error(page, run):
    def number(text):
        return float(text.replace(",", ""))

    result = open_result(page, run, "speck")
    assert page.texts("#details .numbers th")[3:] == ["Error", "Error/bound"]
    shown = page.texts("#details .numbers td")[4]
    assert number(shown) == pytest.approx(result["budget_used"], rel=0.01)
    assert page.text("#details dd .amount") == shown
    low, high = re.search(r"([\d,]+)\u2013([\d,]+)", page.text(".readout")).groups()
    assert number(low) <= number(shown) <= number(high)

    (worst,) = result["discrepancies"][0]["worst"]
    assert worst["budget_used"] == result["budget_used"]
    # `allowed` includes the final rounding, so it gives another quotient.
    assert abs(worst["actual"] - worst["expected"]) / worst["allowed"] < 0.9 * worst["budget_used"]
    case, printed = re.search(r"example: (\S+)\n(?:.*\n)*?.* error/bound\n.* (\S+)\n", run.out).groups()
    assert float(printed) == pytest.approx(result_of(run, case)["budget_used"], rel=0.01)


def test_plan_marks_what_was_eliminated(page, run):
    open_result(page, run, "swapped", "sim")
    assert page.texts(".plan .eliminated text") == ["cut: split", "fused away"]
    assert page.texts(".plan .kept text") == ["join: cat", "executed"]
    assert page.texts(".plan .tensor text") == ["x", "out"]
    assert len(page.all(".plan .edge")) == 3


def test_plan_marks_the_first_wrong_node(page, conform):
    cases = conform.cases("""
        - name: chain
          dtype: f32
          inputs: {a: {shape: [2, 8]}, b: {shape: [5, 8]}}
          graph:
            - {name: good, op: softmax, inputs: [a], outputs: [c]}
            - {name: bad, op: softmax, inputs: [b], outputs: [d]}
          outputs: [c, d]
    """)
    conform.write("faulty.py", BACKEND)
    conform.run(cases, "--backend", FAULTY, "--html", "report.html", env=SYSTEM)
    page.open(conform.folder / "report.html", case="chain")
    assert page.texts(".plan .wrong text") == ["bad: softmax", "✕ first wrong node"]
    assert len(page.all(".plan .kept")) == 2


def test_passes_show_their_error_and_tolerance(page, run):
    page.open(run.page, status="pass", order="budget")
    closest = max((r for r in run.results if r["status"] == "pass"), key=lambda r: r.get("budget_used", -1))
    assert page.text(".row .id") == closest["case"]
    assert 0 <= float(page.text(".row .amount")) - closest["budget_used"] < 0.01
    result = open_result(page, run, "loose")
    assert result["tolerance_override"] in page.text("#details .notice")


def test_text_stays_text(page, run):
    page.open(run.page, kind="error")
    page.click(".group .example")
    assert page.text("#result-title") == AWKWARD
    assert "</script><b>'bold'</b> \"&amp;\"" in page.text("#details .message")
    assert "log </script><img src=x> \ufffd" in page.text("#details")
    assert not page.all("b, img")


def test_copies_the_command_and_saves_the_results(page, run, tmp_path):
    result = open_result(page, run, "speck")
    page.click("#details .copyable button")
    page.press("ESCAPE")
    page.one("[name=search]").send_keys("\ue009v")  # Control and V.
    assert page.one("[name=search]").get_attribute("value") == result["rerun"]

    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.click("#save")
    saved = tmp_path / "results.json"
    page.until(lambda: saved.exists() and saved.stat().st_size > 0)
    assert json.loads(saved.read_text()) == run.report


def test_a_result_fits_a_narrow_window(page, run):
    with page.narrow():
        open_result(page, run, "speck")
        assert page.overflow("#details") == 0


def test_causes_need_no_script(page, run):
    page.devtools("Emulation.setScriptExecutionDisabled", value=True)
    try:
        page.open(run.page, ready="#summary")
        shown = page.one("body").text
    finally:
        page.devtools("Emulation.setScriptExecutionDisabled", value=False)
    assert "22 passed, 14 failed" in shown
    assert "2 cases used a custom tolerance" in shown
    for group in run.report["groups"]:
        assert run.results[group["results"][0]]["rerun"] in shown
    assert AWKWARD in shown
    assert not page.all("b, img")
