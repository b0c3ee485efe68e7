"""Sorts ONNX Runtime's errors. Its status codes mix refusals with faults, so their words count too."""

import re

from conform.worker.abi import Status
from conform.worker.errors import with_traceback
from conform.worker.program import OutputCountError
from conform.worker.serving import Verdict

UNSUPPORTED = re.compile(
    r"NOT_IMPLEMENTED|fallback to CPU EP has been explicitly disabled"
    r"|Type 'tensor\(\w+\)' of input parameter .* is invalid|data type is not supported"
    r"|is not currently registered or supported"
)
BROKEN = re.compile(r"(CUDA|CUDNN|CUBLAS|HIP|MIOPEN) (failure|error)|EP_FAIL|ENGINE_ERROR|bad_alloc")
# The status, and the source line and C++ signature of the check that failed.
NOISE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |Error in execution: |Non-zero status code returned while running "
    r"| node\. Name:'.*?' Status Message| with name ''"
    r"|\S+\.(cc|h|cpp):\d+ ([^(]*\(.*?\)( const)?( \[with .*?\])? )?"
)


class OptimizerError(Exception):
    """A model that loads as it is written, and not once it is optimised. No kernel is missing, then."""


def in_short(error: BaseException) -> str:
    return " ".join(NOISE.sub("", str(error)).split()) or str(error)


def sort_error(error: BaseException) -> Verdict:
    text = str(error)
    if isinstance(error, NotImplementedError):
        return Status.UNSUPPORTED, text
    if isinstance(error, OutputCountError):
        # The adapter counts a split's pieces before ONNX Runtime has seen the node, and so could refuse it.
        return Status.UNSUPPORTED, f"a model cannot be written for this graph: {text}"
    if isinstance(error, OptimizerError):
        return Status.INVALID, f"only with the optimiser: {in_short(error)}"
    # A run with bound memory raises RuntimeError, whatever its status.
    is_own = isinstance(error, RuntimeError) or type(error).__module__.startswith("onnxruntime")
    if not is_own or BROKEN.search(text):
        return Status.FAILED, with_traceback(error)
    return Status.UNSUPPORTED if UNSUPPORTED.search(text) else Status.INVALID, in_short(error)
