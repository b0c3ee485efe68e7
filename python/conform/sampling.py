"""Chooses the rows of an output that is too costly to judge whole."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from conform.references import Expected, Part
from conform.tensors import Bits, Inputs

if TYPE_CHECKING:
    from conform.checker import Options

SAMPLES = 4
Box = tuple[slice, ...]


def box_around(index: Sequence[int], shape: Sequence[int], share: float) -> Box:
    """That share of a tensor, cut along its first axes."""
    box = []
    for at, extent in zip(index, shape, strict=True):
        if share >= 1:
            break
        length = max(1, int(share * extent))
        box.append(slice(start := min(at, extent - length), start + length))
        share = share * extent if length == 1 else 1
    return tuple(box) or (slice(0, shape[0]),)


def boxes_of(output: Bits, share: float, rng: random.Random) -> list[Box]:
    """At both ends, at random, and at the first NaN, which may be an element that was never written."""
    shape = output.array.shape
    indices = [[0] * len(shape), [size - 1 for size in shape]]
    indices += [[rng.randrange(size) for size in shape] for _ in range(SAMPLES - 2)]
    if output.dtype.is_float:
        for i, row in enumerate(output.array if len(shape) > 1 else [output.array]):
            if (is_special := Bits(output.dtype, row).is_not_finite()).any():
                indices.append(
                    [i] * (len(shape) > 1) + list(map(int, np.unravel_index(is_special.argmax(), row.shape)))
                )
                break
    boxes = [box_around(index, shape, share / SAMPLES) for index in indices]
    return [box for i, box in enumerate(boxes) if box not in boxes[:i]]


def sampled(
    expected: Expected,
    index: int,
    inputs: Inputs,
    outputs: list[Bits],
    repeated: list[Bits],
    options: Options,
) -> tuple[Part, list[Bits], list[Bits], list[str]]:
    """The part and the outputs to judge, and a remark that says which they are."""
    part = expected.parts[index]
    shapes = [tuple(shape) for _, shape in part.reference.infer(*part.operands(inputs))]
    fits = [each.array.shape for each in outputs] == shapes and all(
        shape and 0 not in shape for shape in shapes
    )
    if expected.trace is None or not fits or max(each.array.size for each in outputs) < 4 * SAMPLES:
        return part, outputs, repeated, []
    rng = random.Random(options.seed)
    boxes = [boxes_of(each, options.most_work / expected.work, rng) for each in outputs]
    texts = {
        name: [", ".join(f"{each.start}:{each.stop}" for each in box) for box in own]
        for name, own in zip(part.outputs, boxes, strict=True)
    }

    def cut(tensors: list[Bits]) -> list[Bits]:
        return [
            Bits(each.dtype, each.array[box])
            for each, own in zip(tensors, boxes, strict=False)
            for box in own
        ]

    sample = expected.trace.sampled(index, texts)
    share = sum(each.array.size for each in cut(outputs)) / sum(each.array.size for each in outputs)
    remark = f"only sampled rows were judged at this size, {100 * share:.2g}% of the elements"
    return sample, cut(outputs), cut(repeated), [f"{remark}: {', '.join(sample.outputs)}"]
