"""Guarded allocations on a PyTorch device."""

from collections.abc import Sequence
from typing import Any

import torch

from conform.worker.dtypes import DTYPES, DType
from conform.worker.layouts import round_up
from conform.worker.memory import Allocation

WIDEST = max(dtype.size for dtype in DTYPES)


def has_dtype(dtype: DType) -> bool:
    return dtype.is_packed or hasattr(torch, dtype.long_name)


def to_torch(dtype: DType) -> torch.dtype:
    """A packed dtype's tensors hold bytes."""
    if not has_dtype(dtype):
        raise NotImplementedError(f"PyTorch {torch.__version__} has no {dtype.long_name}")
    return torch.uint8 if dtype.is_packed else getattr(torch, dtype.long_name)


class TorchMirror:
    """Moves each allocation to the device once, guards and gaps included. The CPU uses them in place."""

    def __init__(self, device: Any) -> None:
        self._device = torch.device(device)
        self._buffers: dict[Allocation, torch.Tensor] = {}
        self._storages: dict[Allocation, torch.UntypedStorage] = {}

    @property
    def is_in_place(self) -> bool:
        return bool(self._device.type == "cpu")

    def tensor(
        self, allocation: Allocation, first: int, dtype: DType, shape: Sequence[int], strides: Sequence[int]
    ) -> torch.Tensor:
        """`first` is the first element's position in the allocation, in bytes. Strides count elements."""
        buffer, element = self._buffer(allocation), to_torch(dtype)
        if self._device.type not in ("cpu", "cuda"):
            # Other devices need not have storage that can be sliced, so the offset includes the guard.
            return buffer.view(element).as_strided(shape, strides, first // dtype.size)
        if allocation not in self._storages:
            # Each slice is another storage to PyTorch, which would then see no overlap between inputs.
            self._storages[allocation] = buffer.untyped_storage()[allocation.base :]
        storage = self._storages[allocation]
        offset = (first - allocation.base) // dtype.size
        return torch.empty(0, dtype=element, device=self._device).set_(storage, offset, shape, strides)

    def copy_back(self) -> None:
        if self.is_in_place:
            return
        for allocation, buffer in self._buffers.items():
            for part in allocation.live:
                torch.from_numpy(allocation.memory[part]).copy_(buffer[part])

    def _buffer(self, allocation: Allocation) -> torch.Tensor:
        if allocation not in self._buffers:
            buffer = host = torch.from_numpy(allocation.memory)
            if not self.is_in_place:
                # A whole number of elements of any dtype.
                buffer = torch.empty(round_up(len(host), WIDEST), dtype=torch.uint8, device=self._device)
                for part in allocation.live:
                    buffer[part].copy_(host[part])
            self._buffers[allocation] = buffer
        return self._buffers[allocation]
