"""Writes the case files beside this script. Their answers are PyTorch's, and so test the references.

micromamba create --yes --name pytorch --channel conda-forge pytorch-cpu numpy
micromamba run --name pytorch python tests/data/pytorch/make_answers.py
"""

from math import inf, nan
from pathlib import Path

import torch
from case_file import CaseFile
from torch_operators import attention, pack, pixel_shuffle


def exactly(values, dtype=torch.float64):
    return torch.tensor(values, dtype=dtype)


def numbered(*shape):
    """No two elements are equal, so any misplaced one shows."""
    return torch.arange(torch.Size(shape).numel(), dtype=torch.float64).reshape(shape)


def weight_norm(file):
    def add(name, v, g, **attrs):
        file.add("weight_norm", name, {"v": file.floats(*v), "g": file.floats(*g)}, **attrs)

    add("defaults", (3, 4), (3, 1))
    add("first-axis", (2, 3, 4), (2, 1, 1), dim=0)
    add("middle-axis", (2, 3, 4), (1, 3, 1), dim=1)
    add("last-axis", (2, 3, 4), (1, 1, 4), dim=2)
    add("minus-one-is-the-last-axis", (3, 3), (1, 3), dim=-1)
    add("flat-g", (3, 3, 3), (3,), dim=-2)
    add("rank-1", (4,), (4,), dim=0)
    add("all", (2, 3, 2), (), dim="all")
    add("all-flat-g", (2, 3), (1,), dim="all")
    add("broadcast-full-g", (3, 3), (3, 3), dim=0, g_rule="broadcast")
    add("broadcast-flat-g-follows-the-last-axis", (3, 3), (3,), dim=0, g_rule="broadcast")
    add("broadcast-grows-v", (2, 1, 3), (2, 1, 2, 1), dim=2, g_rule="broadcast")
    add("broadcast-all", (2, 3), (2, 1), dim="all", g_rule="broadcast")
    g = exactly([2, -3])
    file.add("weight_norm", "zero-slice", {"v": exactly([[0, 0], [3, 4]]), "g": g})
    file.add("weight_norm", "norm-overflows-f16", {"v": exactly([[49152, 57344], [320, 384]]), "g": g})
    extremes = exactly([[2.0**100, 3 * 2.0**99], [2.0**-100, 3 * 2.0**-101]])
    file.add("weight_norm", "squares-leave-f32", {"v": extremes, "g": g}, ["bf16", "f32"])
    for dtype in ("f16", "bf16", "f32"):
        inputs = {"v": file.full_width(dtype, 2, 9), "g": file.full_width(dtype, 2)}
        file.add("weight_norm", f"full-width-{dtype}", inputs, [dtype])


def pixel_shuffles(file):
    for order in ("crd", "dcr"):
        for op, factor, shape in [
            ("pixel_shuffle", 1, (2, 2, 3)),
            ("pixel_shuffle", 2, (2, 12, 2, 3)),
            ("pixel_shuffle", 3, (18, 1, 2)),
            ("pixel_unshuffle", 2, (2, 1, 3, 4, 6)),
            ("pixel_unshuffle", 3, (2, 6, 3)),
        ]:
            file.add(op, f"{order}-by-{factor}", {"x": numbered(*shape)}, factor=factor, order=order)
    file.add("pixel_shuffle", "default-order", {"x": file.integers("s8", 8, 1, 2)}, factor=2)
    file.add("pixel_unshuffle", "default-order", {"x": file.integers("u8", 2, 2, 4)}, factor=2)


def split_cat(file):
    file.add("split", "defaults", {"x": numbered(4, 2)}, size=2)
    file.add("split", "short-last-piece", {"x": numbered(2, 7, 2)}, dim=1, size=3)
    file.add("split", "size-past-the-end", {"x": numbered(3)}, size=5)
    file.add("split", "sizes", {"x": numbered(3, 5)}, dim=-1, sizes=[1, 0, 4])
    file.add("split", "empty-axis", {"x": numbered(2, 0)}, dim=1, size=2)
    file.add("split", "specials", {"x": exactly([inf, -0.0, nan, -inf])}, sizes=[3, 1])
    file.add("cat", "defaults", {"first": numbered(2, 3), "second": file.floats(1, 3)})
    file.add("cat", "one-piece", {"only": numbered(2, 2)}, dim=1)
    pieces = {"wide": numbered(2, 3, 2), "empty": numbered(2, 0, 2), "narrow": file.floats(2, 1, 2)}
    file.add("cat", "middle-axis-in-file-order", pieces, dim=1)
    file.add(
        "cat", "s32", {"first": file.integers("s32", 2, 1), "second": file.integers("s32", 2, 2)}, dim=-1
    )
    file.add("cat", "bool", {"first": file.booleans(3), "second": file.booleans(4)})


def matmul(file):
    def add(name, a, b, **attrs):
        file.add("matmul", name, {"a": file.floats(*a), "b": file.floats(*b)}, **attrs)

    add("matrices", (3, 5), (5, 4))
    add("transpose-b", (2, 3, 4), (2, 4, 4), transpose_b=True)
    add("vector-matrix", (3,), (2, 3, 4))
    add("matrix-vector", (2, 4, 3), (3,))
    add("vector-vector", (7,), (7,))
    add("empty-sum", (2, 0), (0, 3))
    add("empty-batch", (0, 2, 3), (1, 3, 2))
    add("none", (2, 3, 2, 3), (2, 3, 3, 2), broadcast="none")
    add("numpy-both-ways", (2, 1, 2, 3), (3, 3, 2), broadcast="numpy")
    add("group", (6, 2, 3), (2, 3, 2), broadcast="group")
    add("group-with-numpy-axes", (2, 1, 4, 1, 3), (1, 3, 2, 3, 2), broadcast="group")
    add("group-transpose-b", (6, 2, 3), (3, 2, 3), broadcast="group", transpose_b=True)
    file.add(
        "matmul", "specials", {"a": exactly([[inf, 1], [nan, 1]]), "b": exactly([[1, 0, -1], [2, 2, 2]])}
    )
    for dtype in ("f16", "bf16", "f32"):
        inputs = {"a": file.full_width(dtype, 2, 7), "b": file.full_width(dtype, 7, 3)}
        file.add("matmul", f"full-width-{dtype}", inputs, [dtype])


def gemm(file):
    def add(name, batch=(), k=5, c=None, **attrs):
        inputs = {"a": file.floats(*batch, 3, k), "b": file.floats(*batch, k, 2)}
        file.add("gemm", name, inputs | {"c": file.floats(*batch, 3, 2) if c is None else c}, **attrs)

    specials = exactly([[nan, inf], [-inf, 1], [2, nan]])
    add("defaults")
    add("batched", batch=(2,), alpha=0.75, beta=-1.5)
    add("zero-beta-ignores-c", c=specials, alpha=-2.0, beta=0.0)
    add("specials-in-c", c=specials, beta=0.5)
    add("zero-alpha", alpha=0.0, beta=-2.0)
    add("empty-sum", k=0, beta=0.25)
    add("empty-sum-and-zero-beta", k=0, c=specials, beta=0.0)


def attentions(file):
    def add(name, batch=1, heads=2, groups=1, queries=3, keys=4, mask=None, **attrs):
        inputs = {
            "q": file.floats(batch, heads, queries, 3),
            "k": file.floats(batch, groups, keys, 3),
            "v": file.floats(batch, groups, keys, 2),
        }
        file.add("attention", name, inputs if mask is None else inputs | {"mask": mask}, **attrs)

    add("mha", batch=2, groups=2)
    add("mqa", heads=3)
    add("gqa", batch=2, heads=6, groups=2, queries=2)
    add("one-key", keys=1)
    for name, scale in [
        ("scale", 0.75),
        ("zero-scale", 0.0),
        ("negative-scale", -0.5),
        ("large-scale", 256.0),
    ]:
        add(name, scale=scale)
    for causal in ("top_left", "bottom_right"):
        add(f"{causal}-more-keys", keys=5, causal=causal)
        add(f"{causal}-more-queries", queries=4, keys=2, causal=causal)
        add(f"{causal}-and-bool-mask", mask=file.booleans(2, 3, 4), causal=causal)
        add(f"{causal}-and-float-mask", mask=file.floats(3, 4), causal=causal)
    add("bool-mask-per-head", heads=4, groups=2, queries=2, mask=file.booleans(1, 4, 2, 4))
    add("bool-mask-per-batch", batch=2, mask=file.booleans(2, 1, 1, 4))
    add("float-mask-is-not-scaled", mask=file.floats(1, 2, 3, 4), scale=0.25)
    holes = exactly([[0, -inf, 1, -inf], [-inf] * 4, [-inf, -inf, -inf, 2]])
    add("float-mask-empties-a-row", mask=holes)
    add("bool-mask-empties-a-row", mask=holes.isfinite())
    shapes = {"q": (1, 2, 2, 4), "k": (1, 1, 3, 4), "v": (1, 1, 3, 4)}
    inputs = {name: file.full_width("f32", *shape) for name, shape in shapes.items()}
    file.add("attention", "full-width-f32", inputs, ["f32"])


def int8_gemm(file):
    def add(name, inputs, **attrs):
        operands = {"a": file.integers("u8", 3, 5), "b": file.integers("s8", 3, 5)}
        file.add("int8_gemm", name, operands | inputs, **attrs)

    def small(*shape):
        return file.integers("s32", *shape, within=(-120, 120))

    for a in ("s8", "u8"):
        for b in ("s8", "u8"):
            add(f"{a}-by-{b}", {"a": file.integers(a, 3, 6), "b": file.integers(b, 4, 6)})
    add(
        "pairs-do-not-saturate",
        {"a": exactly([[255] * 4], torch.uint8), "b": exactly([[-128] * 4], torch.int8)},
    )
    add("scalar-zero-points", {"a_zero_point": small(), "b_zero_point": small()})
    add("zero-points-per-row", {"a_zero_point": small(3), "b_zero_point": small(3), "bias": small(3)})
    add("only-b-zero-point", {"b_zero_point": small(3)})
    add("batched", {"a": file.integers("u8", 2, 2, 5), "a_zero_point": small(), "bias": small(3)})
    add("empty-sum", {"a": file.integers("s8", 2, 0), "b": file.integers("s8", 3, 0), "bias": small(3)})
    add("wraps-at-32-bits", {"bias": exactly([2**31 - 1, -(2**31), 2**31 - 1], torch.int32)})
    add("default-scale", {}, out_dtype="f32")
    scales = exactly([0.003, 0.0071, 0.0123], torch.float32)
    for dtype in ("f16", "bf16", "f32"):
        add(f"to-{dtype}", {"bias": small(3), "scale": scales}, out_dtype=dtype)
    add("scalar-scale", {"scale": scales[0]}, out_dtype="f32")
    # An odd zero point tells rounding before it is added from rounding after.
    ties = {
        "a": exactly([[-127], [-7], [-5], [-3], [-1], [1], [3], [5], [7], [127]], torch.int8),
        "b": exactly([[1], [3]], torch.int8),
        "scale": exactly(0.5, torch.float32),
    }
    for dtype, zero_point in [("s8", -3), ("u8", 127)]:
        inputs = {"a_zero_point": exactly(128, torch.int32), "bias": small(3), "scale": scales}
        add(f"to-{dtype}", inputs, out_dtype=dtype, out_zero_point=zero_point)
        add(f"ties-to-{dtype}", ties, out_dtype=dtype, out_zero_point=zero_point)
    add("ties-without-zero-point", ties, out_dtype="s8")


def layouts(file):
    shapes = {"row": (2, 3), "col": (2, 3), "vnni4": (3, 6), "col32": (2, 34)}
    shapes |= {"channels_last": (2, 3, 2, 2), "chw4": (2, 5, 2, 2), "chw32": (1, 33, 1, 2)}
    for layout, shape in shapes.items():
        x = (numbered(*shape) + 1).to(torch.int8)
        file.add("pack", layout, {"x": x}, layout=layout)
        file.add("unpack", layout, {"x": pack(x, layout)}, layout=layout, shape=list(shape))


def graph_operators(file):
    file.add("reshape", "plain", {"x": numbered(2, 6)}, shape=[3, 2, 2])
    file.add("reshape", "inferred-extent", {"x": numbered(2, 6)}, shape=[-1, 4])
    file.add("reshape", "to-scalar", {"x": file.floats(1, 1)}, shape=[])
    file.add("permute", "rotation", {"x": numbered(2, 3, 4)}, dims=[1, 2, 0])
    file.add("permute", "negative-axes", {"x": numbered(2, 3, 2)}, dims=[-1, 0, -2])
    file.add("expand", "new-and-unit-axes", {"x": numbered(3, 1)}, shape=[2, 3, 2])
    file.add("expand", "kept-extent", {"x": numbered(1, 3)}, shape=[2, -1])
    file.add("repeat_interleave", "middle-axis", {"x": numbered(2, 2, 2)}, repeats=3, dim=1)
    file.add("repeat_interleave", "last-axis", {"x": numbered(2, 3)}, repeats=2, dim=-1)
    file.add("repeat_interleave", "no-repeats", {"x": numbered(2, 3)}, repeats=0, dim=0)
    file.add("softmax", "defaults", {"x": file.floats(3, 4)})
    file.add("softmax", "middle-axis", {"x": file.floats(2, 3, 2)}, dim=1)
    rows = [[1024, 1016, -1024], [-inf, 1, 2], [-inf, -inf, -inf], [inf, 1, 2], [nan, 1, 2]]
    file.add("softmax", "specials", {"x": exactly(rows)})
    specials = exactly([inf, -inf, nan, 0, -2])
    for op in ("add", "mul", "div"):
        file.add(op, "broadcast", {"a": file.floats(2, 1, 3), "b": file.floats(2, 1)})
        file.add(op, "scalar", {"a": file.floats(), "b": file.floats(3)})
        file.add(op, "specials", {"a": specials.reshape(-1, 1), "b": specials})
        file.add(
            op, "full-width-f32", {"a": file.full_width("f32", 3), "b": file.full_width("f32", 3)}, ["f32"]
        )
    file.add(
        "where", "broadcast", {"condition": file.booleans(2, 1, 3), "a": numbered(2, 1), "b": file.floats(3)}
    )
    file.add("where", "specials", {"condition": file.booleans(2, 5), "a": specials, "b": exactly(-inf)})


def graphs(file):
    halves = ("head tail", "split", "x", {"dim": 1, "sizes": [2, 3]})
    nodes = [halves, ("out", "cat", "tail head tail", {"dim": 1})]
    file.add_graph("swapped-pieces", {"x": numbered(3, 5)}, nodes, ["out", "head"])
    nodes = [halves, ("out", "matmul", "tail w", {})]
    file.add_graph("split-into-matmul", {"x": file.floats(3, 5), "w": file.floats(3, 2)}, nodes, ["out"])
    nodes = [("w", "weight_norm", "v g", {}), ("out", "matmul", "x w", {"transpose_b": True})]
    inputs = {"x": file.floats(2, 4), "v": file.floats(3, 4), "g": file.floats(3, 1)}
    file.add_graph("normalised-linear", inputs, nodes, ["out"])
    nodes = [("packed", "reorder", "w", {"layout": "col4_4r2_8c"}), ("out", "int8_gemm", "x packed", {})]
    file.add_graph(
        "packed-weights", {"x": file.integers("u8", 2, 5), "w": file.integers("s8", 3, 5)}, nodes, ["out"]
    )

    nodes = [
        ("cells", "reshape", "x", {"shape": [2, 2, 2, 2, 3]}),
        ("moved", "permute", "cells", {"dims": [2, 3, 0, 4, 1]}),
        ("out", "reshape", "moved", {"shape": [2, 4, 6]}),
    ]
    (answer,) = file.add_graph("dcr-pixel-shuffle", {"x": numbered(8, 2, 3)}, nodes, ["out"])
    assert torch.equal(answer, pixel_shuffle(numbered(8, 2, 3), 2, "dcr"))


def gqa_spellings(file):
    def softmax_between_matmuls(q, k, v, out, rule):
        return [
            ("raw", "matmul", f"{q} {k}", {"broadcast": rule, "transpose_b": True}),
            ("scaled", "mul", "raw scale", {}),
            ("scores", "add", "scaled mask", {}),
            ("p", "softmax", "scores", {}),
            (out, "matmul", f"p {v}", {"broadcast": rule}),
        ]

    q, k, v, mask = (
        file.floats(1, 4, 2, 3),
        file.floats(1, 2, 3, 3),
        file.floats(1, 2, 3, 3),
        file.floats(2, 3),
    )
    with_unit_axis = {"shape": [1, 2, 1, 3, 3]}
    spellings = {
        "expanded": [
            ("k5", "reshape", "k", with_unit_axis),
            ("k_wide", "expand", "k5", {"shape": [1, 2, 2, 3, 3]}),
            ("k_all", "reshape", "k_wide", {"shape": [1, 4, 3, 3]}),
            ("v_all", "repeat_interleave", "v", {"repeats": 2, "dim": 1}),
            *softmax_between_matmuls("q", "k_all", "v_all", "out", "none"),
        ],
        "rank-5": [
            ("q5", "reshape", "q", {"shape": [1, 2, 2, 2, 3]}),
            ("k5", "reshape", "k", with_unit_axis),
            ("v5", "reshape", "v", with_unit_axis),
            *softmax_between_matmuls("q5", "k5", "v5", "out5", "numpy"),
            ("out", "reshape", "out5", {"shape": [1, 4, 2, 3]}),
        ],
        "group": softmax_between_matmuls("q", "k", "v", "out", "group"),
    }
    for name, nodes in spellings.items():
        inputs = {"q": q, "k": k, "v": v, "mask": mask, "scale": exactly(0.5)}
        (answer,) = file.add_graph(f"gqa-{name}", inputs, nodes, ["out"])
        torch.testing.assert_close(answer, attention(q, k, v, mask, scale=0.5), rtol=1e-13, atol=1e-13)


FAMILIES = {
    "attention": attentions,
    "gemm": gemm,
    "gqa_spellings": gqa_spellings,
    "graph_operators": graph_operators,
    "graphs": graphs,
    "int8_gemm": int8_gemm,
    "layouts": layouts,
    "matmul": matmul,
    "pixel_shuffle": pixel_shuffles,
    "split_cat": split_cat,
    "weight_norm": weight_norm,
}

if __name__ == "__main__":
    for family, add_cases in FAMILIES.items():
        case_file = CaseFile(family)
        add_cases(case_file)
        case_file.save(Path(__file__).parent)
