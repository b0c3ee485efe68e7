"""A plugin, a Python file and an export from version 0.1.0 meet nothing that came later."""

import json
import shutil
import subprocess
import sys

import pytest
from file_backends import verdicts

EXPORTED = [
    "--filter=attention/known@dtype=f32,anchor=top_left",
    "--filter=softmax/known@dtype=f32",
    "--filter=pixel_shuffle/known@dtype=f16,order=dcr",
]
LATER = "- {name: softmax/later, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}}"


@pytest.fixture
def export(conform):
    return shutil.copytree(conform.root / "tests/data/released/export", conform.folder / "export")


def test_a_plugin_on_the_released_header(conform):
    released = conform.root / "tests/data/released"
    includes = [f"-I{released}/include", f"-I{conform.build}/include/conform"]
    compiler = ["cc", *includes, "-shared", "-fPIC", released / "plugin.c", "-o", "old.so"]
    subprocess.run(compiler, cwd=conform.folder, check=True)
    cases = conform.cases("""
        - {name: plain, op: add, dtype: [f32, f64], inputs: &inputs {a: {shape: [9]}, b: {shape: [9]}}}
        - {name: aliased, op: add, dtype: f32, inputs: *inputs, in_place: {0: a}}
    """)
    outcome = conform.run(cases, "--backend", "./old.so")
    assert verdicts(outcome) == ["pass", "unsupported", "unsupported"]
    assert outcome.status == 0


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
