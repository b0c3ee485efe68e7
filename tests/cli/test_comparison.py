"""`conform report` on runs of different backends, machines and selections, and its page."""

import json

import pytest
from scripted import BACKEND, CASES, Scripted


def read(conform, name):
    return json.loads((conform.folder / name).read_text())


def sim(conform, name, *selection):
    assert conform("run", "cases.yaml", "--backend", "sim", "--json", name, *selection).status == 0
    return name


def merge(conform, *files):
    outcome = conform("report", *files, "--json", "merged.json", "--html", "report.html")
    assert outcome.status in (0, 1), outcome.err
    outcome.report = read(conform, "merged.json")
    return outcome


@pytest.fixture
def suite(conform):
    return Scripted(conform)


def test_backends_may_have_run_different_selections(suite, conform):
    suite.run("--filter", "*@n=2", "--filter", "beta")
    merged = merge(conform, sim(conform, "sim.json", "--filter", "alpha", "--deterministic"), "results.json")
    assert merged.status == 0
    assert not merged.report["deterministic"]
    assert merged.report["cases_selected"] == 6
    assert [backend["cases_selected"] for backend in merged.report["backends"]] == [3, 4]
    assert "sim was given only 3 of the 6 cases." in merged.out
    assert [(r["position"], r["backend"]) for r in merged.results if r["case"] == "alpha@n=2"] == [
        (1, "sim"),
        (1, BACKEND),
    ]
    (conform.folder / "merged.json").rename(conform.folder / "saved.json")
    assert merge(conform, "saved.json").report == merged.report

    refused = conform("report", "sim.json", "results.json", "--write-baseline", "baseline.yaml")
    assert refused.status == 2
    assert "needs runs that select the same cases" in refused.err

    conform.write("results.json", json.dumps({**read(conform, "results.json"), "cases_selected": 5}))
    assert (
        f"results for only 4 of 5 selected cases on {BACKEND}"
        in merge(conform, "sim.json", "results.json").out
    )


@pytest.mark.usefixtures("suite")
def test_one_backend_may_have_run_in_pieces_that_share_no_case(conform):
    pieces = [sim(conform, f"{name}.json", "--filter", name) for name in ("alpha", "beta")]
    merged = merge(conform, *pieces)
    assert (merged.status, len(merged.results), merged.report["cases_selected"]) == (0, 6, 6)
    assert "on sim is repeated" in conform("report", "alpha.json", sim(conform, "all.json")).err
    assert "the backend sim is repeated" in conform("report", "alpha.json", "alpha.json").err


@pytest.mark.usefixtures("suite")
def test_versions_and_devices_of_one_backend_are_told_apart(conform):
    run = read(conform, sim(conform, "run.json"))
    for name, version, device in [("a", "1.0", "CPU"), ("b", "2.0", "CPU"), ("c", "2.0", "GPU")]:
        backends = [{**run["backends"][0], "version": version, "device": device}]
        conform.write(name, json.dumps({**run, "backends": backends}))
    assert {r["backend"] for r in merge(conform, "a", "b").results} == {"sim (1.0)", "sim (2.0)"}
    assert {r["backend"] for r in merge(conform, "b", "c").results} == {"sim (CPU)", "sim (GPU)"}


def test_results_that_cannot_be_compared_are_refused(suite, conform):
    suite.run()
    seeded = conform("report", "results.json", sim(conform, "sim.json", "--filter=alpha", "--seed=1"))
    assert seeded.status == 2
    assert "the seed is 1, not 0" in seeded.err
    conform.cases(CASES.replace("[2, $n]}}", "[1, $n]}}"))
    edited = conform("report", "results.json", sim(conform, "sim.json"))
    assert edited.status == 2
    assert "the case beta@n=1 is another call there" in edited.err


def outcome_of(entry):
    """A pass's error/bound, or a word."""
    compared = {"status": "pass", "outputs_compared": 1, "elements_compared": 1}
    if isinstance(entry, float):
        return compared | {"checks": ["values"], "budget_used": entry}
    return {
        "exact": compared | {"checks": ["exact"]},
        "rejected": {"status": "pass", "checks": ["refusal"]},
        "wrong": {"status": "fail", "kind": "mismatch", "budget_used": 50.0},
        "unsupported": {"status": "unsupported"},
    }[entry]


def compare(conform, backends):
    """Each backend has a results file, with a list of outcomes for each operator and dtype."""
    for index, (label, cells) in enumerate(backends.items()):
        results = [
            {"case": f"{op}/{dtype}@n={n}", "op": op, "dtype": dtype, "backend": label, **outcome_of(entry)}
            for (op, dtype), entries in cells.items()
            for n, entry in enumerate(entries)
        ]
        run = {"version": 1, "backends": [{"label": label}], "cases_selected": len(results)}
        conform.write(f"{index}.json", json.dumps({**run, "results": results}))
    merge(conform, *(f"{index}.json" for index in range(len(backends))))
    return conform.folder / "report.html"


def cells_of(page):
    """By row: its heading, and each cell's colour, counts and accuracy."""
    return page.script("""
        const text = (cell, part) => cell.querySelector(part).textContent;
        const cell = ({firstChild: c}) => !c.matches(".cell") ? c.title :
            `${c.classList[1]} ${text(c, ".amounts")} ${text(c, ".accuracy")}`.trim();
        return [...document.querySelectorAll(".matrix tbody tr")].map(
            ({cells: [heading, ...others]}) => [heading.textContent, ...others.map(cell)]);
    """)


def test_a_cell_shows_support_outcome_and_accuracy(conform, page):
    one = {
        ("add", "f16"): [0.1, 0.7, 0.2, "unsupported"],
        ("add", "f32"): [0.3, "unsupported", "unsupported", "rejected", "rejected"],
        ("cat", "f16"): ["exact"] * 3,
    }
    other = {("add", "f16"): [0.0, 0.0, 0.4, "wrong"], ("cat", "f16"): ["exact"]}
    page.open(compare(conform, {"one": one, "other": other}))
    assert page.texts(".matrix thead th") == ["one", "other"]
    assert cells_of(page) == [
        ["All operators", "pass ○3✓9 0.30 / 0.70", "fail ✕1✓4 0.00 / 0.40"],
        ["add", "pass ○3✓6 0.30 / 0.70", "fail ✕1✓3 0.00 / 0.40"],
        ["f16", "pass ○1✓3 0.20 / 0.70", "fail ✕1✓3 0.00 / 0.40"],
        ["f32", "unsupported ○2✓3 0.30 / 0.30", "Not run"],
        ["cat", "pass ✓3 exact", "unsupported ✓1 exact"],
        ["f16", "pass ✓3 exact", "unsupported ✓1 exact"],
    ]
    passed, not_run = (part.size["width"] for part in page.all("tr:last-child td:last-child .shares span"))
    assert not_run == pytest.approx(2 * passed, abs=2)
    assert page.texts(".matrix-legend .key") == ["✕ failed", "○ unsupported", "✓ passed", "· not run"]
    assert "not run" not in page.text("#tally")
    assert "given 5 of the cases" in page.text("#run")
    page.click(".matrix .dtype td:last-child .cell")
    assert page.text("#shown") == "4 of 17 results match"


def test_ten_backends_and_seventy_operators_stay_readable(conform, page):
    cells = {(f"a_long_operator_name_{i:02}", dtype): [0.5] for i in range(70) for dtype in ("f16", "f32")}
    path = compare(conform, {f"library{i}:cuda,compile=true": cells for i in range(10)})
    page.open(path)
    box = page.one("#matrix .scrolls")
    assert page.overflow("#matrix .scrolls") == 0
    assert len(cells_of(page)) == 71
    page.one(".matrix tbody button").send_keys("")
    page.press("DOWN", "ENTER")
    assert page.texts(".matrix tbody th")[1:4] == ["a_long_operator_name_00", "f16", "f32"]
    page.click(".matrix input")
    assert len(cells_of(page)) == 211

    with page.narrow():
        assert page.overflow("html") == 0
        page.script("arguments[0].scrollIntoView(); arguments[0].scrollTo(1e5, 1e5)", box)
        for part in ["thead th:last-child", "tbody tr:last-child th", "tbody tr:last-child td:last-child"]:
            assert page.is_in_view(page.one(f".matrix {part}")), part
