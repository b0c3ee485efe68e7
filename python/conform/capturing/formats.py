"""Writes YAML and safetensors."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The other dtypes have their own names in capitals.
SAFETENSORS_NAMES = {"s8": "I8", "s16": "I16", "s32": "I32", "s64": "I64"}
# The second character of a line's leading ::, or of ##[, ##vso[ and their like.
LOG_COMMAND = re.compile(r"(^ *:(?=:)|#(?=#[A-Za-z]*\[)).")


def printable(text: str) -> str:
    """Names come from the model, and may hold line ends a terminal's escapes or a CI log's commands."""
    return LOG_COMMAND.sub(r"\1?", "".join(c if c.isprintable() else "?" for c in text))


def flow(value: Any) -> str:
    """As one line of YAML."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(flow, value)) + "]"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", ".inf").replace("nan", ".nan")
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"[A-Za-z$][\w./+-]*", value, re.ASCII) and value.lower() not in (
        "null",
        "true",
        "false",
    ):
        return value
    return json.dumps(printable(value), ensure_ascii=False)  # YAML has no surrogate pairs.


def block(entry: Mapping[str, Any]) -> list[str]:
    """As an item of a list, with a line for each input, node and line of a formula."""
    lines = []
    for key, value in entry.items():
        if key == "inputs":
            lines += ["inputs:", *(f"  {flow(name)}: {flow(each)}" for name, each in value.items())]
        elif key == "graph":
            lines += ["graph:", *(f"  - {flow(node)}" for node in value)]
        elif key == "formula":
            lines += ["formula: |", *(f"  {line}" for line in value.splitlines())]
        else:
            lines.append(f"{key}: {flow(value)}")
    return [("    " if i else "  - ") + line for i, line in enumerate(lines)]


def write_safetensors(path: Path, tensors: Mapping[str, tuple[str, NDArray[Any]]]) -> None:
    """Each tensor is conform's name of its dtype, and an array of any type of that size."""
    header, end = {}, 0
    for name, (dtype, array) in tensors.items():
        spelling = SAFETENSORS_NAMES.get(dtype, dtype.upper().replace("F8E", "F8_E"))
        header[name] = {"dtype": spelling, "shape": array.shape, "data_offsets": [end, end + array.nbytes]}
        end += array.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for _, array in tensors.values():
            np.ascontiguousarray(array).reshape(-1).view(np.uint8).tofile(file)
