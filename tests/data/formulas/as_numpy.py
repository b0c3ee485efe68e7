"""A backend that runs each formula of table.json as a NumPy program, in 64 bits.

With the option `wrong`, every result is off in one element.
"""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

OPTIONS = {"wrong": False}
LAYOUTS = ["chw4"]
DTYPES = ["s64", "f64"]
NUMPY_DTYPES = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "s8": "int8",
    "u8": "uint8",
    "s32": "int32",
    "s64": "int64",
    "bool": "bool",
}


def widened(x: Any) -> Any:
    return x if x.dtype == bool else x.astype(np.float64 if x.dtype.kind == "f" else np.int64)


def logsumexp(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    return np.log(np.sum(np.exp(x), axis, keepdims=keepdims))


def windows(x: Any, size: int, axis: int = -1, stride: int = 1, dilation: int = 1) -> Any:
    every = np.lib.stride_tricks.sliding_window_view(x, (size - 1) * dilation + 1, axis)[..., ::dilation]
    return np.take(every, range(0, every.shape[axis % x.ndim], stride), axis % x.ndim)


def updating(pick: Callable[..., Any], adds: bool) -> Callable[..., Any]:
    def update(x: Any, indices: Any, values: Any, axis: int = 0, where: Any = True) -> Any:
        places = pick(np.arange(x.size).reshape(x.shape), np.where(where, indices, 0), axis)
        if pick is np.take:
            where = np.reshape(where, np.shape(where) + (1,) * (x.ndim - 1 - axis))
        flat = x.flatten()
        used = np.broadcast_to(where, places.shape)
        values = np.broadcast_to(values, places.shape)
        if adds:
            np.add.at(flat, places[used], values[used])
        else:
            flat[places[used]] = values[used]
        return flat.reshape(x.shape)

    return update


def pack(x: Any, layout: str) -> Any:
    n, c, h, w = x.shape
    padded = np.pad(x, ((0, 0), (0, -c % 4), (0, 0), (0, 0)))
    return padded.reshape(n, (c + 3) // 4, 4, h, w).transpose(0, 1, 3, 4, 2).ravel()


def unpack(x: Any, layout: str, shape: Any) -> Any:
    n, c, h, w = shape
    vectors = (c + 3) // 4
    return x.reshape(n, vectors, h, w, 4).transpose(0, 1, 4, 2, 3).reshape(n, vectors * 4, h, w)[:, :c]


def from_pytorch(name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        import torch

        function = getattr(torch.nn.functional, f"{name}{arguments[0].ndim - 2}d")
        given = (torch.tensor(each.copy()) if isinstance(each, np.ndarray) else each for each in arguments)
        return function(*given, **keywords).numpy()

    return call


def extreme(of_array: Callable[..., Any], of_numbers: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *rest, **keywords: (of_numbers if isinstance(x, int | tuple) else of_array)(
        x, *rest, **keywords
    )


def limits(dtype: str) -> Any:
    return np.finfo(dtype) if dtype.startswith("float") else np.iinfo(dtype)


def cast(x: Any, dtype: str, saturate: bool = False) -> Any:
    return widened((np.clip(x, limits(dtype).min, limits(dtype).max) if saturate else x).astype(dtype))


def resize(x: Any, shape: Any) -> Any:
    result = np.zeros([old if new == -1 else new for old, new in zip(x.shape, shape, strict=True)], x.dtype)
    shared = tuple(slice(min(pair)) for pair in zip(x.shape, result.shape, strict=True))
    result[shared] = x[shared]
    return result


NAMES = {
    **{name: each for name, each in vars(np).items() if not name.startswith("_")},
    **NUMPY_DTYPES,
    **{name: from_pytorch(name) for name in ("conv", "conv_transpose", "max_pool", "avg_pool")},
    "int": int,
    "float": float,
    "abs": np.abs,
    "round": np.round,
    "max": extreme(np.max, max),
    "min": extreme(np.min, min),
    "clip": lambda x, min=None, max=None: np.clip(x, min, max),
    "cast": cast,
    "resize": resize,
    "fits": lambda a, b: len(a) == len(b) and all(map(int.__le__, a, b)),
    "argtopk": lambda x, k, axis=-1, like=None: np.argsort(-x, axis).take(range(k), axis),
    "gather_matmul": lambda a, b, indices: (a[..., None, :] @ b[indices])[..., 0, :],
    "returned": lambda output, otherwise=None: otherwise,
    "lowest": lambda dtype: float(limits(dtype).min),
    "highest": lambda dtype: float(limits(dtype).max),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": np.vectorize(math.erf, otypes=[float]),
    "erfc": np.vectorize(math.erfc, otypes=[float]),
    "relu": lambda x: np.maximum(x, 0),
    "softplus": lambda x: np.logaddexp(0, x),
    "logsumexp": logsumexp,
    "softmax": lambda x, axis=-1: np.exp(x) / np.exp(x).sum(axis, keepdims=True),
    "log_softmax": lambda x, axis=-1: x - logsumexp(x, axis, keepdims=True),
    "windows": windows,
    "put": updating(np.take, adds=False),
    "put_along_axis": updating(np.take_along_axis, adds=False),
    "index_add": updating(np.take, adds=True),
    "scatter_add": updating(np.take_along_axis, adds=True),
    "pack": pack,
    "unpack": unpack,
    "with_layout": lambda x, layout: x,
}


def evaluate(formula: str, inputs: dict[str, Any]) -> list[Any]:
    names = {**NAMES, **{name: widened(x) for name, x in inputs.items()}}
    # NumPy 1 has no mT.
    program = re.sub(r"(\w+)\.mT", r"\1.swapaxes(-1, -2)", formula).replace("return ", "result = ")
    with np.errstate(all="ignore"):
        exec(program, names)
    result = names["result"]
    return [np.asarray(each) for each in (result if isinstance(result, list) else [result])]


def corrupt(y: Any) -> None:
    at = np.argmax(np.where(np.isfinite(y), np.abs(y), 0))
    y.flat[at] = (
        y.flat[at] * 1.1 + np.copysign(0.1, y.flat[at])
        if y.dtype.kind == "f"
        else y.flat[at] ^ y.dtype.type(1)
    )


def operator(formula: str, dtype: str) -> Callable[..., Any]:
    def run(**given: Any) -> Any:
        inputs = {
            name: unpack(x.data, x.layout, x.shape) if hasattr(x, "layout") else x
            for name, x in given.items()
        }
        result = NUMPY_DTYPES.get(dtype) or next(x.dtype for x in inputs.values() if x.dtype.kind == "f")
        try:
            with np.errstate(all="ignore"):
                outputs = [y.astype(result) for y in evaluate(formula, inputs)]
        except (IndexError, TypeError) as error:
            raise ValueError(error) from error
        if OPTIONS["wrong"]:
            corrupt(outputs[0])
        return outputs

    return run


if (table := Path("table.json")).exists():
    globals().update({name: operator(*row) for name, row in json.loads(table.read_text()).items()})
