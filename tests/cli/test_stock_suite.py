"""The project's kernels pass the stock suite, however they are run."""

import re

import pytest
from conftest import RELEASED_OPERATORS, STOCK_OPERATORS, UNVARIED

# The operators that have kernels of our own. A later one need not.
WITH_KERNELS = RELEASED_OPERATORS | {
    "rms_norm",
    "add_rms_norm",
    "act_and_mul",
    "rope",
    "quantize",
    "scaled_mm",
    "cache_write",
    "paged_attention",
}
# What else the kernels go without: attention's later options, and later dtypes where no definition has them.
LACKING = re.compile(
    r"support for the (keyword attention\.|dtype (f64|s64|s16|u4|mixed)\b)|no kernel for \w+ in this dtype"
    r"|in.place"
)


def is_excused(result):
    """A graph may hold an operator that has no kernel."""
    if result["status"] != "unsupported":
        return False
    operator = re.search(r"support for the operator (\w+)", result["message"])
    return operator[1] not in WITH_KERNELS if operator else bool(LACKING.search(result["message"]))


def assert_all_pass(outcome):
    assert outcome.status == 0, outcome.out
    for result in outcome.results:
        assert result["status"] == "pass" or is_excused(result), result


def documented_kernels(conform):
    table = (conform.root / "docs" / "kernels.md").read_text().split("| Note |")[1].split("\n\n")[0]
    return {name for row in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", row.split("|")[1])}


def test_files_are_well_formed(conform):
    assert conform("check", UNVARIED).status == 0


def test_full_tier_at_both_wave_sizes_and_in_both_lane_orders(conform):
    outcome = conform.run(UNVARIED, "--backend", "sim,tensor_cores=on", "--backend", "sim64,lanes=reverse")
    assert_all_pass(outcome)
    assert {result["op"] for result in outcome.results} == {*STOCK_OPERATORS, "graph"}
    launched = {name for result in outcome.results for name in re.findall(r"\w+", result.get("note", ""))}
    assert launched == documented_kernels(conform)


def test_a_sample_of_the_variations(conform):
    outcome = conform.run("--tag", "varied", "--shard", "1/25", "--backend", "sim,tensor_cores=on")
    assert_all_pass(outcome)
    assert {result["op"] for result in outcome.results} == {*STOCK_OPERATORS, "graph"}
    # Baselines name these cases, so their ids and inputs must stay. Exclude any that are added later.
    assert outcome.report["suite_hash"] == "b1e0611e54ed36e4"


def test_the_corners_of_the_kernels(conform):
    cases = conform.root / "tests/device_impls/kernel_paths.yaml"
    outcome = conform.run(cases, "--backend", "sim", "--backend", "sim64,lanes=reverse")
    assert {result["status"] for result in outcome.results} == {"pass"}, outcome.out


def test_listing_the_dtypes_of_quantize_gives_them_to_no_other_operator(conform):
    cases = conform.cases(
        """
        - {name: moved, op: permute, dtype: f4e2m1, inputs: {x: {shape: [2, 2]}}, attrs: {dims: [0, 1]}}
        - {name: product, op: matmul, dtype: f8e4m3, inputs: {a: {shape: [2, 2]}, b: {shape: [2, 2]}}}
        - {name: norm, op: rms_norm, dtype: f8e5m2, inputs: {x: {shape: [2, 2]}}}
        """
    )
    results = conform.run(cases, "--backend", "sim").results
    assert [result["status"] for result in results] == ["unsupported"] * 3
    assert all(result["message"].endswith("in this dtype") for result in results)


def test_tensor_cores_in_the_other_lane_order(conform):
    outcome = conform.run(
        "--filter", "int8_gemm/aligned-l*", "--backend", "sim,tensor_cores=on,lanes=reverse"
    )
    assert_all_pass(outcome)
    assert {result["note"] for result in outcome.results} == {"int8_gemm_mma", "int8_gemm_mma_quads"}


@pytest.mark.parametrize("backend", ["sim,lanes=reverse,graphs=off", "sim64,fusion=off"])
def test_smoke_tier_in_the_other_modes(conform, backend):
    assert_all_pass(conform.run("--tier", "smoke", "--backend", backend))
