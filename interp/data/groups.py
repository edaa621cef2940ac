"""Which group each label is in: `index f = family of m`. The table of groups adds no label to `m`."""

from __future__ import annotations

import dataclasses

import numpy as np
import xarray as xr

from interp.data.bound import Bound
from interp.data.fields import Field, Tag, read_grouping
from interp.data.labels import Labels, join, likeness
from interp.data.sources import Source, check_one_source, locate
from interp.errors import Problems, fault, suggest
from interp.model.indices import Index
from interp.wording import count, listing, quoted


def find_grouping(index: Index, sources: list[Source]) -> Field:
    assert index.grouping and index.member
    origin, member = index.grouping.origin, index.member
    found = locate(origin, sources)
    # A table of values by family has the column too, but no models.
    found = [(source, array) for source, array in found if _runs_over(source, array, member)] or found
    check_one_source(
        origin, found, "groups", f"write `index {index.letter} = {{}}.{origin.variable} of {member.letter}`"
    )
    if not found:
        named = f"{origin.source}=" if origin.source else ""
        hints = [
            suggest(origin.variable, (name for x in sources if origin.source in (None, x.name) for name in x.names)),
            f"add `--data {named}FILE`: a table with the columns `{member.noun}` and `{origin.variable}`",
        ]
        message = f"the data have no `{origin.span.text}` to group each {member.noun} by"
        raise fault(message, fix="\n".join(filter(None, hints)))
    return read_grouping(*found[0], index)


def matched(field: Field, member: Index, parts: tuple[Labels, ...]) -> Field:
    """Without the entries for labels that the other data lack, and with notes on those that match loosely."""
    exists, notes = field.exists, []
    for tag, part, noun in zip(field.tags[member.letter], parts, member.names or member.letter, strict=True):
        wanted = set(map(likeness, part.values))
        alike = [label for label in tag.labels if likeness(label) in wanted]
        joined, found = join(noun, {"the other data": part.values, field.source.title: alike}, note_lacking=False)
        notes += found
        exists = exists & _among(tag, joined, part)
    return dataclasses.replace(field, exists=exists, notes=notes)


def check_memberships(bound: Bound) -> None:
    problems = Problems()
    for letter, membership in bound.memberships.items():
        group, axis, counts = bound.indices[letter], bound.members(letter), bound.group_counts(letter)
        assert group.member and group.grouping
        noun, member, names = group.member.noun, group.member.letter, np.array(axis.names(), object)
        if len(lacking := names[counts == 0]):
            alone = f"index {letter} = {group.grouping.span.text} else {member}"
            problems.add(
                f"{membership.read_from} has no entry for {count(len(lacking), noun)}: {listing(lacking, most=30)}",
                group.span,
                f"add them to the table, or leave them out: --set 'keep {member} where present({letter})'\n"
                f"or make each a group of its own: --set '{alone}'",
            )
        if len(several := np.flatnonzero(counts > 1)):
            labels = bound.axes[letter].parts[0].values
            cases = [
                f"{names[at]} ({quoted(labels[code] for code in membership.groups_with(axis.codes[[at]]))})"
                for at in several
            ]
            problems.add(
                f"{membership.read_from} puts {count(len(cases), noun)} in more than one group: {listing(cases)}",
                group.span,
                f"give each one {group.noun} in the table, or leave it out: "
                f"--set 'keep {member} where {member} != \"{names[several[0]]}\"'",
            )
    problems.raise_any()


def _runs_over(source: Source, array: xr.DataArray, member: Index) -> bool:
    labels = [source.find(name) for name in member.names]
    return all(each is not None and set(each.dims) <= set(array.dims) for each in labels)


def _among(tag: Tag, joined: Labels, part: Labels) -> np.ndarray:
    """Of two labels that look alike and are kept apart, only the one that `part` has."""
    own = {joined.position(label) for label in part.values}
    return np.array([*(joined.position(label) in own for label in tag.labels), False])[tag.codes]
