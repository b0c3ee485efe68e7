"""The ways to trade precision for speed, and PyTorch's settings for them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from typing import Any, NamedTuple


class Switch(NamedTuple):
    cause_id: str
    effect: str
    dtype: str
    tolerance: dict[str, str]


SWITCHES = {
    "cuda.matmul.allow_tf32": Switch("tf32", "multiplies matrices in TF32", "f32", {"intermediate": "tf32"}),
    "cudnn.allow_tf32": Switch("tf32", "convolves in TF32", "f32", {"intermediate": "tf32"}),
    "cuda.matmul.allow_fp16_accumulation": Switch(
        "narrow_sum", "accumulates a matmul in f16", "f16", {"accumulator": "f16"}
    ),
    "cuda.matmul.allow_fp16_reduced_precision_reduction": Switch(
        "narrow_sum", "adds a matmul's partial sums in f16", "f16", {"accumulator": "f16"}
    ),
    "cuda.matmul.allow_bf16_reduced_precision_reduction": Switch(
        "narrow_sum", "adds a matmul's partial sums in bf16", "bf16", {"accumulator": "bf16"}
    ),
}

# Patterns for the steps of a formula.
PRODUCTS = r"@|\b(matmul|conv\w*|attention)\("
SUMS = rf"{PRODUCTS}|(sum|prod|mean|var|std|softmax|pool)\("
# What a kernel may do of its own accord: the dtype and steps that it concerns, and the tolerance for it.
SHORTCUTS = [
    (
        "f32",
        PRODUCTS,
        {"intermediate": "tf32"},
        "TF32 products, which Triton's tl.dot uses unless it is given input_precision='ieee'",
    ),
    *((name, SUMS, {"accumulator": name}, f"an accumulator in {name}") for name in ("f16", "bf16")),
]


def _place_of(name: str) -> tuple[Any, str]:
    import torch

    owner, _, flag = name.rpartition(".")
    return attrgetter(owner)(torch.backends), flag


def switches_on() -> list[str]:
    found = []
    for name in SWITCHES:
        # An older PyTorch lacks some. A newer one will not tell once `fp32_precision` has been set.
        with suppress(AttributeError, RuntimeError):
            found += [name] if getattr(*_place_of(name)) else []
    return found


def turn_off(name: str) -> None:
    setattr(*_place_of(name), False)


@contextmanager
def turned_off(name: str) -> Iterator[None]:
    """Precondition: it is on."""
    import torch

    is_medium = name == "cuda.matmul.allow_tf32" and torch.get_float32_matmul_precision() == "medium"
    turn_off(name)
    try:
        yield
    finally:
        setattr(*_place_of(name), True)
        if is_medium:
            torch.set_float32_matmul_precision("medium")
