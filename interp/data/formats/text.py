"""CSV, TSV and other text, as rows of cells."""

from __future__ import annotations

import contextlib
import csv
import io
import itertools
import re
from collections.abc import Iterator

from interp.data.formats.aligned import aligned_rows
from interp.data.formats.contents import Contents
from interp.data.formats.decimals import DECIMAL_COMMA, DECIMAL_POINT
from interp.data.formats.headings import Row, header_place, usual_width
from interp.data.formats.table import SAMPLE_ROWS, Layout, table_of
from interp.errors import InterpError, fault

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 50_000
_COMMENT = re.compile(r'^[ "]*#(?!N/A|[,;\t|"]).*', re.MULTILINE)
_RULE = re.compile(r"^(?=.*[-=_─]{3})[-=_─+|: \t]+$|^(\| *:?-+:? *)+\|$|^```\w*$", re.MULTILINE)
_RULE_MARKS = ("--", "|-", "|:", "===", "___", "─", "```")
"""Far quicker to look for."""
_ONE_VALUE = re.compile(r"\s*[^\s(\[]+ [(\[][^\n]*[)\]]\s*\n\s*\S+\s*")
"""Below a heading such as `tas (degC)`, whose space is no delimiter."""
_UNITS = re.compile(r"^# *units?: *([^,;\n]{1,200}?)[ ,;]*$", re.MULTILINE | re.IGNORECASE)


def read_text(text: str, file: str) -> Contents:
    # Joined files have a byte-order mark inside, and web pages leave spaces of no width.
    text = text.replace("\ufeff", "").replace("\u200b", "")
    unruled = _RULE.sub("", text) if any(mark in text for mark in _RULE_MARKS) else text
    plain = _without_comments(unruled)
    # Whole lines, and at least a few of them however wide the table is.
    end = max(_SAMPLE_CHARACTERS, sum(len(line) + 1 for line in itertools.islice(io.StringIO(plain), 30)))
    delimiter = _delimiter_of(plain[:end], file)
    rows = _rows(unruled, delimiter, file)
    sample = _with_commented_header(list(itertools.islice(rows, SAMPLE_ROWS)), unruled, delimiter, file)
    units = _UNITS.findall(text[:_SAMPLE_CHARACTERS])
    return table_of(itertools.chain(sample, rows), Layout(file, delimiter, units[0] if len(units) == 1 else ""))


def _without_comments(text: str) -> str:
    return _COMMENT.sub("", text) if "#" in text else text


def _rows(text: str, delimiter: str, file: str) -> Iterator[Row]:
    """The rows that are neither blank nor comments."""
    if delimiter == " " and not re.search(r'(?m)(^|\s)"', plain := _without_comments(text)):
        yield from aligned_rows(plain, file)
        return
    line, cells = 1, list[str]()
    # Only where a row starts is `#` a comment: a quoted cell may have several lines.
    numbered = enumerate(io.StringIO(text), 1)
    lines = ("\n" if number == line and "#" in x and _COMMENT.match(x) else x for number, x in numbered)
    # A last empty line comes back as an empty row, unless an open quote has swallowed it.
    reader = csv.reader(itertools.chain(lines, ["\n"]), delimiter=delimiter, skipinitialspace=True)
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
    samples: dict[str, list[Row]] = {delimiter: [] for delimiter in (*_DELIMITERS, " ")}
    for delimiter, rows in samples.items():
        # The sample may end inside a quote. A real fault comes up again when the whole is read.
        with contextlib.suppress(InterpError):
            rows.extend(_rows(text, delimiter, file))

    def fit(delimiter: str) -> tuple[int, int]:
        """How many rows it splits evenly, and into how many cells."""
        width = usual_width(samples[delimiter])
        return (sum(len(cells) == width for _, cells in samples[delimiter]) if width > 1 else 0), width

    best = max(_DELIMITERS, key=fit)
    for other in ";\t" if best == "," else "":
        # Decimal commas, with those of a title and a note, may split more lines evenly than the true delimiter.
        heading = next((cells for _, cells in samples[other] if len(cells) > 1), [","])
        best = other if "," not in "".join(heading) and fit(other)[0] >= max(2, fit(",")[0] / 2) else best
    if not samples[" "] and not fit(best)[0]:
        return " "
    if fit(" ")[0] <= fit(best)[0] or (not fit(best)[0] and _ONE_VALUE.fullmatch(text)):
        return best
    # Aligned text may have decimal commas, or tabs of uneven number. A true TSV's empty cells must stay in place.
    header = samples[" "][header_place(samples[" "])][1]
    is_aligned = best not in "".join(header)
    if best == "\t":
        widths = {len(cells) for _, cells in samples[best] if any(cells[1:])}
        is_aligned = (len(widths) > 1 or 2 * fit(best)[0] <= len(samples[best])) and fit(" ")[0] == len(samples[" "])
    return " " if is_aligned or not fit(best)[0] else best


def _with_commented_header(sample: list[Row], text: str, delimiter: str, file: str) -> list[Row]:
    """NumPy writes its header as a comment."""
    top = header_place(sample) if sample else 0
    if not sample or not any(DECIMAL_POINT.fullmatch(x) or DECIMAL_COMMA.fullmatch(x) for x in sample[top][1]):
        return sample
    line, first = sample[top]
    above = next((x.strip() for x in reversed(text.split("\n", line)[: line - 1]) if x.strip("#-= ")), "")
    _, names = next(_rows(above.lstrip("# "), delimiter, file), (0, []))
    return [(line - 1, names), *sample[top:]] if above.startswith("#") and len(names) == len(first) else sample
