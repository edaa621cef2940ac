"""The default method, NUTS and the compiled file all give the answers that were computed without interp."""

import json
import subprocess
import sys

import pytest
from synthetic import CorrelatedByQuadrature, assert_follows, ensemble

import interp


def run_alone(source, folder):
    """The rows that a compiled file prints, in a process that cannot import interp."""
    (folder / "model.py").write_text(source, encoding="utf-8")
    code = "import runpy, sys; sys.modules['interp'] = None; runpy.run_path('model.py', run_name='__main__')"
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, check=True, capture_output=True, text=True
    ).stdout
    head, *rows = (line.split() for line in printed.splitlines() if not line.startswith("warning"))
    return {name: dict(zip(head, map(float, figures), strict=True)) for name, *figures in rows}


def test_the_compiled_file_matches_quadrature(tmp_path):
    rows = run_alone(interp.load("correlated_random_effects").compile(ensemble()), tmp_path)
    assert_follows(rows["X"], CorrelatedByQuadrature(ensemble()).cdf)


@pytest.mark.parametrize("way", ["auto", "nuts", "compiled"])
@pytest.mark.parametrize("name", ["cre", "fixed", "random"])
def test_real_ensembles(name, way, shared, cli, tmp_path):
    case = next(x for x in json.loads((shared / "acceptance" / "cases.json").read_text()) if x["name"] == name)
    arguments = [x.format(specs=shared / "acceptance" / "specs", data=shared / "data") for x in case["args"][1:]]
    if way == "compiled":
        rows = run_alone(cli("compile", *arguments).out, tmp_path)
    else:
        found = json.loads(cli("fit", *arguments, "--json", "--method", way).out)
        assert found["diagnostics"]["method"] == {"auto": "importance", "nuts": "nuts"}[way]
        rows = found["summary"]
    for target, expected in case["expect"].items():
        assert rows[target]["ess"] >= 2000 or way == "compiled"
        for statistic, allowed in {"mean": 0.08, "sd": 0.1, "q05": 0.2, "q50": 0.1, "q95": 0.2}.items():
            assert rows[target][statistic] == pytest.approx(expected[statistic], abs=allowed * expected["sd"])
