"""conform.check_model on custom kernels, and the references that users give for them."""

import numpy as np
import pytest
import torch
from small_models import Function, Norm, around, decoder, failure_of, faulty, gate, gate_in_place, silu
from torch import nn
from torch.nn import functional

import conform

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


WORKSPACE = torch.zeros(5, 32)


def gate_in_workspace(x):
    np.from_dlpack(WORKSPACE)[...] += x.numpy()
    return WORKSPACE


@torch.library.custom_op("test_models::gate", mutates_args=())
def gate_operator(x: torch.Tensor, slope: float = 1.0) -> torch.Tensor:
    return gate(x, slope)


class Gate(torch.autograd.Function):
    @staticmethod
    def forward(_, x, slope):
        return gate(x, slope)


@pytest.mark.parametrize(
    "kernel",
    [
        gate,
        gate_in_place,
        gate_in_workspace,
        gate_operator,
        lambda x: x.gather(1, torch.from_numpy(x.numpy().argsort(1))),
        lambda x: torch.from_numpy(np.tanh(x.numpy())),
        lambda x: torch.from_dlpack(np.tanh(x.numpy())),
        lambda x: functional.dropout(x, training=True),
        lambda x: torch.fft.fft(x).real,
    ],
)
def test_what_cannot_be_checked_is_listed(kernel):
    with pytest.warns(UserWarning, match="not checked"):
        result = conform.check_model(*around(kernel))
    assert {call["layer"] for call in result.not_checked} == {"1"}
    assert [each.status for each in result.layers.values()] == ["unsupported", "pass", "unsupported", "pass"]
    assert "not checked" in result.tree()


@pytest.mark.parametrize(
    ("kernel", "key", "reference"),
    [
        (gate, gate, silu),
        (gate, gate, "x * sigmoid(x)"),
        (gate_operator, gate_operator, silu),
        (gate_operator, torch.ops.test_models.gate, silu),
        (Gate.apply, Gate, silu),
        (gate, Function, lambda _, x: silu(x)),
        (gate, "[1]", nn.SiLU()),
    ],
)
def test_a_custom_kernel_is_judged_by_its_reference(kernel, key, reference):
    assert not conform.check_model(*around(lambda x: kernel(x, 1.0)), references={key: reference}).not_checked
    assert failure_of(*around(lambda x: kernel(x, 1.001)), references={key: reference}).layer == "1"
    assert gate(torch.ones(1)).item() == pytest.approx(0.7310586)


def test_a_layers_reference_runs_on_its_parameters_and_finds_the_cause():
    class FusedNorm(Norm):
        def forward(self, x):
            y = torch.empty_like(x)
            y[..., : self.written] = functional.rms_norm(x, [32], self.weight, self.eps)[..., : self.written]
            return y

    model, ids = decoder()
    norm = model[2].norm = FusedNorm()
    options = {"references": {FusedNorm: Norm.forward}}
    norm.eps, norm.written = 1e-6, 32
    assert len(conform.check_model(model, ids, **options).layers["2.norm"].calls) == 1
    norm.eps = 1e-5
    failure = failure_of(model, ids, **options)
    assert failure.layer == "2.norm"
    assert "instead of 1e-06" in failure.cause
    norm.eps, norm.written = 1e-6, 30
    assert failure_of(model, ids, fail_fast=True, **options).kind == "unwritten"


def test_a_reference_leaves_the_models_cache_alone():
    class Cache:
        def __init__(self):
            self.keys = torch.randn(2, 4)

    def attend(x, cache):
        cache.keys = torch.cat([cache.keys, x])
        return x @ cache.keys.T

    cache = Cache()
    with pytest.warns(UserWarning, match=r"not checked: it stored a tensor of shape \[5, 4\]"):
        conform.check_model(Function(attend), torch.randn(3, 4), cache, references={"": Function.forward})
    assert len(cache.keys) == 5


def test_a_reference_leaves_its_layer_alone_and_keeps_its_hooks():
    class Remembering(nn.Linear):
        def forward(self, x):
            self.seen.append(x)
            return super().forward(x)

    layer = nn.utils.parametrizations.weight_norm(Remembering(4, 4))
    layer.seen = []
    layer.register_forward_hook(lambda _, __, y: 2 * y)
    conform.check_model(layer, torch.randn(3, 4), references={Remembering: Remembering.forward})
    assert len(layer.seen) == 1


@pytest.mark.parametrize(("key", "reference"), [("1", nn.SiLU()), (gate, silu)])
def test_references_hold_inside_a_layers_reference(key, reference):
    references = {"": nn.Sequential.forward, key: reference}
    conform.check_model(*around(gate), references=references)
    assert failure_of(*around(lambda x: gate(x, 1.1)), references=references, fail_fast=True).layer == ""


@pytest.mark.parametrize("kernel", [lambda _, x: x, lambda op, x: op(x).half()])
def test_a_kernel_does_not_shape_its_own_reference(kernel):
    model, x = around(torch.sin)
    with faulty(model, "1", "sin", kernel):
        assert failure_of(model, x).layer == "1"
    with pytest.warns(UserWarning, match="took PyTorch's results"):
        conform.check_model(*around(lambda x: x[x > 0]))
