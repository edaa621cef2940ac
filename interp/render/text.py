"""Plain text for a terminal: headed lines, and columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else " " for char in text)


def account_text(account: Mapping[str, list[str]]) -> str:
    width = max(map(len, account), default=0) + 2
    lines = (
        (heading * (place == 0)).ljust(width) + line
        for heading, under in account.items()
        for place, line in enumerate(under)
    )
    return printable("\n".join(lines))


def aligned(table: list[list[str]], numeric: Collection[int] = ()) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = (
        "  ".join(cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row))
        for row in table
    )
    return printable("\n".join(line.rstrip() for line in lines))
