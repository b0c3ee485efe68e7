"""What conform does for a backend during one call."""

import json
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from conform.worker import abi
from conform.worker.dtypes import DTYPES, DType
from conform.worker.errors import DeniedError, MisuseError
from conform.worker.layouts import Placement, placement_of
from conform.worker.memory import Array, Guarded, bytes_at, element_strides, read_tensor


class Host:
    def __init__(self, request: abi.Request) -> None:
        self._request = request
        self._is_open = True
        self.outputs: dict[int, Guarded] = {}

    def close(self) -> None:
        self._is_open = False

    def _ask(self, *words: Any) -> Any:
        if not self._is_open:
            raise MisuseError("this ctx belongs to an earlier call")
        return json.loads(self._request(*words) or "null")

    def output(self, index: int, shape: Sequence[int], dtype: DType, placement: Placement) -> Guarded:
        index, ld, *sizes = map(operator.index, (index, placement.ld or 0, *shape))
        if any(abs(number) >= 2**63 for number in (index, ld, *sizes)):
            raise MisuseError(f"output {index} has the shape {list(shape)} and ld {placement.ld}")
        tensor = self._ask("output", index, dtype.code, dtype.bits, sizes, str(placement.layout), ld)
        if not tensor:
            if dtype not in DTYPES:
                self.note(f"output {index} is {dtype.long_name}, and conform never casts a result")
            raise DeniedError
        self.outputs[index] = read_tensor(tensor)
        return self.outputs[index]

    def copy_out(self, index: int, array: Array, dtype: DType, asked: Placement | None) -> None:
        """Makes an array output `index`. Where the call names a layout, the array's own is what is judged."""
        placement = Placement()
        if asked is not None:
            own = placement_of(array.shape, element_strides(array), asked)
            if own is None:
                raise MisuseError(
                    f"output {index} should be in layout {asked.layout}, "
                    f"but has the shape {list(array.shape)} and strides {element_strides(array)}"
                )
            placement = own
        copy_bits(self.output(index, array.shape, dtype, placement).bits, array)

    def scratch(self, node: int, count: int) -> Array:
        memory = self._ask("scratch", operator.index(node), min(operator.index(count), 2**63))
        if memory is None:
            raise DeniedError
        return bytes_at(memory, count)

    def launched(self, node: int) -> None:
        self._ask("launched", operator.index(node))

    def overlap(self, output: int, other: Guarded | int) -> None:
        """The result shares memory with that input, or with the result of that index."""
        self._ask("overlap", output, *((other.handle, 0) if isinstance(other, Guarded) else (0, other)))

    def health(self, health: abi.Health) -> None:
        self._ask("health", health)

    def message(self, text: str) -> None:
        self._ask("message", str(text))

    def note(self, text: str) -> None:
        self._ask("note", str(text))


def copy_bits(bits: Array, array: Array) -> None:
    """As integers, so that no NaN is changed on the way."""
    np.copyto(bits, array.view(bits.dtype.newbyteorder(array.dtype.byteorder)))
