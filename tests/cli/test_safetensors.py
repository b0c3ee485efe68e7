"""safetensors files as inputs, known answers, exports and their answers."""

import json
import shutil

import numpy as np
import pytest
from conftest import ROOT
from file_backends import run_file, verdicts
from interpreters import SYSTEM

# From the safetensors package. Each of its tensors holds these bytes.
LIBRARY = ROOT / "tests/data/safetensors/library.safetensors"
BYTES = bytes(range(48))
FOUR = {"dtype": "F32", "shape": [4], "data_offsets": [0, 16]}


def encoded(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def decoded(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    assert start % 8 == 0
    return json.loads(content[8:start]), content[start:]


def copy(tensor, more="", name="a"):
    return f"- {{name: {name}, op: reshape, inputs: {{x: {{{tensor}}}}}, attrs: {{shape: [-1]}}, {more}}}\n"


def export(conform, entries, *options):
    outcome = conform("export", conform.cases(entries), "--output", "out", *options)
    assert outcome.status == 0, outcome.err
    return json.loads((conform.folder / "out/manifest.json").read_text())["cases"]


def test_each_dtype_is_read_and_written_as_the_library_has_it(conform):
    header, _ = decoded(LIBRARY)
    keys = sorted(header.keys() - {"__metadata__", "layer.complex"})
    cases = export(
        conform, "".join(copy(f"file: {LIBRARY}, key: {key}", name=key) for key in keys), "--safetensors"
    )
    assert len(cases) == 15
    for case in cases:
        (tensor,) = case["inputs"]
        listed = header[case["id"]] | {"data_offsets": [0, 48]}
        assert (f"layer.{tensor['dtype']}", tensor["shape"]) == (case["id"], listed["shape"])
        assert decoded(conform.folder / "out" / tensor["file"]) == ({"tensor": listed}, BYTES)


def test_bytes_are_the_bits_of_a_narrow_dtype_and_other_types_are_converted(conform):
    np.save(conform.folder / "values.npy", np.array([-8, 7, 1, -1], np.int8))
    entries = [
        copy(f"file: {LIBRARY}, key: layer.u8, dtype: s4", name="packed"),
        copy(f"file: {LIBRARY}, key: layer.u8, dtype: f8e5m2", name="bits"),
        copy(f"file: {LIBRARY}, key: layer.f4e2m1, dtype: f32", name="widened"),
        copy("file: values.npy, dtype: s4", name="narrowed"),
    ]
    inputs = [case["inputs"][0] for case in export(conform, "".join(entries))]
    packed, bits, widened, narrowed = (conform.folder / "out" / each["file"] for each in inputs)
    assert (inputs[0]["shape"], np.load(packed).shape, np.load(packed).tobytes()) == ([3, 32], (3, 16), BYTES)
    assert decoded(bits)[1] == BYTES
    assert np.load(widened)[1, :6].tolist() == [0, 0.5, 0.5, 0.5, 1, 0.5]
    assert np.load(narrowed).tolist() == [0x78, 0xF1]


def test_a_known_answer_takes_a_key(conform):
    header = {"x": FOUR, "wrong": FOUR | {"data_offsets": [16, 32]}}
    (conform.folder / "m.safetensors").write_bytes(encoded(header, np.arange(8, dtype="f").tobytes()))
    for key, status in (("x", 0), ("wrong", 1)):
        expect = f"expect: {{outputs: [{{file: m.safetensors, key: {key}}}]}}"
        assert conform("check", conform.cases(copy("file: m.safetensors, key: x", expect))).status == status


def test_one_tensor_of_a_huge_file_is_read_alone_through_a_link(conform):
    size = 200 << 30
    header = {"huge": {"dtype": "U8", "shape": [size], "data_offsets": [0, size]}}
    with (conform.folder / "blob").open("wb") as file:
        file.write(encoded(header | {"small": FOUR | {"data_offsets": [size, size + 16]}}))
        file.seek(size, 1)  # The hole takes no room.
        file.write(np.arange(4, dtype="f").tobytes())
    (conform.folder / "m.safetensors").symlink_to("blob")
    (case,) = export(conform, copy("file: m.safetensors, key: small"))
    assert np.load(conform.folder / "out" / case["inputs"][0]["file"]).tolist() == [0, 1, 2, 3]
    assert "past the limit of" in conform("check", conform.cases(copy("file: m.safetensors, key: huge"))).err
    (conform.folder / "blob").unlink()


@pytest.mark.parametrize(
    ("content", "key", "said"),
    [
        (b"", "", "it is empty"),
        (b"\x93NUMPY\x01\x00v\x00", "", "it is not a safetensors file"),
        (b"version https://git-lfs", "", "Git LFS pointer"),
        (encoded({"x": FOUR})[:20], "", "it is truncated: its header"),
        (encoded(b'{"x": ]'), "", "not valid JSON, at byte 14"),
        (encoded(b'{"x": 1e999}'), "", "a number that is too large"),
        (encoded([]), "", "no JSON object"),
        (encoded({}), "", "it holds no tensor"),
        (encoded({"x": 1}), "", "the tensor 'x' needs `dtype`"),
        (encoded({"x": FOUR | {"shape": [-4]}}, bytes(16)), "", "needs `shape`"),
        (encoded({"x": FOUR | {"shape": [2**62, 4]}}, bytes(16)), "", "is too large"),
        (
            encoded({"x": FOUR | {"shape": [5]}}, bytes(16)),
            "",
            "takes 20 bytes, but its `data_offsets` span 16",
        ),
        (encoded({"x": FOUR | {"dtype": "F4", "shape": [33]}}, bytes(16)), "", "takes 16.5 bytes"),
        (encoded({"x": FOUR | {"data_offsets": [16, 0]}}, bytes(16)), "", "are not [begin, end]"),
        (encoded({"x": FOUR, "y": FOUR}, bytes(16)), "x", "but the tensors before it end at 16"),
        (encoded({"x": FOUR}, bytes(15)), "", "it is truncated: its tensors take 16 bytes, and 15"),
        (encoded({"x": FOUR}, bytes(17)), "", "1 more byte(s)"),
        (LIBRARY.read_bytes(), "", "it holds 16 tensors"),
        (LIBRARY.read_bytes(), "layers.bf16", "did you mean 'layer.bf16'?"),
        (LIBRARY.read_bytes(), "layer.complex", "the dtype 'C64'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_place_and_cause(conform, content, key, said):
    (conform.folder / "m.safetensors").write_bytes(content)
    outcome = conform("check", conform.cases(copy(f"file: m.safetensors, key: {key or 'null'}")))
    assert outcome.status == 2
    assert "cases.yaml:3:" in outcome.err
    assert "m.safetensors: " in outcome.err
    assert said in outcome.err


def test_a_key_needs_a_safetensors_file(conform):
    np.save(conform.folder / "x.npy", np.zeros(2))
    for tensor in ("file: x.npy, key: x", "shape: [2], dtype: f32, key: x"):
        assert "`key` names a tensor" in conform("check", conform.cases(copy(tensor))).err


@pytest.mark.parametrize("options", [[], ["--safetensors"]])
def test_answers_come_back_in_either_format(conform, options):
    cases = export(conform, copy("shape: [64], fill: bits", "dtype: [f32, f8e4m3, f4e2m1, s4]"), *options)
    out = conform.folder / "out"
    suffixes = [(out / case["inputs"][0]["file"]).suffix for case in cases]
    assert suffixes == ([".safetensors"] * 4 if options else [".npy", ".safetensors", ".safetensors", ".npy"])
    # An output's name tells nothing of its dtype.
    assert {(out / case["outputs"][0]["file"]).suffix for case in cases} == {suffixes[0]}

    def judged():
        return verdicts(conform.run("cases.yaml", "--backend", "files:out", "--explain", 0))

    answers = [
        (out / case["outputs"][0]["file"]).with_suffix(end) for case, end in zip(cases, suffixes, strict=True)
    ]
    for case, answer in zip(cases, answers, strict=True):
        shutil.copy(out / case["inputs"][0]["file"], answer)
    assert judged() == ["pass"] * 4
    for answer in answers[1:3]:
        np.save(answer.with_suffix(".npy"), np.frombuffer(decoded(answer)[1], np.uint8))
    assert judged() == ["pass", "error", "error", "pass"]
    for answer in answers[1:3]:
        answer.unlink()
    assert judged() == ["pass"] * 4
    for answer in out.glob("*/output-*"):
        content = answer.read_bytes()
        answer.write_bytes(content[:-1] + bytes([content[-1] ^ 0x10]))
    assert judged() == ["mismatch"] * 4


def test_shrink_writes_a_narrow_float_as_safetensors(conform):
    # Too many elements to spell, all of which the fault needs.
    listed = {"dtype": "F4", "shape": [2048], "data_offsets": [0, 1024]}
    (conform.folder / "m.safetensors").write_bytes(encoded({"x": listed}, bytes(range(256)) * 4))
    source = """
        from conform import Packed
        DTYPES = ["f4e2m1"]
        def reshape(x, shape):
            is_whole = x.data.tobytes() == bytes(range(256)) * 4
            return Packed(x.data.ravel() ^ is_whole, [x.data.size * 2], x.dtype)
    """
    cases = conform.cases(copy("file: m.safetensors, key: x"))
    assert verdicts(run_file(conform, source, cases)) == ["mismatch"]
    shrunk = conform("shrink", cases, "--backend", "python:backend.py", "--output", "small.yaml", env=SYSTEM)
    assert shrunk.status == 0, shrunk.err
    assert decoded(conform.folder / "small.yaml.0.safetensors")[0] == {"tensor": listed}
    assert verdicts(run_file(conform, source, "small.yaml")) == ["mismatch"]
