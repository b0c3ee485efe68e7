"""Times conform.check on RMSNorm against a float64 comparison in PyTorch. Exits 1 on a missed target."""

import statistics
import sys
import time
from collections.abc import Callable

import torch

import conform

REPEATS = 7
MOST_SMALL_SECONDS = 0.5


def reference(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return x * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6).to(x.dtype) * w


def kernel(x: torch.Tensor, w: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.rms_norm(x, w.shape, w, 1e-6)


def by_hand(x: torch.Tensor, w: torch.Tensor) -> None:
    exact = x.double()
    exact = exact * torch.rsqrt(exact.pow(2).mean(-1, keepdim=True) + 1e-6) * w.double()
    torch.testing.assert_close(kernel(x, w), exact.to(x.dtype))


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main() -> int:
    x, w = torch.randn(4096, 4096).bfloat16(), torch.randn(4096).bfloat16()
    small = seconds_of(lambda: conform.check(kernel, reference, x[:16, :256].clone(), w[:256].clone()))
    pairs = [
        (
            seconds_of(lambda: conform.check(kernel, reference, x, w, vary=False)),
            seconds_of(lambda: by_hand(x, w)),
        )
        for _ in range(REPEATS)
    ]
    own, peer = map(statistics.median, zip(*pairs, strict=True))
    print(f"[16, 256], with the defaults, as the first check of the process: {small:.2f} s")
    print(f"[4096, 4096], vary=False: {own:.2f} s, against {peer:.2f} s: {own / peer:.2f} times as long")
    print(f"Both include one call of the kernel, which takes {seconds_of(lambda: kernel(x, w)):.2f} s")
    return int(small > MOST_SMALL_SECONDS or own > peer)


if __name__ == "__main__":
    sys.exit(main())
