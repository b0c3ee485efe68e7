"""Each check fails the kernel that it is there for, and passes a correct one."""

import dataclasses
import itertools
import json
import pickle
import re
import sys

import ml_dtypes
import numpy as np
import pytest
import torch
import torch.nn.functional as F  # noqa: N812

import conform

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def reference(x, w):
    return x * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6).to(x.dtype) * w


def rms_norm(x, w, eps=1e-6):
    return (x.float() * torch.rsqrt(x.float().square().mean(-1, keepdim=True) + eps) * w).to(x.dtype)


def wrong_eps(x, w):
    return rms_norm(x, w, 1e-5)


def tensors(device="cpu", dtype=torch.float32, rows=8):
    return torch.randn(rows, 100, device=device).to(dtype), torch.randn(100, device=device).to(dtype)


def failure_of(*arguments, **options):
    with pytest.raises(conform.Failure) as caught:
        conform.check(*arguments, **options)
    return caught.value


def beyond(tensor, offset):
    return torch.as_strided(tensor, (1,), (1,), tensor.storage_offset() + offset)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_a_correct_kernel_passes_every_check(dtype, device):
    result = conform.check(
        rms_norm,
        reference,
        *tensors(device, dtype),
        grad=True,
        views=True,
        axes={"x": "rows n", "w": "n"},
        sizes={"rows": [1], "n": [33]},
    )
    assert result.status == "pass" and result.sharpness < 0.05
    assert {
        "as given",
        "both signs",
        "large",
        "small",
        "shifted",
        "small integers",
        "strided",
        "n=33",
    } <= set(result.tries)


def test_a_failure_has_the_cause_the_line_the_inputs_and_the_code(device):
    x, w = tensors(device)
    failure = failure_of(wrong_eps, reference, x, w, only="small")
    assert failure.kind == "mismatch" and "uses 1e-05 instead of 1e-06" in failure.cause
    assert re.search(r"test_check.py:\d+: return x \* torch.rsqrt", str(failure))
    assert "small values, of about 0.001 in x." in str(failure)
    assert failure.inputs["x"].abs().max() < 0.01 and torch.equal(failure.inputs["w"], w)
    with pytest.raises(conform.Failure) as again:
        eval(failure.result.record["rerun"])
    assert again.value.result.record["discrepancies"] == failure.result.record["discrepancies"]
    assert pickle.loads(pickle.dumps(failure)).cause == failure.cause


def test_other_values_are_tried_for_a_cause():
    def kernel(x, bias):
        mean = x.cumsum(-1, dtype=torch.float32)[:, -1:] / 2000 + 1e-2
        return ((x - mean) * torch.rsqrt((x * x).sum(-1, keepdim=True).float() / 2000 + 1e-5) + bias).half()

    x, bias = torch.randn(16, 2000).half(), torch.randn(2000).half()
    failure = failure_of(kernel, lambda x, bias: F.layer_norm(x, (2000,), None, bias), x, bias)
    assert "where they overflow" in failure.cause and "failed first on the inputs 'as given'" in str(failure)


def test_a_large_failure_is_explained_on_fewer_rows():
    failure = failure_of(lambda x, w: rms_norm(x, w, 1e-3), reference, *tensors(rows=100_000), vary=False)
    assert "uses 0.001 instead of 1e-06" in failure.cause and "failed first on the inputs 'as given'" in str(
        failure
    )


def changes_input(x, w):
    y = rms_norm(x, w)
    x[1, 2] = 7
    return y


def overruns_input(x, w):
    beyond(w, 101).fill_(1)
    return rms_norm(x, w)


def overruns_output(x, w):
    y = torch.empty_like(x).copy_(rms_norm(x, w))
    if y.untyped_storage().nbytes() > y.nbytes:
        beyond(y, y.numel()).fill_(1)
    return y


def skips_tail(x, w):
    y = x.new_empty(x.shape)
    y[:, :96] = rms_norm(x, w)[:, :96]
    return y


def cached_by(key):
    cache = {}
    return lambda x, w: cache.setdefault(key(x), rms_norm(x, w)).clone()


def flaky():
    calls = iter(range(100))
    return lambda x, w: rms_norm(x, w) + (next(calls) == 2)


class Lazy(torch.Tensor):
    pass


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (lambda: changes_input, "input_modified", "input x: element [1, 2]"),
        (lambda: overruns_input, "out_of_bounds", "2 elements past the end of the input w"),
        (lambda: overruns_output, "out_of_bounds", "1 element past the end of output"),
        (lambda: skips_tail, "unwritten", "96 to 99"),
        (lambda: cached_by(lambda x: x.data_ptr()), "mismatch", "stale"),
        (lambda: cached_by(lambda x: x.shape), "mismatch", "stale"),
        (flaky, "nondeterministic", "of two identical calls"),
        (lambda: lambda x, w: rms_norm(x, w).as_subclass(Lazy), "shape", "not a plain tensor"),
        (
            lambda: lambda x, w: (rms_norm(x, w), x),
            "shape",
            "returned 2 outputs, but the reference returns 1",
        ),
        (lambda: lambda x, w: None, "shape", "returned 0 outputs"),
        (lambda: lambda x, w: rms_norm(x, w).double(), "shape", "f64 [8, 100], but should be f32"),
        (lambda: lambda x, w: 1.5, "shape", "is a float, not a tensor"),
    ],
)
def test_each_kind_of_fault(make, kind, words, device):
    x, w = tensors(device)
    kept = x.clone(), w.clone()
    failure = failure_of(make(), reference, x, w, vary=False)
    assert failure.kind == kind and words in str(failure)
    assert torch.equal(x, kept[0]) and torch.equal(w, kept[1])


def test_poison_reaches_inside_a_custom_operator(device):
    op = torch.library.custom_op(
        f"test::skips_tail_{device}", skips_tail, mutates_args=(), schema="(Tensor x, Tensor w) -> Tensor"
    )
    assert failure_of(op, reference, *tensors(device)).kind == "unwritten"


def test_a_compiled_kernel_stays_compiled(device):
    def off_by_one(graph, _):
        return lambda *inputs: [each + 1 for each in graph(*inputs)]

    conform.check(torch.compile(rms_norm, backend="aot_eager"), reference, *tensors(device))
    assert (
        failure_of(torch.compile(wrong_eps, backend=off_by_one), wrong_eps, *tensors(device)).kind
        == "mismatch"
    )


def test_overwrites_allows_only_what_it_lists(device):
    conform.check(changes_input, reference, *tensors(device), overwrites=["x"])
    assert failure_of(changes_input, reference, *tensors(device), overwrites=[1]).kind == "input_modified"
    assert failure_of(overruns_input, reference, *tensors(device), overwrites="w").kind == "out_of_bounds"


def test_an_input_that_the_reference_changes_is_an_output(device):
    def write(cache, slots, rows):
        cache[slots] = rows * 2

    inputs = (
        torch.randn(9, 4, device=device),
        torch.tensor([7, 2], device=device),
        torch.randn(2, 4, device=device),
    )
    conform.check(lambda cache, slots, rows: cache.index_copy_(0, slots, rows + rows), write, *inputs)
    assert "elements of cache are wrong" in str(failure_of(lambda *_: None, write, *inputs))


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


@pytest.mark.parametrize(
    ("dtype", "only", "words"),
    [
        (torch.float16, "large", "in f16, where they overflow"),
        (torch.bfloat16, "shifted", "E[x^2] - E[x]^2 in bf16"),
    ],
)
def test_a_variance_in_one_pass_is_named(dtype, only, words):
    def kernel(x, bias):
        mean, squares = (each.sum(-1, keepdim=True).float() / 2000 for each in (x, x * x))
        return ((x - mean) * torch.rsqrt(squares - mean * mean + 1e-5) + bias).to(dtype)

    x, bias = torch.randn(16, 2000).to(dtype), torch.randn(2000).to(dtype)
    failure = failure_of(
        kernel, lambda x, bias: F.layer_norm(x, (2000,), None, bias), x, bias, vary=["x"], only=only
    )
    assert words in failure.cause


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


def test_a_check_that_could_not_fail_is_inconclusive():
    def cancelling(x):
        huge = x + 30000
        return huge - 30000

    with pytest.raises(conform.Inconclusive, match=r"test_check.py:\d+: return huge - 30000") as caught:
        conform.check(torch.zeros_like, cancelling, torch.rand(64).bfloat16(), vary=False)
    assert isinstance(caught.value, AssertionError) and not isinstance(caught.value, conform.Failure)
    with pytest.raises(conform.Inconclusive):
        conform.check(cancelling, cancelling, torch.rand(64).bfloat16(), only="small")


def test_only_a_traced_reference_lets_a_step_underflow_as_in_eager_mode():
    def eager(x, y):
        return (x * x + y * y).sqrt()

    x, y = (torch.rand(2, 256) + 1).div(2000).half()
    conform.check(eager, eager, x, y, vary=False)
    assert failure_of(eager, "sqrt(x * x + y * y)", x, y, vary=False).kind == "mismatch"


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


class WithoutWeight(torch.nn.LayerNorm):
    def forward(self, x):
        return F.layer_norm(x, self.normalized_shape)


def test_parameters_vary_if_both_modules_have_them(device):
    module, x = torch.nn.LayerNorm(16, device=device), torch.randn(4, 16, device=device)
    result = conform.check(torch.nn.LayerNorm(16, device=device), module, x, grad=True)
    assert result.record["outputs_compared"] >= 4 * 6
    assert "in self." in str(failure_of(WithoutWeight(16, device=device), module, x))
    assert (module.weight == 1).all() and module.weight.grad is None
    with pytest.warns(UserWarning, match="parameters were not varied"):
        conform.check(lambda x: F.layer_norm(x, (16,)), module, x)


def test_gradients_that_cannot_be_checked_are_named():
    x, w = torch.randn(8), torch.randn(8, requires_grad=True)
    with pytest.warns(UserWarning, match="gradients of w were not checked"):
        conform.check(lambda x: x * w.detach(), lambda x: x * w, x, grad=True)


def test_a_plain_bug_gets_no_advice_to_loosen_the_tolerance():
    x, y = torch.randn(2, 16, 512).half()
    failure = failure_of(lambda x, y: F.cosine_similarity(x, y) * 1.1, F.cosine_similarity, x, y)
    assert "tolerance=" not in str(failure)


class Normalises(torch.nn.BatchNorm1d):
    def forward(self, x):
        mean = x.mean(0) if self.training else 0
        variance = x.var(0, correction=0) if self.training else self.running_var
        return (x - mean) * torch.rsqrt(variance + self.eps) * self.weight + self.bias


class AssignsStatistics(Normalises):
    def forward(self, x):
        self.running_mean = 0.9 * self.running_mean + 0.1 * x.mean(0)
        self.running_var = 0.9 * self.running_var + 0.1 * x.var(0)
        self.num_batches_tracked += 1
        return super().forward(x)


def test_a_norms_statistics_vary_and_are_checked():
    module, x = torch.nn.BatchNorm1d(32), torch.randn(8, 32)
    for kind in (torch.nn.BatchNorm1d, AssignsStatistics):
        conform.check(kind(32), module, x, grad=True)
    assert "leaves self.running_mean" in failure_of(Normalises(32), module, x).cause
    assert not module.running_mean.any()
    conform.check(torch.nn.BatchNorm1d(32).eval(), module.eval(), x)
    assert "in self.running_mean" in str(failure_of(Normalises(32).eval(), module, x))


def test_a_kernel_keeps_a_table_of_its_own():
    class Scales(torch.nn.Module):
        def __init__(self, base):
            super().__init__()
            self.register_buffer("table", base ** -torch.arange(8.0))

        def forward(self, x):
            return x * self.table

    conform.check(Scales(2), Scales(2), torch.randn(8))
    assert failure_of(Scales(3), Scales(2), torch.randn(8)).kind == "mismatch"


def test_a_write_outside_the_arguments_is_checked_in_a_dataclass_or_else_reported():
    @dataclasses.dataclass(frozen=True)
    class Context:
        cache: torch.Tensor

    def function(x, context):
        context.cache.copy_(x)
        return x * 2

    x, context = torch.randn(8), Context(torch.zeros(8))
    conform.check(function, function, x, context)
    assert "leaves context.cache unchanged" in failure_of(lambda x, _: x * 2, function, x, context).cause
    with pytest.warns(UserWarning, match=r"was not checked: .*context.cache.copy_"):
        conform.check(lambda x: x * 2, lambda x: function(x, context), x)
    assert not context.cache.any()


def test_outputs_in_a_dict_go_by_their_keys():
    def function(x):
        return {"k": x * 2, "v": x + 1}

    x = torch.randn(8)
    assert "of output v are wrong" in str(failure_of(lambda x: {"v": x, "k": x * 2}, function, x))
    assert "keys ['k', 'w']" in str(failure_of(lambda x: {"k": x * 2, "w": x + 1}, function, x))


def test_wrong_bytes_that_equal_the_poison_by_chance_are_not_unwritten():
    x = torch.randint(-128, 128, (4096,), dtype=torch.int8)
    assert failure_of(lambda x: x.roll(1), torch.clone, x).kind == "mismatch"
    assert failure_of(torch.empty_like, torch.clone, x).kind == "unwritten"


class DestroysGradient(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return 2 * x

    @staticmethod
    def backward(_, gradient):
        return gradient.mul_(2)


def test_gradients_of_the_inputs_that_require_one(device):
    def doubled(x):
        return x + x

    x, w = tensors(device)
    conform.check(lambda x, w: rms_norm(x, w.detach()), reference, x.clone().requires_grad_(), w, grad=True)
    assert "w.grad" in str(failure_of(lambda x, w: rms_norm(x, w.detach()), reference, x, w, grad=True))
    assert failure_of(DestroysGradient.apply, doubled, x, grad=True).kind == "input_modified"
    conform.check(DestroysGradient.apply, doubled, x, grad=True, overwrites=["grad"])


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_numpy_with_each_kind_of_reference(dtype):
    def kernel(x, dim):
        powers = np.exp(x.astype(np.float64) - x.max(dim, keepdims=True).astype(np.float64))
        return (powers / powers.sum(dim, keepdims=True)).astype(x.dtype)

    x = np.random.default_rng(0).normal(size=(5, 7)).astype(dtype)[::-1]
    for each in ("softmax", "softmax(x, axis=dim)", lambda x, dim: x.softmax(dim)):
        conform.check(kernel, each, x, kwargs={"dim": 0})
        assert re.search(
            "axis|dim", failure_of(lambda x, dim: kernel(x, 1), each, x, kwargs={"dim": 0}).cause
        )
    conform.check(kernel, "y = exp(x - max(x, dim))\nreturn y / sum(y, dim)", kwargs={"x": x, "dim": 0})
    conform.check(lambda *pieces, dim: np.concatenate(pieces, dim), "cat", x, x[:2], kwargs={"dim": 0})


@pytest.mark.parametrize("library", ["jax.numpy", "cupy"])
def test_other_libraries(library):
    xp = pytest.importorskip(library)
    x = xp.asarray(np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32))
    conform.check(lambda x: xp.maximum(x, 0) * 3, "3 * relu(x)", x, views=True)
    assert "relu" in failure_of(lambda x: x * 3, "3 * relu(x)", x).cause


def test_assert_close(device):
    x, w = tensors(device)
    conform.assert_close(rms_norm(x, w), reference, x, w)
    with pytest.raises(conform.Failure, match=r"uses 0\.001 instead of 1e-06"):
        conform.assert_close(rms_norm(x, w, 1e-3), reference, x, w)


def test_lower_precision_is_named_and_can_be_allowed(tmp_path):
    def tf32(a, b):
        a, b = ((each.view(torch.int32) & -8192).view(torch.float32) for each in (a, b))
        return a @ b

    a, b = torch.randn(32, 64), torch.randn(64, 32)
    failure = failure_of(tf32, torch.matmul, a, b)
    assert "TF32" in failure.cause and "tolerance={'intermediate': 'tf32'}" in str(failure)
    (tmp_path / "t.yaml").write_text("f32: {intermediate: tf32}")
    for tolerance in ({"intermediate": "tf32"}, {"f32": {"intermediate": "tf32"}}, tmp_path / "t.yaml"):
        conform.check(tf32, torch.matmul, a, b, tolerance=tolerance)


@pytest.mark.parametrize(("dtype", "name"), [(torch.float16, "f16"), (torch.bfloat16, "bf16")])
@pytest.mark.parametrize(("step", "scan"), [(torch.add, torch.cumsum), (torch.mul, torch.cumprod)])
def test_a_narrow_accumulator_is_named_and_can_be_allowed(step, scan, dtype, name):
    def kernel(x):
        return torch.stack(list(itertools.accumulate(x.unbind(1), step)), 1)

    def function(x):
        return scan(x, 1)

    x = torch.rand(32, 24).to(dtype)
    assert f"tolerance={{'accumulator': '{name}'}}" in failure_of(kernel, function, x).cause
    conform.check(kernel, function, x, tolerance={"accumulator": name})
    assert "accumulator" not in failure_of(lambda x: kernel(x.flip(1)), function, x).cause


@pytest.mark.parametrize(
    ("dtype", "name", "k"), [(torch.float16, "f16", 4096), (torch.bfloat16, "bf16", 256)]
)
def test_a_narrow_accumulator_is_named_where_its_bound_is_inconclusive(dtype, name, k):
    def kernel(a, b):
        blocks = zip(a.float().chunk(8, 1), b.float().chunk(8), strict=True)
        return sum((left @ right).to(dtype) for left, right in blocks)

    a, b = torch.randn(8, k).to(dtype), torch.randn(k, 8).to(dtype)
    with pytest.raises(conform.Inconclusive):
        conform.check(kernel, torch.matmul, a, b, vary=False, tolerance={"accumulator": name})
    assert f"an accumulator in {name}" in failure_of(kernel, torch.matmul, a, b, vary=False).cause


def test_a_setting_is_the_cause_if_the_kernel_passes_without_it():
    def kernel(a, b):
        return (a.half() @ b.half()).float() if torch.backends.cudnn.allow_tf32 else a @ b

    failure = failure_of(kernel, torch.matmul, torch.randn(32, 64), torch.randn(64, 32))
    assert "torch.backends.cudnn.allow_tf32 = False" in failure.cause and torch.backends.cudnn.allow_tf32


@needs_cuda
def test_tf32_on_a_gpu_is_named_with_its_switch():
    failure = failure_of(
        F.conv2d, F.conv2d, torch.randn(8, 64, 32, 32).cuda(), torch.randn(64, 64, 3, 3).cuda()
    )
    assert "torch.backends.cudnn.allow_tf32 = False" in failure.cause


@needs_cuda
def test_f16_accumulation_on_a_gpu_is_named_with_its_switch(monkeypatch):
    monkeypatch.setattr(torch.backends.cuda.matmul, "allow_fp16_accumulation", True)
    a, b = torch.randn(2, 256, 4096).half().cuda()
    failure = failure_of(torch.matmul, torch.matmul, a, b.T)
    assert "allow_fp16_accumulation = False" in failure.cause and "{'accumulator': 'f16'}" in failure.cause


@needs_cuda
@pytest.mark.parametrize(("waits", "joins"), [(True, True), (True, False), (False, True), (False, False)])
def test_another_stream_must_wait_and_be_waited_for(waits, joins):
    stream = torch.cuda.Stream()

    def kernel(x, w):
        if waits:
            stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            y = rms_norm(x, w)
        if joins:
            torch.cuda.current_stream().wait_stream(stream)
        return y

    for _ in range(10):
        if waits and joins:
            conform.check(kernel, reference, *tensors("cuda"), vary=False)
        else:
            assert "stream" in str(failure_of(kernel, reference, *tensors("cuda"), vary=False))


def global_state():
    cuda = torch.backends.cuda
    flags = (
        cuda.flash_sdp_enabled(),
        cuda.matmul.allow_tf32,
        torch.backends.cudnn.allow_tf32,
        torch.is_grad_enabled(),
    )
    allocated = torch.empty(3).untyped_storage().nbytes()
    return flags, allocated, torch.get_rng_state().tolist(), str(torch._C._dispatch_tls_local_include_set())


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.no_grad, torch.inference_mode])
def test_global_state_is_left_as_it_was(mode):
    x, w = tensors()
    with mode():
        before = global_state()
        conform.check(rms_norm, reference, x, w, grad=True)
        failure_of(wrong_eps, reference, x, w)
        with pytest.raises(ZeroDivisionError):
            conform.check(lambda x, w: 1 / 0, reference, x, w)
        assert global_state() == before


def test_a_debugger_sees_the_kernel_and_the_reference():
    called = set()
    sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
    try:
        conform.check(rms_norm, reference, *tensors())
    finally:
        sys.settrace(None)
    assert {"rms_norm", "reference"} <= called


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x, w: conform.check(rms_norm, x, x, w), TypeError, "must be the function that computes it"),
        (lambda x, w: conform.check(x, reference, x, w), TypeError, "conform.assert_close"),
        (lambda x, w: conform.check(rms_norm, reference, x, w.numpy()), ValueError, "mixed devices"),
        (
            lambda x, w: conform.check(rms_norm, reference, x, w.to(torch.complex64)),
            TypeError,
            "w is complex64",
        ),
        (lambda x, w: conform.check(rms_norm, reference, x, w, vary=["y"]), ValueError, "none of x, w"),
        (lambda x, w: conform.check(rms_norm, reference, x, w, axes={"x": "n n"}), ValueError, "but n is 8"),
        (
            lambda x, w: conform.check(rms_norm, reference, x, w, only="huge"),
            ValueError,
            "none of both signs",
        ),
        (lambda x, w: conform.check(rms_norm, reference, x, w, tolerance={"ulp": 1}), ValueError, "'ulps'"),
        (lambda x, w: conform.check(rms_norm, reference, x, w, tolerance=1e-3), TypeError, "needs none"),
        (lambda x, w: conform.check(rms_norm, reference, x, w, axes="a b"), TypeError, "a dict such as"),
        (lambda x, w: conform.check(rms_norm, reference, x, w, sizes={"n": 3}), TypeError, "a dict such as"),
        (lambda x, w: conform.check(rms_norm, reference, x, w, grad=["x"]), TypeError, "requires_grad"),
        (lambda x, w: conform.check(rms_norm, "matmull", x, w), ValueError, "'matmul'"),
        (lambda x, w: conform.check(rms_norm, "matmul", x, x), ValueError, "K is 100"),
        (lambda x, w: conform.check(rms_norm, "y = x\nreturn y * ww", x, w), ValueError, "formula:2:12"),
        (
            lambda x, w: conform.check(rms_norm, "x * w", x, w, grad=True),
            ValueError,
            "needs a PyTorch function",
        ),
        (lambda x, w: conform.check(rms_norm, reference), TypeError, "no input is a tensor"),
    ],
)
def test_bad_input_gets_a_clear_error(call, error, words):
    with pytest.raises(error, match=re.escape(words)):
        call(*tensors())


def test_a_notebook_gets_the_page_with_the_heat_map():
    page = failure_of(skips_tail, reference, *tensors())._repr_html_()
    assert page.startswith("<iframe") and "&quot;planes&quot;" in page and "<script" not in page


def test_a_saved_module_runs_on_the_saved_parameters(command, tmp_path):
    failure_of(WithoutWeight(16), torch.nn.LayerNorm(16), torch.randn(4, 16)).save(tmp_path / "m.yaml")
    text = (tmp_path / "m_backend.py").read_text()
    for affine, status in (
        ("torch.nn.LayerNorm(16)", 0),
        ("torch.nn.LayerNorm(16, elementwise_affine=False)", 1),
    ):
        (tmp_path / "b.py").write_text(text.replace("_kernel = kernel", f"import torch\n_kernel = {affine}"))
        done = command("run", "m.yaml", "--backend", "python:b.py")
        assert done.returncode == status, done.stdout


class Slipped(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.sigmoid()

    @staticmethod
    def backward(_, gradient):
        return gradient / 4


def halves(x):
    return x.T / 2


def in_pairs(x):
    return x.T.reshape(x.shape[1], -1, 2).softmax(-1).flatten(1)


@pytest.mark.parametrize(
    ("kernel", "function", "count", "grad"),
    [(wrong_eps, reference, 2, False), (halves, in_pairs, 1, False), (Slipped.apply, torch.sigmoid, 1, True)],
)
def test_a_saved_failure_runs_shrinks_and_reports(kernel, function, count, grad, device, command, tmp_path):
    failure = failure_of(kernel, function, *tensors(device, torch.bfloat16)[:count], grad=grad)
    assert failure.save(tmp_path / "it's.yaml").exists()
    arguments = "it's.yaml", "--backend", "python:it's_backend.py"
    done = command("run", *arguments, "--json", "r.json", "--html", "r.html")
    (result,) = json.loads((tmp_path / "r.json").read_text())["results"]
    assert done.returncode == 1 and result["kind"] == "mismatch", done.stdout
    assert result["discrepancies"][0]["worst"] == failure.result.record["discrepancies"][0]["worst"]
    done = command("shrink", *arguments, "--output", "small.yaml")
    assert done.returncode in (0, 1) and not re.search(
        r"shape: \[.*100", (tmp_path / "small.yaml").read_text()
    ), done.stdout
