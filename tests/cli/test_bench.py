"""The benchmark's own logic. Its targets are never tested here."""

import importlib
import re

import pytest


@pytest.fixture
def bench(conform, monkeypatch):
    monkeypatch.syspath_prepend(conform.root / "bench")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return importlib.import_module


def test_a_time_counts_only_if_every_case_passed(conform, bench):
    sides = bench("sides")
    tree = sides.Tree(conform.build)
    case = "- {name: it, op: pixel_shuffle, dtype: f32, inputs: {x: {shape: [4, 2, 2]}}, attrs: {factor: %d}}"
    assert len(tree.run(conform.cases(case % 1), "--backend", tree.plugin("echo")).results) == 1
    with pytest.raises(sides.BenchError, match="not every case passed"):
        tree.run(conform.cases(case % 2), "--backend", tree.plugin("echo"))


def test_every_workload_is_a_case_at_both_sizes(conform, bench):
    workloads = bench("workloads")
    listed = conform("list", workloads.CASES, workloads.MODEL_CASES).out.split()
    for workload in (*workloads.WORKLOADS, *workloads.MODEL_WORKLOADS):
        assert {workload.case(1), workload.case(10)} <= set(listed)


def test_every_bandwidth_case_has_its_bytes(conform, bench):
    workloads = bench("workloads")
    assert conform("list", workloads.BANDWIDTH_CASES).out.split() == list(workloads.MOVED_BYTES)


def test_bandwidth_is_a_share_of_the_copy_rate(bench):
    table = bench("table").Table("Title", ())
    peer = bench("sides").Peer("", {}, copy_rate=bench("workloads").MOVED_BYTES["rope"] * 1e4, peak=0)
    for microseconds in (125, 200):
        bench("kernels").add_bandwidth(table, {"case": "rope", "note": f"median={microseconds} us"}, peer)
    assert [row[-2:] for row in table.rows] == [("80% of a copy", "70%"), ("50% of a copy", "MISSED: 70%")]


def test_a_missed_target_is_marked_and_counted(bench):
    table = bench("table").Table("Title", ("Name",))
    table.add("quick", target="1x", met=True)
    table.add("slow", target="2x", met=False)
    assert table.missed == 1
    assert re.findall(r"MISSED: \w+", str(table)) == ["MISSED: 2x"]
