"""Plain text that is safe for a terminal: headed lines, and columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def with_lines(account: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Without the headings that have nothing under them."""
    return {heading: lines for heading, lines in account.items() if lines}


def account_text(account: Mapping[str, list[str]]) -> str:
    account = with_lines(account)
    width = max(map(len, account), default=0) + 2
    lines = (
        (heading * (place == 0)).ljust(width) + line
        for heading, under in account.items()
        for place, line in enumerate(under)
    )
    return printable("\n".join(lines))


def aligned(table: list[list[str]], numeric: Collection[int] = ()) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    line = "  ".join(f"%{width if place in numeric else -width}s" for place, width in enumerate(widths))
    return printable("\n".join((line % tuple(row)).rstrip() for row in table))
