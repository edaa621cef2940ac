"""The conversions between the units that archives use for one variable."""

from __future__ import annotations

import re

from interp.units.spelling import parse

TEMPERATURES = ("tas", "tasmax", "tasmin", "ts", "ta", "tos")
KELVIN_RANGE = (150, 350)
_WATER = "kg m-2 s-1"
_IN_BASE = {
    "K": ("K", 1, 0),
    "degC": ("K", 1, 273.15),
    "Pa": ("Pa", 1, 0),
    "hPa": ("Pa", 100, 0),
    _WATER: (_WATER, 1, 0),
    "mm/s": (_WATER, 1, 0),
    "mm/day": (_WATER, 1 / 86400, 0),
    "kg m-2 day-1": (_WATER, 1 / 86400, 0),
}


def standard_spelling(units: str) -> str:
    return next((name for name in _IN_BASE if units and parse(name) == parse(units)), units)


def is_difference(units: str, typical: float, words: str) -> bool:
    """Whether a temperature is an anomaly, to judge by its description or its values."""
    return bool(re.search("anomal|difference|relative to|change from", words, re.I)) or (
        units == "K" and abs(typical) < 100
    )


def conversion(source: str, target: str, of_difference: bool = False) -> tuple[float, float] | None:
    """The scale, and the offset that follows it."""
    (base, scale, offset), (other, back, shift) = (_IN_BASE.get(x, (x, 1, 0)) for x in (source, target))
    is_alike = base == other or (base and other and parse(base) == parse(other))
    return (scale / back, 0 if of_difference else (offset - shift) / back) if is_alike else None
