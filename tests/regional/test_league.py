"""Runs the commands of docs/league.md on the real data, for one region, and checks the first column of each table."""

import json
import re
import runpy
import shlex

import numpy as np
import pytest
from pages import DOCS, ROOT

PAGE = (DOCS / "league.md").read_text("utf-8")
SECTIONS = re.findall(r"```sh\n(.*?)```\n.*?\|---\|\n((?:\|[^\n]*\n)+)", PAGE, re.DOTALL)


def found_by(command, cli):
    """For each spec, its figure and that figure's range."""
    words = shlex.split(command.replace("--select region=WCE --select region=MED", ""))[1:]
    done = cli(*words, "--json")
    assert done.status == 0, done.err
    printed = json.loads(done.out)
    if words[0] == "verify":
        scores = printed["by"][0]["scores"]
        assert not any(each["rejected"] or each["failed"] for each in scores.values())
        return {name: [x["crpss"], *x["intervals"]["crpss"]] for name, x in scores.items() if name != "baseline"}
    fits = {words[1]: printed} if words[0] == "fit" else {x["name"]: x for x in printed["fits"]}
    rows = {name: fit["summary"]["dT"] for name, fit in fits.items()}
    if "pooled" in printed:
        rows["pooled"] = printed["pooled"]["summary"]["dT"]
    return {name: [row["q50"], row["q05"], row["q95"]] for name, row in rows.items()}


def test_every_command_has_its_table():
    assert len(SECTIONS) == PAGE.count("```sh") > 0


@pytest.mark.parametrize(("commands", "table"), SECTIONS, ids=range(len(SECTIONS)))
def test_the_page_quotes_what_its_commands_give(commands, table, shared, cli, tmp_path):
    for file in [*(shared / "data" / "regional").iterdir(), shared / "data" / "cmip" / "damip_gsat.nc"]:
        (tmp_path / file.name).symlink_to(file)
    for name, text in re.findall(r"`([\w.]+)`:\n\n```interp\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).write_text(text, "utf-8")
    found = {}
    for command in commands.replace("\\\n", "").splitlines():
        found |= found_by(command, cli)
    quoted = re.findall(r"^\| `(\w+)` \| (\S+) \((\S+) to (\S+)\)", table, re.MULTILINE)
    assert {name for name, *_ in quoted} == found.keys()
    # Rounding, and Monte Carlo error: of a score over 34 truths, or of a 5% quantile whose sd is 0.7 K.
    allowed = 0.005 + 0.015 if "verify" in commands else 0.05 + 0.1
    for name, *figures in quoted:
        assert found[name] == pytest.approx([float(each) for each in figures], abs=allowed), name


def test_the_candidates_are_those_of_the_script(shared):
    script = runpy.run_path(str(ROOT / "benchmarks" / "constraint_candidates.py"))
    quoted = dict(re.findall(r"^\| \**([^|`*]+)\** \| (-?0\.\d{3}) \|", PAGE, re.MULTILINE))
    assert list(quoted) == list(script["CANDIDATES"])
    cases, names = script["read"](shared / "data" / "regional" / "cmip5_tas_europe.nc")
    for name in ("regression on both", max(quoted, key=lambda each: float(quoted[each]))):
        skill, _ = script["score"](script["CANDIDATES"][name], cases, 1951, np.array(names))
        assert skill == pytest.approx(float(quoted[name]), abs=0.0005)
