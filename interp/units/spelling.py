"""Units as powers of symbols, so that `W/m2` equals `W m-2` without any knowledge of watts."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

from interp.units.linear import combined

Unit = dict[str, Fraction]
KELVIN, CELSIUS, FAHRENHEIT = "K", "degC", "degF"
FREEZING = 273.15
SUBSTANCES = ("C", "CO2", "N", "CH4", "N2O", "SO2")
"""What a mass may be of, as in `PgC`. They are kept as symbols such as `of C`."""

_NONE_STATED = re.compile(r"(?i)|[-?]+|none|nan|n/?a|null|unknown|undefined|unspecified|various")
_FROM_A_BASELINE = re.compile(r"(?i)[\s,(]+(anomal|relative to|w\.?r\.?t|above|change|difference).*")
_DEGREES = r"(?i:(?:deg(?:rees?|s)?[\s_.]*|°\s*))"
_RESPELT = [
    (rf"{_DEGREES}(?i:c|celsius|centigrade)\b|(?i:\bcelsius\b)|^o?[Cc]\b", CELSIUS),
    (rf"{_DEGREES}(?i:k|kelvins?)\b|(?i:\bkelvins?\b)|\bk\b", KELVIN),
    (rf"{_DEGREES}(?i:f|fahrenheit)\b|(?i:\bfahrenheit\b)|^F$", FAHRENHEIT),
    (r"(?i)\bper\s?cent\b", "%"),
    (r"(?i)\s+per\s+", "/"),
    (r"\b([Ww]|kg)m(?=[-^*]|\b)", r"\1 m"),
    (r"\bms(?=(\^|\*\*)?-)", "m s"),
    (r"(?<=-\d)(?=[A-Za-z])", " "),
    (rf"\b([kMGTP]?[gt])[ _]?({'|'.join(SUBSTANCES)})\b", r"\1 §\2§"),
    (r"\b10(?:\*\*|\^|(?=-))([-+]?\d+)", r"1e\1"),
    (r"\*\*|\^", ""),
]
_SYNONYMS = {
    word: symbol
    for symbol, words in {
        "yr": "y a yr yrs year years annum",
        "decade": "dec decade decades",
        "month": "mon month months",
        "day": "d day days",
        "h": "h hr hour hours",
        "s": "sec second seconds",
        "m": "meter meters metre metres gpm",
        "hPa": "hpa mb mbar millibar millibars",
        "Pa": "pa pascal pascals",
        "W": "w watt watts",
        "kg": "kg",
        "km": "km",
        "mm": "mm millimeter millimeters millimetre millimetres",
        "ppm": "ppm ppmv",
        "ppb": "ppb ppbv",
        "psu": "psu pss",
        "1": "unitless dimensionless fraction",
    }.items()
    for word in words.split()
}
_KEPT_AS_WRITTEN = ("Mm", "H", "A")
_FACTOR = re.compile(
    r"[\s*.·]*(?:(?P<slash>/)\s*)?"
    r"(?:\((?P<group>[^()]+)\)|(?P<number>\d+\.?\d*(?:[eE][-+]?\d+)?)|§(?P<of>\w+)§|(?P<symbol>[^\W\d]+|%))"
    r"(?P<power>[-+]?\d\b)?"
)


def stated_units(attribute: object) -> str:
    """Empty for all the ways of saying nothing."""
    text = " ".join(str(attribute).split())
    return "" if _NONE_STATED.fullmatch(text) else text


def mentions_a_baseline(text: str) -> bool:
    return bool(_FROM_A_BASELINE.search(text))


@functools.cache
def parse(text: str) -> Unit:
    """Text that is not a product of powers is one symbol, which equals nothing but itself."""
    plain = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", _FROM_A_BASELINE.sub("", text[:200])).replace("º", "°")
    plain = unicodedata.normalize("NFKC", plain).replace("−", "-")
    plain = re.sub(r"[{}$]|^\[|\]$", "", plain)
    for pattern, replacement in _RESPELT:
        plain = re.sub(pattern, replacement, plain)
    unit = _product(plain.strip())
    return {f"`{text}`": Fraction(1)} if unit is None else unit


def temperature_scale(text: str) -> str:
    """Empty unless the units are those of a plain temperature."""
    return next((scale for scale in (KELVIN, CELSIUS, FAHRENHEIT) if parse(text) == {scale: 1}), "")


def in_kelvins(unit: Unit) -> Unit:
    """A step of one degree Celsius is a kelvin. Where their zeros matter is for `zeros.py` to say."""
    return combined((power, {KELVIN if symbol == CELSIUS else symbol: Fraction(1)}) for symbol, power in unit.items())


def product(factors: Iterable[tuple[Fraction, str]]) -> Unit:
    return combined((power, parse(text)) for power, text in factors)


def spelt(factors: list[tuple[Fraction, str]]) -> str:
    """A product of powers of units, as the CF conventions write it. Empty for a pure number, or if it has no name."""
    unit = product(sorted(factors, key=lambda factor: factor[0] < 0))
    if KELVIN in unit and CELSIUS in unit:
        unit = in_kelvins(unit)
    if same := [text for power, text in factors if power == 1 and parse(text) == unit]:
        return same[0]
    if any(power.denominator > 1 or symbol.startswith("`") for symbol, power in unit.items()):
        return ""
    words: list[str] = []
    for symbol, power in sorted(unit.items(), key=lambda item: item[1] < 0):
        if symbol[0].isdigit():
            words.insert(0, f"{float(symbol) ** int(power):g}")
        else:
            words.append(symbol.removeprefix("of ") + (str(power) if power != 1 else ""))
    return " ".join(words)


def _product(text: str) -> Unit | None:
    factors: list[tuple[Fraction, Unit]] = []
    at, divided = 0, False
    while at < len(text):
        found = _FACTOR.match(text, at)
        # In `W/m2 K`, nothing says whether K is above the line or below it.
        if not found or (divided and not found["slash"] and not found["of"]):
            return None
        unit = _product(found["group"].strip()) if found["group"] else _single(found)
        if unit is None:
            return None
        at, divided = found.end(), divided or bool(found["slash"])
        factors.append((Fraction(found["power"] or 1) * (-1 if divided else 1), unit))
    return combined(factors) if factors else None


def _single(found: re.Match[str]) -> Unit | None:
    if found["of"]:
        return {f"of {found['of']}": Fraction(1)}
    if found["number"]:
        symbol = f"{float(found['number']):g}"
        if not re.fullmatch(r"10*|0\.0*1|1e[-+]\d\d", symbol):
            return None
    else:
        word = found["symbol"]
        symbol = word if word in _KEPT_AS_WRITTEN else _SYNONYMS.get(word.casefold(), word)
    return {} if symbol == "1" else {symbol: Fraction(1)}
