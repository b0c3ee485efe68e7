"""The program on a cluster: an old C library, and a control group that rations the cores."""

import re
import subprocess

import pytest


def glibc_symbols(*command):
    listing = subprocess.check_output(["nm", "--dynamic", *command], text=True)
    return [(name, int(minor)) for name, minor in re.findall(r" (\w+)@+GLIBC_2\.(\d+)", listing)]


def test_calls_nothing_that_glibc_2_28_lacks(conform):
    loaded = subprocess.check_output(["ldd", conform.program], text=True)
    runtimes = re.findall(r"=> (\S+/lib[cm]\.so\S*)", loaded)
    old = {name for name, minor in glibc_symbols("--defined-only", *runtimes) if minor <= 28}
    private = conform.build / "lib/conform"
    parts = [conform.program, private / "conform-worker", private / "libconform_worker.so"]
    used = glibc_symbols("--undefined-only", *parts, *private.glob("backends/sim*.so"))
    assert len(used) > 50
    # The headers choose these, to suit the library that they came with.
    chosen = re.compile(r"_.*|[fl]?stat(at)?(64)?")
    assert {
        name for name, minor in used if minor > 28 and name not in old and not chosen.fullmatch(name)
    } == set()


def test_default_jobs_obey_a_quota_of_processor_time(conform):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("a stand-in for the control groups needs a mount namespace")
    for name, text in {"cpu.max": "1 1", "cpu/cpu.cfs_quota_us": "1", "cpu/cpu.cfs_period_us": "1"}.items():
        conform.write(f"limits/{name}", text)
    within = 'mount --bind "$0" /sys/fs/cgroup && exec "$1" run --help'
    command = ["unshare", "-rm", "sh", "-c", within, conform.folder / "limits", conform.program]
    assert "--jobs N=1 " in subprocess.check_output(command, text=True)
