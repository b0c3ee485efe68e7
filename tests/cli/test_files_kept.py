"""No output lands on an input or on another run's, and no earlier report stands in for a run's own."""

import json
import os
import subprocess
import time

import numpy as np
import pytest
from interpreters import SYSTEM
from scripted import BACKEND, Scripted

CASE = "- {name: one, op: add, dtype: f32, inputs: {a: {file: a.npy}, b: {shape: [3]}}}"
KERNEL = """
    import helper

    open("settings.json").close()

    def add(a, b):
        import later
        open("table.bin").close()
        return a - b
"""
RUN = ["run", "cases.yaml", "--backend", "python:kernel"]
SHRINK = ["shrink", "cases.yaml", "--backend", "python:kernel"]
FUZZ = ["fuzz", "--op=add", "--count=1", "--no-shrink", "--backend", "python:kernel"]
REPORTS = {"--json": "r.json", "--junit": "r.xml", "--markdown": "r.md", "--html": "r.html"}
ALL_REPORTS = [f"{option}={name}" for option, name in REPORTS.items()]
SIM = ["run", "cases.yaml", "--backend=sim"]


@pytest.fixture
def folder(conform):
    conform.cases(CASE)
    np.save(conform.folder / "a.npy", np.ones(3, np.float32))
    conform.write("kernel", KERNEL)
    conform.write("weighted.py", "OPTIONS = {'weights': ''}\ndef add(a, b): return a + b")
    for name in ("helper.py", "later.py", "settings.json", "table.bin", "weights.bin"):
        conform.write(name, "")
    conform.write("tolerance.yaml", "version: 1")
    return conform.folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


@pytest.mark.parametrize(
    "arguments",
    [
        [*RUN, "--json", "kernel"],
        [*RUN, "--json", "a.npy"],
        [*RUN, "--junit", "link to helper"],
        [*RUN, "--html", "hard link to helper"],
        [*RUN, "--markdown", "./later.py"],
        [*RUN, "--json", "settings.json"],
        [*RUN, "--json", "table.bin"],
        [*RUN, "--journal", "settings.json"],
        [*RUN, "--tolerance", "tolerance.yaml", "--write-baseline", "tolerance.yaml"],
        ["run", "cases.yaml", "--backend", "python:weighted.py,weights=weights.bin", "--json", "weights.bin"],
        [*SHRINK, "--output", "a.npy"],
        [*SHRINK, "--output", "kernel"],
        [*FUZZ, "--problems", "settings.json"],
        ["run", "cases.yaml", "--backend", "./plugin", "--json", "plugin"],
        ["audit", "cases.yaml", "--honest", "--json", "a.npy"],
        ["verify", "helper.py", "kernel", "--json", "kernel"],
        ["verify", "helper.py", "kernel", "--tolerance", "tolerance.yaml", "--html", "tolerance.yaml"],
    ],
    ids=" ".join,
)
def test_no_output_replaces_an_input(conform, folder, arguments):
    (folder / "link to helper").symlink_to("helper.py")
    os.link(folder / "helper.py", folder / "hard link to helper")
    if "plugin" in arguments:
        (folder / "plugin").write_bytes((conform.build / "lib/conform/backends/sim.so").read_bytes())
    before = contents(folder)
    outcome = conform(*arguments, env=SYSTEM)
    assert (outcome.status, "an input of this command" in outcome.err) == (2, True), outcome.err
    assert contents(folder).items() >= before.items()


def test_an_export_and_its_run_spare_what_they_read(conform, folder):
    assert conform("export", "cases.yaml", "--output", "saved").status == 0
    (first,) = folder.glob("saved/*/input-1.npy")
    before = contents(folder / "saved")
    assert conform("run", "cases.yaml", "--backend=files:saved", "--json", first).status == 2
    conform.cases(CASE.replace("a.npy", str(first)))
    assert conform("export", "cases.yaml", "--output", "saved", "--seed=1").status == 2
    assert contents(folder / "saved") == before


def test_two_runs_cannot_share_an_output_and_a_killed_one_holds_nothing(conform, folder):
    conform.write("slow.py", "import time\nopen('loading', 'w').close()\ntime.sleep(600)")
    (folder / "link").symlink_to("r.html")
    command = [conform.program, *RUN[:3], "python:slow.py", *ALL_REPORTS, "--write-baseline=b.yaml"]
    others = ["--json=r.json", "--html=link", "--write-baseline=b.yaml"]
    with subprocess.Popen(command, cwd=folder, env=SYSTEM) as first:
        while not (folder / "loading").exists():
            assert first.poll() is None
            time.sleep(0.02)
        outcomes = [conform(*SIM, other) for other in others]
        first.kill()
    assert [(each.status, "another run is writing" in each.err) for each in outcomes] == [(2, True)] * 3
    assert conform(*SIM, *ALL_REPORTS, "--write-baseline=b.yaml").status == 0
    assert not list(folder.glob(".conform*"))


def test_a_file_system_without_locks_is_written_to(conform, folder):
    source = conform.write("no_locks.c", "#include <errno.h>\nint flock() { errno = ENOLCK; return -1; }\n")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", folder / "no_locks.so"], check=True)
    env = {"LD_PRELOAD": str(folder / "no_locks.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert conform(*SIM, "--json=r.json", env=env).status == 0
    assert not list(folder.glob(".conform*"))


def assert_no_report_is_green(conform):
    text = {option: (conform.folder / name).read_text() for option, name in REPORTS.items()}
    assert not json.loads(text["--json"])["verdict"]["holds"]
    assert "<failure" in text["--junit"] or "<error" in text["--junit"]
    assert text["--markdown"].startswith("## conform: FAILED")
    assert "has not finished" in text["--html"]
    for command in (["report", "r.json"], ["diff", "r.json.conform-old", "r.json"]):
        outcome = conform(*command)
        assert (outcome.status, "unfinished" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ([*RUN[:3], "python:broken.py"], 3),
        ([*RUN[:3], "no_such_backend"], 2),
        (["run", "kernel"], 2),
        ([*SIM, "--baseline=cases.yaml"], 2),
        ([*SIM, "--filter=nothing"], 2),
        (["report", "missing.json"], 2),
        (["verify", "missing.py", "helper.py"], 3),
    ],
    ids=str,
)
def test_a_command_that_ends_early_leaves_no_green_report_and_loses_none(conform, folder, arguments, status):
    conform.write("broken.py", "import absent")
    assert conform(*SIM, *ALL_REPORTS).status == 0
    green = {name: (folder / name).read_bytes() for name in REPORTS.values()}
    env = {"CONFORM_PYTHON": "absent"} if arguments[0] == "verify" else SYSTEM
    for _ in range(2):
        assert conform(*arguments, *ALL_REPORTS, env=env).status == status
    assert_no_report_is_green(conform)
    assert {name: (folder / f"{name}.conform-old").read_bytes() for name in green} == green
    assert conform(*SIM, *ALL_REPORTS).status == 0
    assert not list(folder.glob("*.conform-old"))


def test_results_put_over_a_placeholder_are_the_ones_kept(conform, folder):
    for seed in (1, 2):
        assert conform(*SIM, f"--seed={seed}", "--json=new.json").status == 0
        (folder / "r.json").write_bytes((folder / "new.json").read_bytes())
        assert conform(*SIM, "--filter=absent", "--json=r.json").status == 2
        assert (folder / "r.json.conform-old").read_bytes() == (folder / "new.json").read_bytes()


def test_a_killed_run_leaves_no_green_report(conform):
    suite = Scripted(conform)
    assert conform(*SIM, *ALL_REPORTS).status == 0
    (conform.folder / "results.json").symlink_to("r.json")
    suite.behave({"alpha@n=1": "hang"})
    process = suite.start_until_it_hangs(*ALL_REPORTS[1:])
    process.kill()
    process.wait()
    assert_no_report_is_green(conform)
    # A run that cannot load its backend keeps the journal for one that can.
    journal = (conform.folder / "results.json.journal").read_bytes()
    assert conform(*RUN[:3], BACKEND, "--json=results.json", env={"CONFORM_PYTHON": "absent"}).status == 3
    assert (conform.folder / "results.json.journal").read_bytes() == journal


def test_a_diff_or_an_audit_that_ends_early_leaves_no_green_report(conform, folder):
    conform(*SIM, "--json=r.json")
    assert conform("diff", "r.json", "r.json", "--markdown=d.md").status == 0
    conform.write("r.json.journal", "")
    assert conform("diff", "r.json", "r.json", "--markdown=d.md").status == 2
    assert "PASSED" not in (folder / "d.md").read_text()
    assert conform("audit", "cases.yaml", "--honest", "--json=a.json").status == 0
    assert conform("audit", "missing.yaml", "--json=a.json").status == 2
    assert json.loads((folder / "a.json").read_text())["findings"]


def test_wrong_usage_touches_nothing(conform, folder):
    conform(*SIM, *ALL_REPORTS)
    before = contents(folder)
    for wrong in (
        ["--jbos=1"],
        ["--seed=x"],
        ["--shard=1/2", "--write-baseline=b.yaml"],
        ["--journal=r.xml"],
    ):
        assert conform(*SIM, *ALL_REPORTS, *wrong).status == 2
    assert conform("report", "r.json", *ALL_REPORTS).status == 2
    assert contents(folder) == before
