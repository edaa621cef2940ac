"""Rows of text to a table of text. What is a label and what a number is decided when a column is used."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp.data.formats.cells import is_absent, names_a_statistic
from interp.data.formats.contents import Contents, check_shape, table_dataset
from interp.data.formats.decimals import points_may_group, shows_decimal_commas, with_decimal_points
from interp.data.formats.headings import Row, above_values, are_numbered, header_place, states_units
from interp.data.labels import text_of
from interp.errors import InterpError, fault
from interp.wording import count, quoted

SAMPLE_ROWS = 200
_NOTE = re.compile(
    r"((data )?sources?|notes?|references?|credits?|citation|units?|version|doi|https?) ?:"
    r"|(last updated|downloaded|accessed|exported)\b|(version|release|revision)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    file: str
    delimiter: str | None
    """None for a sheet, whose cells cannot slip into the wrong column."""
    units: str = ""
    """Of the whole table."""

    @property
    def row_noun(self) -> str:
        return "line" if self.delimiter else "row"


def table_of(rows: Iterator[Row], layout: Layout) -> Contents:
    """`rows` has no blank ones. Titles, repeated headers, footnotes and closing statistics are passed over."""
    sample = list(itertools.islice(rows, SAMPLE_ROWS))
    if not sample:
        raise fault(f"{layout.file} holds no table")
    check_shape(layout.file, 1, max(len(cells) for _, cells in sample))
    top = above_values(sample, header_place(sample))
    header, body = sample[top][1], sample[top + 1 :]
    if layout.delimiter in (" ", "\t") and are_numbered(body, len(header)):
        header = ["", *header]
    header = header[: max(place for place, name in enumerate(header, 1) if name)]
    # pandas and R leave the column of row names without a heading.
    names = [text_of(header[0]) or "index" * ("index" not in header), *map(text_of, header[1:])]
    units = dict.fromkeys(names, layout.units)
    if states_units(body):
        if any(cell and not name for name, cell in itertools.zip_longest(names, body[0][1], fillvalue="")):
            message = f"{layout.row_noun} {body[0][0]} of {layout.file} is a second row of headings"
            raise fault(message, fix="give each column one name, in one row")
        units |= {name: cell.strip("()[]") for name, cell in zip(names, body.pop(0)[1], strict=False) if cell}
    lines, cells, notes = _rectangle(itertools.chain(body, rows), header, layout)
    commas_are_decimal = shows_decimal_commas([cell for _, row in body for cell in row], layout.delimiter)
    columns = [with_decimal_points(column, commas_are_decimal) for column in cells.T]
    table = pd.DataFrame(np.stack(columns, axis=1), lines, names, dtype=object).loc[:, list(map(bool, names))]
    has_decimal_commas = any((after != before).any() for after, before in zip(columns, cells.T, strict=True))
    doubtful = [name for name, x in zip(names, cells.T, strict=True) if has_decimal_commas and points_may_group(x)]
    return Contents(table_dataset(table, units, doubtful), notes, layout.row_noun)


def _rectangle(rows: Iterator[Row], header: list[str], layout: Layout) -> tuple[np.ndarray, np.ndarray, tuple]:
    """The line numbers, the cells, and notes on what was passed over."""
    # One flat list of cells is several times quicker than a list for each row.
    width, lines, flat = len(header), list[int](), list[str]()
    footnotes, statistics = list[Row](), list[Row]()
    for line, cells in rows:
        if len(cells) != width:
            if width > 1 and _is_footnote(cells, flat[:width]):
                footnotes.append((line, cells))
                continue
            if len(cells) < width or (layout.delimiter and any(cells[width:])):
                if not any(names_a_statistic(" ".join(cells[:words])) for words in (1, 2, 3)):
                    raise _uneven((line, cells), width, layout)
                statistics.append((line, cells))
                continue
            cells = cells[:width]
        if cells != header:
            lines.append(line)
            flat += cells
    check_shape(layout.file, len(lines), width)
    models = next((place for place, name in enumerate(header) if name.casefold() == "model"), None)
    # A spreadsheet pads its notes with empty cells.
    while lines and width > 1:
        if _is_footnote(last := flat[-width:], flat[:width]):
            footnotes.append((lines.pop(), last))
        elif label := _statistic(last, flat[:width], models):
            statistics.append((lines.pop(), [label]))
        else:
            break
        del flat[-width:]
    if not lines:
        raise fault(f"{layout.file} has a header but no rows")
    # A row that lacks its delimiters looks just like a footnote.
    if footnotes and footnotes[0][0] < lines[-1]:
        raise _uneven(footnotes[0], width, layout)
    notes = tuple(
        f"passed over at the end of {layout.file}, as {what}: {quoted(cells[0][:40] for _, cells in sorted(found))}"
        for what, found in (("statistics", statistics), ("notes", footnotes))
        if found
    )
    return np.array(lines), np.array(flat, object).reshape(-1, width), notes


def _is_footnote(cells: list[str], first: list[str]) -> bool:
    """Words alone; or, unlike the table's `first` row, a note that has commas: `Source: Zelinka et al., 2020`."""

    def is_note(row: list[str]) -> bool:
        is_prose = row[0].count(" ") > 2 and all(re.fullmatch(r"[^\W\d].*\w.*|(19|20)\d\d\)?\.?", x) for x in row[1:])
        return bool(_NOTE.match(row[0])) or (is_prose and (len(row) != len(first) or row[-1][:2] in ("19", "20")))

    return (" " in cells[0] and not any(cells[1:])) or (bool(first) and is_note(cells) and not is_note(first))


def _statistic(cells: list[str], first: list[str], models: int | None) -> str | None:
    """What a closing row calls itself: in place of a model, beside none, or below numbers such as years."""
    label = next(filter(None, cells), "")
    if models is not None and names_a_statistic(cells[models]):
        return cells[models]
    has_no_model = models is not None and (is_absent(cells[models]) or re.fullmatch(r"\d+ models", cells[models]))
    is_below_numbers = label == cells[0] and first[0][:1].isdigit() and not names_a_statistic(first[0])
    return label if (has_no_model or is_below_numbers) and names_a_statistic(label) else None


def _uneven(row: Row, width: int, layout: Layout) -> InterpError:
    (line, cells), quoting = row, ""
    if layout.delimiter:
        mark = {" ": "a space", "\t": "a tab"}.get(layout.delimiter, f"`{layout.delimiter}`")
        quoting = f", and quote any cell that holds {mark}"
    message = f"has {count(len(cells), 'cell')}, but its header names {count(width, 'column')}"
    fix = f"give each row one cell for each column{quoting}"
    return fault(f"{layout.row_noun} {line} of {layout.file} {message}", fix=fix)
