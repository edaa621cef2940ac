"""Runs the commands of the weighting pages on the real data, and checks the tables that they quote."""

import re
import shlex
from string import Template

import numpy as np
import pytest
from pages import DOCS
from synthetic import STANDARD_ERRORS

import interp

BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
TABLE = re.compile(r"^\| result \| quantity \|.*\n(?:\|.*\n)+", re.MULTILINE)


def commands(script, variables):
    """In this process, since starting interp for each would take most of the time."""
    for line in script.replace("\\\n", " ").splitlines():
        if assignment := re.fullmatch(r"(\w+)='(.*)'", line):
            variables[assignment[1]] = assignment[2]
        else:
            quoted = re.sub(r'"\$(\w+)"', lambda name: shlex.quote(variables[name[1]]), line)
            yield shlex.split(Template(quoted).substitute(variables))[1:]


def monte_carlo_error(row, statistic):
    """Of the difference between two runs."""
    spread = np.sqrt(row["reached"] * (1 - row["reached"])) if statistic == "reached" else row.get("sd")
    return 0 if np.isnan(row.get("ess", np.nan)) else spread * np.sqrt(2 / row["ess"])


@pytest.mark.parametrize("page", ["hot_models.md", "greenland.md", "weighting.md"])
def test_the_page_quotes_what_its_commands_give(page, shared, cli, tmp_path):
    text, variables = (DOCS / page).read_text("utf-8"), {}
    for file in (shared / "data").glob("*/*"):
        if f"`{file.name}`" in text:
            (tmp_path / file.name).symlink_to(file)
    for name, kind, content in BLOCK.findall(text):
        if name:
            (tmp_path / name).write_text(content, "utf-8")
        for arguments in commands(content, variables) if kind == "sh" else ():
            done = cli(*arguments)
            assert done.status == 0, (arguments, done.err)

    assert TABLE.search(text)
    for table in TABLE.findall(text):
        header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines())
        for file, quantity, *cells in rows:
            result = interp.open_result(tmp_path / file)
            found = (result.scores if hasattr(result, "cases") else result.summary).loc[quantity]
            quoted = {key: cell for key, cell in zip(header[2:], cells, strict=True) if cell and key in found}
            assert quoted
            for statistic, cell in quoted.items():
                rounding = 0.5 * 10 ** -len(cell.partition(".")[2])
                allowed = rounding + STANDARD_ERRORS * monte_carlo_error(found, statistic)
                assert abs(found[statistic] - float(cell)) <= allowed, (file, quantity, statistic, found[statistic])
