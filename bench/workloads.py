"""What each problem of the YAML files here must move and compute, at its first size."""

from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).with_name("workloads.yaml")
MODEL_CASES = Path(__file__).with_name("model_workloads.yaml")
BANDWIDTH_CASES = Path(__file__).with_name("bandwidth.yaml")


@dataclass(frozen=True)
class Workload:
    name: str
    input_bytes: int
    output_bytes: int
    operations: int = 0  # A multiply and an add count as two.
    rereads_input: bool = False  # A norm too long for any cache.
    tenfold_input_bytes: int = 0  # If they are not ten times as many.

    def case(self, scale: int = 1) -> str:
        return f"{self.name}@size={scale}x"

    def tensor_bytes(self, scale: int = 1) -> int:
        inputs = self.tenfold_input_bytes if scale == 10 else 0
        return (inputs or scale * self.input_bytes) + scale * self.output_bytes

    @property
    def moved_bytes(self) -> int:
        return self.tensor_bytes() + (self.input_bytes if self.rereads_input else 0)


WORKLOADS = (
    Workload("weight_norm_first", 2 * 4096 * 4097, 2 * 4096 * 4096),
    Workload("weight_norm_last", 4 * 200 * 40999 * 3, 4 * 200 * 40999 * 3, rereads_input=True),
    Workload("pixel_shuffle", 2 * 8 * 144 * 128 * 128, 2 * 8 * 144 * 128 * 128),
    Workload("split_cat", 2 * 32768 * 512, 2 * 32768 * 512),
    # Only the scores on and under the diagonal count.
    Workload("attention", 2 * 48 * 1024 * 128, 2 * 32 * 1024 * 128, 4 * 32 * 128 * (1024 * 1025 // 2)),
    Workload("matmul", 2 * 40 * 512 * 512, 2 * 32 * 512 * 512, 2 * 32 * 512**3),
    Workload(
        "int8_gemm", 6144 * 4096, 4 * 2048 * 4096, 2 * 2048 * 4096 * 4096, tenfold_input_bytes=24576 * 4096
    ),
)

MODEL_WORKLOADS = (
    Workload("rms_norm", 2 * 4096 * 4096, 2 * 4096 * 4096),
    Workload("act_and_mul", 2 * 1024 * 28672, 2 * 1024 * 14336),
    Workload("cross_entropy", 2 * 256 * 128256, 4 * 256),
    Workload(
        "scaled_mm", 5120 * 4096, 2 * 1024 * 4096, 2 * 1024 * 4096 * 4096, tenfold_input_bytes=14336 * 4096
    ),
    Workload("paged_attention", 4 * 2048 * 16 * 8 * 128, 2 * 16 * 32 * 128),
    Workload("conv", 2 * 32 * 64 * 56 * 56, 2 * 32 * 64 * 56 * 56, 2 * 32 * 56 * 56 * 64 * 576),
)

# The bytes that each of BANDWIDTH_CASES reads and writes. Weights, tables and scales are not counted.
HIDDEN = 16384 * 4096
MOVED_BYTES = {
    "rms_norm": 4 * HIDDEN,
    "add_rms_norm": 8 * HIDDEN,
    "act_and_mul": 6 * 4096 * 14336,
    "rope": 4 * HIDDEN,
    "quantize_per_token": 3 * HIDDEN,
    "quantize_1x128": 3 * HIDDEN,
    "cache_write": 8 * 32768 * 8 * 128,
    "paged_attention": 4 * 64 * 2048 * 8 * 128,
}
