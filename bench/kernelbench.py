"""Measures conform.check on KernelBench's levels 1 and 2, made smaller. docs/verify.md has the method.

kernelbench.py FOLDER --output ROWS.jsonl [--faults] [--compile]
kernelbench.py --summarise ROWS.jsonl
"""

import argparse
import ast
import copy
import json
import os
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest import mock

import torch

import conform
from conform import _core
from conform.arguments import captured, state_of
from conform.calls import read_output
from conform.precision import switches_on, turn_off
from conform.references import bind
from graph_faults import Faulty, decomposed, faults_of

DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
MOST_FAULTS = 12
Row = dict[str, Any]


def load(path: Path) -> dict[str, Any]:
    """The problem, with a cap on each size that it sets at the top."""
    text = path.read_text()
    convolves = bool(re.search(r"Conv|Pool[23]d|Norm[23]d|dim2", text))
    tree = ast.parse(text)
    for statement in tree.body:
        if not isinstance(statement, ast.Assign):
            continue
        names = ast.unparse(statement.targets[0]).lower()
        is_spatial = re.search(r"height|width|depth|length|dim\d|\b[dhwl]\b", names)
        cap = (
            (4 if convolves else 32)
            if "batch" in names
            else (32 if is_spatial else 64)
            if convolves
            else 1024
        )
        if re.search(r"4D|3D_tensor|Batched|Attention|reduction|over_a_dim", path.name):
            cap = min(cap, 128)
        for node in ast.walk(statement.value):
            if (
                isinstance(node, ast.BinOp)
                and isinstance(node.left, ast.Constant)
                and isinstance(node.right, ast.Constant)
            ):
                node.right.value = 1
            if isinstance(node, ast.Constant) and type(node.value) is int:
                node.value = min(node.value, cap)
    problem: dict[str, Any] = {}
    exec(compile(tree, str(path), "exec"), problem)
    return problem


def set_up(path: Path, dtype: torch.dtype, fill: str, device: str) -> tuple[Any, list[torch.Tensor]]:
    torch.manual_seed(1)
    problem = load(path)
    model = problem["Model"](*problem["get_init_inputs"]()).to(device, dtype)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
        if getattr(module, "track_running_stats", False):  # In training mode, they are never read.
            module.track_running_stats = False
            module.running_mean = module.running_var = module.num_batches_tracked = None
    given = [torch.as_tensor(each) for each in problem["get_inputs"]()]
    if fill == "normal" and "KLDiv" not in path.name:
        given = [torch.randn_like(each) if each.is_floating_point() else each for each in given]
    return model, [each.to(device, dtype if each.is_floating_point() else None) for each in given]


def judge_together(model: Any, given: list[torch.Tensor], outputs: list[torch.Tensor]) -> list[Row]:
    """As `conform.assert_close` on each, from one pass of the reference."""
    arguments, expect = bind(model, None, given, {})
    inputs = captured(arguments.given | state_of(model))
    expected = expect(inputs, ())
    (part,) = expected.parts
    bits = [read_output(each, "output") for each in outputs]
    kernels: Any = [([(dtype.name, array)], [], False, False) for dtype, array in bits]
    tolerances = _core.Tolerances("budget", "", False, "")
    results = part.reference.judge(
        *part.operands(inputs | expected.constants), [], part.outputs, kernels, tolerances, 0, False
    )
    return [json.loads(line) for line, _ in results]


def with_variations(kernel: Any, model: Any, given: list[torch.Tensor]) -> conform.Result:
    """As `conform.check`, without the search for a cause."""
    with mock.patch("conform.result.diagnose", lambda _, failure: failure):
        try:
            return conform.check(kernel, model, *given)
        except (conform.Failure, conform.Inconclusive) as error:
            return error.result


def as_module(model: Any, function: Callable[..., Any]) -> Any:
    """`function` takes the parameters and then the inputs."""
    module = copy.deepcopy(model)
    module.forward = lambda *given: function(*module.parameters(), *given)
    return module


def measure(path: Path, dtype: str, fill: str, options: argparse.Namespace) -> Row:
    model, given = set_up(path, DTYPES[dtype], fill, options.device)
    names = [name for name, _ in model.named_parameters()]
    inputs = [*(each.detach() for each in model.parameters()), *given]

    def function(*tensors: torch.Tensor) -> Any:
        return torch.func.functional_call(
            model, dict(zip(names, tensors, strict=False)), tensors[len(names) :]
        )

    kernels: dict[str, Any] = {"eager": function}
    if options.compile:
        torch.compiler.reset()
        kernels["compiled"] = torch.compile(function)
    if options.faults:
        graph = kernels["decomposed"] = decomposed(function, inputs)
        faults = list(faults_of(graph))
        for node, fault in random.Random(0).sample(faults, min(len(faults), MOST_FAULTS)):
            kernels[f"{fault}:{node.name}"] = Faulty(graph, node, fault).run
        kernels["zeros:output"] = lambda *tensors: torch.zeros_like(function(*tensors))
    correct = {name: kernel(*inputs) for name, kernel in kernels.items() if ":" not in name}
    exact = function(*(each.double() if each.is_floating_point() else each for each in inputs))
    usual = max((each - exact).abs().max() for each in correct.values())
    tolerance = 1e-4 if dtype == "f32" else 1e-2
    row: Row = {}
    judged = {}
    for name, kernel in kernels.items():
        output = correct[name] if name in correct else kernel(*inputs)
        errors = (output - exact).abs().double()
        times = float((errors.max() / usual).nan_to_num(0, 1e30))
        if name in correct or times >= 10:
            is_close = torch.allclose(output.double(), correct["eager"].double(), tolerance, tolerance)
            row[name] = {"allclose": is_close, "times": times}
            # Wrong elements are slow to judge. If a fault fails with only some of them, it fails with all.
            is_kept = torch.rand_like(errors) * errors.count_nonzero() < 4096
            judged[name] = (
                output
                if name in correct
                else torch.where(is_kept | (errors == errors.max()), output, correct["eager"])
            )
    for name, record in zip(judged, judge_together(model, given, list(judged.values())), strict=True):
        once = record["status"]
        if once != "fail" and (name not in correct or once == "inconclusive" or options.vary):
            result = with_variations(as_module(model, kernels[name]), model, given)
            record, once = result.record, result.tries.get("as given", "fail")
        row[name] |= {"once": once, "status": record["status"]}
        if name in correct and record["status"] != "pass":
            row[name] |= {key: record.get(key) for key in ("about", "message", "cause", "budget_used")}
    return row


def measure_problem(path: Path, dtype: str, fill: str, options: argparse.Namespace) -> Row:
    for name in switches_on():
        turn_off(name)
    row: Row = {"problem": f"{path.parent.name}/{path.stem}", "dtype": dtype, "fill": fill}
    start = time.perf_counter()
    try:
        with torch.no_grad():
            row["results"] = measure(path, dtype, fill, options)
    except Exception as error:
        row["error"] = f"{type(error).__name__}: {error}"[:300]
    return row | {"seconds": round(time.perf_counter() - start, 2)}


def take_one_core(cores: Any) -> None:
    os.sched_setaffinity(0, {cores.get()})
    torch.set_num_threads(1)


def summarise(rows: list[Row]) -> None:
    for dtype in DTYPES:
        own = [row for row in rows if row["dtype"] == dtype and row["fill"] == "given"]
        print(
            dtype,
            dict(Counter(row["results"]["eager"]["status"] if "results" in row else "error" for row in own)),
        )
    correct: Counter[str] = Counter()
    faults: Counter[str] = Counter()
    for row in rows:
        where = f"{row['problem']} {row['dtype']} {row['fill']}"
        if "error" in row:
            print("ERROR", where, row["error"])
        for name, result in row.get("results", {}).items():
            if ":" not in name:
                correct.update(
                    [name, f"{name} {result['status']}", *[f"{name} not allclose"] * (not result["allclose"])]
                )
                if result["status"] != "pass":
                    print("CORRECT", where, name, result)
            # Where the unchanged graph fails, catching a fault in it shows nothing.
            elif result["times"] >= 10 and row["results"]["decomposed"]["status"] != "fail":
                caught = {
                    "once": result["once"] == "fail",
                    "varied": result["status"] == "fail",
                    "allclose": not result["allclose"],
                }
                faults.update(["all", *(rule for rule in caught if caught[rule])])
                if not caught["varied"]:
                    print("MISSED", where, name, result)
    print("correct kernels:", dict(sorted(correct.items())))
    print(
        "faults caught:", {rule: f"{count} ({count / faults['all']:.2%})" for rule, count in faults.items()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="the one that holds level1 and level2")
    parser.add_argument("--summarise", type=Path, metavar="ROWS")
    parser.add_argument("--output", type=Path, default=Path("kernelbench.jsonl"))
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=list(DTYPES))
    parser.add_argument("--fills", nargs="+", choices=("given", "normal"), default=["given", "normal"])
    parser.add_argument("--filter", default="", help="a regular expression for the problems' paths")
    parser.add_argument("--faults", action="store_true", help="also change one node at a time")
    parser.add_argument("--compile", action="store_true", help="also judge torch.compile")
    parser.add_argument("--vary", action="store_true", help="check the correct kernels on other values too")
    options = parser.parse_args()
    if options.folder:
        paths = [
            path
            for path in sorted(options.folder.glob("level[12]/*.py"))
            if re.search(options.filter, str(path))
        ]
        context = get_context("spawn")
        cores = context.Queue()
        for core in os.sched_getaffinity(0):
            cores.put(core)
        with (
            ProcessPoolExecutor(len(os.sched_getaffinity(0)), context, take_one_core, (cores,)) as pool,
            options.output.open("w") as output,
        ):
            jobs = [
                pool.submit(measure_problem, path, dtype, fill, options)
                for fill in options.fills
                for dtype in options.dtypes
                for path in paths[::-1]
            ]
            for job in as_completed(jobs):
                print(json.dumps(job.result()), file=output, flush=True)
    summarise([json.loads(line) for line in (options.summarise or options.output).read_text().splitlines()])


if __name__ == "__main__":
    main()
