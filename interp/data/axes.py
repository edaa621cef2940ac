"""The labels of every index: the outer join of what is read, cut down to what the spec lists."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from interp.data.bound import Axis, Membership
from interp.data.fields import Field, Tag
from interp.data.groups import matched
from interp.data.labels import Label, Labels, as_labels, join, likeness, read_labels
from interp.data.sources import Source
from interp.errors import InterpError, NoValues, fault, suggest
from interp.limits import LARGEST_ARRAY, check_limit
from interp.model.indices import Index, Indices
from interp.model.listed import listed_labels, range_ends
from interp.syntax import tree
from interp.wording import listing, quoted


class Joiner:
    def __init__(
        self, indices: Indices, fields: list[Field], groupings: dict[str, Field], sources: list[Source]
    ) -> None:
        self._indices, self._fields, self._groupings, self._sources = indices, fields, groupings, sources
        self._joined: dict[str, Labels] = {}
        self.stacked: dict[str, list[Label]] = {}
        """By dimension: the names of the variables that are stacked along it."""
        self.notes: list[str] = []
        self.memberships: dict[str, Membership] = {}

    def axis(self, index: Index, axes: dict[str, Axis]) -> Axis:
        if index.member:
            return self._group_axis(index, index.member, axes[index.member.letter])
        parts = self._parts(index)
        if index.parent:
            found = [self.codes(field, other)[field.exists] for field, other in self._readers(index)]
            if found and not any(map(len, found)):
                message = f"every value of {quoted(field.name for field, _ in self._readers(index))} is absent"
                raise InterpError(NoValues(message, index.span, "check the name and any --select"))
            codes = np.unique(np.concatenate(found or [np.zeros(0, int)]))
            codes = codes[np.isin(codes // max(len(parts[1]), 1), axes[index.parent.letter].codes)]
            if index.listed:
                codes = codes[np.isin(codes % len(parts[1]), _listed_positions(index, parts[1]))]
        elif index.listed and index.names:
            codes = _listed_positions(index, parts[0])
        else:
            size = math.prod(map(len, parts))
            check_limit(f"`{index.letter}` has {{}} labels", size, LARGEST_ARRAY, index.span)
            codes = np.arange(size)
        if not len(codes):
            raise fault(
                f"the data have no `{index.noun}`, so the index `{index.letter}` has no labels",
                index.span,
                "" if self._sources else "give the data: `--data FILE`",
            )
        return Axis(codes, parts)

    def codes(self, field: Field, index: Index) -> np.ndarray:
        """The code on this index's dimension of each entry of a field; -1 if the spec does not list its label."""
        tags = [*(field.tags[index.parent.letter] if index.parent else []), *field.tags[index.letter]]
        codes, unknown = np.zeros((), int), np.zeros((), bool)
        for tag, part in zip(tags, self._parts(index), strict=True):
            positions = [part.position(label) for label in tag.labels]
            along = np.array([*(-1 if position is None else position for position in positions), -1])[tag.codes]
            codes, unknown = codes * len(part) + along, unknown | (along < 0)
        return np.broadcast_to(np.where(unknown, -1, codes), field.values.shape)

    def _group_axis(self, index: Index, member: Index, members: Axis) -> Axis:
        """The groups that have a member. An index that nothing uses has none."""
        if index.letter not in self._groupings or not len(members):
            return Axis(np.zeros(0, int), ())
        assert index.grouping
        field = matched(self._groupings[index.letter], member, members.parts)
        self.notes += field.notes
        pairs = [self.codes(field, member)[field.exists]]
        everyone = np.arange(math.prod(map(len, members.parts)))
        alone = np.setdiff1d(everyone, pairs[0]) if index.grouping.otherwise else everyone[:0]
        alone_names = [f"{name} alone" for name in Axis(alone, members.parts).names()]
        if (key := index.dimension[0]) not in self._joined:
            self._joined[key] = self._join_groups(index, field, alone_names)
        labels = self._joined[key]
        pairs.append(self.codes(field, index)[field.exists])
        added = [alone, np.array([labels.position(name) for name in alone_names], int)]
        own, groups = np.unique(np.concatenate([pairs, added], axis=1), axis=1)
        read_from = f"`{field.name}` in {field.source.title}"
        membership = self.memberships[index.letter] = Membership(own, groups, alone, read_from)
        if not np.isin(members.codes, pairs[0]).any():
            whole = self._groupings[index.letter]
            listed = _labels_in_use(whole.tags[member.letter][0], whole, True)
            relabel = f"to match another column: --set 'source NAME with {member.noun} from COLUMN'"
            raise fault(
                f"{read_from} has no entry for any {member.noun} of the data, such as {members.names()[0]}",
                index.span,
                f"it lists {listing(listed, 5)}\n{relabel}" if listed else "it is empty: fill it in",
            )
        return Axis(membership.groups_with(members.codes), (labels,))

    def _join_groups(self, index: Index, field: Field, alone: list[str]) -> Labels:
        by_source = defaultdict(list, {field.source.title: _labels_in_use(field.tags[index.letter][0], field, True)})
        for other, over in self._readers(index):
            by_source[other.source.title] += _labels_in_use(other.tags[over.letter][0], other, False)
        labels, notes = join(index.noun, by_source, note_lacking=False)
        self.notes += notes
        return Labels(dict.fromkeys([*map(str, labels.values), *alone])) if alone else labels

    def _readers(self, index: Index) -> list[tuple[Field, Index]]:
        pairs = ((field, self._indices[letter]) for field in self._fields for letter in field.tags)
        return [(field, other) for field, other in pairs if other.dimension == index.dimension]

    def _parts(self, index: Index) -> tuple[Labels, ...]:
        for place, key in enumerate(index.dimension):
            if key not in self._joined:
                self._joined[key] = self._join(index, place) if index.names else _own_labels(index)
        return (*(self._parts(index.parent) if index.parent else ()), *(self._joined[key] for key in index.dimension))

    def _join(self, index: Index, place: int) -> Labels:
        key, name = index.dimension[place], index.names[place]
        by_source: dict[str, list[Label]] = defaultdict(list)
        unlabelled, unnamed = list[str](), list[str]()
        for field in self._fields:
            for letter, tags in field.tags.items():
                if key in (dimension := self._indices[letter].dimension):
                    tag = tags[dimension.index(key)]
                    by_source[field.source.title] += _labels_in_use(tag, field, bool(index.parent))
                    unlabelled += [field.source.title] * tag.by_position
                    unnamed += [f"`{field.name}` in {field.source.title}"] * (not tag.name and not tag.by_position)
        if unlabelled and len(by_source) > 1:
            raise fault(
                f"{unlabelled[0]} has no `{name}` labels, so it cannot be joined with the other sources",
                index.span,
                f"data are matched by label, never by position: add a `{name}` coordinate or column",
            )
        if index.parent and unnamed and any(label != 1 for labels in by_source.values() for label in labels):
            self.notes.append(
                f"{listing(unnamed)}: without `{name}` labels, each value is a run of its own, called 1, beside the "
                f"named ones; if it belongs to the {index.parent.noun}, read it without `{index.letter}`"
            )
        if not by_source and not index.parent:
            by_source = self._labels_without_data(key, name)
        is_cut = all(other.listed for other in self._indices.values() if key in other.dimension)
        labels, notes = join(name, by_source, note_lacking=not (index.parent or is_cut))
        is_grid = any(key in other.dimension and len(other.dimension) > 1 for other in self._indices.values())
        for source, own in by_source.items() if is_grid else ():
            if len(set(map(likeness, own))) < len(labels):
                raise fault(
                    f"the sources are on different grids: {source} has {len(set(own))} of the {len(labels)} `{name}`s",
                    index.span,
                    "regrid them to one grid, with one convention for longitude",
                )
        self.notes += notes
        return labels

    def _labels_without_data(self, key: str, name: str) -> dict[str, list[Label]]:
        """The labels of a dimension that only unknowns, stacks or lists run over."""
        if key in self.stacked:
            return {"the spec": self.stacked[key]}
        offered = {source.title: source.find(name) for source in self._sources}
        found = {title: read_labels(array)[1] for title, array in offered.items() if array is not None}
        tables = {field.source.title for field in self._groupings.values()}
        found = {title: labels for title, labels in found.items() if title not in tables} or found
        listed = [each for other in self._indices.values() if other.dimension == (key,) for each in other.listed]
        return found or {"the spec": as_labels(listed_labels(listed))}


def _labels_in_use(tag: Tag, field: Field, is_member: bool) -> list[Label]:
    """A model whose runs are all padding is still a model; a row of statistics is not."""
    in_use = np.broadcast_to(tag.codes, field.values.shape)[field.exists if is_member else field.used]
    return [tag.labels[code] for code in np.flatnonzero(np.bincount(in_use + 1)[1:])]


def _own_labels(index: Index) -> Labels:
    labels = as_labels(listed_labels(index.listed))
    if len(set(labels)) < len(labels):
        raise fault(f"the index `{index.letter}` lists a label twice", index.span)
    return Labels(labels)


def _listed_positions(index: Index, labels: Labels) -> np.ndarray:
    positions: list[int] = []
    for item in index.listed:
        if isinstance(item, tree.LabelRange) and not item.step:
            positions += _range_positions(index, item, labels)
            continue
        for label in listed_labels([item]):
            if (position := labels.position(label)) is None:
                fix = suggest(label, map(str, labels.values), "they have")
                raise fault(f"the data have no {index.noun} `{label}`", item.span, fix)
            positions.append(position)
    if len(set(positions)) < len(positions):
        raise fault(f"the index `{index.letter}` lists a label twice", index.span)
    return np.array(positions, int)


def _range_positions(index: Index, item: tree.LabelRange, labels: Labels) -> list[int]:
    if any(isinstance(label, str) for label in labels.values):
        raise fault(f"a range needs numbers, but `{index.noun}` has {listing(labels.values, 4)}", item.span)
    first, last = (float(likeness(end)) for end in range_ends(item))  # type: ignore[arg-type]
    values = np.array([likeness(label) for label in labels.values], float)
    inside = np.flatnonzero((values >= first) & (values <= last))
    step = np.diff(values).min() if len(values) > 1 else 0
    span = f"from {labels.values[0]} to {labels.values[-1]}"
    # Cell centres stop short of the poles, so a range may overshoot by less than one step.
    overshoot = max(values[0] - first, last - values[-1])
    if not len(inside) or (overshoot > 0 and overshoot >= step):
        raise fault(f"the data do not cover this range: `{index.noun}` runs {span}", item.span, "narrow the range")
    if step == 1 and (values == np.round(values)).all():
        missing = np.setdiff1d(np.arange(np.ceil(first), np.floor(last) + 1), values)
        if len(missing):
            fix = "list the ranges on either side of the gap"
            raise fault(f"the data have no {index.noun} {listing(missing.astype(int))}", item.span, fix)
    return list(inside)
