"""Running cases on a Python file that a test spells out."""

import textwrap

from interpreters import SYSTEM


def run_file(conform, source, cases, *arguments, env=SYSTEM):
    conform.write("backend.py", "import numpy as np\n" + textwrap.dedent(source))
    outcome = conform.run(cases, "--backend", "python:backend.py", "--jobs", 1, *arguments, env=env)
    assert outcome.report, outcome.err
    return outcome


def verdicts(outcome):
    return [result.get("kind", result["status"]) for result in outcome.results]
