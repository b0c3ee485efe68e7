"""conform's peak memory, and how that and its time grow with the work."""

import mmap
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from sides import Tree
from table import Table
from workloads import CASES, MODEL_CASES, MODEL_WORKLOADS, WORKLOADS


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE


class PeakMemory:
    """Samples every 2 ms. It counts what conform shares with its worker, but not the backend's own."""

    def __init__(self) -> None:
        self.bytes = 0

    def watch(self, process: "subprocess.Popen[bytes]") -> None:
        while process.poll() is None:
            with suppress(OSError):  # It ended while it was being read.
                self.bytes = max(self.bytes, resident_bytes(process.pid))
            time.sleep(0.002)


def measure_memory(tree: Tree, _repeats: int) -> Table:
    table = Table(
        "Peak memory, and the same at ten times the work.",
        ("Workload", "Its tensors", "Peak", "At ten times", "Peak", "Time"),
    )
    for workload in (*WORKLOADS, *MODEL_WORKLOADS):
        cells: list[str] = []
        seconds = []
        met = True
        for scale in (1, 10):
            peak, case = PeakMemory(), workload.case(scale)
            run = tree.run_on_backend(CASES, MODEL_CASES, "--filter", case, watch=peak.watch)
            seconds.append(run.checking_seconds(case))
            tensors = workload.tensor_bytes(scale)
            cells += [f"{tensors / 1e6:,.0f} MB", f"{peak.bytes / 1e6:,.0f} MB"]
            met = met and tensors <= peak.bytes <= 3 * tensors
        growth = seconds[1] / seconds[0]
        table.add(workload.name, *cells, f"{growth:.1f}x", target="3x, and 12x", met=met and growth <= 12)
    return table
