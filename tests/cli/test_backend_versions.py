"""Results from different versions of a backend's code make no run, by merging or by resuming."""

import json
import shutil
import subprocess

import pytest
from interpreters import SYSTEM
from scripted import CASES, SOURCE, Scripted

FILES = {
    "machine/kernel.py": "import near\nfrom package import far\n\n"
    "def add(a, b):\n    import later\n    return a + b\n",
    "machine/near.py": "",
    "machine/later.py": "",
    "machine/elsewhere/package/__init__.py": "",
    "machine/elsewhere/package/far.py": "",
}


def shard(conform, index, folder, backend):
    command = [conform.program, "run", "../cases.yaml", "--backend", backend, "--jobs=1"]
    command += [f"--shard={index}/2", f"--json=../{index}.json"]
    folder = conform.folder / folder
    env = SYSTEM | {"ASAN_OPTIONS": "detect_leaks=0"}
    env |= dict.fromkeys(("PYTHONPATH", "LD_LIBRARY_PATH"), str(folder / "elsewhere"))
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def assert_each_change_is_refused(conform, backend, names):
    conform.cases(CASES)
    other = shutil.copytree(conform.folder / "machine", conform.folder / "another machine")
    shard(conform, 1, "machine", backend)
    shard(conform, 2, other, backend)
    assert conform("report", "1.json", "2.json").status == 0
    for name in names:
        original = (other / name).read_bytes()
        (other / name).write_bytes(original + b"\n")
        shard(conform, 2, other, backend)
        merged = conform("report", "1.json", "2.json")
        assert merged.status == 2
        assert f"different versions of {name.removeprefix('elsewhere/')}," in merged.err
        (other / name).write_bytes(original)
    assert conform("report", "1.json", "2.json", "--allow-different-builds").status == 0


def test_shards_must_agree_on_a_python_backends_modules(conform):
    for name, text in FILES.items():
        conform.write(name, text)
    changed = ["kernel.py", "near.py", "later.py", "elsewhere/package/far.py"]
    assert_each_change_is_refused(conform, "python:kernel.py", changed)
    # NumPy is not among them. The first release wrote none.
    report = json.loads((conform.folder / "1.json").read_text())
    assert len(report["backends"][0].pop("files")) == len(FILES)
    conform.write("1.json", json.dumps(report))
    assert conform("report", "1.json", "2.json").status == 0


@pytest.mark.parametrize("load", ["np.ctypeslib.load_library('libk', 'elsewhere')", "ctypes.CDLL('libk.so')"])
def test_shards_must_agree_on_a_library_that_python_loads(conform, load):
    conform.write("machine/kernel.py", f"import ctypes, numpy as np\n{load}\ndef add(a, b): return a + b")
    source = conform.write("machine/elsewhere/k.c", "")
    subprocess.run(["cc", "-shared", source, "-o", source.with_name("libk.so")], check=True)
    assert_each_change_is_refused(conform, "python:kernel.py", ["elsewhere/libk.so"])


def test_shards_must_agree_on_a_plugin_and_the_library_that_it_links(conform):
    folder = conform.write("machine/empty.c", "").parent
    shutil.copy(conform.build / "lib/conform/backends/sim.so", folder / "libkernels.so")
    link = ["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-lkernels"]
    subprocess.run(["cc", "-shared", "empty.c", *link, "-o", "plugin.so"], cwd=folder, check=True)
    assert_each_change_is_refused(conform, "./plugin.so", ["plugin.so", "libkernels.so"])


@pytest.mark.parametrize("name", ["near.py", "later.py"])
def test_resume_notices_a_change_in_a_module(conform, name):
    suite = Scripted(conform)
    source = SOURCE.replace("import json,", "import near, json,")
    conform.write("backend.py", source.replace("case = ", "import later; case = "))
    for module in ("near.py", "later.py"):
        conform.write(module, "")
    suite.behave({"beta@n=2": "hang"})
    process = suite.start_until_it_hangs()
    process.kill()
    process.wait()
    suite.behave({})
    conform.write(name, "scale = 2")
    refused = suite.run("--resume")
    assert (refused.status, f"a backend's file has changed: {name}" in refused.err) == (2, True)
    conform.write(name, "")
    assert suite.run("--resume").status == 0
    assert suite.calls() == {"beta@n=2", "beta@n=3"}


def test_a_module_that_changes_during_a_run_matches_neither_version(conform):
    suite = Scripted(conform)
    conform.write("near.py", "")
    source = SOURCE.replace("import json,", "import near, json,")
    edit = "open('near.py', 'w').write('scale = 2'); os._exit(1)"
    conform.write("backend.py", source.replace("os._exit(1)", edit))
    suite.behave({"alpha@n=1": "crash"})
    assert len(set(suite.run().report["backends"][0]["files"]["near.py"].split("+"))) == 2
