"""Messages to and from a solution's worker: JSON and plain bytes, so that the judge runs none of its code."""

import json
import socket
from collections.abc import Mapping
from typing import Any

import numpy as np

from conform.tensors import Array, Bits, Input, Inputs, Layout, dtype_of

LONGEST_MESSAGE = 1 << 24


class Channel:
    """Each method raises EOFError if the other end has gone, or TimeoutError."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection

    def _write(self, array: Array) -> None:
        try:
            self._socket.sendall(array.reshape(-1).view(np.uint8).data)
        except ConnectionError:
            raise EOFError from None

    def _fill(self, array: Array) -> Array:
        left = array.reshape(-1).view(np.uint8).data
        while left:
            try:
                count = self._socket.recv_into(left)
            except ConnectionError:
                count = 0
            if not count:
                raise EOFError
            left = left[count:]
        return array

    def send(self, message: Any) -> None:
        text = json.dumps(message).encode()
        self._write(np.frombuffer(len(text).to_bytes(8, "little") + text, np.uint8))

    def receive(self) -> Any:
        size = int(self._fill(np.empty(1, "<u8"))[0])
        if size > LONGEST_MESSAGE:
            raise EOFError
        return json.loads(self._fill(np.empty(size, np.uint8)).tobytes())

    def send_inputs(self, inputs: Mapping[str, Input]) -> None:
        self.send({name: [each.layout.dtype.name, *each.layout[1:]] for name, each in inputs.items()})
        for each in inputs.values():
            self._write(each.staged.memory)

    def receive_inputs(self, device: str) -> Inputs:
        inputs = {}
        for name, (dtype, shape, strides, offset) in self.receive().items():
            inputs[name] = Input.blank(
                Layout(dtype_of(dtype, name), tuple(shape), tuple(strides), offset), device
            )
            self._fill(inputs[name].staged.memory)
        return inputs

    def send_outputs(self, outputs: list[Bits]) -> None:
        self.send([[each.dtype.name, each.array.shape] for each in outputs])
        for each in outputs:
            self._write(each.array)

    def receive_outputs(self) -> list[Bits]:
        forms = [(dtype_of(name, "an output"), shape) for name, shape in self.receive()]
        return [Bits(dtype, self._fill(np.empty(shape, f"i{dtype.size}"))) for dtype, shape in forms]
