"""Formulas can say what today's models do, and what PyTorch decomposes them into."""

import pytest
import yaml
from formula_tables import DATA, SMALL, Row, assert_all, run_table, tensors
from interpreters import WITH_TORCH, needs_torch

pytestmark = needs_torch
right_and_wrong = pytest.mark.parametrize(("option", "verdict"), [("", "pass"), (",wrong=true", "mismatch")])


@right_and_wrong
def test_model_operators(conform, option, verdict):
    backend = f"python:{DATA}/model_operators.py{option}"
    outcome = conform.run(DATA / "model_operators.yaml", "--backend", backend, "--jobs", 1, env=WITH_TORCH)
    assert outcome.report, outcome.err
    assert_all(verdict, {result["case"]: result for result in outcome.results})


@right_and_wrong
@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_aten_operators(conform, dtype, option, verdict):
    table = yaml.safe_load((DATA / "aten.yaml").read_text())
    rows = [Row(text, result, call) for result, calls in table.items() for call, text in calls.items()]
    results = run_table(conform, rows, tensors(SMALL), "as_aten.py" + option, dtype, WITH_TORCH)
    assert_all(verdict, results)
