"""What every reader gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd
import xarray as xr

from interp.limits import MOST_CELLS, MOST_COLUMNS, check_limit

ROW = "row of the table"
REPEATED = "another column has its name"
MAY_BE_THOUSANDS = "its points may separate thousands"
ALSO_CALLED = "also called"
"""The attribute that gives a variable a second name: `ECS` for the column `ECS (K)`."""
_WITH_BRACKETS = re.compile(r"(.+?)\s*(?:\((.+)\)|\[(.+)\])")
_UNITS = re.compile(
    r"(1(e|0\^|0\*\*)\S+ )?([°º]|%|℃|deg|(K|[Kk]elvin|[Cc]elsius|Wm?|[ZE]?J|[mck]?m|h?Pa|kg|[GMPT][gt]C?|pp[mb]v?|Sv"
    r"|psu|years?|yr|days?)(?![A-Za-z]))"
)
"""How units start. Brackets may also hold a method or a level: `ECS (Gregory)`, `ta (850 hPa)`."""


@dataclass(frozen=True)
class Contents:
    dataset: xr.Dataset = field(default_factory=xr.Dataset)
    notes: tuple[str, ...] = ()
    row_noun: str = "row"
    parts: Mapping[str, Callable[[], Contents]] = field(default_factory=dict)
    """The sheets of a workbook, or the groups of a netCDF file or Zarr store, read when they are asked for."""
    part_noun: str = "group"


def check_shape(file: str, rows: int, columns: int) -> None:
    """Before the cells are laid out, since a sheet or JSON need not hold the empty ones."""
    check_limit(f"{file} has {{}} columns", columns, MOST_COLUMNS)
    check_limit(f"{file} has {{}} cells", rows * columns, MOST_CELLS)


def table_dataset(
    cells: pd.DataFrame, units: Mapping[str, str] | None = None, may_be_thousands: Collection[str] = ()
) -> xr.Dataset:
    """A variable for each column, along the frame's index, which says where in the file each row is."""
    repeated, columns = set(cells.columns[cells.columns.duplicated()]), {}
    for name, column in cells.items():
        attrs: dict[str, object] = {REPEATED: name in repeated, MAY_BE_THOUSANDS: name in may_be_thousands}
        if units and units.get(name):
            attrs["units"] = units[name]
        if heading := _WITH_BRACKETS.fullmatch(str(name)[:300]):
            inside = (heading[2] or heading[3]).strip()
            attrs |= {ALSO_CALLED: heading[1]} | ({"units": inside} if _UNITS.match(inside) else {})
        # Without `fastpath`, xarray inspects every cell of text for dates.
        columns[str(name)] = xr.Variable(ROW, column.to_numpy(), attrs, fastpath=True)
    return xr.Dataset(columns, coords={ROW: cells.index.to_numpy()})
