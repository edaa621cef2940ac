"""Faults in a spec, its data or a call: plain records with source positions, and their one renderer."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from interp.wording import count, listing

WIDEST_EXCERPT = 160
MOST_SHOWN = 50
_LONGEST_COMPARED, _MOST_COMPARED = 200, 5000


@dataclass(frozen=True)
class Span:
    """A stretch of one spec file's text."""

    file: str
    source: str = field(repr=False)
    start: int
    end: int

    @property
    def text(self) -> str:
        return " ".join(self.source[self.start : self.end].split())

    @property
    def line(self) -> int:
        return self.source.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Problem:
    """One fault: its cause, where it is, and how to mend it."""

    message: str
    span: Span | None = None
    fix: str = ""
    related: tuple[tuple[str, Span], ...] = ()

    def __str__(self) -> str:
        lines = [f"error: {self.message}", *(_excerpt(self.span) if self.span else [])]
        for remark, span in self.related:
            lines += [f"  note: {remark}", *_excerpt(span)]
        if self.fix:
            lines.append("  help: " + self.fix.replace("\n", "\n        "))
        return "\n".join(lines)


class NothingToReplace(Problem):
    """`compare` passes over the specs that lack a statement, as long as one has it."""


class Rejection(Problem):
    """A `require` is not met. `verify` tells these cases from those that fail."""


class NoValues(Problem):
    """Absent data are the cause. Under `--by`, a label without data is empty rather than at fault."""


class InterpError(Exception):
    """Everything found wrong with a spec, its data or a call. `problems` holds the faults one by one."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        total = [count(len(self.problems), "error")] if len(self.problems) > 1 else []
        total += [f"the first {MOST_SHOWN} are shown"] * (len(self.problems) > MOST_SHOWN)
        return "\n\n".join([*map(str, self.problems[:MOST_SHOWN]), *[": ".join(total)] * bool(total)])


class InterpWarning(UserWarning):
    """Something to know before a result is quoted."""


def fault(message: str, span: Span | None = None, fix: str = "") -> InterpError:
    return InterpError(Problem(message, span, fix))


class Problems:
    """Collects faults, so that a pass reports all that it finds."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def add(self, message: str, span: Span | None = None, fix: str = "", *related: tuple[str, Span]) -> None:
        self.found.append(Problem(message, span, fix, related))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except InterpError as error:
            self.found += error.problems

    def raise_any(self) -> None:
        if self.found:
            raise InterpError(*sorted(dict.fromkeys(self.found), key=_position))


def suggest(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A "did you mean" for the nearest known word or, if none is near, a list introduced by `otherwise`."""
    words = list(dict.fromkeys(known))
    same = [other for other in words if other.casefold() == word.casefold()]
    near = same or difflib.get_close_matches(word[:_LONGEST_COMPARED], words[:_MOST_COMPARED], n=1, cutoff=0.6)
    if near:
        return f"did you mean `{near[0]}`?"
    return f"{otherwise} {listing(words, most=20)}" if otherwise and words else ""


def _position(problem: Problem) -> tuple[str, int]:
    return (problem.span.file, problem.span.start) if problem.span else ("", 0)


def _excerpt(span: Span) -> list[str]:
    line = span.source.split("\n")[span.line - 1]
    skipped = max(0, span.column - WIDEST_EXCERPT * 3 // 4)
    shown = "".join(char if char.isprintable() else " " for char in line[skipped : skipped + WIDEST_EXCERPT])
    indent = span.column - 1 - skipped
    carets = "^" * max(1, min(span.end - span.start, len(shown) - indent))
    margin = " " * len(f"{span.line:>3}")
    return [f"{margin}--> {span}", f"{span.line:>3} | {shown.rstrip()}", f"{margin} | {' ' * indent}{carets}"]
