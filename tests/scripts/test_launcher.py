"""scripts/conform, on a small stand-in project and a PATH whose package tools only record their calls."""

import pytest
from stand_in import Machine, write_program


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_passes_on_the_folder_arguments_and_status(machine):
    first = machine.conform("run", "two words")
    assert (first.returncode, first.stdout) == (7, f"<{machine.folder}><run><two words>")
    assert "building" in first.stderr
    assert machine.conform().stderr == ""
    assert machine.calls() == []


def test_a_long_build_shows_its_progress(machine):
    (machine.checkout / "slow").touch()
    done = machine.conform()
    assert "building: 100% after" in done.stderr
    assert "building" not in done.stdout


def test_installs_only_what_is_missing_after_an_update(machine):
    machine.lack("libhwy-dev")
    done = machine.conform()
    assert "installing with apt-get: libhwy-dev" in done.stderr
    assert "noise" not in done.stdout
    assert machine.calls() == ["apt-get update", "apt-get install --yes --no-install-recommends libhwy-dev"]


def test_uses_sudo_when_not_root(machine):
    machine.lack("libhwy-dev")
    write_program(machine.tools / "id", "echo 1000")
    assert machine.conform().returncode == 7
    assert machine.calls()[::2] == ["sudo", "sudo"]

    machine.lack("libhwy-dev")
    (machine.tools / "sudo").unlink()
    done = machine.conform()
    assert done.returncode == 4
    assert "As root, run: apt-get install libhwy-dev" in done.stderr
    assert "environment.yml" in done.stderr


@pytest.mark.parametrize(
    ("script", "package"), [("conform", "ccache"), ("conform", "libhwy-dev"), ("test", "cmark-gfm")]
)
def test_needs_no_root_where_the_build_has_all_it_needs(machine, script, package):
    machine.lack(package, is_needed=False)
    write_program(machine.tools / "id", "echo 1000")
    write_program(machine.tools / "sudo", f'[[ $1 == -n ]] || echo "a password" >>"{machine.record}"; exit 1')
    assert machine.script(script).returncode == 7
    assert machine.calls() == []


def test_takes_cmake_options_and_remembers_them(machine):
    assert machine.conform("-DFIRST=a b", "-D", "SECOND=2").returncode == 0
    assert machine.conform("-DSECOND=3", "run", "-Dx").stdout.endswith("><run><-Dx>")
    assert machine.conform().returncode == 7
    assert (machine.cached("FIRST"), machine.cached("SECOND")) == ("a b", "3")


def test_builds_gpu_backends_once_a_gpu_is_there(machine):
    machine.conform()
    assert (machine.cached("CONFORM_GPUS"), machine.cached("CONFORM_GPUS_SEEN")) == ("PRESENT", "")
    write_program(machine.tools / "nvidia-smi", "echo 9.0")
    machine.conform()
    assert machine.cached("CONFORM_GPUS_SEEN") == "sm_90"


def test_names_the_packages_where_there_is_no_apt(machine):
    (machine.tools / "apt-get").unlink()
    machine.lack("libhwy-dev")
    done = machine.conform()
    assert done.returncode == 4
    assert "no apt" in done.stderr
    assert "libfmt-dev" in done.stderr


def test_a_first_run_builds_only_what_it_needs(machine):
    plugin = machine.checkout / "build/lib/conform/audit.so"
    assert machine.conform("run", "cases").returncode == 7
    assert not plugin.exists()
    assert machine.conform("run", "--backend=onednn").returncode == 7
    assert plugin.exists()


def test_never_runs_an_old_program_after_a_failed_build(machine):
    assert machine.conform().returncode == 7
    (machine.checkout / "broken").touch()
    (machine.checkout / "CMakeLists.txt").touch()
    done = machine.conform()
    assert (done.returncode, done.stdout) == (4, "")
    assert "the project is broken" in done.stderr
    assert "CONFORM_CUDA:STRING=AUTO" in (machine.checkout / "build/CMakeCache.txt").read_text()


def test_goes_on_without_a_broken_gpu_toolchain(machine):
    (machine.checkout / "broken_cuda").touch()
    done = machine.conform()
    assert done.returncode == 7
    assert "built without cuda and hip" in done.stderr
    assert machine.conform("-DCONFORM_CUDA=ON", "run").returncode == 4


def test_survives_moving_the_checkout(machine):
    machine.conform()
    machine.checkout = machine.checkout.rename(machine.folder / "moved")
    assert machine.conform().returncode == 7
