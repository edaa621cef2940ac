"""One variable of one source, with a label of every wanted dimension attached to each of its entries.

A padded array, a flat run axis and a long table differ only in the axes along which their labels lie.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.entries import Entries, Tag
from interp.data.fitted import with_one_statistic
from interp.data.footers import leave_out_means_of_members, without_footers
from interp.data.formats.arrays import check_readable
from interp.data.formats.cells import is_absent
from interp.data.labels import read_labels
from interp.data.numbers import read_numbers
from interp.data.repeats import check_repeats, unnamed_members
from interp.data.sources import Source
from interp.data.years import AVERAGED, DATES, annual_means
from interp.errors import fault
from interp.model.indices import Index
from interp.wording import count, listing


@dataclass(frozen=True, eq=False)
class Field:
    source: Source
    name: str
    values: np.ndarray
    tags: dict[str, list[Tag]]
    """For each index, one tag for each of the data's dimensions that it runs over."""
    used: np.ndarray
    """False for rows of statistics, such as the mean of the models."""
    exists: np.ndarray
    """False for padding too."""
    notes: list[str]


def read_field(source: Source, array: xr.DataArray, indices: list[Index], spelling: str) -> Field:
    check_readable(array)
    source, notes = with_one_statistic(source, array, indices)
    array = source.dataset[array.name] if notes else array
    entries = Entries(source, array, spelling)
    tags = {index.letter: _tags_for(entries, index) for index in indices if not index.parent}
    nested = [index for index in indices if index.parent]
    for index in nested:
        if member := entries.named(index.names[0]):
            assert index.parent
            leave_out_means_of_members(entries, member, *tags[index.parent.letter])
            tags[index.letter] = [member]
    entries.check_leftovers(indices)
    values = read_numbers(source, array, entries.used)
    values, exists = _averaged(entries, values, entries.labelled(values))
    for index in nested:
        assert index.parent
        (parent,) = tags[index.parent.letter]
        if index.letter not in tags:
            tags[index.letter] = [unnamed_members(entries, index, parent, exists, is_plain=len(indices) == 2)]
        elif tags[index.letter][0].dims != parent.dims:
            # Padding needs no note.
            exists = exists & ~np.isnan(values)
        _note_empty_runs(entries, values, exists, parent, tags[index.letter][0])
    if nested:
        # In every layout, only a value makes a run.
        exists = exists & ~np.isnan(values)
    check_repeats(entries, values, exists)
    return Field(source, str(array.name), values, tags, entries.used, exists, [*notes, *entries.notes])


def read_grouping(source: Source, array: xr.DataArray, index: Index) -> Field:
    """A column of labels, such as each model's family. Its entries exist where both labels do."""
    assert index.member
    check_readable(array)
    entries = Entries(source, array, index.span.text)
    members = _tags_for(entries, index.member)
    codes, labels = read_labels(array)
    groups = Tag(codes, labels).with_only([code for code, label in enumerate(labels) if not is_absent(label)])
    exists = entries.labelled(np.full(array.shape, np.nan)) & (groups.codes >= 0)
    tags = {index.member.letter: members, index.letter: [groups]}
    return Field(source, str(array.name), np.zeros(array.shape), tags, entries.used, exists, [])


def own_dimension(group: Index) -> str:
    """What a file calls the dimension of families, if `family` is taken by each model's family."""
    return f"{group.noun}_group"


def _tags_for(entries: Entries, index: Index) -> list[Tag]:
    tags = []
    for name in index.names or (index.letter,):
        numbered = f"{name}_{index.letter}"
        spellings = (own_dimension(index), numbered, name) if index.member else (name, numbered)
        tag = next(filter(None, map(entries.named, spellings)), None) or entries.by_labels(index, name)
        if not tag:
            raise entries.lacks(index, name)
        tags.append(without_footers(entries, tag, name, index))
    return tags


def _note_empty_runs(entries: Entries, values: np.ndarray, exists: np.ndarray, model: Tag, member: Tag) -> None:
    if not (empty := exists & np.isnan(values)).any():
        return
    runs = np.broadcast_to(model.codes * len(member.labels) + member.codes, values.shape)
    if len(lacking := np.setdiff1d(runs[empty], runs[exists & ~empty])):
        pairs = zip(*np.divmod(lacking, len(member.labels)), strict=True)
        names = listing(f"[{model.labels[a]},{member.labels[b]}]" for a, b in pairs)
        entries.notes.append(f"{entries.what} is absent for {count(len(lacking), 'run')}: {names}")


def _averaged(entries: Entries, values: np.ndarray, exists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Under `year from mean(time)`, the first entry of each year holds its mean, and the others are gone."""
    if (year := entries.year_of_dates()) is None or not year.attrs[AVERAGED] or not exists.any():
        return values, exists
    times, cells = entries.source.dataset[year.attrs[DATES]], entries.cells(exists)
    at = np.broadcast_to(entries.spread(times, np.arange(times.size)), values.shape)[exists]
    entries.tags.append(dates := entries.tag(times))
    counted = ~np.isnan(values[exists])
    if not (dated := pd.Index((cells * len(dates.labels) + dates.codes.ravel()[at])[counted])).is_unique:
        check_repeats(entries, values, exists)
        counted[counted] = ~dated.duplicated()
    entries.tags.pop()
    means, partial = annual_means(entries.source, times, at[counted], cells[counted], values[exists][counted])
    if np.isnan(means).all():
        fix = f"a mean needs every month or day; if the values are annual already, write `year from {times.name}`"
        raise fault(f"{entries.what} has no complete year", fix=fix)
    if len(partial):
        entries.notes.append(f"{entries.what} has no annual mean where a year is incomplete: {listing(partial)}")
    firsts = np.flatnonzero(exists)[np.unique(cells, return_index=True)[1]]
    values, exists = np.full(values.shape, np.nan), np.zeros(values.shape, bool)
    values.flat[firsts[: len(means)]], exists.flat[firsts] = means, True
    return values, exists
