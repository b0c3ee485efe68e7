"""Formulas can say what PyTorch decomposes a model into."""

import pytest
import yaml
from formula_tables import DATA, SMALL, Row, assert_all, run_table, tensors
from interpreters import WITH_TORCH, needs_torch

pytestmark = needs_torch


@pytest.mark.parametrize(("option", "verdict"), [("", "pass"), (",wrong=true", "mismatch")])
@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_aten_operators(conform, dtype, option, verdict):
    table = yaml.safe_load((DATA / "aten.yaml").read_text())
    rows = [Row(text, result, call) for result, calls in table.items() for call, text in calls.items()]
    results = run_table(conform, rows, tensors(SMALL), "as_aten.py" + option, dtype, WITH_TORCH)
    assert_all(verdict, results)
