"""Which month, day or hour each step of a file stands for, on any calendar."""

from __future__ import annotations

import functools
import re
import warnings
from dataclasses import dataclass, replace

import cftime
import numpy as np
import xarray as xr

from interp.errors import fault
from interp.gathering.time.seasons import MONTHS

_SLOTS = 31 * 24
_MINUTE = 1 / 1440
_DAYS = {"1hr": 1 / 24, "3hr": 1 / 8, "6hr": 1 / 4, "12hr": 1 / 2, "day": 1, "mon": 30, "yr": 365}
_CALENDARS = {"no_leap": "noleap", "365": "noleap", "360": "360_day"}
_WHOLE_STEP = {"mon": 0.85, "yr": 0.95}
_MOST_DAYS = 366 * 100_000


@dataclass(frozen=True, eq=False)
class Timeline:
    frequency: str
    calendar: str
    keys: np.ndarray
    """For each step, the hour at which it starts if all months had 31 days: the same number on every calendar."""
    partial: tuple[int, ...] = ()
    """The steps that by their bounds cover only part of their month or year."""
    renumbered: int = 0
    """The years that were taken off the file's own."""

    def __getitem__(self, steps: np.ndarray) -> Timeline:
        return Timeline(self.frequency, self.calendar, self.keys[steps], (), self.renumbered)

    def earlier_by(self, years: int) -> Timeline:
        return Timeline(self.frequency, self.calendar, self.keys - years * 12 * _SLOTS, self.partial, years)

    @property
    def months(self) -> np.ndarray:
        """Counted from January of year 0."""
        return self.keys // _SLOTS

    def lengths(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each step, in days and in months."""
        if self.frequency == "yr":
            return np.full(self.keys.size, 365.0), np.full(self.keys.size, 12.0)
        months, places = np.unique(self.months + 12 * self.renumbered, return_inverse=True)
        whole = (_starts(self.calendar, months + 1) - _starts(self.calendar, months))[places]
        days = whole if self.frequency == "mon" else np.full(whole.size, _DAYS[self.frequency])
        return days.astype(float), days / whole

    def date(self, key: int) -> str:
        month, hour = divmod(int(key), _SLOTS)
        text = f"{month // 12:04}-{month % 12 + 1:02}-{hour // 24 + 1:02} {hour % 24:02}h"
        return text[: {"yr": -10, "mon": -7, "day": -4}.get(self.frequency)]

    def extent(self, keys: np.ndarray) -> str:
        return " to ".join(dict.fromkeys([self.date(keys.min()), self.date(keys.max())]))


def time_axis(array: xr.DataArray) -> xr.DataArray | None:
    axes = [x for x in array.coords.values() if " since " in str(x.attrs.get("units", "")) and x.ndim <= 1]
    return max(axes, key=lambda axis: (axis.name in array.dims, axis.ndim, axis.name == "time"), default=None)


def read_timeline(dataset: xr.Dataset, time: xr.DataArray, name: str, stamps: str | None) -> Timeline:
    if "climatology" in time.attrs:
        raise fault("this is a climatology, which has no years")
    calendar = str(time.attrs.get("calendar", "standard")).strip().lower()
    calendar = _CALENDARS.get(calendar, calendar)
    days = _days(np.ravel(time.values), time.attrs["units"], calendar)
    bounds = _bounds(dataset, time, calendar, days)
    stated = str(dataset.attrs.get("frequency", ""))
    frequency = _frequency(days, bounds, stated)
    # Times that are counted in months or years say nothing of the day.
    if not re.match(r"\s*(month|year)", time.attrs["units"], re.IGNORECASE):
        if frequency == "yr" and bounds is None and _is_one_month_a_year(days, calendar, stated):
            frequency = "mon"
        elif frequency == "yr" and bounds is not None:
            _check_years(bounds, calendar)
        elif frequency == "mon":
            _check_calendar(np.ravel(time.values), time.attrs["units"], calendar)
    if bounds is None:
        at_end = _stamped_at_end(_timeline(days + _MINUTE, frequency, calendar), days, name, stamps)
        return _timeline(days - _MINUTE if at_end else days + _MINUTE, frequency, calendar)
    middles, widths = bounds.mean(axis=1), np.diff(bounds).ravel()
    if frequency == "mon":
        # A stamp well inside a month leaves no doubt, whatever the bounds say.
        early, late = (_timeline(days + shift, frequency, calendar).keys for shift in (-5, 5))
        middles = np.where(early == late, days, middles)
    partial = np.flatnonzero(widths < _WHOLE_STEP.get(frequency, 0) * np.quantile(widths, 0.5, method="higher"))
    return replace(_timeline(middles + _MINUTE, frequency, calendar), partial=tuple(partial.tolist()))


def _days(values: np.ndarray, units: str, calendar: str) -> np.ndarray:
    """As ordinals of the calendar, with fractions."""
    if not values.size:
        raise fault("there are no time steps", fix="download it again")
    unit, _, origin = units.partition(" since ")
    months = {"month": 1, "year": 12}.get(unit.strip().lower().removesuffix("s"))
    try:
        with warnings.catch_warnings(action="ignore"):
            zero, one = cftime.num2date(
                [0, 1], f"days since {origin}" if months else units, calendar, True, False, True
            )
    except (ValueError, TypeError, OverflowError):
        raise fault(f"times in `{units}` on the calendar `{calendar}` are not dates") from None
    values = values.astype(float)
    if not np.all(np.abs(values) * (30 * months if months else (one - zero).total_seconds() / 86400) < _MOST_DAYS):
        raise fault("some times are missing or impossible", fix="download it again")
    if not months:
        return zero.toordinal(fractional=True) + 0.5 + values * ((one - zero).total_seconds() / 86400)
    # Such units count calendar months or years: any day well inside the one that is meant will do.
    return _starts(calendar, zero.year * 12 + zero.month - 1 + np.floor(values * months + 1e-3).astype(int)) + 14.0


def _bounds(dataset: xr.Dataset, time: xr.DataArray, calendar: str, days: np.ndarray) -> np.ndarray | None:
    """None too where they have no length, or have come adrift from the stamps."""
    names = (str(time.attrs.get("bounds")), f"{time.name}_bnds", f"{time.name}_bounds")
    bounds = next((dataset[name] for name in names if name in dataset.variables), None)
    if bounds is None or bounds.size != 2 * days.size or not np.all(np.abs(bounds.values) < 1e19):
        return None
    units = str(bounds.attrs.get("units", ""))
    pairs = bounds.transpose(*time.dims, ...).values.reshape(-1, 2)
    edges = np.sort(_days(pairs, units if " since " in units else time.attrs["units"], calendar))
    return (
        edges if np.all((edges[:, 0] < edges[:, 1]) & (edges[:, 0] - 1 <= days) & (days <= edges[:, 1] + 1)) else None
    )


def _frequency(days: np.ndarray, bounds: np.ndarray | None, stated: str) -> str:
    """Tools that average or thin a file leave its `frequency` as it was, and some models write wrong bounds."""
    stated = stated.removesuffix("Pt")
    gaps = np.diff(np.unique(days))
    width = None if bounds is None else float(np.median(np.diff(bounds)))
    length = float(np.quantile(gaps, 0.25, method="lower")) if gaps.size else _DAYS.get(stated)
    if width and (not length or width > length or _kind(length) != stated or _kind(width) == "mon"):
        length = width
    if length is None:
        raise fault("there is one time step, and nothing says how long it is")
    if not (kind := _kind(length)):
        raise fault(f"steps of {length:.3g} days are neither years, months, days nor hours")
    return kind


def _kind(days: float) -> str | None:
    return next((kind for kind, usual in _DAYS.items() if abs(days / usual - 1) < 0.1), None)


def _is_one_month_a_year(days: np.ndarray, calendar: str, stated: str) -> bool:
    """A choice of months keeps their stamps, in mid-month. Annual means are stamped at the year's ends or middle."""
    months = _timeline(days, "mon", calendar).months
    is_mid_month = np.all(np.abs(days - _starts(calendar, months) - 15) < 3)
    return bool(is_mid_month) and stated != "yr" and (stated == "mon" or months[0] % 12 not in (0, 5, 6, 11))


def _check_years(bounds: np.ndarray, calendar: str) -> None:
    """Some models' years run from December, which is near enough."""
    whole = bounds[np.diff(bounds).ravel() > 350]
    if whole.size and (first := _timeline(whole[:1, 0] + 15, "mon", calendar).months[0] % 12) not in (0, 11):
        raise fault(f"these are means of years that start in {MONTHS[first]}", fix="give monthly values")


def _check_calendar(values: np.ndarray, units: str, calendar: str) -> None:
    """Without its attribute, a model's calendar would be taken for the real one, and months or years would slip."""
    days = _days(values, units, calendar)
    lengths = set(np.round(np.abs(days[12:] - days[:-12]), 1).tolist())
    implied = "360_day" if lengths == {360} else "noleap" if lengths == {365} and days.size > 9 * 12 else calendar
    if implied != calendar:
        ours, theirs = (_timeline(_days(values, units, x) + _MINUTE, "mon", x).keys for x in (calendar, implied))
        if (ours != theirs).any():
            raise fault(
                f"every year has {lengths.pop():g} days, which does not fit the calendar `{calendar}`",
                fix=f"set the attribute `calendar` of the times to `{implied}`",
            )


def _stamped_at_end(timeline: Timeline, days: np.ndarray, name: str, stamps: str | None) -> bool:
    """Midnight on 1 February stamps February in most files, but January in those of some models."""
    if timeline.frequency not in ("mon", "yr"):
        return stamps == "end"
    if np.any(np.abs(days - _starts(timeline.calendar, timeline.months)) > _MINUTE):
        return False
    first, step = int(timeline.months.min()), 1 if timeline.frequency == "mon" else 12
    dated = re.search(r"(?<!\d)(\d{4})(\d\d)?-\d{4}(\d\d)?(?!\d)", name)
    lag = first - (int(dated[1]) * 12 + int(dated[2] or 1) - 1) if dated else None
    if lag in (0, step):
        return lag == step
    if step == 1 and (first % 12, timeline.months.max() % 12) == (0, 11):
        return False
    if first % 12 and not stamps:
        raise fault(
            "times have no bounds and fall at midnight on the 1st, so each may start a month or end the one before",
            fix="give --stamps start or --stamps end",
        )
    return stamps == "end"


def _timeline(days: np.ndarray, frequency: str, calendar: str) -> Timeline:
    origin, later = _starts(calendar, np.array([2000, 2400]) * 12)
    first, last = (2000 + int((day - origin) * 400 // (later - origin)) for day in (days.min(), days.max()))
    months = np.arange((first - 1) * 12, (last + 2) * 12)
    starts = _starts(calendar, months)
    places = np.searchsorted(starts, days, side="right") - 1
    keys = (months[places] // 12 * 12 if frequency == "yr" else months[places]) * _SLOTS
    if (step := _DAYS[frequency]) <= 1:
        keys += ((days - starts[places]) // step).astype(int) * round(24 * step)
    return Timeline(frequency, calendar, keys.astype(np.int32))


def _starts(calendar: str, months: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return np.array([_start(calendar, month) for month in months.ravel().tolist()]).reshape(months.shape)


@functools.lru_cache(maxsize=2**16)
def _start(calendar: str, month: int) -> int:
    return cftime.datetime(month // 12, month % 12 + 1, 1, calendar=calendar, has_year_zero=True).toordinal()
