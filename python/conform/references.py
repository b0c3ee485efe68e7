"""The three kinds of reference, as the judge takes them: a function, a formula's text or a stock operator."""

from __future__ import annotations

import ast
import json
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, count
from typing import TYPE_CHECKING, Any

from conform import _core
from conform.arguments import Arguments, Slot, flattened, name_of, positional_names
from conform.calls import Signature
from conform.devices import device_of
from conform.names import Names
from conform.tensors import Inputs, Layout
from conform.worker.abi import require_torch

if TYPE_CHECKING:
    from conform.tracing import Trace


def as_yaml(value: Any) -> str:
    """JSON, with YAML's spelling of what is not finite."""

    def plain(each: Any) -> Any:
        is_number = hasattr(each, "item") and not isinstance(each, type)
        return each.item() if is_number else getattr(each, "__name__", str(each))

    return json.dumps(value, default=plain).replace("Infinity", ".inf").replace(": NaN", ": .nan")


@dataclass(frozen=True)
class Part:
    """One call of an operator. Gradients are a part of their own, since another kernel computes them."""

    reference: _core.Reference
    name: str
    inputs: Sequence[str | None]  # In signature order.
    attrs: Mapping[str, Any]
    outputs: Sequence[str]
    entry: Mapping[str, Any] | None = (
        None  # Its definition without its formula, unless it is a stock operator.
    )
    text: str = ""
    origins: Sequence[tuple[str, str]] = ()

    @classmethod
    def stock(
        cls, name: str, inputs: Sequence[str | None], attrs: Mapping[str, Any], outputs: Sequence[str]
    ) -> Part:
        return cls(_core.Reference(name, as_yaml({"attrs": attrs})), name, inputs, attrs, outputs)

    @classmethod
    def formula(
        cls,
        entry: Mapping[str, Any],
        text: str,
        origins: Sequence[tuple[str, str]],
        inputs: Sequence[str | None],
        attrs: Mapping[str, Any],
        outputs: Sequence[str],
    ) -> Part:
        reference = _core.Reference(as_yaml(entry), text, origins, as_yaml({"attrs": attrs}))
        return cls(reference, entry["name"], inputs, attrs, outputs, entry, text, origins)

    def operands(self, inputs: Inputs) -> tuple[list[str], list[_core.Staged | None]]:
        return [name or "" for name in self.inputs], [
            inputs[name].staged if name else None for name in self.inputs
        ]


@dataclass(frozen=True)
class Expected:
    """What a kernel must do with inputs of certain shapes."""

    signature: Signature
    parts: Sequence[Part]
    constants: Inputs = field(default_factory=dict)
    incoming: Mapping[str, tuple[Layout, str]] = field(default_factory=dict)  # Gradients, with their devices.
    work: float = 0  # These three are as in the trace.
    longest_reduction: int = 0
    trace: Trace | None = None
    warnings: Sequence[str] = ()


# Gets the inputs, and the names of those to differentiate by.
Expect = Callable[[Inputs, Sequence[str]], Expected]


def _with_outputs(
    part: Part, inputs: Inputs, differentiated: Sequence[str], updated: Sequence[str] = ()
) -> Expected:
    if differentiated:
        raise ValueError("grad=True needs a PyTorch function or module as the reference")
    number = len(part.reference.infer(*part.operands(inputs))) - len(updated)
    names = ["output"] if number == 1 else [f"output {i}" for i in range(number)]
    signature = Signature(names, updated, returns_updated=bool(updated))
    return Expected(signature, [Part(**vars(part) | {"outputs": signature.outputs})])


def _given(arguments: Arguments) -> dict[str, Any]:
    return dict(zip(arguments.names, arguments.args, strict=True)) | arguments.kwargs


def _stock(name: str, arguments: Arguments) -> Expect:
    given = _given(arguments)
    inputs: list[str | None] = []
    for keyword, arity in _core.stock_inputs(name):
        value = given.pop(keyword, None)
        if arity == "list":
            value = [
                value,
                *(given.pop(each) for each in arguments.names[1:] if isinstance(given[each], Slot)),
            ]
        slots = flattened(value)
        if (
            not all(isinstance(each, Slot) for each in slots)
            or (len(slots) > 1 and arity != "list")
            or (not slots and arity != "optional")
        ):
            raise TypeError(f"{name} needs a tensor as its input {keyword}")
        inputs += [each.name for each in slots] or [None]
    if extra := [each for each in arguments.names if each in given]:
        raise TypeError(f"{name} has no input for {extra[0]}; give its attributes in kwargs")
    attrs = {key: value for key, value in given.items() if value is not None}
    part = Part.stock(name, inputs, attrs, [])
    updated = [each for i in _core.stock_updates(name) if (each := inputs[i])]
    return lambda tensors, differentiated: _with_outputs(part, tensors, differentiated, updated)


def _formula(text: str, name: str, arguments: Arguments) -> Expect:
    text = textwrap.dedent(text).strip("\n")
    with suppress(SyntaxError):
        ast.parse(text.strip(), mode="eval")
        text = f"return {text.strip()}"
    given = _given(arguments)
    tensors = {key: value for key, value in given.items() if value is None or isinstance(value, Slot)}
    attrs = {key: value for key, value in given.items() if key not in tensors}

    def expect(inputs: Inputs, differentiated: Sequence[str]) -> Expected:
        specs = {
            key: {"dtype": inputs[key].layout.dtype.name} if slot else {"optional": True}
            for key, slot in tensors.items()
        }
        entry = {"name": name, "inputs": specs} | ({"attrs": attrs} if attrs else {})
        names = [key if slot else None for key, slot in tensors.items()]
        return _with_outputs(Part.formula(entry, text + "\n", [], names, {}, []), inputs, differentiated)

    return expect


def bind(
    reference: Any,
    kernel: Any,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    name: str = "",
    keywords: Sequence[str] = (),
) -> tuple[Arguments, Expect]:
    """Names the arguments as the reference does, or else as the kernel does.

    `name` and `keywords` are the kernel's, for one that has no Python signature.
    """
    if not isinstance(reference, str) and (device_of(reference) or not callable(reference)):
        raise TypeError(
            f"the reference is a {type(reference).__name__}, but must be the function that computes it: "
            "an error bound comes from the steps of a computation, which a result does not show"
        )
    name = Names().new(name or (name_of(kernel) if kernel else "kernel"))
    kernels = iter(keywords) if keywords else positional_names(kernel)
    if not isinstance(reference, str):
        require_torch((2, 4), "tracing a reference")
        from conform.tracing import Trace

        names: Iterator[str] = positional_names(reference)
        first = next(names)
        arguments = Arguments(kernels if first == "input0" else chain([first], names), args, kwargs)
        return arguments, lambda inputs, differentiated: Trace(
            reference, name, arguments, inputs, differentiated
        ).expected()
    own = [keyword for keyword, _ in _core.stock_inputs(reference)]
    if not own:
        arguments = Arguments(kernels, args, kwargs)
        if reference.isidentifier() and reference not in arguments.given:
            _core.Reference(reference, "{}")  # Raises, with the nearest stock operator's name.
        return arguments, _formula(reference, name, arguments)
    arguments = Arguments(chain(own, (f"input{i}" for i in count(len(own)))), args, kwargs)
    return arguments, _stock(reference, arguments)
