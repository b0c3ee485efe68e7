"""Where reports can be written, and what is left when they cannot."""

import json
import os
import signal
import stat
import subprocess
import time

import pytest

SOFTMAX = "- {name: soft, op: softmax, dtype: f32, inputs: {x: {shape: [4, 7]}}}\n"


@pytest.fixture
def run(conform):
    return ["run", conform.cases(SOFTMAX).name, "--backend", "sim"]


def shell(conform, script, *arguments):
    """Runs a script in which "$@" is a call of conform."""
    return subprocess.run(
        ["bash", "-c", script, "bash", conform.program, *arguments],
        cwd=conform.folder,
        capture_output=True,
        text=True,
        check=False,
    )


def cases_in(text):
    return [result["case"] for result in json.loads(text)["results"]]


def test_old_file_is_replaced_whole_and_keeps_its_mode(conform, run):
    path = conform.write("out.json", "old")
    path.chmod(0o640)
    with path.open() as reader:
        assert conform(*run, "--json", path).status == 0
        assert reader.read() == "old"
    assert cases_in(path.read_text()) == ["soft"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert not list(conform.folder.glob(".conform*"))


def test_link_is_written_through(conform, run):
    link = conform.folder / "latest.json"
    link.symlink_to("a folder/yet to be made.json")
    assert conform(*run, "--json", link).status == 0
    assert link.is_symlink()
    assert cases_in(link.read_text()) == ["soft"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--json", "/proc/out.json"], "/proc/out.json: cannot write it"),
        (["--json", "cases.yaml/out.json"], "Not a directory"),
        (["--junit", ""], "--junit takes FILE, but its value is empty"),
        (["--json", "new/"], "it is a folder"),
        (["--json", "x" * 300], "too long"),
        (["--json", "loop"], "symbolic links"),
        (["--json", "/dev/fd/99"], "Bad file descriptor"),
        (["--json", "cases.yaml"], "an input of this command"),
        (["--json", "hard link"], "an input of this command"),
        (["--json", "out", "--html", "./out"], "two reports cannot share one file, and out is the same"),
        (["--json", "-", "--html", "/dev/stdout"], "two reports cannot share one file"),
    ],
)
def test_unwritable_path_is_found_before_the_run(conform, run, arguments, words):
    (conform.folder / "loop").symlink_to("loop")
    os.link(conform.folder / "cases.yaml", conform.folder / "hard link")
    outcome = conform(*run, *arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err
    assert SOFTMAX in (conform.folder / "cases.yaml").read_text()


@pytest.mark.parametrize(
    "script",
    [
        '"$@" --json - | cat',
        '"$@" --json /dev/stdout | cat',
        '"$@" --json out > out && cat out',
        '"$@" --json >(cat) >&2',
        'mkfifo pipe; cat pipe & "$@" --json pipe >&2',
    ],
)
def test_report_in_a_stream_is_not_mixed_with_the_summary(conform, run, script):
    done = shell(conform, script, *run)
    assert cases_in(done.stdout) == ["soft"]
    assert "1 passed" in done.stderr


def test_one_failed_write_does_not_cost_the_others(conform, run):
    outcome = conform(*run, "--json", "/dev/full", "--html", "out.html")
    assert outcome.status == 4
    assert "/dev/full: cannot write it: No space left" in outcome.err
    assert "soft" in (conform.folder / "out.html").read_text()


def test_write_that_fails_part_way_leaves_the_old_file(conform, run):
    conform(*run, "--json", "out.json")
    old = conform.write("out.html", "old")
    done = shell(conform, 'ulimit -f 4; "$@"', "report", "out.json", "--html", old)
    assert done.returncode == 4
    assert "out.html: cannot write it: File too large" in done.stderr
    assert old.read_text() == "old"
    assert not list(conform.folder.glob(".conform*"))


@pytest.mark.parametrize("redirection", ["> /dev/full", ">&-"])
def test_lost_output_is_an_error_and_spares_the_files(conform, run, redirection):
    done = shell(conform, f'"$@" --json out.json {redirection}', *run)
    assert done.returncode == 4
    assert "cannot write the output" in done.stderr
    assert cases_in((conform.folder / "out.json").read_text()) == ["soft"]


@pytest.mark.parametrize("request_", ["--version", "--help"])
def test_lost_help_is_an_error(conform, request_):
    assert shell(conform, '"$@" > /dev/full', request_).returncode == 4


def test_reader_that_leaves_costs_no_report(conform, run, misbehaving):
    reader, writer = os.pipe()
    os.close(reader)
    command = [conform.program, *run, "--backend", misbehaving("zeros"), "--json", "out.json"]
    done = subprocess.run(command, cwd=conform.folder, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (4, b"")
    assert cases_in((conform.folder / "out.json").read_text()) == ["soft", "soft"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_signal_that_arrives_twice_still_leaves_the_reports(conform, misbehaving, number):
    refused = "- {name: first, op: softmax, dtype: f32, inputs: {x: {shape: [7]}}}\n"
    command = [conform.program, "run", conform.cases(refused + SOFTMAX), "--jobs=1", "--json=out.json"]
    command += ["--backend", misbehaving("hang"), "--timeout=1", "--verbose"]
    with subprocess.Popen(
        command,
        cwd=conform.folder,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        assert b"FAIL" in process.stdout.readline()
        for _ in range(3):
            process.send_signal(number)
            time.sleep(0.001)
        process.communicate()
    assert process.returncode == 4
    assert json.loads((conform.folder / "out.json").read_text())["interrupted"]
