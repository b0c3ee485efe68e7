"""A worker that is lost costs only its own cases, and none outlives the run."""

import json
import os
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest


def sums(conform, lengths):
    """The misbehaving plugin's faults strike at length 7."""
    return conform.cases(f"""
        - name: add
          op: add
          dtype: f32
          matrix: {{n: {list(lengths)}}}
          inputs: {{a: {{shape: [$n]}}, b: {{shape: [$n]}}}}
    """)


def statuses(outcome, backend):
    return [result["status"] for result in outcome.results if result["backend"] == backend]


def test_random_crashes_and_hangs_leave_every_other_result_right(conform, misbehaving):
    cases = sums(conform, range(1, 2001))
    outcome = conform.run(cases, "--backend", misbehaving("unlucky"), "--timeout", 3, "--jobs", 25)
    clean = conform.run(cases, "--backend", "sim")
    fates = [{0: "crash", 1: "timeout"}.get((n * 2654435761 % 2**32 >> 16) % 40) for n in range(1, 2001)]
    assert 80 <= 2000 - fates.count(None) <= 120
    assert outcome.status == 1
    assert [result.get("kind") for result in outcome.results] == fates
    for fate, result, expected in zip(fates, outcome.results, clean.results, strict=True):
        assert fate or (result["status"], result["digest"]) == ("pass", expected["digest"])


def test_crash_while_loading_is_unavailable(conform, misbehaving):
    outcome = conform.run(sums(conform, [3]), "--backend", misbehaving("crashes_on_load"))
    assert outcome.status == 3
    assert "SIGABRT" in outcome.err


@pytest.mark.parametrize(
    ("fault", "words"), [("crashes_on_load", "SIGABRT"), ("hangs_on_load", "did not respond")]
)
def test_backend_lost_while_loading_costs_only_its_own_cases(conform, misbehaving, fault, words):
    lost = misbehaving(fault)
    outcome = conform.run(sums(conform, range(9)), "--backend", lost, "--backend", "sim", "--timeout", 5)
    assert outcome.status == 3
    assert (statuses(outcome, lost), statuses(outcome, "sim")) == (["fail"] * 9, ["pass"] * 9)
    assert words in outcome.results[0]["message"]
    assert "one job fewer" not in outcome.err


def test_job_whose_worker_does_not_start_leaves_its_cases_to_the_others(conform, misbehaving):
    outcome = conform.run(
        sums(conform, range(500)), "--backend", misbehaving("none,once=loaded"), "--jobs", 3
    )
    assert (outcome.status, len(outcome.results)) == (0, 500)
    assert "one job fewer" in outcome.err


def test_backend_that_never_comes_back_is_unavailable(conform, misbehaving):
    lost = misbehaving("crash,once=loaded")
    outcome = conform.run(sums(conform, range(6, 300)), "--backend", lost, "--backend", "sim", "--jobs", 1)
    assert outcome.status == 3
    assert statuses(outcome, lost) == ["pass"] + ["fail"] * 293
    assert statuses(outcome, "sim") == ["pass"] * 294


def test_jobs_take_the_devices_in_turn(conform, misbehaving):
    # Each job is held by one hang, so that no job can take all the cases.
    cases = conform.cases("""
        - {name: add, op: add, dtype: f32, matrix: {m: [1, 2, 3, 4]},
           inputs: {a: {shape: [$m, 7]}, b: {shape: [7]}}}
    """)
    outcome = conform.run(cases, "--backend", misbehaving("hang,device=4+6"), "--jobs", 4, "--timeout", 3)
    assert Counter(result["note"] for result in outcome.results) == {"device=4": 2, "device=6": 2}


@pytest.mark.parametrize(("devices", "status"), [("0+absent", 3), ("0+", 2)])
def test_every_device_is_checked_before_the_run(conform, misbehaving, devices, status):
    outcome = conform.run(sums(conform, [3]), "--backend", misbehaving(f"none,device={devices}"))
    assert (outcome.status, outcome.report) == (status, None)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_nor_its_child_outlives_a_stopped_run(conform, misbehaving, how):
    report = conform.folder / "partial.json"
    arguments = [
        sums(conform, [7]),
        "--backend",
        misbehaving("forks_and_hangs"),
        "--jobs=1",
        "--json",
        report,
    ]
    with subprocess.Popen([conform.program, "run", *arguments], stdout=subprocess.DEVNULL) as process:
        (worker,) = wait_for(lambda: children_of(process.pid))
        (child,) = wait_for(lambda: children_of(worker))
        # The shared memory has no name, so it goes with the last process that maps it.
        assert "/memfd:conform-arena (deleted)" in Path(f"/proc/{worker}/maps").read_text()
        os.kill(process.pid, how)
    wait_for(lambda: not is_running(worker) and not is_running(child))
    if how != signal.SIGKILL:
        assert process.returncode == 4
        assert json.loads(report.read_text())["interrupted"]


def test_worker_loads_neither_tbb_nor_highway(conform):
    """A backend may bring its own of either."""
    worker = conform.build / "lib" / "conform" / "conform-worker"
    libraries = subprocess.run(["ldd", worker], capture_output=True, text=True, check=True).stdout
    assert "libconform_worker" in libraries
    assert "libtbb" not in libraries
    assert "libhwy" not in libraries
