"""Text whose cells are separated by spaces. Where its columns line up, a cell may hold spaces or be empty."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

import numpy as np

from interp.data.formats.cells import is_absent, is_numeric
from interp.data.formats.table import SAMPLE_ROWS, Row
from interp.errors import fault

_GAP = re.compile(r"\s{2,}")
_YEARS = re.compile(r"\D+( +[12]\d{3}){2,}\s*")
_MOST_TITLES = 40


def aligned_rows(text: str, file: str) -> Iterator[Row]:
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    numbered = [(number, line.expandtabs().rstrip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = [line for _, line in numbered]
    for top in _possible_headers(lines[:_MOST_TITLES]):
        if table := _table(lines[top : (end := _end_of_table(lines, top))], file):
            rows = [*([x.strip()] for x in lines[:top]), *table, *([x.strip()] for x in lines[end:])]
            break
    else:
        rows = _loose(lines)
    return zip((number for number, _ in numbered), rows, strict=True)


def _possible_headers(lines: list[str]) -> list[int]:
    """Words above numbers."""
    words = [line.split() for line in lines]
    has_values = [any(is_numeric(x) or is_absent(x) for x in row[1:]) for row in words]
    found = [
        top
        for top, row in enumerate(words[:-1])
        if len(row) > 1 and words.index(row) == top and has_values[top + 1]
        if not has_values[top] or _YEARS.fullmatch(lines[top])
    ]
    # A title with `Version 2` beneath it is no table.
    return [x for x in found if _GAP.search(lines[x]) or not (x + 2 in found and _GAP.search(lines[x + 2]))]


def _end_of_table(lines: list[str], top: int) -> int:
    """Before the sentences at the bottom."""
    end, width = len(lines), len(lines[top].split())
    while not _GAP.search(last := lines[end - 1].strip()) and end > top + 2:
        text = [word for word in last.split() if not (is_numeric(word) or is_absent(word))]
        if not (len(text) > width + 1 or last.split()[0].endswith(":") or text == last.split()):
            break
        end -= 1
    return end


def _table(lines: list[str], file: str) -> list[list[str]] | None:
    """The cells of a header and its rows, if either the columns line up or each word is a cell."""
    width = len(lines[0].split())
    even = sum(len(line.split()) == width for line in lines)
    is_even = even == len(lines)
    columns = _columns(lines)
    rows = [[line[column].strip() for column in columns] for line in lines]
    is_aligned = len(columns) > 1 and not any(_holds_several(cell) for row in rows[:SAMPLE_ROWS] for cell in row)
    if not is_aligned or (even > len(lines) / 2 and len(columns) < width):
        return [line.split() for line in lines] if is_even else None
    for place in (place for place, row in enumerate(rows) if is_even and not any(row[1:])):
        if all(map(str.isdigit, (words := lines[place].split())[1:])):
            message = f"`{rows[place][0]}` in {file} may be a name without values, or a name and its values"
            raise fault(message, fix="put each value under its heading, or write NA there")
        rows[place] = words
    return rows


def _columns(lines: list[str]) -> list[slice]:
    """Between the gaps that run down the whole table. None, if a column has no heading."""
    body = "".join(map(chr, np.array(lines[1:]).view(np.uint32).reshape(len(lines) - 1, -1).max(axis=0)))
    ink = "".join(map(max, itertools.zip_longest(lines[0], body, fillvalue=" ")))
    starts, end, is_filled = list[int](), -2, False
    for stretch in re.finditer(r"\S+", ink):
        has_heading, has_cells = (bool(line[slice(*stretch.span())].strip()) for line in (lines[0], body))
        # The second word of a name or of a heading.
        is_whole = has_heading and has_cells and is_filled and lines[0][slice(*stretch.span())].strip()[0] not in "(["
        continues = stretch.start() == end + 1 and not is_whole
        if not continues and not has_heading:
            return []
        starts += [] if continues else [stretch.start()]
        end, is_filled = stretch.end(), has_cells or (continues and is_filled)
    return [slice(*ends) for ends in itertools.pairwise([*starts, None])]


def _holds_several(cell: str) -> bool:
    return " " in cell and bool(_GAP.search(cell) or sum(map(is_numeric, cell.split())) > 1)


def _loose(lines: list[str]) -> list[list[str]]:
    """Split at wide gaps if that gives every line the same number of cells, else at every space."""
    words, phrases = [line.split() for line in lines], [_GAP.split(line.strip()) for line in lines]
    widths = {len(row) for row in phrases}
    return phrases if len(widths) == 1 and widths != {1} and len(set(map(len, words))) > 1 else words
