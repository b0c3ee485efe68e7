"""Sorts JAX's errors. It refuses a call while tracing, and XLA's errors begin with a status."""

import re

from conform.worker.abi import Status
from conform.worker.errors import headline, is_raised_by_worker, with_traceback
from conform.worker.serving import Verdict, sort_exception

UNSUPPORTED = re.compile(
    r"^(UNIMPLEMENTED|RESOURCE_EXHAUSTED)|implicit (dtype )?promotion"
    # The limits of attention=cudnn.
    r"|cuDNN doesn't support|Bias must have same seq length|Unsupported dtype for inputs"
    r"|No (valid )?(execution plans|engine configs)"
)


def sort_error(error: BaseException) -> Verdict:
    if isinstance(error, NotImplementedError):
        return sort_exception(error)
    if UNSUPPORTED.search(str(error)):
        return Status.UNSUPPORTED, headline(error)
    is_check = isinstance(error, TypeError | ValueError | IndexError | AssertionError)
    # A slip of the adapter's own must not pass for a refusal.
    if (is_check and not is_raised_by_worker(error)) or str(error).startswith("INVALID_ARGUMENT"):
        return Status.INVALID, headline(error)
    return Status.FAILED, with_traceback(error)
