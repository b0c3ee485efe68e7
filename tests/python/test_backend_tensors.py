"""A Python backend may take and return PyTorch's tensors."""

import json

import pytest

CASES = """
version: 1
cases:
  - name: add
    op: add
    dtype: [bf16, f32]
    inputs: {a: {shape: [3, 5], view: padded, offset: 1}, b: {shape: [5]}}
"""
TENSORS = """
import torch
CONFORM_TENSORS = 'torch:DEVICE'
def add(a, b, ctx):
    assert a.device.type == 'DEVICE' and a.stride(0) > 5
"""
WRAPPED = """
class Wrapped:
    def __init__(self, array):
        self.METHOD, self.__dlpack_device__ = array.METHOD, array.__dlpack_device__

def add(a, b):
    if a.dtype != "float32":
        raise NotImplementedError
    return Wrapped(a + b)
"""


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (TENSORS + "    return a + b", "pass"),
        (TENSORS + "    return torch.add(a, b, out=ctx.output(a.shape, a.dtype))", "pass"),
        (TENSORS + "    return a.add_(b)", "input_modified"),
        (TENSORS + "    y = ctx.output(a.shape, a.dtype)\n    y[:2] = a[:2] + b\n    return y", "unwritten"),
        (WRAPPED.replace("METHOD", "__dlpack__"), "pass"),
        (WRAPPED.replace("METHOD", "__array__"), "pass"),
    ],
)
def test_tensors(text, outcome, device, command, tmp_path):
    (tmp_path / "cases.yaml").write_text(CASES)
    (tmp_path / "kernels.py").write_text(text.replace("DEVICE", device))
    done = command("run", "cases.yaml", "--backend", "python:kernels.py", "--json", "r.json", "--jobs", "1")
    results = json.loads((tmp_path / "r.json").read_text())["results"]
    assert {each.get("kind", each["status"]) for each in results} - {"unsupported"} == {outcome}, done.stdout
