"""Opens a PyTorch device, and sets the precision that it computes in."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch

from conform.worker.abi import OptionError, UnavailableError
from conform.worker.errors import headline


def open_device(name: str, module: str) -> torch.device:
    try:
        if module:
            importlib.import_module(module)
    except Exception as error:
        raise UnavailableError(f"the module {module} cannot be imported: {headline(error)}") from None
    try:
        device = torch.device(name)
    except RuntimeError as error:
        raise OptionError(f"{error}. For an out-of-tree device, add ,import=MODULE") from None
    try:
        # Some operations make their temporaries on the current device.
        set_device = getattr(getattr(torch, device.type, None), "set_device", None)
        if device.index is not None and set_device is not None:
            set_device(device)
        torch.ones(1, device=device).cpu()
    except Exception as error:
        reason = str(error).partition("\n")[0]
        raise UnavailableError(f"PyTorch {torch.__version__} cannot use {name}: {reason}") from None
    return device


@contextmanager
def finishing(device: torch.device) -> Iterator[None]:
    """Waits for the device even after a refusal, so that a kernel's error is not blamed on the next case."""
    try:
        yield
    finally:
        synchronize = getattr(getattr(torch, device.type, None), "synchronize", None)
        if synchronize is not None:
            synchronize()


def device_name(device: torch.device) -> str:
    if device.type == "cpu":
        with suppress(OSError, StopIteration):
            lines = Path("/proc/cpuinfo").read_text().splitlines()
            return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    module = getattr(torch, device.type, None)
    return str(getattr(module, "get_device_name", str)(device))


def driver_name(device: torch.device) -> str:
    parts = [f"PyTorch {torch.__version__}"]
    if device.type == "cpu":
        parts.append(torch.backends.cpu.get_cpu_capability())
    elif device.type == "cuda" and torch.version.hip:
        parts.append(f"HIP {torch.version.hip}")
    elif device.type == "cuda":
        parts += [f"CUDA {torch.version.cuda}", f"cuDNN {torch.backends.cudnn.version()}"]
    return ", ".join(parts)


def set_precision(tf32: bool, reduced_precision: bool) -> None:
    torch.backends.cuda.matmul.allow_tf32 = tf32
    torch.backends.cudnn.allow_tf32 = tf32
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = reduced_precision
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = reduced_precision
