"""The stock suite finds PyTorch's known defects on the CPU, and blames it for nothing else.

Each is first reproduced without conform, from docs/findings/pytorch.md, so a release that mends
one breaks no test.
"""

import runpy
import subprocess
from fnmatch import fnmatchcase

from conftest import RELEASED_OPERATORS, ROOT, STOCK_OPERATORS
from interpreters import TORCH_PYTHON, WITH_TORCH, needs_torch

pytestmark = needs_torch

# Words of a finding's heading, the cases that must then fail, and how.
DEFECTS = {
    "the shape of g": ("weight_norm/invalid@dtype=f32,fault=full-gain", "accepted_invalid"),
    "the norm to f16": ("weight_norm/known-norm-past-f16@*", "mismatch"),
    "with no slices": ("weight_norm/empty@dtype=f32,v=0x3,*", "crash"),
    "pixel_unshuffle": ("pixel_unshuffle/empty@*", "shape"),
    "different lengths": ("attention/invalid@*fault=more-values-than-keys", "accepted_invalid"),
    "negative scale": ("attention/scale-not-positive@*scale=-0.1,*", "mismatch"),
    "an expanded index": ("scatter_add/whole-rows@dim=0,x=6x64,src=20x32", "mismatch"),
    "layer_norm's backward": ("layer_norm_backward/options@dtype=bf16,*form=weight", "mismatch"),
    "through f32": ("cast/rounded-once@pair=s32-to-bf16", "mismatch"),
}

# As scripts/findings, but PyTorch is imported once. Prints a line for each reproducer.
REPRODUCE = """
import os, signal, sys
exec(sys.argv[1])
for code in sys.argv[2:]:
    if os.fork() == 0:
        try:
            exec(code)
        except (RuntimeError, ValueError):
            print("refused")
        os._exit(0)
    if status := os.wait()[1]:
        print(signal.Signals(os.WTERMSIG(status)).name)
"""

# The cases that docs/findings/ accounts for. Some of these corrupt the heap, so none of them is run.
EXPLAINED = [
    "attention/invalid@*values-than-keys",
    "attention/mask-shapes@*mask=rank-1,*",
    "attention/mask-shapes@*mask=scalar,*",
    "attention/offset-of-a-small-mask",
    "attention_backward/invalid@*values-than-keys",
    "conv_transpose/16-bit-sums",
    "conv_transpose/invalid@*zero-dilation",
    "group_norm_backward/empty",
    "int8_gemm/*k=1,*",
    "int8_gemm/crossed-untiled@size=*x1,*",
    "int8_gemm/crossed-untiled@size=1x*,strided=a-transposed,*",
    "int8_gemm/view-of-*,m=1,*",
    "layer_norm_backward/*16*",
    "pixel_unshuffle/empty",
    "pixel_unshuffle/invalid@*square-overflows",
    "weight_norm/*broadcast*",
    "weight_norm/crossed@dtype=f16,*uniform=300x30000",
    "weight_norm/empty",
    "weight_norm/f16-range",
    "weight_norm/invalid",
    "weight_norm/known-full-gain",
    "weight_norm/known-norm-past-f16",
    "weight_norm/ranks@*v=[],*",
    "weight_norm_backward/invalid@*too-many*",
]


def test_the_stock_suite_finds_each_defect_that_pytorch_has(conform):
    page = runpy.run_path(str(ROOT / "scripts/findings"))["read_page"](ROOT / "docs/findings/pytorch.md")
    findings = [next(each for each in page.findings if words in each.title) for words in DEFECTS]
    command = [TORCH_PYTHON, "-uc", REPRODUCE, page.setup, *(each.code for each in findings)]
    lines = subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines()
    filters = [word for cases, _ in DEFECTS.values() for word in ("--filter", cases)]
    outcome = conform.run("--backend", "torch", "--jobs", 1, "--explain", 0, *filters, env=WITH_TORCH)
    for finding, line, (cases, kind) in zip(findings, lines, DEFECTS.values(), strict=True):
        kinds = {result.get("kind") for result in outcome.results if fnmatchcase(result["case"], cases)}
        assert line == finding.wrong or "PyTorch 2.10." not in outcome.out, finding.title
        assert kind in kinds or line != finding.wrong, finding.title


def test_pytorch_passes_the_rest_of_the_smoke_tier(conform):
    exclusions = [word for pattern in EXPLAINED for word in ("--exclude", pattern)]
    arguments = ["--tier", "smoke", "--exclude-tag", "convention", *exclusions]
    outcome = conform.run("--backend", "torch", "--jobs", 1, *arguments, env=WITH_TORCH)
    assert outcome.status == 0, outcome.out
    passed = {result["op"] for result in outcome.results if result["status"] == "pass"}
    assert passed == {result["op"] for result in outcome.results} >= set(STOCK_OPERATORS) - RELEASED_OPERATORS
