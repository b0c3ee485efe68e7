"""Elements on which correct kernels differ are not judged, and all others are."""

import pytest


def graph(inputs, *nodes, dtype="f32"):
    steps = ", ".join(f"{{name: n{i}, {node}}}" for i, node in enumerate(nodes))
    return f"- {{name: g, dtype: {dtype}, inputs: {{{inputs}}}, graph: [{steps}], outputs: [out]}}"


def on_sim(conform, case, backend="sim"):
    (result,) = conform.run(conform.cases(case), "--backend", backend).results
    return result


def test_lowest_finite_mask_leaves_its_row_judged(conform):
    case = graph(
        "x: {shape: [2, 3]}, y: {shape: [2, 3]}, mask: {shape: [3], values: [0, -3.4028234663852886e38, 0]}",
        "op: mul, inputs: [x, y], outputs: [scores]",
        "op: add, inputs: [scores, mask], outputs: [masked]",
        "op: softmax, inputs: [masked], outputs: [out]",
    )
    result = on_sim(conform, case)
    assert (result["status"], result["elements_compared"]) == ("pass", 6)


@pytest.mark.parametrize(
    "product",
    ["op: mul, inputs: [big, zero]", "op: mul, inputs: [zero, big]", "op: matmul, inputs: [big, zero]"],
)
def test_overflow_times_zero_is_not_blamed(conform, product):
    case = graph(
        "x: {shape: [1, 1], values: [60000]}, zero: {shape: [1, 1], values: [0]}",
        "op: add, inputs: [x, x], outputs: [big]",
        f"{product}, outputs: [out]",
        dtype="f16",
    )
    result = on_sim(conform, case)
    assert (result["status"], result["elements_compared"]) == ("inconclusive", 0)


@pytest.mark.parametrize(("finite", "judged"), [(-3e38, 0), (-3, 1)])
def test_infinite_sum_is_judged_unless_its_finite_terms_may_overflow(conform, finite, judged):
    case = f"""
        - name: m
          op: matmul
          dtype: f32
          inputs:
            a: {{shape: [1, 3], values: [{finite}, {finite}, inf]}}
            b: {{shape: [3, 1], values: [1, 1, 1]}}
    """
    result = on_sim(conform, case)
    assert (result["status"], result["elements_compared"]) == ("pass" if judged else "inconclusive", judged)


def test_check_does_not_confirm_what_it_cannot_judge(conform):
    cases = conform.cases(
        """
        - name: m
          op: matmul
          dtype: f32
          inputs: {a: {shape: [1, 2], values: [3e38, -3e38]}, b: {shape: [2, 1], values: [1, 1]}}
          expect: {outputs: [{shape: [1, 1], values: [42]}]}
        """
    )
    out = conform("check", cases).out
    assert "1 expected element of m cannot be confirmed" in out
    assert "agrees with 0 of the 1" in out


def test_graph_that_is_refused_part_of_the_way_compares_nothing(conform):
    case = graph(
        "x: {shape: [2, 3]}, w: {shape: [4, 4]}",
        "op: add, inputs: [x, x], outputs: [twice]",
        "op: matmul, inputs: [twice, w], outputs: [out]",
    ).replace("{name: g,", "{name: g, expect: {error: true},")
    outcome = conform.run(conform.cases(case), "--backend", "sim,graphs=off")
    assert (outcome.results[0]["status"], outcome.status) == ("pass", 1)


@pytest.mark.parametrize("backend", ["sim", "sim,graphs=off"])
@pytest.mark.parametrize(("y", "is_random"), [("fill: normal", True), ("fill: {constant: 0.3}", False)])
def test_rearranged_values_get_the_rms_test_if_they_look_random(conform, backend, y, is_random):
    case = graph(
        f"y: {{shape: [32, 64], {y}}}, x: {{shape: [32, 64]}}",
        "op: permute, inputs: [x], outputs: [turned], attrs: {dims: [1, 0]}",
        "op: matmul, inputs: [y, turned], outputs: [out]",
        dtype="f16",
    )
    result = on_sim(conform, case, backend)
    assert result["status"] == "pass"
    assert ("rms" in result["checks"]) == is_random
