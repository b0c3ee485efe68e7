"""The dtypes of 8 and 4 bits, and the layout 128x4, from a case file to a verdict."""

import json

import numpy as np
import pytest
from file_backends import run_file, verdicts
from interpreters import SYSTEM, WITH_TORCH, needs_torch

FP8 = ["f8e4m3", "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "f8e8m0"]
PACKED = ["f4e2m1", "s4", "u4"]
ASKS = f"""
from conform import Packed, Tiled
DTYPES = {FP8 + PACKED}
OPERATORS = ["cast", "quantize", "dequantize"]
"""
WITH_ML_DTYPES = """
import ml_dtypes
TYPES = dict(
    f8e4m3="float8_e4m3fn", f8e4m3fnuz="float8_e4m3fnuz", f8e5m2="float8_e5m2", f8e5m2fnuz="float8_e5m2fnuz",
    f8e8m0="float8_e8m0fnu", f4e2m1="float4_e2m1fn", s4="int4", u4="uint4",
)

def cast(x, dtype, overflow):
    if isinstance(x, Packed):
        x = np.stack([x.data & 15, x.data >> 4], -1).reshape(x.shape).view(getattr(ml_dtypes, TYPES[x.dtype]))
    x = x.astype(np.float32)
    if dtype in ("s4", "u4"):
        limits = ml_dtypes.iinfo(TYPES[dtype])
        x = np.clip(np.rint(x), limits.min, limits.max)
    y = (NUDGE).astype(getattr(ml_dtypes, TYPES[dtype]) if dtype in TYPES else np.float32)
    if dtype in ("f4e2m1", "s4", "u4"):
        codes = y.view(np.uint8) & 15
        return Packed(codes[..., ::2] | codes[..., 1::2] << 4, y.shape, dtype)
    return y
"""


def cast(name, source, tensor, dtype, overflow="saturate"):
    attrs = f"{{dtype: {dtype}, overflow: {overflow}}}"
    return f"- {{name: {name}, op: cast, dtype: {source}, inputs: {{x: {{{tensor}}}}}, attrs: {attrs}}}\n"


def copy(dtype, tensor="shape: [5, 64], fill: bits", more=""):
    inputs = f"{{x: {{{tensor}}}}}"
    return f"- {{name: a, op: reshape, dtype: {dtype}, inputs: {inputs}, attrs: {{shape: [-1]}}, {more}}}\n"


def roundings(source):
    """Every code of the source, so each midpoint, its neighbours and each overflow. 4 bits have no NaN."""
    first_nan = {"f16": 0x7C01, "bf16": 0x7F81}[source]
    every = "shape: [2, 32768], fill: every"
    numbers = f"{every}, overwrite: {{at: [all, [{first_nan}, 32768]], fill: {{constant: 1}}}}"
    scales = "shape: [32768], fill: every"  # f8e8m0 has no sign.
    return [
        *(cast(dtype, source, scales if dtype == "f8e8m0" else every, dtype, "nonfinite") for dtype in FP8),
        *(cast(dtype, source, numbers, dtype) for dtype in PACKED),
    ]


@needs_torch
def test_every_code_decodes_and_rounds_as_in_ml_dtypes(conform):
    entries = [
        cast(f"from-{dtype}", dtype, "shape: [256], fill: every", "f32", "nonfinite")
        for dtype in FP8 + PACKED
    ]
    entries += [
        line.replace("name: ", f"name: {source}-") for source in ("f16", "bf16") for line in roundings(source)
    ]
    source = ASKS + WITH_ML_DTYPES.replace("NUDGE", "x")
    outcome = run_file(conform, source, conform.cases("".join(entries)), env=WITH_TORCH)
    assert verdicts(outcome) == ["pass"] * 24, outcome.out


@needs_torch
def test_a_tie_that_rounds_the_other_way_fails(conform):
    # The nudge moves only the midpoints to another code.
    nudged = WITH_ML_DTYPES.replace("np.rint(x)", "np.rint(x * 0.99999)").replace(
        "NUDGE", "x * np.float32(0.99999 if dtype[0] == 'f' else 1)"
    )
    cases = conform.cases("".join(roundings("f16")))
    outcome = run_file(conform, ASKS + nudged, cases, "--explain", 0, env=WITH_TORCH)
    assert verdicts(outcome) == ["mismatch"] * 8


def codes_of(conform, dtype, fill):
    case = conform.cases(copy(dtype, f"shape: [1024], fill: {fill}"))
    assert conform("export", case, "--output", "out", "--safetensors").status == 0
    (case,) = json.loads((conform.folder / "out/manifest.json").read_text())["cases"]
    data = (conform.folder / "out" / case["inputs"][0]["file"]).read_bytes()
    data = np.frombuffer(data[8 + int.from_bytes(data[:8], "little") :], np.uint8)
    return np.stack([data & 15, data >> 4], -1).ravel() if dtype in PACKED else data


@pytest.mark.parametrize(
    ("dtype", "fill", "codes"),
    [
        ("f8e4m3", "special", {0x00, 0x80, 0x38, 0xB8, 0x01, 0x81, 0x7E, 0xFE, 0x7F}),
        ("f8e4m3", "{normal: [10000, 1]}", {0x7E}),
        ("f8e4m3fnuz", "special", {0x00, 0x40, 0xC0, 0x01, 0x81, 0x7F, 0xFF, 0x80}),
        ("f8e5m2", "extreme", {0x7B, 0xFB}),
        ("f8e5m2fnuz", "exact", {0x40, 0xC0}),
        ("f8e8m0", "special", {0, 127, 254, 255}),
        ("f8e8m0", "index", set(range(112, 143))),
        ("f8e8m0", "{uniform: [0.25, 2]}", {125, 126, 127, 128}),
        ("f4e2m1", "special", {0, 8, 2, 10, 1, 9, 7, 15}),
        ("f4e2m1", "bits", set(range(16))),
        ("s4", "{uniform: [-2, 1]}", {14, 15, 0, 1}),
        ("s4", "extreme", {8, 7}),
        ("u4", "exact", {1, 2}),
        ("u4", "index", set(range(13))),
    ],
)
def test_fills_keep_to_the_codes_of_the_dtype(conform, dtype, fill, codes):
    assert set(codes_of(conform, dtype, fill).tolist()) == codes


def test_the_even_element_is_in_the_low_half(conform):
    assert codes_of(conform, "u4", "every")[:16].tolist() == list(range(16))


@pytest.mark.parametrize(
    ("dtype", "tensor", "said"),
    [
        ("s4", "shape: [4], offset: 1", "its offset must be even"),
        ("u4", "shape: [3]", "a last axis of even size"),
        ("u4", "shape: [2, 2], ld: 3", "other strides that are even"),
        ("s4", "shape: [2], values: [8, 0]", "from -8 to 7"),
        ("f4e2m1", "shape: [2], values: [.nan, 0]", "f4e2m1 has no value .nan"),
        ("f8e8m0", "shape: [1], values: [0]", "f8e8m0 has no value 0"),
        ("f8e4m3", "shape: [1], values: [480]", "whose largest value is 448"),
    ],
)
def test_what_the_dtype_cannot_hold_does_not_load(conform, dtype, tensor, said):
    outcome = conform("check", conform.cases(copy(dtype, tensor)))
    assert outcome.status == 2
    assert said in outcome.err


COPY = """
from numpy.lib.stride_tricks import as_strided

def reshape(x, shape, ctx):
    assert (x.shape, x.data.shape, x.data.strides, x.data.ctypes.data % 256) == ((5, 64), (5, 32), (35, 1), 3)
    y = ctx.output([320], x.dtype)
    out, flat = y.data, x.data.ravel()
    BODY
    return y
"""


@pytest.mark.parametrize(
    ("body", "verdict", "said"),
    [
        ("out[:] = flat", "pass", ""),
        ("y = Packed(flat, [320], x.dtype)", "pass", ""),
        ("out[:] = flat; as_strided(out, [161])[160] ^= 1", "out_of_bounds", "1 byte past the end of"),
        (
            "out[:] = flat; as_strided(out[::-1], [161])[160] ^= 16",
            "out_of_bounds",
            "1 byte before the start",
        ),
        ("out[:] = flat; as_strided(x.data[0], [33])[32] = 0", "out_of_bounds", "in a gap"),
        ("out[:] = flat; x.data[1, 2] ^= 16", "input_modified", "element [1, 5]"),
        ("out[:-8] = flat[:-8]", "unwritten", ""),
        ("out[:] = flat << 4 | flat >> 4", "mismatch", "even elements of x from the high half"),
        ("out[:] = as_strided(x.data, [5, 32], [70, 1]).ravel()", "mismatch", "strides of x for bytes"),
        ("y = Packed(flat, [160], x.dtype)", "error", "its data must be uint8 [80]"),
        ("y = ctx.output([3], x.dtype, index=1)", "shape", "a last axis of even size"),
    ],
)
def test_packed_memory_is_checked_to_the_byte(conform, body, verdict, said):
    cases = conform.cases(copy("s4", "shape: [5, 64], ld: 70, offset: 6, fill: bits"))
    outcome = run_file(conform, ASKS + COPY.replace("BODY", body), cases)
    assert verdicts(outcome) == [verdict], outcome.out
    assert said in outcome.results[0].get("message", "") + outcome.results[0].get("cause", "")


def test_a_packed_input_can_be_updated_in_place(conform):
    cases = conform.write(
        "cases.yaml",
        """
        version: 1
        operators:
          - name: mirror
            inputs: {x: {shape: m n, dtype: u4}}
            updates: [x]
            formula: |
              x = x[::-1]
              return x
        cases:
          - {name: a, op: mirror, dtype: u4, inputs: {x: {shape: [3, 8], ld: 12, offset: 2}}}
        """,
    )
    for body, verdict in (("x.data[:] = x.data[::-1].copy()", "pass"), ("pass", "mismatch")):
        assert verdicts(run_file(conform, f"def mirror(x): {body}", cases)) == [verdict]


def test_reports_show_values_and_a_shrunk_case_still_fails(conform):
    source = ASKS + "def reshape(x, shape): return Packed(x.data.ravel() & 0x7f, [x.data.size * 2], x.dtype)"
    cases = conform.cases(copy("f4e2m1", "shape: [2, 4], offset: 2, values: [1, 2, 3, 4, 0, -1.5, 6, 6]"))
    (worst,) = run_file(conform, source, cases).results[0]["discrepancies"][0]["worst"]
    assert (worst["index"], worst["expected"], worst["actual"]) == ([5], -1.5, 1.5)
    shrunk = conform("shrink", cases, "--backend", "python:backend.py", "--output", "small.yaml", env=SYSTEM)
    assert shrunk.status == 0, shrunk.err
    assert verdicts(run_file(conform, source, "small.yaml")) == ["mismatch"]


@needs_torch
def test_an_unwritten_fp8_element_shows(conform):
    source = """
def reshape(x, shape, ctx):
    y = ctx.output(x.size, x.dtype)
    y[4:] = x.ravel()[4:]
    return y
"""
    outcome = run_file(conform, ASKS + source, conform.cases(copy(FP8)), env=WITH_TORCH)
    assert verdicts(outcome) == ["unwritten"] * 5


def test_a_plugin_gets_packed_and_fp8_tensors(conform):
    cases = conform.cases(
        cast("up", "f4e2m1", "shape: [3, 16], ld: 22, offset: 2, fill: every", "f8e4m3")
        + cast("down", "f8e4m3", "shape: [1, 64], fill: {choice: [0, -0.5, 1.5, 3, -6]}", "f4e2m1")
    )
    plugin = f"{conform.build}/tests/cli/narrow.so"
    assert verdicts(conform.run(cases, "--backend", plugin)) == ["pass"] * 2
    faulty = conform.run(cases, "--backend", plugin + ",fault=yes")
    assert verdicts(faulty) == ["out_of_bounds"] * 2
    assert "1 byte past the end" in faulty.results[1]["message"]


TILED = """
LAYOUTS = ["128x4"]

def places(rows, columns):
    r, c = np.ogrid[:rows, :columns]
    return 512 * (r // 128 * -(-columns // 4) + c // 4) + 16 * (r % 32) + 4 * (r % 128 // 32) + c % 4

def dequantize(codes, scale, block, out_dtype):
    assert scale.data.shape == (256 * 8,)
    return codes * scale.data[places(*scale.shape)].repeat(2, 1)

def quantize(x, dtype, block, scale_layout):
    scale = abs(x).reshape(130, 5, 2).max(-1) / np.float32(127)
    tiles = np.zeros(256 * 8, np.float32)
    tiles[places(130, 5)] = scale
    return np.rint(x / scale.repeat(2, 1)).astype(np.int8), Tiled(tiles, scale.shape, scale_layout)
"""
SCALES = """
    - name: in
      op: dequantize
      inputs: {codes: {shape: [130, 10], dtype: s8}, scale: {shape: [130, 5], dtype: f32, layout: 128x4}}
      attrs: {block: [1, 2], out_dtype: f32}
    - name: out
      op: quantize
      inputs: {x: {shape: [130, 10], dtype: f32}}
      attrs: {dtype: s8, block: [1, 2], scale_layout: 128x4}
"""


def test_scales_in_tiles_reach_a_file_that_lists_the_layout(conform):
    cases = conform.cases(SCALES)
    assert verdicts(run_file(conform, ASKS + TILED, cases)) == ["pass"] * 2
    assert verdicts(run_file(conform, ASKS + TILED + "LAYOUTS = []", cases)) == ["unsupported"] * 2


def test_an_ml_dtypes_without_the_type_makes_the_case_unsupported(conform):
    conform.write("ml_dtypes.py", "__version__ = '0.1'")
    outcome = run_file(
        conform, ASKS + "def reshape(x, shape): return x.ravel()", conform.cases(copy("f8e8m0"))
    )
    assert verdicts(outcome) == ["unsupported"]
    assert "needs a later ml_dtypes" in outcome.results[0]["message"]


@needs_torch
def test_pytorch_moves_fp8_and_declines_what_it_lacks(conform):
    conform.write("sitecustomize.py", "import torch\ndel torch.float8_e8m0fnu")
    cases = conform.cases(copy(["f8e4m3", "s16", "f8e8m0", "s4"]))
    outcome = conform.run(
        cases, "--backend", "torch", "--jobs", 1, env=WITH_TORCH | {"PYTHONPATH": str(conform.folder)}
    )
    assert verdicts(outcome) == ["pass", "pass", "unsupported", "unsupported"]
