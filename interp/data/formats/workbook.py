"""Excel workbooks. A sheet becomes rows of text, and is then read as any other table."""

from __future__ import annotations

import functools
import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from interp.data.formats.contents import Contents
from interp.data.formats.headings import Row
from interp.data.formats.table import Layout, table_of
from interp.errors import fault


def read_workbook(content: bytes, file: str) -> Contents:
    """The one sheet that has cells, or each of several as a part."""
    written = _loaded(content, file, data_only=False)
    computed = functools.cache(lambda: _loaded(content, file, data_only=True))

    def read(sheet: Any, title: str) -> Contents:
        return table_of(_rows(sheet, lambda: computed()[sheet.title]), Layout(title, None))

    # One row is a remark, and no table.
    sheets = [x for x in written.worksheets if len({cell.row for cell in _stored(x) if cell.value is not None}) > 1]
    if not sheets:
        raise fault(f"{file} holds no table")
    parts = {sheet.title: functools.partial(read, sheet, f"{file} (sheet {sheet.title})") for sheet in sheets}
    only = read(sheets[0], file) if len(sheets) == 1 else Contents()
    return Contents(only.dataset, only.notes, parts=parts, part_noun="sheet")


def _loaded(content: bytes, file: str, data_only: bool) -> Any:
    import openpyxl

    try:
        # It warns of styles and extensions that it would not write back.
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(content), data_only=data_only, keep_links=False)
    except Exception as error:  # A damaged workbook fails in the zip, XML or cell readers, each in its own way.
        raise fault(f"cannot read {file} as a workbook: {error}", fix="save it again, as .xlsx or CSV") from None


def _stored(sheet: Any) -> Iterator[Any]:
    """`iter_rows` would visit every empty cell up to the last one that has a style, which may be in row 1,048,576."""
    return iter(sheet._cells.values())


def _rows(sheet: Any, computed: Callable[[], Any]) -> Iterator[Row]:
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
            for number in rows.keys() & range(merged.min_row, merged.max_row + 1):
                rows[number][merged.min_col] = text
    kept = {number: row for number, row in sorted(rows.items()) if not _is_comment(row[min(row)])}
    columns = sorted({column for row in kept.values() for column in row})
    # A title may start further left than the table.
    shared = [min(row) for row in kept.values() if len(row) > 1]
    columns = [column for column in columns if column >= min(shared, default=0)]
    every = ((number, [row.get(column, "") for column in columns]) for number, row in kept.items())
    return (row for row in every if any(row[1]))


def _is_comment(first: str) -> bool:
    from openpyxl.cell.cell import ERROR_CODES

    return first.startswith("#") and first not in ("#", *ERROR_CODES)
