"""The size of a spec with its includes and settings, counted as it is read, so that reading can stop early."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from interp import limits
from interp.errors import InterpError, Problem, Span
from interp.syntax import tree
from interp.syntax.split import count_symbols

Split = tuple[Span, Problem | None]


class TooLarge(Problem):
    """Nothing further is read."""


@dataclass
class Size:
    characters: int = 0
    includes: int = 0
    statements: int = 0
    symbols: int = 0
    operations: int = 0
    """Operations, as often as they are used: `a < b < c` has those of `b` twice."""

    def add_text(self, text: str) -> None:
        self.characters += len(text)
        _check(self.characters, limits.MOST_CHARACTERS, "characters")

    def add_include(self, span: Span | None) -> None:
        self.includes += 1
        _check(self.includes, limits.MOST_INCLUDES, "includes and settings", span)

    def counted(self, statements: Iterable[Split]) -> list[Split]:
        """All of a file's are counted before any is parsed, which is far slower."""
        found = []
        for span, unclosed in statements:
            self._add_statements(1, span)
            self.symbols += count_symbols(span)
            _check(self.symbols, limits.MOST_SYMBOLS, "symbols", span)
            found.append((span, unclosed))
        return found

    def depth_of(self, parsed: Sequence[tree.Node]) -> int:
        """Of one statement, which has become one for each of its names. Counting stops beyond the limit."""
        self._add_statements(len(parsed) - 1, span := parsed[0].span)
        level, depth = list(parsed), 0
        while level and depth <= limits.DEEPEST_EXPRESSION:
            level, depth = [child for node in level for child in tree.children(node)], depth + 1
            # A list may hold many numbers, of either sign.
            self.operations += sum(len(tree.children(node)) > 1 and not isinstance(node, tree.Values) for node in level)
            _check(self.operations, limits.MOST_SYMBOLS, "symbols, once it is written out", span)
        return depth

    def _add_statements(self, number: int, span: Span) -> None:
        self.statements += number
        _check(self.statements, limits.MOST_STATEMENTS, "statements", span)


def _check(amount: int, limit: int, noun: str, span: Span | None = None) -> None:
    if amount > limit:
        fix = "one statement with an index stands for many, and long lists belong in a data file"
        raise InterpError(TooLarge(f"the spec passes the limit of {limit:,} {noun}", span, fix))
