"""No failure gets lost in a side stage, in a sanitizer's log, or in a batch of clang-tidy."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def bash(script):
    sources = "".join(f'source "$1/scripts/lib/{name}.sh"\n' for name in ("common", "sanitized", "stages"))
    command = ["bash", "-euo", "pipefail", "-c", sources + script, "bash", ROOT]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    ("side", "main", "failed"), [("true", "true", None), ("false", "true", "side"), ("true", "false", "main")]
)
def test_stages(side, main, failed):
    done = bash(f"""
        side() {{ echo aside; {side}; true; }}
        main() {{ echo ahead >&2; {main}; true; }}
        begin_side_stage side side
        stage main main
        join_side_stage
        echo the end
    """)
    assert (done.returncode == 0) == ("the end" in done.stdout) == (failed is None)
    assert done.stderr == "ahead\n"
    assert ("aside" in done.stdout) == (failed != "main")
    assert done.stdout.endswith(f"FAILED: {failed}\n" if failed else "in all\n")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("==1==WARNING: ASan is ignoring requested __asan_handle_no_return", 0),
        ("==1==ERROR: AddressSanitizer: heap-buffer-overflow", 1),
        ("==1==ERROR: LeakSanitizer: detected memory leaks", 1),
        ("a.cc:1:2: runtime error: signed integer overflow", 1),
    ],
)
def test_sanitizer_reports(tmp_path, line, status):
    (tmp_path / "report.1").write_text(line + "\n")
    done = bash(f"require_no_reports '{tmp_path}'")
    assert (done.returncode, line in done.stderr) == (status, status == 1)


@pytest.mark.skipif(not shutil.which("clang-tidy-19"), reason="clang-tidy-19 is not installed")
@pytest.mark.parametrize(
    ("second", "check"),
    [
        ("int second() { return 2; }", None),
        ("int Second() { return 2; }", "readability-identifier-naming"),
        ("int second() { return missing; }", "clang-diagnostic-error"),
        ("#include <stddef.h>\n#include <stddef.h>", "readability-duplicate-include"),
    ],
)
def test_tidy_sees_each_file_of_a_batch(tmp_path, second, check):
    files = {tmp_path / "a.cc": "int first() { return 1; }", tmp_path / "b.cc": second}
    for path, text in files.items():
        path.write_text(text + "\n")
    unity = tmp_path / "Unity/all.cxx"
    unity.parent.mkdir()
    unity.write_text("".join(f'#include "{path}"\n' for path in files))
    commands = [{"directory": str(tmp_path), "file": str(unity), "command": f"c++ -o all.o -c {unity}"}]
    (tmp_path / "compile_commands.json").write_text(json.dumps(commands))
    command = [sys.executable, ROOT / "scripts/lib/tidy.py", "--build", tmp_path, *files]
    done = subprocess.run(command, capture_output=True, text=True)
    assert len(list(tmp_path.glob("tidy-cache/*.cc"))) == 1
    assert done.returncode == (1 if check else 0), done.stdout
    assert not check or ("b.cc:" in done.stdout and check in done.stdout)
