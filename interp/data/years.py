"""Years and months from dates, and annual means of monthly or daily values."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.formats.arrays import reading, values_of
from interp.data.labels import read_labels
from interp.data.sources import Source, folded
from interp.errors import fault

CALENDAR_PARTS = ("year", "month")
DATES = "taken from the dates in"
AVERAGED = "stands for a mean over its dates"
"""Attributes of a `year` that interp made."""

_DATE = re.compile(r"(-?\d{4,5})[-/](0?[1-9]|1[0-2])(?:-(\d\d)(?:[ T].*)?)?")
_COUNTED_IN_MONTHS = re.compile(r"\s*(month|year)s? since (\d+)(?:-(\d+))?.*", re.IGNORECASE)


def with_calendar(source: Source, wanted: Collection[str]) -> Source:
    """A source with a time axis also has a `year` and a `month`, unless the spec uses its dates as they are."""
    for part in (part for part in CALENDAR_PARTS if part in wanted and source.find(part) is None):
        axes = [name for name in source.names if _is_time_axis(source.dataset[name]) and folded(name) not in wanted]
        if len(axes) == 1 and (dated := with_part_of_dates(source, part, source.dataset[axes[0]])):
            source = dated
    return source


def with_part_of_dates(source: Source, part: str, times: xr.DataArray, averaged: bool = False) -> Source | None:
    """None if these are no dates."""
    if (dates := dates_of(source, times)) is None:
        return None
    attrs = {DATES: times.name, AVERAGED: averaged}
    values = dates[CALENDAR_PARTS.index(folded(part))]
    dataset = source.dataset.drop_vars([x for x in source.names if folded(x) == folded(part)])
    if times.name not in dataset.variables:
        # The dates were called `year` themselves.
        attrs[DATES] = f"date of {times.name}"
        dataset = dataset.rename_dims({times.name: attrs[DATES]}) if times.name in dataset.dims else dataset
        dims = [attrs[DATES] if dim == times.name else dim for dim in times.dims]
        dataset = dataset.assign_coords({attrs[DATES]: (dims, times.values, times.attrs)})
    dims = list(dataset[attrs[DATES]].dims)
    return dataclasses.replace(source, dataset=dataset.assign_coords({part: (dims, values, attrs)}))


def dates_of(source: Source, times: xr.DataArray) -> np.ndarray | None:
    """The year, month and day of each entry, along a first axis. NaN where an entry has no date."""
    times = _centred(source, times)
    if counted := _COUNTED_IN_MONTHS.fullmatch(str(times.attrs.get("units", ""))):
        steps = values_of(times) * (12 if counted[1].lower() == "year" else 1)
        years, months = np.divmod(np.floor(12 * int(counted[2]) + int(counted[3] or 1) - 1 + steps + 1e-3), 12)
        return np.stack([years, months + 1, np.ones(years.shape)])
    codes, labels = read_labels(times)
    dates = [date for label in labels if (date := _DATE.fullmatch(str(label)))]
    if not dates or len(dates) < len(labels):
        return None
    return np.array([*(date.groups("1") for date in dates), [np.nan] * 3], float).T[:, codes]


def annual_means(
    source: Source, times: xr.DataArray, at: np.ndarray, cells: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each cell, weighted by days, or NaN if it is incomplete; and the years that have such cells.

    A cell is one year of one series, and has no date twice. `at` is the place of each value along `times`.
    """
    dates = dates_of(source, times)
    assert dates is not None
    years, months, days = np.nan_to_num(dates, nan=1).astype(int)
    is_daily = not pd.Index(in_month := cells * 13 + months[at]).is_unique
    if is_daily and not pd.Index(in_month * 32 + days[at]).is_unique:
        raise fault(f"`{times.name}` in {source.title} has several times in one day", fix="give daily or monthly means")
    distinct, place = np.unique(years, return_inverse=True)
    lengths = np.array([_month_lengths(int(year), times) for year in distinct])
    shares = ((1 if is_daily else lengths[place, months - 1]) / lengths.sum(axis=1)[place])[at]
    is_complete = np.isclose(np.bincount(cells, shares), 1, rtol=1e-6)
    means = np.where(is_complete, np.bincount(cells, shares * values), np.nan)
    return means, np.unique(years[at[~is_complete[cells]]])


def _month_lengths(year: int, times: xr.DataArray) -> list[int]:
    import cftime

    calendar = str(times.attrs.get("calendar", "")) or getattr(times.values.flat[0], "calendar", "proleptic_gregorian")
    with reading(f"the dates of `{times.name}`", "check its `units` and `calendar`"):
        return [cftime.datetime(year, month, 1, calendar=calendar.lower()).daysinmonth for month in range(1, 13)]


def _is_time_axis(array: xr.DataArray) -> bool:
    has_times = " since " in str(array.attrs.get("units", "")) or array.dtype.kind == "M"
    return array.ndim == 1 and (folded(str(array.name)) in ("time", "date") or (has_times and array.name in array.dims))


def _centred(source: Source, times: xr.DataArray) -> xr.DataArray:
    """Some models stamp a mean with the end of its period, which is in the next month or year."""
    name = str(times.attrs.get("bounds", times.encoding.get("bounds")))
    bounds = source.dataset.variables.get(name)
    if bounds is None or bounds.shape != (*times.shape, 2) or (bounds.dtype.kind in "MO") != (times.dtype.kind in "MO"):
        return times
    (start, end), stamps = values_of(source.dataset[name]).T, values_of(times)
    if not ((start <= stamps) & (stamps <= end)).all():
        return times
    return xr.DataArray(start + (end - start) / 2, dims=times.dims, name=times.name, attrs=times.attrs)
