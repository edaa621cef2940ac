"""Which row of a table is its header, below titles and above units."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable

from interp.data.formats.cells import is_absent, is_numeric

_TITLE = re.compile(r"(supplementary )?table ?[a-z]?\d+\b[.:, ]*(\D|$)", re.IGNORECASE)

Row = tuple[int, list[str]]
"""A line number, and the cells."""


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def header_place(sample: list[Row]) -> int:
    """A title has fewer cells than the table, or mostly empty ones."""
    if len(sample) > 2 and _is_caption(*(cells for _, cells in sample[:2])):
        return 1 + header_place(sample[1:])
    width = usual_width(sample)
    if place := _below_settings(sample, width):
        return place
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


def above_values(sample: list[Row], top: int) -> int:
    """With sums or remarks at its side, a row of values may be fuller than the header."""
    has_numbers = [any(map(is_numeric, cells)) for _, cells in sample[: top + 1]]
    if all(re.fullmatch(r"\d{4}", cell) for cell in sample[top][1] if is_numeric(cell)):
        return top
    above = (place for place in range(top) if has_numbers[place + 1] and not has_numbers[place])
    return next((x for x in above if _filled(sample[x][1]) > 1 and all(sample[x][1][:2]) and not sample[x][1][-1]), top)


def _below_settings(sample: list[Row], width: int) -> int:
    """Lines such as `Author,Doe` may outnumber the rows of a wider table. 0 if they do not."""
    top = next((place for place, (_, cells) in enumerate(sample[:-1]) if _filled(cells) > width), 0)
    has_numbers = [any(map(is_numeric, cells)) for _, cells in sample[: top + 2]]
    is_table = has_numbers[top:] == [False, True] and len(sample[top][1]) == len(sample[top + 1][1])
    return top if is_table and sum(has_numbers[:top]) < top / 2 else 0


def _is_caption(cells: list[str], below: list[str]) -> bool:
    """Its commas may give it as many cells as the header."""
    return bool(_TITLE.match(cells[0])) and not all(map(is_numeric, below[-1:]))


def are_numbered(body: list[Row], width: int) -> bool:
    """As R's `write.table` does it, with no cell for the numbers in the header."""
    rows = [cells for _, cells in body]
    return bool(rows) and all(len(x) == width + 1 and x[0] == str(n) and x[-1] for n, x in enumerate(rows, 1))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def states_units(body: list[Row]) -> bool:
    """Whether the first row has no label, and text where the next one has numbers."""
    if len(body) < 2 or len(body[0][1]) != len(body[1][1]):
        return False
    (first, *cells), (_, *below) = body[0][1], body[1][1]
    stated = [(cell, under) for cell, under in zip(cells, below, strict=True) if not is_absent(cell)]
    is_text = all(not is_numeric(cell) and (is_numeric(under) or is_absent(under)) for cell, under in stated)
    return bool(stated and is_text and (is_absent(first) or re.fullmatch(r"(?i)units?:?|\(.*\)|\[.*\]", first)))
