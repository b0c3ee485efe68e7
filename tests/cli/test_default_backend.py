"""With no --backend, the simulator stands in for a GPU only where there is none."""

import shutil
import subprocess

import pytest
from conftest import BUILD

CASE = "- {name: add, op: add, dtype: f32, inputs: {a: {shape: [3]}, b: {shape: [3]}}}"
BACKENDS = "lib/conform/backends"
PLUGIN = """
    unsigned conform_abi_version(void) { return 1; }
    struct Setup { void *context, *option; void (*message)(const struct Setup*, const char*); };
    int conform_open(const struct Setup* setup, void* backend) {
      setup->message(setup, "the plugin's reason");
      return STATUS;
    }
"""
# A driver that is older than any toolkit that can build conform.
DRIVER = """
    int cuDriverGetVersion(int* version) { *version = 11000; return 0; }
    int cuInit(unsigned flags) { return STATUS; }
"""
UNSUPPORTED, FAILED = 2, 3


def compile_library(conform, source, status, name):
    command = ["cc", "-shared", "-fPIC", f"-DSTATUS={status}", conform.write("a.c", source), "-o", name]
    subprocess.run(command, cwd=conform.folder, check=True)


@pytest.fixture
def installed(conform):
    """A tree whose GPU backend is the test's to make, and whose GPU is the file `gpu0`."""
    (conform.folder / "bin").mkdir()
    (conform.folder / BACKENDS).mkdir(parents=True)
    conform.program = shutil.copy(conform.program, conform.folder / "bin")
    for path in [*(BUILD / "lib/conform").glob("*worker*"), BUILD / BACKENDS / "sim.so"]:
        (conform.folder / path.relative_to(BUILD)).symlink_to(path)
    conform.write(f"{BACKENDS}/defaults", "cuda ./gpu[0-9]* SHOWN_GPUS\nsim\n")
    conform.write(f"{BACKENDS}/hip.skipped", "hipcc was not found")
    conform.cases(CASE)
    return conform


def assert_refused(outcome, *words):
    assert (outcome.status, outcome.out) == (3, "")
    assert all(each in outcome.err for each in [*words, "--backend sim"]), outcome.err


def test_a_gpu_that_the_plugin_cannot_use_ends_the_run(installed):
    installed.write(f"{BACKENDS}/defaults", "cuda\nsim\n")
    compile_library(installed, PLUGIN, FAILED, f"{BACKENDS}/cuda.so")
    assert_refused(installed("run", "cases.yaml"), "the plugin's reason")
    assert installed("run", "cases.yaml", "--backend", "sim").status == 0


@pytest.mark.parametrize(
    ("state", "reason", "remedy"),
    [
        ("finds no driver", "the plugin's reason", "Check its driver"),
        ("does not load", "it cannot be loaded", "Check its driver"),
        ("is not built", "it was not built: nvcc was not found", "Build conform again"),
    ],
)
def test_the_devices_file_decides_where_the_plugin_cannot(installed, state, reason, remedy):
    if state == "finds no driver":
        compile_library(installed, PLUGIN, UNSUPPORTED, f"{BACKENDS}/cuda.so")
    else:
        installed.write(
            f"{BACKENDS}/cuda.{'so' if state == 'does not load' else 'skipped'}", "nvcc was not found"
        )
    absent = installed("run", "cases.yaml")
    assert absent.status == 0
    assert f"Not cuda: {reason}" in absent.out
    installed.write("gpu0", "")
    assert_refused(installed("run", "cases.yaml"), reason, "./gpu0", remedy)
    for shown, status in {"": 0, "-1": 0, "0,1": 3, "GPU-8932f937": 3}.items():
        assert installed("run", "cases.yaml", env={"SHOWN_GPUS": shown}).status == status


@pytest.mark.parametrize(
    ("line", "name", "files"), [(0, "cuda", "/dev/nvidia[0-9]*"), (1, "hip", "/dev/kfd")]
)
def test_a_gpus_files_count_only_if_the_build_had_its_toolkit(line, name, files):
    words = (BUILD / BACKENDS / "defaults").read_text().splitlines()[line].split()
    skipped = BUILD / BACKENDS / f"{name}.skipped"
    has_none = skipped.exists() and skipped.read_text().strip().endswith(("not found", "is OFF"))
    assert words[:2] == ([name] if has_none else [name, files])


@pytest.mark.skipif(not (BUILD / BACKENDS / "cuda.so").exists(), reason="cuda is not built")
def test_an_old_driver_counts_only_if_it_has_a_gpu(installed):
    (installed.folder / BACKENDS / "cuda.so").symlink_to(BUILD / BACKENDS / "cuda.so")
    env = {"LD_LIBRARY_PATH": str(installed.folder)}
    compile_library(installed, DRIVER, 0, "libcuda.so.1")
    assert_refused(
        installed("run", "cases.yaml", env=env), "driver version is insufficient", "update the driver"
    )
    no_device = 100
    compile_library(installed, DRIVER, no_device, "libcuda.so.1")
    assert installed("run", "cases.yaml", env=env).status == 0
