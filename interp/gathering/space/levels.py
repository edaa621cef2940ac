"""One level of a vertical axis. Levels are matched, never interpolated."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.wording import listing

_HECTOPASCALS = {"pa": 0.01, "hpa": 1, "kpa": 10, "mb": 1, "mbar": 1, "millibar": 1, "millibars": 1}
_METRES = {"m": 1, "meter": 1, "meters": 1, "metre": 1, "metres": 1, "cm": 0.01, "centimeters": 0.01, "km": 1000}
_NAMES = ("plev", "lev", "level", "pressure", "pressure_level", "depth", "deptht", "olevel", "height")
_SURFACE_HPA = 1100


@dataclass(frozen=True)
class Level:
    value: float
    unit: str

    def __str__(self) -> str:
        return f"{self.value:g}{self.unit}"


def parse_level(text: str | float) -> Level:
    found = re.fullmatch(r"\s*(-?\d+\.?\d*)\s*([a-z]*)\s*", str(text).casefold())
    if not found or found[2] not in ("", *_HECTOPASCALS, *_METRES):
        raise fault(f"`{text}` is not a level", fix="write it as 850hPa, 85000Pa or 100m")
    scale, unit = _standard(found[2])
    return Level(float(found[1]) * scale, unit)


def vertical_axis(array: xr.DataArray) -> xr.DataArray | None:
    for name, axis in array.coords.items():
        is_pressure = _standard(axis.attrs.get("units", ""))[1] == "hPa"
        is_vertical = is_pressure or axis.attrs.get("axis") == "Z" or "positive" in axis.attrs or name in _NAMES
        # The 2 m of near-surface variables is no level to choose.
        if name == "height" and axis.size == 1:
            continue
        if is_vertical and axis.dtype.kind in "iuf" and (name in array.dims or (is_pressure and not axis.ndim)):
            return axis
    return None


def choose_level(axis: xr.DataArray, wanted: Level | None) -> tuple[int, Level]:
    scale, unit = _standard(axis.attrs.get("units", ""))
    values = np.ravel(axis.values).astype(float) * scale
    levels = [Level(float(f"{value:.5g}"), unit) for value in values]
    choices = f"give --level with one of {listing(levels, most=40, last='or')}"
    if wanted is None:
        if len(levels) > 1:
            raise fault(f"there are several levels of `{axis.name}`", fix=choices)
        return 0, levels[0]

    def matches(value: float) -> np.ndarray:
        return np.flatnonzero(np.isclose(values, value, rtol=1e-4, atol=0))

    value = wanted.value
    if unit == "hPa" and not wanted.unit:
        if value > _SURFACE_HPA:
            value /= 100
        elif matches(value / 100).size:
            raise fault(f"--level {wanted} may be in Pa or in hPa", fix=f"write {wanted}hPa or {wanted}Pa")
    if wanted.unit not in ("", unit) or not matches(value).size:
        raise fault(f"there is no level {wanted}", fix=choices)
    return int(matches(value)[0]), Level(value, unit)


def _standard(unit: object) -> tuple[float, str]:
    word = str(unit).strip().casefold()
    if word in _HECTOPASCALS:
        return _HECTOPASCALS[word], "hPa"
    return (_METRES[word], "m") if word in _METRES else (1, "")
