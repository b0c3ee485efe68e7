"""Finds out whether a kernel reads memory from `torch.empty` before it has written it.

harness/run/early_reads.cc does the same for a backend, and says why it takes two fills.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from conform.calls import are_equal
from conform.checker import Attempt, Checker
from conform.tensors import Bits

FINITE_BYTE = 0x44
# A race could fail and pass in step with the fills for a while.
CONFIRMATIONS = 3


def _shows_a_read(poisoned: Bits, zeros: Bits, finite: Bits, is_right: bool) -> bool:
    """Only an unwritten byte is what it started as under both fills."""
    was, zero, other = (
        np.ascontiguousarray(each.array).view(np.uint8).reshape(-1, each.dtype.size)
        for each in (poisoned, zeros, finite)
    )
    unwritten = (zero == 0) & (other == FINITE_BYTE)
    changed = ((was != zero) & ~unwritten).any(1)
    if not poisoned.dtype.is_float:
        return is_right and bool(changed.any())
    lost_nan = changed & (np.isnan(poisoned.values) & ~np.isnan(zeros.values)).ravel()
    # Sums in a varying order change a float's last bits whatever it started as.
    return bool(lost_nan.any() or (is_right and changed.any() and not unwritten.any()))


def _what_the_fills_show(checker: Checker, failure: Attempt) -> str:
    def tried(fill: int | None) -> Attempt:
        attempt = checker.attempt(failure.variation, fill=fill)
        if not attempt or not attempt.outcome:
            raise LookupError
        return attempt

    def outputs(attempt: Attempt) -> list[Bits]:
        return attempt.outcome.outputs if attempt.outcome else []

    def recurs(attempt: Attempt, fill: int | None) -> bool:
        return tried(fill).record.get("message") == attempt.record.get("message")

    zeros = tried(0)
    if are_equal(outputs(zeros), outputs(failure)):
        return ""
    finite = tried(FINITE_BYTE * 0x01010101)
    triples = zip(outputs(failure), outputs(zeros), outputs(finite), strict=True)
    if not any(_shows_a_read(*each, not zeros.failed) for each in triples):
        return ""
    if not all(recurs(failure, None) and recurs(zeros, 0) for _ in range(CONFIRMATIONS)):
        return ""
    if zeros.failed:
        return "a NaN there reaches the result. It is wrong even when that starts as zeros."
    if finite.failed:
        return (
            "it is right when that starts as zeros, and wrong when it starts as another number. "
            "It accumulates into memory that it has not cleared: use torch.zeros."
        )
    return (
        "it is right when that starts as zeros or another finite number, but not as NaN. "
        "0 times NaN is NaN, so a factor of 0, such as beta, needs a path that only stores."
    )


def blame_early_read(checker: Checker, failure: Attempt) -> bool:
    if (
        not failure.outcome
        or not failure.outcome.is_poisoned
        or failure.record["kind"] not in ("unwritten", "mismatch")
    ):
        return False
    shown = ""
    with suppress(Exception):
        shown = _what_the_fills_show(checker, failure)
    if not shown:
        return False
    # Its NaNs were written.
    plain = replace(failure, outcome=replace(failure.outcome, is_poisoned=False, repeated=[]))
    checker.judge(plain)
    if not plain.failed:
        return False
    failure.record, failure.part = plain.record, plain.part
    name = failure.expected.parts[failure.part].name
    failure.record["cause_id"] = f"{name}/reads_output"
    failure.record["cause"] = f"{name} reads memory from torch.empty before writing it: {shown}"
    return True
