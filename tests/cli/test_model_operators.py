"""The newer stock operators against outside libraries' answers, and what is particular to judging them."""

import re

import pytest
import yaml
from conftest import RELEASED_OPERATORS, ROOT, STOCK_OPERATORS
from file_backends import run_file, verdicts
from interpreters import WITH_TORCH, needs_torch

PADDED = """
    import conform
    OPERATORS, LAYOUTS = ["quantize"], ["128x4"]

    def quantize(x, **attrs):
        tiles = np.full(512, PADDING, np.float32)
        tiles[0] = np.abs(x).max() / 127
        return np.rint(x / tiles[0]).astype(np.int8), conform.Tiled(tiles, (1, 1), "128x4")
"""
BY_FFT = """
    OPERATORS = ["conv"]

    def conv(x, weight):
        spectra = np.fft.rfft(x[0, 0]) * np.fft.rfft(weight[0, 0], x.shape[2]).conj()
        y = np.fft.irfft(spectra.astype(np.complex64).astype(complex))[: 1 - weight.shape[2]]
        return y[None, None].astype(x.dtype)
"""


def test_answers_from_outside_libraries_agree(conform):
    outcome = conform("check", *sorted((ROOT / "tests/data/outside").glob("*.yaml")))
    assert outcome.status == 0, outcome.out + outcome.err
    agreed, total = (int(word) for word in outcome.out.split("agrees with")[1].split()[:4:3])
    assert agreed == total >= 40


@pytest.mark.parametrize(
    "selection",
    [
        ["--op=sum", "--op=split", "--tier=smoke"],
        ["--filter=*@*size=rank-3*", "--tag=training", "--exclude-tag=varied"],
    ],
)
def test_the_stock_suite_selects_the_same_whether_or_not_it_is_read_whole(conform, selection):
    skimmed, whole = (conform("list", *paths, *selection) for paths in ([], [ROOT / "cases"]))
    assert skimmed.out
    assert (skimmed.out, skimmed.err) == (whole.out, whole.err)


def test_op_selects_by_any_node_and_refuses_an_unknown_name(conform):
    listed = conform("list", "--op", "rope*", "--tier", "smoke").out.split()
    assert {case.partition("/")[0] for case in listed} == {"rope", "rope_backward"}
    assert any(
        case.startswith("fusion") for case in conform("list", "--op", "split", "--tier", "smoke").out.split()
    )
    refused = conform("list", "--op", "rmsnorm")
    assert refused.status == 2
    assert "did you mean 'rms_norm'" in refused.err


@needs_torch
def test_every_condition_of_a_later_operator_is_what_some_case_breaks(conform):
    later = sorted(set(STOCK_OPERATORS) - RELEASED_OPERATORS)
    functions = [f"def {op}(**given): return np.zeros(1)" for op in later]
    source = "\n".join([f"OPERATORS = {later}", "DTYPES = ['f8e4m3', 'f4e2m1', 'f8e8m0']", *functions])
    outcome = run_file(conform, source, "--tag=invalid", *(f"--op={op}" for op in later), env=WITH_TORCH)
    assert "pass" not in verdicts(outcome)
    for op in later:
        reasons = "\n".join(result["message"] for result in outcome.results if result["op"] == op)
        for condition in yaml.safe_load(STOCK_OPERATORS[op]).get("require", []):
            pattern = ".*".join(map(re.escape, re.split(r"{.*?}", condition["else"])))
            assert re.search(pattern, reasons), (op, condition["that"])


@pytest.mark.parametrize(("padding", "verdict"), [("0", "pass"), ("np.nan", "mismatch")])
def test_the_padding_of_tiled_scales_must_be_zero(conform, padding, verdict):
    cases = conform.cases("""
        - name: tiled
          op: quantize
          inputs: {x: {shape: [1, 64], dtype: f32}}
          attrs: {dtype: s8, block: [1, -1], scale_layout: 128x4}
    """)
    outcome = run_file(conform, PADDED.replace("PADDING", padding), cases)
    assert verdicts(outcome) == [verdict]
    assert ("padding" in outcome.results[0].get("message", "")) == (verdict != "pass")


def test_a_convolution_by_fft_is_named(conform):
    cases = conform.cases("""
        - name: whole
          op: conv
          dtype: f32
          inputs: {x: {shape: [1, 1, 512], fill: exact}, weight: {shape: [1, 1, 4], fill: exact}}
    """)
    (result,) = run_file(conform, BY_FFT, cases).results
    assert "Winograd or FFT" in result["cause"]
