"""conform.check on outputs that share memory, and on memory that is read before it is written."""

import numpy as np
import pytest
import torch

import conform
from checking import failure_of


@pytest.mark.parametrize(
    "reference", [lambda x: x * 1, lambda x: torch.cat([x]), lambda x: x.clone(), "x + 0"]
)
def test_an_input_must_not_be_returned_for_a_new_tensor(reference):
    failure = failure_of(lambda x: x.view(x.shape), reference, torch.randn(4, 8))
    assert failure.kind == "aliased"
    assert "output shares memory with the input x" in str(failure)


def test_nor_may_a_numpy_array():
    assert failure_of(lambda x: x, "cat", np.ones((4, 8), np.float32)).kind == "aliased"
    conform.check(lambda x: x.T, "transpose(x)", np.ones((4, 8), np.float32))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.float(),
        lambda x: torch.nn.functional.dropout(x, 0.5, training=False),
        lambda x: x.split(2, 1),
        lambda x: x.t().contiguous(),
        lambda x: [x * 2] * 2,
        lambda x: torch.stack([x * 2, x * 3], -1).unbind(-1),
    ],
)
def test_what_the_reference_shares_a_kernel_may(function):
    conform.check(function, function, torch.randn(4, 8), vary=False, views=True)


def test_two_outputs_must_not_be_one_tensor():
    failure = failure_of(lambda x: [x * 2] * 2, lambda x: (x * 2, x + x), torch.randn(4, 8))
    assert "output 1 shares memory with output 0" in str(failure)


def test_an_input_that_may_be_overwritten_may_be_returned():
    conform.check(lambda x: x.mul_(2), lambda x: x * 2, torch.randn(4, 8), vary=False, overwrites=["x"])


@pytest.mark.parametrize(
    ("kernel", "words"),
    [
        (lambda x: torch.empty_like(x).add_(x * 2), "use torch.zeros"),
        (lambda x: torch.empty_like(x) * 0 + x * 2, "0 times NaN"),
        (lambda x: torch.empty_like(x).add_(x * 3), "wrong even when"),
    ],
)
def test_memory_that_is_read_first_is_named(kernel, words):
    failure = failure_of(kernel, lambda x: x * 2, torch.randn(4, 8))
    assert failure.kind == "mismatch"
    assert "reads memory from torch.empty before writing it" in failure.cause
    assert words in failure.cause


def test_zeros_that_are_left_unwritten_are_not_called_a_read():
    def kernel(x):
        y = torch.empty_like(x)
        y[x > 0] = x[x > 0]
        return y

    failure = failure_of(kernel, torch.relu, torch.randn(4, 8))
    assert failure.kind == "unwritten"
    assert "before writing" not in str(failure)
