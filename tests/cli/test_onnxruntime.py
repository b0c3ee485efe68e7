"""The onnxruntime backend, in a real ONNX Runtime."""

import subprocess

import pytest
import yaml
from conftest import ROOT
from interpreters import WITH_LIBRARIES, needs_libraries

pytestmark = needs_libraries

BASELINE = ROOT / "tests/baselines/onnxruntime.yaml"
# With their kinds of failure. The last is seen only if ONNX Runtime writes to conform's own memory.
FINDINGS = {
    "attention/causal-anchors@dtype=f32,sq=1,sk=70,causal=top_left,h=3,g=1,d=8": "mismatch",
    "attention/mean-of-ones@dtype=f16,sq=1,dv=1": "mismatch",
    "attention/softcap@dtype=f32,mask=bias,causal=bottom_right,softcap=0.6,scale=0.4": "rejected_valid",
    "rewrites/neutral-constants@step=1-over,constant=higher-rank": "shape",
    "matmul/empty@dtype=f32,a=3x0,b=0": "unwritten",
}
# Stands in for a build with CUDA, whose sessions run on the CPU and say that they have these providers.
FALLING_BACK = """
    import onnxruntime

    class Session(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers, **others):
            super().__init__(model, {options}, [], **others)

        def get_providers(self):
            return {providers}

    onnxruntime.get_available_providers = lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    onnxruntime.InferenceSession = Session
"""


def run(conform, backend, names, *arguments, **env):
    filters = [word for name in names for word in ("--filter", name)]
    options = ["--backend", backend, "--jobs", 1, "--explain", 0, *arguments]
    return conform.run(*filters, *options, env={**WITH_LIBRARIES, **env})


def operators_of_the_backend(conform):
    script = "from conform.worker.onnxruntime.backend import OPERATORS; print(*OPERATORS)"
    command = [WITH_LIBRARIES["CONFORM_PYTHON"], "-Bc", script]
    folder = conform.build / "lib/conform/python"
    return set(subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout.split())


def test_every_operator_against_the_baseline(conform):
    names = yaml.safe_load(BASELINE.read_text())["supported"]["onnxruntime"]
    outcome = run(conform, "onnxruntime", names, "--baseline", BASELINE)
    assert outcome.status == 0, outcome.out
    passed = [each for each in outcome.results if each["status"] == "pass" and each.get("elements_compared")]
    assert {each["op"] for each in passed} == {*operators_of_the_backend(conform), "graph"}
    for case, kind in FINDINGS.items():
        assert (outcome.result(case)["status"], outcome.result(case)["kind"]) == ("xfail", kind)
    assert outcome.result(next(iter(FINDINGS)))["note"] == "native"


@pytest.mark.parametrize(
    ("option", "case"),
    [
        ("optimize=basic", "scaled_mm/blocks@dtype=f8e4m3,scales=rows"),
        ("optimize=none", "graph_ops/extreme-extents@*,call=no-repeats"),
    ],
)
def test_an_option_keeps_a_known_failure_from_the_optimiser(conform, option, case):
    outcome = run(conform, f"onnxruntime:CPUExecutionProvider,{option}", [case])
    assert {each["status"] for each in outcome.results} == {"pass"}, outcome.out


def test_weights_are_constants_unless_the_option_makes_them_inputs(conform):
    """The optimiser drops an Add of an empty constant."""
    cases = conform.cases(
        """
        - name: no-columns
          op: int8_gemm
          dtype: u8
          inputs: {a: {shape: [5, 8]}, b: {shape: [0, 8]}, bias: {shape: [0], dtype: s32}}
        """
    )
    constants, inputs = run(
        conform, "onnxruntime", [], cases, "--backend", "onnxruntime,weights=false"
    ).results
    assert "only with the optimiser" in constants["message"]
    assert inputs["status"] == "pass"


@pytest.mark.parametrize(
    ("kernel", "operator"), [("group_query", "GroupQueryAttention"), ("multi_head", "MultiHeadAttention")]
)
def test_the_other_attention_kernels(conform, kernel, operator):
    outcome = run(conform, f"onnxruntime,attention={kernel}", ["attention/key-edges@dtype=f32,*"])
    assert outcome.status == 0, outcome.out
    assert all(operator in each["note"] for each in outcome.results if each["status"] == "pass")


def test_an_invalid_split_into_more_pieces_than_the_graph_names_is_no_error(conform):
    cases = conform.cases("""
        - {name: a, dtype: f32, inputs: {x: {shape: [6]}}, outputs: [a, b], expect: {error: true},
           graph: [{name: cut, op: split, inputs: {x: x}, outputs: [a, b], attrs: {sizes: [1, 2, 2]}}]}
    """)
    assert run(conform, "onnxruntime", [], cases).results[0]["status"] == "unsupported"


@pytest.mark.parametrize(
    ("backend", "status", "message"),
    [
        ("onnxruntime:cuda", 3, "has no provider 'cuda'"),
        ("onnxruntime,optimize=max", 2, "'max', not one of none, basic, extended, all"),
        ("onnxruntime,threads=0", 2, "the option threads is 0"),
    ],
)
def test_a_missing_provider_or_a_bad_option(conform, backend, status, message):
    outcome = run(conform, backend, ["cat/known"])
    assert outcome.status == status
    assert message in outcome.out + outcome.err


@pytest.mark.parametrize(
    ("options", "providers", "message"),
    [
        ("None", ["CPUExecutionProvider"], "CUDAExecutionProvider did not start"),
        ("options", ["CUDAExecutionProvider"], "fallback to CPU EP has been explicitly disabled"),
    ],
)
def test_the_cpu_never_stands_in_for_another_provider(conform, options, providers, message):
    site = conform.write("site/sitecustomize.py", FALLING_BACK.format(options=options, providers=providers))
    outcome = run(conform, "onnxruntime:cuda", ["cat/known"], PYTHONPATH=str(site.parent))
    assert outcome.status == 3
    assert message in outcome.out + outcome.err
