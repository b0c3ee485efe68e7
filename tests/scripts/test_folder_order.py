"""Each folder includes only itself and those above it in the tables of docs/architecture.md."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ORDER = re.findall(
    r"^\| `((?:references|reports|harness)/(?:\w+/)?)` ", (ROOT / "docs/architecture.md").read_text(), re.M
)
# What else each top folder may include. References and backends share no code.
MAY_INCLUDE = {"references": [], "reports": [], "device_impls": [], "harness": ["references", "reports"]}


def includes():
    for top in MAY_INCLUDE:
        for path in (ROOT / top).rglob("*"):
            if path.suffix in (".h", ".cc", ".cu"):
                for name in re.findall(r'^#include "(.+)"', path.read_text(), re.M):
                    if (ROOT / name).is_file():
                        yield path.relative_to(ROOT), Path(name)


def is_allowed(source, header):
    top = source.parts[0]
    if top != header.parts[0]:
        return header.parts[0] in MAY_INCLUDE[top]
    if top == "device_impls":
        return True
    (own,), (other,) = (
        [i for i, name in enumerate(ORDER) if path.is_relative_to(name)] for path in (source, header)
    )
    return other <= own


def test_folders_include_only_earlier_ones():
    pairs = list(includes())
    assert len(pairs) > 1000
    assert [f"{source} includes {header}" for source, header in pairs if not is_allowed(source, header)] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("harness/judge/a.cc", "harness/suite/case.h"),
        ("references/tensor/a.cc", "references/formula/operator.h"),
        ("device_impls/sim/a.cc", "references/tensor/dtype.h"),
        ("reports/a.cc", "harness/gate/merge.h"),
    ],
)
def test_a_wrong_include_is_seen(source, header):
    assert not is_allowed(Path(source), Path(header))
