"""Bound: the frozen record of the labels of every index and the values of all data that is read."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from interp.data.labels import Label, Labels
from interp.data.sources import Source
from interp.model.indices import Dimension, Indices
from interp.model.model import Model
from interp.units.record import Units
from interp.wording import listing


@dataclass(frozen=True, eq=False)
class Axis:
    """What one index runs over."""

    codes: np.ndarray
    """Equal wherever two indices over one dimension have the same label."""
    parts: tuple[Labels, ...]
    """All labels of each dimension behind the index: (model,), (lat, lon), or for runs (model, member)."""

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def positions(self) -> tuple[np.ndarray, ...]:
        """For each part, where each entry is among its labels."""
        return np.unravel_index(self.codes, [max(len(part), 1) for part in self.parts])

    def labels(self, part: int = -1) -> list[Label]:
        values = self.parts[part].values
        return [values[position] for position in self.positions[part]]

    def names(self) -> list[str]:
        """Each entry's labels as one text."""
        return [",".join(map(str, labels)) for labels in zip(*map(self.labels, range(len(self.parts))), strict=True)]

    def find(self, codes: np.ndarray) -> np.ndarray:
        """The position of each code on this axis, or -1."""
        if not len(self):
            return np.full(np.shape(codes), -1)
        order = np.argsort(self.codes)
        nearest = order[np.minimum(np.searchsorted(self.codes, codes, sorter=order), len(order) - 1)]
        return np.where(self.codes[nearest] == codes, nearest, -1)


@dataclass(frozen=True, eq=False)
class Membership:
    """Which labels are in which groups, as pairs of codes sorted by member. A member may have no pair, or several."""

    members: np.ndarray
    groups: np.ndarray
    alone: np.ndarray
    """The members that the data put in no group, and that `else` has given one each."""
    read_from: str

    def counts(self, members: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.members, members, "right") - np.searchsorted(self.members, members)

    def group_of(self, members: np.ndarray) -> np.ndarray:
        """The code of each member's group; -1 unless it has exactly one."""
        found = np.append(self.groups, -1)[np.searchsorted(self.members, members)]
        return np.where(self.counts(members) == 1, found, -1)

    def groups_with(self, members: np.ndarray) -> np.ndarray:
        return np.unique(self.groups[np.isin(self.members, members)])


@dataclass(frozen=True, eq=False)
class Bound:
    indices: Indices
    axes: dict[str, Axis]
    arrays: dict[str, np.ndarray]
    """NaN marks an absent value."""
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()
    dropped: dict[str, list[str]] = field(default_factory=dict)
    read_from: dict[str, str] = field(default_factory=dict)
    """For each variable that is read, what and where, in words."""
    memberships: dict[str, Membership] = field(default_factory=dict)
    """For each index over groups that is in use."""
    units: Units = field(default_factory=Units)
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    """If asked for, for each entry that is read: 0 if its source has no row for it, 1 if that is padding, else 2."""

    def shape(self, axes: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(len(self.axes[letter]) for letter in axes)

    def parents(self, member: str) -> np.ndarray:
        """For each run, the position of its model."""
        return self.axes[self.indices.parent(member) or ""].find(self.axes[member].positions[0])

    def members(self, group: str) -> Axis:
        return self.axes[self.indices.groups[group]]

    def groups(self, group: str) -> np.ndarray:
        """For each model, the position of its family."""
        return self.axes[group].find(self.memberships[group].group_of(self.members(group).codes))

    def group_counts(self, group: str) -> np.ndarray:
        """For each model, the number of families that it is in. Once `keep` is done, each is 1."""
        return self.memberships[group].counts(self.members(group).codes)

    def grid(self, axes: tuple[str, ...], letter: str) -> np.ndarray:
        """The position along `letter` of every entry of an array, flattened. `letter` may be an axis's parent."""
        axis = next(axis for axis in axes if letter in (axis, self.indices.parent(axis)))
        along = np.arange(len(self.axes[axis])) if axis == letter else self.parents(axis)
        upright = along.reshape([-1 if each == axis else 1 for each in axes])
        return np.broadcast_to(upright, self.shape(axes)).ravel()

    def cells(self, axes: tuple[str, ...], letters: Iterable[str]) -> np.ndarray:
        """For every entry of an array, flattened, its flat position in an array over `letters`."""
        cell = np.zeros(math.prod(self.shape(axes)), int)
        for letter in letters:
            cell = cell * len(self.axes[letter]) + self.grid(axes, letter)
        return cell

    def describe(self, axes: tuple[str, ...], marked: np.ndarray) -> str:
        """The labels of the marked entries of an array, as the end of a sentence."""
        if not axes:
            return ""
        marked = np.broadcast_to(marked, self.shape(axes))
        total, places = np.count_nonzero(marked), np.unravel_index(np.flatnonzero(marked)[:8], marked.shape)
        cut = (Axis(self.axes[x].codes[at], self.axes[x].parts) for x, at in zip(axes, places, strict=True))
        shown = [",".join(labels) for labels in zip(*(axis.names() for axis in cut), strict=True)]
        more = [f"{total - 5:,} more"] if total > 8 else []
        return " for " + listing([f"[{labels}]" for labels in shown[: 5 if more else 8]] + more)

    def without(self, model: Model, dropped: dict[Dimension, np.ndarray]) -> Bound:
        """A copy that lacks these codes of these dimensions, and the runs of the models among them.

        A group takes its members with it, and goes with the last of them.
        """
        dropped = dict(dropped)
        for group, pairs in self.memberships.items():
            members = pairs.members[np.isin(pairs.groups, dropped.get(self.indices[group].dimension, []))]
            dimension = self.indices[self.indices.groups[group]].dimension
            dropped[dimension] = np.append(dropped.get(dimension, []), members)
        kept, gone = dict[str, np.ndarray](), dict(self.dropped)
        for letter, index in self.indices.items():
            axis = self.axes[letter]
            kept[letter] = ~np.isin(axis.codes, dropped.get(index.dimension, []))
            if letter in self.memberships:
                left = self.members(letter).codes[kept[self.indices.groups[letter]]]
                kept[letter] &= np.isin(axis.codes, self.memberships[letter].groups_with(left))
            if not kept[letter].all():
                names = np.array(axis.names(), object)[~kept[letter]]
                gone[index.counted_as] = list(dict.fromkeys([*gone.get(index.counted_as, []), *names]))
            if index.parent:
                kept[letter] &= kept[index.parent.letter][self.parents(letter)]
        axes = {letter: Axis(axis.codes[kept[letter]], axis.parts) for letter, axis in self.axes.items()}
        arrays = {
            name: np.asarray(array[np.ix_(*(kept[letter] for letter in model.axes(model.variables[name])))])
            for name, array in self.arrays.items()
        }
        return dataclasses.replace(self, axes=axes, arrays=arrays, dropped=gone)
