# shellcheck shell=bash disable=SC2034
# Every package that the scripts install.

# From Debian or Ubuntu.
BUILD_LIBRARIES=(
  libboost-context-dev libboost-dev libcli11-dev libdlpack-dev libfmt-dev libhwy-dev libtbb-dev
  libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev zlib1g-dev
)
BUILD_PACKAGES=(cmake g++ make python3 "${BUILD_LIBRARIES[@]}")
FASTER_BUILD_PACKAGES=(ccache ninja-build)
TEST_PACKAGES=(
  cmark-gfm dpkg-dev file libgmock-dev libgtest-dev pkg-config
  python3-jsonschema python3-numpy python3-pytest python3-yaml
)
LINT_PACKAGES=(clang-format-19 clang-tidy-19 git shellcheck)
SANITIZER_PACKAGES=(clang-19 libclang-rt-19-dev llvm-19)
AARCH64_PACKAGES=(g++-aarch64-linux-gnu qemu-user)
HIP_PACKAGES=(hipcc libamdhip64-dev rocm-device-libs)
ONEDNN_PACKAGES=(libdnnl-dev)
BROWSER_PACKAGES=(chromium chromium-driver python3-selenium)
SLURM_PACKAGES=(iproute2 munge slurm-wlm)

# From conda-forge. mypy needs NumPy and pytest for their types.
PYTHON_LINT_PACKAGES=(ruff mypy numpy pytest)
WORKFLOW_LINT_PACKAGES=(actionlint)
# This release has every CPU defect that tests/cli/test_torch_findings.py expects the stock suite to find.
TORCH_PACKAGES=(pytorch-cpu=2.10.0 python=3.12 ml_dtypes nanobind scikit-build-core pip pytest-xdist)
# The baselines in tests/baselines/ are of these releases. llama.cpp has ggml.
LIBRARY_PACKAGES=(jax=0.10.2 onnxruntime=1.24.2 llama.cpp=9222 onnx python=3.12)
RECENT_ONEDNN_PACKAGES=(onednn=3.13.4=omp_h64ed1e9_0) # Other builds need a thread pool from the caller.
CUDNN_HEADERS=(libcudnn-dev=9.17 --no-deps)
