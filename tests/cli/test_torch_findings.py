"""The stock suite finds PyTorch's known defects on the CPU, and blames it for nothing else.

Each defect has a probe that does not use conform, so a release that mends one breaks no test.
"""

import subprocess
from fnmatch import fnmatchcase
from typing import NamedTuple

from conftest import RELEASED_OPERATORS, STOCK_OPERATORS
from interpreters import TORCH_PYTHON, WITH_TORCH, needs_torch

pytestmark = needs_torch


class Defect(NamedTuple):
    probe: str  # True, or a crash, while PyTorch has it.
    cases: str
    kind: str


DEFECTS = [
    Defect(
        "_weight_norm(ones(2, 2), tensor([[1.0, 2], [3, 4]]), 0)[0, 1] < 1",
        "weight_norm/invalid@dtype=f32,fault=full-gain",
        "accepted_invalid",
    ),
    Defect(
        "not _weight_norm(60000 * ones(1, 1, 2).half(), ones(1, 1, 1).half(), 1).any()",
        "weight_norm/known-norm-past-f16@*",
        "mismatch",
    ),
    Defect("pixel_unshuffle(ones(0, 1, 4, 4), 2).size(1) == 1", "pixel_unshuffle/empty@*", "shape"),
    Defect("_weight_norm(ones(0, 3), ones(0, 1), 0) is None", "weight_norm/empty@dtype=f32,v=0x3,*", "crash"),
    Defect(
        "attention(ones(1, 1, 2, 8), ones(1, 1, 5, 8), ones(1, 1, 7, 8)) is not None",
        "attention/invalid@*fault=more-values-than-keys",
        "accepted_invalid",
    ),
    Defect(
        "attention(*ones(3, 1, 1, 5, 8), is_causal=True, scale=-0.1).isnan().any()",
        "attention/scale-not-positive@*scale=-0.1,*",
        "mismatch",
    ),
    Defect(
        "zeros(6, 64).scatter_add(0, ones(20, 1).long().expand(20, 32), ones(20, 32))[1, 0] == 0",
        "scatter_add/whole-rows@dim=0,x=6x64,src=20x32",
        "mismatch",
    ),
    Defect(
        "tensor(2**24 + 2**16 + 1).int().bfloat16() == 2**24",
        "cast/rounded-once@pair=s32-to-bf16",
        "mismatch",
    ),
]

PROBER = """
import os, sys
from torch import _weight_norm, ones, pixel_unshuffle, tensor, zeros
from torch.nn.functional import scaled_dot_product_attention as attention
for probe in sys.argv[1:]:
    if os.fork() == 0:
        try:
            os._exit(int(bool(eval(probe))))
        except (RuntimeError, ValueError):
            os._exit(0)
    print(os.wait()[1] != 0, flush=True)
"""

# The cases that docs/findings.md accounts for. Some of these corrupt the heap, so none of them is run.
EXPLAINED = [
    "attention/invalid@*values-than-keys",
    "attention/mask-shapes@*mask=rank-1,*",
    "attention/mask-shapes@*mask=scalar,*",
    "attention/offset-of-a-small-mask",
    "attention_backward/invalid@*values-than-keys",
    "conv_transpose/16-bit-sums",
    "conv_transpose/invalid@*zero-dilation",
    "gather/dtypes@dtype=*16,*",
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
    probes = [defect.probe for defect in DEFECTS]
    answers = subprocess.run(
        [TORCH_PYTHON, "-c", PROBER, *probes], capture_output=True, check=True, text=True
    )
    assert "Error" not in answers.stderr
    filters = [word for defect in DEFECTS for word in ("--filter", defect.cases)]
    outcome = conform.run("--backend", "torch", "--jobs", 1, *filters, env=WITH_TORCH)
    for defect, answer in zip(DEFECTS, answers.stdout.split(), strict=True):
        results = [result for result in outcome.results if fnmatchcase(result["case"], defect.cases)]
        assert results, defect
        if answer == "True":
            assert defect.kind in {result.get("kind") for result in results}, defect
    if "PyTorch 2.10." in outcome.out:
        assert set(answers.stdout.split()) == {"True"}


def test_pytorch_passes_the_rest_of_the_smoke_tier(conform):
    exclusions = [word for pattern in EXPLAINED for word in ("--exclude", pattern)]
    arguments = ["--tier", "smoke", "--exclude-tag", "convention", *exclusions]
    outcome = conform.run("--backend", "torch", "--jobs", 1, *arguments, env=WITH_TORCH)
    assert outcome.status == 0, outcome.out
    passed = {result["op"] for result in outcome.results if result["status"] == "pass"}
    assert passed == {result["op"] for result in outcome.results} >= set(STOCK_OPERATORS) - RELEASED_OPERATORS
