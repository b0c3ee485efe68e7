"""--shard, and conform report."""

import json

import pytest
from interpreters import SYSTEM
from scripted import BACKEND, CASES, Scripted, timeless


@pytest.fixture
def suite(conform):
    return Scripted(conform)


def read(conform, name):
    return json.loads((conform.folder / name).read_text())


def sim(conform, name, *arguments, cases="cases.yaml"):
    outcome = conform("run", cases, "--backend", "sim", "--json", name, *arguments)
    assert outcome.status == 0, outcome.out + outcome.err
    return name


def edit(conform, name, **changes):
    conform.write(name, json.dumps({**read(conform, name), **changes}))


def run_shards(suite, count, *arguments):
    exits = []
    for index in range(1, count + 1):
        exits.append(suite.run("--shard", f"{index}/{count}", *arguments).status)
        (suite.folder / "results.json").rename(suite.folder / f"{index}.json")
    return exits


def test_three_shards_merged_equal_one_run(suite, conform):
    suite.behave({"alpha@n=2": "wrong", "beta@n=1": "wrong", "beta@n=2": "unsupported", "beta@n=3": "wrong"})
    conform.write("baseline.yaml", "failures: [{cases: [alpha@n=2, alpha@n=3, beta@n=3, gone]}]")
    arguments = ("--backend", "sim", "--seed", 5, "--baseline", "baseline.yaml")
    whole = suite.run(*arguments)
    run_shards(suite, 3, *arguments)
    merged = conform("report", "3.json", "1.json", "2.json", "--json", "merged.json")
    assert merged.status == whole.status == 1
    assert {result["status"] for result in whole.results} == {"pass", "fail", "xfail", "xpass", "unsupported"}
    assert timeless(read(conform, "merged.json")) == timeless(whole.report)
    assert read(conform, "merged.json")["command"] == whole.report["command"]


@pytest.mark.usefixtures("suite")
def test_backends_merge_however_each_was_divided(conform):
    whole = conform.run("cases.yaml", "--backend", "sim64", "--backend", "sim")
    conform("run", "cases.yaml", "--backend", "sim64", "--json", "wide.json")
    parts = [sim(conform, f"{index}.json", "--shard", f"{index}/2") for index in (1, 2)]
    assert conform("report", "wide.json", *parts, "--json", "merged.json").status == 0
    assert timeless(read(conform, "merged.json")) == timeless(whole.report)


def test_shards_are_balanced_by_cost_and_not_by_count(conform):
    small = ", ".join(map(str, range(1, 10)))
    conform.cases(f"""
        - name: add
          op: add
          dtype: f32
          matrix: {{n: [{small}, 50000, 50001]}}
          inputs: {{a: {{shape: [$n]}}, b: {{shape: [$n]}}}}
    """)
    parts = [read(conform, sim(conform, "part.json", "--shard", f"{index}/3")) for index in (1, 2, 3)]
    assert sorted(len(part["results"]) for part in parts) == [1, 1, 9]


def test_only_the_merged_run_must_have_compared_an_output(suite, conform):
    suite.behave({f"{name}@n={n}": "unsupported" for name in ("alpha", "beta") for n in (1, 2, 3)})
    assert run_shards(suite, 2) == [0, 0]
    merged = conform("report", "1.json", "2.json")
    assert merged.status == 1
    assert "No output was compared" in merged.out


@pytest.mark.parametrize("arguments", [["--shard=1/1", "--json=1.json"], ["--shard=1/2", "--junit=1.xml"]])
def test_a_shard_that_no_merge_follows_must_have_compared_an_output(suite, conform, arguments):
    command = ["run", "cases.yaml", "--backend", BACKEND, "--jobs=1", *arguments]
    assert conform(*command, env=SYSTEM).status == 0
    suite.behave({f"{name}@n={n}": "unsupported" for name in ("alpha", "beta") for n in (1, 2, 3)})
    outcome = conform(*command, env=SYSTEM)
    assert outcome.status == 1
    assert "No output was compared" in outcome.out


@pytest.mark.usefixtures("suite")
def test_a_shard_may_be_empty(conform):
    parts = [sim(conform, f"{index}.json", "--filter", "beta@n=1", f"--shard={index}/2") for index in (1, 2)]
    assert read(conform, "2.json")["results"] == []
    assert conform("report", *parts).status == 0


@pytest.mark.usefixtures("suite")
def test_the_suite_is_the_same_wherever_it_lies_and_however_it_is_spelt(conform):
    conform.cases(CASES.replace("f32", "float32\n      about: Words."), "elsewhere/more.yml")
    sim(conform, "1.json", "--shard=1/2")
    sim(conform, "2.json", "--shard=2/2", "--timeout=500", cases="elsewhere")
    assert conform("report", "1.json", "2.json").status == 0


def assert_refused(conform, files, complaint):
    outcome = conform("report", *files, "--json", "merged.json")
    assert outcome.status == 2
    assert complaint in outcome.err
    assert not (conform.folder / "merged.json").exists()


@pytest.mark.usefixtures("suite")
@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--shard=1/2"], "shard 1/2 on sim is repeated"),
        (["--shard=2/3"], "into 3 shards, not 2"),
        ([], "into 1 shard, not 2"),
        (["--shard=2/2", "--seed=1"], "the seed is 1, not 0"),
        (["--shard=2/2", "--tolerance=torch"], "the tolerance is torch, not budget"),
        (["--shard=2/2", "--single-call"], "--single-call is on, not off"),
        (["--shard=2/2", "--exclude=beta@n=1"], "the suite's hash"),
        (["--shard=2/2", "--baseline=empty.yaml"], "their baselines differ"),
    ],
)
def test_shards_of_other_runs_are_refused(conform, arguments, complaint):
    conform.write("empty.yaml", "version: 1")
    assert_refused(
        conform, [sim(conform, "a.json", "--shard=1/2"), sim(conform, "b.json", *arguments)], complaint
    )


@pytest.mark.usefixtures("suite")
@pytest.mark.parametrize(
    "change",
    [
        ("[2, $n]}}", "[2, $n], fill: exact}}"),
        ("[1, $n]}}", "[1]}}"),
        ("op: add", "op: add\n      stream: s"),
    ],
)
def test_a_changed_case_makes_another_suite(conform, change):
    sim(conform, "1.json", "--shard=1/2")
    conform.cases(CASES.replace(*change))
    assert_refused(conform, ["1.json", sim(conform, "2.json", "--shard=2/2")], "the suite's hash")


@pytest.mark.usefixtures("suite")
def test_a_changed_tolerance_file_is_another_tolerance(conform):
    for index in (1, 2):
        conform.write("own.yaml", f"f32: {{ulps: {index}}}")
        sim(conform, f"{index}.json", f"--shard={index}/2", "--tolerance=own.yaml")
    assert "f32: {ulps: 2," in read(conform, "2.json")["tolerances"]
    assert_refused(conform, ["1.json", "2.json"], "the tolerances in own.yaml differ")


@pytest.mark.usefixtures("suite")
def test_missing_unfinished_and_damaged_shards_are_refused(conform):
    parts = [sim(conform, f"{index}.json", f"--shard={index}/3") for index in (1, 2, 3)]
    assert_refused(conform, ["2.json"], "2 of the 3 shards on sim are missing: 1, 3")
    good = read(conform, "2.json")
    edit(conform, "2.json", results=good["results"][1:])
    assert_refused(conform, parts, "2.json: shard 2/3 is unfinished")
    edit(conform, "2.json", results=good["results"], interrupted=True)
    assert_refused(conform, parts, "2.json: shard 2/3 is unfinished")
    edit(conform, "2.json", interrupted=False, backends=[{**good["backends"][0], "version": "other"}])
    assert_refused(conform, parts, "the backend sim is sim other, not")
    conform.write("2.json", json.dumps(good)[:-30])
    assert_refused(conform, parts, "cut short")


@pytest.mark.usefixtures("suite")
def test_report_exits_as_the_run_did(conform):
    (backend,) = read(conform, sim(conform, "run.json"))["backends"]
    edit(conform, "run.json", backends=[{**backend, "unavailable": "no device"}])
    lost = conform("report", "run.json")
    assert lost.status == 3
    assert "The backend sim is unavailable: no device." in lost.out
    edit(conform, "run.json", backends=[backend], interrupted=True)
    assert conform("report", "run.json").status == 4


@pytest.mark.usefixtures("suite")
def test_results_read_the_same_however_they_were_saved(conform):
    report = read(conform, sim(conform, "run.json"))
    text = json.dumps(report, indent=2, sort_keys=True).replace("\n", "\r\n")
    (conform.folder / "saved.json").write_bytes(text.encode("utf-16"))
    assert conform("report", "saved.json", "--json", "again.json").status == 0
    assert read(conform, "again.json") == report


@pytest.mark.parametrize("text", ["0/2", "3/2", "1", "1/", "a/b", "-1/2", "1/2/3", "1/99999999999999999999"])
def test_a_bad_shard_is_refused(conform, text):
    outcome = conform("run", f"--shard={text}")
    assert outcome.status == 2
    assert "with I from 1 to N" in outcome.err
