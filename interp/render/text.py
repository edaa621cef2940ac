"""Plain text for a terminal: the account, and the table of a summary."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

Row = Mapping[str, float | None]

_HEADINGS = {"mean": "mean", "sd": "sd", "q05": "5%", "q17": "17%", "q50": "50%", "q83": "83%", "q95": "95%"}


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def account_text(account: Mapping[str, list[str]]) -> str:
    width = max(map(len, account), default=0) + 2
    lines = (
        (heading * (place == 0)).ljust(width) + line
        for heading, under in account.items()
        for place, line in enumerate(under)
    )
    return printable("\n".join(lines))


def summary_text(rows: Mapping[str, Row], descriptions: Mapping[str, str], heavy_tails: Collection[str]) -> str:
    """If the first quantity has heavy tails, the quantiles come first. An unstable mean and sd are in brackets."""
    columns = list(_HEADINGS)
    if next(iter(rows), None) in heavy_tails:
        columns = columns[2:] + columns[:2]
    table = [["", *(_HEADINGS[column] for column in columns), "ess", ""]]
    for key, row in rows.items():
        cells = dict(zip(columns, _rounded(row, columns), strict=True))
        if key in heavy_tails:
            cells |= {column: f"({cells[column]})" for column in ("mean", "sd")}
        ess = "exact" if row["ess"] is None else f"{row['ess']:.0f}"
        table.append([key, *cells.values(), ess, descriptions.get(key, "")])
    return aligned(table, numeric=range(1, len(columns) + 2))


def aligned(table: list[list[str]], numeric: Collection[int] = ()) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = (
        "  ".join(cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row))
        for row in table
    )
    return printable("\n".join(line.rstrip() for line in lines))


def _rounded(row: Row, columns: list[str]) -> list[str]:
    """To the same decimal place: the third digit of the spread or, without any, the fifth of the value."""
    values = [row[column] for column in columns]
    spread = ((row["q83"] or 0) - (row["q17"] or 0)) / 2 or row["sd"]
    unit = spread or abs(row["q50"] or 0) / 100 or 1
    decimals = max(2 - math.floor(math.log10(unit)), 0) if math.isfinite(unit) else 0

    def text(value: float | None) -> str:
        if value is None:
            return "-"
        if value and math.isfinite(value) and (decimals > 6 or abs(value) >= 1e9):
            digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(min(unit, abs(value)))) + 2
            return f"{value:.{min(digits, 15)}e}"
        return f"{value:z.{decimals * (decimals <= 6)}f}"

    return [text(value) for value in values]
