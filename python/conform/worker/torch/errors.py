"""Sorts PyTorch's errors. Nearly all are RuntimeError, so only their words tell them apart."""

import re

from conform.worker.abi import Status
from conform.worker.errors import headline, with_traceback
from conform.worker.serving import Verdict, sort_exception

UNSUPPORTED = re.compile(
    r"not implemented for|No available kernel|No viable backend|out of memory|STATUS_NOT_SUPPORTED"
    r"|No (valid )?execution plans"
    # The limits of torch._int_mm.
    r"|needs to be greater than|dtype to be of type int8 but got (Byte|unsigned char)"
    r"|expected scalar type Char but found Byte"
)
# cuDNN checks the shapes that PyTorch did not, while it builds its graph.
REFUSED = re.compile(r"finalize\(.*CUDNN_STATUS_BAD_PARAM")
BROKEN = re.compile(
    r"INTERNAL ASSERT|(CUDA|HIP|cuDNN|MIOpen|XPU)( \w+)? error|[A-Z]+_STATUS_|could not (create|execute)"
    r"|can't allocate memory|bad_alloc|graph\.execute\(",
    re.IGNORECASE,
)
BROKEN_TYPES = {"AcceleratorError", "BackendCompilerFailed", "InductorError", "InternalTorchDynamoError"}


def sort_error(error: BaseException) -> Verdict:
    text = str(error)
    # By name, since the compiler's modules are slow to import.
    types = {kind.__name__ for kind in type(error).__mro__}
    if isinstance(error, NotImplementedError):
        return sort_exception(error)
    if UNSUPPORTED.search(text) or "Unsupported" in types:
        return Status.UNSUPPORTED, headline(error)
    is_check = isinstance(error, RuntimeError | ValueError | IndexError)
    if REFUSED.search(text) or (is_check and not BROKEN.search(text) and not types & BROKEN_TYPES):
        return Status.INVALID, headline(error)
    return Status.FAILED, with_traceback(error)
