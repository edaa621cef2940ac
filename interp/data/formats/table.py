"""Rows of text to a table of text. What is a label and what a number is decided when a column is used."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp.data.formats.cells import is_absent, is_numeric, names_a_statistic
from interp.data.formats.contents import Contents, table_dataset
from interp.data.labels import text_of
from interp.errors import InterpError, fault
from interp.wording import count, quoted

SAMPLE_ROWS = 200
DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r"[-+−–]?\d*,\d+([eE][-+−]?\d+)?")
_THOUSANDS = re.compile(r"[-+−–]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_WITH_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")
_TITLE = re.compile(r"(supplementary )?table ?[a-z]?\d+\b[.:, ]*(\D|$)", re.IGNORECASE)
_NOTE = re.compile(
    r"((data )?sources?|notes?|references?|credits?|citation|units?|version|doi|https?) ?:"
    r"|(last updated|downloaded|accessed|exported)\b",
    re.IGNORECASE,
)

Row = tuple[int, list[str]]
"""A line number, and the cells."""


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
    top = _above_values(sample, header_place(sample))
    header, body = sample[top][1], sample[top + 1 :]
    if layout.delimiter in (" ", "\t") and _are_numbered(body, len(header)):
        header = ["", *header]
    header = header[: max(place for place, name in enumerate(header, 1) if name)]
    # pandas and R leave the column of row names without a heading.
    names = [
        text_of(name) or ("index" if place == 0 and "index" not in header else "") for place, name in enumerate(header)
    ]
    units = dict.fromkeys(names, layout.units)
    if _states_units(body):
        if any(cell and not name for name, cell in itertools.zip_longest(names, body[0][1], fillvalue="")):
            message = f"{layout.row_noun} {body[0][0]} of {layout.file} is a second row of headings"
            raise fault(message, fix="give each column one name, in one row")
        units |= {name: cell.strip("()[]") for name, cell in zip(names, body.pop(0)[1], strict=False) if cell}
    lines, cells, notes = _rectangle(itertools.chain(body, rows), header, layout)
    commas_are_decimal = _commas_are_decimal([cell for _, row in body for cell in row], layout)
    columns = [_with_decimal_points(column, commas_are_decimal) for column in cells.T]
    table = pd.DataFrame(np.stack(columns, axis=1), lines, names, dtype=object).loc[:, list(map(bool, names))]
    has_decimal_commas = any((after != before).any() for after, before in zip(columns, cells.T, strict=True))
    doubtful = [name for name, x in zip(names, cells.T, strict=True) if has_decimal_commas and _points_may_group(x)]
    return Contents(table_dataset(table, units, doubtful), notes, layout.row_noun)


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def header_place(sample: list[Row]) -> int:
    """A title has fewer cells than the table, or mostly empty ones."""
    if len(sample) > 2 and _is_caption(*(cells for _, cells in sample[:2])):
        return 1 + header_place(sample[1:])
    width = usual_width(sample)
    used = min(width, max(_filled(cells) for _, cells in sample))
    places = [
        place
        for place, (_, cells) in enumerate(sample)
        if len(cells) >= width - 1
        and _filled(cells) + (len(cells) == 2 and not cells[0]) >= max(min(used, 2), used - 1)
    ]
    # Above a table of three columns, `Version,2.2` is nearly as full as the header.
    for place in itertools.takewhile(lambda place: sample[place][1][0], places):
        cells = sample[place][1]
        if _filled(cells) == used:
            is_header = not any(is_numeric(x) or is_absent(x) for x in cells[:used]) and used == 3
            below = [x for _, row in sample[place + 1 : place + 2] for x in row]
            return place if is_header and any(map(is_numeric, below)) else places[0]
    return places[0] if places else 0


def _above_values(sample: list[Row], top: int) -> int:
    """With sums or remarks at its side, a row of values may be fuller than the header."""
    has_numbers = [any(map(is_numeric, cells)) for _, cells in sample[: top + 1]]
    if all(re.fullmatch(r"\d{4}", cell) for cell in sample[top][1] if is_numeric(cell)):
        return top
    above = (place for place in range(top) if has_numbers[place + 1] and not has_numbers[place])
    return next((x for x in above if _filled(sample[x][1]) > 1 and all(sample[x][1][:2]) and not sample[x][1][-1]), top)


def _is_caption(cells: list[str], below: list[str]) -> bool:
    """Its commas may give it as many cells as the header."""
    return bool(_TITLE.match(cells[0])) and not all(map(is_numeric, below[-1:]))


def _are_numbered(body: list[Row], width: int) -> bool:
    """As R's `write.table` does it, with no cell for the numbers in the header."""
    rows = [cells for _, cells in body]
    return bool(rows) and all(len(x) == width + 1 and x[0] == str(n) and x[-1] for n, x in enumerate(rows, 1))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _states_units(body: list[Row]) -> bool:
    """Whether the first row has no label, and text where the next one has numbers."""
    if len(body) < 2 or len(body[0][1]) != len(body[1][1]):
        return False
    (first, *cells), (_, *below) = body[0][1], body[1][1]
    stated = [(cell, under) for cell, under in zip(cells, below, strict=True) if not is_absent(cell)]
    is_text = all(not is_numeric(cell) and (is_numeric(under) or is_absent(under)) for cell, under in stated)
    return bool(stated and is_text and (is_absent(first) or re.fullmatch(r"(?i)units?:?|\(.*\)|\[.*\]", first)))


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


def _commas_are_decimal(cells: list[str], layout: Layout) -> bool:
    """Even in `1,234`: if semicolons or other numbers show it, and no number has a decimal point."""
    with_commas = filter(DECIMAL_COMMA.fullmatch, cells)
    is_shown = layout.delimiter != "," and not all(map(_THOUSANDS.fullmatch, with_commas))
    return (layout.delimiter == ";" or is_shown) and not any(map(DECIMAL_POINT.fullmatch, cells))


def _with_decimal_points(column: np.ndarray, commas_are_decimal: bool) -> np.ndarray:
    """Decimal commas become points where they cannot be separators of thousands. Faulty cells stay, to be named."""
    with_commas = {cell for cell in column if "," in cell}
    numbers = set(filter(DECIMAL_COMMA.fullmatch, with_commas))
    if not numbers or any(re.fullmatch(r"[-+−\d,.]+", cell) for cell in with_commas - numbers):
        return column
    may_be_thousands = not commas_are_decimal and all(map(_THOUSANDS.fullmatch, numbers))
    if may_be_thousands or any(map(DECIMAL_POINT.fullmatch, column)):
        return column
    return np.array([cell.replace(",", ".") if cell in numbers else cell for cell in column], object)


def _points_may_group(column: np.ndarray) -> bool:
    with_points = [cell for cell in column if "." in cell]
    return bool(with_points) and all(map(_THOUSANDS_WITH_POINT.fullmatch, with_points))
