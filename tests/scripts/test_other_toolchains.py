"""Cheap checks for what broke on toolchains that CI lacks. scripts/test-conda builds with the real ones."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from stand_in import ROOT

# What HIP 5.7 and 6.0 use of CUDA, and CUDA 13 lacks.
LATER_HIP = """
inline CUresult capture(CUstream stream) { return cuStreamGetCaptureInfo_v2(stream, 0, 0, 0, 0, 0); }
inline int properties() {
  struct cudaDeviceProp all;
  cudaGetDeviceProperties(&all, 0);
  return all.clockRate + all.deviceOverlap + all.maxTexture1DLinear + all.singleToDoublePrecisionPerfRatio;
}
"""


def test_no_source_includes_the_header_that_fmt_12_emptied():
    folders = ("bench", "device_impls", "harness", "references", "reports", "tests")
    sources = [path for name in folders for kind in ("h", "cc") for path in (ROOT / name).rglob(f"*.{kind}")]
    assert len(sources) > 100
    assert [path for path in sources if "<fmt/core.h>" in path.read_text()] == []


def test_the_conda_environment_has_every_library():
    renamed = {
        "boost": "libboost-devel",
        "boost-context": "libboost-devel",
        "hwy": "libhwy",
    }
    renamed |= {"nlohmann-json3": "nlohmann_json", "tbb": "tbb-devel", "zlib1g": "zlib"}
    listing = 'source "$0" && echo "${BUILD_PACKAGES[@]}"'
    packages = subprocess.check_output(["bash", "-c", listing, ROOT / "scripts/lib/packages.sh"], text=True)
    needed = {renamed.get(name, name) for name in re.findall(r"(?:lib)?(\S+)-dev\b", packages)}
    assert "fmt" in needed
    assert needed <= set(re.findall(r"^  - ([\w-]+)", (ROOT / "environment.yml").read_text(), re.M))


def test_later_hip_headers_compile_against_cuda(tmp_path):
    include = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve().parents[1] / "include"
    if not (include / "cuda_runtime.h").exists():
        pytest.skip("the CUDA toolkit is not installed")
    (tmp_path / "hip").mkdir()
    (tmp_path / "hip/hip_runtime.h").write_text(LATER_HIP)
    header = ROOT / "device_impls/kernels/platform/hip_cuda13_compat.h"
    command = ["c++", "-fsyntax-only", "-I", tmp_path, "-I", include, "-x", "c++", header]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
