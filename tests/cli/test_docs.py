"""The commands in the docs run as written and print what the docs quote, and every link resolves."""

import os
import re
import sys
from pathlib import Path

import ci_samples as samples
import pytest
from conftest import ROOT

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def comparable(text):
    """Without fractions, which vary between machines, and so without the widths of columns."""
    return " ".join(re.sub(r"\d+\.\d+", "#", text).split())


@pytest.mark.parametrize("page", ["tutorial", "backends", "offline", "ci"])
def test_commands(conform, page):
    """Runs each `sh` block. The lines of a `text` block must be in the output of the block before it."""
    (conform.folder / "examples").symlink_to(ROOT / "examples")
    # This interpreter has NumPy.
    path = f"{conform.program.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    output = functions = ""
    for language, block in BLOCK.findall((ROOT / f"docs/{page}.md").read_text()):
        if language == "text":
            for line in block.splitlines():
                assert comparable(line) in comparable(output), f"{line}\nis not in:\n{output}"
        elif language == "sh":
            script = re.sub(r"(?m)^(.*?) +# exits (\d)$", r"s=0; \1 || s=$?; test $s = \2", block)
            done = samples.shell(conform, functions + script, {"PATH": path})
            output = done.stdout
            assert done.returncode == 0, block + output
            functions += "".join(re.findall(r"(?m)^\w+\(\) .*\n", block))
    assert output.splitlines()[-1].startswith("PASSED")


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_relative_links_resolve():
    broken = []
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for path, anchor in re.findall(r"(?<!\\)\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
    assert broken == []
