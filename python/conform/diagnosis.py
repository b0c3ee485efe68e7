"""Makes a failure small, and finds out what it depends on."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from conform.calls import are_equal
from conform.checker import BATCH, EXPLAIN_SECONDS, Attempt, Checker, elements_of
from conform.early_reads import blame_early_read
from conform.precision import PRODUCTS, SHORTCUTS, SWITCHES
from conform.variations import Variation

# A larger failure is first tried with fewer rows, since finding a cause takes many passes over it.
MOST_EXPLAINED_ELEMENTS = 1 << 19
MOST_INPUTS_PUT_BACK = 16
# Extreme values make some mistake give these too, so finding one there would prove nothing.
UNIFORM_PATTERNS = ("pattern/zeros", "pattern/nan", "pattern/infinite", "pattern/constant")


def _if_it_fails_alike(checker: Checker, failure: Attempt, variation: Variation) -> Attempt:
    with suppress(Exception):
        other = checker.attempt(variation)
        if other and other.failed and other.record["kind"] == failure.record["kind"]:
            return other
    return failure


def _with_fewer_rows(checker: Checker, failure: Attempt) -> Attempt:
    size = (
        elements_of(failure.inputs) + sum(each.array.size for each in failure.outcome.outputs)
        if failure.outcome
        else 0
    )
    rows = max(2, math.ceil(checker.batch * MOST_EXPLAINED_ELEMENTS / max(size, 1)))
    # An integer may be the index of a row that would be cut off, and that could end the process.
    integers = (each.bits.array for each in failure.inputs.values() if not each.layout.dtype.is_float)
    if rows >= checker.batch or failure.variation.size or any((abs(each) >= rows).any() for each in integers):
        return failure
    return _if_it_fails_alike(checker, failure, replace(failure.variation, size=(BATCH, rows)))


def _with_fewer_changes(checker: Checker, failure: Attempt) -> Attempt:
    for name in reversed(failure.variation.names[:MOST_INPUTS_PUT_BACK]):
        if others := tuple(each for each in failure.variation.names if each != name):
            failure = _if_it_fails_alike(checker, failure, replace(failure.variation, names=others))
    return failure


def _passes_without(checker: Checker, failure: Attempt, switch: str) -> bool:
    with suppress(Exception):
        other = checker.attempt(failure.variation, switch)
        return bool(other and other.record["status"] == "pass")
    return False


def guilty_switches(checker: Checker, failure: Attempt, switches: Sequence[str]) -> list[str]:
    """Those without which the kernel passes."""
    text = failure.expected.parts[failure.part].text
    dtypes = {each.layout.dtype.name for each in failure.inputs.values()}
    on = [name for name in switches if SWITCHES[name].dtype in dtypes]
    if text and not re.search(PRODUCTS, text):
        return []
    groups = [[name] for name in on] + [on] * (len(on) > 1)
    return next((names for names in groups if _passes_without(checker, failure, " ".join(names))), [])


def within(checker: Checker, failure: Attempt, dtype: str, tolerance: Mapping[str, str]) -> Attempt | None:
    """The attempt as judged under that tolerance, unless it still fails."""
    # The relaxed bound is wide enough to hide plain bugs too.
    if not failure.is_off_by_under(2**-4 if dtype == "bf16" else 2**-7):
        return None
    relaxed = replace(failure, conclusive=set())
    checker.judge(relaxed, tolerance=tolerance)
    return None if relaxed.failed else relaxed


def _blame_precision(checker: Checker, failure: Attempt) -> bool:
    part = failure.expected.parts[failure.part]
    guilty = guilty_switches(checker, failure, checker.kernel.switches())
    if guilty:
        switches = [SWITCHES[name] for name in guilty]
        settings = " and ".join(f"torch.backends.{name} = False" for name in guilty)
        failure.record["cause_id"] = f"{part.name}/{switches[0].cause_id}"
        failure.record["cause"] = (
            f"{part.name} {' and '.join(each.effect for each in switches)}. It passes with {settings}. "
            f"If that precision is intended, allow it with tolerance={switches[0].tolerance}."
        )
    return bool(guilty)


def _advise_on_precision(checker: Checker, failure: Attempt) -> None:
    """For a kernel whose precision no setting of PyTorch's decides."""
    record, text = failure.record, failure.expected.parts[failure.part].text
    is_open = not _names_a_cause(failure) or "/narrow_" in record.get("cause_id", "")
    if record["kind"] != "mismatch" or checker.options.tolerance or not is_open:
        return
    dtypes = {each.layout.dtype.name for each in failure.inputs.values()}
    for dtype, steps, tolerance, what in SHORTCUTS:
        if dtype not in dtypes or (text and not re.search(steps, text)):
            continue
        if within(checker, failure, dtype, tolerance):
            advice = (
                f"Errors of this size can come from {what}. If that is so and intended, use {tolerance=}."
            )
            record["cause"] = f"{record.get('cause', '')} {advice}".lstrip()
            return


def _names_a_cause(attempt: Attempt) -> bool:
    return "cause_line" in attempt.record or not attempt.record.get("cause_id", "pattern/").startswith(
        "pattern/"
    )


def _explained(checker: Checker, failure: Attempt) -> Attempt:
    """A fault that only just shows on these values may be plain on others."""
    deadline = time.monotonic() + EXPLAIN_SECONDS
    checker.judge(failure, EXPLAIN_SECONDS)
    for variation, *_ in checker.value_variations(failure.variation.size):
        left = deadline - time.monotonic()
        if (
            _names_a_cause(failure)
            or failure.record["kind"] != "mismatch"
            or failure.record.get("cause_id") in UNIFORM_PATTERNS
            or failure.variation.view
            or left <= 0
        ):
            break
        other = (
            failure
            if variation.fill == failure.variation.fill
            else _if_it_fails_alike(checker, failure, variation)
        )
        if other is not failure:
            other = _with_fewer_changes(checker, other)
            checker.judge(other, left)
            failure = other if _names_a_cause(other) else failure
    return failure


def _blame_missing_update(failure: Attempt) -> bool:
    assert failure.outcome is not None
    signature = failure.expected.signature
    outputs = dict(zip(signature.outputs, failure.outcome.outputs, strict=True))
    wrong = [each["output"] for each in failure.record.get("discrepancies", ())]
    if not wrong or not all(
        name in signature.updated and are_equal([outputs[name]], [failure.inputs[name].bits])
        for name in wrong
    ):
        return False
    name = failure.expected.parts[failure.part].name
    failure.record["cause_id"] = f"{name}/not_updated"
    failure.record["cause"] = (
        f"{name} leaves {', '.join(wrong)} unchanged, which the reference updates in place."
    )
    return True


def diagnose(checker: Checker, first: Attempt) -> Attempt:
    """The simplest failure like it, with its cause."""
    failure = _with_fewer_changes(checker, _with_fewer_rows(checker, first))
    is_open = (
        failure.outcome and failure.record["kind"] != "aliased" and not blame_early_read(checker, failure)
    )
    if is_open and not (
        failure.record["kind"] == "mismatch"
        and (_blame_missing_update(failure) or _blame_precision(checker, failure))
    ):
        failure = _explained(checker, failure)
        _advise_on_precision(checker, failure)
    remarks = failure.record.setdefault("remarks", [])
    if failure.variation.name != first.variation.name:
        remarks.append(f"it failed first on the inputs '{first.variation.name}': {first.record['message']}")
    if failure.record["kind"] == "nondeterministic" and failure.outcome and failure.outcome.was_delayed:
        remarks.append(
            "the second call's inputs were still being written on the current stream, so a kernel on "
            "another stream must wait for that one"
        )
    return failure
