"""PyTorch's tensors, on any device."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from conform import _core
from conform.devices import Device
from conform.errors import KernelFault
from conform.tensors import ALIGNMENT, ARRAY_DTYPES, GUARD_BYTES, Bits, Input, Layout, dtype_of

BITS = {1: torch.int8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
NAMES = {getattr(torch, each.long_name): each.name for each in ARRAY_DTYPES if hasattr(torch, each.long_name)}
# A dispatch key that nothing else uses. Unlike a dispatch mode, it reaches inside custom operators and leaves
# torch.compile on. Unlike a replaced kernel, it is not seen by threads that cannot take Python's lock.
KEY = "TESTING_ONLY_GenericMode"
REGISTERING = threading.RLock()


def bytes_of(tensor: torch.Tensor) -> torch.Tensor:
    return torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())


class PoisonedAllocations:
    """Fills what `torch.empty` and its relatives hand out, and adds guard bytes after it."""

    def __init__(self, is_repeat: bool, fill: int | None) -> None:
        self._is_repeat = is_repeat
        self._fill = fill
        self._sizes: dict[int, int] = {}

    def _pattern(self, dtype: str) -> int:
        return _core.poison(dtype, self._is_repeat) if self._fill is None else self._fill

    def allocate(self, op: Any, keys: Any, *args: Any, **kwargs: Any) -> Any:
        with torch._C._ExcludeDispatchKeyGuard(keys):
            made = op(*args, **kwargs)
            is_traced = type(made) is not torch.Tensor or torch._C._len_torch_dispatch_stack() > 0
            if is_traced or made.layout != torch.strided or made.is_meta or kwargs.get("pin_memory"):
                return made
            storage = made.untyped_storage()
            if size := storage.nbytes():
                storage.resize_(0)  # Or the next line would copy it.
                storage.resize_(-(-size // 4) * 4 + GUARD_BYTES)
                pattern = np.uint32(self._pattern(NAMES.get(made.dtype, "f32")))
                bytes_of(made).view(torch.int32).fill_(int(pattern.view(np.int32)))
                self._sizes[storage.data_ptr()] = size
            return made

    def check_guard(self, output: torch.Tensor, name: str) -> None:
        storage = output.untyped_storage()
        size = self._sizes.get(storage.data_ptr(), 0)
        last = output.storage_offset() + sum(
            (n - 1) * step for n, step in zip(output.shape, output.stride(), strict=True)
        )
        # It may have been resized since.
        if not size or storage.nbytes() != -(-size // 4) * 4 + GUARD_BYTES or last * output.itemsize >= size:
            return
        guard = bytes_of(output)[size // 4 * 4 :].cpu().numpy()
        # A view may have another dtype than the allocation, whose pattern repeats every four bytes.
        patterns = {self._pattern(dtype.name) for dtype in ARRAY_DTYPES}
        changes = [
            np.flatnonzero((guard != np.full(guard.size // 4, each, np.uint32).view(np.uint8))[size % 4 :])
            for each in patterns
        ]
        changed = min(changes, key=len)
        if changed.size:
            count = changed[0] // output.itemsize + 1
            place = f"{count} element{'s' * bool(count > 1)} past the end of {name}"
            raise KernelFault("out_of_bounds", f"the kernel wrote out of bounds, {place}")


class TorchDevice(Device):
    def __init__(self, name: str) -> None:
        self.name = name
        self._device = torch.device(name.removeprefix("torch:"))
        self.is_asynchronous = self._device.type == "cuda"
        if self._device.type == "meta":
            raise ValueError("a tensor on the meta device has no values")

    def layout_of(self, array: Any, name: str) -> Layout:
        if array.layout != torch.strided or array.is_nested:
            raise TypeError(f"{name} is sparse or nested; conform takes strided tensors")
        dtype = dtype_of(array.dtype, name)
        offset = array.storage_offset() % (ALIGNMENT // dtype.size)
        return Layout(dtype, tuple(array.shape), array.stride(), offset)

    def read(self, array: Any, name: str) -> Bits:
        dtype = dtype_of(array.dtype, name)
        # Unlike `numpy()`, this leaves the caller's storage resizable.
        return Bits(dtype, np.from_dlpack(array.detach().resolve_neg().view(BITS[dtype.size]).cpu()))

    def snapshot(self, array: Any) -> Any:
        return array.detach().clone()

    def differ(self, first: Any, second: Any) -> bool:
        return not torch.equal(
            *(each.detach().resolve_neg().view(BITS[each.itemsize]) for each in (first, second))
        )

    def allocate(self, size: int) -> Any:
        if self._device.type == "cpu":
            return torch.from_numpy(super().allocate(size))
        return torch.empty(size, dtype=torch.uint8, device=self._device)

    def write(self, buffer: Any, memory: NDArray[np.uint8]) -> None:
        buffer.copy_(torch.from_numpy(memory))

    def memory(self, buffer: Any) -> NDArray[np.uint8]:
        return np.asarray(buffer.cpu().numpy())

    def view(self, buffer: Any, tensor: Input) -> Any:
        dtype, shape, strides, offset = tensor.layout
        element = getattr(torch, dtype.long_name)
        if self._device.type not in ("cpu", "cuda"):
            # Other devices need not have storage that can be sliced, so the offset includes the guard.
            whole = buffer[: len(buffer) // dtype.size * dtype.size]
            return whole.view(element).as_strided(shape, strides, tensor.staged.first // dtype.size)
        storage = buffer.untyped_storage()[tensor.staged.base :]
        return torch.empty(0, dtype=element, device=self._device).set_(storage, offset, shape, strides)

    def synchronize(self) -> None:
        if self._device.type == "cuda":
            torch.cuda.synchronize(self._device)
        elif self._device.type != "cpu":
            getattr(getattr(torch, self._device.type, None), "synchronize", lambda: None)()

    def keep_busy(self, seconds: float) -> None:
        """Queues that much idle time on the current stream."""
        with torch.cuda.device(self._device):
            torch.cuda._sleep(int(seconds * 2e9))

    def storage_of(self, array: Any) -> Any:
        return array.untyped_storage() if self.is_asynchronous else None

    def spoil(self, storage: Any) -> None:
        # One that cannot be resized is another library's memory.
        if storage is not None and storage.resizable() and torch._C._storage_Use_Count(storage._cdata) == 1:
            storage.fill_(0xFF)
            self.synchronize()

    @contextmanager
    def watching_outputs(
        self, is_repeat: bool, fill: int | None = None
    ) -> Iterator[Callable[[Any, str], None]]:
        allocations = PoisonedAllocations(is_repeat, fill)
        key = torch._C._dispatch_key_parse(KEY)
        with REGISTERING:
            others, own = torch.library.Library("_", "IMPL"), torch.library.Library("aten", "IMPL")
            try:
                others.m.fallback_fallthrough(KEY)
                for op in (torch.ops.aten.empty.memory_format, torch.ops.aten.empty_strided.default):
                    own.impl(
                        op, functools.partial(allocations.allocate, op, torch._C.DispatchKeySet(key)), KEY
                    )
                with torch._C._IncludeDispatchKeyGuard(key):
                    yield allocations.check_guard
            finally:
                own._destroy()
                others._destroy()

    def require_plain(self, array: Any, name: str) -> None:
        if type(array) not in (torch.Tensor, torch.nn.Parameter):
            raise KernelFault("shape", f"{name} is a {type(array).__name__}, not a plain tensor")


class Tracked(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, leaf: torch.Tensor, tensor: list[torch.Tensor]) -> torch.Tensor:
        return tensor[0].detach()

    @staticmethod
    def backward(_: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return gradient, None


def tracked(tensor: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The same memory with a gradient, and the leaf that gets it. A leaf could not be changed in place."""
    leaf = tensor.new_zeros(()).expand(tensor.shape).requires_grad_()
    return Tracked.apply(leaf, [tensor]), leaf


def gradients(outputs: list[Any], leaves: list[Any], incoming: list[Any]) -> list[Any]:
    """Zeros for a leaf that no output depends on."""
    pairs = [(output, each) for output, each in zip(outputs, incoming, strict=True) if output.requires_grad]
    if not pairs:
        raise KernelFault("error", "no output of the kernel has a gradient: it needs an autograd.Function")
    # In this thread, a debugger stops in `backward`.
    with torch.autograd.set_multithreading_enabled(False):
        found = torch.autograd.grad([y for y, _ in pairs], leaves, [g for _, g in pairs], allow_unused=True)
    return [
        torch.zeros_like(leaf) if each is None else each for each, leaf in zip(found, leaves, strict=True)
    ]
