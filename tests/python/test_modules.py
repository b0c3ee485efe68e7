"""A module's parameters and buffers are inputs of the check."""

import pytest
import torch
import torch.nn.functional as F  # noqa: N812

import conform
from checking import failure_of


class WithoutWeight(torch.nn.LayerNorm):
    def forward(self, x):
        return F.layer_norm(x, self.normalized_shape)


def test_parameters_vary_if_both_modules_have_them(device):
    module, x = torch.nn.LayerNorm(16, device=device), torch.randn(4, 16, device=device)
    result = conform.check(torch.nn.LayerNorm(16, device=device), module, x, grad=True)
    assert result.record["outputs_compared"] >= 4 * 6
    assert "in self." in str(failure_of(WithoutWeight(16, device=device), module, x))
    assert (module.weight == 1).all() and module.weight.grad is None
    with pytest.warns(UserWarning, match="parameters were not varied"):
        conform.check(lambda x: F.layer_norm(x, (16,)), module, x)


class Normalises(torch.nn.BatchNorm1d):
    def forward(self, x):
        mean = x.mean(0) if self.training else 0
        variance = x.var(0, correction=0) if self.training else self.running_var
        return (x - mean) * torch.rsqrt(variance + self.eps) * self.weight + self.bias


class AssignsStatistics(Normalises):
    def forward(self, x):
        self.running_mean = 0.9 * self.running_mean + 0.1 * x.mean(0)
        self.running_var = 0.9 * self.running_var + 0.1 * x.var(0)
        self.num_batches_tracked += 1
        return super().forward(x)


def test_a_norms_statistics_vary_and_are_checked():
    module, x = torch.nn.BatchNorm1d(32), torch.randn(8, 32)
    for kind in (torch.nn.BatchNorm1d, AssignsStatistics):
        conform.check(kind(32), module, x, grad=True)
    assert "leaves self.running_mean" in failure_of(Normalises(32), module, x).cause
    assert not module.running_mean.any()
    conform.check(torch.nn.BatchNorm1d(32).eval(), module.eval(), x)
    assert "in self.running_mean" in str(failure_of(Normalises(32).eval(), module, x))


def test_a_kernel_keeps_a_table_of_its_own():
    class Scales(torch.nn.Module):
        def __init__(self, base):
            super().__init__()
            self.register_buffer("table", base ** -torch.arange(8.0))

        def forward(self, x):
            return x * self.table

    conform.check(Scales(2), Scales(2), torch.randn(8))
    assert failure_of(Scales(3), Scales(2), torch.randn(8)).kind == "mismatch"


def test_a_saved_module_runs_on_the_saved_parameters(command, tmp_path):
    failure_of(WithoutWeight(16), torch.nn.LayerNorm(16), torch.randn(4, 16)).save(tmp_path / "m.yaml")
    text = (tmp_path / "m_backend.py").read_text()
    for affine, status in (
        ("torch.nn.LayerNorm(16)", 0),
        ("torch.nn.LayerNorm(16, elementwise_affine=False)", 1),
    ):
        (tmp_path / "b.py").write_text(text.replace("_kernel = kernel", f"import torch\n_kernel = {affine}"))
        done = command("run", "m.yaml", "--backend", "python:b.py")
        assert done.returncode == status, done.stdout
