"""Other values, views and sizes show the faults that the given inputs hide."""

import pytest
import torch

import conform
from checking import failure_of, reference, rms_norm, tensors


@pytest.mark.parametrize(
    ("kernel", "function", "name"),
    [
        (lambda x: x.clone(), torch.relu, "both signs"),
        (lambda x: x.exp() / x.exp().sum(-1, keepdim=True), lambda x: x.softmax(-1), "large"),
        (lambda x: (x * x).mean(-1) - x.mean(-1) ** 2, lambda x: x.var(-1, correction=0), "shifted"),
        (lambda x: x.amax(-1).clamp_min(0), lambda x: x.amax(-1), "negative"),
    ],
)
def test_other_values_show_what_the_given_ones_hide(kernel, function, name):
    x = torch.rand(4, 64) - 0.5 * (name == "shifted")
    conform.check(kernel, function, x, vary=False)
    assert failure_of(kernel, function, x).result.tries[name] == "fail"


def test_only_finite_float_elements_of_the_chosen_inputs_vary():
    seen = []

    def kernel(x, mask, scale, ids):
        seen.append((mask.clone(), scale.clone(), ids.clone()))
        return function(x, mask, scale, ids)

    def function(x, mask, scale, ids):
        return (x * scale + mask).softmax(-1)[ids]

    mask, scale, ids = torch.full((5, 5), -torch.inf).triu(1), torch.rand(5), torch.tensor([4, 1])
    conform.check(kernel, function, torch.randn(5, 5), mask, scale, ids, vary=["x", 1])
    assert len({str(each[0]) for each in seen}) > 5
    assert all(
        torch.equal(m.isinf(), mask.isinf()) and torch.equal(s, scale) and torch.equal(i, ids)
        for m, s, i in seen
    )


def test_values_outside_the_references_domain_are_dropped():
    def kernel(x):
        assert (x > 0).all()
        return x.log()

    tries = conform.check(kernel, torch.log, torch.rand(200) + 0.1).tries
    assert (tries["both signs"], tries["both signs, same signs"]) == ("inconclusive", "pass")


def test_views_and_sizes_show_faults():
    def assumes_dense(x, w):
        return rms_norm(torch.as_strided(x, x.shape, (x.shape[1], 1)), w)

    def drops_tail(x, w):
        y = rms_norm(x, w)
        y[:, x.shape[1] // 4 * 4 :] = 0
        return y

    for kernel in (assumes_dense, drops_tail):
        conform.check(kernel, reference, *tensors())
    assert "ignores the strides of x" in failure_of(assumes_dense, reference, *tensors(), views=True).cause
    failure = failure_of(drops_tail, reference, *tensors(), axes={"x": "... n", "w": "n"})
    assert "only='n=1'" in str(failure) and failure.cause == "drops_tail returns all zeros."


def test_an_exception_on_the_given_inputs_is_the_kernels_own():
    def kernel(x, w):
        if not x.is_contiguous():
            raise NotImplementedError("only dense")
        if x.shape[0] == 1:
            raise ZeroDivisionError
        return rms_norm(x, w)

    with pytest.raises(ZeroDivisionError):
        conform.check(kernel, reference, *tensors(rows=1))
    assert failure_of(kernel, reference, *tensors(), axes={"x": "rows _"}).kind == "error"
    assert any(
        "only dense" in each for each in conform.check(kernel, reference, *tensors(), views=True).remarks
    )


def test_a_try_that_loses_the_device_fails_and_is_the_last(monkeypatch):
    calls = []

    def lost(*_, **__):
        raise RuntimeError("status 0x7000")

    def kernel(x, w):
        calls.append(x.is_contiguous())
        if not x.is_contiguous():
            monkeypatch.setattr(torch.cpu, "synchronize", lost)
            raise NotImplementedError("only dense")
        return rms_norm(x, w)

    assert "the device did not work" in str(failure_of(kernel, reference, *tensors(), vary=False, views=True))
    assert calls.index(False) == len(calls) - 1


def test_a_pytorch_that_is_too_old_is_named(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.3.1")
    with pytest.raises(Exception, match=r"needs PyTorch 2\.4 or later, not 2\.3\.1"):
        conform.check(rms_norm, reference, *tensors())
