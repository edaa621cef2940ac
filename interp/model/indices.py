"""The declared indices, and the array axes that a set of them makes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from interp.errors import Problems, Span, fault, suggest
from interp.limits import MOST_DIMENSIONS, check_limit
from interp.model.listed import check_listed, label_texts, listed_labels, range_ends
from interp.syntax import tree

DRAWS = "draws"
"""The index over the draws of a finished fit. It needs no declaration, and no subscript can spell it."""

Dimension = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Index:
    letter: str
    names: tuple[str, ...]
    """The data's dimensions as the spec spells them; none if the spec lists the labels itself."""
    dimension: Dimension
    """Equal for all indices over one dimension."""
    listed: tuple[tree.Text | tree.LabelRange, ...]
    parent: Index | None
    span: Span
    member: Index | None = None
    """The `m` of `index f = family of m`. Each of its labels is in one group."""
    grouping: tree.Grouping | None = None

    @property
    def noun(self) -> str:
        return "_".join(self.names) or self.letter

    @property
    def is_time(self) -> bool:
        """By its name. Months and seasons come round again, so they are not."""
        return len(self.names) == 1 and bool(re.search("year|time|date|decade|^yr$", self.names[0], re.IGNORECASE))

    @property
    def counted_as(self) -> str:
        return f"{self.noun} group" if self.member else self.noun

    @property
    def extent(self) -> tuple:
        """Equal for indices that have the same labels in the same order, whatever the data."""
        above = self.parent or self.member
        return (self.dimension, label_texts(self.listed), above and above.extent)


class Indices(dict[str, Index]):
    """Indices by letter, in the order of their declaration."""

    def ordered(self, letters: Iterable[str]) -> tuple[str, ...]:
        wanted = set(letters)
        return tuple(letter for letter in self if letter in wanted)

    def parent(self, letter: str) -> str | None:
        parent = letter != DRAWS and self[letter].parent
        return parent.letter if parent else None

    def with_parent(self, letter: str) -> tuple[str, ...]:
        parent = self.parent(letter)
        return (parent, letter) if parent else (letter,)

    @property
    def groups(self) -> dict[str, str]:
        """For each index over groups, the index that it groups."""
        return {letter: index.member.letter for letter, index in self.items() if index.member}

    def axes(self, letters: Iterable[str], last: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The axes of an array over these indices. A nested index and its parent share one flat axis of runs."""
        letters = tuple(letters)
        parents = {self.parent(letter) for letter in letters}
        return (*(letter for letter in letters if letter not in parents and letter not in last), *last)

    def dimensions(self, letters: Iterable[str]) -> tuple[Dimension, ...]:
        return tuple(sorted(self[letter].dimension for letter in letters))

    def named(self, name: tree.Node) -> str:
        """The letter of the index that this piece of a spec must be."""
        if isinstance(name, tree.Name) and not name.picks and name.spelling in self:
            return name.spelling
        word = name.span.text
        declare = f"declare it: `index {word} = model`" if len(word) == 1 and word.isalpha() else ""
        by_noun = [f"write `{index.letter}`" for index in self.values() if index.noun == word]
        fix = by_noun[0] if by_noun else declare or suggest(word, self, "the spec has")
        raise fault(f"`{word}` is not a declared index", name.span, fix)

    def check_nesting(self, letters: Iterable[str], span: Span) -> None:
        letters = tuple(letters)
        dimensions = sum(len(self[letter].dimension) for letter in letters)
        check_limit("this varies over {} dimensions", dimensions, MOST_DIMENSIONS, span)
        nested: dict[str, str] = {}
        for letter in letters:
            parent = self.parent(letter)
            if parent and parent not in letters:
                raise fault(
                    f"the index `{letter}` is nested in `{parent}`, and cannot stand without it",
                    span,
                    f"each {self[parent].noun} has its own {self[letter].noun}s: use `{parent}` with `{letter}`",
                )
            if parent and nested.setdefault(parent, letter) != letter:
                raise fault(
                    f"`{nested[parent]}` and `{letter}` are both nested in `{parent}`, and cannot index one value",
                    span,
                    "reduce over one of them first",
                )

    def check_groups(self, letters: Collection[str], span: Span) -> None:
        for group, member in self.groups.items():
            if group in letters and member in letters:
                raise fault(
                    f"`{member}` and `{group}` cannot both vary: each {self[member].noun} has one {self[group].noun}",
                    span,
                    f"`{member}` alone runs over every {self[member].noun}, and `{group}` follows it",
                )


def declare_indices(statements: list[tree.DeclareIndex], problems: Problems) -> Indices:
    indices, counted = Indices(), list[tree.Text | tree.LabelRange]()
    for statement in sorted(statements, key=lambda each: bool(each.parent or each.grouping)):
        with problems.collecting():
            # A plain range over a dimension of the data chooses among its labels, and is not counted out.
            own = [x for x in statement.labels if isinstance(x, tree.Text) or x.step or not statement.dimensions]
            if own and statement.name.spelling == statement.first_letter:
                check_listed(counted + own)
                counted += own
            indices[statement.name.spelling] = _declare(statement, indices)
    return indices


def model_letter(indices: Indices) -> str | None:
    """The index over the ensemble: that over `model`, else the one that has members, else `m`."""
    candidates = [*(x for x in indices if indices[x].dimension == ("model",)), *map(indices.parent, indices), "m"]
    return next((x for x in candidates if x and x in indices), None)


def _declare(statement: tree.DeclareIndex, indices: Indices) -> Index:
    letter = statement.name.spelling
    if len(letter) != 1 or not letter.isascii():
        raise fault(
            f"an index is one Latin letter, not `{letter}`",
            statement.name.span,
            "subscripts are read letter by letter, as in `y_mj`: write `index m = model`",
        )
    for labels in statement.labels:
        if isinstance(labels, tree.LabelRange):
            range_ends(labels)
    counted = (each for each in statement.labels if isinstance(each, tree.Text) or not statement.dimensions)
    for label, times in Counter(listed_labels(counted)).most_common(1):
        if times > 1:
            raise fault(f"the label `{label}` is listed twice", statement.span)
    dimension = tuple(name.casefold() for name in statement.dimensions) or (f"[{statement.first_letter}]",)
    if len(set(dimension)) < len(dimension):
        raise fault("this index names one dimension twice", statement.span)
    if statement.grouping:
        return _declare_group(statement, statement.grouping, indices)
    parent = None
    if statement.parent:
        parent = indices[indices.named(statement.parent)]
        if parent.parent or parent.member or len(parent.dimension) > 1 or parent.dimension == dimension:
            fix = "the parent is an index over one other dimension, and is neither nested nor a group"
            raise fault(f"`{letter}` cannot be nested in `{parent.letter}`", statement.span, fix)
        dimension = (f"{dimension[0]} in {parent.dimension[0]}",)
    return Index(letter, statement.dimensions, dimension, statement.labels, parent, statement.span)


def _declare_group(statement: tree.DeclareIndex, grouping: tree.Grouping, indices: Indices) -> Index:
    letter, origin = statement.name.spelling, grouping.origin
    member = indices[indices.named(grouping.member)]
    if above := member.parent or member.member:
        raise fault(
            f"`{member.letter}` is itself {'nested' if member.parent else 'a group'}, so it cannot be grouped",
            grouping.member.span,
            f"group `{above.letter}` instead: `index {letter} = {origin.span.text} of {above.letter}`",
        )
    if grouping.otherwise and grouping.otherwise.spelling != member.letter:
        fix = f"`else {member.letter}` makes each {member.noun} that has no {origin.variable} a group of its own"
        raise fault(f"only `{member.letter}` can follow this `else`", grouping.otherwise.span, fix)
    # Indices share a dimension only if they put every label in the same group.
    dimension = repr((origin.source, origin.variable.casefold(), member.dimension, bool(grouping.otherwise)))
    return Index(letter, statement.dimensions, (dimension,), (), None, statement.span, member, grouping)
