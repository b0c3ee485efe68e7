"""pdb in a worker, which has a terminal only under `conform run --debug`."""

import os
import sys
from typing import NoReturn

from conform.worker.errors import MisuseError, headline

# harness/backends/worker.cc sets it.
IS_DEBUGGED = bool(os.environ.get("CONFORM_DEBUGGING"))
NO_TERMINAL = "a breakpoint needs the terminal: add --debug to the command that reruns one case"


def refuse_breakpoints() -> None:
    """Unless there is a terminal, or the user has chosen what they do."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise MisuseError(NO_TERMINAL)

    if not IS_DEBUGGED and not os.environ.get("PYTHONBREAKPOINT"):
        sys.breakpointhook = refuse


def why_pdb_ended(error: BaseException) -> str:
    """Empty for any other error. Without a terminal, pdb quits as soon as it starts."""
    if not isinstance(error, getattr(sys.modules.get("bdb"), "BdbQuit", ())):
        return ""
    return "the debugger was quit" if IS_DEBUGGED else NO_TERMINAL


def debug_post_mortem(error: BaseException) -> None:
    if IS_DEBUGGED:
        import pdb

        print(f"The backend raised {headline(error)}", file=sys.stderr)
        pdb.post_mortem(error.__traceback__)
