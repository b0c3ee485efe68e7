"""`onednn` on the real library, and `cublaslt` on a model of it."""

from pathlib import Path

import pytest

NOT_ASKED = "the adapter cannot pass this call to the library"
FORMS = [
    "matmul/view-of-b",
    "matmul/invalid*",
    "matmul/broadcast-batches",
    "matmul/grouped-batches",
    "matmul/vectors",
]
EPILOGUES = """
- name: epilogues
  op: int8_gemm
  matrix:
    a: [[8, 32], [2, 3, 5, 32]]
    ld: [null, 12]
    epilogue:
      - {label: bias, out: s32, bias: {shape: [8], dtype: s32, fill: {uniform: [-999, 999]}}, scale: null}
      - {label: scale, out: s8, bias: null, scale: {shape: [], dtype: f32, values: [0.002]}}
      - {label: scales, out: f32, bias: null, scale: {shape: [8], dtype: f32}}
  inputs:
    a: {shape: $a, dtype: s8, fill: {uniform: [-60, 60]}}
    b: {shape: [8, 32], dtype: s8, fill: {uniform: [-60, 60]}}
    bias: $bias
    scale: $scale
  attrs: {out_dtype: $out, out_ld: $ld}
"""
SCALES = """
- name: scales
  op: scaled_mm
  rounding: as_written
  matrix:
    scales:
      - {label: tensor, m: 8, n: 16, ba: [-1, -1], sa: [1, 1], bb: [-1, -1], sb: [1, 1], va: null, vb: null}
      - {label: rows, m: 8, n: 16, ba: [1, -1], sa: [8, 1], bb: [1, -1], sb: [16, 1], va: null, vb: null}
      - {label: groups, m: 8, n: 16, ba: [1, 128], sa: [8, 2], bb: [1, 128], sb: [16, 2],
         va: [1, 8], vb: [1, 16]}
      - {label: tiles, m: 8, n: 144, ba: [1, 128], sa: [8, 2], bb: [128, 128], sb: [2, 2],
         va: [1, 8], vb: [4, 1]}
      - {label: tiles-of-a, m: 144, n: 16, ba: [128, 128], sa: [2, 2], bb: [1, 128], sb: [16, 2],
         va: [4, 1], vb: [1, 16]}
    epilogue:
      - {label: none, out: f32, bias: null, global: null}
      - {label: both, out: bf16, bias: {shape: [$n], dtype: bf16}, global: {shape: [], dtype: f32}}
  inputs:
    a: {shape: [$m, 256], dtype: f8e4m3}
    b: {shape: [$n, 256], dtype: f8e5m2}
    a_scale: {shape: $sa, dtype: f32, strides: $va, fill: {uniform: [0.25, 2]}}
    b_scale: {shape: $sb, dtype: f32, strides: $vb, fill: {uniform: [0.25, 2]}}
    bias: $bias
    global_scale: $global
  attrs: {a_block: $ba, b_block: $bb, out_dtype: $out}
"""
EQUAL_PRODUCTS = """
- name: equal
  op: scaled_mm
  inputs:
    a: &operand {shape: [16, 4096], dtype: f8e4m3, fill: {constant: 1.875}}
    b: *operand
    a_scale: &one {shape: [1, 1], dtype: f32, values: [1]}
    b_scale: *one
  attrs: {out_dtype: f32}
"""


def built(conform, path):
    if not (conform.build / path).exists():
        pytest.skip(f"{path} was not built, since its library was not found")
    return conform.build / path


@pytest.fixture
def onednn(conform):
    built(conform, "lib/conform/backends/onednn.so")
    return "onednn"


@pytest.fixture
def model(conform):
    return str(built(conform, "tests/cli/model_cublaslt.so"))


@pytest.fixture(params=["onednn", "model"])
def adapter(request):
    return request.getfixturevalue(request.param)


def run_stock(conform, backend, *filters):
    return conform.run("--backend", backend, *(word for glob in filters for word in ("--filter", glob)))


def passed(outcome):
    return [result for result in outcome.results if result["status"] == "pass"]


def test_stock_suite_finds_saturation_at_avx2(conform, onednn):
    if " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this processor has no AVX2")
    outcome = conform.run("--backend", f"{onednn},isa=avx2", "--tier", "smoke", "--filter", "int8_gemm/*")
    assert outcome.status == 1
    assert outcome.report["backends"][0]["device"] == "CPU with avx2"
    saturated = [r for r in outcome.results if r["case"].startswith("int8_gemm/extremes@ta=u8,tb=s8")]
    assert "mismatch" in {result.get("kind") for result in saturated}
    worst = outcome.result("int8_gemm/known-pairs")["discrepancies"][0]["worst"]
    assert (64770, 32767) in [(element["expected"], element["actual"]) for element in worst]


def test_matmul_in_every_form(conform, adapter):
    outcome = run_stock(conform, adapter, *FORMS)
    assert outcome.status == 0, outcome.out
    assert sum("refusal" in result["checks"] for result in passed(outcome)) > 10
    assert any("grouped" in result["case"] for result in passed(outcome))


def test_int8_epilogues(conform, adapter):
    outcome = conform.run(conform.cases(EPILOGUES), "--backend", adapter)
    assert passed(outcome) == outcome.results


def test_layouts_on_the_model(conform, model):
    cases = conform.cases(
        """
        - name: layouts
          op: int8_gemm
          dtype: s8
          matrix: {a: &layouts [row, col, col32], b: *layouts, out: *layouts}
          inputs: {a: {shape: [5, 40], layout: $a}, b: {shape: [35, 40], layout: $b}}
          attrs: {out_layout: $out}
        """
    )
    assert len(passed(conform.run(cases, "--backend", model))) == 27
    outcome = run_stock(conform, model, "pack/*", "unpack/*", "reorder/*")
    assert outcome.status == 0, outcome.out
    assert {result["op"] for result in passed(outcome)} == {"pack", "unpack", "reorder", "graph"}


def test_gemm_on_the_model(conform, model):
    outcome = run_stock(
        conform, model, "gemm/transposes@dtype=f32*", "gemm/batched@dtype=f32*", "gemm/invalid"
    )
    assert outcome.status == 0, outcome.out
    assert len(passed(outcome)) >= 15


def test_each_form_of_scales_on_the_model(conform, model):
    assert len(passed(conform.run(conform.cases(SCALES), "--backend", model))) == 10


def test_scales_are_not_copied_into_the_order_of_the_library(conform, model):
    outcome = conform.run(conform.cases(SCALES.replace("strides: $vb, ", "")), "--backend", model)
    assert {result["case"].partition("=")[2].split(",")[0] for result in passed(outcome)} == {
        "tensor",
        "rows",
    }
    assert outcome.result("scales@scales=tiles,epilogue=none")["message"].endswith("strides 4 and 1")


def test_scales_without_a_kernel_are_unsupported_not_refused(conform, model):
    (result,) = run_stock(conform, model, "scaled_mm/square@dtype=f8e4m3,*scales=tokens").results
    assert result["status"] == "unsupported"
    assert "Unsupported combination" in result["message"]


def test_only_fast_accumulation_fails_the_stock_sums(conform, model):
    sums = "scaled_mm/accumulation@k=4096*"
    default = run_stock(conform, model, sums)
    assert passed(default) == default.results
    fast = run_stock(conform, f"{model},fast_accumulation=true", sums)
    causes = {result["cause_id"] for result in fast.results if result["status"] == "fail"}
    assert causes == {"scaled_mm/fast_accumulation"}


def test_the_model_of_fast_accumulation_gives_the_sum_of_an_h100(conform, model):
    (result,) = conform.run(
        conform.cases(EQUAL_PRODUCTS), "--backend", f"{model},fast_accumulation=true"
    ).results
    worst = result["discrepancies"][0]["worst"][0]
    assert (worst["expected"], worst["actual"]) == (14400, 13473)


def test_types_without_a_kernel_are_unsupported_not_refused(conform, model):
    cases = conform.cases(
        """
        - name: mixed
          op: int8_gemm
          inputs: {a: {shape: [4, 16], dtype: u8}, b: {shape: [8, 16], dtype: s8}}
        """
    )
    (result,) = conform.run(cases, "--backend", model).results
    assert result["status"] == "unsupported"
    assert "types mismatch" in result["message"]


def test_only_the_library_refuses(conform, adapter):
    cases = conform.cases(
        """
        - name: a
          op: matmul
          dtype: f32
          matrix: {fault: [{label: k, b: [2, 5, 4], rule: numpy}, {label: batch, b: [3, 4, 4], rule: numpy},
                           {label: rule, b: [1, 4, 4], rule: none}, {label: rank, b: [], rule: numpy}]}
          inputs: {a: {shape: [2, 4, 4]}, b: {shape: $b}}
          attrs: {broadcast: $rule}
          expect: {error: true}
        """
    )
    results = conform.run(cases, "--backend", adapter).results
    assert [result["status"] for result in results] == ["pass", "pass", "unsupported", "unsupported"]
    assert all(result["message"].startswith(NOT_ASKED) for result in results[2:4])


@pytest.mark.parametrize(
    ("backend", "options", "status", "words"),
    [
        ("onednn", "isa=avx3", 2, "must be one of sse41, avx, avx2"),
        ("cublaslt", "device=one", 2, "must be a number"),
        ("cublaslt", "reduction=narrow", 2, "must be wide or any"),
        ("cublaslt", "fast_accumulation=yes", 2, "must be true or false"),
        ("cublaslt", "device=999", 3, "GPU 999 cannot be used"),
    ],
)
def test_bad_option(conform, backend, options, status, words):
    built(conform, f"lib/conform/backends/{backend}.so")
    outcome = conform.run(conform.cases(EPILOGUES), "--backend", f"{backend},{options}")
    assert outcome.status == status
    assert words in outcome.err
