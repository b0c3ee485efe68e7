"""A plugin, a Python file and an export from version 0.1.0 meet nothing that came later."""

import json
import shutil
import subprocess
import sys

import pytest
from conftest import RELEASED_FOLDERS, RELEASED_OPERATORS, STOCK_OPERATORS
from file_backends import verdicts
from interpreters import SYSTEM

EXPORTED = [
    "--filter=attention/known@dtype=f32,anchor=top_left",
    "--filter=softmax/known@dtype=f32",
    "--filter=pixel_shuffle/known@dtype=f16,order=dcr",
]
LATER = "- {name: softmax/later, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}}"


@pytest.fixture
def export(conform):
    return shutil.copytree(conform.root / "tests/data/released/export", conform.folder / "export")


@pytest.fixture
def old_plugin(conform):
    released = conform.root / "tests/data/released"
    includes = [f"-I{released}/include", f"-I{conform.build}/include/conform"]
    compiler = ["cc", *includes, "-shared", "-fPIC", released / "plugin.c", "-o", "old.so"]
    subprocess.run(compiler, cwd=conform.folder, check=True)
    return "./old.so"


def test_a_plugin_on_the_released_header(conform, old_plugin):
    cases = conform.cases("""
        - {name: plain, op: add, dtype: [f32, f64], inputs: &inputs {a: {shape: [9]}, b: {shape: [9]}}}
        - {name: aliased, op: add, dtype: f32, inputs: *inputs, in_place: {0: a}}
    """)
    outcome = conform.run(cases, "--backend", old_plugin)
    assert verdicts(outcome) == ["pass", "unsupported", "unsupported"]
    assert outcome.status == 0


def test_the_later_stock_cases_are_unsupported_and_named(conform, old_plugin):
    """The file would answer any call that reached it, and has helpers with the later operators' names."""
    functions = [f"def {op}(**given): return np.zeros(1)" for op in STOCK_OPERATORS]
    file = conform.write("old.py", "\n".join(["import numpy as np", *functions]))
    mixed = [*RELEASED_FOLDERS, "rewrites", "typical"]
    folders = [path for path in (conform.root / "cases").iterdir() if path.name not in mixed]
    outcome = conform.run(*folders, "--backend", old_plugin, "--backend", f"python:{file}", env=SYSTEM)
    assert set(verdicts(outcome)) == {"unsupported"}
    assert {result["op"] for result in outcome.results} >= set(STOCK_OPERATORS) - RELEASED_OPERATORS
    (sentence,) = (
        line for line in outcome.out.splitlines() if line.startswith(f"{old_plugin} was not tested")
    )
    assert ", paged_attention, " in sentence


def test_fuzz_spends_no_draws_on_operators_that_a_backend_does_not_list(conform, old_plugin):
    outcome = conform("fuzz", "--backend", old_plugin, "--count", 100, "--no-shrink")
    rows = {line.split()[0] for line in outcome.out.splitlines() if line}
    assert rows & set(STOCK_OPERATORS) == RELEASED_OPERATORS


def test_a_stored_export_is_judged(conform, export):
    assert verdicts(conform.run(*EXPORTED, "--backend", "files:export")) == ["pass", "pass", "unsupported"]


def test_exporting_again_gives_the_same_manifest_and_inputs(conform, export):
    assert conform("export", *EXPORTED, "--output", "again").status == 0
    old, new = (
        json.loads((conform.folder / name / "manifest.json").read_text()) for name in (export, "again")
    )
    assert {**new, "conform": old["conform"]} == old
    for tensor in (tensor for case in old["cases"] for tensor in case["inputs"]):
        assert (conform.folder / "again" / tensor["file"]).read_bytes() == (
            export / tensor["file"]
        ).read_bytes()


def test_only_a_later_stock_case_may_be_missing_from_an_export(conform, export):
    (conform.folder / "tree/bin").mkdir(parents=True)
    conform.program = shutil.copy(conform.program, conform.folder / "tree/bin")
    shutil.copytree(conform.build / "share/conform", conform.folder / "tree/share/conform")
    conform.cases(LATER, "tree/share/conform/cases/graph_ops/later.yaml")
    outcome = conform.run(*EXPORTED, "--filter=softmax/later", "--backend", "files:export")
    assert outcome.status == 0, outcome.err
    assert outcome.result("softmax/later")["status"] == "unsupported"

    for selection in (["--filter=softmax/known"], [conform.cases(LATER)]):
        refused = conform.run(*selection, "--backend", "files:export")
        assert refused.status == 2
        assert "the export lacks the case" in refused.err


def opened(conform, source):
    """What a file asks for and is told, in a run that has `rope` as a later stock operator."""
    script = f"""
import json, pathlib, sys
sys.path.insert(0, {str(conform.build / "lib/conform/python")!r})
from conform.worker.file_backend import open_file
said = []
request = lambda _, text: said.append(text)
backend = open_file(pathlib.Path({str(conform.write("mine.py", source))!r}), ["add", "+rope"], request)
print(json.dumps([backend.operators, backend.keywords, said]))
"""
    return json.loads(subprocess.run([sys.executable, "-Bc", script], capture_output=True, check=True).stdout)


def test_a_function_is_a_later_operator_only_if_it_is_listed(conform):
    source = "def add(a, b): pass\ndef rope(x): pass\n"
    operators, _, (advice,) = opened(conform, source)
    assert operators == []
    assert "defines rope" in advice
    assert "OPERATORS" in advice
    assert opened(conform, source + "OPERATORS = ['rope']")[::2] == [["rope"], []]


def test_a_later_keyword_must_be_named(conform):
    assert "add.alpha" in opened(conform, "def add(a, b, *, alpha=1): pass")[1]
    assert opened(conform, "def add(a, **kwargs): pass")[1] == ["add.a"]
