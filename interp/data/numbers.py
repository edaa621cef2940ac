"""A variable's entries as float64, with NaN for those that are absent."""

import contextlib
import re

import numpy as np
import xarray as xr

from interp.data.formats.arrays import distinct_in, values_of
from interp.data.formats.cells import number_in_cell
from interp.data.formats.contents import MAY_BE_THOUSANDS
from interp.data.formats.netcdf import outside_valid_range
from interp.data.sources import Source
from interp.errors import fault
from interp.wording import count

_GROUPED_DIGITS = re.compile(r"[-+−]?\d+([,.'\s]\d+)+")
_ONE_STYLE = "write all numbers with decimal points, and without separators of thousands"
_NETCDF_DEFAULT_FILL = 9.969209968386869e36
_HUGE_FILLS = np.array([1e20, 1e30, 1e35, 1e36], np.float32)
_NINES = np.array([-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999], np.float32)


def parse_numbers(array: xr.DataArray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and which entries are neither a number nor a mark of absence."""
    cells = values_of(array)
    if cells.dtype.kind in "biuf":
        return cells.astype(float), np.zeros(cells.shape, bool)
    if cells.dtype.kind not in "OUST":
        return np.full(cells.shape, np.nan), np.ones(cells.shape, bool)
    flat = cells.ravel().astype(object)
    with contextlib.suppress(ValueError, TypeError):
        # Python would read `1_2` as 12.
        if "_" not in "".join(flat):
            return np.where(flat == "", "nan", flat).astype(float).reshape(cells.shape), np.zeros(cells.shape, bool)
    codes, distinct = distinct_in(flat, use_na_sentinel=False)
    parsed = [number_in_cell(cell) for cell in distinct]
    numbers = np.array([np.nan if number is None else number for number in parsed], float)
    junk = np.array([number is None for number in parsed], bool)
    return numbers[codes].reshape(cells.shape), junk[codes].reshape(cells.shape)


def read_numbers(source: Source, array: xr.DataArray, used: np.ndarray) -> np.ndarray:
    """Refuses, among the `used` entries, any that would be misread."""
    numbers, junk = parse_numbers(array)
    numbers[~used | np.isclose(numbers, _NETCDF_DEFAULT_FILL, rtol=1e-6)] = np.nan
    for wrong, what, fix in (
        (junk & used, "is not a number", "correct it, or leave the cell empty if the value is absent"),
        (_doubtful_points(array) & used, "may count thousands, as other columns have decimal commas", _ONE_STYLE),
        (np.isinf(numbers), "is infinite", "leave it empty, or NaN, if the value is absent"),
        (_undeclared_fills(numbers), "looks like a fill value", "declare it as `_FillValue`, or leave the cell empty"),
        (outside_valid_range(array, numbers), "is outside the file's own valid range", "mask it, or correct the range"),
    ):
        if wrong.any():
            first = int(np.argmax(wrong))
            total = f" ({count(int(wrong.sum()), 'such value')})" if wrong.sum() > 1 else ""
            cell = str(array.values.ravel()[first])[:60]
            if _GROUPED_DIGITS.fullmatch(cell) and junk.any():
                fix = _ONE_STYLE
            raise fault(f"`{cell}` in `{array.name}`, at {source.place(array, first)}, {what}{total}", fix=fix)
    return numbers


def _doubtful_points(array: xr.DataArray) -> np.ndarray:
    if not array.attrs.get(MAY_BE_THOUSANDS):
        return np.zeros(array.shape, bool)
    return np.array(["." in cell for cell in array.values], bool)


def _undeclared_fills(numbers: np.ndarray) -> np.ndarray:
    """Customary fill values that lie far outside the rest."""
    with np.errstate(over="ignore"):
        single = numbers.astype(np.float32)
    suspects = np.isin(np.abs(single), _HUGE_FILLS) | np.isin(single, _NINES)
    if not suspects.any():
        return suspects
    rest = numbers[~suspects & np.isfinite(numbers)]
    if not rest.size:
        return suspects
    return suspects & (np.abs(numbers - np.median(rest)) > 3 * max(np.ptp(rest), 1))
