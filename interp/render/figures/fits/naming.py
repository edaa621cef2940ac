"""What a quantity is called. `at` holds the labels of its entry, as they follow its name."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from interp.render.figures.drawing.lettering import capitalised, in_units, literal, repeats, symbol
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.wording import listing


@dataclass(frozen=True)
class Wording:
    """`plain` is for a caption, and `axis` for a figure."""

    plain: str
    axis: str
    units: str

    @staticmethod
    def in_words(text: str, units: str) -> Wording:
        return Wording(text, literal(text) + in_units(units), units)


def with_symbol(record: Record, quantity: Quantity, source: str, at: str, units: str) -> Wording:
    """`source`, the data's name for it, leads if it adds anything to the symbol and the description."""
    repeated = repeats(record.model, source, quantity.spelling) or source.casefold() == quantity.description.casefold()
    says_more = bool(source) and not repeated
    about = ": ".join(filter(None, [source if says_more else "", quantity.description]))
    axis = symbol(record.model, quantity.spelling) + literal(at) + in_units(units)
    if not about:
        return Wording(quantity.spelling + at, axis, units)
    lead = literal(about if says_more else capitalised(about))
    return Wording(f"{quantity.spelling}{at} ({about})", f"{lead}, {axis}", units)


def of_several(by_fit: Mapping[str, Wording], at: str, units: str) -> Wording:
    """For fits that each show a target of their own."""
    plain = listing(f"{each.plain} in {name}" for name, each in by_fit.items())
    if len(axes := {each.axis for each in by_fit.values()}) == 1:
        return Wording(plain, axes.pop(), units)
    shared = units if all(each.units for each in by_fit.values()) else ""
    return Wording(plain, f"Value of each target{literal(at)}{in_units(shared)}", shared)
