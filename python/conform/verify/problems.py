"""Holds each solution to its problem, and writes the results."""

import base64
import math
import pickle
import shlex
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from conform import _core
from conform.arguments import captured, is_parameter, state_of
from conform.checker import BATCH, Checker, Options, Record, elements_of
from conform.errors import KernelFault, UnsupportedReference
from conform.references import bind
from conform.result import conclude, run_of
from conform.variations import BOTH_SIGNS, Variation, is_statistic
from conform.verify.models import build, describe_state, member, torch_dtype
from conform.verify.remote import RemoteKernel, SolutionError
from conform.worker.abi import OptionError, UnavailableError
from conform.worker.errors import headline
from conform.worker.file_backend import load
from conform.worker.torch.devices import device_name, driver_name, open_device

# In elements that the judge computes. Past the first, it samples rows; past the second, most tries use fewer.
MOST_WORK = 1 << 28
MOST_WORK_OF_A_TRY = 1 << 24
# The judge holds a reduction's terms at once, at about 100 bytes each.
LONGEST_REDUCTION = 1 << 27
BACKEND = "solution"


class BadInputError(Exception):
    pass


def say(text: str) -> None:
    print(_core.terminal_safe(text), file=sys.stderr, flush=True)


def pairs_of(reference: Path, solution: Path) -> dict[str, tuple[Path, Path | None]]:
    for path in (reference, solution):
        if not path.exists():
            raise BadInputError(f"{path}: there is no such file or folder")
    if reference.is_dir() != solution.is_dir():
        raise BadInputError(f"{reference} and {solution} must be two files, or two folders")
    if not reference.is_dir():
        return {reference.stem: (reference, solution)}
    names = sorted(path.relative_to(reference) for path in reference.rglob("[!._]*.py"))
    if not any((solution / name).is_file() for name in names):
        raise BadInputError(f"no .py file in {reference} has one of the same name in {solution}")
    return {
        str(name.with_suffix("")): (
            reference / name,
            solution / name if (solution / name).is_file() else None,
        )
        for name in names
    }


def matched(own: Mapping[str, list[Any]], other: Mapping[str, list[Any]]) -> dict[str, str]:
    """The solution's name for each of the reference's tensors: the same, or one with equal elements."""
    names = {name: name for name, form in own.items() if other.get(name, [])[:2] == form[:2]}
    for name, form in own.items():
        equal = [each for each in other if other[each] == form and each not in names.values()]
        rivals = [each for each in own if own[each] == form and each not in names]
        if name not in names and len(equal) == len(rivals):
            names[name] = equal[0]
    return names


def plan_of(checker: Checker) -> Iterator[list[Variation]]:
    """At the problem's size and at another, so that a solution can assume neither values nor shape."""
    expected, batch = checker.expected_for(checker.inputs), checker.batch
    cost = max(expected.work, elements_of(checker.inputs))
    rows = max(
        min(batch - 1, math.ceil(batch * MOST_WORK_OF_A_TRY / cost) | 1), 2 if batch > 2 else batch + 1
    )
    other = (BATCH, rows) if checker.inputs_for(Variation(size=(BATCH, rows))) else None
    if expected.longest_reduction <= LONGEST_REDUCTION:
        yield [Variation()]
    is_large = cost > MOST_WORK_OF_A_TRY
    for choices in checker.value_variations():
        if not is_large or (
            choices[0].fill == BOTH_SIGNS and expected.longest_reduction <= LONGEST_REDUCTION
        ):
            yield choices
        elif other:
            yield [replace(each, size=other) for each in choices]
    if other:
        yield [Variation(size=other)]
    if not is_large and rows < batch:
        yield [Variation(size=(BATCH, 2 * batch + 1))]


class Problem:
    def __init__(self, path: Path, request: Mapping[str, Any]) -> None:
        """Raises BadInputError."""
        self._request = request
        try:
            module = load(path)
            if hasattr(module, "ModelNew") and not hasattr(module, "get_inputs"):
                raise LookupError("it looks like a solution, but the problem's file comes first")
            torch.manual_seed(request["seed"])
            self._initial = member(module, "get_init_inputs")()
            self.model = build(member(module, "Model"), self._initial, request["seed"], request["dtype"])
            torch.manual_seed(request["seed"])
            dtype = torch_dtype(request["dtype"])
            self._given = [
                each.to("cpu", dtype if each.is_floating_point() else None) if torch.is_tensor(each) else each
                for each in member(module, "get_inputs")()
            ]
        except (Exception, UnavailableError) as error:
            raise BadInputError(
                f"{path}: {error if isinstance(error, UnavailableError | LookupError) else headline(error)}"
            ) from None
        self.remarks = []
        if any(
            isinstance(each, torch.nn.modules.dropout._DropoutNd) and each.p for each in self.model.modules()
        ):
            self.model.eval()
            self.remarks.append("both models were put in eval mode, since the reference has dropout")

    def _is_evaluating(self, buffer: str) -> bool:
        """In training mode a norm only writes its statistics, which a solution need not do."""
        return not self.model.get_submodule(buffer.removeprefix("self.").rpartition(".")[0]).training

    def _parameters(self, kernel: RemoteKernel, other: Mapping[str, list[Any]]) -> dict[str, Any]:
        own = describe_state(self.model)
        parameters = {
            name: each
            for name, each in state_of(self.model).items()
            if is_parameter(each) or (is_statistic(name) and self._is_evaluating(name))
        }
        kernel.names = {name: theirs for name, theirs in matched(own, other).items() if name in parameters}
        lacking = [name for name in parameters if name not in kernel.names]
        spare = sum(
            math.prod(form[0]) for name, form in other.items() if name not in matched(own, other).values()
        )
        listed = ", ".join(name.removeprefix("self.") for name in lacking)
        if lacking and spare >= sum(parameters[name].numel() for name in lacking):
            # It may hold them in another form.
            self.remarks.append(
                f"{listed} did not vary, since the solution has no parameter of that name and shape"
            )
            return {name: parameters[name] for name in kernel.names}
        if lacking:
            self.remarks.append(f"the solution has no parameter that could hold {listed}")
        return parameters

    def verify(self, solution: Path, kernel: RemoteKernel, title: str) -> Record:
        request = self._request
        arguments, expect = bind(self.model, type("ModelNew", (), {}), self._given, {})
        given, arguments.given, self._given = arguments.given, {}, []
        setup = {key: request[key] for key in ("device", "dtype", "seed")} | {"solution": str(solution)}
        setup["arguments"] = base64.b64encode(pickle.dumps((self._initial, arguments))).decode()
        parameters = self._parameters(kernel, kernel.load(setup | {"training": self.model.training}))
        inputs = captured(given | parameters)
        given.clear()
        floats = [name for name, each in inputs.items() if each.layout.dtype.is_float]
        warmed = [name for name in floats if name not in parameters]
        options = Options(
            floats, warmed, tolerance=request["tolerance"], seed=request["seed"], most_work=MOST_WORK
        )
        checker = Checker(kernel, expect, inputs, options)
        checker.on_attempt = lambda variation: (
            say(f"{title}: {variation.name}")
            if sys.stderr.isatty() or elements_of(inputs) > MOST_WORK_OF_A_TRY
            else None
        )
        failure = checker.run(plan_of(checker))
        too_long = checker.expected_for(inputs).longest_reduction > LONGEST_REDUCTION
        record = conclude(checker, failure).record if failure or checker.attempts else {}
        if too_long and not failure:
            message = "the problem's own size was not judged: it reduces over 2^27 elements to one"
            record |= {"status": "inconclusive", "message": message, "outputs_compared": 0}
        return record | {"remarks": record.get("remarks", []) + self.remarks}


def verify_one(
    library: str, request: Mapping[str, Any], reference: Path, solution: Path, title: str
) -> Record:
    kernel = RemoteKernel(library, request["timeout"], request["device"].startswith("cuda"))
    try:
        record = Problem(reference, request).verify(solution, kernel, title)
    except SolutionError as error:
        record = {"status": "fail", "kind": "error", "message": str(error)}
    except KernelFault as fault:
        record = {"status": "fail", "kind": fault.kind, "message": str(fault)}
    except (UnsupportedReference, _core.InputError, RuntimeError, TypeError, MemoryError) as error:
        raise BadInputError(f"{reference}: {error}") from None
    finally:
        log = kernel.close()
    return record | {"log": log * (record["status"] == "fail")}


def default_device() -> str:
    """The CPU never stands in for a GPU that cannot be used, which PyTorch only warns of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return "cuda"
    for warning in caught:
        if "CUDA initialization" in (text := str(warning.message)):
            reason = text.partition(" (Triggered internally")[0]
            raise UnavailableError(
                f"PyTorch cannot use the GPU: {reason}\nTo do without it, give --device cpu."
            )
    return "cpu"


def verify_all(library: str, request: dict[str, Any]) -> None:
    pairs = pairs_of(Path(request["reference"]), Path(request["solution"]))
    tolerances = _core.Tolerances(request["tolerance"], "", False, "ModelNew").to_yaml()
    try:
        device = open_device(request["device"] or default_device(), "")
    except OptionError as error:
        raise BadInputError(f"--device: {str(error).partition('. For')[0]}") from None
    request["device"] = str(torch.empty(0, device=device).device)
    started, records, stopped = time.time(), [], ""
    try:
        for number, (name, (reference, solution)) in enumerate(pairs.items(), 1):
            title, record = (
                f"[{number}/{len(pairs)}] {name}",
                {"status": "fail", "kind": "error", "message": "there is no solution"},
            )
            try:
                record = verify_one(library, request, reference, solution, title) if solution else record
            except BadInputError as error:
                if Path(request["reference"]).is_file():
                    raise
                record = {"status": "inconclusive", "message": str(error)}
            say("\n  ".join([f"{title}: {record['status']}", *record.get("remarks", ())]))
            words = ["conform", "verify", str(reference), str(solution), "--device", request["device"]]
            words += [
                word
                for key in ("dtype", "seed", "tolerance")
                if request[key] not in ("", 0, "budget")
                for word in (f"--{key}", str(request[key]))
            ]
            rerun = shlex.join(words) * bool(solution and record["status"] != "pass")
            records.append(
                record
                | {"case": name, "op": name, "backend": BACKEND, "source": str(reference), "rerun": rerun}
            )
    except KeyboardInterrupt:
        stopped = "a signal stopped it"
    run = run_of(
        records,
        backend={
            "label": BACKEND,
            "name": request["solution"],
            "device": device_name(device),
            "driver": driver_name(device),
        },
        cases_selected=len(pairs),
        seed=request["seed"],
        tolerance=request["tolerance"],
        tolerances=tolerances,
        timeout=request["timeout"],
        started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(started)),
        seconds=time.time() - started,
        interrupted=bool(stopped),
        stopped_early=stopped,
    )
    Path(request["results"]).write_text(run.json(), encoding="utf-8")
