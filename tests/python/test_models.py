"""conform.check_model."""

import gc
import json
import pickle
import warnings
import weakref
from contextlib import suppress

import numpy as np
import pytest
import torch
from small_models import Function, around, decoder, failure_of, faulty, gate, gate_in_place, silu
from torch import nn
from torch.nn import functional

import conform
from checking import needs_cuda
from conform.models import ledger

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_right_model_passes_with_every_layer_judged(device, dtype):
    model, ids = decoder(device, dtype)
    before = {name: dict(vars(module)) for name, module in model.named_modules()}
    result = conform.check_model(model, ids)
    assert list(result.layers) == list(before)
    assert {"scaled_dot_product_attention", "silu", "add"} <= {c["op"] for c in result.layers["1"].calls}
    assert 0 < result.layers[""].share == max(each.share for each in result.layers.values()) <= 1
    assert not result.not_checked
    assert "\n    qkv " in str(result)
    assert {name: vars(module) for name, module in model.named_modules()} == before


@pytest.mark.parametrize(
    ("layer", "op", "kernel", "kind"),
    [
        ("0", "embedding", lambda op, w, ids: op(w, ids % 32), "mismatch"),
        ("1.norm", "mean", lambda _, x, *a: x.sum(*a) / 31, "mismatch"),
        ("2.qkv", "linear", lambda op, x, w, b: op(x.half().float(), w, b), "mismatch"),
        ("1", "scaled_dot_product_attention", lambda op, q, k, v, *_: op(q, k, v), "mismatch"),
        ("2", "add", lambda op, a, b: op(a, b[:1]), "mismatch"),
        ("1", "silu", lambda _, x: functional.silu(x, inplace=True), "input_modified"),
        ("1", "repeat_interleave", lambda _, x, *a: x.repeat(1, 2, 1, 1), "mismatch"),
    ],
)
def test_the_wrong_layer_is_named_and_no_later_one(device, layer, op, kernel, kind):
    model, ids = decoder(device)
    with faulty(model, layer, op, kernel):
        failure = failure_of(model, ids)
    assert (failure.layer, failure.kind, failure.result.record["op"]) == (layer, kind, op)
    assert {call["layer"] for call in failure.result.calls if call["status"] == "fail"} == {layer}
    assert str(failure).startswith(f"The first wrong layer is {layer}.\n")
    assert failure.result.layers[""].status == "fail"
    assert pickle.loads(pickle.dumps(failure)).layer == layer


def test_a_wrong_shape_is_reported_in_place_of_the_error_that_it_causes():
    model, ids = decoder()
    with faulty(model, "1.qkv", "linear", lambda op, *a: op(*a)[..., :-1]):
        failure = failure_of(model, ids)
    assert (failure.layer, failure.kind) == ("1.qkv", "shape")
    assert isinstance(failure.__cause__, RuntimeError)
    with pytest.raises(IndexError):
        conform.check_model(model, ids + 50)


def test_fail_fast_and_the_files(tmp_path, command):
    model, ids = decoder()
    with faulty(model, "1.out", "linear", lambda op, x, w, _: op(x, w)):
        failure = failure_of(model, ids, fail_fast=True, json=tmp_path / "r.json", html=tmp_path / "r.html")
    assert "bias" in failure.cause
    run = json.loads((tmp_path / "r.json").read_text())
    assert (run["results"][-1]["layer"], run["results"][-1]["status"]) == ("1.out", "fail")
    assert "1.out/linear" in (tmp_path / "r.html").read_text()
    assert command("report", "r.json").returncode == 1
    failure.save(tmp_path / "case.yaml")
    assert command("run", "case.yaml", "--backend", "python:case_backend.py").returncode == 0


def test_a_report_replaces_no_input_has_one_writer_and_does_not_stay_green(tmp_path, command):
    model, x, report = nn.Sequential(nn.Tanh()), torch.ones(4), tmp_path / "r.json"
    (tmp_path / "own.yaml").write_text("version: 1")
    with pytest.raises(ValueError, match="may be an input"):
        conform.check_model(model, x, tolerance=tmp_path / "own.yaml", html=tmp_path / "own.yaml")
    rivals = []
    with model.register_forward_hook(lambda *_: rivals.append(command("report", "x", "--json", report))):
        conform.check_model(model, x, json=report)
    assert "another run is writing" in rivals[0].stderr
    with pytest.raises(TypeError):
        conform.check_model(model, x, x, json=report)
    assert not json.loads(report.read_text())["verdict"]["holds"]


@pytest.mark.parametrize("trains", [False, True])
def test_convolutions_and_running_statistics(device, trains):
    layers = nn.Conv2d(8, 16, 3), nn.BatchNorm2d(16), nn.ReLU(inplace=True), nn.MaxPool2d(2), nn.Flatten()
    model, x = nn.Sequential(*layers).to(device).train(trains), torch.randn(2, 8, 9, 9, device=device)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*allow_tf32 allows")
        assert list(conform.check_model(model, x).layers) == ["", "0", "1", "2", "3"]
    assert model[1].num_batches_tracked == trains
    with faulty(model, "1", "batch_norm", lambda op, *a: op(*a[:6], 0.5, 1e-5 if trains else 0.1, a[8])):
        assert failure_of(model, x).layer == "1"


@needs_cuda
def test_only_the_precision_that_was_allowed_at_the_start_passes(monkeypatch):
    model, x = nn.Sequential(nn.Linear(256, 256)).cuda(), torch.randn(256, 256, device="cuda")
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_tf32", True)
    with pytest.warns(UserWarning, match="0/linear: it multiplies matrices in TF32"):
        conform.check_model(model, x)
    with faulty(model, "0", "linear", lambda op, *a: op(*a) * 1.0001):
        assert failure_of(model, x).layer == "0"
    torch.backends.cuda.matmul.allow_tf32 = False
    model.register_forward_pre_hook(lambda *_: setattr(torch.backends.cuda.matmul, "allow_tf32", True))
    assert "TF32" in failure_of(model, x).cause


@pytest.mark.parametrize("options", [{}, {"norm_first": True, "activation": "gelu"}])
def test_fast_paths_stay_on(options):
    layer = nn.TransformerEncoderLayer(16, 2, 16, batch_first=True, **options).eval()
    x, padding = torch.randn(2, 3, 16), torch.eye(2, 3).bool()
    for model, inputs, op in (
        (layer, (x, None, padding), "_transformer_encoder_layer_fwd"),
        (layer.self_attn, (x, x, x, padding), "_native_multi_head_attention"),
    ):
        assert conform.check_model(model, *inputs).calls[-1]["op"] == op
    with faulty(model, "", op, lambda op, *a: op(*a[:9])):
        assert failure_of(model, *inputs).layer == ""


def test_a_query_that_sees_no_key_may_give_any_number(device):
    model = Function(functional.scaled_dot_product_attention)
    inputs = (
        *torch.randn(3, 1, 2, 8, 16, device=device).half(),
        torch.ones(8, 8, device=device).bool().tril(-1),
    )

    def filling(row, value):
        index = torch.tensor([row], device=device)
        return faulty(model, "", model.function.__name__, lambda op, *a: op(*a).index_fill(2, index, value))

    with filling(0, 3):
        assert conform.check_model(model, *inputs).status == "pass"
    for wrong in (filling(0, torch.nan), filling(1, 3)):
        with wrong:
            assert failure_of(model, *inputs).kind == "mismatch"


def test_grouped_products():
    a, b = torch.randn(6, 16).bfloat16(), torch.randn(3, 8, 16).bfloat16().mT
    model, offsets = Function(torch._grouped_mm), torch.tensor([2, 2, 6], dtype=torch.int32)
    conform.check_model(model, a, b, offsets)
    with faulty(model, "", "_grouped_mm", lambda op, a, b, ends: op(a, b, ends.clamp(min=3))):
        assert failure_of(model, a, b, offsets).layer == ""


def test_ties_may_be_ordered_either_way():
    model, x = Function(lambda x: x.topk(3, sorted=False)), torch.tensor([[1.0, 2, 2, 2, 2, 3]])

    def choosing(*indices):
        return faulty(model, "", "topk", lambda *_: (x[:, list(indices)], torch.tensor([indices])))

    with choosing(4, 5, 2):
        assert conform.check_model(model, x).status == "pass"
    for wrong in ((5, 1, 0), (5, 1, 1)):
        with choosing(*wrong):
            assert failure_of(model, x).layer == ""


class Tagged(torch.Tensor):
    pass


@pytest.mark.parametrize(
    "function",
    [
        lambda x: torch.einsum("ij,kj", x, x.float()),
        lambda x: torch.add(x, x, out=x.new_empty(0)),
        lambda x: x.as_subclass(Tagged).sin(),
    ],
)
def test_the_model_computes_what_it_does_without_conform(device, function):
    (model, x), outputs = around(function), []
    model.to(device).register_forward_hook(lambda _, __, y: outputs.append(y))
    with torch.autocast(device, torch.bfloat16):
        conform.check_model(model, x.to(device))
        assert model[0](x.to(device)).requires_grad
        with torch.no_grad():
            model(x.to(device))
    torch.testing.assert_close(*outputs, rtol=0, atol=0)
    assert model[0].weight.untyped_storage().resizable()


def test_compiled_code_runs_compiled():
    def miscompile(graph, _):
        return lambda *inputs: [each * 1.001 for each in graph(*inputs)]

    model, ids = decoder()
    model[1].norm = torch.compile(model[1].norm, backend="eager")
    assert len(conform.check_model(model, ids).layers["1.norm"].calls) == 1
    model[2].out = torch.compile(model[2].out, backend=miscompile)
    assert failure_of(model, ids).layer == "2.out"
    unseen = torch.compile(silu, backend=lambda *_: torch.ones(3).cos().any() and (lambda x: [gate(x)]))
    with pytest.warns(UserWarning, match="1/custom kernel: not checked"):
        assert len(conform.check_model(*around(unseen)).calls) == 3


def test_a_check_that_could_not_have_failed_does_not_pass():
    with pytest.raises(conform.Inconclusive, match="No call of Function could be checked"):
        conform.check_model(Function(gate), torch.ones(3))
    model, x = around(lambda x: (x * 0).reciprocal() * 0)
    with pytest.raises(
        conform.Inconclusive, match="first call to give NaN or infinity was 1/recip"
    ) as caught:
        conform.check_model(model, x)
    assert caught.value.layer == "1"
    with pytest.warns(UserWarning, match="inconclusive: its output is all NaN"):
        conform.check_model(model, x, allow_inconclusive=True)
    model, x = around(lambda x: (x / 0).long().clamp(0, 1).float())
    with pytest.warns(UserWarning, match="1/to: inconclusive"):
        conform.check_model(model, x)
    with pytest.raises(conform.Inconclusive, match="The first inconclusive layer is 1"):
        conform.check_model(model, x, references={Function: Function.forward})
    with pytest.raises(conform.Inconclusive, match="no formula"):
        conform.check_model(Function(torch.gcd), torch.tensor([4]), torch.tensor([6]))


def test_no_earlier_layers_tensors_are_kept():
    made, alive = [], []

    def step(x):
        gc.collect(0)
        alive.append(sum(each() is not None for each in made))
        made.append(weakref.ref((y := x.tanh()).untyped_storage()))
        return y

    conform.check_model(nn.Sequential(*(Function(step) for _ in range(6))), torch.randn(100))
    assert alive == [0, 1, 1, 1, 1, 1]


def test_progress(capsys, monkeypatch):
    monkeypatch.setattr(ledger, "SECONDS_BETWEEN_LOG_LINES", 0)
    conform.check_model(*around(silu), progress=False)
    assert not capsys.readouterr().err
    conform.check_model(*around(silu))
    assert "3 calls, layer 4 of 4: 2\n" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"references": {"nrom": silu}}, ValueError, "'nrom', which matches none"),
        ({"references": {np.tanh: silu}}, TypeError, "but a key is a layer's name"),
        ({"references": {gate: torch.ones(1)}}, TypeError, "reference for gate is a Tensor"),
        ({"references": {"1": lambda x: x}}, TypeError, "must take the module and then"),
        ({"references": {gate: lambda x: x + torch.rand(1)}}, conform.UnsupportedReference, "is random"),
        (
            {"references": {gate: silu, gate_in_place: silu}},
            UserWarning,
            "gate_in_place, which the model never",
        ),
        ({"html": "no/such/folder.html"}, ValueError, "in a folder that exists"),
        ({"tolerance": "no-such-file.yaml"}, ValueError, "no-such-file.yaml"),
    ],
)
def test_bad_options(options, error, text):
    def with_fallback(x):
        with suppress(Exception):
            return gate(x)
        return silu(x)

    with pytest.raises(error, match=text):
        conform.check_model(*around(with_fallback), **options)
