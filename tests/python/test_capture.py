"""conform.capture. The model's own answers show that each case means what the model called."""

import json
import re
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.nn import functional

import conform
from conform import ops
from conform.capturing.formats import printable

pytestmark = pytest.mark.filterwarnings("ignore:.*lacks some calls")


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(32))

    def forward(self, x):
        wide = x.float()
        return self.weight * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + 1e-3)).to(x.dtype)


def swiglu(both):
    return functional.silu(both[..., :24]) * both[..., 24:]


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = Norm()
        self.qkv = nn.Linear(32, 64)
        self.up = nn.Linear(32, 48, bias=False)
        self.down = nn.Linear(24, 32, bias=False)

    def forward(self, x):
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (8, 8)).transpose(1, 2).split([4, 2, 2], 1)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        return x + self.down(swiglu(self.up(mixed.transpose(1, 2).flatten(2))))


def language_model(layers=3, vocabulary=50):
    return nn.Sequential(nn.Embedding(vocabulary, 32), *(Block() for _ in range(layers))).bfloat16()


def tokens():
    return torch.arange(10).reshape(2, 5)


def case(captured, part):
    (text,) = (each for each in captured.path.read_text().split("\n  - name: ") if part in each)
    return text


def operators(captured):
    return {name.split("/")[1] for name in captured.cases}


def own_operators(captured):
    return {name.rpartition("_")[0] for name in captured.operators}


@pytest.fixture
def statuses(command, tmp_path, device):
    """Of each case, on `torch` or else on the backend that has the file's own operators."""

    def run(captured, *options):
        own = ["--backend", f"python:{captured.path.with_suffix('')}_backend.py"] * bool(captured.operators)
        done = command(
            "run", captured.path, "--backend", f"torch:{device}", *own, *options, "-j", 1, "--json", "r.json"
        )
        assert done.returncode == 0, done.stdout + done.stderr
        results = json.loads((tmp_path / "r.json").read_text())["results"]
        return {each["case"]: each["status"] for each in results if each["status"] != "unsupported"}

    return run


def test_a_call_that_every_layer_makes_is_one_case(tmp_path):
    captured = conform.capture(language_model(), tokens(), output=tmp_path)
    attention = case(captured, "op: attention")
    assert "aten.scaled_dot_product_attention, 3 calls in *" in attention
    assert "k: {shape: [2, 2, 5, 8], strides: [320, 8, 64, 1], offset: 32}" in attention
    assert "attrs: {causal: top_left}" in attention
    assert "3 calls in *.qkv" in case(captured, "/matmul+add/2x5x32-64x32-64-")
    assert (own_operators(captured), captured.skipped) == ({"aten_pow", "aten_rsqrt"}, [])
    assert sorted(each.name for each in tmp_path.iterdir()) == ["Sequential.yaml", "Sequential_backend.py"]
    assert not operators(captured) & {"permute", "reshape", "split", "expand"}


def test_ids_depend_on_neither_depth_nor_values_nor_device(tmp_path):
    model = language_model()
    first = conform.capture(model, tokens(), output=tmp_path, values=True)
    assert torch.equal(first.returned, model(tokens()))
    assert conform.capture(language_model(1), tokens(), output=tmp_path).cases == first.cases
    assert not (tmp_path / "Sequential.values").exists()
    with torch.device("meta"):
        huge = conform.capture(language_model(vocabulary=1 << 29), tokens(), output=tmp_path)
    assert huge.cases[0].startswith("Sequential/embedding/2x5-536870912x32-")
    assert {each for each in first.cases if "/embedding/" not in each} <= set(huge.cases)


def every_rule(x, image, index):
    heads, w, kernel = x.view(2, 2, 3, 8), x[0], image[:, :, :3, :3]
    channels, keep = x[0, 0, :4], x[0, :3, :3] > -1
    pooled = image.to(memory_format=torch.channels_last)
    return [
        *(functional.linear(x, w, w[:, 0]), x @ x.mT, w @ w[0], torch.addmm(w[0], w.T, w), w[0].dot(w[1])),
        torch.einsum("bij,bkj->bik", x, x),
        functional.scaled_dot_product_attention(heads, heads, heads, keep.fill_diagonal_(True), scale=2.0),
        functional.scaled_dot_product_attention(heads, heads[:, :1], heads[:, 1:], w[:3, :3]),
        functional.conv2d(pooled, kernel, None, (2, 1), 1, 2),
        functional.conv1d(x, w[:, :4].reshape(6, 2, 2), w[:, 0], groups=3),
        functional.conv_transpose2d(image, kernel.transpose(0, 1), None, 2, 1, 1),
        functional.max_pool2d(pooled, 3, 2, 1, ceil_mode=True),
        functional.avg_pool1d(x, 3, 2, 1, count_include_pad=False),
        *(functional.adaptive_avg_pool2d(image, size) for size in (1, (2, 3))),
        *(functional.pixel_shuffle(image, 2), functional.pixel_unshuffle(image, 3)),
        *(functional.layer_norm(x, [8], w[0], w[1], 0.1), functional.layer_norm(x, [6, 8], w)),
        *(functional.rms_norm(x, [8], w[0], 0.1), functional.group_norm(image, 2, channels, eps=0.1)),
        functional.batch_norm(image, channels, channels.abs(), eps=0.1),
        *(functional.instance_norm(image), torch._weight_norm(w, w[:, :1], 0)),
        *(x.clone().relu_(), x.tanh(), x.sigmoid(), functional.softplus(x), functional.gelu(x)),
        *(functional.gelu(x, approximate="tanh"), x.clone().add_(w), x * 0.3, x / w, x.half(), index.float()),
        *(x.where(x > 0, w), x.masked_fill(x > 0, -torch.inf), x.softmax(1), x.log_softmax(0)),
        *(x.sum(), x.mean((0, 2), True), x.amax(1), x.cumsum(1), x.topk(3), x.argmax(1)),
        *(w.index_select(0, index[0]), w.gather(1, index), w.scatter_add(1, index, w)),
        *(torch.cat([x, x[:, 1:]], 1), torch.stack([x, x], -1), x.repeat_interleave(2, 1)),
        torch.empty_like(x).copy_(w),
        # No stock operator means these.
        *(x - w, x.add(w, alpha=2), torch.addmm(w[0], w.T, w, beta=3), x.abs().log(), x.abs() ** -0.5),
        *(x.int(), index * 3, index // index.add(1), x[:, index[0]], x.min(1), functional.leaky_relu(x)),
        *(w[:2].scatter(1, index, w[2:4]), w.clone().index_copy_(1, index[0, :1], w[:, :1]), x.tril()),
        *(torch.isin(index, index[0, 0]), functional.pad(index, (0, 1), value=-100)),
        (x * 4).round().add(0.75).cumsum(1, dtype=torch.int32),
        functional.cross_entropy(w[:2], index[:, 0]),
        *(functional.interpolate(image, scale_factor=2, mode=mode) for mode in ("nearest", "bilinear")),
    ]


STOCK = """activation add argmax attention avg_pool batch_norm cast cat conv conv_transpose cumsum div
embedding gather group_norm layer_norm log_softmax matmul matmul+add max max_pool mean mul pixel_shuffle
pixel_unshuffle reorder repeat_interleave rms_norm scatter_add softmax sum topk weight_norm where"""


@pytest.fixture
def zoo(device):
    tensors = torch.randn(2, 6, 8), torch.randn(2, 4, 6, 6), torch.tensor([[5, 0, 3, 2], [1, 4, 2, 0]])
    with torch.backends.cudnn.flags(allow_tf32=False):
        yield [each.to(device) for each in tensors]


def test_each_case_gives_the_model_s_own_answer(tmp_path, command, zoo):
    captured = conform.capture(every_rule, *zoo, output=tmp_path, answers=True)
    assert captured.skipped == []
    assert operators(captured) - own_operators(captured) == set(STOCK.split())
    done = command("check", captured.path)
    count = len(captured.cases)
    assert f"agrees with {count} of the {count} cases" in done.stdout, done.stdout + done.stderr
    captured.path.write_text(captured.path.read_text().replace("scale: 2.0", "scale: 2.1"))
    assert re.search(
        "expected outputs of every_rule/attention/.* disagree", command("check", captured.path).stdout
    )


def test_no_answer_is_saved_where_the_case_differs_from_the_call(tmp_path, command):
    def model(x):
        return x * 0.3, x * 0.25, x.topk(5, sorted=False), x.clone().add_(x.float())

    captured = conform.capture(model, torch.randn(300).bfloat16(), output=tmp_path, answers=True)
    assert len(captured.cases) == 6
    assert "agrees with 3 of the 3 cases" in command("check", captured.path).stdout


def test_generated_inputs_are_valid_and_conclusive(tmp_path, zoo, statuses, device):
    captured = conform.capture(every_rule, *zoo, output=tmp_path, dtype=torch.bfloat16)
    # PyTorch sums these in 16 bits.
    narrow = ["conv_transpose", *["cumsum", "scatter_add"] * (device == "cuda")]
    found = statuses(captured, *(f"--exclude=*/{op}/*" for op in narrow))
    assert set(found.values()) == {"pass"}
    assert {each.partition("@")[0] for each in found} == {
        each for each in captured.cases if each.split("/")[1] not in narrow
    }
    assert sum("/conv/" in each and each.endswith("@dtype=bf16") for each in found) == 2


def test_replaced_parts_are_captured_as_stock_operators(tmp_path, command):
    model = language_model()
    replace = {Norm: lambda norm, x: ops.rms_norm(x, norm.weight, eps=1e-3), swiglu: ops.act_and_mul}
    captured = conform.capture(model, tokens(), output=tmp_path, replace=replace, answers=True)
    assert "ops.rms_norm, 3 calls in *.norm" in case(captured, "attrs: {eps: 0.001}")
    assert operators(captured) == {
        "embedding",
        "rms_norm",
        "matmul+add",
        "attention",
        "matmul",
        "act_and_mul",
        "add",
    }
    assert command("check", captured.path).returncode == 0
    # The model is itself again.
    plain = conform.capture(model, tokens(), output=tmp_path)
    assert {"aten_rsqrt", "activation"} <= operators(plain)
    torch.testing.assert_close(captured.returned, plain.returned, atol=0.1, rtol=0.1)


def test_stock_operators_need_no_values_on_the_meta_device(tmp_path):
    def experts(_, x):
        weights, ids = ops.moe_gate(x[:, :8], k=2)
        return ops.moe(x, torch.empty(8, 12, 32), w_down=torch.empty(8, 32, 6), weights=weights, ids=ids)

    with torch.device("meta"):
        model, x = nn.Sequential(nn.Identity(), nn.ReLU()), torch.empty(7, 32)
        captured = conform.capture(model, x, output=tmp_path, replace={"0": experts})
    assert [name.split("/")[1] for name in captured.cases] == ["moe_gate", "moe", "activation"]
    assert "{at: [all, 1], fill: {range: [4, 8]}}" in case(captured, "op: moe\n")


class Halved(torch.Tensor):
    """A wrapper, as quantised weights are."""

    @staticmethod
    def __new__(cls, inner):
        made = torch.Tensor._make_wrapper_subclass(cls, inner.shape, dtype=torch.float32)
        made.inner = inner
        return made

    def __tensor_flatten__(self):
        return ["inner"], None

    @classmethod
    def __torch_dispatch__(cls, op, _, args, kwargs=None):
        return op(*(each.inner.float() if isinstance(each, cls) else each for each in args), **kwargs or {})


def test_quantised_and_grouped_products(tmp_path, command):
    def model(x, w):
        a, b, one = x.to(torch.float8_e4m3fn), w.to(torch.float8_e4m3fn), torch.tensor(0.5)
        torch._scaled_mm(a, b.T, one, one, out_dtype=torch.bfloat16)
        torch._int_mm(x.char(), w.char().T)
        torch._grouped_mm(x, w.view(2, 16, 16).mT, torch.tensor([7, 32], dtype=torch.int32))
        return x @ Halved(w.half().T)

    captured = conform.capture(
        model, 3 * torch.randn(32, 16), 3 * torch.randn(32, 16), output=tmp_path, answers=True
    )
    assert operators(captured) - own_operators(captured) == {
        "scaled_mm",
        "int8_gemm",
        "grouped_gemm",
        "cast",
        "matmul",
    }
    assert "dtype: f16, strides: [1, 16]" in case(captured, "/cast/16x32-")
    assert command("check", captured.path).returncode == 0


@torch.library.custom_op("capture_test::opaque", mutates_args=())
def opaque(x: torch.Tensor) -> torch.Tensor:
    return x + 1


def test_what_is_in_no_case_is_listed(tmp_path):
    def model(x):
        launched, extended = torch.empty_like(x), torch.empty_like(x)
        launched.data_ptr()
        torch.equal(x, x)
        return (
            launched + extended,
            opaque(x),
            torch.ops.higher_order.cond(x.sum() > 0, torch.sin, torch.cos, (x,)),
            functional.dropout(x),
            x.nonzero(),
            torch.fft.fft(x),
            x.half() * 1e9,
        )

    with pytest.warns(UserWarning, match="capture_test.opaque has no formula: 1 call in model"):
        captured = conform.capture(model, torch.randn(4), output=tmp_path)
    reasons = {each.operator: (each.reason, each.places.total()) for each in captured.skipped}
    assert reasons["A kernel outside PyTorch's dispatcher"] == ("writes a tensor", 1)
    assert reasons["Tensor.data_ptr"][1] == 1
    assert reasons["aten.bernoulli_"] == ("is random", 1)
    assert reasons["aten.nonzero"] == ("has a shape that depends on its values", 1)
    assert "overflows f16" in reasons["aten.mul"][0]
    assert {"aten._fft_r2c", "aten.equal", "cond"} <= set(reasons)
    assert all(f"#   {each}\n" in captured.path.read_text() for each in captured.skipped)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"name": "../up"}, ValueError, "the name '../up' must be"),
        ({"name": "mine"}, ValueError, "mine.yaml is in the way"),
        ({"output": "mine.yaml"}, ValueError, "cannot write to the folder mine.yaml"),
        ({"dtype": torch.int8}, ValueError, "the dtype 'int8' is none of f16, bf16, f32, f64"),
        ({"dtype": "f16", "answers": True}, ValueError, "only in its own dtype"),
        ({"replace": {"9.*": print}}, ValueError, r"replace has '9.\*', which is no module"),
        ({"replace": {None: print}}, ValueError, "replace has None, which is no module"),
        ({"replace": {Norm: "rms_norm"}}, TypeError, "replace must give a function"),
        ({"replace": {Norm: lambda _, x: ops.rmsnorm(x)}}, AttributeError, "no stock operator rmsnorm"),
        ({"replace": {Norm: lambda _, x: ops.rms_norm(x, x)}}, ValueError, "weight"),
        ({"replace": {Norm: lambda _, x: ops.rms_norm(x, epsilon=1)}}, ValueError, "epsilon"),
        (
            {"replace": {Norm: lambda _, x: ops.rms_norm(x, 1e-6)}},
            TypeError,
            "needs a tensor as its input weight",
        ),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, monkeypatch, options, error, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.yaml").write_text("version: 1\n")
    with pytest.raises(error, match=message):
        conform.capture(language_model(1), tokens(), **{"output": "."} | options)
    assert [each.name for each in tmp_path.iterdir()] == ["mine.yaml"]


def test_an_operator_s_name_means_one_thing_in_every_capture(tmp_path):
    square, cube, again = (
        conform.capture(torch.pow, torch.ones(size), power, output=tmp_path).operators
        for size, power in ((3, 2), (3, 3), (5, 2))
    )
    assert square == again != cube


def test_a_file_among_the_values_is_not_lost(tmp_path):
    for _ in range(2):
        conform.capture(torch.relu, torch.ones(3), output=tmp_path, answers=True)
    mine = tmp_path / "relu.values/mine.safetensors"
    mine.touch()
    with pytest.raises(ValueError, match="values is in the way"):
        conform.capture(torch.relu, torch.ones(3), output=tmp_path)
    assert mine.exists()


def test_odd_names_lose_no_call(tmp_path):
    names = ["\U0001f600 \"$a'", "line\nend\udc80", "[0]"]
    model = type("Modèle", (nn.Sequential,), {})()
    for name in (*names, "last"):
        model.add_module(name, nn.ReLU())
    replace = {"[0]": lambda _, x: x.tanh(), model.last: lambda _, x: x.sigmoid()}
    captured = conform.capture(model, torch.ones(3), output=tmp_path, replace=replace)
    assert (captured.path.name, captured.calls, len(captured.cases)) == ("Mod_le.yaml", 4, 3)
    assert "\U0001f600" in captured.path.read_text(encoding="utf-8")


def test_the_model_still_trains_under_autocast(tmp_path):
    model, x = nn.Linear(4, 4), torch.ones(2, 4)
    with torch.autocast("cpu"):
        conform.capture(model, x, output=tmp_path)
        assert model(x).requires_grad


def test_the_manual_s_first_example(tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/capture.md").read_text()
    blocks = dict(reversed(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page)))
    monkeypatch.chdir(tmp_path)
    exec(blocks["python"], {})
    assert capsys.readouterr().out == blocks["text"]
    assert blocks["yaml"] in (tmp_path / "captured/encoder.yaml").read_text()


def test_bad_models(tmp_path):
    with pytest.raises(TypeError, match="for an ONNX file, run `conform capture`"):
        conform.capture("model.onnx", output=tmp_path)
    with pytest.raises(ValueError, match="the meta device has no values"):
        conform.capture(torch.relu, torch.empty(3, device="meta"), output=tmp_path, values=True)
    with pytest.raises(ValueError, match="makes no call that a case can say"):
        conform.capture(nn.Flatten(), torch.randn(2, 3, 4), output=tmp_path)


def test_a_models_names_cannot_command_a_ci_log():
    assert printable("  ::error::a ##[b] ##vso[c] std::d") == "  :?error::a #?[b] #?vso[c] std::d"
