"""The HTML report of results that no small run gives: baselines, odd text in every field, and great size."""

import random

import pytest
from conftest import Conform
from report_samples import render, result

AWKWARD = "</script><!--<b>\"'&amp;<img src=x onerror=alert(1)>"


def test_baseline(conform, page):
    def judged(case, status, outcome, **entry):
        kind = {"kind": "mismatch", "message": "wrong"} if status in ("fail", "xfail") else {}
        return result(case, status, baseline={"outcome": outcome, **entry}, **kind)

    address = "https://bugs.invalid/7"
    results = [
        judged("known", "xfail", "known_failure", reason="Old firmware", link=address, expires="2999-01-01"),
        judged("fixed", "xpass", "unexpected_pass", link="javascript:alert(1)"),
        judged("lost", "unsupported", "lost_support", message="It used to run."),
        judged("late", "fail", "expired"),
    ]
    baseline = {
        "path": "known.yaml",
        "backends": ["dev"],
        "unmatched": [{"source": "known.yaml:3", "text": "gone/*"}],
        "expired": [{"source": "known.yaml:9", "text": "late/*", "expires": "2001-01-01"}],
    }
    path = render(conform, results, baselines=[baseline], cases_excluded=1234, suite_hash="5eed")
    page.open(path)
    for words in ["known.yaml · 1 expired · 1 matched no case", "1,234 excluded", "5eed"]:
        assert words in page.text("#run")
    assert page.texts(".group .example") == ["late", "fixed", "lost"]
    assert page.texts(".group .flag") == ["Its baseline entry has expired"]
    assert "javascript:alert(1)" in page.text("#listing")
    assert not page.all("a:not([href^='#'])")

    page.click("#tabs [href*=known]")
    page.click(".group .example")
    assert f"Old firmware · {address} · expires 2999-01-01" in page.text("#details .notice")
    assert page.one("#details .notice a").get_attribute("href") == address

    page.open(path, tab="baseline")
    assert page.texts(".entries .id") == ["late/*", "gone/*"]
    page.click(".baseline [href*=lost_support]")
    assert page.texts(".row .id") == ["lost"]


def test_every_field_stays_text(conform, page):
    text = AWKWARD + "\u202e"
    node = {"name": text, "op": text, "inputs": [text], "outputs": [text + "2"]}
    entry = {"source": text, "reason": text, "link": text, "expires": text}
    failure = {
        **result(text, "fail", kind="plan", plan={"nodes": [node], "not_checked": text}),
        **dict.fromkeys(["op", "dtype", "backend", "message", "cause", "node", "about", "source"], text),
        **dict.fromkeys(["note", "log", "rerun", "yaml", "tolerance_override"], text),
        **{key: [text] for key in ["tags", "problem", "remarks", "checks"]},
        "baseline": {"outcome": "changed_kind", "message": text, **entry},
        "discrepancies": [{"output": text, "dtype": text, "shape": [1], "wrong": 1}],
    }
    backend = {**dict.fromkeys(["label", "version", "device", "driver"], text), "options": {text: text}}
    baseline = {"path": text, "backends": [text], "unmatched": [{"text": text, **entry}]}
    run = dict.fromkeys(["command", "tier", "tolerance", "tolerances", "suite_hash", "started"], text)
    page.open(render(conform, [failure], backends=[backend], baselines=[baseline], **run), tab="baseline")
    assert not page.all("b, img")
    page.click(".matrix .cell")
    page.click(".group .example")
    assert page.text("#result-title") == AWKWARD + "\\u202e"
    assert page.texts("#details .copyable pre") == [AWKWARD + "\\u202e"] * 2
    assert not page.all("b, img")
    assert "\u202e" not in page.script("return document.body.innerText")


def test_matrix_folds_the_operators_that_pass(conform, page):
    results = [result(f"case{i}", op=f"op{i}") for i in range(9)] + [
        result("bad", "fail", op="z", kind="crash")
    ]
    page.open(render(conform, results))
    assert page.texts(".matrix tbody tr") == ["z✕1", "9 other operators✓9"]
    page.click(".matrix button")
    assert page.texts(".matrix tbody tr") == ["z✕1", *(f"op{i}✓1" for i in range(9))]


def test_title_of_a_group_shows_an_example(conform, page):
    results = [result(f"c{n}", "fail", kind="shape", message=f"y is [{n}, 2], not [4]") for n in (7, 8)]
    page.open(render(conform, results))
    assert page.texts(".headline") == ["matmul: y is [7, 2], not [4]"]


def noisy_discrepancy(rng):
    """As many cells as a map can have, with no pattern to compress."""
    levels = "".join(rng.choices("ijklmnop", k=64 * 96))
    worst = [
        {
            "index": [rng.randrange(64), rng.randrange(96)],
            **{key: rng.random() for key in ["expected", "actual", "allowed"]},
        }
        for _ in range(8)
    ]
    error_map = {
        "unit": "budget",
        "steps": [1, 1],
        "cells": [64, 96],
        "planes": [{"axes": [0, 1], "levels": levels}],
        "histogram": {letter: levels.count(letter) for letter in "ijklmnop"},
    }
    return {
        "output": "y",
        "dtype": "f16",
        "shape": [64, 96],
        "wrong": 64 * 96,
        "worst": worst,
        "map": error_map,
    }


def large_results():
    rng = random.Random(1)
    for i in range(20_000):
        case = f"family{i % 97}/case@m={rng.randrange(9999)},n={i}"
        fields = {
            "op": f"op{i % 23}",
            "about": f"What the cases of family {i % 97} are for, in a sentence of the usual length.",
            "problem": [
                f"{name}: f16 [{rng.randrange(9999)}, {rng.randrange(9999)}], normal" for name in "abc"
            ],
            "checks": ["guards", "inputs", "shape", "stale", "repeat", "values"],
            "digest": rng.randbytes(16).hex(),
            "budget_used": rng.random(),
            "seconds": {stage: rng.random() for stage in ["generate", "reference", "backend", "compare"]},
        }
        if i % 10 == 0:
            fields |= {
                "status": "fail",
                "kind": "mismatch",
                "message": "6144 of 6144 elements of y are wrong",
                "rerun": f"conform run --filter {case}",
                "yaml": "\n".join(f"  - {rng.random()}" for _ in range(30)),
                "log": "\n".join(f"launched kernel {rng.randrange(9999)}" for _ in range(50)),
                "discrepancies": [noisy_discrepancy(rng)],
            }
        yield result(case, **fields)


@pytest.fixture(scope="module")
def large_page(tmp_path_factory):
    return render(Conform(tmp_path_factory.mktemp("large")), large_results())


def test_large_report_is_under_15_mb(large_page):
    assert large_page.stat().st_size < 15e6


def test_large_report_draws_only_what_is_shown(page, large_page):
    page.open(large_page)
    assert page.texts(".counts strong") == ["2,000", "18,000"]
    page.click("#tabs [href*=results]")
    assert page.script("return document.querySelectorAll('*').length") < 5000
    page.one("[name=search]").send_keys("n=19990")
    page.click(".row")
    assert page.text("#result-title").endswith("n=19990")
    assert len(page.all(".heat-map path")) == 8


def test_a_models_tree_opens_at_its_first_wrong_layer(conform, page):
    def call(layer, ratio, status="pass", **fields):
        return result(f"{layer}/linear", status, model="Net", layer=layer, budget_used=ratio, **fields)

    wrong = {"kind": "mismatch", "message": "wrong"}
    results = [call("a.0", 0.25), call("b.0", 0.5), call(f"b.{AWKWARD}", 3, "fail", **wrong), call("", 0.1)]
    results += [result("c/gate", "unsupported", model="Net", layer="c"), call("d", 2, "fail", **wrong)]
    page.open(render(conform, results), ready=".layer .layer .row")
    assert page.texts(".layer > summary .id") == ["Net", "a", "b", "0", AWKWARD, "c", "d"]
    assert page.texts(".layer > summary .amount") == ["3.00", "0.25", "3.00", "0.50", "3.00", "", "2.00"]
    assert page.texts(".layer[open] > summary .id") == ["Net", "b", AWKWARD]
    assert page.texts("#reasons a") == [f"b.{AWKWARD}"]
    assert "1 not checked" in page.text(".layer > summary")
    page.click(".layer .layer .row")
    assert AWKWARD in page.text("#result-title")
    assert page.complaints() == []
