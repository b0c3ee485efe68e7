"""`--backend torch[:DEVICE]`."""

import os
from typing import TYPE_CHECKING

from conform.worker.abi import Request, require

if TYPE_CHECKING:
    from conform.worker.serving import Backend


def open_backend(device: str, request: Request) -> "Backend":
    # Workers share the cores, so idle threads must not spin. OpenMP reads this as it loads.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    require("torch", "PyTorch")
    require("numpy", "NumPy")
    from conform.worker.torch.backend import open_torch

    return open_torch(device or "cpu", request)
