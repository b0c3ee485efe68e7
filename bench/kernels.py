"""The project's CUDA kernels against PyTorch's and against a copy, by device events."""

import re
from typing import Any

from sides import Peer, Tree, run_peer
from table import Table
from workloads import BANDWIDTH_CASES, CASES, MOVED_BYTES, WORKLOADS, Workload

# A kernel is quick, so it can be timed more often than a check.
LAUNCHES_PER_REPEAT = 5


def median_seconds(result: dict[str, Any]) -> float:
    return float(re.findall(r"median=(\S+) us", result["note"])[0]) / 1e6


def add_bandwidth(table: Table, result: dict[str, Any], peer: Peer) -> None:
    """PyTorch has no single kernel for most of these, so a copy is the only measure."""
    ours = median_seconds(result)
    share = MOVED_BYTES[result["case"]] / ours / peer.copy_rate
    cells = (result["case"], "", f"{1e6 * ours:,.0f} us", "", f"{share:.0%} of a copy")
    table.add(*cells, target="70%", met=share >= 0.7)


def add_result(table: Table, label: str, workload: Workload, result: dict[str, Any], peer: Peer) -> None:
    ours = median_seconds(result)
    theirs = peer.seconds[workload.name]
    cells = (label, f"{1e6 * theirs:,.0f} us", f"{1e6 * ours:,.0f} us", f"{theirs / ours:,.2f}x")
    rate = workload.operations / ours
    if workload.name == "int8_gemm":
        table.add(*cells, f"{rate / 1e12:.0f} TOP/s", target="0.4x", met=ours <= 2.5 * theirs)
    elif workload.operations:
        table.add(*cells, f"{rate / peer.peak:.1%} of f32 peak", target="a third", met=3 * rate >= peer.peak)
    else:
        share = workload.moved_bytes / ours / peer.copy_rate
        table.add(*cells, f"{share:.0%} of a copy", target="1x, and 60%", met=ours < theirs and share >= 0.6)


def measure_kernels(tree: Tree, repeats: int) -> Table:
    launches = LAUNCHES_PER_REPEAT * repeats
    peer = run_peer("kernels", launches)
    backend = f"{tree.plugin('timer')},plugin={tree.part('lib/conform/backends/cuda.so')},launches={launches}"
    run = tree.run(
        CASES, "--filter", "*@size=1x", "--filter", "int8_gemm_tiled*", "--backend", backend, "--jobs", 1
    )
    table = Table(
        f"Kernels on the {run.report['backends'][0]['device']}, against PyTorch {peer.version}. It copies "
        f"{peer.copy_rate / 1e12:.2f} TB/s, and its plain f32 peak is {peer.peak / 1e12:.0f} TFLOP/s.",
        ("Workload", "PyTorch", "conform", "Ratio", "Rate"),
    )
    results = {result["case"]: result for result in run.results}
    for workload in WORKLOADS:
        add_result(table, workload.name, workload, results.pop(workload.case()), peer)
    int8_gemm = next(workload for workload in WORKLOADS if workload.name == "int8_gemm")
    for case, result in results.items():
        add_result(table, f"int8_gemm, col32 x {case.partition('=')[2]}", int8_gemm, result, peer)
    for result in tree.run(BANDWIDTH_CASES, "--backend", backend, "--jobs", 1).results:
        add_bandwidth(table, result, peer)
    return table
