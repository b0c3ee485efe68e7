"""The orders in which kernels keep a matrix of scales."""

import math
from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from conform.worker.memory import Tiled

Scales: TypeAlias = Tensor | Tiled


def in_layout(scale: Tensor, layout: str) -> Scales:
    if layout != "128x4":
        return scale.T.contiguous().T if layout == "col" else scale
    rows, columns = scale.shape
    bits = scale.view(torch.uint8 if scale.element_size() == 1 else torch.int32)
    bits = functional.pad(bits, (0, -columns % 4, 0, -rows % 128))
    tiles = bits.reshape(math.ceil(rows / 128), 4, 32, math.ceil(columns / 4), 4).transpose(1, 3)
    return Tiled(tiles.flatten().view(scale.dtype), (rows, columns), layout)


def untiled(scale: Scales) -> Tensor:
    if isinstance(scale, Tensor):
        return scale
    if scale.layout != "128x4":
        raise NotImplementedError(f"PyTorch has no layout {scale.layout}")
    rows, columns = scale.shape
    down, across = math.ceil(rows / 128), math.ceil(columns / 4)
    tiles = scale.data.float().reshape(down, across, 32, 4, 4).transpose(1, 3)
    return tiles.reshape(128 * down, 4 * across)[:rows, :columns]
