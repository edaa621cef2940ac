"""The conversions between the units that archives use for one variable."""

from __future__ import annotations

import re

from interp.units.factors import ratio, ratio_of
from interp.units.spelling import CELSIUS, FAHRENHEIT, FREEZING, parse, temperature_scale

TEMPERATURES = ("tas", "tasmax", "tasmin", "ts", "ta", "tos")
KELVIN_RANGE = (150, 350)
LARGEST_ANOMALY = 100
"""In K: no temperature is so low."""
_USUAL_SPELLINGS = ("K", "degC", "Pa", "hPa", "kg m-2 s-1", "mm/s", "mm/day")


def standard_spelling(units: str) -> str:
    return next((name for name in _USUAL_SPELLINGS if units and parse(name) == parse(units)), units)


def is_difference(units: str, typical: float, words: str) -> bool:
    """Whether a temperature is an anomaly, to judge by its description or its values."""
    is_called_so = bool(re.search("anomal|difference|relative to|change from", words, re.IGNORECASE))
    return is_called_so or (units == "K" and abs(typical) < LARGEST_ANOMALY)


def conversion(source: str, target: str, of_difference: bool = False) -> tuple[float, float] | None:
    """The scale, and the offset that follows it. None unless both are certain."""
    if source == target:
        return 1, 0
    scales = temperature_scale(source), temperature_scale(target)
    if not source or not target or FAHRENHEIT in scales or any(scales) != all(scales):
        return None
    found = ratio_of(source, target)
    # Archives write `1` beside percentages and salinities too.
    if not found.factor or found.doubt or (ratio(parse(source)).factor and not found.is_one):
        return None
    return found.factor, 0 if of_difference else FREEZING * ((scales[0] == CELSIUS) - (scales[1] == CELSIUS))
