"""Excel workbooks. A sheet becomes rows of text, and is then read as any other table."""

from __future__ import annotations

import functools
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from interp.data.formats.arrays import reading
from interp.data.formats.contents import Contents, check_shape
from interp.data.formats.headings import Row
from interp.data.formats.table import Layout, table_of
from interp.errors import fault
from interp.limits import LARGEST_TABLE_FILE, MOST_MERGED, check_limit

_RANGE = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?\bref=["']([$A-Z]+[$\d]+:[$A-Z]+[$\d]+)""")


def read_workbook(content: bytes, file: str) -> Contents:
    """The one sheet that has cells, or each of several as a part."""
    written = _loaded(content, file, data_only=False)
    computed = functools.cache(lambda: _loaded(content, file, data_only=True))

    def read(sheet: Any, title: str) -> Contents:
        return table_of(_rows(sheet, lambda: computed()[sheet.title], title), Layout(title, None))

    # One row is a remark, and no table.
    sheets = [x for x in written.worksheets if len({cell.row for cell in _stored(x) if cell.value is not None}) > 1]
    if not sheets:
        raise fault(f"{file} holds no table")
    parts = {sheet.title: functools.partial(read, sheet, f"{file} (sheet {sheet.title})") for sheet in sheets}
    only = read(sheets[0], file) if len(sheets) == 1 else Contents()
    return Contents(only.dataset, only.notes, parts=parts, part_noun="sheet")


def _loaded(content: bytes, file: str, data_only: bool) -> Any:
    import openpyxl

    # It warns of styles and extensions that it would not write back.
    with reading(f"{file} as a workbook", "save it again, as .xlsx or CSV"), warnings.catch_warnings(action="ignore"):
        _check_size(content, file)
        return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only, keep_links=False)


def _check_size(content: bytes, file: str) -> None:
    """openpyxl unpacks every sheet, and makes an object for each cell of a range that is merged or linked."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(f"unpacked, {file} has {{}} bytes", unpacked, LARGEST_TABLE_FILE)
        ranges = [CellRange(x.decode()) for member in archive.infolist() for x in _RANGE.findall(archive.read(member))]
    cells = sum(each.size["rows"] * each.size["columns"] for each in ranges)
    check_limit(
        f"{file} has {{}} merged or linked cells", cells, MOST_MERGED, fix="unmerge them, or save the sheet as CSV"
    )


def _stored(sheet: Any) -> Iterator[Any]:
    """`iter_rows` would visit every empty cell up to the last one that has a style, which may be in row 1,048,576."""
    return iter(sheet._cells.values())


def _rows(sheet: Any, computed: Callable[[], Any], title: str) -> Iterator[Row]:
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in _stored(sheet):
        value = cell.value
        if cell.data_type == "f":
            result = computed().cell(cell.row, cell.column)
            # A program that writes formulas does not compute them. Such a cell is not empty.
            value = "=formula without a value" if result.value is None and result.data_type == "n" else result.value
        if value is not None and (text := str(value).strip()):
            rows[cell.row][cell.column] = text
    # A name that is merged down several rows belongs to each of them.
    for merged in sheet.merged_cells.ranges:
        if merged.min_col == merged.max_col and (text := rows.get(merged.min_row, {}).get(merged.min_col, "")):
            for number in filter(rows.__contains__, range(merged.min_row, merged.max_row + 1)):
                rows[number][merged.min_col] = text
    kept = {number: row for number, row in sorted(rows.items()) if not _is_comment(row[min(row)])}
    columns = sorted({column for row in kept.values() for column in row})
    # A title may start further left than the table.
    shared = [min(row) for row in kept.values() if len(row) > 1]
    columns = [column for column in columns if column >= min(shared, default=0)]
    check_shape(title, len(kept), len(columns))
    every = ((number, [row.get(column, "") for column in columns]) for number, row in kept.items())
    return (row for row in every if any(row[1]))


def _is_comment(first: str) -> bool:
    from openpyxl.cell.cell import ERROR_CODES

    return first.startswith("#") and first not in ("#", *ERROR_CODES)
