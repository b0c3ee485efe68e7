"""Writes a test run's checks as conform's reports. Under xdist they travel in each test's report."""

from __future__ import annotations

import shlex
import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from conform import listeners
from conform.report_files import OutputError, ReportFiles

FORMATS = ("html", "json")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("conform")
    group.addoption(
        "--conform-html", metavar="FILE", help="write conform's checks as a self-contained HTML report"
    )
    group.addoption("--conform-json", metavar="FILE", help="write conform's checks as JSON")
    group.addoption(
        "--conform-seed", metavar="N", type=int, default=0, help="seed the values that conform tries"
    )


def hold_reports(config: pytest.Config, options: Any) -> ReportFiles:
    folder = config.invocation_params.dir
    paths = {name: folder / path for name in FORMATS if (path := getattr(options, f"conform_{name}", None))}
    return ReportFiles(paths, "--conform-{} ")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    """If a conftest.py does not import, pytest ends before it configures any plugin."""
    if (yield).excinfo:
        with suppress(OutputError):
            hold_reports(early_config, early_config.known_args_namespace).close()


def pytest_configure(config: pytest.Config) -> None:
    seed = config.getoption("conform_seed")
    if not 0 <= seed < 2**63:
        raise pytest.UsageError(f"--conform-seed takes a whole number from 0 to 2^63 - 1, not {seed}")
    config.add_cleanup(lambda earlier=listeners.seed: setattr(listeners, "seed", earlier))  # type: ignore[misc]
    listeners.seed = seed
    if config.option.help or not any(config.getoption(f"conform_{name}") for name in FORMATS):
        return
    try:
        files = None if hasattr(config, "workerinput") else hold_reports(config, config.option)
    except OutputError as error:
        raise pytest.UsageError(str(error)) from None
    if files:
        config.add_cleanup(files.close)
    config.pluginmanager.register(Reporter(config, files))


def named_in(test: str, record: dict[str, Any], number: int) -> dict[str, str]:
    case = test + f" (check {number})" * bool(number)
    if "model" not in record:
        return {"case": case}
    return {"case": f"{case} {record['case']}", "model": f"{record['model']} in {test}"}


class Reporter:
    def __init__(self, config: pytest.Config, files: ReportFiles | None) -> None:
        """A worker of xdist has no files."""
        self._config = config
        self._files = files
        self._pending: list[dict[str, Any]] = []
        self._by_test: dict[str, list[dict[str, Any]]] = {}
        self._started = time.time()
        listeners.on_result.append(self._pending.append)
        config.add_cleanup(lambda: listeners.on_result.remove(self._pending.append))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        report.conform_results = [dict(record) for record in self._pending]
        self._pending.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for record in getattr(report, "conform_results", ()):
            # The test caught it, or is marked xfail.
            if record["status"] in ("fail", "inconclusive") and not report.failed:
                outcome = "known_failure" if record["status"] == "fail" else "known_inconclusive"
                record["baseline"] = {
                    "outcome": outcome,
                    "source": report.nodeid,
                    "reason": getattr(report, "wasxfail", "") or "the test expects it",
                }
                record["status"] = "xfail" if record["status"] == "fail" else record["status"]
            self._by_test.setdefault(report.nodeid, []).append(record)

    def pytest_sessionfinish(self, exitstatus: int) -> None:
        if not self._files:
            return
        from conform.result import run_of

        records = [
            record | named_in(test, record, i + 1 if len(own) > 1 else 0) | {"backend": "kernel"}
            for test, own in sorted(self._by_test.items())
            for i, record in enumerate(own)
        ]
        stopped = exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        run = run_of(
            records,
            command=shlex.join(["pytest", *self._config.invocation_params.args]),
            started=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._started)),
            seconds=time.time() - self._started,
            seed=listeners.seed,
            stopped_early=f"pytest ended with status {int(exitstatus)}" * stopped,
        )
        self._files.write(run)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for path in self._files.paths.values() if self._files else ():
            terminalreporter.write_line(
                f"conform wrote {sum(map(len, self._by_test.values()))} results to {path}"
            )
