"""Where statements end. Each is parsed alone, so one mistake does not hide the next."""

import re
from collections.abc import Iterator

from interp.errors import Problems, Span

_PIECE = re.compile(r'"[^"\n]*"|“[^”\n]*”|#[^\n]*|\w+|\S|\n')
_CONTINUES = {*"+-−–*×·⋅∗/^=~∼,<>≤≥≠", "and", "or", "not"}
_CLOSER = {"(": ")", "[": "]"}


def split_statements(file: str, text: str, problems: Problems) -> Iterator[Span]:
    """Yield each statement. It ends at a newline or `;`, but not inside brackets or after a trailing operator."""
    position = 0
    while position < len(text):
        pieces, unclosed, position = _scan(text, position)
        if unclosed:
            bracket = unclosed.group()
            problems.add(
                f"this `{bracket}` is never closed", Span(file, text, *unclosed.span()), f"add `{_CLOSER[bracket]}`"
            )
        elif pieces:
            yield Span(file, text, pieces[0].start(), pieces[-1].end())


def _scan(text: str, start: int) -> tuple[list[re.Match[str]], re.Match[str] | None, int]:
    """The pieces of the next statement, a bracket that it leaves open, and where the one after it starts."""
    pieces: list[re.Match[str]] = []
    opened: list[re.Match[str]] = []
    last_break = None
    for piece in _PIECE.finditer(text, start):
        word = piece.group()
        if word in ("\n", ";"):
            if not opened and (word == ";" or not pieces or pieces[-1].group() not in _CONTINUES):
                return pieces, None, piece.end()
            last_break = piece.end()
        elif word in ("~", "∼") and opened and last_break:
            # No bracket holds a `~`: this line starts another statement.
            return pieces, opened[-1], last_break
        elif not word.startswith("#"):
            pieces.append(piece)
            if word in _CLOSER:
                opened.append(piece)
            elif word in _CLOSER.values() and opened:
                opened.pop()
    return pieces, opened[-1] if opened else None, len(text)
