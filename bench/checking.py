"""What a check costs beside the backend's own call, for large cases and for tiny ones."""

import os
import statistics
import tempfile
from pathlib import Path

from sides import Peer, Tree, run_peer
from table import Table
from workloads import CASES, WORKLOADS, Workload

TINY_CASES = """\
version: 1
cases:
  - name: tiny
    op: pixel_shuffle
    dtype: f32
    matrix: {{height: {heights}, width: {widths}, channels: {channels}}}
    inputs: {{x: {{shape: [$channels, $height, $width]}}}}
    attrs: {{factor: 1}}
"""


def checking_seconds(tree: Tree, workload: Workload) -> float:
    run = tree.run(CASES, "--filter", workload.case(), "--backend", "sim")
    return run.seconds - float(run.results[0]["seconds"]["backend"])


def int8_lanes() -> int:
    """How many int8 products an instruction takes, for each float64 one. Without VNNI they need 16 bits."""
    return 8 if "avx512_vnni" in Path("/proc/cpuinfo").read_text() else 4


def least_seconds(workload: Workload, peer: Peer) -> float:
    """Each tensor written once and read once, or the product at the rate of PyTorch's float64 one."""
    lanes = int8_lanes() if workload.name == "int8_gemm" else 1
    return max(2 * workload.tensor_bytes() / peer.copy_rate, workload.operations / (lanes * peer.peak))


def measure_checking(tree: Tree, repeats: int) -> Table:
    peer = run_peer("checking", repeats)
    table = Table(
        f"Checking on {len(os.sched_getaffinity(0))} cores, against PyTorch {peer.version}. They copy "
        f"{peer.copy_rate / 1e9:.0f} GB/s, and multiply at {peer.peak / 1e9:.0f} GFLOP/s in float64.",
        ("Workload", "PyTorch", "conform", "Ratio", "Over the limit"),
    )
    ratios = []
    for workload in WORKLOADS:
        theirs = peer.seconds[workload.name]
        ours = statistics.median(checking_seconds(tree, workload) for _ in range(repeats))
        ratios.append(theirs / ours)
        cells = (f"{1000 * theirs:.0f} ms", f"{1000 * ours:.0f} ms", f"{theirs / ours:.1f}x")
        distance = f"{ours / least_seconds(workload, peer):.1f}x"
        table.add(workload.name, *cells, distance, target="1x", met=theirs >= ours)
    mean = statistics.geometric_mean(ratios)
    table.add("Geometric mean", "", "", f"{mean:.1f}x", "", target="4x", met=mean >= 4)
    return table


def measure_overhead(tree: Tree, repeats: int) -> Table:
    table = Table("Tiny cases through a plugin that only copies, in a fresh process.", ("Measure", "Result"))
    backend = ("--backend", tree.plugin("echo"))
    with tempfile.TemporaryDirectory() as folder:
        many, one = Path(folder, "many.yaml"), Path(folder, "one.yaml")
        short, long = list(range(1, 11)), list(range(1, 101))
        many.write_text(TINY_CASES.format(heights=short, widths=short, channels=long))
        one.write_text(TINY_CASES.format(heights=[2], widths=[2], channels=[2]))
        runs = [tree.run(many, *backend) for _ in range(repeats)]
        rate = statistics.median(len(run.results) / run.seconds for run in runs)
        table.add("Cases a second, of 10,000", f"{rate:,.0f}", target="5,000", met=rate >= 5000)
        first = statistics.median(tree.run(one, *backend).seconds for _ in range(repeats))
        table.add("A whole run of one case", f"{1000 * first:.0f} ms", target="100 ms", met=first <= 0.1)
    return table
