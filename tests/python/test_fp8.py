"""conform.check with fp8 and s16 tensors, and with the stock operators that take them."""

import ml_dtypes
import numpy as np
import pytest
import torch

import conform
from checking import failure_of

E4M3 = torch.float8_e4m3fn
FP8 = ["float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu"]


@pytest.mark.parametrize("name", [name for name in FP8 if hasattr(torch, name)])
def test_other_values_are_ones_that_the_dtype_holds(name):
    seen = []

    def widen(x):
        seen.append(x.float())
        return x.float()

    result = conform.check(
        widen, lambda x: x.float(), (torch.rand(8, 64) + 0.5).to(getattr(torch, name)), views=True
    )
    assert result.status == "pass"
    assert all(x.isfinite().all() for x in seen)
    assert max(x.abs().max() for x in seen) >= 128


@pytest.mark.parametrize("name", [name for name in FP8 if hasattr(torch, name)])
def test_a_cast_is_traced_as_pytorch_makes_it(name):
    x = torch.arange(-(2**15), 2**15).short().view(torch.bfloat16)

    def narrow(x):
        return x.to(getattr(torch, name))

    conform.assert_close(narrow(x), narrow, x)
    with pytest.raises(conform.Failure):
        conform.assert_close(narrow(x.float() * 0.9999), narrow, x)


def test_ml_dtypes_arrays_and_s16():
    x = np.linspace(-3, 3, 64).astype(ml_dtypes.float8_e5m2)
    conform.check(lambda x: x.astype(np.float32) * 2, "cast(x * 2, f32)", x)
    conform.check(lambda x, dtype: x.astype(dtype), "cast", x, kwargs={"dtype": np.float32})
    codes = torch.arange(-99, 99, dtype=torch.int16)
    conform.check(lambda x: x.flip(0), lambda x: x.flip(0), codes)
    assert failure_of(lambda x: x.flip(0).abs(), lambda x: x.flip(0), codes).kind == "mismatch"
    with pytest.raises(TypeError, match="x is int4"):
        conform.check(lambda x: x, "x", np.zeros(4, ml_dtypes.int4))


@pytest.mark.parametrize(
    "shapes", [((), ()), ((16, 1), (1, 256)), ((16, 2), (2, 2))], ids=["tensor", "row", "block"]
)
def test_scaled_mm_is_traced(shapes):
    a, b = torch.randn(16, 256).to(E4M3), torch.randn(256, 256).to(E4M3).T
    inputs = a, b, *(torch.rand(shape) + 0.5 for shape in shapes), torch.randn(256).bfloat16()

    def reference(a, b, sa, sb, bias):
        return torch._scaled_mm(a, b, sa, sb, bias, out_dtype=torch.bfloat16)

    def scaled(x, scale):
        for axis, count in enumerate(scale.shape):
            scale = scale.repeat_interleave(x.shape[axis] // count, axis)
        return x.float() * scale

    def kernel(a, b, sa, sb, bias):
        return (scaled(a, sa) @ scaled(b, sb) + bias).bfloat16()

    conform.check(kernel, reference, *inputs)
    assert (
        failure_of(lambda a, b, sa, sb, bias: kernel(a, b, sa * 1.05, sb, bias), reference, *inputs).kind
        == "mismatch"
    )


def quantize(x, dtype, block, largest=448):
    scale = x.abs().amax(-1, keepdim=True) / largest
    return (x / scale).clamp(-448, 448).to(dtype), scale


def test_stock_operators_that_follow_the_kernels_choices():
    x = torch.randn(4, 64)
    conform.check(lambda x, k: tuple(x.topk(k)), "topk", x, kwargs={"k": 5})
    assert (
        failure_of(lambda x, k: tuple(x.topk(k, largest=False)), "topk", x, kwargs={"k": 5}).kind
        == "mismatch"
    )
    kwargs = {"dtype": E4M3, "block": [1, -1]}
    conform.check(quantize, "quantize", x, kwargs=kwargs)
    assert (
        failure_of(lambda x, **given: quantize(x, **given, largest=240), "quantize", x, kwargs=kwargs).kind
        == "mismatch"
    )


def test_paged_attention_with_an_fp8_cache():
    def attend(q, k, v, table, lengths):
        rows = []
        for query, pages, length in zip(q, table, lengths, strict=True):
            keys, values = (cache.float()[pages].flatten(0, 1)[:length].transpose(0, 1) for cache in (k, v))
            rows.append(((query.float()[:, None] @ keys.mT / 4).softmax(-1) @ values)[:, 0])
        return torch.stack(rows).half()

    inputs = torch.randn(2, 2, 16).half(), *torch.randn(2, 4, 8, 2, 16).to(E4M3)
    inputs += torch.tensor([[3, 0], [1, 2]]), torch.tensor([11, 5])
    conform.check(attend, "paged_attention", *inputs)
    assert (
        failure_of(lambda *given: attend(*given[:4], given[4] - 1), "paged_attention", *inputs).kind
        == "mismatch"
    )


def cache_write(k, v, k_cache, v_cache, slots):
    for new, cache in ((k, k_cache), (v, v_cache)):
        cache.view(torch.uint8).flatten(0, 1)[slots] = new.view(torch.uint8)


def swaps_caches(k, v, k_cache, v_cache, slots):
    cache_write(v, k, k_cache, v_cache, slots)


def test_an_update_is_checked_and_a_saved_failure_has_safetensors(command, tmp_path):
    inputs = *torch.randn(2, 3, 2, 8).to(E4M3), *torch.randn(2, 2, 4, 2, 8).to(E4M3), torch.tensor([5, 0, 2])
    conform.check(cache_write, "cache_write", *inputs)
    failure_of(swaps_caches, "cache_write", *inputs).save(tmp_path / "case.yaml")
    assert (tmp_path / "case.k_cache.safetensors").exists()
    done = command("run", "case.yaml", "--backend", "python:case_backend.py", "--jobs", 1)
    assert "of 128 elements of output 0 are wrong" in done.stdout, done.stdout + done.stderr
