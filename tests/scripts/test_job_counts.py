"""The scripts start no more jobs than a control group has cores or memory for."""

import re
import subprocess

import pytest
from stand_in import ROOT, Machine, write_program

GIB = 1 << 30


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    write_program(machine.tools / "nproc", "echo 64")
    return machine


@pytest.mark.parametrize(
    ("groups", "limits", "jobs"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64),
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        ("0::/a/b", {"a/b/memory.max": 8 * GIB, "a/other/memory.max": GIB}, 5),
        ("0::/unseen", {"memory.max": GIB}, 1),
        ("5:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": 400000, "cpu/a/cpu.cfs_period_us": 100000}, 4),
        ("5:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
        ("4:memory:/unseen\n3:cpuset:/", {"memory/memory.limit_in_bytes": 3 * GIB}, 2),
        ("4:memory:/", {"memory/memory.limit_in_bytes": (1 << 63) - 4096}, 64),
    ],
)
def test_limits(machine, groups, limits, jobs):
    root = machine.folder / "root"
    write_files(root, {"proc/meminfo": f"MemAvailable: {GIB} kB", "proc/self/cgroup": groups})
    write_files(root / "sys/fs/cgroup", limits)
    done = machine.script("jobs", root)
    assert (done.stdout, done.stderr) == (f"{jobs}\n", "")


def test_the_build_and_the_tests_obey_them(machine):
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("a stand-in for the control groups needs a mount namespace")
    limits = machine.folder / "limits"
    write_files(limits, {"cpu.max": "1 1", "cpu/cpu.cfs_quota_us": 1, "cpu/cpu.cfs_period_us": 1})
    write_program(machine.tools / "cmake", 'printf "<%s>" "$@"')
    within = 'mount --bind "$0" /sys/fs/cgroup && PATH=$1 exec "$2"'
    command = ["unshare", "-rm", "sh", "-c", within, limits, machine.tools, machine.checkout / "scripts/test"]
    done = subprocess.run(command, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)
    assert re.findall(r"<--parallel><(\d+)>", done.stdout + done.stderr) == ["1", "1"]


def test_no_documented_command_starts_unlimited_jobs():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/CMakeLists.txt")]
    unlimited = re.compile(r"\b(?:cmake|ctest|make|ninja)\b.* (?:-j|--parallel)(?! ?[\d\"$N])")
    assert [line for page in pages for line in unlimited.findall(page.read_text())] == []
