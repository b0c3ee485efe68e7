"""Sorts PyTorch's errors. Nearly all are RuntimeError, so only their words tell them apart."""

import re
import traceback
from types import ModuleType

import torch

from conform.worker.abi import Status
from conform.worker.errors import headline, is_raised_by_worker, with_traceback
from conform.worker.serving import Verdict, sort_exception

UNSUPPORTED = re.compile(
    r"not implemented for|No available kernel|No viable backend|out of memory|STATUS_NOT_SUPPORTED"
    r"|No (valid )?execution plans"
    # The limits of torch._int_mm.
    r"|needs to be greater than|dtype to be of type int8 but got (Byte|unsigned char)"
    r"|expected scalar type Char but found Byte"
    r"|Float16 matrix, got Double"
    # An older norm takes f32 parameters only with bf16.
    r"|mixed dtype \(CPU\): all inputs must share"
)
# cuDNN checks the shapes that PyTorch did not, while it builds its graph.
REFUSED = re.compile(r"finalize\(.*CUDNN_STATUS_BAD_PARAM")
BROKEN = re.compile(
    r"INTERNAL ASSERT|(CUDA|HIP|cuDNN|MIOpen|XPU)( \w+)? error|[A-Z]+_STATUS_|could not (create|execute)"
    r"|can't allocate memory|bad_alloc|graph\.execute\(|Triton Error|(UR|ZE)_RESULT_ERROR|Native API failed",
    re.IGNORECASE,
)
# The files of the Python functions that give an operator's shape while tracing. Many check by `assert`.
SHAPE_FUNCTIONS = re.compile(r"torch/(_meta_registrations|_decomp|_refs|_prims)")


def sort_compilers_error(error: BaseException, types: set[str]) -> Verdict:
    """Only an operator's own check, met while tracing, refuses a call. Any other error is a failure."""
    if "Unsupported" in types:
        return Status.UNSUPPORTED, "torch.compile cannot trace this: " + str(error).partition("\n")[0]
    cause = error.__context__.__cause__ if "TorchRuntimeError" in types and error.__context__ else None
    if isinstance(cause, AssertionError):
        if SHAPE_FUNCTIONS.search(traceback.extract_tb(cause.__traceback__)[-1].filename):
            return Status.INVALID, headline(cause)
    elif cause is not None and type(cause).__module__ == "builtins":
        return sort_error(cause)
    return Status.FAILED, with_traceback(error)


def is_missing_from_pytorch(error: BaseException) -> bool:
    """Whether the adapter used a function, a dtype or a keyword that this release lacks."""
    if isinstance(error, AttributeError):
        owner = error.obj
        is_own = (
            owner.__name__.startswith("torch") if isinstance(owner, ModuleType) else torch.is_tensor(owner)
        )
    else:
        is_own = isinstance(error, TypeError) and "unexpected keyword argument" in str(error)
    return is_own and is_raised_by_worker(error)


def sort_error(error: BaseException) -> Verdict:
    text = str(error)
    # By name, since the compiler's modules are slow to import.
    types = {kind.__name__ for kind in type(error).__mro__}
    if "TorchDynamoException" in types:
        return sort_compilers_error(error, types)
    if isinstance(error, NotImplementedError):
        return sort_exception(error)
    if is_missing_from_pytorch(error):
        return Status.UNSUPPORTED, f"PyTorch {torch.__version__} lacks what the adapter calls: {text}"
    if UNSUPPORTED.search(text):
        return Status.UNSUPPORTED, headline(error)
    is_check = isinstance(error, RuntimeError | ValueError | IndexError) and "AcceleratorError" not in types
    if REFUSED.search(text) or (is_check and not BROKEN.search(text)):
        return Status.INVALID, headline(error)
    return Status.FAILED, with_traceback(error)
