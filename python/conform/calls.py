"""Calls a kernel in this process, on guarded copies of its inputs."""

import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from conform import devices
from conform.arguments import Arguments, flattened, keys_of
from conform.errors import KernelFault
from conform.precision import switches_on, turned_off
from conform.tensors import Bits, Inputs
from conform.worker.overlaps import overlaps

# The delay must outlast the call, even on a busy host.
SHORTEST_DELAY, LONGEST_DELAY = 0.02, 0.1


class Signature(NamedTuple):
    """What the reference gives. The outputs come in this order: returned, updated, gradients."""

    returned: Sequence[str]
    updated: Sequence[str] = ()  # These two are inputs' names.
    differentiated: Sequence[str] = ()
    # A returned output's position, and the input that is its gradient.
    incoming: Sequence[tuple[int, str]] = ()
    returns_updated: bool = False  # The reference returns them too, so a kernel may.
    keys: Sequence[str] = ()  # If it returns a dict.

    @property
    def outputs(self) -> list[str]:
        return [*self.returned, *self.updated, *(f"{name}.grad" for name in self.differentiated)]


class Request(NamedTuple):
    signature: Signature
    inputs: Inputs
    may_overwrite: Collection[str]
    warmup: Inputs  # Other values for an earlier call, if there is to be one.
    repeats: bool
    switches: str = ""  # Settings of PyTorch's to turn off meanwhile, with spaces between them.
    fill: int | None = None  # Four bytes that new memory starts as, in place of poison.


@dataclass
class Outcome:
    outputs: list[Bits]
    repeated: list[Bits] = field(default_factory=list)  # Of a second call, if they differ.
    equal_warmup: bool = False
    is_poisoned: bool = False
    was_delayed: bool = False  # The second call was queued behind other work.
    seconds: float = 0
    # A returned output's name, to that of an input or an earlier output whose memory it shares.
    overlaps: dict[str, str] = field(default_factory=dict)


class Kernel(Protocol):
    is_called: bool  # Or its outputs were given.
    is_asynchronous: bool  # It runs on a GPU, where further calls cost little.

    def call(self, request: Request) -> Outcome:
        """Raises KernelFault, or whatever the kernel does."""

    def switches(self) -> list[str]:
        """Those of `precision.SWITCHES` that are on."""


def are_equal(first: Sequence[Bits], second: Sequence[Bits]) -> bool:
    return len(first) == len(second) and all(
        np.array_equal(a.array, b.array) for a, b in zip(first, second, strict=True)
    )


def as_output(value: Any, name: str) -> tuple[devices.Device, Any]:
    device = devices.device_of(value)
    if device is None:
        raise KernelFault("shape", f"{name} is a {type(value).__name__}, not a tensor")
    device.require_plain(value, name)
    return device, value


def read_output(value: Any, name: str) -> Bits:
    try:
        return as_output(value, name)[0].read(value, name)
    except TypeError as error:
        raise KernelFault("shape", str(error)) from None


def require_count(returned: Sequence[Any], count: int) -> None:
    if len(returned) != count:
        outputs = f"{len(returned)} output{'s' * (len(returned) != 1)}"
        raise KernelFault("shape", f"the kernel returned {outputs}, but the reference returns {count}")


def outputs_of(returned: Any, signature: Signature, tensors: Mapping[str, Any]) -> list[Any]:
    """What a kernel returned, and then the inputs that it was to update."""
    if (keys := keys_of(returned)) and signature.keys and keys != list(signature.keys):
        raise KernelFault("shape", f"the kernel returned the keys {keys}, not {list(signature.keys)}")
    outputs = flattened(returned)
    updated = [tensors[name] for name in signature.updated]
    if len(outputs) > len(signature.returned):
        outputs = [each for each in outputs if not any(each is one for one in updated)]
    if signature.returns_updated and len(outputs) == len(signature.returned) + len(updated):
        outputs = outputs[: len(signature.returned)]
    require_count(outputs, len(signature.returned))
    return outputs + updated


class LocalKernel:
    is_called = True

    def __init__(
        self, function: Callable[..., Any], arguments: Arguments, is_asynchronous: bool = False
    ) -> None:
        self.is_asynchronous = is_asynchronous
        self._function = function
        self._arguments = arguments
        # Kept from call to call, so that new values come at the same addresses.
        self._buffers: dict[str, tuple[devices.Device, Any]] = {}

    def switches(self) -> list[str]:
        return switches_on() if "torch" in sys.modules else []

    def call(self, request: Request) -> Outcome:
        with ExitStack() as stack:
            for switch in request.switches.split():
                stack.enter_context(turned_off(switch))
            if request.signature.differentiated:
                stack.enter_context(sys.modules["torch"].inference_mode(False))
                stack.enter_context(sys.modules["torch"].enable_grad())
            earlier: list[Bits] = []
            if request.warmup:
                # These values may be outside what the kernel takes.
                with suppress(Exception):
                    earlier = self._once(request, request.inputs | request.warmup).outputs
            outcome = self._once(request, request.inputs)
            outcome.equal_warmup = are_equal(earlier, outcome.outputs)
            if request.repeats:
                delay = min(2 * outcome.seconds + SHORTEST_DELAY, LONGEST_DELAY)
                second = self._once(request, request.inputs, delay)
                outcome.repeated = [] if are_equal(second.outputs, outcome.outputs) else second.outputs
                outcome.was_delayed = second.was_delayed
            return outcome

    def _place(self, inputs: Inputs) -> dict[str, Any]:
        for name, tensor in inputs.items():
            memory = tensor.staged.memory
            if name not in self._buffers or len(self._buffers[name][1]) != memory.size:
                self._buffers.pop(name, None)
                device = devices.named(tensor.device)
                self._buffers[name] = device, device.allocate(memory.size)
            device, buffer = self._buffers[name]
            device.write(buffer, memory)
        return {
            name: self._buffers[name][0].view(self._buffers[name][1], each) for name, each in inputs.items()
        }

    def _delay(self, device: Any, inputs: Inputs, seconds: float) -> None:
        """The float inputs arrive late on the current stream, to catch a kernel that does not wait."""
        floats = [
            name for name, each in inputs.items() if each.layout.dtype.is_float and each.device == device.name
        ]
        late = [(buffer, buffer.clone()) for _, buffer in map(self._buffers.__getitem__, floats)]
        for buffer, _ in late:
            buffer.fill_(0xFF)
        device.synchronize()
        device.keep_busy(seconds)
        for buffer, values in late:
            buffer.copy_(values)

    def _once(self, request: Request, inputs: Inputs, delay: float = 0) -> Outcome:
        outcome, spent = self._observe(request, inputs, delay)
        for device, storage in spent:
            device.spoil(storage)
        return outcome

    def _observe(self, request: Request, inputs: Inputs, delay: float) -> tuple[Outcome, list[Any]]:
        """Also gives each output's device and storage."""
        signature = request.signature
        tensors = self._place(inputs)
        device = self._buffers[max(inputs, key=lambda name: bool(inputs[name].layout.shape))][0]
        was_delayed = delay > 0 and device.is_asynchronous
        device.synchronize()
        if was_delayed:
            self._delay(device, inputs, delay)
        start = time.perf_counter()
        with device.watching_outputs(delay > 0, request.fill) as check_guard:
            outputs, snapshots = self._run(signature, tensors)
        seconds = time.perf_counter() - start
        device.synchronize()

        for name, tensor in inputs.items():
            own, buffer = self._buffers[name]
            may_change = name in request.may_overwrite or name in signature.updated
            if damage := tensor.staged.damage(own.memory(buffer), name, may_change):
                raise KernelFault(*damage)
        bits = [read_output(each, name) for each, name in zip(snapshots, signature.outputs, strict=True)]
        for output, early, name in zip(outputs, snapshots, signature.outputs, strict=True):
            place = as_output(output, name)[0].name
            if place.partition(":")[0] == device.name.partition(":")[0] and place != device.name:
                raise KernelFault("shape", f"{name} is on {place}, but the inputs are on {device.name}")
            if check_guard and place == device.name:
                check_guard(output, name)
            is_final = not signature.differentiated or name.endswith(".grad")
            if device.is_asynchronous and is_final and place == device.name and device.differ(early, output):
                raise KernelFault(
                    "nondeterministic",
                    f"the kernel left work running on another stream: {name} changed after the current "
                    "stream had finished. Make the current stream wait for the other one before returning",
                )
        owners = [as_output(*pair)[0] for pair in zip(outputs, signature.outputs, strict=True)]
        spent = [(owner, owner.storage_of(output)) for owner, output in zip(owners, outputs, strict=True)]
        kept = {name: each for name, each in tensors.items() if name not in request.may_overwrite}
        shared = dict(overlaps(dict(zip(signature.returned, outputs, strict=False)), kept))
        is_poisoned = bool(check_guard) and request.fill is None
        return Outcome(
            bits, is_poisoned=is_poisoned, was_delayed=was_delayed, seconds=seconds, overlaps=shared
        ), spent

    def _run(self, signature: Signature, tensors: dict[str, Any]) -> tuple[list[Any], list[Any]]:
        """The outputs, and copies of them as the current stream saw them when they were returned."""
        leaves = []
        if signature.differentiated:
            from conform.torch_device import gradients, tracked

            for name in signature.differentiated:
                tensors[name], leaf = tracked(tensors[name])
                leaves.append(leaf)
        outputs = outputs_of(self._arguments.call(self._function, tensors), signature, tensors)
        # A backward kernel may destroy what the forward one returned.
        snapshots = [
            as_output(*pair)[0].snapshot(pair[0]) for pair in zip(outputs, signature.outputs, strict=False)
        ]
        if leaves:
            roots, incoming = zip(
                *((outputs[i], tensors[name]) for i, name in signature.incoming), strict=True
            )
            for (i, _), root, gradient in zip(signature.incoming, roots, incoming, strict=True):
                if root.shape != gradient.shape:
                    shapes = f"{list(root.shape)}, but should be {list(gradient.shape)}"
                    raise KernelFault("shape", f"{signature.outputs[i]} has the shape {shapes}")
            found = gradients(list(roots), leaves, list(incoming))
            outputs += found
            snapshots += [each.clone() for each in found]
        return outputs, snapshots
