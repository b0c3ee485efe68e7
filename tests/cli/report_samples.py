"""Pages made from results that a test writes itself."""

import json


def result(case, status="pass", **fields):
    return {
        "case": case,
        "op": "matmul",
        "dtype": "f16",
        "backend": "dev",
        "status": status,
        "outputs_compared": 1,
        "elements_compared": 6,
        **fields,
    }


def render(conform, results, **fields):
    """Makes a page from a results file alone."""
    results = [{**entry, "position": position} for position, entry in enumerate(results)]
    run = {"version": 1, "backends": [{"label": "dev"}], "cases_selected": len(results), **fields}
    (conform.folder / "given.json").write_text(json.dumps({**run, "results": results}))
    outcome = conform("report", "given.json", "--html", "report.html")
    assert outcome.status in (0, 1), outcome.err
    return conform.folder / "report.html"


def failure(case, status="fail", **fields):
    return result(case, status, **{"kind": "mismatch", "message": "wrong", **fields})


def unsupported(case, **fields):
    return result(case, "unsupported", outputs_compared=0, elements_compared=0, **fields)
