"""Text whose cells are separated by spaces. Where its columns line up, a cell may hold spaces or be empty."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from interp.data.formats.cells import is_absent, is_numeric
from interp.data.formats.table import SAMPLE_ROWS, Row, usual_width

_PHRASE = re.compile(r"\S+(?: \S+)*")
"""Words with single spaces between them."""

Line = tuple[int, str]
Extent = tuple[int, int]


def aligned_rows(text: str) -> Iterator[Row]:
    lines = [(number, line.expandtabs()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    full = _full_lines(lines[:SAMPLE_ROWS])
    if not full:
        yield from ((number, line.split()) for number, line in lines)
        return
    columns, (first, top) = _extents([line for _, line in full]), full[0]
    for number, line in lines:
        if number >= first:
            yield number, _cells(line, columns)
        else:
            # Above a header there are only titles.
            yield number, line.split() if _has_numbers(top) else [line.strip()]


def _full_lines(sample: list[Line]) -> list[Line]:
    """Those with a phrase in every column. None, if single spaces separate cells too."""
    counts = [len(_PHRASE.findall(line)) for _, line in sample]
    rows = [place for place, (_, line) in enumerate(sample) if counts[place] > 1 and _has_numbers(line)]
    # The header counts too, since a column may be empty throughout.
    width = max((counts[place] for place in (*rows, max(rows[0] - 1, 0))) if rows else counts, default=0)
    full = [line for line, phrases in zip(sample, counts, strict=True) if phrases == width > 1]
    words = usual_width((number, line.split()) for number, line in sample)
    return [] if full and width < words <= len(full[0][1].split()) else full


def _has_numbers(line: str) -> bool:
    return any(map(is_numeric, _PHRASE.findall(line)))


def _extents(lines: list[str]) -> list[Extent]:
    """Empty ones, if the columns do not line up."""
    spans = zip(*([phrase.span() for phrase in _PHRASE.finditer(line)] for line in lines), strict=True)
    columns = [(min(start for start, _ in column), max(end for _, end in column)) for column in spans]
    return columns if all(a[1] <= b[0] for a, b in itertools.pairwise(columns)) else [(0, 0)] * len(columns)


def _cells(line: str, columns: list[Extent]) -> list[str]:
    phrases = _PHRASE.findall(line)
    if len(phrases) == len(columns):
        return phrases
    words, placed = line.split(), _placed(line, columns)
    if len(words) != len(columns):
        return placed or phrases
    # `Beta 2` may be a name beside an empty cell, or a name and a number that were typed carelessly.
    starts, ends = zip(*columns, strict=True)
    is_flush = len(phrases) > 1 and all(x.start() in starts or x.end() in ends for x in _PHRASE.finditer(line))
    is_row = all(is_numeric(word) or is_absent(word) for word in words[1:])
    return placed if placed and (is_flush or not is_row) else words


def _placed(line: str, columns: list[Extent]) -> list[str] | None:
    """Each phrase in the one column that it lies under."""
    cells = [""] * len(columns)
    for phrase in _PHRASE.finditer(line):
        under = [place for place, (start, end) in enumerate(columns) if phrase.start() < end and start < phrase.end()]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = phrase[0]
    return cells
