"""Graphs: plans in both directions, the node at fault, and fused against unfused."""

import itertools
import random

import pytest
import yaml

PLANS = """
    - name: swapped
      dtype: f16
      inputs: {x: {shape: [6, 10]}}
      graph:
        - {name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {dim: 1, sizes: [3, 7]}}
        - {name: join, op: cat, inputs: [tail, head], outputs: [out], attrs: {dim: 1}}
      outputs: [out]
      expect: {plan: {eliminated: [cut], kept: [join], needs: [split_into_cat]}}
    - name: piece-is-an-output
      dtype: f16
      inputs: {x: {shape: [6, 10]}}
      graph:
        - {name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {dim: 1, sizes: [4, 6]}}
        - {name: join, op: cat, inputs: [head, tail], outputs: [out], attrs: {dim: 1}}
      outputs: [out, head]
      expect: {plan: {kept: [cut, join]}}
    - name: odd-pitch
      dtype: f16
      inputs: {x: {shape: [9, 5]}, w: {shape: [2, 3]}}
      graph:
        - {name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {dim: 1, sizes: [2, 3]}}
        - {name: use, op: matmul, inputs: [head, w], outputs: [out]}
      outputs: [out]
      expect: {plan: {kept: [cut, use]}}
    - name: in-order
      dtype: f16
      inputs: {x: {shape: [6, 10]}}
      graph:
        - {name: cut, op: split, inputs: [x], outputs: [head, tail], attrs: {dim: 1, sizes: [4, 6]}}
        - {name: join, op: cat, inputs: [head, tail], outputs: [whole], attrs: {dim: 1}}
        - {name: use, op: softmax, inputs: [whole], outputs: [out]}
      outputs: [out]
      expect: {plan: {eliminated: [cut, join], needs: [cancel_pair]}}
"""


@pytest.mark.parametrize(
    ("fault", "case", "kind", "words"),
    [
        ("skips_fusion", "swapped", "plan", "'cut' should have been fused away, but a kernel was"),
        ("quietly_skips_fusion", "swapped", "plan", "'cut' should have been fused away, but it asked"),
        ("cancels_any_pair", "swapped", "mismatch", "elements of out are wrong"),
        ("drops_output_piece", "piece-is-an-output", "unwritten", "24 of 24 elements of head"),
        ("ignores_alignment", "odd-pitch", "plan", "'cut' should have run"),
    ],
)
def test_wrong_fusion_fails(conform, misbehaving, fault, case, kind, words):
    outcome = conform.run(conform.cases(PLANS), "--backend", misbehaving(fault))
    assert outcome.status == 1
    assert {result["case"]: result["kind"] for result in outcome.results if "kind" in result} == {case: kind}
    assert words in outcome.result(case)["message"]


def test_fusing_more_than_we_do_passes(conform, misbehaving):
    outcome = conform.run(conform.cases(PLANS), "--backend", misbehaving("fuses_more"))
    assert outcome.status == 0
    plan = outcome.result("odd-pitch")["plan"]
    assert [node["launched"] for node in plan["nodes"]] == [False, True]
    assert "exact_plan" in plan["not_checked"]
    assert "plan" in outcome.result("swapped")["checks"]
    assert "cancel_pair" in outcome.result("in-order")["plan"]["not_checked"]


def test_our_plans_are_checked_in_full(conform):
    outcome = conform.run(conform.cases(PLANS), "--backend", "sim")
    assert outcome.status == 0
    assert all(
        "plan" in result["checks"] and "not_checked" not in result["plan"] for result in outcome.results
    )


@pytest.mark.parametrize("backend", ["sim,graphs=off", "sim,fusion=off"])
def test_result_says_when_its_plan_was_not_checked(conform, backend):
    outcome = conform.run(conform.cases(PLANS), "--backend", backend)
    assert outcome.status == 0
    assert all("plan" not in result["checks"] and result["plan"]["not_checked"] for result in outcome.results)


def test_node_by_node_names_the_first_wrong_node(conform, misbehaving):
    cases = conform.cases("""
        - name: chain
          dtype: f32
          inputs: {x: {shape: [7, 4]}}
          graph:
            - {name: last, op: add, inputs: [c, c], outputs: [out]}
            - {name: first, op: softmax, inputs: [x], outputs: [a]}
            - {name: second, op: permute, inputs: [a], outputs: [b], attrs: {dims: [1, 0]}}
            - {name: third, op: mul, inputs: {a: b, b: b}, outputs: [c]}
          outputs: [out]
    """)
    (result,) = conform.run(cases, "--backend", misbehaving("zeros")).results
    assert (result["kind"], result["node"], result["op"]) == ("mismatch", "third", "graph")


@pytest.mark.parametrize("backend", ["sim", "sim,graphs=off"])
def test_invalid_node_must_be_refused(conform, backend):
    cases = conform.cases("""
        - name: late
          dtype: f32
          inputs: {x: {shape: [3, 4]}}
          graph:
            - {name: fine, op: softmax, inputs: [x], outputs: [a]}
            - {name: wrong, op: matmul, inputs: [a, x], outputs: [out]}
          outputs: [out]
          expect: {error: true}
    """)
    (result,) = conform.run(cases, "--backend", backend).results
    assert result["status"] == "pass"
    assert "refusal" in result["checks"]


class RandomGraph:
    """Splits, cats and matmuls over tensors of one rank."""

    def __init__(self, rng):
        self.rng = rng
        self.inputs, self.nodes, self.shapes, self.unread = {}, [], {}, []
        self.rank = rng.choice([2, 2, 3])
        self.add_input([rng.randint(1, 12) for _ in range(self.rank)])

    def add_input(self, shape):
        name = f"x{len(self.inputs)}"
        view = self.rng.choice(["contiguous", "contiguous", "contiguous", "padded", "transposed"])
        self.inputs[name] = {"shape": shape, "view": view, "offset": self.rng.choice([0, 0, 1, 2])}
        self.shapes[name] = shape
        return name

    def add_node(self, op, inputs, shapes, **attrs):
        names = [f"t{len(self.nodes)}_{i}" for i in range(len(shapes))]
        self.nodes.append(
            {"name": f"n{len(self.nodes)}", "op": op, "inputs": inputs, "outputs": names, "attrs": attrs}
        )
        self.shapes.update(zip(names, shapes, strict=True))
        self.unread = [name for name in self.unread if name not in inputs] + names
        return names

    def resized(self, name, axis, extent):
        return [extent if i == axis else old for i, old in enumerate(self.shapes[name])]

    def cat(self, pieces, axis):
        extent = sum(self.shapes[piece][axis] for piece in pieces)
        self.add_node(
            "cat", pieces, [self.resized(pieces[0], axis, extent)], dim=axis - self.rng.choice([0, self.rank])
        )

    def matmul(self, name):
        columns = self.rng.randint(1, 6)
        weights = self.add_input([self.shapes[name][-1], columns])
        self.add_node("matmul", [name, weights], [self.resized(name, self.rank - 1, columns)])

    def split_and_use(self):
        rng = self.rng
        source, axis = rng.choice(self.unread or ["x0"]), rng.randrange(self.rank)
        extent = self.shapes[source][axis]
        cuts = [0, *sorted(rng.randint(0, extent) for _ in range(rng.randint(1, 3))), extent]
        sizes = [end - begin for begin, end in itertools.pairwise(cuts)]
        pieces = self.add_node(
            "split", [source], [self.resized(source, axis, n) for n in sizes], dim=axis, sizes=sizes
        )
        for _ in range(rng.choice([1, 1, 2])):
            use = rng.choice(["in order", "in order", "any pieces", "mixed", "other axis", "matmul"])
            if use == "matmul":
                self.matmul(rng.choice(pieces))
            elif use == "other axis":
                self.cat([rng.choice(pieces)] * 2, (axis + 1) % self.rank)
            else:
                chosen = list(pieces) if use == "in order" else rng.choices(pieces, k=rng.randint(1, 4))
                self.cat(chosen + [self.add_input(self.resized(source, axis, 3))] * (use == "mixed"), axis)
        self.unread = [name for name in self.unread if name not in pieces or rng.random() < 0.2]

    def case(self, name):
        for _ in range(self.rng.randint(1, 3)):
            self.split_and_use()
        if self.rng.random() < 0.5:
            self.matmul(self.unread[-1])
        dtype = self.rng.choice(["f16", "bf16", "f32"])
        return {
            "name": name,
            "dtype": dtype,
            "inputs": self.inputs,
            "graph": self.nodes,
            "outputs": self.unread,
        }


def test_random_graphs_agree_fused_unfused_and_by_reference(conform):
    rng = random.Random(1)
    cases = [RandomGraph(rng).case(f"graph{i}") for i in range(1000)]
    path = conform.write("random.yaml", yaml.safe_dump({"version": 1, "cases": cases}, sort_keys=False))
    outcome = conform.run(
        path, "--backend", "sim", "--backend", "sim,fusion=off", "--backend", "sim,graphs=off"
    )
    assert outcome.status == 0, outcome.out
    assert [result["status"] for result in outcome.results] == ["pass"] * 3000
    fused, unfused, node_by_node = (outcome.results[i::3] for i in range(3))
    assert [result["digest"] for result in fused] == [result["digest"] for result in unfused]
    assert [result["digest"] for result in fused] == [result["digest"] for result in node_by_node]
    assert len({result["digest"] for result in fused}) > 900

    def eliminated(results):
        return [node["op"] for result in results for node in result["plan"]["nodes"] if not node["launched"]]

    assert not eliminated(unfused)
    assert eliminated(fused).count("split") > 500
    assert eliminated(fused).count("cat") > 50
