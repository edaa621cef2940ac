"""Which statements stand, once `replace` and `--set` have had their effect."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable

from interp.errors import NothingToReplace, Problems, suggest
from interp.model import names
from interp.model.indices import Indices
from interp.model.listed import label_texts
from interp.syntax import tree
from interp.syntax.files import SpecFile

Placed = tuple[SpecFile, tree.Statement]

_ROLES: dict[type, str] = {
    tree.DeclareIndex: "index",
    tree.DescribeSource: "source",
    tree.ReadData: "data",
    tree.GiveData: "data",
    tree.Analog: "analog",
    tree.Assess: "assess",
    tree.Define: "",
    tree.Estimate: "",
    tree.Distribute: "",
}


def placed_statements(root: SpecFile) -> list[Placed]:
    """Every statement with its file, the including file's first."""
    return [(file, statement) for file in root.with_includes() for statement in file.statements]


def standing(placed: list[Placed], identity: Callable[[tree.Name], Hashable], problems: Problems) -> list:
    """One statement for each role and name, those of included files first; every `keep` and `target`."""
    groups: dict[Hashable, list[Placed]] = defaultdict(list)
    added = []
    for file, statement in placed:
        if type(statement) in _ROLES:
            picks = tuple((letter.spelling, label.value) for letter, label in statement.name.picks)
            groups[_ROLES[type(statement)], identity(statement.name), picks].append((file, statement))
            continue
        added.append(statement)
        if statement.replaces:
            word = type(statement).__name__.lower()
            problems.add(f"`{word}` statements add up, so none can be replaced", statement.span, "drop `replace`")
    depth = {file: -position for position, (file, _) in enumerate(placed)}
    ordered = sorted(groups.values(), key=lambda group: depth[group[-1][0]])
    return [_winner(group, placed, problems) for group in ordered] + added


def check_included_names(root: SpecFile, letters: Container[str], problems: Problems) -> None:
    """An included name must read as it does in its own file."""
    declared = {each.name.spelling: each for _, each in placed_statements(root) if isinstance(each, tree.DeclareIndex)}
    for file in root.with_includes()[1:]:
        own = {each.name.spelling for _, each in placed_statements(file) if isinstance(each, tree.DeclareIndex)}
        for name in {name.spelling: name for each in file.statements for name in tree.names_in(each)}.values():
            _, subscript = names.split(name.spelling, letters)
            # None if the difference is an index whose own declaration is at fault.
            letter = next((letter for letter in subscript if letter not in own), None)
            if letter and subscript != names.split(name.spelling, own)[1] and not file.is_setting:
                problems.add(
                    f"the index `{letter}` changes how `{name.spelling}` reads in {file.name}",
                    declared[letter].name.span,
                    f"choose another letter, or declare the index in a file that {file.name} includes",
                    (f"without that index, `{name.spelling}` has no subscript", name.span),
                )


def check_included_lists(placed: list[Placed], statements: list, indices: Indices, problems: Problems) -> None:
    """A list follows its index by position, so it cannot outlive the labels that it was written for."""
    for file, statement in placed:
        is_listed = isinstance(statement, tree.GiveData) and isinstance(statement.value, tree.Values)
        is_stacked = isinstance(statement, tree.ReadData) and statement.stacked
        if file.is_setting or not (is_listed or is_stacked) or statement not in statements:
            continue
        seen = [each for _, each in reversed(placed_statements(file)) if isinstance(each, tree.DeclareIndex)]
        own = {each.name.spelling: each for each in seen}
        stacked = {origin.variable.casefold() for origin in getattr(statement, "origins", ())}
        for letter in names.split(statement.name.spelling, indices)[1][-1 if is_stacked else 0 :]:
            before, now = label_texts(own[letter].labels if letter in own else ()), label_texts(indices[letter].listed)
            if before and now and before != now and stacked.isdisjoint(str(label).casefold() for label in now):
                problems.add(
                    f"`{statement.name.spelling}` is listed in the order of labels that `{letter}` no longer has",
                    statement.span,
                    f"replace this statement too; or, to use only some labels, keep the index and add `keep {letter} "
                    "where ...`",
                )


def _winner(group: list[Placed], everything: list[Placed], problems: Problems) -> tree.Statement:
    overridden: list[tree.Statement] = []
    for file, statement in group:
        if statement.replaces or file.is_setting:
            below = file.with_includes()[1:]
            targets = [other for place, other in group if place in below]
            overridden += targets
            is_repeat = any(place is file and other is not statement for place, other in group)
            may_be_new = not statement.replaces and isinstance(statement, tree.Assess | tree.DescribeSource)
            if not targets and not is_repeat and not may_be_new:
                _replaces_nothing(statement, (other for place, other in everything if place in below), problems)
    left = [(file, statement) for file, statement in reversed(group) if statement not in overridden]
    for position, repeat in enumerate(left):
        if clash := next((other for other in left[:position] if not _is_shared_index(other, repeat)), None):
            _stated_twice(clash, repeat, problems)
    first = left[0][1]
    if _ROLES[type(first)] == "data":
        return first
    descriptions = [statement.description for _, statement in group if statement.description]
    return dataclasses.replace(first, description=descriptions[0]) if descriptions else first


def _includes(one: Placed, other: Placed) -> bool:
    return other[0] in one[0].with_includes()


def _is_shared_index(one: Placed, other: Placed) -> bool:
    """Files that are included side by side must each declare the indices that they use."""

    def meaning(index: tree.DeclareIndex) -> tuple:
        dimensions = [name.casefold() for name in index.dimensions] or index.first_letter
        grouping = index.grouping and (
            index.grouping.origin.source,
            index.grouping.member.spelling,
            bool(index.grouping.otherwise),
        )
        return dimensions, label_texts(index.labels), index.parent and index.parent.spelling, grouping

    if not (isinstance(one[1], tree.DeclareIndex) and isinstance(other[1], tree.DeclareIndex)):
        return False
    return meaning(one[1]) == meaning(other[1]) and not (_includes(one, other) or _includes(other, one))


def _stated_twice(first: Placed, second: Placed, problems: Problems) -> None:
    if _includes(first, second):
        first, second = second, first
    if first[0] is second[0]:
        fix = "remove one of them" + "; `replace` overrides included files only" * second[1].replaces
    elif _includes(second, first):
        fix = "to override an included statement, start this one with `replace`"
    else:
        fix = "neither file includes the other: to choose, state it with `replace` in the file that includes both"
    note = "it is also stated here"
    if first[1].name.spelling != second[1].name.spelling:
        note = f"`{first[1].name.spelling}` is the same variable"
    problems.add(f"`{_heading(second[1])}` is stated twice", second[1].span, fix, (note, first[1].span))


def _replaces_nothing(statement: tree.Statement, below: Iterable[tree.Statement], problems: Problems) -> None:
    replaceable = [other for other in below if type(other) in _ROLES]
    spelling = statement.name.spelling
    other_role = [other for other in replaceable if other.name.spelling == spelling]
    if isinstance(statement, tree.Analog) and not statement.replaces and other_role:
        fix = "--set cannot add an `analog`: state it in the spec, or in a file that includes the spec"
    elif other_role:
        fix = f"the statement about it starts `{_heading(other_role[0])}`: start this one the same way"
    else:
        same_role = [other for other in replaceable if _ROLES[type(other)] == _ROLES[type(statement)]]
        fix = suggest(spelling, (other.name.spelling for other in same_role), "the spec has")
    fix = fix or "only a statement of an included file can be replaced"
    problems.found.append(NothingToReplace(f"there is no `{_heading(statement)}` to replace", statement.name.span, fix))


def _heading(statement: tree.Statement) -> str:
    return f"{_ROLES[type(statement)]} {statement.name.spelling}".strip()
