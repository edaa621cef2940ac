"""Delimited text to a table of text cells. What is a label and what a number is decided when a column is used."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter

import pandas as pd

from interp.errors import fault
from interp.wording import count

_DELIMITERS = ",;\t|"
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")

Row = tuple[int, list[str]]


def read_table(text: str, file: str) -> pd.DataFrame:
    """The table, indexed by line number. Titles, comments, blank rows and footnotes are passed over."""
    delimiter = max(_DELIMITERS, key=lambda each: _fit_of(each, text[:50_000], file))
    rows = _rows(text, delimiter, file)
    if not rows:
        raise fault(f"{file} holds no table")
    width = _usual_width(rows)
    used = max(sum(map(bool, cells)) for _, cells in rows[:200])
    top = next((i for i, (_, cells) in enumerate(rows) if _is_header(cells, width, used)), 0)
    (_, header), *body = rows[top:]
    while body and used > 1 and _is_footnote(body[-1][1]):
        body.pop()
    if not body:
        raise fault(f"{file} has a header but no rows")
    named = max(place for place, name in enumerate(header, 1) if name)
    for line, cells in body:
        if len(cells) < named or any(cells[named:]):
            raise fault(
                f"line {line} of {file} has {count(len(cells), 'cell')}, but its header names {count(named, 'column')}",
                fix=f"give each row one cell for each column, and quote any cell that holds `{delimiter}`",
            )
    table = pd.DataFrame([cells[:named] for _, cells in body], [line for line, _ in body], header[:named], dtype=object)
    table = table.loc[:, [bool(name) for name in table.columns]]
    return table.apply(_with_decimal_points, semicolons=delimiter == ";" and not _has_decimal_points(body))


def _rows(text: str, delimiter: str, file: str) -> list[Row]:
    lines = ("" if line.lstrip(' "').startswith("#") else line for line in io.StringIO(text, newline=None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise fault(f"line {reader.line_num} of {file} cannot be read: {error}", fix="is a quote left open?") from None
    return [row for row in rows if any(row[1])]


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _fit_of(delimiter: str, sample: str, file: str) -> tuple[int, int]:
    """How many rows this delimiter splits evenly, and into how many cells."""
    rows = _rows(sample, delimiter, file)
    width = _usual_width(rows) if rows else 0
    return (sum(len(cells) == width for _, cells in rows) if width > 1 else 0), width


def _is_header(cells: list[str], width: int, used: int) -> bool:
    """A title has fewer cells than the table, or mostly empty ones."""
    return len(cells) >= width - 1 and sum(map(bool, cells)) >= max(min(used, 2), used - 1)


def _is_footnote(cells: list[str]) -> bool:
    return not any(cells[1:]) and " " in cells[0]


def _has_decimal_points(rows: list[Row]) -> bool:
    return any(_DECIMAL_POINT.fullmatch(cell) for _, cells in rows[:200] for cell in cells)


def _with_decimal_points(column: pd.Series, semicolons: bool) -> pd.Series:
    """Decimal commas become points where they cannot be separators of thousands."""
    with_commas = [cell for cell in column if "," in cell]
    if not with_commas or not all(map(_DECIMAL_COMMA.fullmatch, with_commas)):
        return column
    if any(map(_DECIMAL_POINT.fullmatch, column)) or (all(map(_THOUSANDS.fullmatch, with_commas)) and not semicolons):
        return column
    return column.map(lambda cell: cell.replace(",", ".")).astype(object)
