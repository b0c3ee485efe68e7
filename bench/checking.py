"""What a check costs beside the backend's own call, for large cases and for tiny ones."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sides import Peer, Run, Tree, run_peer
from table import Table
from workloads import CASES, MODEL_CASES, MODEL_WORKLOADS, WORKLOADS, Workload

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


def add_workloads(
    table: Table, workloads: Sequence[Workload], peer: Peer, runs: list[Run], least: float
) -> float:
    """Returns the geometric mean of the speed-ups."""
    ratios = []
    for workload in workloads:
        theirs = peer.seconds[workload.name]
        ours = statistics.median(run.checking_seconds(workload.case()) for run in runs)
        ratios.append(theirs / ours)
        cells = (f"{1000 * theirs:,.0f} ms", f"{1000 * ours:,.0f} ms", f"{theirs / ours:.1f}x")
        table.add(workload.name, *cells, target=f"{least}x" if least else "", met=theirs >= least * ours)
    return statistics.geometric_mean(ratios)


def measure_checking(tree: Tree, repeats: int) -> Table:
    peer = run_peer("checking", repeats)
    table = Table(
        f"Checking on {len(os.sched_getaffinity(0))} cores, against PyTorch {peer.version}.",
        ("Workload", "PyTorch", "conform", "Speed-up"),
    )
    for cases, workloads, least, target in ((CASES, WORKLOADS, 1.2, 5), (MODEL_CASES, MODEL_WORKLOADS, 0, 3)):
        runs = [tree.run_on_backend(cases, "--filter", "*@size=1x") for _ in range(repeats)]
        mean = add_workloads(table, workloads, peer, runs, least)
        table.add("Geometric mean", "", "", f"{mean:.1f}x", target=f"{target}x", met=mean >= target)
    return table


def measure_gemm(tree: Tree, _repeats: int) -> Table:
    table = Table("The references' matrix product on one core.", ("Operands", "Rate", "Peak", "Share"))
    for line in subprocess.check_output([tree.part("lib/conform/bench/gemm_rate")], text=True).splitlines():
        name, rate, peak = line.split()
        share = float(rate) / float(peak)
        cells = (f"{float(rate):.0f} GFLOP/s", f"{float(peak):.0f} GFLOP/s", f"{share:.0%}")
        table.add(name, *cells, target="75%", met=share >= 0.75)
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
