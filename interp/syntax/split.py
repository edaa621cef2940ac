"""Where statements end. Each is parsed alone, so one mistake does not hide the next."""

import re
from collections.abc import Iterator

from interp.errors import Problem, Span

# Two quotes that are never closed take the rest of the line, which would else be searched again for each.
_PIECE = re.compile(r'"[^"\n]*"|“[^”\n]*”|“[^“\n]*“.*|#[^\n]*|\w+|\S|\n')
_CONTINUES = {*"+-−–*×·⋅∗/^=~∼,<>≤≥≠", "and", "or", "not"}
_CLOSER = {"(": ")", "[": "]"}


def split_statements(file: str, text: str) -> Iterator[tuple[Span, Problem | None]]:
    """Each statement, and the fault if it leaves a bracket open.

    A statement ends at a newline or `;`, but not inside brackets or after a trailing operator.
    """
    never_closed = _never_closed(text)
    first: re.Match[str] | None = None
    last: re.Match[str] | None = None
    opened: list[re.Match[str]] = []
    for piece in _PIECE.finditer(text):
        word = piece.group()
        if word in ("\n", ";"):
            is_inside = opened and (opened[0].start() not in never_closed or last is opened[-1])
            if first and last and not is_inside and (word == ";" or last.group() not in _CONTINUES):
                yield Span(file, text, first.start(), last.end()), _unclosed(file, opened)
                first, opened = None, []
        elif not word.startswith("#"):
            first, last = first or piece, piece
            if word in _CLOSER:
                opened.append(piece)
            elif word in _CLOSER.values() and opened:
                opened.pop()
    if first and last:
        yield Span(file, text, first.start(), last.end()), _unclosed(file, opened)


def count_symbols(statement: Span) -> int:
    """Its names, numbers, operators and brackets, apart from what stands between square brackets."""
    total = depth = 0
    for piece in _PIECE.finditer(statement.source, statement.start, statement.end):
        depth += (piece[0] == "[") - (piece[0] == "]")
        total += depth <= 0 and piece[0][0] not in "#\n"
    return total


def _never_closed(text: str) -> set[int]:
    """The positions of such brackets. No bracket holds a `~`, so one shows that another statement has started."""
    found, opened = set[int](), list[int]()
    for piece in _PIECE.finditer(text):
        if piece[0] in _CLOSER:
            opened.append(piece.start())
        elif piece[0] in _CLOSER.values() and opened:
            opened.pop()
        elif piece[0] in ("~", "∼"):
            found.update(opened)
            opened.clear()
    return found.union(opened)


def _unclosed(file: str, opened: list[re.Match[str]]) -> Problem | None:
    if not opened:
        return None
    bracket, place = opened[-1].group(), Span(file, opened[-1].string, *opened[-1].span())
    return Problem(f"this `{bracket}` is never closed", place, f"add `{_CLOSER[bracket]}`")
