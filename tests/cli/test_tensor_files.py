"""`file:` tensors, with files that NumPy wrote."""

import ctypes
import io
import json
import os
import struct

import numpy as np
import pytest

ROUNDED = np.array([[1 + 2**-11 + 2**-30, -2.5, 65504], [1e-9, np.inf, 3]])


def copy_case(tensor, rest=""):
    return f"- {{name: a, op: reshape, inputs: {{x: {tensor}}}, attrs: {{shape: [-1]}}, {rest}}}"


def as_loaded(conform, tensor, rest=""):
    """The tensor as conform holds it, by way of an export."""
    outcome = conform("export", conform.cases(copy_case(tensor, rest)), "--output", "out")
    assert outcome.status == 0, outcome.err
    (case,) = json.loads((conform.folder / "out/manifest.json").read_text())["cases"]
    return np.load(conform.folder / "out" / case["inputs"][0]["file"])


def saved(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), version)
    return stream.getvalue()


def with_header(header, data=b""):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data


@pytest.mark.parametrize("dtype", ["f2", "f4", "i1", "u1", "i4", "b1"])
@pytest.mark.parametrize(
    ("version", "byte_order", "order"), [((1, 0), "<", "C"), ((2, 0), ">", "F"), ((3, 0), "<", "F")]
)
def test_every_form_gives_the_same_bits(conform, dtype, version, byte_order, order):
    noise = np.random.default_rng(0).integers(0, 2 if dtype == "b1" else 256, 2400 * int(dtype[1]), np.uint8)
    array = noise.view(dtype).reshape(2, 30, 1, 40)
    (conform.folder / "x.npy").write_bytes(saved(array.astype(byte_order + dtype, order=order), version))
    loaded = as_loaded(conform, "{file: x.npy}")
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (array.dtype, array.shape, array.tobytes())


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1,)])
def test_scalars_and_empty_arrays(conform, shape):
    array = np.full(shape, 7, np.float32, order="F")
    np.save(conform.folder / "x.npy", array)
    loaded = as_loaded(conform, "{file: x.npy}")
    assert (loaded.shape, loaded.tobytes()) == (shape, array.tobytes())


# ml_dtypes saves the first two, and NumPy alone the others.
@pytest.mark.parametrize(("descr", "named"), [("<V2", ""), (">V2", ""), ("|V2", ""), ("<u2", "dtype: bf16")])
def test_bfloat16(conform, descr, named):
    bits = np.array([0x3F80, 0xC020, 0x7FC1], ">u2" if descr[0] == ">" else "<u2")
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (3,), }}\n"
    (conform.folder / "x.npy").write_bytes(with_header(header, bits.tobytes()))
    loaded = as_loaded(conform, "{file: x.npy}", named)
    assert loaded.dtype == np.dtype("V2")
    assert loaded.view("<u2").tolist() == bits.tolist()


def test_header_in_another_style(conform):
    header = '{"shape":(2L,1L),"fortran_order":False,"descr":"<i4"}'
    (conform.folder / "x.npy").write_bytes(with_header(header, struct.pack("<ii", 5, -6)))
    assert as_loaded(conform, "{file: x.npy}").tolist() == [[5], [-6]]


@pytest.mark.parametrize(
    ("array", "tensor", "rest", "expected"),
    [
        (ROUNDED, "{file: x.npy}", "dtype: f16", ROUNDED.astype(np.float16)),
        (np.array([-128, 127]), "{file: x.npy, dtype: s8}", "dtype: f32", np.array([-128, 127], np.int8)),
        (
            np.arange(4, dtype=">i2"),
            "{file: x.npy, shape: [2, 2]}",
            "dtype: f32",
            np.float32([[0, 1], [2, 3]]),
        ),
        (np.eye(2, dtype=bool), "{file: x.npy}", "dtype: f16", np.eye(2, dtype=bool)),
        (np.uint8([0, 2]).view(bool), "{file: x.npy}", "", np.array([False, True])),
        (np.float32([[1, 2], [3, 4]]), "{file: x.npy, layout: col32}", "", np.float32([[1, 2], [3, 4]])),
    ],
)
def test_conversion_and_placement(conform, array, tensor, rest, expected):
    np.save(conform.folder / "x.npy", array)
    loaded = as_loaded(conform, tensor, rest)
    assert (loaded.dtype, loaded.shape, loaded.tobytes()) == (
        expected.dtype,
        expected.shape,
        expected.tobytes(),
    )


GOOD = saved(np.ones((2, 3), np.float32))
HUGE = "{'descr': '<f4', 'fortran_order': False, 'shape': (%s)}"


@pytest.mark.parametrize(
    ("content", "keys", "words"),
    [
        (None, "", "x.npy: cannot read it: No such file"),
        (b"", "", "it is empty"),
        (b"1, 2, 3\n", "", "not a .npy file"),
        (b"PK\x03\x04....", "", ".npz archive"),
        (GOOD[:3], "", "truncated"),
        (GOOD[:40], "", "truncated: its header takes 118 bytes"),
        (GOOD[:-1], "", "truncated: the data of float32 [2, 3] takes 24 bytes, and 23 are left"),
        (GOOD + b"\0", "", "1 more byte(s)"),
        (GOOD.replace(b"NUMPY\x01", b"NUMPY\x04"), "", "version is 4.0"),
        (GOOD.replace(b"False", b"Maybe"), "", "expected True or False"),
        (GOOD.replace(b"(2, 3)", b"(-2,3)"), "", "expected an extent"),
        (with_header("{'descr': '<f4'}"), "", "lacks the key 'fortran_order'"),
        (with_header(HUGE % "4000000000, 4000000000"), "", "too large"),
        (with_header(HUGE % "1000000000000,"), "", "truncated"),
        (saved(np.ones(2, complex)), "", "dtype '<c16'"),
        (saved(np.array([None])), "", "dtype '|O'"),
        (saved(np.ones(2, "f4,i4")), "", "records"),
        (saved(np.ones((1,) * 9, np.float32)), "", "rank 9"),
        (saved(np.uint16([1])), "", "give one here or on the case for the file's uint16"),
        (saved(np.zeros(2, "V1")), "dtype: f8e4m3", "save a narrower one as safetensors"),
        (saved(np.uint8([1, 2])), "dtype: u4, shape: [2]", "is [4] with two elements to a byte, not [2]"),
        (saved(np.uint64([2**63 + 1])), "dtype: s64", "does not fit s64"),
        (saved([2**53 + 1]), "dtype: s32", "is 9007199254740993, which does not fit s32"),
        (saved([[1, 300]]), "dtype: u8", "element [0, 1] is 300, which does not fit u8"),
        (saved([0.5]), "dtype: s32", "does not fit s32"),
        (saved([np.nan]), "dtype: s8", "does not fit s8"),
        (saved([1e6]), "dtype: f16", "does not fit f16"),
        (GOOD, "shape: [3, 2]", "its shape is [2, 3], not [3, 2]"),
        (GOOD, "fill: normal", "'fill' and 'file' cannot go together"),
        (saved(np.float32([1, 2])), "strides: [0]", "shares its address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_file(conform, content, keys, words):
    if content is not None:
        (conform.folder / "x.npy").write_bytes(content)
    outcome = conform("check", conform.cases(copy_case(f"{{file: x.npy, {keys}}}")))
    assert outcome.status == 2
    assert "cases.yaml:3:" in outcome.err
    assert words in outcome.err


@pytest.mark.parametrize(("error", "status"), [(0, 0), (0.05, 1)])
def test_known_answers_beside_the_case_file(conform, error, status):
    cases = conform.cases(
        """
        - name: a
          op: matmul
          dtype: [f16, bf16, f32]
          inputs: {a: {file: data/a.npy}, b: {file: data/b.npy, layout: col}}
          expect: {outputs: [{file: data/c.npy}]}
        """,
        "suite/cases.yaml",
    )
    a, b = np.random.default_rng(0).integers(-8, 8, (2, 5, 5)) / 16
    (cases.parent / "data").mkdir()
    for name, array in {"a": a, "b": b, "c": a @ b + error}.items():
        np.save(cases.parent / "data" / name, array)
    assert conform("check", "suite").status == status
    assert conform.run("suite", "--backend", "sim").status == 2 * status


def test_a_file_is_opened_once(conform):
    np.save(conform.folder / "x.npy", np.ones(4))
    libc = ctypes.CDLL(None)
    events = libc.inotify_init1(os.O_NONBLOCK)
    opened, closed, event_bytes = 0x20, 0x10, 16
    assert libc.inotify_add_watch(events, bytes(conform.folder / "x.npy"), opened | closed) >= 0
    rest = "dtype: [f16, f32], matrix: {o: [0, 1, 2]}, expect: {outputs: [{file: ./x.npy}]}"
    assert (
        conform.run(conform.cases(copy_case("{file: x.npy, offset: $o}", rest)), "--backend", "sim").status
        == 0
    )
    assert len(os.read(events, 4096)) == 2 * event_bytes
    os.close(events)
