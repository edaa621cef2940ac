"""The arguments through which generated code learns the layout of the data: sizes, positions and labels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from interp.data.bound import Bound
from interp.data.labels import likeness
from interp.errors import Span, fault, suggest
from interp.model.expressions import Pick
from interp.model.indices import Index
from interp.wording import listing


@dataclass(frozen=True)
class Layout:
    name: str
    meaning: str
    value: Callable[[Bound], np.ndarray | int] = field(compare=False)
    is_size: bool = False


def size(index: Index) -> Layout:
    what = f"runs: {index.noun}s of all {index.parent.noun}s" if index.parent else f"labels along {index.noun}"
    return Layout(f"size_{index.letter}", f"the number of {what}", lambda bound: len(bound.axes[index.letter]), True)


def parent_of(member: Index) -> Layout:
    assert member.parent
    meaning = f"for each run, the position of its {member.parent.noun}"
    return Layout(f"{member.parent.letter}_of_{member.letter}", meaning, lambda bound: bound.parents(member.letter))


def runs_by_parent(member: Index) -> Layout:
    assert member.parent
    parent = member.parent

    def value(bound: Bound) -> np.ndarray:
        parents = bound.parents(member.letter)
        return padded_groups(parents, len(bound.axes[parent.letter]))

    meaning = f"for each {parent.noun}, the positions of its runs, padded with -1"
    return Layout(f"{member.letter}_by_{parent.letter}", meaning, value)


def group_of(group: Index) -> Layout:
    assert group.member
    meaning = f"for each {group.member.noun}, the position of its {group.noun}"
    return Layout(f"{group.letter}_of_{group.member.letter}", meaning, lambda bound: bound.groups(group.letter))


def has_group(group: Index) -> Layout:
    assert group.member
    meaning = f"true where the {group.member.noun} has a {group.noun}"
    return Layout(f"has_{group.letter}", meaning, lambda bound: bound.group_counts(group.letter) > 0)


def padded_groups(groups: np.ndarray, number: int) -> np.ndarray:
    """For each group, the positions of its entries, padded with -1. Entries of group -1 are in none."""
    order = np.argsort(groups, kind="stable")
    order = order[groups[order] >= 0]
    rank = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    table = np.full((number, rank.max(initial=0) + 1), -1)
    table[groups[order], rank] = order
    return table


def positions(wanted: Index, own: Index, variable: str, span: Span | None) -> Layout:
    def value(bound: Bound) -> np.ndarray:
        found = bound.axes[own.letter].find(bound.axes[wanted.letter].codes)
        if (found < 0).any():
            where = bound.describe((wanted.letter,), found < 0)
            raise fault(
                f"`{variable}` runs over `{own.letter}`, so it has no value{where}",
                span,
                f"state it over an index that has all the labels of `{wanted.letter}`",
            )
        return found

    meaning = f"the position along {own.letter} of each label of {wanted.letter}"
    return Layout(f"{wanted.letter}_in_{own.letter}", meaning, value)


def position(pick: Pick, own: Index) -> Layout:
    def value(bound: Bound) -> np.ndarray:
        found = np.flatnonzero(_matches(pick, own, bound))
        if not len(found):
            raise fault(f"`{pick.label}` is not among the labels of `{own.letter}` in this fit", pick.span)
        return np.asarray(found[0])

    return Layout(f"{own.letter}_at_{pick.label}", f"the position of {pick.label!r} along {own.letter}", value)


def label_is(pick: Pick, index: Index) -> Layout:
    meaning = f"true where {index.letter} is {pick.label!r}"
    return Layout(f"{index.letter}_is_{pick.label}", meaning, lambda bound: _matches(pick, index, bound))


def same_label(first: Index, second: Index) -> Layout:
    def value(bound: Bound) -> np.ndarray:
        one, other = bound.axes[first.letter], bound.axes[second.letter]
        if first.dimension == second.dimension:
            return np.equal.outer(one.codes, other.codes)
        return np.equal.outer(
            *(np.array([likeness(label) for label in each.labels()], object) for each in (one, other))
        )

    meaning = f"true where {first.letter} and {second.letter} have the same label"
    return Layout(f"{first.letter}_is_{second.letter}", meaning, value)


def label_values(index: Index, span: Span | None, increasing: bool = False) -> Layout:
    def value(bound: Bound) -> np.ndarray:
        labels = bound.axes[index.letter].labels()
        if len(index.names) > 1:
            fix = f"read one coordinate: `data {index.names[0]}_{index.letter}`"
            raise fault(f"`{index.letter}` runs over several dimensions, so it has no one value", span, fix)
        if any(isinstance(label, str) for label in labels):
            raise fault(f"`{index.letter}` is used as a number, but its labels are {listing(labels, 4)}", span)
        if increasing and labels != sorted(labels):
            raise fault(f"a series needs the labels of `{index.letter}` in increasing order", index.span)
        return np.array(labels, float)

    name = f"{index.letter}_times" if increasing else f"{index.letter}_values"
    return Layout(name, f"the labels of {index.letter}, as numbers", value)


def _matches(pick: Pick, index: Index, bound: Bound) -> np.ndarray:
    axis = bound.axes[index.letter]
    if len(index.names) > 1:
        raise fault(f"`{index.letter}` runs over several dimensions, so one label cannot pick from it", pick.span)
    found = axis.parts[-1].position(pick.label)
    if found is None:
        fix = suggest(pick.label, map(str, axis.parts[-1].values), "there are")
        raise fault(f"there is no {index.noun} `{pick.label}`", pick.span, fix)
    return axis.positions[-1] == found
