"""The project's kernels pass the stock suite, however they are run."""

import re

import pytest
from conftest import RELEASED_OPERATORS, STOCK_OPERATORS


def assert_all_pass(outcome):
    """A later operator need not have a kernel of our own, and a graph may hold one."""
    assert outcome.status == 0, outcome.out
    later = set(STOCK_OPERATORS) - RELEASED_OPERATORS
    for result in outcome.results:
        lacks_kernel = result["status"] == "unsupported" and any(op in result["message"] for op in later)
        assert result["status"] == "pass" or lacks_kernel, result


def documented_kernels(conform):
    table = (conform.root / "docs" / "kernels.md").read_text().split("| Note |")[1].split("\n\n")[0]
    return {name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])}


def test_files_are_well_formed(conform):
    assert conform("check").status == 0


def test_full_tier_at_both_wave_sizes_and_in_both_lane_orders(conform):
    outcome = conform.run("--backend", "sim,tensor_cores=on", "--backend", "sim64,lanes=reverse")
    assert_all_pass(outcome)
    assert {result["op"] for result in outcome.results} == {*STOCK_OPERATORS, "graph"}
    launched = {name for result in outcome.results for name in re.findall(r"\w+", result.get("note", ""))}
    assert launched == documented_kernels(conform)


def test_tensor_cores_in_the_other_lane_order(conform):
    outcome = conform.run(
        "--filter", "int8_gemm/aligned-l*", "--backend", "sim,tensor_cores=on,lanes=reverse"
    )
    assert_all_pass(outcome)
    assert {result["note"] for result in outcome.results} == {"int8_gemm_mma", "int8_gemm_mma_quads"}


@pytest.mark.parametrize("backend", ["sim,lanes=reverse,graphs=off", "sim64,fusion=off"])
def test_smoke_tier_in_the_other_modes(conform, backend):
    assert_all_pass(conform.run("--tier", "smoke", "--backend", backend))
