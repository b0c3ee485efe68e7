"""Moves tensors between the judge and the array library that a kernel uses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conform.errors import KernelFault
from conform.tensors import ALIGNMENT, Bits, Input, Layout, dtype_of
from conform.worker.abi import require_torch
from conform.worker.dtypes import to_numpy


class Device:
    """NumPy's arrays. A buffer is a copy of an input's whole allocation, in the library's own memory."""

    name = "numpy"
    is_asynchronous = False
    is_mutable = True

    def layout_of(self, array: Any, name: str) -> Layout:
        dtype = dtype_of(array.dtype.name, name)
        if any(stride < 0 or stride % dtype.size for stride in array.strides):
            return Layout.dense(dtype, array.shape)
        return Layout(dtype, array.shape, tuple(stride // dtype.size for stride in array.strides))

    def read(self, array: Any, name: str) -> Bits:
        """It may share the array's memory."""
        dtype = dtype_of(array.dtype.name, name)
        values = np.asarray(array, to_numpy(dtype))
        is_plain = all(stride >= 0 and stride % dtype.size == 0 for stride in values.strides)
        return Bits(dtype, (values if is_plain else values.copy()).view(f"i{dtype.size}"))

    def snapshot(self, array: Any) -> Any:
        """A copy that later calls cannot change. On a GPU it is only queued."""
        return array.copy()

    def storage_of(self, array: Any) -> Any:
        """For `spoil`."""

    def spoil(self, storage: Any) -> None:
        """Overwrites it if nothing else holds it, so that it cannot come back with a right answer in it."""

    def differ(self, first: Any, second: Any) -> bool:
        """In any bit."""
        return not np.array_equal(self.read(first, "").array, self.read(second, "").array)

    def allocate(self, size: int) -> Any:
        memory = np.empty(size + ALIGNMENT, np.uint8)
        return memory[-memory.ctypes.data % ALIGNMENT :][:size]

    def write(self, buffer: Any, memory: NDArray[np.uint8]) -> None:
        buffer[...] = memory

    def memory(self, buffer: Any) -> NDArray[np.uint8]:
        return np.asarray(buffer)

    def view(self, buffer: Any, tensor: Input) -> Any:
        return tensor.layout.view(buffer, tensor.staged.first).view(to_numpy(tensor.layout.dtype))

    def synchronize(self) -> None:
        pass

    @contextmanager
    def watching_outputs(self, is_repeat: bool, fill: int | None = None) -> Iterator[Any]:
        """Poisons or fills new memory, if it can. Gives a function that checks an output's guard bytes."""
        yield None

    def capture(self, array: Any, name: str) -> Input:
        tensor = Input.blank(self.layout_of(array, name), self.name)
        tensor.bits.array[...] = self.read(array, name).array
        return tensor

    def make(self, tensor: Input) -> Any:
        buffer = self.allocate(tensor.staged.memory.size)
        self.write(buffer, tensor.staged.memory)
        return self.view(buffer, tensor)

    def require_plain(self, array: Any, name: str) -> None:
        """A subclass could put off its work until it is read."""
        if type(array).__module__.partition(".")[0] not in ("numpy", "torch", "cupy", "jax", "jaxlib"):
            raise KernelFault("shape", f"{name} is a {type(array).__name__}, not a plain tensor")


class CuPyDevice(Device):
    def __init__(self, name: str) -> None:
        self.name = name
        self._cupy: Any = sys.modules["cupy"]
        self._device = self._cupy.cuda.Device(int(name.partition(":")[2]))

    def read(self, array: Any, name: str) -> Bits:
        return super().read(array.get(), name)

    def allocate(self, size: int) -> Any:
        with self._device:
            return self._cupy.empty(size, np.uint8)

    def write(self, buffer: Any, memory: NDArray[np.uint8]) -> None:
        buffer.set(memory)

    def memory(self, buffer: Any) -> NDArray[np.uint8]:
        return np.asarray(buffer.get())

    def view(self, buffer: Any, tensor: Input) -> Any:
        dtype, shape, strides, _ = tensor.layout
        steps = tuple(stride * dtype.size for stride in strides)
        return self._cupy.ndarray(shape, to_numpy(dtype), buffer.data + tensor.staged.first, steps)

    def synchronize(self) -> None:
        self._device.synchronize()


class JaxDevice(Device):
    """Its arrays are dense and immutable, so the guard bytes stay on the host."""

    is_mutable = False

    def __init__(self, name: str) -> None:
        self.name = name
        self._jax: Any = sys.modules["jax"]
        _, platform, number = name.split(":")
        self._device = next(each for each in self._jax.devices(platform) if each.id == int(number))

    def layout_of(self, array: Any, name: str) -> Layout:
        return Layout.dense(dtype_of(array.dtype.name, name), array.shape)

    def view(self, buffer: Any, tensor: Input) -> Any:
        return self._jax.device_put(np.array(super().view(buffer, tensor)), self._device)


def named(name: str) -> Device:
    library = name.partition(":")[0]
    if library == "torch":
        require_torch((2, 4), "conform")
        from conform.torch_device import TorchDevice

        return TorchDevice(name)
    return CuPyDevice(name) if library == "cupy" else JaxDevice(name) if library == "jax" else Device()


def device_of(value: Any) -> Device | None:
    """None if it is no tensor. No library is imported that the caller has not."""

    def is_a(library: str, name: str) -> bool:
        return isinstance(value, getattr(sys.modules.get(library), name, ()))

    if isinstance(value, np.ndarray):
        return Device()
    if is_a("torch", "Tensor"):
        return named(f"torch:{value.device}")
    if is_a("cupy", "ndarray"):
        return named(f"cupy:{value.device.id}")
    if is_a("jax", "Array"):
        first = min(value.devices(), key=lambda each: each.id)
        return named(f"jax:{first.platform}:{first.id}")
    return None
