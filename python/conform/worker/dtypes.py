"""conform's element types in DLPack and NumPy."""

import sys
from typing import Any, NamedTuple

import numpy as np

from conform.worker.errors import MisuseError


class DType(NamedTuple):
    name: str
    long_name: str  # In NumPy and PyTorch.
    code: int
    size: int
    needs_ml_dtypes: bool = False

    @property
    def is_float(self) -> bool:
        return "float" in self.long_name


DTYPES = (
    DType("f16", "float16", 2, 2),
    DType("bf16", "bfloat16", 4, 2, needs_ml_dtypes=True),
    DType("f32", "float32", 2, 4),
    DType("s8", "int8", 0, 1),
    DType("u8", "uint8", 1, 1),
    DType("s32", "int32", 0, 4),
    DType("bool", "bool", 6, 1),
    DType("f64", "float64", 2, 8),
    DType("s64", "int64", 0, 8),
    DType("s16", "int16", 0, 2),
    DType("f8e4m3", "float8_e4m3fn", 10, 1, needs_ml_dtypes=True),
    DType("f8e4m3fnuz", "float8_e4m3fnuz", 11, 1, needs_ml_dtypes=True),
    DType("f8e5m2", "float8_e5m2", 12, 1, needs_ml_dtypes=True),
    DType("f8e5m2fnuz", "float8_e5m2fnuz", 13, 1, needs_ml_dtypes=True),
    DType("f8e8m0", "float8_e8m0fnu", 14, 1, needs_ml_dtypes=True),
)
DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5}


def from_dlpack(code: int, bits: int) -> DType:
    return next(known for known in DTYPES if (known.code, 8 * known.size) == (code, bits))


def parse_dtype(dtype: Any) -> DType:
    """Takes conform's names, and NumPy's and PyTorch's types. The result may be none of DTYPES."""
    # Ours come first: to NumPy, "f16" and "u8" count bytes.
    name = str(dtype).removeprefix("torch.") if not isinstance(dtype, type) else ""
    for known in DTYPES:
        if name in (known.name, known.long_name):
            return known
    try:
        found = np.dtype(name or dtype)
    except (TypeError, ValueError):
        raise MisuseError(f"{dtype!r} is not a dtype") from None
    for known in DTYPES:
        if found.name == known.long_name:
            return known
    if found.kind not in DLPACK_CODES:
        raise MisuseError(f"the dtype {found} does not hold numbers")
    return DType(found.name, found.name, DLPACK_CODES[found.kind], found.itemsize)


def to_numpy(dtype: DType) -> np.dtype[Any]:
    if not dtype.needs_ml_dtypes:
        return np.dtype(dtype.long_name)
    try:
        import ml_dtypes
    except ImportError:
        raise NotImplementedError(
            f"{dtype.name} needs the package ml_dtypes, which {sys.executable} lacks"
        ) from None
    extension: np.dtype[Any] = np.dtype(getattr(ml_dtypes, dtype.long_name))
    return extension
