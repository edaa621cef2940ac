"""Text for matplotlib, which reads anything between two dollar signs as mathematics."""

from __future__ import annotations

import functools
import re
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from interp.model import names
from interp.model.model import Model
from interp.render.equations.latex import latex
from interp.render.equations.symbols import Symbols
from interp.text import printable
from interp.wording import rounded

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_CELSIUS = re.compile(r"\bdeg(rees?)?[_ ]?C(elsius)?\b")
_EXPONENT = re.compile(r"(?<=[a-z])\d\b|(?<=[A-Za-z])-\d\b|(?:\^|\*\*)-?\d\b")
"""The 2 of `CO2` is no power."""


def literal(text: object) -> str:
    """Users' text stays as they wrote it. A character that the font lacks shows its code, and not an empty box."""
    shown = (char if char in _characters() else f"[U+{ord(char):04X}]" for char in printable(str(text)))
    return "".join(shown).replace("$", r"\$")


@functools.cache
def _characters() -> frozenset[str]:
    font = font_manager.get_font(Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"))
    return frozenset(["\n", *map(chr, font.get_charmap())])


def symbol(model: Model, spelling: str) -> str:
    return f"${latex(Symbols(model.indices, model.variables).of(spelling))}$"


def repeats(model: Model, words: str, spelling: str) -> bool:
    """Whether they add nothing to the symbol, as `ECS` to `ECS_m`."""
    return words.casefold() in (spelling.casefold(), names.split(spelling, model.indices)[0].casefold())


def typeset_units(units: str) -> str:
    """`W m-2` as `W m⁻²`."""
    return _EXPONENT.sub(lambda found: found[0].lstrip("^*").translate(_RAISED), _CELSIUS.sub("°C", units))


def in_units(units: str) -> str:
    """What follows the words on an axis."""
    return f" ({literal(units)})" if units else ""


def capitalised(text: str) -> str:
    """Unless it starts with a symbol or a name, such as `pH` or `ρ`."""
    return text[0].upper() + text[1:] if re.match(r"[a-z][a-z-]+(\b|')(?!_)", text) else text


def number(value: float, unit: float) -> str:
    """To the third digit of the unit, with a true minus and any power of ten as an axis writes it."""
    digits, _, power = rounded(float(value), unit).partition("e")
    return digits.replace("-", "−") + (f"×10{str(int(power)).translate(_RAISED)}" if power else "")
