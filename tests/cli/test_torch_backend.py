"""The torch backend, in a real PyTorch. Each start takes seconds, so a test runs several cases."""

import json
import subprocess

import pytest
from interpreters import TORCH_PYTHON, WITH_TORCH, needs_torch

pytestmark = needs_torch

# Stands in for a vendor's module: it replaces some of PyTorch's kernels.
VENDOR = """
    import warnings
    import torch

    library = torch.library.Library("aten", "IMPL")
    made = []

    def pixel_shuffle(x, factor):
        flags = torch.backends.cuda.matmul
        precision = flags.allow_tf32, flags.allow_fp16_reduced_precision_reduction
        warnings.warn(f"on the CPU: {x.stride()} {x.storage_offset()} {precision}")
        return x.clone()

    def pixel_unshuffle(x, factor):
        # Writes only the first time, and hands out the same memory again.
        if not made:
            made.append(x.clone())
        return made[0]

    def softmax(x, dim, half_to_float):
        raise RuntimeError(
            ["CUDA error: an illegal memory access", "'softmax' not implemented for 'Float'", "bad axis"][dim]
        )

    library.impl("pixel_shuffle", pixel_shuffle, "CPU")
    library.impl("pixel_unshuffle", pixel_unshuffle, "CPU")
    library.impl("_softmax", softmax, "CPU")
"""


def run(conform, cases, backend, **env):
    return conform.run(conform.cases(cases), "--backend", backend, "--jobs", 1, env={**WITH_TORCH, **env})


def in_torch(conform, source):
    """What a script prints, as JSON, with the worker's modules at hand."""
    script = f"import json, sys; sys.path.insert(0, {str(conform.build / 'lib/conform/python')!r})\n{source}"
    return json.loads(subprocess.run([TORCH_PYTHON, "-Bc", script], capture_output=True, check=True).stdout)


def test_backends_lists_it_with_its_version(conform):
    lines = conform("backends", env=WITH_TORCH).out.splitlines()
    assert any(line.split()[:2] == ["torch", "available"] and "PyTorch 2." in line for line in lines)


def test_a_vendor_module_and_what_the_adapter_makes_of_its_kernels(conform):
    conform.write("vendor.py", VENDOR)
    cases = """
        - {name: view, op: pixel_shuffle, dtype: bf16, attrs: {factor: 1},
           inputs: {x: {shape: [1, 2, 3], strides: [99, 1, 4], offset: 5}}}
        - {name: reused, op: pixel_unshuffle, dtype: f32, attrs: {factor: 1},
           inputs: {x: {shape: [1, 1, 2], values: [1, 2]}}}
        - {name: error, op: softmax, dtype: f32, matrix: {dim: [2, 1, 0]}, attrs: {dim: $dim},
           inputs: {x: {shape: [2, 2, 2]}}}
    """
    view, reused, invalid, unsupported, failed = run(
        conform, cases, "torch,import=vendor", PYTHONPATH="."
    ).results
    assert (view["status"], view["note"]) == (
        "pass",
        "warning: on the CPU: (99, 1, 4) 5 (False, False); native",
    )
    assert reused["status"] == "fail"
    assert invalid["kind"] == "rejected_valid"
    assert "bad axis" in invalid["message"]
    assert unsupported["status"] == "unsupported"
    assert failed["kind"] == "error"
    assert "vendor.py" in failed["message"]


ATTENTION = """
    - name: attention
      op: attention
      dtype: f32
      matrix: {depth: [8, 4]}
      inputs: {q: {shape: [1, 4, 3, 8]}, k: {shape: [1, 2, 5, 8]}, v: {shape: [1, 2, 5, $depth]}}
"""


def test_a_chosen_attention_kernel_runs_or_declines(conform):
    equal, unequal = run(conform, ATTENTION, "torch,attention=flash").results
    assert (equal["status"], equal["note"]) == ("pass", "native; flash_attention")
    assert unequal["status"] == "unsupported"
    assert "same last dimension" in unequal["note"]


OLD_RELEASE = """
    import torch
    from torch.nn import functional

    real = functional.scaled_dot_product_attention

    def attention(q, k, v, mask=None, *, is_causal=False, scale=None):
        return real(q, k, v, mask, is_causal=is_causal, scale=scale)

    functional.scaled_dot_product_attention = attention
    torch._fused_sdp_choice = lambda *given, scale: 0
    functional.cross_entropy = lambda logits, target, ignore_index, reduction: None
    del functional.rms_norm, torch.compiler.is_compiling, torch._C._dispatch_key_for_device
    torch.__version__ = "2.4.1"
"""


def test_what_an_old_release_lacks_is_worked_around_or_unsupported(conform):
    conform.write("site/sitecustomize.py", OLD_RELEASE)
    cases = """
    - {name: function, op: rms_norm, dtype: f32, inputs: {x: {shape: [2, 8]}}}
    - {name: keyword, op: cross_entropy, dtype: f32,
       inputs: {logits: {shape: [1, 8]}, target: {shape: [1], dtype: s64, values: [3]}}}
    """
    *grouped, function, keyword = run(conform, ATTENTION + cases, "torch", PYTHONPATH="site").results
    assert [each["status"] for each in grouped] == ["pass", "pass"]
    assert grouped[0]["note"].startswith("composition: repeat_interleave")
    for result, lack in ((function, "rms_norm"), (keyword, "label_smoothing")):
        assert result["status"] == "unsupported"
        assert "PyTorch 2.4.1 lacks" in result["message"]
        assert lack in result["message"]


@pytest.mark.parametrize(
    ("backend", "status", "said"),
    [
        ("torch,attention=fast", 2, "math, flash, efficient, cudnn"),
        ("torch:board", 2, "import=MODULE"),
        ("torch:board,import=no_such_module", 3, "no_such_module"),
        ("torch:cuda,device=99", 3, "cannot use cuda:99"),
    ],
)
def test_it_never_falls_back_to_another_device(conform, backend, status, said):
    outcome = run(conform, ATTENTION, backend)
    assert outcome.status == status
    assert said in outcome.err


def test_errors_seen_on_a_gpu_are_sorted(conform):
    verdicts = {
        "expected scalar type Char but found Byte": "UNSUPPORTED",
        "cuDNN Frontend error: detail::finalize(d) failed, and code: CUDNN_STATUS_BAD_PARAM": "INVALID",
        "Native API returns: 20 (UR_RESULT_ERROR_DEVICE_LOST)": "FAILED",
        "cuDNN error: CUDNN_STATUS_EXECUTION_FAILED": "FAILED",
        "Expected mha_graph.execute(handle, variant_pack).is_good() to be true": "FAILED",
    }
    source = f"""
import torch
from conform.worker.torch.devices import finishing
from conform.worker.torch.errors import sort_error
def late_error():
    raise RuntimeError("CUDA error: misaligned address")
torch.cpu.synchronize = late_error
try:
    with finishing(torch.device("cpu")):
        raise RuntimeError("a refusal")
except RuntimeError as error:
    errors = [*map(RuntimeError, {list(verdicts)}), error]
print(json.dumps([sort_error(error)[0].name for error in errors]))
"""
    assert in_torch(conform, source) == [*verdicts.values(), "FAILED"]


def test_operators_that_a_device_leaves_to_its_fallback_are_named(conform):
    """The tensors are on the CPU. Only the dispatcher's tables are a device's."""
    source = """
import torch
from conform.worker.torch.fallbacks import watch_fallbacks
def notes():
    found = []
    with watch_fallbacks("PrivateUse1", found.append):
        torch.softmax(x @ x, 0)
    return found
x = torch.ones(2, 2)
before = notes()
everything, aten = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
everything.fallback(print, "PrivateUse1")
aten.impl("mm", print, "PrivateUse1")
print(json.dumps([before, notes()]))
"""
    before, (note,) = in_torch(conform, source)
    assert before == []
    assert "aten::_softmax" in note
    assert "aten::mm" not in note
    assert "aten::matmul" not in note
