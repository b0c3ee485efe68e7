"""The worker's own exceptions, and how any exception is put into words."""

import traceback
from pathlib import Path

MOST_FRAMES = 30
WORKER_FOLDER = str(Path(__file__).parent)


class MisuseError(Exception):
    """The backend broke the contract. Never a ValueError, which would count as a refusal."""


class DeniedError(BaseException):
    """conform would not allocate, and has recorded why. A backend's `except Exception` lets it through."""


def headline(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({error.code!r})"
    if isinstance(error, MisuseError):
        return str(error)
    return "".join(traceback.format_exception_only(error)).strip()


def is_raised_by_worker(error: BaseException) -> bool:
    """Or by compiled code that the worker called."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_code.co_filename.startswith(WORKER_FOLDER)


def with_traceback(error: BaseException) -> str:
    """The error itself comes first, since summaries show one line. The worker's outer frames are left out."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_code.co_filename.startswith(WORKER_FOLDER):
        frames = frames.tb_next
    if frames is None:
        return headline(error)
    lines = traceback.format_exception(type(error), error, frames, limit=-MOST_FRAMES)
    return headline(error).partition("\n")[0] + "\n" + "".join(lines).rstrip()
