"""`conform verify`. One process judges, and each solution runs in a worker that never sees its answers."""

import json
import signal
import sys
from typing import Any

from conform.worker.abi import UnavailableError, require, require_torch

BAD_INPUT, UNAVAILABLE = 2, 3


def start(library: str, text: str) -> int:
    """`text` is the command's request, or a worker's. Returns the exit status."""
    request: dict[str, Any] = json.loads(text)
    try:
        for module, title in (("torch", "PyTorch"), ("numpy", "NumPy"), ("ml_dtypes", "ml_dtypes")):
            require(module, title)
        require_torch((2, 4), "verify")
        try:
            from conform import _core
        except ImportError as error:
            raise UnavailableError(
                f"this conform was not built for {sys.executable} ({error}). Install it there with pip, "
                "or install nanobind there and build again"
            ) from None
        if "socket" in request:
            from conform.verify.solution import serve

            return serve(request)
        from conform.verify.problems import BadInputError, verify_all

        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            verify_all(library, request)
        except (BadInputError, _core.InputError) as error:
            print(f"conform: {_core.terminal_safe(str(error))}", file=sys.stderr)
            return BAD_INPUT
        return 0
    except UnavailableError as error:
        print(f"conform: {error}", file=sys.stderr)
        return UNAVAILABLE
