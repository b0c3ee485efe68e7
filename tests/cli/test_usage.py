"""The commands, their messages and their exit statuses."""

import os
import pty
import re
import shutil
import subprocess

import pytest

SOFTMAX = "- {name: soft, op: softmax, dtype: [f16, f32], inputs: {x: {shape: [4, 5]}}}\n"


def assert_one_message(outcome, status, *words):
    assert outcome.status == status
    assert outcome.out == ""
    assert outcome.err.count("\n") == 1
    for word in words:
        assert word in outcome.err


@pytest.mark.parametrize("command", ["run", "check", "list"])
def test_misspelt_key(conform, command):
    conform.cases("- {name: a, op: softmax, dtype: f32, inputs: {x: {shpae: [2]}}}")
    assert_one_message(
        conform(command, "cases.yaml"), 2, "cases.yaml:3:51:", "'shpae'", "did you mean 'shape'"
    )


def test_missing_file(conform):
    assert_one_message(conform("run", "absent.yaml"), 2, "absent.yaml", "No such file")


def test_folder_without_cases(conform):
    assert_one_message(conform("run", "."), 2, "no .yaml or .yml file")


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("[2, -3]", "not negative"),
        ("[4294967296, 4294967296]", "overflows"),
        ("[1000000, 1000000]", "too large"),
        ("[2, 5]", "K is 5 in a [2, 5] but 3 in b [3, 4]"),
    ],
)
def test_impossible_shape(conform, shape, words):
    other = "[3, 4]" if shape == "[2, 5]" else "[1000000]"
    conform.cases(
        f"- {{name: a, op: matmul, dtype: f32, inputs: {{a: {{shape: {shape}}}, b: {{shape: {other}}}}}}}"
    )
    assert_one_message(conform("run", "cases.yaml"), 2, "cases.yaml:3:", words)


@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_gpu_backend_without_a_gpu(conform, backend):
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    outcome = conform("run", conform.cases(SOFTMAX), "--backend", "sim", "--backend", backend, env=hidden)
    assert_one_message(outcome, 3, f"the backend {backend} is unavailable")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--backend", "smi"], 2, "did you mean 'sim'"),
        (["--backend", "sim,lane=reverse"], 2, "did you mean 'lanes'"),
        (["--backend", "sim,lanes=sideways"], 2, "sideways"),
        (["--backend", "sim,sim64"], 2, "repeat --backend"),
        (["--backend", "sim", "--backend", "sim"], 2, "twice"),
        (["--backend", "./absent.so"], 3, "there is no file"),
        (["--filter", "sfot*"], 2, "matches none of the 2 cases"),
        (["--exclude", "*"], 2, "leave none"),
        (["--tag", "gqa"], 2, "unknown tag"),
        (["--tier", "smoke"], 2, "try --tier full"),
        (["--tier", "smok"], 2, "did you mean 'smoke'"),
        (["--jobs", "0"], 2, "--jobs"),
        (["--seed", "-1"], 2, "--seed"),
        (["--timeout", "soon"], 2, "--timeout"),
        (["--tolerance", "loose"], 2, "--tolerance"),
        (["--hmtl", "x"], 2, "did you mean '--html'"),
        (["--html", "cases.yaml/report.html"], 2, "cannot write"),
        (["--html", "."], 2, "folder"),
    ],
)
def test_bad_option(conform, arguments, status, words):
    assert_one_message(conform("run", conform.cases(SOFTMAX), *arguments), status, words)


def test_bad_command(conform):
    assert_one_message(conform("rnu"), 2, "did you mean 'run'")
    assert conform().status == 2
    assert conform("--help").status == 0


def test_full_disk_is_an_error(conform):
    outcome = conform("run", conform.cases(SOFTMAX), "--backend", "sim", "--json", "/dev/full")
    assert outcome.status == 4
    assert "No space left" in outcome.err


def test_default_backend_is_announced(conform):
    outcome = conform.run(
        conform.cases(SOFTMAX), env={"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    )
    assert outcome.status == 0
    assert "own kernels: --backend sim (" in outcome.out.splitlines()[0]


def test_results_follow_the_contract(conform):
    outcome = conform.run(
        "--backend", "sim", conform.cases(SOFTMAX), "--backend", "sim64", "--html", "out/report.html"
    )
    assert outcome.report["version"] == 1
    assert [
        (result["case"], result["op"], result["backend"], result["status"]) for result in outcome.results
    ] == [
        (f"soft@dtype={dtype}", "softmax", backend, "pass")
        for dtype in ("f16", "f32")
        for backend in ("sim", "sim64")
    ]
    for result in outcome.results:
        assert set(result["seconds"]) == {"generate", "reference", "backend", "compare"}
        assert result["elements_compared"] == 20
        assert result["note"]
    assert "soft@dtype=f16" in (conform.folder / "out/report.html").read_text()


def test_selection(conform):
    conform.cases("""
        - {name: a/one, tier: smoke, tags: [x], op: softmax, dtype: f32,
           matrix: {s: [[], [5, 1]]}, inputs: {x: {shape: $s}}}
        - {name: a/two, tags: [x, y], op: softmax, dtype: f32, inputs: {x: {shape: [2]}}}
        - {name: "b[1]*", tier: huge, op: softmax, dtype: f32, inputs: {x: {shape: [2]}}}
    """)

    def ids(*arguments):
        return conform("list", "cases.yaml", *arguments).out.splitlines()

    assert (
        ids("--tier", "smoke")
        == ids("--filter", "a/one")
        == ids("--exclude-tag", "y")
        == ["a/one@s=[]", "a/one@s=5x1"]
    )
    assert (
        ids()
        == ids("--tag", "x")
        == ids("--filter", "a/*")
        == ids("cases.yaml")
        == [*ids("--tier", "smoke"), "a/two"]
    )
    assert ids("--tier", "huge", "--exclude", "a/*") == ["b[1]*"]
    for case in ids("--tier", "huge"):
        assert ids("--tier", "huge", "--filter", case) == [case]


def test_check_holds_the_reference_to_known_answers(conform):
    case = """
        - name: known
          op: add
          dtype: f32
          inputs: {a: {shape: [2], values: [1, 2]}, b: {shape: [], values: 1}}
          expect: %s
    """
    assert conform("check", conform.cases(case % "{outputs: [{shape: [2], values: [2, 3]}]}")).status == 0
    wrong = conform("check", conform.cases(case % "{outputs: [{shape: [2], values: [2, 3.001]}]}"))
    assert wrong.status == 1
    assert "at [1]: the file has 3.00099993, and the reference 3" in wrong.out
    assert conform("run", "cases.yaml", "--backend", "sim").status == 2
    assert conform("check", conform.cases(case % "{outputs: [{shape: [1, 2], values: [2, 3]}]}")).status == 1
    assert_one_message(conform("check", conform.cases(case % "{error: true}")), 2, "the call is valid")


def test_ops_and_backends(conform):
    assert "weight_norm(v, g; dim=0, g_rule=per_slice)" in conform("ops").out
    assert conform("ops", "attention").out.startswith(
        "attention(q, k, v, mask?, alibi_slopes?, sinks?; scale?"
    )
    listing = conform("backends")
    assert listing.status == 0
    assert re.search(r"^sim64 +available", listing.out, re.MULTILINE)
    assert re.search(r"^cuda +(un)?available +\S", listing.out, re.MULTILINE)


def test_results_depend_on_the_seed_and_not_on_the_jobs(conform):
    cases = conform.cases("""
        - {name: big, op: weight_norm, dtype: [f16, f32], inputs: {v: {shape: [70, 4001]}, g: {shape: [70]}}}
    """)

    def fingerprint(*arguments):
        return [
            (result["digest"], result["budget_used"])
            for result in conform.run(cases, "--backend=sim", *arguments).results
        ]

    assert fingerprint("--jobs", 1) == fingerprint("--jobs", 4) != fingerprint("--seed", 1)


def test_tolerances_can_be_overridden_and_say_so(conform, misbehaving):
    case = "- {name: t, op: add, dtype: f32, inputs: {a: {shape: [7]}, b: {shape: [7]}}%s}"
    zeros = ["--backend", misbehaving("zeros")]
    own = conform.run(conform.cases(case % ", tolerance: {rtol: 1}"), *zeros)
    assert own.results[0]["tolerance_override"] == "atol: 0, rtol: 1 (from the case)"
    # A tolerance that admits zeros blames no backend, and shows nothing.
    assert own.results[0]["status"] == "inconclusive"
    tight = conform.run(conform.cases(case % ", tolerance: {rtol: 0.1}"), "--backend", "sim")
    assert (tight.status, tight.results[0]["sharpness"]) == (0, pytest.approx(0.1))

    cases = conform.cases(case % "")
    assert conform.run(cases, *zeros, "--tolerance", "torch").status == 1
    for table, status in [
        ("float32: {atol: 100}", "inconclusive"),
        ("f16: {atol: 100}", "fail"),
        ("operators: {add: {f32: {atol: 100}}}", "inconclusive"),
        ("{f32: {atol: 100}, operators: {add: {f32: {ulps: 1}}}}", "fail"),
        ("operators: {mul: {f32: {atol: 100}}}", "fail"),
    ]:
        conform.write("table.yaml", table)
        printed = conform("tolerances", "--tolerance", "table.yaml").out
        conform.write("printed.yaml", printed)
        assert conform("tolerances", "--tolerance", "printed.yaml").out == printed
        assert conform.run(cases, *zeros, "--tolerance", "printed.yaml").results[0]["status"] == status


def output_on_a_terminal(command, env):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command, stdout=theirs, env=env):
        os.close(theirs)
        chunks = []
        try:
            while chunk := os.read(ours, 4096):
                chunks.append(chunk)
        except OSError:  # Linux's way of saying that the other end has closed.
            os.close(ours)
    return b"".join(chunks)


def test_colour_is_only_for_terminals_that_want_it(conform):
    command = [conform.program, "run", conform.cases(SOFTMAX), "--backend", "sim"]
    colour = re.compile(rb"\x1b\[[0-9;]*m")
    assert colour.search(output_on_a_terminal(command, {"TERM": "xterm"}))
    assert not colour.search(output_on_a_terminal(command, {"TERM": "xterm", "NO_COLOR": "1"}))
    assert not re.search("[\x1b\r]", conform(*command[1:]).out)


def test_libraries_in_the_working_directory_are_not_loaded(conform):
    for library in ("libstdc++.so.6", "libm.so.6", "libz.so.1"):
        (conform.folder / library).write_text("Not a library.")
    cases = conform.cases("- {name: one, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}}")
    assert conform.run(cases, "--backend", "sim").status == 0


def test_install_tree_can_be_moved(conform):
    subprocess.run(
        ["cmake", "--install", conform.build, "--prefix", conform.folder / "first"],
        check=True,
        capture_output=True,
    )
    shutil.move(conform.folder / "first", conform.folder / "moved tree")
    (conform.folder / "link").symlink_to("moved tree/bin/conform")
    conform.program = conform.folder / "link"
    outcome = conform.run("--tier", "smoke", "--filter", "pixel_shuffle/*", "--backend", "sim")
    assert outcome.status == 0
    assert outcome.results[0]["source"].startswith(str(conform.folder / "moved tree"))


@pytest.mark.parametrize("program", ["bin/conform", "lib/conform/conform-worker"])
def test_programs_link_no_gpu_runtime(conform, program):
    libraries = subprocess.run(
        ["ldd", conform.build / program], check=True, capture_output=True, text=True
    ).stdout
    assert "libc.so" in libraries
    assert not re.search("cuda|hip|hsa", " ".join(line.split()[0] for line in libraries.splitlines()))
