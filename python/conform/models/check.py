"""`conform.check_model`."""

import os
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import torch

from conform.api import Rounding, Tolerance, announce, common_options
from conform.arguments import name_of
from conform.checker import Record
from conform.errors import Failure, Inconclusive
from conform.models.kernels import Kernels
from conform.models.ledger import Ledger, Stopped
from conform.models.result import ModelResult
from conform.models.watcher import Watcher
from conform.models.writes import Writes, plain_tensors
from conform.report_files import ReportFiles

File = str | os.PathLike[str] | None


def check_model(
    model: torch.nn.Module,
    /,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    references: Mapping[Any, Any] | None = None,
    tolerance: Tolerance = None,
    rounding: Rounding = "anywhere",
    allow_inconclusive: bool = False,
    fail_fast: bool = False,
    html: File = None,
    json: File = None,
    progress: bool = True,
) -> ModelResult:
    """Runs `model(*inputs, **kwargs)` once, and judges each call in it on the inputs that it really got.

    Raises Failure, whose `layer` is the first wrong one, or Inconclusive. Warns of what was not checked.

    references: from a custom kernel to what it should compute. A key is a layer's name or a glob, a module
        or its class, a custom operator, an autograd.Function or a Python function. A layer's reference is a
        module, or a function that is written as its `forward`.
    tolerance, rounding: as for conform.check.
    allow_inconclusive: only warn of NaN outputs, and of kernels whose bound is too wide to mean anything.
    fail_fast: stop the model at the first wrong call.
    html, json: files for the report, which are written whatever the verdict.
    progress: show it on stderr.
    """
    __tracebackhide__ = True
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"the model is a {type(model).__name__}, not a torch.nn.Module")
    if any(each.is_meta for each in plain_tensors((inputs, kwargs, list(model.parameters())))):
        raise ValueError("a tensor on the meta device has no values")
    options = common_options(tolerance, rounding, None)
    paths = {name: Path(path) for name, path in (("html", html), ("json", json)) if path is not None}
    with closing(ReportFiles(paths, "{}=")) as files:
        kernels, ledger = Kernels(model, references or {}), Ledger(model, progress, fail_fast)
        watcher = Watcher(kernels, Writes(model, (inputs, kwargs)), options, ledger)
        started, returned, error, stop = time.time(), None, None, ""
        try:
            with watcher.watching(model):
                returned = model(*inputs, **(kwargs or {}))
        except Stopped as stopped:
            if stopped.__cause__:
                raise stopped.__cause__ from None
            stop = "a call was wrong, and fail_fast is set"
        except Exception as raised:
            # A wrong layer can break a later one.
            if ledger.failure is None:
                raise
            error, stop = raised, f"the model raised {type(raised).__name__}"
        finally:
            ledger.close()

        has_nan = any(each.isnan().any() for each in plain_tensors(returned) if each.is_floating_point())
        doubt = (
            None
            if allow_inconclusive
            else (ledger.first_nan if has_nan else None) or ledger.first_wide_kernel
        )
        settings = {
            "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
            "seconds": time.time() - started,
            "allow_inconclusive": doubt is None,
            "stopped_early": stop,
            "backend": {"label": "model", "name": "torch", "version": str(torch.__version__)},
        }
        first = (
            vars(ledger.failure)
            if ledger.failure
            else {"record": doubt or _summary(name_of(model), ledger.records)}
        )
        result = ModelResult(**first, calls=ledger.records, settings=settings)
        for record in ledger.records:
            announce(record)
        files.write(result)
    if result.status == "fail":
        raise Failure(result) from error
    if result.status == "inconclusive":
        raise Inconclusive(result)
    unused = [f"references has {each}, which the model never called" for each in kernels.never_called()]
    for text in (*result.caveats(), *unused):
        warnings.warn(text, stacklevel=2)
    return result


def _summary(name: str, calls: Sequence[Record]) -> Record:
    passes = [each for each in calls if each["status"] == "pass" and each["elements_compared"]]
    if not passes:
        return {"model": name, "status": "inconclusive", "message": f"No call of {name} could be checked."}
    return {
        "model": name,
        "status": "pass",
        "message": f"{name} passed on {len(passes):,} of {len(calls):,} calls, and failed on none.",
        "sharpness": max(float(each.get("sharpness", 0)) for each in passes),
    }
