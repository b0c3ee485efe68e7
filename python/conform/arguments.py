"""A call's arguments, with a name for each tensor in them."""

from __future__ import annotations

import copy
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import chain, count
from typing import Any

import numpy as np

from conform.devices import device_of
from conform.tensors import Inputs


@dataclass(frozen=True)
class Slot:
    """Where a tensor was."""

    name: str


def mapped(value: Any, name: str, change: Callable[[Any, str], Any]) -> Any:
    """Applies `change` to everything in lists, tuples, dicts and dataclasses."""
    if is_dataclass(value) and not isinstance(value, type | Slot):
        value = copy.copy(value)
        for field in fields(value):
            item = mapped(getattr(value, field.name, None), f"{name}.{field.name}", change)
            object.__setattr__(value, field.name, item)
        return value
    if type(value) is dict:
        return {key: mapped(item, f"{name}[{key!r}]", change) for key, item in value.items()}
    if type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_make")):
        items = [mapped(item, f"{name}[{i}]", change) for i, item in enumerate(value)]
        return getattr(value, "_make", type(value))(items)
    return change(value, name)


def flattened(returned: Any) -> list[Any]:
    """What a function returned, without None."""
    if isinstance(returned, Mapping):
        returned = [returned[key] for key in sorted(returned)]
    if isinstance(returned, list | tuple):
        return [item for part in returned for item in flattened(part)]
    return (
        [] if returned is None else [np.asarray(returned) if isinstance(returned, np.generic) else returned]
    )


def keys_of(returned: Any) -> list[str]:
    """Of a dict that a function returned, in the order of `flattened`."""
    keys = sorted(returned) if isinstance(returned, Mapping) else []
    return [str(key) for key in keys if returned[key] is not None]


def is_parameter(tensor: Any) -> bool:
    return isinstance(tensor, sys.modules["torch.nn"].Parameter)


def is_module(function: Any) -> bool:
    return isinstance(function, getattr(sys.modules.get("torch.nn"), "Module", ()))


def state_of(function: Any) -> dict[str, Any]:
    """A module's parameters and buffers. `torch.compile` does not change their names here."""
    if not is_module(function):
        return {}
    tensors = chain(function.named_parameters(), function.named_buffers())
    return {"self." + name.replace("_orig_mod.", ""): tensor for name, tensor in tensors}


def call_with_state(
    function: Any, tensors: Mapping[str, Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """A module runs on those of `tensors` that are in its state, and on copies of its other buffers."""
    if not is_module(function):
        return function(*args, **kwargs)
    torch = sys.modules["torch"]
    own = chain(function.named_parameters(), function.named_buffers())
    given, copies = {}, {}
    for (path, tensor), name in zip(own, state_of(function), strict=True):
        if name in tensors:
            given[path] = tensors[name]
        elif not is_parameter(tensor):
            copies[path] = tensor.clone()
    state = given | copies
    returned = torch.func.functional_call(function, state, tuple(args), dict(kwargs))
    # Assigning to a buffer is another way to update it.
    for path, tensor in given.items():
        if state[path] is not tensor and state[path].shape == tensor.shape:
            tensor.copy_(state[path].detach())
    return returned


def name_of(function: Any) -> str:
    function = getattr(function, "_orig_mod", getattr(function, "func", function))
    owner = getattr(function, "__self__", None)
    name = getattr(owner if isinstance(owner, type) else function, "__name__", type(function).__name__)
    return name if name.isidentifier() else "kernel"


def positional_names(function: Any) -> Iterator[str]:
    try:
        function = getattr(function, "_orig_mod", function)
        parameters = list(
            inspect.signature(function.forward if is_module(function) else function).parameters.values()
        )
    except (TypeError, ValueError):
        parameters = []
    names = [
        each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    return chain(names, (f"input{i}" for i in count(len(names))))


class Arguments:
    def __init__(self, names: Iterator[str], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self.given: dict[str, Any] = {}  # The caller's own tensors.
        self.names = [name for name, _ in zip(names, args, strict=False)]
        self.args = [mapped(value, name, self._take) for name, value in zip(self.names, args, strict=True)]
        self.kwargs = {name: mapped(value, name, self._take) for name, value in kwargs.items()}

    def _take(self, value: Any, name: str) -> Any:
        if device_of(value) is None:
            return value
        if name in self.given:
            raise TypeError(f"two inputs are named {name}")
        self.given[name] = value
        return Slot(name)

    def with_tensors(self, tensors: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        def fill(value: Any, _: str) -> Any:
            return tensors[value.name] if isinstance(value, Slot) else value

        return mapped(self.args, "", fill), mapped(self.kwargs, "", fill)

    def call(self, function: Any, tensors: Mapping[str, Any]) -> Any:
        return call_with_state(function, tensors, *self.with_tensors(tensors))

    def select(self, option: str, chosen: Any, others: Sequence[str] = ()) -> list[str]:
        """The tensors that an option lists, by name or position. A list's name stands for its items."""
        known = [*self.given, *others]
        found = []
        for each in [chosen] if isinstance(chosen, str | int) else chosen:
            if not isinstance(each, str | int):
                raise TypeError(f"{option} takes names or positions, not a {type(each).__name__}")
            name = self.names[each] if isinstance(each, int) and each < len(self.names) else str(each)
            matches = [one for one in known if one == name or one.startswith((f"{name}[", f"{name}."))]
            matches = matches or [one for one in known if one == f"self.{name}"]
            if not matches:
                raise ValueError(f"{option} has {each!r}, which is none of {', '.join(known)}")
            found += matches
        return found


def captured(tensors: Mapping[str, Any]) -> Inputs:
    """Copies of them. As in PyTorch, a scalar on the CPU may meet tensors on any device."""
    inputs = {
        name: device.capture(each, name) for name, each in tensors.items() if (device := device_of(each))
    }
    places = {each.device: name for name, each in reversed(inputs.items()) if each.layout.shape}
    if len(places) > 1:
        listed = " and ".join(f"{name} is on {device}" for device, name in reversed(places.items()))
        raise ValueError(f"the inputs are on mixed devices: {listed}")
    return inputs
