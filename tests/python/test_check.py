"""Each check fails the kernel that it is there for, and passes a correct one."""

import dataclasses
import re
import sys

import ml_dtypes
import numpy as np
import pytest
import torch

import conform
from checking import failure_of, needs_cuda, reference, rms_norm, skips_tail, tensors, wrong_eps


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


def test_gradients_that_cannot_be_checked_are_named():
    x, w = torch.randn(8), torch.randn(8, requires_grad=True)
    with pytest.warns(UserWarning, match="gradients of w were not checked"):
        conform.check(lambda x: x * w.detach(), lambda x: x * w, x, grad=True)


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


def test_empty_outputs_alone_are_no_pass():
    x = torch.ones(0, 4)
    with pytest.raises(conform.Inconclusive, match="no element was compared"):
        conform.check(torch.neg, torch.exp, x)
    with pytest.raises(conform.Inconclusive, match="no element was compared"):
        conform.assert_close(-x, torch.exp, x)
    assert conform.check(torch.exp, torch.exp, x, only="as given").status == "pass"
    sized = conform.check(torch.exp, torch.exp, torch.ones(4), axes={0: "n"}, sizes={"n": [0]}, vary=False)
    assert sized.tries == {"as given": "pass", "n=0": "pass"}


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


@needs_cuda
def test_an_output_that_the_kernel_still_holds_is_left_as_it_was():
    kept = []

    def kernel(x, w):
        kept.append(rms_norm(x, w))
        return kept[-1]

    conform.check(kernel, reference, *tensors("cuda"), vary=False)
    assert kept and all(each.isfinite().all() for each in kept)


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
