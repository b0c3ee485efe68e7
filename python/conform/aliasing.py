"""Whether a kernel's outputs share memory only where the reference's do."""

from collections.abc import Mapping, Sequence
from typing import Any

from conform.references import Expected
from conform.tensors import Inputs, Layout

# In `view_sources`, which gives one number to outputs that may be views of one tensor.
INPUT = 0


def _allowed_sources(expected: Expected, inputs: Inputs) -> list[Sequence[int]]:
    """Any one of them may excuse an overlap."""
    part, trace = expected.parts[0], expected.trace
    layouts = [each.layout for each in inputs.values()]
    # The trace ran on dense tensors. With other strides, `reshape` or `contiguous` may not have to copy.
    if trace and all(each.strides == Layout.dense(each.dtype, each.shape).strides for each in layouts):
        return [trace.view_sources]
    return [part.reference.view_sources(*part.operands(inputs)), *([trace.view_sources] if trace else [])]


def aliasing_failure(
    expected: Expected, inputs: Inputs, overlaps: Mapping[str, str]
) -> dict[str, Any] | None:
    """The record of the first overlap that the reference does not have."""
    names, kernel = list(expected.signature.returned), expected.parts[0].name
    allowed = _allowed_sources(expected, inputs) if overlaps else []
    for output, other in overlaps.items():
        is_input = other not in names
        if any(
            each[names.index(output)] == (INPUT if is_input else each[names.index(other)]) for each in allowed
        ):
            continue
        what = (
            "its input, or a view of it, where a new tensor is due"
            if is_input
            else "the same memory for two outputs"
        )
        return {
            "status": "fail",
            "kind": "aliased",
            "message": f"{output} shares memory with {'the input ' * is_input}{other}",
            "cause_id": f"{kernel}/{'returns_input' if is_input else 'outputs_overlap'}",
            "cause": f"{kernel} returns {what}. "
            "The values are right, but a later write to one changes the other.",
        }
    return None
