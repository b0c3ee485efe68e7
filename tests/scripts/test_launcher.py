"""scripts/conform, on a small stand-in project and a PATH whose package tools only record their calls."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
REAL_TOOLS = "awk bash chmod cmake cp dirname env flock mkdir ninja nproc readlink rm sed tail"

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
option(CONFORM_BUILD_TESTS "" ON)
set(CONFORM_CUDA AUTO CACHE STRING "")
set(CONFORM_HIP AUTO CACHE STRING "")
if(CONFORM_BUILD_TESTS OR EXISTS "${PROJECT_SOURCE_DIR}/broken")
  message(FATAL_ERROR "the project is broken")
endif()
if(CONFORM_CUDA AND EXISTS "${PROJECT_SOURCE_DIR}/broken_cuda")
  add_custom_target(cuda ALL COMMAND "${CMAKE_COMMAND}" -E false)
endif()
if(EXISTS "${PROJECT_SOURCE_DIR}/slow")
  add_custom_target(slow ALL COMMAND "${CMAKE_COMMAND}" -E sleep 3)
endif()
file(COPY conform DESTINATION bin)
"""


def write_program(path, body):
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.tools = folder / "tools"
        self.checkout = folder / "a checkout"
        self.tools.mkdir()
        for tool in filter(shutil.which, [*REAL_TOOLS.split(), "make"]):
            (self.tools / tool).symlink_to(shutil.which(tool))
        shutil.copytree(SCRIPTS, self.checkout / "scripts")
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        write_program(self.checkout / "conform", 'printf "<%s>" "$PWD" "$@"; exit 7')
        self.record = folder / "calls"
        self.record.touch()
        write_program(self.tools / "id", "echo 0")
        write_program(self.tools / "apt-get", f'echo noise; echo "apt-get ${{*:3}}" >>"{self.record}"')
        write_program(self.tools / "sudo", f'echo sudo >>"{self.record}"; "$@"')
        self.lack("nothing")

    def lack(self, package):
        listing = f'for name in "${{@:3}}"; do [[ $name == {package} ]] || echo "$name installed"; done'
        write_program(self.tools / "dpkg-query", listing)

    def conform(self, *arguments):
        return subprocess.run(
            [self.checkout / "scripts/conform", *arguments],
            cwd=self.folder,
            env={"PATH": str(self.tools)},
            capture_output=True,
            text=True,
        )

    def calls(self):
        return self.record.read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_passes_on_the_folder_arguments_and_status(machine):
    first = machine.conform("run", "two words")
    assert (first.returncode, first.stdout) == (7, f"<{machine.folder}><run><two words>")
    assert "building" in first.stderr
    assert machine.conform().stderr == ""
    assert machine.calls() == []


def test_a_long_build_shows_its_progress(machine):
    (machine.checkout / "slow").touch()
    done = machine.conform()
    assert "building: 100% after" in done.stderr
    assert "building" not in done.stdout


def test_installs_only_what_is_missing_after_an_update(machine):
    machine.lack("libhwy-dev")
    done = machine.conform()
    assert "installing with apt-get: libhwy-dev" in done.stderr
    assert "noise" not in done.stdout
    assert machine.calls() == ["apt-get update", "apt-get install --yes --no-install-recommends libhwy-dev"]


def test_uses_sudo_when_not_root(machine):
    machine.lack("libhwy-dev")
    write_program(machine.tools / "id", "echo 1000")
    assert machine.conform().returncode == 7
    assert machine.calls()[::2] == ["sudo", "sudo"]

    (machine.tools / "sudo").unlink()
    done = machine.conform()
    assert done.returncode == 4
    assert "As root, run: apt-get install libhwy-dev" in done.stderr


def test_names_the_packages_where_there_is_no_apt(machine):
    (machine.tools / "apt-get").unlink()
    done = machine.conform()
    assert done.returncode == 7
    assert "no apt" in done.stderr
    assert "libeigen3-dev" in done.stderr


def test_never_runs_an_old_program_after_a_failed_build(machine):
    assert machine.conform().returncode == 7
    (machine.checkout / "broken").touch()
    (machine.checkout / "CMakeLists.txt").touch()
    done = machine.conform()
    assert (done.returncode, done.stdout) == (4, "")
    assert "the project is broken" in done.stderr
    assert "CONFORM_CUDA:STRING=AUTO" in (machine.checkout / "build/CMakeCache.txt").read_text()


def test_goes_on_without_a_broken_gpu_toolchain(machine):
    (machine.checkout / "broken_cuda").touch()
    done = machine.conform()
    assert done.returncode == 7
    assert "built without cuda and hip" in done.stderr


def test_survives_moving_the_checkout(machine):
    machine.conform()
    machine.checkout = machine.checkout.rename(machine.folder / "moved")
    assert machine.conform().returncode == 7
