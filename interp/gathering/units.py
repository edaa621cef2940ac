"""One unit for all the files of a variable."""

from __future__ import annotations

import re

TEMPERATURES = ("tas", "tasmax", "tasmin", "ts", "ta", "tos")
_SPELLINGS = {
    "K": r"k|kelvins?|deg(rees?)?k",
    "degC": r"c|°c|celsius|deg(rees?)?c(elsius)?",
    "Pa": r"pa|pascals?",
    "hPa": r"hpa|mb|mbar|millibars?",
    "kg m-2 s-1": r"kg(m-2|/m2)(s-1|/s)|mm(s-1|/s)",
    "mm/day": r"(mm|kg(m-2|/m2))(d(ay)?-1|/d(ay)?)",
    "W m-2": r"w(m-2|/m2)",
    "m s-1": r"m(s-1|/s)",
    "%": r"%|percent",
}
_IN_BASE = {"degC": ("K", 1, 273.15), "hPa": ("Pa", 100, 0), "mm/day": ("kg m-2 s-1", 1 / 86400, 0)}


def standard_spelling(units: str) -> str:
    word = re.sub(r"[\s_^*.]", "", units.casefold())
    return next((name for name, spelling in _SPELLINGS.items() if re.fullmatch(spelling, word)), units.strip())


def conversion(source: str, target: str) -> tuple[float, float] | None:
    """The scale, and the offset that follows it."""
    (base, scale, offset), (other, back, shift) = (_IN_BASE.get(x, (x, 1, 0)) for x in (source, target))
    return (scale / back, (offset - shift) / back) if base == other else None
