"""What one unit is in another. Only units that are spelt differently get as far as importing pint."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from interp.units.spelling import FAHRENHEIT, Unit, in_kelvins

if TYPE_CHECKING:
    from pint import UnitRegistry

_DEFINITIONS = ("decade = 10 * year", "ppb = 1e-9", "psu = 1e-3", "DU = 4.4615e-4 * mol / m**2")
_IN_PINT = {"%": "percent", "Sv": "sverdrup", FAHRENHEIT: "delta_degF", "kt": "kilotonne"}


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
    whole = _registry().Quantity(1.0)
    for symbol, size in sizes.items():
        whole = whole if size is None else whole * size ** float(unit[symbol])
    if unread:
        # `mm SLE` is not `m`, whatever SLE may be.
        is_scaled = whole.dimensionless and not math.isclose(whole.magnitude, 1) and len(unit) > len(unread) + 1
        return Ratio(whole.magnitude, f"`{unread[0]}` is not a known unit") if is_scaled else Ratio(unread=unread)
    if whole.dimensionless:
        return Ratio(_tidy(whole.magnitude), _doubt(unit))
    water = _registry().Quantity(1000.0, "kg / m**3")
    for as_water in (whole * water, whole / water):
        if as_water.dimensionless and not substances:
            is_sure = "mm" in unit or math.isclose(as_water.magnitude, 1)
            doubt = _doubt(unit) or ("" if is_sure else "that factor holds for water, but not for ice or snow")
            return Ratio(_tidy(as_water.magnitude), doubt, "1 kg m-2 of water being 1 mm")
    return Ratio()


def _doubt(unit: Unit) -> str:
    if FAHRENHEIT in unit:
        return "that factor holds for differences only, as the Fahrenheit scale has its own zero"
    if "month" in unit and not unit.keys().isdisjoint({"s", "h", "day"}):
        return "months differ in length, so that factor is an average"
    return ""


def _tidy(factor: float) -> float:
    return float(f"{factor:.14g}")


@functools.cache
def _size(symbol: str) -> Any:
    """In SI units, or None."""
    import pint

    if symbol[0].isdigit():
        return _registry().Quantity(float(symbol))
    if symbol.startswith("`"):
        return None
    try:
        return _registry().Quantity(1.0, _registry().get_name(_IN_PINT.get(symbol, symbol))).to_base_units()
    except pint.PintError:
        return None


@functools.cache
def _registry() -> UnitRegistry:
    import pint

    registry: UnitRegistry = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
