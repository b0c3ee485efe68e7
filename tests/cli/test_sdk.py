"""Plugins built outside the tree, against an install that has been moved."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

ANY_CASE = "- {name: a, op: softmax, dtype: f32, inputs: {x: {shape: [4]}}}"
MINIMAL = """
#include <conform/backend.h>
int helper(void);
#ifdef VERSION
uint32_t conform_abi_version(void) { return VERSION; }
#endif
#ifdef OPEN
ConformStatus conform_open(const ConformSetup* setup, ConformBackend* backend) { return OPEN; }
#endif
"""


def call(conform, *command, **env):
    done = subprocess.run(
        list(map(str, command)),
        cwd=conform.folder,
        env=os.environ | env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def prefix(conform):
    call(conform, "cmake", "--install", conform.build, "--prefix", "first", "--component", "sdk")
    shutil.copytree(conform.root / "examples/c_plugin", conform.folder / "source")
    return (conform.folder / "first").rename(conform.folder / "moved tree")


def build_with_cmake(conform, prefix):
    call(conform, "cmake", "-S", "source", "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
    call(conform, "cmake", "--build", ".")


def build_with_pkg_config(conform, prefix):
    flags = call(
        conform, "pkg-config", "--cflags", "conform", PKG_CONFIG_PATH=str(prefix / "share/pkgconfig")
    )
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-fvisibility=hidden"]
    call(
        conform,
        "cc",
        *strict,
        *shlex.split(flags),
        "-shared",
        "-fPIC",
        "source/shuffle.c",
        "-o",
        "libshuffle.so",
    )
    assert "Apache License" in (prefix / "include/conform/dlpack/LICENSE").read_text()


@pytest.mark.parametrize(
    ("build", "kernel"), [(build_with_cmake, "gather"), (build_with_pkg_config, "scatter")]
)
def test_example_passes_the_stock_suite(conform, prefix, build, kernel):
    build(conform, prefix)
    outcome = conform.run("--filter", "pixel_shuffle/*", "--backend", f"libshuffle.so,kernel={kernel}")
    assert outcome.status == 0, outcome.out
    (backend,) = outcome.report["backends"]
    assert (backend["name"], backend["options"]) == ("shuffle", {"kernel": kernel})
    passed = [result for result in outcome.results if result["status"] == "pass"]
    assert {result["note"] for result in passed if "refusal" not in result["checks"]} == {kernel}
    assert any("refusal" in result["checks"] for result in passed)

    for option, words in [("kernel=fast", "gather or scatter"), ("kernal=gather", "'kernel'")]:
        refused = conform.run(conform.cases(ANY_CASE), "--backend", f"libshuffle.so,{option}")
        assert refused.status == 2
        assert words in refused.err


def compile_only(conform, text, *flags):
    source = conform.write("plugin.c", text)
    return call(conform, "cc", "-fsyntax-only", "-Werror", "-I", conform.build / "include", *flags, source)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("name", ["dlpack/dlpack.h", "dlpack.h", "ATen/dlpack.h", "vendor/tensors.h"])
def test_a_plugin_gets_its_own_dlpack_header(conform, name, is_first):
    shipped = (conform.build / "include/conform/dlpack/dlpack.h").read_text()
    conform.write(f"own/{name}", shipped.replace("kDLComplex =", "kDLLater = 99, kDLComplex ="))
    includes = [f"#include <{name}>\n", "#include <conform/backend.h>\n"][:: 1 if is_first else -1]
    use = "int is_later(const ConformTensor* t) { DLTensor dl = t->dl; return dl.dtype.code == kDLLater; }"
    named = [f"-DCONFORM_DLPACK_HEADER=<{name}>"] if name.startswith("vendor") and not is_first else []
    compile_only(conform, "".join(includes) + use, "-Iown", *named)


def test_a_plugin_needs_no_dlpack_header_of_its_own(conform):
    conform.write("bare/string.h", "int strcmp(const char*, const char*);")
    builtin = call(conform, "cc", "-print-file-name=include").strip()
    flags = ["-ffreestanding", "-nostdinc", "-isystem", builtin, "-Ibare"]
    compile_only(conform, "#include <conform/backend.h>\nDLDataType half = {kDLFloat, 16, 1};", *flags)


def load(conform, *flags):
    source = conform.write("plugin.c", MINIMAL)
    call(
        conform, "cc", "-I", conform.build / "include", "-shared", "-fPIC", source, *flags, "-o", "plugin.so"
    )
    return lambda **env: conform.run(conform.cases(ANY_CASE), "--backend", "./plugin.so", env=env)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-DVERSION=99", "-DOPEN=0"], r"built for ABI version 99, and this conform has ABI version \d"),
        (["-DVERSION=0", "-DOPEN=0"], "built for ABI version 0"),
        (["-DOPEN=0"], "does not export the symbol conform_abi_version"),
        (["-DVERSION=1"], "does not export the symbol conform_open"),
        (["-DVERSION=1", "-DOPEN=helper()"], "undefined symbol: helper"),
        (["-DVERSION=1", "-DOPEN=0"], "set neither run_op nor run_graph"),
    ],
)
def test_plugin_that_cannot_be_used(conform, flags, words):
    outcome = load(conform, *flags)()
    assert outcome.status == 3
    assert re.search(words, outcome.err)


def test_missing_dependent_library(conform):
    source = conform.write("vendor/helper.c", "int helper(void) { return 0; }")
    call(conform, "cc", "-shared", "-fPIC", source, "-o", "vendor/libhelper.so")
    run = load(conform, "-DVERSION=1", "-DOPEN=helper()", "-Lvendor", "-lhelper")
    outcome = run()
    assert outcome.status == 3
    assert "needs the library libhelper.so, which was not found" in outcome.err
    assert "set neither run_op" in run(LD_LIBRARY_PATH=str(source.parent)).err


def test_file_that_is_no_library(conform):
    outcome = conform.run(conform.cases(ANY_CASE), "--backend", conform.write("plugin.so", "text"))
    assert outcome.status == 3
    assert "cannot be loaded" in outcome.err
