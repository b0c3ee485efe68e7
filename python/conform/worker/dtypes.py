"""conform's element types in DLPack and NumPy."""

import sys
from typing import Any, NamedTuple

import numpy as np

from conform.worker.errors import MisuseError


class DType(NamedTuple):
    name: str
    long_name: str  # In NumPy and PyTorch.
    code: int
    size: int  # Of an array's item, which for a packed dtype is a byte of two elements.
    needs_ml_dtypes: bool = False
    is_packed: bool = False

    @property
    def bits(self) -> int:
        return 4 if self.is_packed else 8 * self.size

    @property
    def is_float(self) -> bool:
        return "float" in self.long_name

    @property
    def is_fp8(self) -> bool:
        return self.is_float and self.bits == 8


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
    DType("f4e2m1", "float4_e2m1fn", 17, 1, is_packed=True),
    DType("s4", "int4", 0, 1, is_packed=True),
    DType("u4", "uint4", 1, 1, is_packed=True),
)
DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5}


def from_dlpack(code: int, bits: int) -> DType:
    return next(known for known in DTYPES if (known.code, known.bits) == (code, bits))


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
    """A packed dtype's arrays hold bytes. Raises NotImplementedError if this interpreter lacks the type."""
    if dtype.is_packed:
        return np.dtype(np.uint8)
    if not dtype.needs_ml_dtypes:
        return np.dtype(dtype.long_name)
    try:
        import ml_dtypes
    except ImportError:
        raise NotImplementedError(
            f"{dtype.name} needs the package ml_dtypes, which {sys.executable} lacks"
        ) from None
    if not hasattr(ml_dtypes, dtype.long_name):
        raise NotImplementedError(f"{dtype.name} needs a later ml_dtypes than {ml_dtypes.__version__}")
    extension: np.dtype[Any] = np.dtype(getattr(ml_dtypes, dtype.long_name))
    return extension
