"""Finding one's way in the HTML report: the search, the history, the keyboard, and a narrow window."""

import html
import json

import pytest
from conftest import Conform
from report_samples import failure, render, result, unsupported

DTYPES = ["f16", "bf16", "f32", "f64", "s8", "u8", "s32", "s64", "bool"]
CAUSE = (
    "The kernel reads the second operand as if it were contiguous, though its rows are padded to a multiple "
    "of the tile's width, and so it drops the last column."
)
LONG_ID = "scatter/a-long-name-for-a-case@dtype=f16,rows=1024,columns=4096,stride=padded"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    results = [failure(LONG_ID, op="scatter", cause=CAUSE)]
    results += [
        failure(f"tile@k={k}", cause="The last tile is dropped.", tags=["ragged"]) for k in range(1, 15)
    ]
    results += [result(f"join@dtype={dtype}", op="cat", dtype=dtype, tags=["plain"]) for dtype in DTYPES]
    results += [
        result("loose", dtype="f32", tags=["plainer"], tolerance_override="atol 1"),
        unsupported("square", dtype="f32", message="no squares"),
    ]
    return render(Conform(tmp_path_factory.mktemp("navigation")), results)


def filters_of(page):
    return page.script("return [...new FormData(filters).values()].filter(Boolean)")


def close_result(page):
    page.press("ESCAPE")
    page.until(lambda: "case=" not in page.driver.current_url)
    page.settle()


def search(page, text):
    box = page.one("[name=search]")
    box.send_keys("\ue009a\ue000", text)  # Control and A, then no key held.


def test_back_undoes_one_filter_at_a_time(page, report):
    page.open(report)
    page.press("/", "join")
    page.click("[name=dtype] [value=f32]")
    assert page.texts(".row .title > .id") == ["join@dtype=f32"]
    page.go_back()
    assert page.driver.current_url.startswith(report.as_uri())
    assert (filters_of(page), len(page.all(".row"))) == (["join"], len(DTYPES))
    page.go_back()
    assert (filters_of(page), page.text("#shown")) == ([], "")
    page.driver.forward()
    page.until(lambda: filters_of(page) == ["join"])


def test_results_that_were_closed_leave_no_history(page, report):
    page.open(report)
    page.click("#tabs [href*=results]")
    for row in page.all(".row")[:3]:
        row.click()
        page.click("dialog[open] .peer")
        page.press("j")
        close_result(page)
    page.go_back()
    assert page.text("#tabs [aria-current]") == "Failures by cause 15"
    assert not page.all("dialog[open]")


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("join f16", 1),
        ("k=1", 1),
        ("cat", 9),
        ("op:cat", 9),
        ("op:matmul dtype:f32", 2),
        ("dtype:bf16", 1),
        ("status:fail kind:mismatch backend:dev", 15),
        ("op:", 26),
        ("tag:plain", 9),
        ("is:own-tolerance", 1),
        ('"no squares"', 1),
        ('"squares no"', 0),
        ("SQUARE no", 1),
        ("(.*", 0),
    ],
)
def test_search(page, report, words, count):
    if not page.driver.current_url.startswith(f"{report.as_uri()}#search"):
        page.open(report, tab="results")
    search(page, words)
    assert len(page.all(".row")) == count


def test_a_link_may_ask_for_what_this_run_lacks(page, report):
    page.open(report, tab="results", backend="of another run")
    assert (filters_of(page), page.all(".row")) == (["of another run"], [])
    assert page.text("#listing").startswith("Nothing matches.")
    page.click("#clear")
    assert len(page.all(".row")) == 26


def test_tags_are_listed(page, report):
    page.open(report)
    assert page.texts("[name=tag] option") == ["Any tag", "plain", "plainer", "ragged"]
    page.click("[name=tag] [value=plainer]")
    assert page.texts(".row .id") == ["loose"]


def test_an_empty_tab_leads_to_the_matches(page, report):
    page.open(report, tab="failures", search="join")
    assert page.text("#shown") == "9 of 26 results match"
    assert page.text("#listing") == "The matches are on other tabs: All results (9)"
    page.click("#listing a")
    assert len(page.all(".row")) == 9


def test_closing_puts_the_focus_on_the_last_result_seen(page, report):
    page.open(report)
    page.one(".group .example").send_keys("\ue007")  # Enter.
    page.one("dialog[open]")
    page.press("j" * 13, "k")
    assert page.text("#position") == "13 of 15"
    close_result(page)
    assert "tile@k=13" in page.focused().text.splitlines()
    assert page.is_in_view(page.focused())

    page.open(report, case="tile@k=1", tab="results")
    page.press("j")
    close_result(page)
    assert "tile@k=2" in page.focused().text.splitlines()


def test_keyboard_alone(page, report):
    page.open(report)
    stops = 0
    while not page.all(".matrix :focus"):
        page.press("TAB")
        stops += 1
        assert stops < 20
    page.press("DOWN", "RIGHT", "ENTER")
    assert page.text("#shown") == "1 of 26 results match"
    # Past the other three tabs and the group, to its example.
    page.press("TAB", "TAB", "TAB", "TAB", "TAB", "ENTER")
    assert page.text("dialog[open] #result-title") == LONG_ID


def test_a_focused_cell_is_never_behind_the_first_column(page, report):
    with page.narrow():
        page.open(report)
        page.one(".matrix tbody th [href*='op=cat']").send_keys("")
        for key in ["RIGHT"] * len(DTYPES) + ["LEFT"] * len(DTYPES):
            page.press(key)
            assert page.is_in_view(page.focused()), page.focused().get_attribute("title")


def test_no_title_is_cut_in_a_narrow_window(page, report):
    cut = """
        return [...document.querySelectorAll(".headline, .example, .gist")]
            .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1)
            .map((e) => e.textContent);
    """
    with page.narrow():
        page.open(report)
        assert CAUSE in page.texts(".headline")
        for tab in ["failures", "results"]:
            page.click(f"#tabs [href*={tab}]")
            assert (page.script(cut), page.overflow("html")) == ([], 0)


def test_the_theme_is_the_systems_until_chosen_and_then_kept(page, report):
    def is_dark():
        return (
            sum(json.loads(f"[{page.one('body').value_of_css_property('background-color')[5:-1]}]")[:3]) < 100
        )

    page.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
    try:
        page.open(report)
        assert is_dark()
        page.click("#theme")
        assert not is_dark()
        page.open(report)
        assert not is_dark()
        page.click("#theme")
    finally:
        page.devtools("Emulation.setEmulatedMedia", features=[])
    assert not is_dark()


def test_links_work_in_a_notebooks_frame(page, report, tmp_path):
    path = tmp_path / "notebook.html"
    frame = 'sandbox="allow-scripts" width="1300" height="700"'
    path.write_text(f'<iframe {frame} srcdoc="{html.escape(report.read_text())}"></iframe>')
    page.open(path, ready="iframe")
    page.driver.switch_to.frame(page.one("iframe"))
    try:
        page.click(".group .example")
        assert page.text("dialog[open] #result-title") == "tile@k=1"
        page.click("#close")
        page.click("#tabs [href*=unsupported]")
        assert page.texts(".headline") == ["no squares"]
    finally:
        page.driver.switch_to.default_content()
