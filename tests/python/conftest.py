"""These test whichever `conform` the interpreter imports: a build tree's, or an installed wheel's."""

import subprocess
import sys

import pytest
import torch

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(params=DEVICES)
def device(request):
    return request.param


@pytest.fixture
def command(tmp_path):
    def run(*arguments):
        words = [sys.executable, "-m", "conform", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)

    return run
