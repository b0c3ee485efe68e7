"""The stock graphs and the fuzzer catch a compiler whose rewrites check too little."""

import re
from pathlib import Path

from interpreters import SYSTEM

COMPILER = Path(__file__).parent / "plugins/eager_compiler.py"


def test_each_rewrite_meets_its_own_pattern_and_a_near_miss(conform):
    options = ["--backend", f"python:{COMPILER}", "--explain", 0, "--jobs", 1]
    results = conform.run(conform.root / "cases/rewrites", *options, env=SYSTEM).results
    outcomes = {}
    for result in results:
        if result["status"] != "unsupported":
            outcomes.setdefault(result.get("note", ""), set()).add(result.get("kind", result["status"]))
    assert outcomes[""] == {"pass"}
    rewrites = re.findall(r"^def (\w+)\(y, ", COMPILER.read_text(), re.MULTILINE)
    assert len(rewrites) == 10
    for rewrite in rewrites:
        assert "pass" in outcomes[rewrite], rewrite
        assert outcomes[rewrite] - {"pass"} in ({"mismatch"}, {"shape"}, {"mismatch", "shape"}), rewrite


def test_fuzz_finds_a_graph_that_only_resembles_attention(conform):
    backend = f"python:{COMPILER},only=softmax_between_matmuls_is_attention"
    options = ["--op", "graph", "--count", 800, "--jobs", 1, "--output", "found.yaml"]
    outcome = conform("fuzz", "--backend", backend, *options, env=SYSTEM)
    assert outcome.status == 1, outcome.out
    assert set(re.findall(r"op: (\w+)", (conform.folder / "found.yaml").read_text())) == {"softmax", "matmul"}
