"""Entries with the same labels: members that have no names, copies of one value, or a fault."""

from __future__ import annotations

import math

import numpy as np
import pandas as pd

from interp.data.entries import Entries, Tag
from interp.data.formats.contents import ROW
from interp.data.labels import Label
from interp.data.years import DATES
from interp.errors import InterpError, fault
from interp.model.indices import Index
from interp.wording import count, listing, quoted


def unnamed_members(entries: Entries, index: Index, parent: Tag, exists: np.ndarray, is_plain: bool) -> Tag:
    """Where the source has no member labels, a model's repeated entries are its members, if nothing says not."""
    if _is_plain_grid(entries):
        entries.tags.append(tag := Tag(np.zeros((1,) * exists.ndim, int), [1]))
        return tag
    cells = entries.cells(exists)
    rank = np.zeros(entries.array.shape, int)
    rank[exists] = pd.Series(cells).groupby(cells).cumcount().to_numpy()
    own_axis = parent.dims[0] if parent.dims and not entries.source.is_table else None
    apart = [tag.name for tag in _telling_apart(entries, cells, exists)] if rank.any() else []
    if apart == [own_axis]:
        tag = entries.tag(entries.array[own_axis])
    elif apart or (rank.any() and not is_plain and not own_axis):
        raise _repeated(entries, cells, exists, index)
    elif rank.any() and own_axis:
        along = pd.Series(parent.codes.ravel())
        order = along.groupby(along).cumcount().to_numpy().reshape(parent.codes.shape)
        tag = Tag(order, list(range(1, order.max() + 2)), by_position=True)
    else:
        tag = Tag(rank, list(range(1, rank.max(initial=0) + 2)), by_position=bool(rank.any()))
    entries.tags.append(tag)
    return tag


def check_repeats(entries: Entries, values: np.ndarray, exists: np.ndarray) -> None:
    """A long table may repeat a value, or leave it empty, beside each label of another column. Nothing else."""
    if _is_plain_grid(entries):
        return
    exists = exists & ~np.isnan(values)
    cells = entries.cells(exists)
    if cells.max(initial=-1) + 1 == len(cells):
        return
    disagree = pd.Series(values[exists]).groupby(cells).transform("nunique").to_numpy() > 1
    if disagree.any():
        exists = exists.copy()
        exists[exists] = disagree
    if disagree.any() or not _telling_apart(entries, cells, exists):
        raise _repeated(entries, entries.cells(exists), exists, None)


def _is_plain_grid(entries: Entries) -> bool:
    """Then no entry can repeat another, and a large field need not be searched."""
    sizes = [len(tag.labels) for tag in entries.tags]
    return math.prod(sizes) == entries.array.size and sizes == [tag.codes.size for tag in entries.tags]


def _telling_apart(entries: Entries, cells: np.ndarray, exists: np.ndarray) -> list[Tag]:
    tags = [entries.tag(labels) for labels in entries.other_labels()]
    within = [pd.Series(np.broadcast_to(tag.codes, exists.shape)[exists]).groupby(cells).nunique() for tag in tags]
    return [tag for tag, distinct in zip(tags, within, strict=True) if distinct.max() > 1]


def _repeated(entries: Entries, cells: np.ndarray, exists: np.ndarray, member: Index | None) -> InterpError:
    same = np.flatnonzero(exists)[cells == cells[pd.Series(cells).duplicated().argmax()]]

    def label_of(tag: Tag) -> Label:
        return tag.labels[np.broadcast_to(tag.codes, exists.shape).flat[same].max()]

    who = ", ".join(f"{tag.name} {label_of(tag)}" for tag in entries.tags if tag.name) or f"`{entries.spelling}`"
    message = f"{entries.what} has {count(len(same), 'value')} for {who}"
    if entries.source.is_table:
        message += f" ({entries.source.row_noun}s {listing(entries.array[ROW].values[same])})"
    if not (apart := _telling_apart(entries, cells, exists)):
        return fault(message, fix="remove the repeats; if they are runs, give each a `member` label and an index")
    # The labels of a flat axis differ for every entry, so they say least.
    apart.sort(key=lambda tag: tag.name in tag.dims)
    column = apart[0].name
    fix = f"choose one, as in `--select '{column}={label_of(apart[0])}'`, or give the spec an index over `{column}`"
    if (year := entries.year_of_dates()) is not None and column == year.attrs[DATES]:
        fix = f"for annual means: --set 'source {entries.source.name or 'NAME'} with year from mean({column})'"
        fix += "\nor choose a month, as in `--select month=7`, or give the spec an index over `month`"
    elif member and member.parent:
        fix += f"\nif it names the members, write `index {member.letter} = {column} in {member.parent.letter}`"
    return fault(f"{message}, told apart by {quoted(tag.name for tag in apart)}", fix=fix)
