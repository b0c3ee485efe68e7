"""From what a backend's function returned to conform's outputs. Nothing is cast, reshaped or reordered."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from conform.worker.context import as_shape
from conform.worker.dtypes import DTYPES, parse_dtype
from conform.worker.errors import MisuseError
from conform.worker.graph import Graph
from conform.worker.host import Host, copy_bits
from conform.worker.layouts import TILES, Placement, panels_of
from conform.worker.memory import Array, Guarded, Packed, Tensor, Tiled, as_array, elements_of, halved
from conform.worker.overlaps import overlaps


def as_packed(result: Packed, index: int) -> Packed:
    shape, dtype, data = as_shape(result.shape), parse_dtype(result.dtype), result.data
    if not dtype.is_packed or not shape or shape[-1] % 2:
        raise MisuseError(
            f"result {index} is a Packed of {dtype.name} {list(shape)}, "
            "but that needs a 4-bit dtype and a last axis of even size"
        )
    if str(getattr(data, "dtype", "")) == "torch.float4_e2m1fn_x2":
        data = data.view(sys.modules["torch"].uint8)
    array = as_array(data)
    if array is None or array.dtype != np.uint8 or array.shape != halved(shape):
        raise MisuseError(f"result {index} is {list(shape)}, so its data must be uint8 {list(halved(shape))}")
    return Packed(array, shape, dtype.name)


def as_tensor(result: Any, index: int) -> Tensor:
    if isinstance(result, Packed):
        return as_packed(result, index)
    if all(hasattr(result, field) for field in ("ld", "layout", "shape", "data")):
        data = as_array(result.data)
        if result.layout not in TILES or data is None:
            raise MisuseError(f"tiled result {index} needs a NumPy array as data, and a tiled layout")
        return Tiled(data, as_shape(result.shape), result.layout, result.ld)
    array = as_array(result)
    if array is None:
        kind = "None" if result is None else f"of type {type(result).__name__}"
        raise MisuseError(f"result {index} is {kind}; return an array or a tensor, or a list of them")
    if any(dtype.is_packed and dtype.long_name == array.dtype.name for dtype in DTYPES):
        raise MisuseError(f"result {index} is {array.dtype}, a byte to an element; return a conform.Packed")
    return array


def matches(result: Tensor, output: Guarded) -> bool:
    if isinstance(result, Tiled):
        if result.layout != output.layout or (result.ld or output.ld) != output.ld:
            return False
    elif output.is_tiled:
        return False
    return result.shape == output.shape and parse_dtype(result.dtype) == output.dtype


def is_in_place(result: Tensor, output: Guarded) -> bool:
    array, bits = elements_of(result), output.bits
    return (array.ctypes.data, array.shape, array.strides) == (bits.ctypes.data, bits.shape, bits.strides)


def fill(output: Guarded, array: Array, index: int) -> None:
    if not output.is_tiled:
        copy_bits(output.bits, array)
        return
    if array.size != output.bits.size:
        raise MisuseError(
            f"the data of result {index} has {array.size} elements, "
            f"but {list(output.shape)} in {output.layout} has {output.bits.size}"
        )
    # The gaps of a larger ld keep their poison.
    panels, owned, pitch = panels_of(output.layout, output.shape, output.ld)
    copy_bits(output.bits.reshape(panels, pitch)[:, :owned], array.reshape(panels, pitch)[:, :owned])


def copy_result(result: Tensor, index: int, graph: Graph, host: Host) -> None:
    dtype = parse_dtype(result.dtype)
    if isinstance(result, Tiled):
        fill(host.output(index, result.shape, dtype, Placement(result.layout, result.ld)), result.data, index)
    elif isinstance(result, Packed):
        fill(host.output(index, result.shape, dtype, Placement()), result.data, index)
    else:
        host.copy_out(index, result, dtype, graph.placement(index))


def note_copied_updates(results: Sequence[Tensor], graph: Graph, host: Host) -> None:
    node = graph.nodes[0]
    keywords = {name: keyword for keyword, name in node.inputs.items() if isinstance(name, str)}
    for index in node.updates:
        name = node.in_place[index]
        if index < len(results) and not is_in_place(results[index], graph.inputs[name]):
            host.note(f"result {index} is not the input {keywords[name]}, which must be changed in place")


def report_overlaps(returned: Any, inputs: Mapping[str, Any], graph: Graph, host: Host) -> None:
    """Copying the results would hide these. `inputs` are as the backend got them, and conform decides."""
    listed = returned if isinstance(returned, list | tuple) else [returned]
    in_place = graph.in_place()
    results: dict[Any, Any] = {index: each for index, each in enumerate(listed) if index not in in_place}
    for index, other in overlaps(results, inputs):
        host.overlap(index, graph.inputs.get(other, other))


def deliver(returned: Any, graph: Graph, host: Host) -> None:
    if returned is None and (host.outputs or graph.in_place()):
        return
    listed: Sequence[Any] = returned if isinstance(returned, list | tuple) else [returned]
    results = [as_tensor(result, index) for index, result in enumerate(listed)]
    # An operator's function must change what it updates. Copying a result there would do its work for it.
    updates = () if graph.outputs else graph.nodes[0].updates
    if updates:
        note_copied_updates(results, graph, host)
    if unreturned := sorted(host.outputs.keys() - range(len(results)) - set(graph.in_place())):
        raise MisuseError(
            f"output {unreturned[0]} from ctx.output was not returned; workspace is ctx.scratch"
        )
    # Taken now, these are filled last, since another result may be a view of the input.
    for index in graph.in_place():
        if index < len(results) and index not in host.outputs:
            host.output(index, results[index].shape, parse_dtype(results[index].dtype), Placement())

    copies = {}
    for index, output in host.outputs.items():
        if index in updates or index >= len(results):
            continue
        result = results[index]
        if not matches(result, output):
            raise MisuseError(
                f"result {index} is {parse_dtype(result.dtype).name} {list(result.shape)}, but "
                f"ctx.output made it {output.dtype.name} {list(output.shape)} {output.layout}; "
                "ask for outputs as they are returned, in that order or with index="
            )
        if not is_in_place(result, output):
            # It may be another output, which is about to be overwritten.
            copies[index] = elements_of(result).copy()
    for index, result in enumerate(results):
        if index not in host.outputs:
            copy_result(result, index, graph, host)
    for index, array in copies.items():
        fill(host.outputs[index], array, index)
