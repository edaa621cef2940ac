"""Delimited text to a table of text cells. What is a label and what a number is decided when a column is used."""

from __future__ import annotations

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp.errors import InterpError, fault
from interp.wording import count, quoted

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 200
_COMMENT = re.compile(r'^[ "]*#(?!N/A|[,;\t|"]).*', re.MULTILINE)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_WITH_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")
_DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")

Row = tuple[int, list[str]]
"""A line number, and the cells."""


@dataclass(frozen=True)
class Table:
    cells: pd.DataFrame
    """Indexed by line number."""
    notes: tuple[str, ...] = ()
    may_be_thousands: frozenset[str] = frozenset()
    """The columns that write `1.234` where others have decimal commas."""


def read_table(text: str, file: str) -> Table:
    """Titles, comments, blank rows and footnotes are passed over."""
    plain = _COMMENT.sub("", text) if "#" in text else text
    delimiter = _delimiter_of(plain[:50_000], file)
    rows = _rows(plain, delimiter, file)
    sample = list(itertools.islice(rows, _SAMPLE_ROWS))
    if not sample:
        raise fault(f"{file} holds no table")
    header, body = _header_and_body(sample, text, delimiter)
    lines, cells, footnotes = _rectangle(itertools.chain(body, rows), header, delimiter, file)
    commas_are_decimal = delimiter == ";" and not any(_DECIMAL_POINT.fullmatch(x) for _, row in body for x in row)
    columns = [_with_decimal_points(column, commas_are_decimal) for column in cells.T]
    # pandas and R leave the column of row names without a heading.
    names = [name or ("index" if place == 0 and "index" not in header else "") for place, name in enumerate(header)]
    table = pd.DataFrame(np.stack(columns, axis=1), lines, names, dtype=object)
    has_decimal_commas = any((after != before).any() for after, before in zip(columns, cells.T, strict=True))
    doubtful = (name for name, x in zip(names, cells.T, strict=True) if has_decimal_commas and _points_may_group(x))
    # A last row that lacks its delimiters looks just like a footnote.
    notes = [f"passed over at the end of {file}, as notes: {quoted(x[:40] for x in footnotes)}"] if footnotes else []
    return Table(table.loc[:, [bool(name) for name in names]], tuple(notes), frozenset(doubtful))


def _rows(text: str, delimiter: str, file: str) -> Iterator[Row]:
    """The rows that are not blank."""
    # A last empty line comes back as an empty row, unless an open quote has swallowed it.
    reader = csv.reader(itertools.chain(io.StringIO(text), ["\n"]), delimiter=delimiter, skipinitialspace=True)
    line, cells = 1, list[str]()
    try:
        for cells in reader:
            stripped = list(map(str.strip, cells))
            if any(stripped):
                yield line, stripped
            start, line = line, reader.line_num + 1
    except csv.Error as error:
        raise fault(f"line {line} of {file} cannot be read: {error}", fix="is a quote left open?") from None
    if cells:
        raise fault(f"line {start} of {file} opens a quote that is never closed", fix="close it, or remove it")


def _delimiter_of(text: str, file: str) -> str:
    def fit(delimiter: str) -> tuple[int, int]:
        """How many rows it splits evenly, and into how many cells."""
        rows: list[Row] = []
        # The sample may end inside a quote. A real fault comes up again when the whole is read.
        with contextlib.suppress(InterpError):
            rows.extend(_rows(text, delimiter, file))
        width = _usual_width(rows) if rows else 0
        return (sum(len(cells) == width for _, cells in rows) if width > 1 else 0), width

    best = max(_DELIMITERS, key=fit)
    return best if fit(best)[0] or not fit(" ")[0] else " "


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width))


def _header_and_body(sample: list[Row], text: str, delimiter: str) -> tuple[list[str], list[Row]]:
    width, used = _usual_width(sample), max(sum(map(bool, cells)) for _, cells in sample)
    top = next((place for place, (_, cells) in enumerate(sample) if _is_header(cells, width, used)), 0)
    (line, header), body = sample[top], sample[top + 1 :]
    if line > 1 and any(map(_DECIMAL_POINT.fullmatch, header)):
        # NumPy writes its header as a comment.
        above = text.split("\n", line)[line - 2].strip()
        names = [name.strip() for name in next(csv.reader([above.lstrip("# ")], delimiter=delimiter))]
        if above.startswith("#") and len(names) == len(header):
            header, body = names, sample[top:]
    return header[: max(place for place, name in enumerate(header, 1) if name)], body


def _is_header(cells: list[str], width: int, used: int) -> bool:
    """A title has fewer cells than the table, or mostly empty ones."""
    filled = sum(map(bool, cells)) + (len(cells) == 2 and not cells[0])
    return len(cells) >= width - 1 and filled >= max(min(used, 2), used - 1)


def _rectangle(
    rows: Iterator[Row], header: list[str], delimiter: str, file: str
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The line numbers, the cells and the footnotes."""
    # One flat list of cells is several times quicker than a list for each row.
    width, lines, flat, footnotes = len(header), list[int](), list[str](), list[Row]()
    for line, cells in rows:
        if len(cells) != width:
            if width > 1 and not any(cells[1:]) and " " in cells[0]:
                footnotes.append((line, cells))
                continue
            if len(cells) < width or any(cells[width:]):
                raise _uneven((line, cells), width, delimiter, file)
        lines.append(line)
        flat += cells[:width]
    if footnotes and lines and footnotes[0][0] < lines[-1]:
        raise _uneven(footnotes[0], width, delimiter, file)
    # A spreadsheet pads its notes with empty cells.
    while lines and width > 1 and " " in flat[-width] and not any(flat[1 - width :]):
        footnotes.append((lines.pop(), flat[-width:]))
        del flat[-width:]
    if not lines:
        raise fault(f"{file} has a header but no rows")
    return np.array(lines), np.array(flat, object).reshape(-1, width), [cells[0] for _, cells in sorted(footnotes)]


def _uneven(row: Row, width: int, delimiter: str, file: str) -> InterpError:
    return fault(
        f"line {row[0]} of {file} has {count(len(row[1]), 'cell')}, but its header names {count(width, 'column')}",
        fix=f"give each row one cell for each column, and quote any cell that holds `{delimiter}`",
    )


def _with_decimal_points(column: np.ndarray, commas_are_decimal: bool) -> np.ndarray:
    """Decimal commas become points where they cannot be separators of thousands."""
    with_commas = [cell for cell in column if "," in cell]
    if not with_commas or not all(map(_DECIMAL_COMMA.fullmatch, with_commas)):
        return column
    may_be_thousands = not commas_are_decimal and all(map(_THOUSANDS.fullmatch, with_commas))
    if may_be_thousands or any(map(_DECIMAL_POINT.fullmatch, column)):
        return column
    return np.array([cell.replace(",", ".") for cell in column], object)


def _points_may_group(column: np.ndarray) -> bool:
    with_points = [cell for cell in column if "." in cell]
    return bool(with_points) and all(map(_THOUSANDS_WITH_POINT.fullmatch, with_points))
