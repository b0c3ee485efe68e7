"""A solution in its worker, as the judge's process sees it."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from conform.calls import Outcome, Request, require_count
from conform.errors import KernelFault
from conform.precision import SWITCHES
from conform.tensors import Inputs
from conform.verify.channel import Channel

LONGEST_LOG = 4000
KINDS = ("error", "shape", "out_of_bounds", "input_modified", "nondeterministic")


class SolutionError(Exception):
    """It raised an exception."""


class RemoteKernel:
    is_called = True

    def __init__(self, library: str, timeout: float, is_asynchronous: bool) -> None:
        self.is_asynchronous = is_asynchronous
        # The solution's, for those of the reference's parameters that it has.
        self.names: Mapping[str, str] = {}
        self._switches: list[str] = []
        self._timeout = timeout
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._socket, other = socket.socketpair()
        self._socket.settimeout(min(timeout, 1e6))
        self._channel = Channel(self._socket)
        launcher = Path(__file__).parents[1] / "launch.py"
        with other:
            self._process = subprocess.Popen(
                [sys.executable, "-u", launcher, library, "verify", json.dumps({"socket": other.fileno()})],
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                pass_fds=[other.fileno()],
                start_new_session=True,
            )

    def close(self) -> str:
        """Returns the end of what it printed."""
        self._kill()
        self._socket.close()
        with self._log:
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - LONGEST_LOG))
            return self._log.read().decode(errors="replace")

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            self._kill()
            raise KernelFault(
                "timeout", f"the solution gave no answer within {self._timeout:g} s", is_fatal=True
            ) from None
        except (EOFError, ValueError, TypeError, KeyError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            status = self._process.returncode
            self._kill()
            end = (
                f"died of {signal.Signals(-status).name}"
                if status and status < 0
                else f"exited with status {status}"
            )
            end += ", as when the machine runs out of memory" * (status == -signal.SIGKILL)
            raise KernelFault(
                "crash",
                f"the solution's process {'sent no valid answer' if status is None else end}",
                is_fatal=True,
            ) from None

    def _answer(self) -> Any:
        answer = self._channel.receive()
        if answer.get("kind") == "error" and not answer.get("lost"):
            raise SolutionError(str(answer["message"]))
        if answer.get("kind") in KINDS:
            raise KernelFault(answer["kind"], str(answer["message"]), bool(answer.get("lost")))
        return answer

    def load(self, setup: Mapping[str, Any]) -> dict[str, list[Any]]:
        """Returns the solution's state, as `describe_state` gives it."""
        with self._talking():
            self._channel.send(setup)
            return dict(self._answer()["state"])

    def switches(self) -> list[str]:
        return self._switches

    def _renamed(self, inputs: Inputs) -> Inputs:
        known = {name: self.names.get(name, "" if name.startswith("self.") else name) for name in inputs}
        return {known[name]: each for name, each in inputs.items() if known[name]}

    def call(self, request: Request) -> Outcome:
        with self._talking():
            self._channel.send(
                {
                    "signature": request.signature,
                    "repeats": request.repeats,
                    "switches": request.switches,
                    "fill": request.fill,
                }
            )
            self._channel.send_inputs(self._renamed(request.inputs))
            self._channel.send_inputs(request.warmup)
            answer = self._answer()
            if not request.switches:
                self._switches = [name for name in SWITCHES if name in answer["switches"]]
            outcome = Outcome(
                self._channel.receive_outputs(), self._channel.receive_outputs(), **answer["outcome"]
            )
        require_count(outcome.outputs, len(request.signature.outputs))
        if [str(each) for each in outcome.repeated] not in ([], [str(each) for each in outcome.outputs]):
            raise KernelFault(
                "nondeterministic", "two identical calls gave outputs of different shapes or dtypes"
            )
        return outcome
