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
from interp.data.formats.table import DECIMAL_POINT, SAMPLE_ROWS, Layout, Row, header_place, table_of, usual_width
from interp.errors import InterpError, fault

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 50_000
_COMMENT = re.compile(r'^[ "]*#(?!N/A|[,;\t|"]).*', re.MULTILINE)
_RULE = re.compile(r"^(?=.*[-=_─]{3})[-=_─+|: \t]+$|^```\w*$", re.MULTILINE)
_UNITS = re.compile(r"^# *units?: *([^,;\n]+?)[ ,;]*$", re.MULTILINE | re.IGNORECASE)


def read_text(text: str, file: str) -> Contents:
    plain = _COMMENT.sub("", text) if "#" in text else text
    plain = _RULE.sub("", plain) if any(mark * 3 in plain for mark in "-=_─`") else plain
    # Whole lines, and at least a few of them however wide the table is.
    end = max(_SAMPLE_CHARACTERS, sum(len(line) + 1 for line in itertools.islice(io.StringIO(plain), 30)))
    delimiter = _delimiter_of(plain[:end], file)
    rows = _rows(plain, delimiter, file)
    sample = _with_commented_header(list(itertools.islice(rows, SAMPLE_ROWS)), text, delimiter, file)
    units = _UNITS.findall(text[:_SAMPLE_CHARACTERS])
    return table_of(itertools.chain(sample, rows), Layout(file, delimiter, units[0] if len(units) == 1 else ""))


def _rows(text: str, delimiter: str, file: str) -> Iterator[Row]:
    """The rows that are not blank."""
    if delimiter == " " and not re.search(r'(?m)(^|\s)"', text):
        yield from aligned_rows(text, file)
        return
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
    if not samples[" "] and not fit(best)[0]:
        return " "
    if fit(" ")[0] <= fit(best)[0]:
        return best
    # Aligned text may have decimal commas, or tabs of uneven number. A true TSV's empty cells must stay in place.
    header = samples[" "][header_place(samples[" "])][1]
    is_aligned = best not in "".join(header) if best != "\t" else fit(" ")[0] == len(samples[" "])
    return " " if is_aligned or not fit(best)[0] else best


def _with_commented_header(sample: list[Row], text: str, delimiter: str, file: str) -> list[Row]:
    """NumPy writes its header as a comment."""
    top = header_place(sample) if sample else 0
    if not sample or sample[top][0] == 1 or not any(map(DECIMAL_POINT.fullmatch, sample[top][1])):
        return sample
    line, first = sample[top]
    above = text.split("\n", line)[line - 2].strip()
    _, names = next(_rows(above.lstrip("# "), delimiter, file), (0, []))
    return [(line - 1, names), *sample[top:]] if above.startswith("#") and len(names) == len(first) else sample
