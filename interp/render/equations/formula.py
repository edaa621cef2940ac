"""Mathematics as it looks on the page, apart from the language that will print it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Atom:
    """A letter is italic and a word upright; `text` is the user's own, such as a label."""

    kind: Literal["letter", "word", "number", "sign", "text", "space"]
    text: str
    tex: str = ""
    """Where LaTeX does not take `text` itself."""


@dataclass(frozen=True)
class Row:
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Scripted:
    base: Formula
    below: Formula | None = None
    above: Formula | None = None


@dataclass(frozen=True)
class Fraction:
    numerator: Formula
    denominator: Formula


@dataclass(frozen=True)
class Root:
    body: Formula


@dataclass(frozen=True)
class Fenced:
    body: Formula
    fences: str = "()"


@dataclass(frozen=True)
class Cases:
    """Each value with its condition."""

    rows: tuple[tuple[Formula, Formula], ...]


Formula = Atom | Row | Scripted | Fraction | Root | Fenced | Cases

THIN = Atom("space", "\u2009", r"\,")
SPACE = Atom("space", "\u2005", r"\;")
COMMA = Atom("sign", ",")
EQUALS = Atom("sign", "=")
MINUS = Atom("sign", "−", "-")
TIMES = Atom("sign", "×", r"\times")
DRAWN_FROM = Atom("sign", "∼", r"\sim")
ELLIPSIS = Atom("sign", "…", r"\dots")
BIG_SIGNS = {"sum": Atom("sign", "∑", r"\sum"), "prod": Atom("sign", "∏", r"\prod")}


def row(*parts: Formula) -> Formula:
    flat = tuple(each for part in parts for each in (part.parts if isinstance(part, Row) else [part]))
    return flat[0] if len(flat) == 1 else Row(flat)


def listed(parts: Iterable[Formula], separator: Formula = COMMA) -> Formula:
    return row(*[each for part in parts for each in (separator, part)][1:])


def is_tall(formula: Formula) -> bool:
    """Whether brackets must grow to hold it."""
    match formula:
        case Row(parts):
            return any(map(is_tall, parts))
        case Scripted(inner) | Fenced(inner) | Root(inner):
            return is_tall(inner)
        case Atom():
            return formula in BIG_SIGNS.values()
    return True


def length(formula: Formula | None) -> float:
    """Roughly how much there is to read, in characters."""
    match formula:
        case Atom("sign"):
            return 2
        case Atom():
            return len(formula.text)
        case Row(parts):
            return sum(map(length, parts))
        case Scripted(base, below, above):
            return length(base) + 0.7 * max(length(below), length(above))
        case Fraction(numerator, denominator):
            return length(numerator) + length(denominator)
        case Root(body) | Fenced(body):
            return length(body) + 2
        case Cases(rows):
            return 4 + sum(max(map(length, column)) for column in zip(*rows, strict=True))
    return 0
