"""The worker's line to conform. harness/backends/host/json_bridge.h is the other end."""

import ctypes
import importlib
import json
import operator
import sys
import traceback
from collections.abc import Callable
from enum import IntEnum
from typing import Any

# The worker clips longer texts, and might do so inside a character.
LONGEST_TEXT = 16000

# Calls a function of ConformSetup or ConformHost by name.
Request = Callable[..., bytes | None]
# Gets an operator call or a graph.
Answer = Callable[[dict[str, Any]], "Status"]


class Status(IntEnum):
    DONE = 0
    INVALID = 1
    UNSUPPORTED = 2
    FAILED = 3


class Health(IntEnum):
    """Of a device after an error. As in harness/backends/protocol.h."""

    LOST = 0
    UNPROVEN = 1
    WORKING = 2


class UnavailableError(Exception):
    """The backend cannot run here. The message is all that the user sees."""


class OptionError(Exception):
    """The command line gave an option a bad value."""


def require(module: str, title: str) -> None:
    try:
        importlib.import_module(module)
    except Exception as error:
        is_missing = isinstance(error, ModuleNotFoundError) and error.name == module
        problem = f"has no {title}" if is_missing else f"cannot import {title} ({error})"
        raise UnavailableError(
            f"{sys.executable} {problem}; install it, or set CONFORM_PYTHON to an interpreter that has it"
        ) from None


def torch_release() -> tuple[int, ...]:
    return tuple(map(int, importlib.import_module("torch").__version__.split(".")[:2]))


def require_torch(least: tuple[int, int], user: str) -> None:
    if torch_release() < least:
        found = sys.modules["torch"].__version__
        raise UnavailableError(f"{user} needs PyTorch {least[0]}.{least[1]} or later, not {found}")


def as_c_string(text: str) -> str:
    return text.replace("\0", "\\0").encode(errors="backslashreplace")[:LONGEST_TEXT].decode(errors="ignore")


def serve(library: str, open_backend: Callable[[Request], Answer]) -> int:
    """Answers conform until it hangs up, and returns the exit status."""
    # PyDLL keeps the interpreter's lock, so a backend's threads ask one at a time.
    send = ctypes.PyDLL(library).conform_json_request
    send.restype = ctypes.c_char_p
    answers: list[Answer] = []

    def request(*words: Any) -> Any:
        safe = [as_c_string(word) if isinstance(word, str) else word for word in words]
        return send(json.dumps(safe, default=operator.index).encode())

    def on_open() -> Status:
        try:
            answers.append(open_backend(request))
            return Status.DONE
        except OptionError as error:
            status, reason = Status.INVALID, str(error)
        except UnavailableError as error:
            status, reason = Status.FAILED, str(error)
        except BaseException as error:
            status, reason = Status.FAILED, f"{error!r}\n{traceback.format_exc().rstrip()}"
        request("message", reason)
        return status

    on_call = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p)(lambda call: answers[0](json.loads(call)))
    return int(ctypes.CDLL(library).conform_json_serve(ctypes.CFUNCTYPE(ctypes.c_int)(on_open), on_call))
