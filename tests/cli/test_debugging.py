"""From a failure to its one case: what a log shows of it, the rerun command, and a debugger."""

import json
import os
import re
import shlex
import signal
import subprocess

import pytest
from file_backends import run_file
from interpreters import SYSTEM

ADD = "op: add, dtype: f32, inputs: {a: {shape: [2], values: [1.5, 2]}, b: {shape: [2]}}"
STOPS = "def add(a, b):\n    breakpoint()\n    return a + b\n"


def named(conform, *names):
    return conform.cases("\n".join(f"- {{name: {json.dumps(name)}, {ADD}}}" for name in names))


def debugged(conform, source, typed, *arguments):
    """In a session of its own, so that a signal to its process group does not reach the tests."""
    conform.write("backend.py", source)
    done = subprocess.run(
        [conform.program, "run", named(conform, "one"), "--backend", "python:backend.py", *arguments],
        cwd=conform.folder,
        env={**os.environ, **SYSTEM},
        input=typed,
        capture_output=True,
        text=True,
        timeout=60,
        start_new_session=True,
    )
    return done.returncode, done.stdout + done.stderr


def test_each_rerun_command_selects_its_case_alone(conform):
    names = ["a*", "a?", "ab", "a[bc]", "[a,b]", "a", "-a", "--a*", "a,b", "a\\b", "list", "##[a]", "::a"]
    outcome = run_file(conform, "def add(a, b): return a", named(conform, *names), "--explain=0")
    ids = conform("list", "cases.yaml").out.splitlines()
    for result, listed in zip(outcome.results, ids, strict=True):
        command = result["rerun"].replace(" run ", " list ").removesuffix(" --backend python:backend.py")
        assert subprocess.run(["bash", "-c", command], capture_output=True, text=True).stdout == f"{listed}\n"
    hint = conform("shrink", "cases.yaml", "--backend", "sim", "--output", "small.yaml").err
    assert conform("list", "cases.yaml", *shlex.split(hint)[-2:]).out == "a*\n"


def test_no_text_becomes_a_command_of_a_ci_log(conform):
    lines = [
        "::error::a",
        " \u00a0::stop-commands::b",
        "c ##[error]",
        "##vso[task.complete]",
        "##teamcity[d]",
    ]
    text = "\n".join([*lines, "\x1b[0Ksection_start:1:e\r\x1b[0K"])
    source = f"""
        NAME = DEVICE = TEXT = {text!r}
        def add(a, b, ctx):
            print(TEXT)
            ctx.note(TEXT)
            raise KeyError(TEXT) from OSError(TEXT)
    """
    outcomes = [run_file(conform, source, named(conform, *lines))]
    conform.write("broken.py", f"print({text!r}); import os; os._exit(1)")
    shrink = ["--backend=python:backend.py", f"--filter={lines[0]}", "--output=small.yaml", "--seconds=0.1"]
    for command in (["list"], ["shrink", *shrink], ["run", "--backend=python:broken.py"]):
        outcomes.append(conform(*command, "cases.yaml", env=SYSTEM))
    outcomes.append(conform("report", "results.json"))
    for outcome in outcomes:
        printed = outcome.out + outcome.err
        assert "error::a" in printed
        assert not re.search(r"^\s*::|##\w*\[|\x1b", printed, re.MULTILINE)


@pytest.mark.parametrize("stop", ["breakpoint()", "import pdb; pdb.set_trace()"])
def test_a_breakpoint_without_the_terminal_says_how_to_get_it(conform, stop):
    (result,) = run_file(conform, STOPS.replace("breakpoint()", stop), named(conform, "one")).results
    assert "add --debug" in result["message"].splitlines()[0]


def test_a_breakpoint_is_met_once_on_the_cases_inputs_and_has_no_time_limit(conform):
    typed = "p a.tolist()\n!import time; time.sleep(0.3)\ncontinue\n"
    status, printed = debugged(conform, STOPS, typed, "--debug", "--timeout=0.1")
    assert status == 0, printed
    assert "[1.5, 2.0]" in printed


def test_an_exception_stops_where_it_was_raised(conform):
    status, printed = debugged(conform, "def add(a, b):\n    n = 6 * 7\n    a[n]\n", "p -n\n", "--debug")
    assert status == 1
    assert "(Pdb) -42" in printed


def test_ctrl_c_is_the_debuggers(conform):
    source = f"""
        import os, signal
        def add(a, b):
            signal.signal({signal.SIGINT:d}, lambda *_: print("caught"))
            os.killpg(0, {signal.SIGINT:d})
            return a + b
    """
    status, printed = debugged(conform, source, "", "--debug")
    assert (status, printed.count("caught")) == (0, 1)


def test_a_plugin_runs_under_a_debugger_that_is_waited_for(conform):
    conform.write("my debugger", 'echo "$1 of $3"; shift; "$@"; sleep 0.1; echo "ended with $?"')
    outcome = conform.run(named(conform, "one"), "--backend=sim", "--debugger=sh 'my debugger' --args")
    assert outcome.status == 0
    assert re.search(r"--args of \S+/sim.so\nended with 0\n", outcome.out)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--debug", "--backend=sim"], 2, "2 are selected"),
        (["--debug", "--filter=one"], 2, "need one --backend"),
        (["--debugger=no-such-debugger", "--backend=sim", "--filter=one"], 3, "no-such-debugger"),
    ],
)
def test_what_cannot_be_debugged(conform, arguments, status, said):
    outcome = conform("run", named(conform, "one", "two"), *arguments)
    assert outcome.status == status
    assert said in outcome.err
