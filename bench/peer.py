"""PyTorch's side of the benchmark. It prints seconds by workload, and the machine's limits, as JSON.

Usage: peer.py checking|kernels REPEATS
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.nn import functional

Tensor = Any


@dataclass(frozen=True)
class Problem:
    dtype: Any
    shapes: tuple[tuple[int, ...], ...]
    compute: Callable[..., Tensor]
    moves_data: bool = False
    out_dtype: Any = None  # If it is not the dtype.
    others: Callable[[], list[Tensor]] = list  # Draws the inputs that are not of the dtype.

    def draw(self, device: str) -> list[Tensor]:
        if self.dtype == torch.int8:
            return [torch.randint(-128, 128, shape, dtype=self.dtype, device=device) for shape in self.shapes]
        return [torch.randn(shape, device=device).to(self.dtype) for shape in self.shapes]


def swap_pieces(x: Tensor) -> Tensor:
    left, right = torch.split(x, [139, 373], dim=1)
    return torch.cat([right, left], dim=1)


def integer_product(a: Tensor, b: Tensor) -> Tensor:
    return torch._int_mm(a, b.T) if a.dtype == torch.int8 else torch.matmul(a, b.T)


def gated_silu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return functional.silu(gate) * up


def paged_attention(q: Tensor, k_cache: Tensor, v_cache: Tensor, table: Tensor) -> Tensor:
    """The heads of a group stand in for queries, so that no key is repeated."""
    k, v = (cache[table].flatten(1, 2).transpose(1, 2) for cache in (k_cache, v_cache))
    return functional.scaled_dot_product_attention(q.unflatten(1, (k.size(1), -1)), k, v).flatten(1, 2)


KEYS = (1, 8, 1024, 128)
PROBLEMS = {
    "weight_norm_first": Problem(torch.half, ((4096, 4096), (4096, 1)), partial(torch._weight_norm, dim=0)),
    "weight_norm_last": Problem(
        torch.float, ((200, 40999, 3), (1, 1, 3)), partial(torch._weight_norm, dim=2)
    ),
    "pixel_shuffle": Problem(
        torch.half,
        ((8, 144, 128, 128),),
        partial(functional.pixel_shuffle, upscale_factor=3),
        moves_data=True,
    ),
    "split_cat": Problem(torch.half, ((32768, 512),), swap_pieces, moves_data=True),
    "attention": Problem(
        torch.half,
        ((1, 32, 1024, 128), KEYS, KEYS),
        partial(functional.scaled_dot_product_attention, is_causal=True, enable_gqa=True),
    ),
    "matmul": Problem(torch.half, ((8, 4, 512, 512), (8, 1, 512, 512)), torch.matmul),
    "int8_gemm": Problem(torch.int8, ((2048, 4096), (4096, 4096)), integer_product, out_dtype=torch.int32),
}
CACHE = (2048, 16, 8, 128)
MODEL_PROBLEMS = {
    "rms_norm": Problem(
        torch.bfloat16, ((4096, 4096), (4096,)), lambda x, w: torch.rms_norm(x, w.shape, w, 1e-6)
    ),
    "act_and_mul": Problem(torch.bfloat16, ((1024, 28672),), gated_silu),
    "cross_entropy": Problem(
        torch.bfloat16,
        ((256, 128256),),
        partial(functional.cross_entropy, reduction="none"),
        out_dtype=torch.float,
        others=lambda: [torch.randint(128256, (256,))],
    ),
    "scaled_mm": Problem(
        torch.float8_e4m3fn,
        ((1024, 4096), (4096, 4096)),
        lambda a, b, a_scale, b_scale: a @ b.T * a_scale * b_scale.T,
        out_dtype=torch.bfloat16,
        others=lambda: [torch.empty(rows, 1).uniform_(0.25, 2) for rows in (1024, 4096)],
    ),
    "paged_attention": Problem(
        torch.bfloat16,
        ((16, 32, 128), CACHE, CACHE),
        paged_attention,
        others=lambda: [torch.randperm(2048).view(16, -1)],
    ),
    "conv": Problem(
        torch.bfloat16, ((32, 64, 56, 56), (64, 64, 3, 3)), partial(functional.conv2d, padding=1)
    ),
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def expected_output(problem: Problem) -> Tensor:
    inputs = problem.draw("cpu")
    if problem.moves_data:
        return problem.compute(*inputs)
    exact = problem.compute(*[tensor.double() for tensor in inputs], *problem.others())
    return exact.to(problem.out_dtype or problem.dtype)


def checking_seconds(problem: Problem) -> float:
    """Drawing, the float64 reference and the comparison. An untimed copy stands in for the kernel."""
    preparing, expected = timed(partial(expected_output, problem))
    comparing, _ = timed(partial(torch.testing.assert_close, expected.clone(), expected))
    return preparing + comparing


def measure_checking(repeats: int) -> dict[str, Any]:
    seconds = {
        name: statistics.median(checking_seconds(problem) for _ in range(repeats))
        for name, problem in (PROBLEMS | MODEL_PROBLEMS).items()
    }
    return {"seconds": seconds}


def device_seconds(work: Callable[[], Any], repeats: int) -> float:
    """Timed as plugins/timer.cc does: by events, after a fill that empties the cache and hides the launch."""
    filler = torch.empty(1 << 30, dtype=torch.uint8, device="cuda")
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    samples: list[float] = []
    work()
    for _ in range(repeats):
        filler.zero_()
        start.record()
        work()
        end.record()
        end.synchronize()
        samples.append(start.elapsed_time(end) / 1000)
    return statistics.median(samples)


def f32_peak() -> float:
    device = torch.cuda.get_device_properties(0)
    query = ["nvidia-smi", "--query-gpu=clocks.max.sm", "--format=csv,noheader,nounits"]
    megahertz = float(subprocess.check_output(query, text=True).split()[0])
    lanes = 128 if (device.major, device.minor) > (8, 0) else 64
    return float(2 * lanes * device.multi_processor_count * megahertz * 1e6)


def measure_kernels(repeats: int) -> dict[str, Any]:
    seconds = {
        name: device_seconds(partial(problem.compute, *problem.draw("cuda")), repeats)
        for name, problem in PROBLEMS.items()
    }
    source = torch.randn(1 << 28, device="cuda")
    copying = device_seconds(partial(torch.empty_like(source).copy_, source), repeats)
    return {"seconds": seconds, "copy_rate": 2 * source.nbytes / copying, "peak": f32_peak()}


if __name__ == "__main__":
    measure = {"checking": measure_checking, "kernels": measure_kernels}[sys.argv[1]]
    print(json.dumps({"version": torch.__version__, **measure(int(sys.argv[2]))}))
