"""Tries a kernel on one set of inputs after another, until it fails or they run out."""

from __future__ import annotations

import json
import os
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from conform import _core, variations
from conform.aliasing import aliasing_failure
from conform.calls import Kernel, Outcome, Request
from conform.errors import KernelFault, UnsupportedReference
from conform.references import Expect, Expected, Part, as_yaml
from conform.sampling import sampled
from conform.tensors import Array, Bits, Inputs
from conform.variations import SMALL_INTEGERS, Variation
from conform.worker.health import check_up, with_fault

EXPLAIN_SECONDS = 10
# Up to this size, a kernel on the CPU is also called before and after the call that is judged.
MOST_REPEATED_BYTES = 4 << 20
# A kernel may scale the terms of a sum that the reference scales afterwards. Small integers are then not
# exact, but off by less than this share, which is far less than a lost term.
MOST_INEXACT = 2**-15
BATCH = "batch"

Record = dict[str, Any]


@dataclass(frozen=True)
class Options:
    varied: Sequence[str] = ()  # These five list inputs.
    warmed: Sequence[str] = ()
    viewed: Sequence[str] = ()
    differentiated: Sequence[str] = ()
    overwritten: Collection[str] = ()
    overwrites_gradients: bool = False
    axes: variations.Axes = field(default_factory=dict)
    sizes: Mapping[str, Sequence[int]] = field(default_factory=dict)
    tolerance: str | os.PathLike[str] | Mapping[str, Any] | None = None
    rounding: str = "anywhere"
    seed: int = 0
    most_work: float = 0  # Past this, only samples of the outputs are judged. 0 for no limit.


@dataclass
class Attempt:
    variation: Variation
    inputs: Inputs  # With the incoming gradients and the reference's constants.
    expected: Expected
    earlier: Inputs  # What was at the same addresses before.
    outcome: Outcome | None = None
    record: Record = field(default_factory=dict)
    part: int = 0  # The one that the record is of, if it is no pass.
    conclusive: set[str] = field(default_factory=set)
    error: Exception | None = None

    @property
    def failed(self) -> bool:
        return self.record.get("status") == "fail"

    def is_off_by_under(self, share: float) -> bool:
        """Whether the worst wrong elements are, as a share of their own or of their output's size."""
        found = self.record.get("discrepancies", ())
        if not self.outcome or self.record.get("kind") != "mismatch":
            return False
        outputs = dict(zip(self.expected.signature.outputs, self.outcome.outputs, strict=True))
        for each in found:
            output = outputs.get(each["output"]) or outputs[each["output"].rpartition("[")[0]]
            size = variations.typical_size(output.values)
            pairs = [(float(one["expected"]), float(one["actual"])) for one in each["worst"]]
            if not output.dtype.is_float or not all(abs(a - b) < share * max(size, abs(a)) for a, b in pairs):
                return False
        return True


def elements_of(inputs: Inputs) -> int:
    return sum(each.layout.count for each in inputs.values())


def for_core(tensors: Sequence[Bits]) -> list[tuple[str, Array]]:
    return [(dtype.name, array) for dtype, array in tensors]


def merged(records: Sequence[Record]) -> Record:
    """Passes as one."""
    whole = dict(records[0])
    for key in ("checks", "remarks"):
        whole[key] = list(dict.fromkeys(each for record in records for each in record.get(key, ())))
    for key in ("outputs_compared", "elements_compared"):
        whole[key] = sum(record[key] for record in records)
    if ratios := [float(record["budget_used"]) for record in records if "budget_used" in record]:
        whole["budget_used"] = max(ratios)
    return whole


class Checker:
    def __init__(self, kernel: Kernel, expect: Expect, inputs: Inputs, options: Options) -> None:
        self.kernel = kernel
        self.inputs = inputs
        self.options = options
        self.attempts: list[Attempt] = []
        self.on_attempt: Callable[[Variation], None] = lambda _: None
        self._expect = expect
        self._expected: dict[Any, Expected] = {}
        self._last: Inputs = {}
        self._is_lost = False  # Then every call would fail, whatever its inputs.

    def expected_for(self, inputs: Inputs) -> Expected:
        shapes = tuple(each.layout.shape for each in inputs.values())
        if shapes not in self._expected:
            self._expected[shapes] = self._expect(inputs, self.options.differentiated)
        return self._expected[shapes]

    def accepts(self, inputs: Inputs) -> bool:
        """Whether the reference takes these other shapes."""
        try:
            self.expected_for(inputs)
        except (
            RuntimeError,
            ValueError,
            IndexError,
            AssertionError,
            ZeroDivisionError,
            UnsupportedReference,
        ):
            return False
        return True

    def value_variations(self, size: tuple[str, int] | None = None) -> Iterator[list[Variation]]:
        """Each list is tried in turn until one is conclusive."""
        names = tuple(self.options.varied)
        for fill in variations.FILLS if names else ():
            whole = Variation(fill, size=size, names=names)
            is_all = fill in (variations.BOTH_SIGNS, SMALL_INTEGERS) or len(names) == 1
            yield [whole, *[replace(whole, names=names[:1])] * (not is_all), replace(whole, keeps_signs=True)]

    def all_variations(self) -> Iterator[list[Variation]]:
        options = self.options
        yield [Variation()]
        yield from self.value_variations()
        for view in variations.VIEWS if options.viewed else ():
            yield [Variation(view=view, names=tuple(options.viewed))]
        for axis in dict.fromkeys(each[1] for extents in options.axes.values() for each in extents if each):
            for size in options.sizes.get(axis, variations.EDGE_SIZES):
                yield [Variation(size=(axis, size))]

    def run(self, plan: Iterator[list[Variation]]) -> Attempt | None:
        """The first failure, if any."""
        for choices in plan:
            for variation in choices:
                self.on_attempt(variation)
                attempt = self.attempt(variation)
                if attempt is None:
                    continue
                if attempt.failed:
                    return attempt
                # Only a failure's tensors are needed later.
                self.attempts.append(
                    replace(
                        attempt, inputs=attempt.inputs if not self.attempts else {}, earlier={}, outcome=None
                    )
                )
                if attempt.record["status"] == "pass":
                    break
        return None

    def inputs_for(self, variation: Variation) -> Inputs | None:
        """None if the reference does not take them."""
        inputs = self._resized(*variation.size) if variation.size else self.inputs
        if inputs is None:
            return None
        if variation.fill:
            return inputs | {
                name: variations.filled(inputs[name], name, variation, self.options.seed)
                for name in variation.names
            }
        return inputs | {name: variations.viewed(inputs[name], variation.view) for name in variation.names}

    def _resized(self, axis: str, size: int) -> Inputs | None:
        if any(each and each[1] == axis for extents in self.options.axes.values() for each in extents):
            choices = [
                variations.resized(self.inputs, self.options.axes, axis, size, list(self.options.sizes))
            ]
            return next(filter(self.accepts, choices), None)
        if axis != BATCH:
            raise ValueError(f"there is no axis {axis} in `axes`")
        # The first axis of the first input, and of those that seem to share it.
        names = [
            name for name, each in self.inputs.items() if each.layout.shape and not name.startswith("self.")
        ]
        sharing = [name for name in names if self.inputs[name].layout.shape[0] == self.batch]
        for chosen in (sharing, sharing[:1]):
            axes = {
                name: [(1, BATCH), *[None] * (len(self.inputs[name].layout.shape) - 1)] for name in chosen
            }
            if chosen and self.accepts(inputs := variations.resized(self.inputs, axes, BATCH, size)):
                return inputs
        return None

    @property
    def batch(self) -> int:
        return next((each.layout.shape[0] for each in self.inputs.values() if each.layout.shape), 0)

    def attempt(self, variation: Variation, switch: str = "", fill: int | None = None) -> Attempt | None:
        inputs = None if self._is_lost else self.inputs_for(variation)
        if inputs is None:
            return None
        options, expected = self.options, self.expected_for(inputs)
        inputs = inputs | {
            name: variations.incoming_gradient(layout, device, options.seed, name)
            for name, (layout, device) in expected.incoming.items()
        }
        is_cheap = sum(each.staged.memory.size for each in inputs.values()) <= MOST_REPEATED_BYTES
        is_repeated = not self.attempts and (is_cheap or self.kernel.is_asynchronous)
        warmup = {name: variations.shuffled(inputs[name]) for name in options.warmed if is_repeated}
        overwritten = {*options.overwritten, *(expected.incoming if options.overwrites_gradients else ())}
        request = Request(expected.signature, inputs, overwritten, warmup, is_repeated, switch, fill)
        is_same = [each.layout for each in self._last.values()] == [each.layout for each in inputs.values()]
        earlier = inputs | warmup if warmup else self._last if is_same else {}
        attempt = Attempt(
            variation, inputs | expected.constants, expected, earlier and earlier | expected.constants
        )
        self._last = inputs
        try:
            attempt.outcome = self.kernel.call(request)
        except KernelFault as fault:
            attempt.record = {"status": "fail", "kind": fault.kind, "message": str(fault)}
            self._is_lost = fault.is_fatal
        except Exception as error:
            if variation == Variation():
                raise
            attempt.error = error
            attempt.record = self._record_of(error)
        self.judge(attempt)
        if (
            variation.fill == SMALL_INTEGERS
            and attempt.record.get("discrepancies")
            and attempt.is_off_by_under(MOST_INEXACT)
        ):
            attempt.record = {"status": "inconclusive", "message": "the kernel's sums are not exact"}
        if attempt.outcome and attempt.record["status"] != "fail":
            done = ["guards", "inputs", *["stale"] * bool(warmup), *["repeat"] * is_repeated]
            attempt.record["checks"] = [*done * self.kernel.is_called, *attempt.record.get("checks", ())]
        return attempt

    def _record_of(self, error: Exception) -> Record:
        message = "the kernel raised " + "".join(traceback.format_exception_only(error)).strip()
        if fault := check_up(error).fault:
            self._is_lost, message = True, with_fault(message, fault)
        elif isinstance(error, NotImplementedError):
            return {"status": "unsupported", "message": message}
        return {"status": "fail", "kind": "error", "message": message}

    def tolerances(
        self, part: Part, inputs: Inputs, extra: Mapping[str, str] | None = None
    ) -> _core.Tolerances:
        given = extra or self.options.tolerance
        is_as_written = self.options.rounding == "as_written"
        if not isinstance(given, Mapping):
            return _core.Tolerances(
                "budget" if given is None else os.fspath(given), "", is_as_written, part.name
            )
        if not any(isinstance(each, Mapping) for each in given.values()):
            # The keys of one dtype are for the dtypes that the kernel computes in.
            first = [each.layout.dtype.name for each in inputs.values() if each.layout.dtype.is_float][:1]
            made = [dtype for dtype, _ in part.reference.infer(*part.operands(inputs)) if "f" in dtype]
            given = dict.fromkeys([*first, *made], given)
        return _core.Tolerances("tolerance", as_yaml(given), is_as_written, part.name)

    def judge(self, attempt: Attempt, seconds: float = 0, tolerance: Mapping[str, str] | None = None) -> None:
        """Sets its record. `seconds` is the time for finding a cause."""
        if attempt.outcome is None:
            self._excuse_error(attempt)
            return
        records = []
        for index in range(len(attempt.expected.parts)):
            record, conclusive = self._judge_part(attempt, index, seconds, tolerance)
            if record["status"] == "fail":
                attempt.record, attempt.part = record, index
                return
            records.append(record)
            attempt.conclusive |= conclusive
        attempt.part = next((i for i, each in enumerate(records) if each["status"] != "pass"), 0)
        loosest = max(records, key=lambda each: float(each.get("sharpness", 0)))
        attempt.record = merged([records.pop(attempt.part), *records])
        attempt.record |= {key: loosest[key] for key in ("sharpness", "sharpness_text") if key in loosest}
        attempt.record |= aliasing_failure(attempt.expected, attempt.inputs, attempt.outcome.overlaps) or {}

    def _excuse_error(self, attempt: Attempt) -> None:
        """An error on a try counts only if the reference is finite on its inputs, or the device is lost."""
        if self._is_lost or attempt.variation == Variation() or attempt.record.get("kind") != "error":
            return
        for index in range(len(attempt.expected.parts)):
            record, _ = self._judge_part(attempt, index, 0, None)
            if record["status"] == "inconclusive":
                attempt.record = record

    def _judge_part(
        self, attempt: Attempt, index: int, seconds: float, tolerance: Mapping[str, str] | None
    ) -> tuple[Record, set[str]]:
        """Also gives the outputs for which it was conclusive."""
        expected, outcome = attempt.expected, attempt.outcome
        whole = part = expected.parts[index]
        kernels = []
        remarks: list[str] = []
        if outcome:
            first = expected.signature.outputs.index(whole.outputs[0])
            place = slice(first, first + len(whole.outputs))
            outputs, repeated = outcome.outputs[place], outcome.repeated[place]
            if 0 < self.options.most_work < expected.work:
                part, outputs, repeated, remarks = sampled(
                    expected, index, attempt.inputs, outputs, repeated, self.options
                )
            kernels.append((for_core(outputs), for_core(repeated), outcome.is_poisoned, outcome.equal_warmup))
        ((line, loose),) = part.reference.judge(
            *part.operands(attempt.inputs),
            part.operands(attempt.earlier)[1] if attempt.earlier else [],
            part.outputs,
            kernels,
            self.tolerances(part, attempt.inputs, tolerance),
            seconds,
            attempt.variation != Variation(),
        )
        record = json.loads(line)
        record["remarks"] = record.get("remarks", []) + remarks
        judged = [name for name in part.outputs if name not in loose and record.get("outputs_compared")]
        # A sample is named by its output and a subscript.
        return record, {name if part is whole else name.rpartition("[")[0] for name in judged}

    def unproven(self) -> list[str]:
        """The outputs with no conclusive try. Small integers are exact in too many wrong kernels to count."""
        attempts = [each for each in self.attempts if each.variation.fill != SMALL_INTEGERS] or self.attempts
        proven = {name for each in attempts for name in each.conclusive}
        return [name for name in self.expected_for(self.inputs).signature.outputs if name not in proven]
