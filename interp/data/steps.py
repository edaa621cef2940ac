"""The steps of a `source` statement that work on one column."""

from __future__ import annotations

import dataclasses

import numpy as np
import xarray as xr

from interp.data.formats.arrays import values_of
from interp.data.formats.cells import is_absent, names_a_statistic
from interp.data.formats.contents import ALSO_CALLED
from interp.data.labels import Labels, read_labels
from interp.data.sources import Source, folded
from interp.data.years import CALENDAR_PARTS, with_part_of_dates
from interp.errors import fault, suggest
from interp.limits import MOST_CELLS, check_limit
from interp.model.listed import listed_labels, number_in, range_ends
from interp.syntax import tree
from interp.wording import count, listing, quoted


def relabelled(source: Source, column: xr.DataArray, step: tree.Relabel) -> Source:
    """The column takes the dimension's name, and the place of whatever had it."""
    former = source.find(step.dimension)
    if column.ndim != 1 and former is None and not step.separator:
        return dataclasses.replace(source, dataset=source.dataset.rename_vars({column.name: step.dimension}))
    if column.ndim != 1 or (former is not None and former.dims != column.dims):
        message = f"`{column.name}` in {source.title} does not have one entry for each `{step.dimension}`"
        raise fault(message, step.column.span)
    is_calendar = folded(step.dimension) in CALENDAR_PARTS and not step.separator
    if is_calendar and (dated := with_part_of_dates(source, step.dimension, column)):
        return dated
    (dim,), labels = column.dims, values_of(column)
    dataset = source.dataset.drop_vars([x.name for x in (column, former) if x is not None], errors="ignore")
    if step.separator:
        codes, lists = read_labels(column)
        items = [[x for x in str(each).split(step.separator) if not is_absent(x)] for each in (*lists, "")]
        repeats = [len(items[code]) for code in codes]
        check_limit(f"this would give {source.title} {{}} cells", sum(repeats) * len(source.names), MOST_CELLS)
        rows = np.repeat(np.arange(len(codes)), repeats)
        dataset = dataset.isel({dim: rows}, missing_dims="ignore")
        labels = np.array([item for code in codes for item in items[code]], object)
    if column.name == dim and dim != step.dimension:
        dataset, dim = dataset.rename_dims({dim: step.dimension}) if dim in dataset.dims else dataset, step.dimension
    attrs = {key: value for key, value in column.attrs.items() if key != ALSO_CALLED}
    # The encoding says whether the values were packed, and where the bounds of times are.
    renamed = xr.Variable(dim, labels, attrs, column.encoding)
    return dataclasses.replace(source, dataset=dataset.assign_coords({step.dimension: renamed}))


def with_annual_means(source: Source, column: xr.DataArray) -> Source:
    """Only marked here. A variable is averaged when it is read, since its indices say which rows belong together."""
    _check_flat(source, column)
    if not (dated := with_part_of_dates(source, "year", column, averaged=True)):
        labels = listing(read_labels(column)[1], 4)
        fix = "write dates as 2000-01 or 2000-01-31; to average a column of months, use `mean` in the spec"
        raise fault(f"`{column.name}` in {source.title} does not hold dates that read in one way: {labels}", fix=fix)
    return dated


def taken_apart(source: Source, column: xr.DataArray, step: tree.TakeApart) -> Source:
    """From the right, since a model's name may hold the separator."""
    _check_flat(source, column)
    (codes, labels), size = read_labels(column), len(step.dimensions)
    pieces = [
        [str(x), *[""] * (size - 1)] if names_a_statistic(x) else str(x).rsplit(step.separator, size - 1)
        for x in labels
    ]
    for code in (code for code, each in enumerate(pieces) if len(each) < size):
        place = source.place(column, int(np.argmax(codes == code)))
        message = f"`{labels[code]}` at {place} does not split into {count(size, 'part')} at `{step.separator}`"
        raise fault(message, fix=f"every `{column.name}` needs its {quoted(step.dimensions)}")
    (dim,), names = column.dims, set(map(folded, step.dimensions))
    dataset = source.dataset.drop_vars([name for name in source.names if folded(name) in names])
    if folded(str(dim)) in names:
        dataset, dim = dataset.rename_dims({dim: f"{dim} entry"}), f"{dim} entry"
    parts = np.array([*pieces, [""] * size], object)[codes].T
    coords = {name: (dim, part) for name, part in zip(step.dimensions, parts, strict=True)}
    return dataclasses.replace(source, dataset=dataset.assign_coords(coords))


def chosen_rows(source: Source, column: xr.DataArray, step: tree.ChooseRows) -> Source:
    """A label that is not there is an error even if it is only to be left out, since it may be misspelt."""
    if column.ndim:
        _check_flat(source, column)
    codes, labels = read_labels(column)
    lookup, chosen = Labels(labels), list[int]()
    for item in step.labels:
        if isinstance(item, tree.LabelRange) and not item.step:
            (first, last), numbers = range_ends(item), np.array([number_in(str(x)) for x in labels], float)
            found = np.flatnonzero((first <= numbers) & (numbers <= last)).tolist()
        else:
            found = [x for x in map(lookup.position, listed_labels([item])) if x is not None]
        if not found:
            word = item.value if isinstance(item, tree.Text) else item.span.text
            fix = suggest(word, map(str, labels), "it has")
            raise fault(f"`{column.name}` in {source.title} has no `{word}`", item.span, fix)
        chosen += found
    if not (kept := np.isin(codes, chosen) != step.negated).any():
        raise fault(f"this leaves nothing of {source.title}")
    return source.cut(column, kept)


def _check_flat(source: Source, column: xr.DataArray) -> None:
    if column.ndim != 1:
        raise fault(f"`{column.name}` in {source.title} does not run along one dimension")
