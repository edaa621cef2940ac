"""What one unit is in another. Only units that are spelt differently get as far as importing UDUNITS."""

from __future__ import annotations

import contextlib
import functools
import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from interp.units.spelling import FAHRENHEIT, Unit, in_kelvins, product

_UNLIKE_UDUNITS = {
    "psu": "1e-3",
    "decade": "10 year",
    "century": "100 year",
    "ka": "1000 year",
    "Sv": "sverdrup",
    "kt": "1000 tonne",
    FAHRENHEIT: "degR",
}
_WATER = "1000 kg m-3"


@dataclass(frozen=True)
class Ratio:
    """The quotient of two units."""

    factor: float | None = None
    """None unless they measure the same thing."""
    doubt: str = ""
    """Why the factor cannot be applied without asking."""
    assumes: str = ""
    unread: tuple[str, ...] = ()
    """Symbols that mean nothing here, so that the units can be called neither the same nor different."""

    @property
    def is_one(self) -> bool:
        return self.factor is not None and math.isclose(self.factor, 1) and not self.doubt


def ratio(quotient: Unit) -> Ratio:
    unit = in_kelvins(quotient)
    substances = [symbol for symbol in unit if symbol.startswith("of ")]
    if len(substances) > 1:
        return Ratio()
    # CMIP writes `kg m-2` for carbon, where others write `kg C m-2`.
    unit = {symbol: power for symbol, power in unit.items() if symbol not in substances}
    if not unit:
        return Ratio(1.0)
    sizes = {symbol: _size(symbol) for symbol in unit}
    unread = tuple(symbol.strip("`") for symbol, size in sizes.items() if size is None)
    known = [(size, unit[symbol]) for symbol, size in sizes.items() if size is not None]
    factor = _pure_number(known)
    if unread:
        # `mm SLE` is not `m`, whatever SLE may be.
        is_scaled = factor and not math.isclose(factor, 1) and len(known) > 1
        return Ratio(factor, f"`{unread[0]}` is not a known unit") if is_scaled else Ratio(unread=unread)
    if factor:
        return Ratio(factor, _doubt(unit))
    for power in () if substances else (1, -1):
        if factor := _pure_number([*known, (_size(_WATER), Fraction(power))]):
            is_sure = "mm" in unit or math.isclose(factor, 1)
            doubt = _doubt(unit) or ("" if is_sure else "that factor holds for water, but not for ice or snow")
            return Ratio(factor, doubt, "1 kg m-2 of water being 1 mm")
    return Ratio()


def ratio_of(units: str, other: str) -> Ratio:
    return ratio(product([(Fraction(1), units), (Fraction(-1), other)]))


def _doubt(unit: Unit) -> str:
    if FAHRENHEIT in unit:
        return "that factor holds for differences only, as the Fahrenheit scale has its own zero"
    if "month" in unit and not unit.keys().isdisjoint({"s", "h", "day"}):
        return "months differ in length, so that factor is an average"
    return ""


def _pure_number(factors: list[tuple[Any, Fraction]]) -> float | None:
    """The value of a product of powers of units, if it has no dimensions."""
    from cf_units import Unit, suppress_errors

    root = math.lcm(*(power.denominator for _, power in factors))
    with suppress_errors(), contextlib.suppress(ValueError, OverflowError):
        whole = math.prod((size ** int(power * root) for size, power in factors), start=Unit("1"))
        if whole.is_convertible("1"):
            return float(f"{whole.convert(1.0, '1') ** (1 / root):.14g}")
    return None


@functools.cache
def _size(symbol: str) -> Any:
    """None if UDUNITS does not know it."""
    from cf_units import Unit, suppress_errors

    with suppress_errors(), contextlib.suppress(ValueError):
        if not symbol.startswith("`") and (size := Unit(_UNLIKE_UDUNITS.get(symbol, symbol))).is_udunits():
            return size
    return None
