"""Where statements end. Each is parsed alone, so one mistake does not hide the next."""

import re
from collections.abc import Iterator

from interp.errors import Problem, Span

_PIECE = re.compile(r'"[^"\n]*"|“[^”\n]*”|#[^\n]*|\w+|\S|\n')
_CONTINUES = {*"+-−–*×·⋅∗/^=~∼,<>≤≥≠", "and", "or", "not"}
_CLOSER = {"(": ")", "[": "]"}


def split_statements(file: str, text: str) -> Iterator[tuple[Span, Problem | None]]:
    """Each statement, and the fault if it leaves a bracket open.

    A statement ends at a newline or `;`, but not inside brackets or after a trailing operator.
    """
    position = 0
    while position < len(text):
        pieces, unclosed, position = _scan(text, position)
        problem = None
        if unclosed:
            bracket, place = unclosed.group(), Span(file, text, *unclosed.span())
            problem = Problem(f"this `{bracket}` is never closed", place, f"add `{_CLOSER[bracket]}`")
        if pieces:
            yield Span(file, text, pieces[0].start(), pieces[-1].end()), problem


def _scan(text: str, start: int) -> tuple[list[re.Match[str]], re.Match[str] | None, int]:
    """The pieces of the next statement, a bracket that it leaves open, and where the one after it starts."""
    pieces: list[re.Match[str]] = []
    opened: list[re.Match[str]] = []
    line_end = None
    for piece in _PIECE.finditer(text, start):
        word = piece.group()
        if word in ("\n", ";"):
            could_end = word == ";" or not pieces or pieces[-1].group() not in _CONTINUES
            if could_end and not opened:
                return pieces, None, piece.end()
            if could_end and not line_end and pieces[-1] is not opened[-1]:
                line_end = pieces[:], opened[-1], piece.end()
        elif word in ("~", "∼") and opened and line_end:
            # No bracket holds a `~`: another statement has started.
            return line_end
        elif not word.startswith("#"):
            pieces.append(piece)
            if word in _CLOSER:
                opened.append(piece)
            elif word in _CLOSER.values() and opened:
                opened.pop()
    return (line_end or (pieces, opened[-1], len(text))) if opened else (pieces, None, len(text))
