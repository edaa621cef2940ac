"""Users' text, cut down to the characters that both plain pdflatex and the built-in fonts can set."""

import re
import unicodedata
from collections.abc import Iterable

from interp.text import printable
from interp.wording import listing

_SETTABLE = re.compile(
    "(?![«»ÐðÞþĄąĐđĘęĮįŉŊŋŲų])[ -~¡-¬®-·¹-čĒ-žΑ-ΡΣ-Ωα-ωϑϕϵ‐–—‘’“”†‡•…‰′″⁰⁴-⁾₀-₎€™←-↔⇒∂∆∈∏∑−√∝∞∼≈≠≡≤≥≪≫⋅]"
)
_SUBSTITUTES = {"Ð": "D", "Đ": "D", "ð": "d", "đ": "d", "Þ": "Th", "þ": "th", "«": "“", "»": "”", "„": "“"}


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def legible(text: str) -> str:
    """Any other letter loses its accent, or else is a question mark: never an empty box."""
    return "".join(map(_settable, unicodedata.normalize("NFC", one_line(text))))


def lost_characters(texts: Iterable[str]) -> list[str]:
    """A warning, if one is due."""
    lost = [char for char in dict.fromkeys("".join(texts)) if char != "?" and legible(char) == "?"]
    return [f"these characters cannot be typeset, and show as ?: {listing(lost)}"] if lost else []


def _settable(char: str) -> str:
    if _SETTABLE.match(char):
        return char
    parts = [part for part in unicodedata.normalize("NFKD", char) if not unicodedata.combining(part)]
    return "".join(parts) if all(map(_SETTABLE.match, parts)) else _SUBSTITUTES.get(char, "?")
