"""The command line runs, shrinks and reports on a saved failure."""

import json
import re

import pytest
import torch

from checking import failure_of, reference, tensors, wrong_eps


class Slipped(torch.autograd.Function):
    @staticmethod
    def forward(_, x):
        return x.sigmoid()

    @staticmethod
    def backward(_, gradient):
        return gradient / 4


def halves(x):
    return x.T / 2


def in_pairs(x):
    return x.T.reshape(x.shape[1], -1, 2).softmax(-1).flatten(1)


@pytest.mark.parametrize(
    ("kernel", "function", "count", "grad"),
    [(wrong_eps, reference, 2, False), (halves, in_pairs, 1, False), (Slipped.apply, torch.sigmoid, 1, True)],
)
def test_a_saved_failure_runs_shrinks_and_reports(kernel, function, count, grad, device, command, tmp_path):
    failure = failure_of(kernel, function, *tensors(device, torch.bfloat16)[:count], grad=grad)
    assert failure.save(tmp_path / "it's.yaml").exists()
    arguments = "it's.yaml", "--backend", "python:it's_backend.py"
    done = command("run", *arguments, "--json", "r.json", "--html", "r.html")
    (result,) = json.loads((tmp_path / "r.json").read_text())["results"]
    assert done.returncode == 1 and result["kind"] == "mismatch", done.stdout
    assert result["discrepancies"][0]["worst"] == failure.result.record["discrepancies"][0]["worst"]
    done = command("shrink", *arguments, "--output", "small.yaml")
    assert done.returncode in (0, 1) and not re.search(
        r"shape: \[.*100", (tmp_path / "small.yaml").read_text()
    ), done.stdout
