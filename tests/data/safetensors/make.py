"""Writes library.safetensors with the safetensors package. Each tensor is the bytes 0 to 47, in 3 rows."""

from pathlib import Path

import torch
from safetensors.torch import save_file

DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8e4m3": torch.float8_e4m3fn,
    "f8e4m3fnuz": torch.float8_e4m3fnuz,
    "f8e5m2": torch.float8_e5m2,
    "f8e5m2fnuz": torch.float8_e5m2fnuz,
    "f8e8m0": torch.float8_e8m0fnu,
    "f4e2m1": torch.float4_e2m1fn_x2,
    "s64": torch.int64,
    "s32": torch.int32,
    "s16": torch.int16,
    "s8": torch.int8,
    "u8": torch.uint8,
    "complex": torch.complex64,
}
tensors = {
    f"layer.{name}": torch.arange(48).byte().reshape(3, 16).view(each) for name, each in DTYPES.items()
}
save_file(tensors, Path(__file__).with_name("library.safetensors"), {"format": "pt"})
