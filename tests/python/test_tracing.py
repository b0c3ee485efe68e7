"""PyTorch must pass against its own trace, and fail once it is 2% off."""

import itertools
import math

import pytest
import torch
import torch.nn.functional as F  # noqa: N812

import conform

TABLE = torch.linspace(-1, 1, 8)
INDEX = torch.tensor([3, 0, 3, 5])


def written(x, y):
    out = torch.empty(4, 6, 8, device=x.device)
    out[..., :3] = x[..., 5:] * 2
    out[..., 3:] = y[..., :5]
    row = out[1]
    out.transpose(0, 2)[2].add_(1)
    out.view(-1)[::7].mul_(3)
    torch.add(row, 0.5, out=out[2])
    return out + row


def masked(x, y):
    z = x.clone()
    z[x > 0.5] = 0.25
    z[:, TABLE[:6].to(x.device) > 0] += y[:, 4:]
    return z


def segments(x, y):
    starts = torch.tensor([0, 1, 4]).tolist()
    return torch.stack([x[a:b].sum(0) * y[0] for a, b in itertools.pairwise(starts)])


def inner_gradient(x, y):
    x = x.detach().requires_grad_()
    return torch.autograd.grad((x.tanh() * y).sum(), x)[0]


def on(tensor, x):
    return tensor.to(x.device)


DIFFERENTIABLE = {
    "arithmetic": lambda x, y: torch.add(x, y, alpha=0.3) - 2 / (1 + y * y) + (1 - x) ** 3,
    "functions": lambda x, y: x.exp().log1p() + y.sin() * x.erf() + (y.abs() + 1).rsqrt() + x.atan(),
    "activations": lambda x, y: F.silu(x) * F.gelu(y) + F.gelu(x, approximate="tanh") + F.elu(y) + F.mish(x),
    "piecewise": lambda x, y: (
        F.leaky_relu(x) + F.hardswish(y) + x.clamp(-0.3, 0.7) + torch.maximum(x, y).relu()
    ),
    "softplus": lambda x, y: F.softplus(x, beta=2) + F.logsigmoid(y) + F.glu(torch.cat([x, y], -1)),
    "where": lambda x, y: torch.where(x > y, x, 0.1) + y.masked_fill(x < 0, 3),
    "reductions": lambda x, y: x.sum(1) * y.mean(1) + x.amax(1) + y.min(1).values + x.logsumexp(1) + y.std(1),
    "scalar": lambda x, y: (x * y).sum() + x.norm() + x.var(),
    "scans": lambda x, y: x.cumsum(1) + y.flip(0, 2).cumsum(-1),
    "softmax": lambda x, y: (x * y).softmax(1) + x.log_softmax(-1),
    "layer_norm": lambda x, y: F.layer_norm(x, (8,), y[0, 0], y[0, 1]),
    "max_pools": lambda x, y: F.max_pool2d(x * y, 3, 2, 1, ceil_mode=True),
    "dilated_max_pool": lambda x, y: F.max_pool3d((x + y)[None], 2, dilation=(1, 2, 1)),
    "shrinks": lambda x, y: F.softshrink(x) + F.hardshrink(y),
    "group_norm": lambda x, y: F.group_norm(x, 3, y[0, :, 0], y[1, :, 0]),
    "batch_norm": lambda x, y: F.batch_norm(x, None, None, y[0, :, 0], y[1, :, 0], training=True),
    "rms_norm": lambda x, y: F.rms_norm(x, (8,), y[0, 0], 1e-6) + F.normalize(y, dim=1),
    "products": lambda x, y: F.linear(x, y[0], y[1, :, 0]) + x @ y.mT + torch.einsum("bik,bjk->bji", x, y),
    "vectors": lambda x, y: x[0] @ y[0, 0] + x[0, 0] @ y[1, 1],
    "conv": lambda x, y: F.conv1d(x, y[:, :3, :3], y[:, 0, 0], stride=2, padding=2, dilation=2, groups=2),
    "conv2d": lambda x, y: F.conv2d(x.view(2, 2, 6, 8), y.view(16, 2, 2, 3), stride=(1, 2), padding=(1, 0)),
    "conv_transpose": lambda x, y: F.conv_transpose1d(x, y.view(6, 8, 4), None, 3, 2, 1, 2, 2),
    "avg_pool": lambda x, y: F.avg_pool2d((x * y)[None], 2) + F.avg_pool2d(x[None], 3, 2, 1),
    "views": lambda x, y: (
        x.permute(2, 0, 1).reshape(8, 24)[1:7:2].t().unsqueeze(0) + y[0, :1, 3:6].expand(24, 3)
    ),
    "pieces": lambda x, y: (
        torch.cat([*x.chunk(3, 1), y.split([1, 5], 1)[1]], 1).roll(2, 1) + y.unbind(1)[2][:, None]
    ),
    "pad": lambda x, y: F.pad(x, (1, -2, 0, 1), value=0.5) + F.pad(y, (0, -1, 1, 0)),
    "triangles": lambda x, y: x.tril(1) + y.triu(-1),
    "indexing": lambda x, y: x[:, on(INDEX, x)] + y.index_select(1, on(INDEX, x)),
    "gather": lambda x, y: x.gather(1, on(INDEX, x).view(4, 1, 1).expand(4, 2, 8)) * y[:, :2],
    "embedding": lambda x, y: F.embedding(on(INDEX, x), x[0]) * y[:, 0],
    "cross_entropy": lambda x, y: F.cross_entropy(x[:, 0] + y[:, 1], on(INDEX, x), label_smoothing=0.1),
    "losses": lambda x, y: (
        F.mse_loss(x, y) + F.smooth_l1_loss(x, y) + F.kl_div(x, y.softmax(-1), reduction="sum")
    ),
    "constants": lambda x, y: x * on(TABLE, x) + y * torch.arange(8, device=x.device).float().div(3).cos(),
    "attention": lambda x, y: F.scaled_dot_product_attention(x[None], y[None], (x * y)[None], is_causal=True),
    "masked": masked,
    "segments": segments,
}
FORWARD_ONLY = {
    "written": written,
    "inner_gradient": inner_gradient,
    "max_pool": lambda x, y: (
        F.max_pool2d(x, 2) + F.adaptive_avg_pool2d(y, (3, 4)) + F.max_pool1d(y, 2)[:, :3]
    ),
    "uneven_pool": lambda x, y: F.adaptive_avg_pool2d(x + y, (4, 3)),
    "interpolate": lambda x, y: (
        F.interpolate(x[None], scale_factor=2) + F.interpolate(y[None], (12, 16), mode="bilinear")
    ),
    "reflect": lambda x, y: F.pad(x, (2, 1), "reflect") + F.pad(y, (0, 3), "replicate"),
    "sorting": lambda x, y: x.sort(1, descending=True).values[:, :2] + y.topk(2, 1).values,
    "scatter": lambda x, y: x.scatter_add(1, on(INDEX, x).view(1, 4, 1).expand(4, 4, 8), y).index_add(
        1, on(INDEX, x), y[:, :4]
    ),
    "windows": lambda x, y: x.unfold(2, 3, 2).sum(-1) + y.diagonal(0, 1, 2)[..., None],
    "shuffle": lambda x, y: F.pixel_shuffle(x * y, 2),
    "rounding": lambda x, y: (x * 4).round() + (y * 4).floor() + (x > 0).float() + (y * 3).to(torch.int8),
    "one_hot": lambda x, y: (
        F.one_hot(on(INDEX, x), 8) * x[:, 0] + torch.eye(8, device=x.device)[:4] * y[:, 0]
    ),
}


@pytest.fixture(autouse=True)
def _exact_convolutions():
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        yield


def pair(device, dtype=torch.float32):
    return [torch.randn(4, 6, 8, device=device).to(dtype) for _ in range(2)]


@pytest.mark.parametrize("name", [*DIFFERENTIABLE, *FORWARD_ONLY])
def test_values(name, device):
    function = (DIFFERENTIABLE | FORWARD_ONLY)[name]
    conform.check(function, function, *pair(device))
    with pytest.raises(conform.Failure):
        conform.check(lambda x, y: function(x, y) * 1.02, function, *pair(device), vary=False)


class Steeper(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.clone()

    @staticmethod
    def backward(_, gradient):
        return gradient * 1.02


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_gradients(name, device):
    function = DIFFERENTIABLE[name]
    conform.check(function, function, *pair(device), grad=True, vary=False)
    with pytest.raises(conform.Failure, match=r"elements of y\.grad") as caught:
        conform.check(
            lambda x, y: function(x, Steeper.apply(y)), function, *pair(device), grad=True, vary=False
        )
    assert "of x.grad" not in str(caught.value)


@pytest.mark.parametrize("rounding", ["anywhere", "as_written"])
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize(
    "name", ["arithmetic", "activations", "softmax", "layer_norm", "products", "where", "attention"]
)
def test_eager_steps_round_and_overflow_in_their_own_dtype(name, dtype, rounding, device):
    conform.check(DIFFERENTIABLE[name], DIFFERENTIABLE[name], *pair(device, dtype), rounding=rounding)


def from_the_bias(x, w, bias):
    total = bias.expand(len(x), -1).clone()
    for k in range(x.shape[1]):
        total += x[:, k, None] * w[:, k]
    return total


@pytest.mark.parametrize("fill", [torch.randn, torch.rand, torch.ones])
@pytest.mark.parametrize("size", [1, 1e-3, 1e-6, 1e-8])
@pytest.mark.parametrize(
    "reference",
    [
        F.linear,
        lambda x, w, bias: F.conv1d(x[..., None], w[..., None], bias)[..., 0],
        lambda x, w, bias: bias + (x[:, None] * w).sum(-1),
    ],
)
def test_an_accumulator_may_start_from_the_bias(reference, size, fill):
    inputs = fill(8, 1024) * size, fill(32, 1024) / 3, torch.randn(32)
    assert conform.check(from_the_bias, reference, *inputs, vary=False).sharpness < 2e-4


def test_a_norm_may_fold_its_mean_into_its_bias():
    def kernel(x, w, bias):
        scale = torch.rsqrt(x.var(-1, correction=0, keepdim=True) + 1e-5) * w[:, None]
        return x * scale + (bias[:, None] - x.mean(-1, keepdim=True) * scale)

    def reference(x, w, bias):
        variance, mean = torch.var_mean(x, -1, correction=0, keepdim=True)
        return (x - mean) * torch.rsqrt(variance + 1e-5) * w[:, None] + bias[:, None]

    conform.check(kernel, reference, torch.randn(64, 32, 50), torch.randn(32) / 1000, torch.randn(32))


def in_base_two(x):
    x = x * math.log2(math.e)
    top = x.amax(-1)
    return (top + (x - top[:, None]).exp2().sum(-1).log2()) * math.log(2)


REARRANGED = {
    "lerp": (lambda x, y: 0.999 * x + 0.001 * y, lambda x, y: x.lerp(y, 0.001)),
    "hardswish": (lambda x, y: x * (x / 6 + 0.5).clamp(0, 1), lambda x, y: F.hardswish(x)),
    "hardswish_as_is": (lambda x, y: x * F.relu6(x + 3) * (1 / 6), lambda x, y: F.hardswish(x)),
    "logsumexp": (lambda x, y: in_base_two(x), lambda x, y: x.logsumexp(-1)),
    "scaled_terms": (lambda x, y: x @ (y.T * 0.3), lambda x, y: x @ y.T * 0.3),
}


@pytest.mark.parametrize("name", REARRANGED)
def test_a_kernel_may_rearrange_the_steps(name):
    kernel, reference = REARRANGED[name]
    assert conform.check(kernel, reference, *torch.randn(2, 64, 128)).sharpness < 1e-4


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize("name", ["elu", "selu", "celu", "hardswish", "hardsigmoid"])
def test_an_activation_may_work_in_place(name, dtype):
    function, x = getattr(F, name), (torch.randn(800) * 3).to(dtype)
    for kernel in (function, lambda x: function(x.clone(), inplace=True)):
        conform.check(kernel, function, x, grad=True)


def test_one_lost_term_still_shows_on_small_integers():
    x, y = torch.randn(2, 16, 4096)
    with pytest.raises(conform.Failure):
        conform.check(
            lambda x, y: x[:, 1:] @ y[:, 1:].T * 0.3, lambda x, y: x @ y.T * 0.3, x, y, only="small integers"
        )


def test_attention_may_round_a_scaled_query_even_where_another_key_then_wins():
    def kernel(q, k, v):
        return ((q * 128**-0.5).float() @ k.float().mT).softmax(-1).to(v.dtype) @ v

    conform.check(kernel, F.scaled_dot_product_attention, *torch.randn(3, 2, 64, 128).bfloat16())


def test_the_lowest_f32_may_mask_16_bit_scores():
    def masked(x, mask):
        return x.float().masked_fill(mask, torch.finfo(torch.float32).min).softmax(-1).to(x.dtype)

    inputs = torch.randn(8, 16).bfloat16(), torch.ones(8, 16).triu(1).bool()
    assert conform.check(masked, masked, *inputs).sharpness < 0.03


class FusedAttention(torch.autograd.Function):
    """As flash attention does it: the backward pass has only the rounded output, and the logsumexp."""

    @staticmethod
    def forward(ctx, q, k, v):
        scores = q.float() @ k.float().mT / 8
        output = (scores.softmax(-1).to(v.dtype).float() @ v.float()).to(v.dtype)
        ctx.save_for_backward(q, k, v, output, scores.logsumexp(-1, keepdim=True))
        return output

    @staticmethod
    def backward(ctx, gradient):
        q, k, v, output, lse = (each.float() for each in ctx.saved_tensors)
        dtype, gradient = gradient.dtype, gradient.float()
        p = (q.flip(-1) @ k.flip(-1).mT / 8 - lse).exp()
        ds = (p * (gradient @ v.mT - (gradient * output).sum(-1, keepdim=True))).to(dtype).float() / 8
        return (ds @ k).to(dtype), (ds.mT @ q).to(dtype), (p.to(dtype).float().mT @ gradient).to(dtype)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_fused_backward_pass_of_attention_is_correct(dtype):
    def reference(q, k, v):
        return ((q.float() @ k.float().mT / 8).softmax(-1) @ v.float()).to(q.dtype)

    inputs = [torch.randn(2, 6, 150, 64).to(dtype) for _ in range(3)]
    assert conform.check(FusedAttention.apply, reference, *inputs, grad=True).sharpness < 0.25
    # Where one key dominates, the rounding of the output is most of the error.
    if dtype == torch.float16:
        inputs[0] *= 8
        peaked = conform.check(FusedAttention.apply, reference, *inputs, grad=True, vary=False)
        assert peaked.record["budget_used"] < 0.1


def test_as_written_allows_no_other_rounding():
    def reference(x):
        return (x.float() * 1.37 - x.float()).to(x.dtype)

    x = torch.randn(256).bfloat16()
    conform.check(lambda x: x * 1.37 - x, reference, x)
    with pytest.raises(conform.Failure):
        conform.check(lambda x: x * 1.37 - x, reference, x, rounding="as_written")


def test_the_formula_reads_like_the_reference():
    def reference(x, weight):
        variance = x.pow(2).mean(-1, keepdim=True)
        return (x * torch.rsqrt(variance + 1e-6) * weight).softmax(-1)

    assert conform.check(reference, reference, torch.randn(3, 5), torch.randn(5)).formula.splitlines() == [
        "variance = mean(x ** 2, axis=-1, keepdims=True)",
        "return softmax(x * rsqrt(variance + 1e-06) * weight, axis=-1)",
    ]


def test_attention_alone_is_the_stock_operator_with_its_causes():
    def reference(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, is_causal=True)

    with pytest.raises(conform.Failure) as caught:
        conform.check(F.scaled_dot_product_attention, reference, *(torch.randn(2, 3, 9, 8) for _ in range(3)))
    assert caught.value.result.record["op"] == "attention" and "causal" in caught.value.cause


def test_a_large_trace_is_the_same_as_a_small_one():
    small, large = (
        conform.check(written_rows, written_rows, torch.randn(n, 700), vary=False).formula for n in (2, 500)
    )
    assert small == large


def written_rows(x):
    y = F.gelu(x).clone()
    y[:, 3] += x.amax(1)
    return y


def branches(x):
    if x.sum() > 0:
        return x
    return -x


@pytest.mark.parametrize(
    ("reference", "reason", "line"),
    [
        (branches, "branches on its data", "if x.sum() > 0:"),
        (lambda x: x * x.max().item(), "branches on its data", "x.max().item()"),
        (lambda x: x[x > 0], "branches on its data", "x[x > 0]"),
        (lambda x: F.dropout(x), "is random", "F.dropout(x)"),
        (lambda x: x + torch.randn_like(x), "is random", "randn_like"),
        (lambda x: torch.lgamma(x), "aten.lgamma", "torch.lgamma(x)"),
        (lambda x: torch.fft.fft(x).real, "fft", "torch.fft.fft(x)"),
        (lambda x: torch.from_numpy(x.numpy() * 2), "out of PyTorch", "x.numpy()"),
        (lambda x: F.max_pool1d(x, 2, return_indices=True)[1], "max_pool", "max_pool1d"),
    ],
)
def test_a_reference_with_no_bound_is_named_with_its_line(reference, reason, line):
    with pytest.raises(conform.UnsupportedReference) as caught:
        conform.check(lambda x: x, reference, torch.randn(4, 4))
    assert all(part in str(caught.value) for part in (reason, line, "test_tracing.py:"))


def test_a_trace_changes_no_tensor_of_the_callers():
    total, norm = torch.zeros(3), torch.nn.BatchNorm1d(3)

    def reference(x):
        total.add_(1)
        return norm(x) + total

    x = torch.randn(16, 3)
    conform.assert_close(F.batch_norm(x, None, None, training=True) + 1, reference, x)
    assert not total.any() and not norm.running_mean.any() and norm.num_batches_tracked == 0
