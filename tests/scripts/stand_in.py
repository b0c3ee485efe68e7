"""A small stand-in project with the real scripts, and a PATH whose package tools only record their calls."""

import re
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_TOOLS = "awk bash chmod cmake cp dirname env flock grep make mkdir ninja nproc readlink rm sed tail"

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
include(cmake/GpuArchitectures.cmake OPTIONAL)
option(CONFORM_BUILD_TESTS "" OFF)
set(CONFORM_CUDA AUTO CACHE STRING "")
set(CONFORM_HIP AUTO CACHE STRING "")
if(EXISTS "${PROJECT_SOURCE_DIR}/lacking" OR EXISTS "${PROJECT_SOURCE_DIR}/broken")
  message(FATAL_ERROR "the project is broken")
endif()
add_custom_target(conform_defaults)
add_custom_target(audit ALL COMMAND "${CMAKE_COMMAND}" -E copy bin/conform lib/conform/audit.so)
if(CONFORM_CUDA AND EXISTS "${PROJECT_SOURCE_DIR}/broken_cuda")
  add_custom_target(cuda ALL COMMAND "${CMAKE_COMMAND}" -E false)
  add_dependencies(conform_defaults cuda)
endif()
if(EXISTS "${PROJECT_SOURCE_DIR}/slow")
  add_custom_target(slow ALL COMMAND "${CMAKE_COMMAND}" -E sleep 3)
  add_dependencies(conform_defaults slow)
endif()
file(COPY conform DESTINATION bin)
"""


def write_program(path, body):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/bash\n{body}\n")
    path.chmod(0o755)


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.tools = folder / "tools"
        self.checkout = folder / "a checkout"
        self.tools.mkdir()
        for tool in filter(shutil.which, REAL_TOOLS.split()):
            (self.tools / tool).symlink_to(shutil.which(tool))
        for name in ("cmake", "scripts"):
            shutil.copytree(ROOT / name, self.checkout / name)
        (self.checkout / "CMakeLists.txt").write_text(PROJECT)
        for program in (self.checkout / "conform", self.tools / "ctest"):
            write_program(program, 'printf "<%s>" "$PWD" "$@"; exit 7')
        self.record = folder / "calls"
        self.record.touch()
        write_program(self.tools / "id", "echo 0")
        install = f'rm -f "{self.checkout}/lacking"; echo noise; echo "apt-get ${{*:3}}" >>"{self.record}"'
        write_program(self.tools / "apt-get", install)
        write_program(self.tools / "sudo", f'echo sudo >>"{self.record}"; "$@"')
        self.lack("nothing", is_needed=False)

    def lack(self, package, is_needed=True):
        listing = f'for name in "${{@:3}}"; do [[ $name == {package} ]] || echo "$name installed"; done'
        write_program(self.tools / "dpkg-query", listing)
        if is_needed:
            (self.checkout / "lacking").touch()

    def run(self, *command):
        environment = {"PATH": str(self.tools)}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def script(self, name, *arguments):
        return self.run(self.checkout / "scripts" / name, *arguments)

    def conform(self, *arguments):
        return self.script("conform", *arguments)

    def cached(self, name):
        return re.search(rf"^{name}:\w+=(.*)", (self.checkout / "build/CMakeCache.txt").read_text(), re.M)[1]

    def calls(self):
        return self.record.read_text().splitlines()
