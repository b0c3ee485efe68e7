"""Notices operators that a device hands to the CPU, which would make a pass say nothing about the device."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch

COMPOSITE_KEYS = ("CompositeExplicitAutograd", "CompositeImplicitAutograd")


def lacks_kernel(operator: str, dispatch_key: str) -> bool:
    """Whether the operator needs a kernel for each device, and this device has none for any overload."""
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    names = [
        ".".join(filter(None, (schema.name, schema.overload_name)))
        for schema in torch._C._jit_get_schemas_for_operator(operator)
    ]
    overloads = [name for name in names if torch._C._dispatch_has_kernel(name)]
    needs_kernel = any(
        has_kernel(name, "CPU") and not any(has_kernel(name, key) for key in COMPOSITE_KEYS)
        for name in overloads
    )
    return needs_kernel and not any(has_kernel(name, dispatch_key) for name in overloads)


@contextmanager
def watch_fallbacks(dispatch_key: str, note: Callable[[str], None]) -> Iterator[None]:
    """Only a device with a catch-all fallback is watched. The profiler does not change which kernels run."""
    if not torch._C._dispatch_has_backend_fallback(torch._C._dispatch_key_parse(dispatch_key)):
        yield
        return
    with torch.autograd.profiler.profile() as profile:
        yield
    operators = {event.name for event in profile.function_events if event.name.startswith("aten::")}
    if missing := sorted(operator for operator in operators if lacks_kernel(operator, dispatch_key)):
        note(f"fallback: the device has no kernel for {', '.join(missing)}, which probably ran on the CPU")
