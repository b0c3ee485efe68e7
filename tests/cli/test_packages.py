"""What CPack makes. scripts/check-packages also installs it."""

import re
import shutil
import subprocess

import ci_samples as samples
import pytest

SMOKE = ["--tier", "smoke", "--filter", "pixel_shuffle/*"]


def call(conform, *command):
    done = subprocess.run(command, cwd=conform.folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pack(conform, generator, pattern):
    call(conform, "cpack", "--config", conform.build / "CPackConfig.cmake", "-G", generator)
    (package,) = conform.folder.glob(pattern)
    shutil.rmtree(conform.folder / "_CPack_Packages")
    return package


def assert_stands_alone(conform, prefix):
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]
    assert "Apache License" in (prefix / "share/doc/conform/LICENSE").read_text()
    conform.program = prefix / "bin/conform"
    numpy = f"python:{prefix}/share/doc/conform/examples/numpy_backend.py"
    outcome = conform.run(*SMOKE, "--backend=sim", "--backend", numpy, env=samples.environment())
    assert outcome.status == 0, outcome.out + outcome.err
    assert outcome.results[0]["source"].startswith(str(prefix))
    outcome = conform.run(*SMOKE, "--backend=torch", env=samples.environment())
    assert outcome.report or "has no PyTorch" in outcome.err, outcome.err


def test_archive_carries_its_libraries(conform):
    archive = pack(conform, "TGZ", "conform-*.tar.gz")
    call(conform, "tar", "xf", archive)
    prefix = (conform.folder / archive.name.removesuffix(".tar.gz")).rename(conform.folder / "a folder")
    assert_stands_alone(conform, prefix)

    private = prefix / "lib/conform"
    carried = set()
    for file in [
        conform.program,
        *(private / name for name in ("conform-worker", "audit.so", "backends/sim.so")),
    ]:
        for name, path in re.findall(r"(\S+) => (.*)", call(conform, "ldd", file)):
            if not re.match(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so", name):
                assert path.startswith(str(prefix)), (file, name)
                carried.add(name.split(".so")[0])
    assert "libfmt" in carried


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="a .deb takes Debian's tools")
def test_deb_depends_on_its_libraries_and_no_vendor_s(conform):
    deb = pack(conform, "DEB", "conform_*.deb")
    depends = call(conform, "dpkg-deb", "--field", deb, "Depends")
    for library in ("libc6", "libstdc++", "libfmt", "libyaml-cpp", "libboost-context"):
        assert library in depends
    assert not re.search("cuda|cublas|nvidia|hip|hsa|rocm|dnnl", depends)
    call(conform, "dpkg-deb", "--extract", deb, "root")
    assert_stands_alone(conform, conform.folder / "root/usr")
