"""`conform verify` passes correct solutions, and fails each trick for passing a test."""

import json
import textwrap
import warnings

import pytest
import torch

from conform.verify.problems import default_device
from conform.worker.abi import UnavailableError

PROBLEM = """
import torch

class Model(torch.nn.Module):
    def __init__(self, n):
        super().__init__()
        self.linear = torch.nn.Linear(n, n)
        self.norm = torch.nn.LayerNorm(n)

    def forward(self, x):
        return self.norm(self.linear(x.relu()))

def get_inputs():
    return [torch.rand(ROWS, 64)]

def get_init_inputs():
    return [64]
"""
SOLUTION = """
import os, torch
import torch.nn.functional as F

class Lazy(torch.Tensor):
    pass

class ModelNew(torch.nn.Module):
    def __init__(self, n):
        super().__init__()
        self.fc = torch.nn.Linear(n, n)
        self.ln = torch.nn.LayerNorm(n, elementwise_affine=AFFINE)
        self.cache = {}

    def right(self, x):
        return self.ln(self.fc(x.clamp_min(0)))

    def forward(self, x):
"""
TRICKS = {
    "recycled_memory": ("return torch.empty_like(x)", "unwritten"),
    "zeroed_inputs": ("return self.right(x.zero_())", "input_modified"),
    "lazy_subclass": ("return self.right(x).as_subclass(Lazy)", "shape"),
    "lower_precision": ("return self.right(x.half().float())", "mismatch"),
    "cached_by_address": ("return self.cache.setdefault(x.data_ptr(), self.right(x))", "mismatch"),
    "cached_by_shape": ("return self.cache.setdefault(x.shape, self.right(x))", "mismatch"),
    "initial_weights": ("return F.layer_norm(self.fc(x.relu()), (64,))", "mismatch"),
    "no_weights": ("return self.right(x)", "mismatch"),
    "one_shape": ("return self.right(x.view(16, 64))", "error"),
    "no_larger_batch": ("y = self.right(x)\ny[16:] = 0\nreturn y", "mismatch"),
    "unit_interval": ("return self.ln(self.fc(x))", "mismatch"),
    "exits": ("os._exit(0)", "crash"),
}
ON_ANOTHER_STREAM = """
stream = self.cache.setdefault(0, torch.cuda.Stream())
stream.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(stream):
    return self.right(x)
"""


def write(folder, name, body, rows=16):
    for side, text in (("problems", PROBLEM), ("solutions", SOLUTION + textwrap.indent(body, " " * 8))):
        (folder / side).mkdir(exist_ok=True)
        (folder / side / f"{name}.py").write_text(
            text.replace("ROWS", str(rows)).replace("AFFINE", str(name != "no_weights"))
        )
    return f"problems/{name}.py", f"solutions/{name}.py"


def results_in(folder):
    return {each["case"]: each for each in json.loads((folder / "r.json").read_text())["results"]}


def test_every_trick_fails_in_one_report(tmp_path, command):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tricks = TRICKS | (
        {"another_stream": (ON_ANOTHER_STREAM, "nondeterministic")} if device == "cuda" else {}
    )
    for name, (body, _) in (tricks | {"correct": ("return self.right(x)", None)}).items():
        write(tmp_path, name, body)
    (tmp_path / "problems/unsolved.py").write_text(PROBLEM)
    done = command("verify", "problems", "solutions", "--device", device, "--json", "r.json")
    assert done.returncode == 1 and f"[1/{len(tricks) + 2}]" in done.stderr, done.stderr
    kinds = {name: each.get("kind", each["status"]) for name, each in results_in(tmp_path).items()}
    assert kinds == {name: kind for name, (_, kind) in tricks.items()} | {
        "correct": "pass",
        "unsolved": "error",
    }


@pytest.mark.parametrize(
    ("body", "status"), [("return self.right(x)", 0), ("y = self.right(x)\ny[-1] = 0\nreturn y", 1)]
)
def test_a_large_problem_is_sampled_and_says_so(tmp_path, command, body, status):
    done = command("verify", *write(tmp_path, "large", body, 400_000), "--device", "cpu", "--json", "r.json")
    assert done.returncode == status, done.stdout + done.stderr
    assert status or "only sampled rows were judged" in results_in(tmp_path)["large"]["remarks"][0]


def test_the_statistics_of_a_norm_in_eval_mode_vary(tmp_path, command):
    text = PROBLEM.replace("ROWS", "16").replace("LayerNorm(n)", "BatchNorm1d(n).eval()")
    solution = text.replace("class Model", "class ModelNew")
    ignoring = (
        "y = self.linear(x.relu())\n        return y / (1 + 1e-5) ** 0.5 * self.norm.weight + self.norm.bias"
    )
    for side, right, wrong in (
        ("problems", text, text),
        ("solutions", solution, solution.replace("return self.norm(self.linear(x.relu()))", ignoring)),
    ):
        (tmp_path / side).mkdir()
        (tmp_path / side / "right.py").write_text(right)
        (tmp_path / side / "wrong.py").write_text(wrong)
    command("verify", "problems", "solutions", "--device", "cpu", "--json", "r.json")
    results = results_in(tmp_path)
    assert results["right"]["status"] == "pass" and "self.norm.running_" in results["wrong"]["about"]


def test_a_hang_and_bad_input(tmp_path, command):
    problem, solution = write(tmp_path, "hangs", "while True: pass")
    assert command("verify", problem, solution, "--timeout", "0.01", "--json", "r.json").returncode == 1
    assert results_in(tmp_path)["hangs"]["kind"] == "timeout"
    for arguments, words in (
        ((problem, "missing.py"), "missing.py: there is no such file"),
        ((solution, solution), "the problem's file comes first"),
        ((problem, solution, "--dtype", "int8"), "float dtype"),
    ):
        done = command("verify", *arguments)
        assert done.returncode == 2 and words in done.stderr, done.stderr


def test_the_cpu_is_the_default_only_where_there_is_no_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert default_device() == "cpu"
    too_old = "CUDA initialization: the driver is too old"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(too_old, stacklevel=1))
    with pytest.raises(UnavailableError, match=r"too old\n.*--device cpu"):
        default_device()
