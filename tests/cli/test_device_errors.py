"""An error is believed only on a device that still works, and only a lost device costs a restart."""

import subprocess

import pytest
from file_backends import run_file, verdicts
from interpreters import SYSTEM, WITH_LIBRARIES, WITH_TORCH, needs_libraries, needs_torch

# Counts its starts. A sum of length 7 does what the test says.
BOARD = """
    {before}
    open("starts", "a").write(".")
    is_lost = False

    def add(a, b):
        global is_lost
        if is_lost:
            raise RuntimeError("error 77")
        if len(a) in (7, 70):
            {fault}
        return a + b
"""
# As much of PyTorch as a probe uses, with a GPU that is lost along with the board.
TORCH = """
    import sys
    from types import SimpleNamespace as Space

    def synchronize():
        if sys.modules["backend"].is_lost:
            raise RuntimeError("error 77")

    def ones(count, device):
        return Space(device=Space(type=device), cpu=lambda: Space(item=lambda: 1.0))

    Tensor, is_tensor = Space, lambda _: False
    cuda = Space(is_initialized=lambda: True, synchronize=synchronize)
    _C = Space(_get_privateuse1_backend_name=lambda: "privateuseone")
"""
HOOK = "def conform_check_device(): return not globals().get('is_lost')"
LOSE = "is_lost = True; raise RuntimeError('error 77')"


def sums(conform, lengths):
    """From length 61 on, the call is invalid."""
    entries = [
        f"- {{name: n{i}, op: add, dtype: f32, inputs: {{a: {{shape: [{n}]}}, b: {{shape: [{n % 61}]}}}},"
        f" expect: {{error: {str(n > 60).lower()}}}}}"
        for i, n in enumerate(lengths)
    ]
    return conform.cases("\n".join(entries))


def run_board(conform, before, fault, lengths):
    conform.write("torch.py", TORCH)
    outcome = run_file(conform, BOARD.format(before=before, fault=fault), sums(conform, lengths))
    return verdicts(outcome), len((conform.folder / "starts").read_text())


@pytest.mark.parametrize(
    ("before", "fault", "first"),
    [
        ("import torch", "raise RuntimeError('not yet')", []),
        (HOOK, "raise OSError", []),
        ("", "return a.no_such_member", []),
        ("", "raise RuntimeError('not yet')", [3]),
    ],
    ids=["probed", "own-check", "slip", "earlier-call-repeated"],
)
def test_an_exception_on_a_working_device_needs_no_restart(conform, before, fault, first):
    found, starts = run_board(conform, before, fault, [*first, *[7] * 38, 3])
    assert found == ["pass"] * len(first) + ["error"] * 38 + ["pass"]
    assert starts == 1


@pytest.mark.parametrize(
    ("before", "first"),
    [("import torch", []), ("", []), ("def conform_check_device(): pass", [3])],
    ids=["probed", "nothing-to-probe", "unseen-by-the-probe"],
)
def test_a_lost_device_costs_one_case(conform, before, first):
    found, starts = run_board(conform, before, LOSE, [*first, 7, 4])
    assert (found, starts) == (["pass"] * len(first) + ["error", "pass"], 2)


@pytest.mark.parametrize(
    ("before", "fault"),
    [
        ("import torch", "is_lost = True; raise ValueError('bad shapes')"),
        (HOOK, "is_lost = True; raise NotImplementedError"),
        ("", "raise ValueError('UR_RESULT_ERROR_DEVICE_LOST')"),
    ],
)
def test_a_refusal_counts_only_on_a_working_device(conform, before, fault):
    assert run_board(conform, before, fault, [70])[0] == ["error"]


def test_a_limit_may_name_the_fault_that_it_avoids(conform):
    fault = "raise NotImplementedError('odd widths cause an illegal memory access')"
    assert run_board(conform, HOOK, fault, [7, 3])[0] == ["unsupported", "pass"]


def test_a_cuda_context_is_probed_whichever_library_made_it(conform):
    source = conform.write("driver.c", "int status; int cuCtxSynchronize(void) { return status; }")
    build = ["cc", "-shared", "-fPIC", source, "-Wl,-soname,libcuda.so.1", "-o", source.with_suffix(".so")]
    subprocess.run(build, check=True)
    before = "import ctypes; status = ctypes.c_int.in_dll(ctypes.CDLL('./driver.so'), 'status')"
    assert run_board(conform, before, "status.value = 700; raise ValueError", [70])[0] == ["error"]


def test_a_check_that_never_works_is_said_at_once(conform):
    conform.write("backend.py", "def add(a, b): pass\ndef conform_check_device(): board.ping()")
    outcome = conform.run(sums(conform, [3]), "--backend", "python:backend.py", env=SYSTEM)
    assert outcome.status == 3
    assert "conform_check_device failed: NameError" in outcome.err


# The library refuses the first invalid sum. On the second it loses its device, in words that conform has
# never seen, with the type of its refusals.
DYING = """
    import os, {library}

    def dies(owner, name, is_fatal=lambda *given: False):
        real = getattr(owner, name)

        def call(*given, **named):
            if "LOST" in os.environ or is_fatal(*given):
                os.environ["LOST"] = ""
                raise {error}("status 0x7000")
            return real(*given, **named)

        setattr(owner, name, call)

    {hooks}
"""
HOOKS = {
    "torch": "dies(torch, 'add', lambda a, b: len(a) == 131); dies(torch, 'ones')",
    "jax": "dies(jax, 'jit', lambda _, calls=[]: calls.append(0) or len(calls) == 3);"
    " dies(jax.numpy, 'ones')",
    "onnxruntime": "session = onnxruntime.InferenceSession; dies(session, 'run');"
    " dies(session, '__init__', lambda _, model, *rest: b'\\x08\\x83\\x01' in model)",
}


@pytest.mark.parametrize(
    ("library", "error", "env"),
    [
        pytest.param("torch", "RuntimeError", WITH_TORCH, marks=needs_torch),
        pytest.param("jax", "ValueError", WITH_LIBRARIES, marks=needs_libraries),
        pytest.param("onnxruntime", "RuntimeError", WITH_LIBRARIES, marks=needs_libraries),
    ],
    ids=list(HOOKS),
)
def test_a_librarys_unknown_error_is_no_refusal_on_a_lost_device(conform, library, error, env):
    conform.write("site/sitecustomize.py", DYING.format(library=library, error=error, hooks=HOOKS[library]))
    options = ["--backend", library, "--jobs", 1]
    outcome = conform.run(sums(conform, [70, 131]), *options, env={**env, "PYTHONPATH": "site"})
    assert verdicts(outcome) == ["pass", "error"]
    assert "status 0x7000; after that the device did not work" in outcome.results[1]["message"]
