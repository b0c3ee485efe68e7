"""`export` and `files:DIR`, with a simulator in NumPy that knows only the manifest."""

import json
import re
import shutil

import numpy as np
import pytest

CASES = """
- name: product
  op: matmul
  dtype: f32
  inputs: {a: {shape: [3, 5]}, b: {shape: [5, 4], strides: [1, 7], offset: 3}}
- name: mismatched
  op: matmul
  dtype: f32
  inputs: {a: {shape: [3, 5]}, b: {shape: [6, 4]}}
  expect: {error: true}
- name: tiled
  op: int8_gemm
  dtype: s8
  inputs: {a: {shape: [3, 40], layout: col32, ld: 128}, b: {shape: [5, 40]}}
  attrs: {out_layout: col32}
- name: graph
  dtype: [f16, bf16]
  inputs: {x: {shape: [4, 2], fill: bits}}
  graph:
    - {name: s, op: split, inputs: [x], outputs: [p, q], attrs: {size: 2}}
    - {name: c, op: cat, inputs: [q, p], outputs: [y]}
  outputs: [y]
  expect: {plan: {eliminated: [s]}}
- {name: pieces, op: split, dtype: s32, inputs: {x: {shape: [3]}}, attrs: {sizes: [3, 0]}}
- {name: other, op: softmax, dtype: f32, inputs: {x: {shape: [3]}}}
"""


def col32_offsets(shape, ld):
    row, column = np.indices(shape)
    return column // 32 * ld + 32 * row + column % 32


def compute(op, inputs, attrs):
    if op == "matmul":
        return [inputs["a"] @ inputs["b"]]
    if op == "int8_gemm":
        assert inputs["bias"] is None
        return [inputs["a"].astype(np.int32) @ inputs["b"].T]
    if op == "split":
        return np.split(inputs["x"], np.cumsum(attrs["sizes"])[:-1] if attrs["sizes"] else [attrs["size"]])
    if op == "cat":
        return [np.concatenate(inputs["xs"])]
    raise NotImplementedError(f"no {op} here")


class Export:
    def __init__(self, conform, *options, name="out", cases=CASES):
        self.conform = conform
        self.folder = conform.folder / name
        self.outcome = conform("export", conform.cases(cases), "--output", name, *options)
        assert self.outcome.status == 0, self.outcome.err
        self.cases = {
            case["id"]: case for case in json.loads((self.folder / "manifest.json").read_text())["cases"]
        }

    def output(self, case, index=0):
        return self.folder / self.cases[case]["outputs"][index]["file"]

    def answer(self, case, word):
        return self.folder / self.cases[case]["answers"][word]

    def load(self, tensor):
        if tensor["buffer"]:
            return np.load(self.folder / tensor["buffer"])[col32_offsets(tensor["shape"], tensor["ld"])]
        return np.load(self.folder / tensor["file"])

    def solve(self, case):
        values = {None: None} | {tensor["name"]: self.load(tensor) for tensor in case["inputs"]}
        for node in case["nodes"]:
            inputs = {
                name: [values[one] for one in value] if isinstance(value, list) else values[value]
                for name, value in node["inputs"].items()
            }
            values.update(zip(node["outputs"], compute(node["op"], inputs, node["attrs"]), strict=True))
        for output in case["outputs"]:
            array = values[output["name"]]
            if buffer := output["buffer"]:
                logical, array = array, np.zeros(buffer["length"], array.dtype)
                array[col32_offsets(logical.shape, buffer["ld"])] = logical
            np.save(self.folder / output["file"], array)

    def simulate(self):
        for name, case in self.cases.items():
            try:
                self.solve(case)
            except ValueError as error:
                self.answer(name, "invalid").write_text(str(error))
            except NotImplementedError as error:
                self.answer(name, "unsupported").write_text(f"{error}\n")
        return self

    def judge(self, *options):
        return self.conform.run("cases.yaml", "--backend", f"files:{self.folder}", *options)


def test_right_answers_pass_wherever_the_folder_goes(conform):
    export = Export(conform, "--seed", 5).simulate()
    export.folder = export.folder.rename(conform.folder / "moved, with=comma")
    outcome = export.judge("--seed", 5, "--backend", "sim", "--jobs", 2)
    assert outcome.status == 0, outcome.out
    results = {result["case"]: result for result in outcome.results if result["backend"] != "sim"}
    assert [result["status"] for result in results.values()] == ["pass"] * 6 + ["unsupported"]
    assert results["other"]["message"] == "no softmax here"
    assert "not checked" in results["graph@dtype=f16"]["plan"]["not_checked"]
    assert "guards" not in results["product"]["checks"]


def test_manifest_gives_the_problem_and_not_the_answer(conform):
    export = Export(conform)
    b = export.cases["product"]["inputs"][1]
    assert (b["dtype"], b["shape"], b["strides"], b["offset"]) == ("f32", [5, 4], [1, 7], 3)
    assert export.cases["product"]["nodes"][0]["attrs"] == {"broadcast": "numpy", "transpose_b": False}
    a = export.cases["tiled"]["inputs"][0]
    assert np.array_equal(export.load(a), np.load(export.folder / a["file"]))
    valid, invalid = (
        re.sub(r"[0-9a-f]{12}|\d", "", json.dumps(export.cases[name]["outputs"]))
        for name in ("product", "mismatched")
    )
    assert invalid.replace("mismatched", "product") == valid
    assert all(path.name.startswith("input-") for path in export.folder.glob("*/*"))


def test_forms_of_output(conform):
    export = Export(conform).simulate()
    np.save(export.output("product"), np.load(export.output("product")).astype(">f4", order="F"))
    np.save(export.output("graph@dtype=bf16"), np.load(export.output("graph@dtype=bf16")).view(np.uint16))
    assert export.judge().status == 0


def changed(case, change):
    return case, lambda export: np.save(export.output(case), change(np.load(export.output(case))))


def answered(case, word):
    def answer(export):
        export.output(case).unlink()
        export.answer(case, word).write_text("my reason")

    return case, answer


def accept_invalid(export):
    export.answer("mismatched", "invalid").unlink()
    shutil.copy(export.output("product"), export.output("mismatched"))


def add_a_piece(export):
    piece = export.output("pieces", 1)
    shutil.copy(piece, piece.with_name(piece.name.replace("output-1", "output-2")))


@pytest.mark.parametrize(
    ("case", "corrupt", "kind", "words"),
    [
        (*changed("product", lambda c: c * np.float32(1.001)), "mismatch", "wrong"),
        (*changed("product", lambda c: c.T), "shape", "float32 [4, 3], but should be f32 [3, 4]"),
        (*changed("product", lambda c: c.astype(float)), "shape", "float64"),
        (*changed("tiled", lambda c: c.reshape(3, 32)[:, :5]), "shape", "as a buffer [96]"),
        (*changed("tiled", lambda c: np.roll(c, 1)), "mismatch", "wrong"),
        (*answered("product", "invalid"), "rejected_valid", "my reason"),
        (*answered("product", "failed"), "error", "my reason"),
        ("product", lambda export: export.output("product").unlink(), "error", "is missing"),
        ("pieces", lambda export: export.output("pieces", 1).unlink(), "error", "is missing"),
        ("pieces", add_a_piece, "shape", "has only 2 outputs"),
        ("product", lambda export: export.output("product").write_bytes(b"\x93NUMPY"), "error", "truncated"),
        ("product", lambda export: export.answer("product", "unsupported").touch(), "error", "contradict"),
        ("mismatched", lambda export: export.answer("mismatched", "invalid").unlink(), "error", "is missing"),
        ("mismatched", accept_invalid, "accepted_invalid", "K is 5"),
    ],
)
def test_wrong_answer(conform, case, corrupt, kind, words):
    export = Export(conform).simulate()
    corrupt(export)
    outcome = export.judge()
    assert outcome.status == 1
    assert [(r["case"], r["kind"]) for r in outcome.results if r["status"] == "fail"] == [(case, kind)]
    assert words in outcome.result(case)["message"]


@pytest.mark.parametrize(
    ("options", "old", "new", "words"),
    [
        (["--seed", 1], "", "", "made with --seed 0, and this run has --seed 1"),
        ([], "offset: 3", "offset: 4", "product has changed"),
        ([], "offset: 3", "offset: 3, fill: uniform", "product has changed"),
        ([], "sizes: [3, 0]", "sizes: [0, 3]", "pieces has changed"),
        ([], "[q, p]", "[p, q]", "graph@dtype=f16 has changed"),
        ([], "name: other", "name: new", "lacks the case new"),
    ],
)
def test_another_export_is_refused(conform, options, old, new, words):
    export = Export(conform).simulate()
    conform.cases(CASES.replace(old, new))
    outcome = export.judge(*options)
    assert (outcome.status, outcome.report) == (2, None)
    assert words in outcome.err


def test_exporting_again_keeps_every_file_and_refuses_stale_answers(conform):
    first = Export(conform).simulate()
    notes = first.output("product").with_name("notes.txt")
    notes.write_text("mine")
    assert Export(conform).judge().status == 0

    second = Export(conform, "--seed", 1)
    assert "7 differ from the earlier export" in second.outcome.out
    for result in second.judge("--seed", 1).results:
        assert result["status"] == "fail"
        assert "made from a different export" in result["message"]
    assert second.simulate().judge("--seed", 1).status == 0
    assert first.output("product").exists()
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("name", ["out", "out/manifest.json", "out/notes.txt"])
def test_export_leaves_other_folders_alone(conform, name):
    mine = conform.write(name, '{"mine": true}')
    assert conform("export", conform.cases(CASES), "--output", "out").status == 2
    assert mine.read_text() == '{"mine": true}'
    assert [path for path in conform.folder.glob("out/*") if path != mine] == []


def test_export_cut_short_is_refused(conform):
    export = Export(conform).simulate()
    blocked = export.folder / export.cases["tiled"]["inputs"][0]["file"]
    blocked.unlink()
    blocked.mkdir()
    assert conform("export", "cases.yaml", "--output", "out", "--seed", 1).status == 4
    assert "did not finish" in export.judge().err


def test_no_export(conform):
    assert conform.run(conform.cases(CASES), "--backend", "files:nowhere").status == 3
    assert conform.run("cases.yaml", "--backend", "files:").status == 2


def test_any_id_gets_a_plain_folder_of_its_own(conform):
    names = [
        "../up",
        "/a/b",
        "a-b",
        "a/b",
        "A/B",
        "..",
        "-rf",
        "x" * 400,
        "x" * 401,
        'ü "q"\\',
        "manifest.json",
    ]
    entry = "- {name: %s, op: cat, dtype: u8, inputs: {../x: {shape: [2]}}}\n"
    export = Export(conform, cases="".join(entry % json.dumps(name) for name in names)).simulate()
    assert list(export.cases) == names
    folders = {case["folder"].lower() for case in export.cases.values()}
    assert len(folders) == len(names)
    assert all(re.fullmatch(r"\w[\w-]{11,99}", folder, re.ASCII) for folder in folders)
    assert export.judge().status == 0


def test_selection(conform):
    export = Export(conform, "--filter", "graph*", "--exclude", "*bf16").simulate()
    assert list(export.cases) == ["graph@dtype=f16"]
    assert export.judge("--filter", "graph@dtype=f16").status == 0
