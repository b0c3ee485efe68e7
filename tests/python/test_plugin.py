"""The pytest plugin, and the README's first lines."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = """
import numpy as np
import pytest
import conform

X = np.linspace(0.1, 1, 64, dtype=np.float32)

@pytest.mark.parametrize("n", [1, 2])
def test_right(n):
    conform.check(lambda x: x * n, f"x * {n}", X)

def test_wrong():
    assert "torch" not in __import__("sys").modules
    conform.check(lambda x: x.copy(), "relu(x)", X)

def test_expected():
    with pytest.raises(conform.Failure):
        conform.check(lambda x: -x, "x", X)
"""


def run_pytest(folder, *arguments):
    is_installed = any(each.name == "conform" for each in importlib.metadata.entry_points(group="pytest11"))
    plugin = [] if is_installed else ["-p", "conform.pytest_plugin"]
    words = [sys.executable, "-m", "pytest", *plugin, *arguments]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)


def test_the_reports_are_the_same_under_xdist(tmp_path, command):
    pytest.importorskip("xdist")
    (tmp_path / "test_it.py").write_text(TESTS)
    found = []
    for more in ([], ["-n", "2"], ["--conform-seed", "5"]):
        done = run_pytest(tmp_path, "--conform-json", "r.json", "--conform-html", "r.html", *more)
        assert (
            "1 failed, 3 passed" in done.stdout and "skips the relu" in (tmp_path / "r.html").read_text()
        ), done.stdout
        results = json.loads((tmp_path / "r.json").read_text())["results"]
        found.append(
            {each["case"].partition("::")[2]: (each["status"], each.get("discrepancies")) for each in results}
        )
    statuses = {name: status for name, (status, _) in found[0].items()}
    assert statuses == {
        "test_right[1]": "pass",
        "test_right[2]": "pass",
        "test_wrong": "fail",
        "test_expected": "xfail",
    }
    assert found[0] == found[1] != found[2] and "seed=5" in done.stdout
    assert command("report", "r.json", "--junit", "r.xml").returncode == 1


def test_a_report_with_nowhere_to_go_is_refused_at_once(tmp_path):
    done = run_pytest(tmp_path, "--conform-html", "missing/r.html")
    assert done.returncode == 4 and "in a folder that exists" in done.stderr


def test_a_report_replaces_no_test_and_none_stays_green_when_pytest_ends_early(tmp_path):
    (tmp_path / "test_it.py").write_text(TESTS)
    done = run_pytest(tmp_path, "-k", "right", "--conform-json=test_it.py")
    assert done.returncode == 4 and (tmp_path / "test_it.py").read_text() == TESTS
    assert run_pytest(tmp_path, "-k", "right", "--conform-json=r.json").returncode == 0
    green = (tmp_path / "r.json").read_text()
    for conftest in ("import absent", "import os\ndef pytest_runtest_call(): os._exit(1)"):
        (tmp_path / "r.json").write_text(green)
        (tmp_path / "conftest.py").write_text(conftest)
        assert run_pytest(tmp_path, "--conform-json=r.json").returncode != 0
        assert not json.loads((tmp_path / "r.json").read_text())["verdict"]["holds"]
        assert (tmp_path / "r.json.conform-old").read_text() == green


@pytest.mark.parametrize("page", ["README.md", "docs/check.md"])
def test_the_first_example_passes_and_can_fail(tmp_path, page):
    code = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / page).read_text(), re.S)[1]
    (tmp_path / "test_right.py").write_text(code)
    (tmp_path / "test_wrong.py").write_text(code.replace("1e-6", "1e-5", 1))
    done = run_pytest(tmp_path)
    assert "1 failed, 1 passed" in done.stdout and "uses 1e-05 instead of 1e-06" in done.stdout, done.stdout


def test_a_models_calls_are_reported_beside_other_checks(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "import conform, torch\n"
        "def test_it():\n"
        "    conform.check_model(torch.nn.Sequential(torch.nn.Tanh(), torch.nn.Dropout()), torch.ones(4))\n"
        "    conform.check(lambda x: -x, '-x', torch.ones(4))\n"
    )
    assert run_pytest(tmp_path, "--conform-json", "r.json").returncode == 0
    run = json.loads((tmp_path / "r.json").read_text())
    found = [(each.get("layer"), each["status"], "baseline" in each) for each in run["results"]]
    assert found == [("0", "pass", False), ("1", "unsupported", False), (None, "pass", False)]
    assert run["results"][0]["model"] == "Sequential in test_it.py::test_it"
    assert [each["label"] for each in run["backends"]] == ["kernel"]
