"""A backend's Python functions behind the C ABI."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from conform.worker import abi
from conform.worker.debugging import debug_post_mortem, why_pdb_ended
from conform.worker.errors import DeniedError, is_raised_by_worker, with_traceback
from conform.worker.graph import Graph, read_graph, read_operator
from conform.worker.health import Probe, check_up, with_fault
from conform.worker.host import Host

Run = Callable[[Graph, Host], None]
Verdict = tuple[abi.Status, str]


def sort_exception(error: BaseException) -> Verdict:
    if isinstance(error, NotImplementedError):
        return abi.Status.UNSUPPORTED, str(error) or "it raised NotImplementedError"
    return abi.Status.INVALID if isinstance(error, ValueError) else abi.Status.FAILED, with_traceback(error)


@dataclass
class Backend:
    name: str
    version: str
    device: str
    driver: str
    run_op: Run | None
    run_graph: Run | None
    fusions: Sequence[str] = ()
    exact_plan: bool = False
    sort_error: Callable[[BaseException], Verdict] = sort_exception
    probes: Sequence[Probe] = ()  # Beside those that health.py has for the libraries in use.
    # What it asks for of the additions since the first release. See ConformBackend.
    operators: Sequence[str] = ()
    keywords: Sequence[str] = ()
    dtypes: Sequence[str] = ()
    in_place: Sequence[str] = ()

    def connect(self, request: abi.Request) -> abi.Answer:
        description: dict[str, Any] = {
            field: bool(getattr(self, field)) for field in ("run_op", "run_graph", "exact_plan")
        }
        for field in ("name", "version", "device", "driver"):
            description[field] = abi.as_c_string(getattr(self, field))
        for field in ("fusions", "operators", "keywords", "dtypes", "in_place"):
            description[field] = [abi.as_c_string(name) for name in getattr(self, field)]
        request("describe", description)
        return lambda call: self._answer(call, Host(request))

    def _answer(self, call: dict[str, Any], host: Host) -> abi.Status:
        """Must not raise: ctypes would print the exception and return an arbitrary status."""
        run, read = (self.run_op, read_operator) if "node" in call else (self.run_graph, read_graph)
        status = abi.Status.DONE
        try:
            assert run
            run(read(call), host)
        except DeniedError:
            # conform fails the case with its own reason, and the worker needs no restart.
            pass
        except BaseException as error:
            status, message = abi.Status.FAILED, type(error).__name__
            with suppress(BaseException):
                status, message = self._verdict_on(error, host)
            host.message(message)
        host.close()
        for stream in (sys.stdout, sys.stderr):
            with suppress(BaseException):
                stream.flush()
        return status

    def _verdict_on(self, error: BaseException, host: Host) -> Verdict:
        """An error counts as a refusal or as unsupported only if the device works after it."""
        if ending := why_pdb_ended(error):
            return abi.Status.FAILED, ending
        status, message = self.sort_error(error)
        if isinstance(error, NotImplementedError) and is_raised_by_worker(error):
            return status, message
        if status != abi.Status.UNSUPPORTED:
            debug_post_mortem(error)
        health, fault = check_up(error, self.probes)
        host.health(health)
        return (abi.Status.FAILED, with_fault(with_traceback(error), fault)) if fault else (status, message)
