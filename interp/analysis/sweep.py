"""`rho = 0, 0.5, 0.9` as one statement for each value."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from interp.errors import Span, fault
from interp.limits import check_limit
from interp.model.listed import count_listed, listed_labels, number_in
from interp.syntax import tree

MOST_FITS = 500
_PIECE = re.compile(r'"[^"]*"|“[^”]*”|\w+|\S')
_OPENS_THE_VALUES = ("=", "~", "∼", "from", "where")


@dataclass(frozen=True)
class Sweep:
    head: str
    """`rho =`."""
    values: tuple[str, ...]

    @property
    def name(self) -> str:
        return re.sub(r"\s*(=|~|∼|\bfrom|\bwhere)$", "", self.head)

    def statement(self, value: str) -> str:
        return f"{self.head} {value}"


def parse_sweep(text: str) -> Sweep:
    pieces = list(_outside_brackets(text))
    start = next((piece.end() for piece in pieces if piece[0] in _OPENS_THE_VALUES), 0)
    commas = [piece.start() for piece in pieces if piece[0] == "," and piece.start() >= start]
    values = [text[begin + 1 : end].strip() for begin, end in zip([start - 1, *commas], [*commas, None], strict=True)]
    if not start or not all(values) or any(piece[0] == ";" for piece in pieces):
        fix = "try --sweep 'rho = 0, 0.5, 0.9' or --sweep 'X ~ Normal(0, 10), Normal(3, 1)'"
        raise fault(f"--sweep takes one statement with a list of values, not {text!r}", fix=fix)
    listed = [_as_listed(value) for value in values]
    check_limit("that would be {} fits", count_listed(listed), MOST_FITS)
    values = listed_labels(listed)
    if len(set(values)) < len(values):
        raise fault(f"--sweep {text!r} has the same value twice", fix="decimals take a point, as in 0.5")
    return Sweep(" ".join(re.sub(r"([=~∼])$", r" \1", text[:start]).split()), tuple(values))


def _as_listed(value: str) -> tree.Text | tree.LabelRange:
    """`0.1..2 by 0.1` stands for twenty values."""
    found = re.fullmatch(r"(\S+?)\s*\.\.\s*(\S+)(?:\s+by\s+(\S+))?", value)
    span = Span("--sweep", value, 0, len(value))
    if not found or number_in(found[1]) is None:
        return tree.Text(span, value)
    first, last, step = (tree.Text(span, each) for each in found.groups("1"))
    return tree.LabelRange(span, first, last, step)


def _outside_brackets(text: str) -> Iterator[re.Match[str]]:
    depth = 0
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in ("(", "[")) - (piece[0] in (")", "]"))
        if depth <= 0:
            yield piece
