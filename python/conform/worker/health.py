"""Finds out whether a device still works after an error, since a lost one gives errors of every kind."""

import ctypes
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from conform.worker.abi import Health
from conform.worker.errors import MisuseError, headline

# Runs something small on a device, and raises unless it works.
Probe = Callable[[], None]

DEVICE_LOST = re.compile(
    r"device[ _]?(is |was |has been )?lost|illegal memory access|device-side assert", re.I
)
# These may last, and may be of a device that no probe reaches.
DEVICE_ERROR = re.compile(r"(CUDA|HIP|XPU|[A-Z]+_RESULT)[ _]?error|launch failure|illegal.?address", re.I)
DEVICE_FULL = re.compile(r"out of memory|RESOURCE_EXHAUSTED")
# Mistakes in Python code, which no device causes.
SLIPS = (TypeError, NameError, AttributeError, LookupError, ArithmeticError, ImportError, MisuseError)
# The CUresults that end a context: ECC, NVLink, faults in a kernel, and "unknown".
STICKY_CUDA_ERRORS = (214, 220, 226, *range(700, 720), 999)


class Checkup(NamedTuple):
    health: Health
    fault: str = ""  # A clause on what shows the device to be lost. The error is then no refusal.


def require_one(value: Any) -> None:
    if value != 1:
        raise RuntimeError(f"a tensor of ones holds {value}")


def probe_torch(device: Any) -> None:
    torch = sys.modules["torch"]
    ones = torch.ones(1, device=device)
    getattr(getattr(torch, ones.device.type, None), "synchronize", lambda: None)()
    require_one(ones.cpu().item())


def _probe_torch_devices() -> None:
    torch = sys.modules["torch"]
    probe_torch("cpu")
    for name in ("cuda", "xpu", "mtia", torch._C._get_privateuse1_backend_name()):
        if getattr(getattr(torch, name, None), "is_initialized", bool)():
            probe_torch(name)


def _probe_jax() -> None:
    require_one(sys.modules["jax"].numpy.ones(1).item())


def _probe_cuda_context(driver: ctypes.CDLL) -> None:
    if (status := driver.cuCtxSynchronize()) in STICKY_CUDA_ERRORS:
        raise RuntimeError(f"cuCtxSynchronize returned error {status}")


def _probes_of_libraries() -> Iterator[Probe]:
    """For those in use. None is imported, and no device is opened."""
    if "torch" in sys.modules:
        yield _probe_torch_devices
    if getattr(sys.modules.get("jax._src.xla_bridge"), "backends_are_initialized", bool)():
        yield _probe_jax
    try:
        yield partial(_probe_cuda_context, ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD))
    except OSError:
        return


def check_up(error: BaseException, own: Sequence[Probe] = ()) -> Checkup:
    """`own` are the backend's probes, which worked when it opened."""
    is_proven = isinstance(error, SLIPS)
    for probe in (*own, *_probes_of_libraries()):
        try:
            probe()
            is_proven = True
        except Exception as failure:
            cannot_probe = probe not in own and isinstance(failure, (*SLIPS, NotImplementedError))
            if not cannot_probe and not DEVICE_FULL.search(str(failure)):
                reason = headline(failure).partition("\n")[0]
                return Checkup(Health.LOST, f"after that the device did not work ({reason})")
    # A limit is stated in the backend's own words, which may well name the fault that it avoids.
    if DEVICE_LOST.search(str(error)) and not isinstance(error, NotImplementedError):
        return Checkup(Health.LOST, "that error means that the device is lost")
    if not isinstance(error, Exception) or isinstance(error, MemoryError) or DEVICE_ERROR.search(str(error)):
        return Checkup(Health.LOST)
    return Checkup(Health.WORKING if is_proven else Health.UNPROVEN)


def with_fault(message: str, fault: str) -> str:
    """In its first line, since summaries show no more."""
    first, newline, rest = message.partition("\n")
    return f"{first.rstrip('.')}; {fault}{newline}{rest}"
