"""Runs the commands of docs/paper.md on the real data, and checks the ranges that it quotes."""

import json
import re

import pytest
from pages import DOCS, run_shell

SECTIONS = re.findall(r"```sh\n(.*?)```\n\n((?:\|.*?\n)+)", (DOCS / "paper.md").read_text("utf-8"), re.DOTALL)


def rows_with_fits(commands, table, folder):
    """A row belongs to the next fit, unless it names another quantity of the fit before."""
    printed = run_shell('interp() { command interp "$@" --json; }\n' + commands, folder)
    objects = map(json.loads, printed.splitlines())
    fits = [fit for each in objects for fit in each.get("fits") or each.get("sweep") or [each]]
    rows, place = table.splitlines()[2:], -1
    for row in rows:
        quantity = row.split("`")[1]
        place += quantity == rows[0].split("`")[1]
        yield row, fits[place]["summary"][quantity], fits[place]["diagnostics"]
    assert place == len(fits) - 1


def test_every_command_has_its_table():
    assert len(SECTIONS) == (DOCS / "paper.md").read_text("utf-8").count("```sh") > 0


@pytest.mark.parametrize(("commands", "table"), SECTIONS, ids=range(len(SECTIONS)))
def test_the_page_quotes_what_its_commands_give(commands, table, shared, tmp_path):
    for file in (shared / "data" / "cmip").iterdir():
        (tmp_path / file.name).symlink_to(file)
    for row, found, diagnostics in rows_with_fits(commands, table, tmp_path):
        assert diagnostics["ok"] and diagnostics["method"] != "nuts"
        # Between two runs of 3,000 effective draws, 4.5 standard errors of a normal's 5% quantile are 0.075 of its
        # 5-95% range; a skewed tail has more.
        allowed = 0.1 * (found["q95"] - found["q05"])
        cells = row.split("|")
        for key, quoted in zip(
            ["q50", "q05", "q95"], cells[3].strip(" )").replace("(", "to ").split(" to "), strict=False
        ):
            rounding = 0.5 * 10 ** -len(quoted.partition(".")[2])
            assert abs(found[key] - float(quoted)) <= allowed + rounding, (row, key, found[key])
        if ends := [value for key, value in found.items() if key.startswith("hdi")]:
            low, high = map(float, cells[4].split(" to "))
            # Where the density is flat, the interval can slide with hardly any change in its width.
            assert abs(ends[1] - ends[0] - (high - low)) <= allowed and abs(ends[0] - low) <= 2 * allowed
