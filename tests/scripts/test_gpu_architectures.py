"""What cmake/GpuToolchains.cmake chooses, given stand-ins for the compilers and the GPUs."""

import re

import pytest
from stand_in import Machine, write_program

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
macro(enable_language)
endmacro()
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GpuToolchains)
message("cuda <${CONFORM_CUDA_MISSING}> <${CMAKE_CUDA_ARCHITECTURES}>")
message("hip <${CONFORM_HIP_MISSING}> <${CONFORM_HIPCC_COMMAND}>")
"""
KNOWN_TO_NVCC = "sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_110 sm_103 sm_120 sm_121"
EVERY_NVIDIA = "75-real;80-real;90-real;100-real;110-real;120"
EVERY_AMD = "gfx90a;gfx942;gfx950;gfx1100;gfx1201"


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    (machine.checkout / "CMakeLists.txt").write_text(PROJECT)
    write_program(machine.tools / "nvcc", f"printf '%s\\n' {KNOWN_TO_NVCC}")
    check = f'[[ $word != --offload-arch=* || ";{EVERY_AMD};" == *";${{word#*=}};"* ]] || exit 1'
    write_program(machine.tools / "hipcc", f"for word; do {check}; done")
    return machine


def chosen(machine, gpus, *options):
    """For cuda and for hip, the architectures, or else why it is not built."""
    write_program(machine.checkout / "scripts/gpus", f"echo {gpus}")
    tools = [f"-DCMAKE_CUDA_COMPILER={machine.tools}/nvcc", f"-DCONFORM_HIPCC={machine.tools}/hipcc"]
    done = machine.run(
        "cmake", "-S", machine.checkout, "-B", "b", *tools, "-DCONFORM_HIP_LIBRARY=a", *options
    )
    assert done.returncode == 0, done.stderr
    cuda, hip = re.findall(r"^(?:cuda|hip) <(.*)> <(.*)>$", done.stderr, re.M)
    return cuda[0] or cuda[1], hip[0] or ";".join(re.findall(r"--offload-arch=(\w+)", hip[1]))


@pytest.mark.parametrize(
    ("gpus", "options", "expected"),
    [
        ("", "", (EVERY_NVIDIA, EVERY_AMD)),
        ("sm_89 sm_89 gfx942", "", ("89", "gfx942")),
        ("sm_89 gfx942", "-DCONFORM_GPUS=ALL", (EVERY_NVIDIA, EVERY_AMD)),
        ("sm_75 sm_130 gfx1201 gfx9999", "-DCONFORM_GPUS=PRESENT", ("75;121", "gfx1201")),
        ("", "-DCONFORM_GPUS=PRESENT -DCONFORM_CUDA=ON -DCONFORM_HIP=ON", (EVERY_NVIDIA, EVERY_AMD)),
        (
            "",
            "-DCONFORM_GPUS=PRESENT -DCMAKE_CUDA_ARCHITECTURES=80 -DCONFORM_HIP_ARCHITECTURES=gfx950",
            ("80", "gfx950"),
        ),
    ],
)
def test_architectures(machine, gpus, options, expected):
    assert chosen(machine, gpus, *options.split()) == expected


def test_what_could_not_run_is_left_out_until_a_gpu_is_seen(machine):
    cuda, hip = chosen(machine, "", "-DCONFORM_GPUS=PRESENT")
    assert "no NVIDIA GPU" in cuda
    assert "-DCONFORM_HIP=ON" in hip
    assert all("cannot compile for this machine's GPU" in each for each in chosen(machine, "sm_61 gfx803"))
    assert chosen(machine, "sm_90 gfx90a") == chosen(machine, "") == ("90", "gfx90a")


def test_names_of_the_machines_gpus(machine):
    write_program(machine.tools / "nvidia-smi", r"printf '7.5\n12.0\n[N/A]\n'")
    for number, version in enumerate([0, 90010, 90402, 120001]):
        node = machine.folder / f"sys/class/kfd/kfd/topology/nodes/{number}"
        node.mkdir(parents=True)
        (node / "properties").write_text(f"simd_count 4\ngfx_target_version {version}\n")
    names = machine.script("gpus", machine.folder).stdout.split()
    assert names == ["sm_75", "sm_120", "gfx90a", "gfx942", "gfx1201"]
