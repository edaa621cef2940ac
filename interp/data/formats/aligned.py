"""Text whose cells are separated by spaces. Where its columns line up, a cell may hold spaces or be empty."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

import numpy as np

from interp.data.formats.cells import is_absent, is_numeric
from interp.data.formats.headings import Row
from interp.data.formats.table import SAMPLE_ROWS
from interp.errors import fault
from interp.limits import LARGEST_TABLE_FILE, check_limit

_GAP = re.compile(r"\s{2,}")
_YEARS = re.compile(r"\D+( +[12]\d{3}){2,}\s*")
_MARKS = "*†‡<>~≈?"
_UNITS = re.compile(r"\s*((\([^)]*\)|\[[^]]*\])\s*)+")
_MOST_TITLES = 40


def aligned_rows(text: str, file: str) -> Iterator[Row]:
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    numbered = [(number, line.expandtabs().rstrip()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = [line for _, line in numbered]
    area = len(lines) * max(map(len, lines), default=0)
    check_limit(f"with every line as long as its longest, {file} has {{}} characters", area, LARGEST_TABLE_FILE)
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
    has_values = [any(is_numeric(x.strip(_MARKS)) or is_absent(x) for x in row[1:]) for row in words]
    has_values = [found or bool(_UNITS.fullmatch(line)) for found, line in zip(has_values, lines, strict=True)]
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
        words = last.split()
        text = [word for word in words if not (is_numeric(word) or is_absent(word))]
        # With a word for each column, it may be a row whose values are faulty.
        is_row = len(words) == width and (re.search(r" \W?\d", last) or not _GAP.search(lines[end - 2]))
        if not (len(text) > width + 1 or words[0].endswith(":") or (text == words and not is_row)):
            break
        end -= 1
    return end


def _table(lines: list[str], file: str) -> list[list[str]] | None:
    """The cells of a header and its rows, if either the columns line up or each word is a cell."""
    width = len(lines[0].split())
    even = sum(len(line.split()) == width for line in lines)
    is_even = even == len(lines)
    is_numbered = all(line.split()[0].isdigit() for line in lines[1:])
    columns = _columns(lines, is_numbered or sum(len(line.split()) > width for line in lines) > len(lines) / 2)
    rows = [[line[column].strip() for column in columns] for line in lines]
    is_aligned = len(columns) > 1 and not any(_holds_several(cell) for row in rows[:SAMPLE_ROWS] for cell in row)
    if not is_aligned or (even > len(lines) / 2 and len(columns) < width):
        return [line.split() for line in lines] if is_even else None
    for place, (line, row) in enumerate(zip(lines, rows, strict=True)):
        is_name_alone = is_even and not any(row[1:])
        if (is_name_alone and all(map(str.isdigit, line.split()[1:]))) or _is_adrift(place, lines, columns[1]):
            name = _GAP.split(line.strip())[0]
            message = f"`{name}` in {file} may be a name, or a name and a value"
            raise fault(message, fix="put each value under its heading, or write NA there")
        rows[place] = line.split() if is_name_alone else row
    return rows


def _is_adrift(place: int, lines: list[str], second: slice) -> bool:
    """Whether a whole number comes one space after a name, and lines up with nothing else in its column."""
    found = re.match(r"\s*\S*[^\W\d]\S* (\d+)(  |$)", lines[place])
    if not found or not (place and second.start <= found.start(1) < (second.stop or found.end())):
        return False
    start, end = found.span(1)
    others = (f"{line:{end + 1}}" for line in lines[:SAMPLE_ROWS] if line is not lines[place])
    return not any(x[start - 1] == " " != x[start] or (x[end - 1] != " " and x[end] in " .,") for x in others)


def _columns(lines: list[str], has_row_names: bool) -> list[slice]:
    """Between the gaps that run down the whole table. None, if a column other than row names has no heading."""
    body = "".join(map(chr, np.array(lines[1:]).view(np.uint32).reshape(len(lines) - 1, -1).max(axis=0)))
    ink = "".join(map(max, itertools.zip_longest(lines[0], body, fillvalue=" ")))
    starts, end, is_filled = list[int](), -2, False
    for stretch in re.finditer(r"\S+", ink):
        has_heading, has_cells = (bool(line[slice(*stretch.span())].strip()) for line in (lines[0], body))
        # The second word of a name or of a heading.
        is_whole = has_heading and has_cells and is_filled and lines[0][slice(*stretch.span())].strip()[0] not in "(["
        continues = stretch.start() == end + 1 and not is_whole
        if not continues and not has_heading and (starts or not has_row_names):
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
