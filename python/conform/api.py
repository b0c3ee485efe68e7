"""`conform.check` and `conform.assert_close`. docs/check.md describes them."""

import operator
import os
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from conform import devices, listeners
from conform.arguments import Arguments, captured, flattened, is_parameter, name_of, state_of
from conform.calls import LocalKernel, Outcome, Request, read_output, require_count
from conform.checker import Attempt, Checker, Options
from conform.errors import Failure, Inconclusive
from conform.references import bind
from conform.result import Result, conclude, options_to_repeat
from conform.tensors import Inputs
from conform.variations import Variation, is_statistic, parse_axes

Names = Sequence[str | int] | str
Tolerance = str | os.PathLike[str] | Mapping[str, Any] | None
Rounding = Literal["anywhere", "as_written"]


def check(
    kernel: Callable[..., Any],
    reference: Callable[..., Any] | str,
    /,
    *inputs: Any,
    vary: bool | Names = True,
    grad: bool = False,
    kwargs: Mapping[str, Any] | None = None,
    overwrites: Names = (),
    views: bool | Names = False,
    axes: Mapping[str | int, str] | None = None,
    sizes: Mapping[str, Sequence[int]] | None = None,
    only: str | None = None,
    tolerance: Tolerance = None,
    rounding: Rounding = "anywhere",
    seed: int | None = None,
) -> Result:
    """Calls `kernel(*inputs, **kwargs)`, and raises Failure or Inconclusive unless it computes `reference`.

    reference: a PyTorch function or module, a formula's text, or a stock operator's name.
    vary: also try other values in all float inputs, or in those listed by name or position.
    grad: also check the gradients of the inputs that require one, or else of all float inputs.
    overwrites: the inputs, or "grad" for the incoming gradients, that the kernel may destroy.
    views: also try offset, padded, strided and transposed views of all inputs, or of those listed.
    axes: names for inputs' axes, as in {"x": "rows n", "w": "n"}. Each axis is tried at edge sizes.
    sizes: other sizes for some of those axes. An empty list keeps one as it is.
    only: the name of the one try to make, as a failure prints it.
    tolerance: a tolerance file or its keys, such as {"intermediate": "tf32"}.
    rounding: "as_written" lets the kernel round only where the reference does.
    seed: for the other values. By default that of --conform-seed, which is 0.
    """
    __tracebackhide__ = True
    if not callable(kernel):
        raise TypeError(
            f"the kernel is a {type(kernel).__name__}; for an output that you have, use conform.assert_close"
        )
    _require_types(grad, axes, sizes)
    arguments, expect = bind(reference, kernel, inputs, kwargs or {})
    state, remark = _shared_state(kernel, reference)
    given = arguments.given | state
    tensors = _captured(given)
    floats = [name for name, each in tensors.items() if each.layout.dtype.is_float]
    buffers = [name for name, each in state.items() if not is_parameter(each)]

    def chosen(option: str, value: bool | Names, everything: Sequence[str]) -> list[str]:
        names = (
            everything
            if value is True
            else []
            if value is False
            else arguments.select(option, value, [*state, "grad"][: None if option == "overwrites" else -1])
        )
        return list(dict.fromkeys(names))

    varied = chosen("vary", vary, [name for name in floats if name not in buffers or is_statistic(name)])
    if wrong := [name for name in varied if name not in floats]:
        raise ValueError(f"vary has {wrong[0]}, but only float inputs can vary")
    requiring = [name for name in floats if getattr(given[name], "requires_grad", False)]
    if not requiring or requiring[0] in state:
        requiring = [
            name for name in floats if name not in state and not tensors[name].layout.dtype.is_fp8
        ] + requiring
    if grad and not (requiring and all(tensors[name].device.startswith("torch") for name in requiring)):
        raise ValueError(
            "grad=True needs a PyTorch tensor of floats among the inputs" + (remark and f": {remark}")
        )
    viewable = [name for name in arguments.given if devices.named(tensors[name].device).is_mutable]
    overwritten = chosen("overwrites", overwrites, [])
    named_axes = {name: text for key, text in (axes or {}).items() for name in chosen("axes", [key], [])}
    options = replace(
        common_options(tolerance, rounding, seed),
        varied=varied,
        warmed=[name for name in (floats if vary is False else varied) if name not in state],
        viewed=chosen("views", views, viewable),
        differentiated=requiring if grad else (),
        overwritten=overwritten,
        overwrites_gradients="grad" in overwritten,
        axes=parse_axes(named_axes, tensors),
        sizes=sizes or {},
    )
    if unknown := set(options.sizes) - {
        each[1] for extents in options.axes.values() for each in extents if each
    }:
        raise ValueError(f"sizes has {min(unknown)!r}, which is no axis in `axes`")

    is_asynchronous = any(devices.named(each.device).is_asynchronous for each in tensors.values())
    checker = Checker(LocalKernel(kernel, arguments, is_asynchronous), expect, tensors, options)
    remarks = [*[remark] * bool(remark and vary is not False), *checker.expected_for(tensors).warnings]
    for each in remarks:
        warnings.warn(each, stacklevel=2)
    plan = (
        checker.all_variations()
        if only is None
        else iter([[Variation.parse(only, varied, options.viewed or viewable)]])
    )
    try:
        failure = checker.run(plan)
    except Exception as error:
        message = "".join(traceback.format_exception_only(error)).strip()
        announce(
            {
                "op": name_of(kernel),
                "backend": "kernel",
                "status": "fail",
                "kind": "error",
                "message": message,
            }
        )
        raise
    if not failure and not checker.attempts:
        raise ValueError(f"the reference does not take the inputs of only={only!r}")
    result = replace(conclude(checker, failure), kernel=kernel, arguments=arguments)
    if only is None:
        _require_elements(result, 'To check an empty call on purpose, pass only="as given".')
    result.record.setdefault("remarks", []).extend(remarks)
    if result.failure:
        kept: dict[str, Any] = {
            "grad": grad,
            "overwrites": overwrites,
            "tolerance": tolerance,
            "seed": options.seed,
        }
        kept |= {"rounding": rounding != "anywhere" and rounding}
        if result.failure.variation.size:
            kept |= {"axes": axes, "sizes": sizes}
        result.record["rerun"] = _repeating_call(kernel, reference, arguments, kept, result.failure)
    return _finish(result)


def assert_close(
    actual: Any,
    reference: Callable[..., Any] | str,
    /,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    tolerance: Tolerance = None,
    rounding: Rounding = "anywhere",
) -> Result:
    """Raises Failure or Inconclusive unless `actual` is what `reference` gives for these inputs.

    It is a tensor or several, with the new values of any inputs that the reference changes last.
    """
    __tracebackhide__ = True
    if callable(actual):
        raise TypeError("actual is a function; to have it called, use conform.check")
    arguments, expect = bind(reference, None, inputs, kwargs or {})
    checker = Checker(
        Finished(actual), expect, _captured(arguments.given), common_options(tolerance, rounding, None)
    )
    result = replace(conclude(checker, checker.run(iter([[Variation()]]))), arguments=arguments)
    _require_elements(result, "If that is meant, assert the output's shape instead.")
    return _finish(result)


def _require_elements(result: Result, advice: str) -> None:
    if result.status == "pass" and not result.record["elements_compared"]:
        message = f"every output is empty, so no element was compared. {advice}"
        result.record.update(status="inconclusive", message=message)


class Finished:
    """Stands in for the kernel that gave these outputs."""

    is_called = is_asynchronous = False

    def __init__(self, actual: Any) -> None:
        self._outputs = flattened(actual)

    def switches(self) -> list[str]:
        return []

    def call(self, request: Request) -> Outcome:
        names = request.signature.outputs
        require_count(self._outputs, len(names))
        return Outcome([read_output(each, name) for each, name in zip(self._outputs, names, strict=True)])


def _captured(given: Mapping[str, Any]) -> Inputs:
    if not given:
        raise TypeError("no input is a tensor: give the kernel's inputs after the reference")
    return captured(given)


def _require_types(grad: Any, axes: Any, sizes: Any) -> None:
    if not isinstance(grad, bool):
        raise TypeError("grad is True or False; to choose the inputs, set their requires_grad")
    for name, value, kind, example in (
        ("axes", axes, str, '{"x": "rows n"}'),
        ("sizes", sizes, Iterable, '{"n": [1, 64]}'),
    ):
        if value and not (
            isinstance(value, Mapping) and all(isinstance(each, kind) for each in value.values())
        ):
            raise TypeError(f"{name} is {value!r}, but takes a dict such as {example}")


def common_options(tolerance: Tolerance, rounding: str, seed: int | None) -> Options:
    if not isinstance(tolerance, str | os.PathLike | Mapping | None):
        raise TypeError(
            f"tolerance is {tolerance!r}. conform needs none, but takes a tolerance file or its keys, "
            "such as {'intermediate': 'tf32'}"
        )
    if rounding not in ("anywhere", "as_written"):
        raise ValueError(f"rounding is {rounding!r}, not 'anywhere' or 'as_written'")
    seed = listeners.seed if seed is None else operator.index(seed)
    if seed < 0:
        raise ValueError(f"seed is {seed}, which is negative")
    return Options(tolerance=tolerance, rounding=rounding, seed=seed)


def _shared_state(kernel: Any, reference: Any) -> tuple[dict[str, Any], str]:
    """The reference's parameters and buffers that the kernel can run on, or a remark on why it cannot."""
    own, other = state_of(reference), state_of(kernel)
    forms = [
        {(name, tuple(each.shape), each.dtype) for name, each in state.items()} for state in (own, other)
    ]
    differing = sorted({each[0] for each in forms[0] ^ forms[1]})
    parameters = [name for name in differing if is_parameter(own.get(name, other.get(name)))]
    if not parameters or not any(map(is_parameter, own.values())):
        # A table that the kernel computed wrongly must not be replaced with the right one.
        return {
            name: each
            for name, each in own.items()
            if name not in differing
            and (is_parameter(each) or is_statistic(name) or each.cpu().equal(other[name].cpu()))
        }, ""
    name = parameters[0].removeprefix("self.")
    reason = f"the two modules differ in {name}" if other else "the kernel is not a module that has them too"
    return {}, f"the reference's parameters were not varied, since {reason}"


def _repeating_call(
    kernel: Any, reference: Any, arguments: Arguments, kept: dict[str, Any], failure: Attempt
) -> str:
    def spelled(value: Any, name: str) -> str:
        return repr(value) if value is None or isinstance(value, int | float | str) else name

    words = [
        name_of(kernel),
        spelled(reference, "reference" if name_of(reference) == "kernel" else name_of(reference)),
    ]
    words += map(spelled, arguments.args, arguments.names)
    if arguments.kwargs:
        items = [f"{key!r}: {spelled(each, key)}" for key, each in arguments.kwargs.items()]
        words.append(f"kwargs={{{', '.join(items)}}}")
    options = {key: value for key, value in kept.items() if value} | options_to_repeat(failure.variation)
    return f"conform.check({', '.join([*words, *(f'{key}={value!r}' for key, value in options.items())])})"


def announce(record: dict[str, Any]) -> None:
    for listener in listeners.on_result:
        listener(record)


def _finish(result: Result) -> Result:
    __tracebackhide__ = True
    caller = sys._getframe(2)
    result.record["source"] = f"{caller.f_code.co_filename}:{caller.f_lineno}"
    announce(result.record)
    if result.status == "fail":
        raise Failure(result) from (result.failure.error if result.failure else None)
    if result.status == "inconclusive":
        raise Inconclusive(result)
    return result
