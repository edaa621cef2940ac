"""Users' text, cut down to the characters that both pdflatex and the built-in fonts can set."""

import re
import unicodedata

from interp.render.text import printable

_BEYOND_THE_FONTS = re.compile("[^ -~°±²³µ×÷À-ÖØ-öø-ÿα-ω–—‘’“”…]")


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def legible(text: str) -> str:
    """Any other character is shown by its code point, never as an empty box."""
    composed = unicodedata.normalize("NFC", one_line(text))
    return _BEYOND_THE_FONTS.sub(lambda found: f"[U+{ord(found[0]):04X}]", composed)
