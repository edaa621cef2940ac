"""`tas across year`: a column for each label becomes one variable, and a dimension with the headings as labels."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Collection

import numpy as np
import xarray as xr

from interp.data.entries import NUMERIC_LABEL_COLUMNS
from interp.data.formats.arrays import check_size, values_of
from interp.data.formats.cells import is_numeric
from interp.data.formats.contents import ALSO_CALLED, MAY_BE_THOUSANDS, REPEATED, ROW
from interp.data.numbers import parse_numbers
from interp.data.sources import Source, folded
from interp.errors import fault, suggest
from interp.limits import MOST_CELLS, check_limit
from interp.model.listed import listed_labels
from interp.syntax import tree
from interp.wording import count, listing, quoted

_NUMBERED_LABELS = NUMERIC_LABEL_COLUMNS | {"index", "#", "model", "member", "run", "realization"}
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {x: str(number) for number, name in enumerate(_MONTH_NAMES.split(), 1) for x in (name, name[:3])}
_DATE = re.compile(r"\d{4}-\d\d.*")


def suits(step: tree.Across, source: Source) -> bool:
    named = [x.value for item in step.columns for x in ((item,) if isinstance(item, tree.Text) else (item.first,))]
    is_new = all(source.find(name) is None for name in (step.variable, step.dimension))
    return is_new and bool(source.dataset.data_vars) and all(_column(source, step, name) for name in named)


def stacked(source: Source, step: tree.Across, label_columns: Collection[str]) -> Source:
    for name in (step.variable, step.dimension):
        if name in source.dataset.dims or folded(name) in map(folded, source.names):
            raise fault(f"{source.title} already has `{name}`", fix="choose another name; or is it not a wide table?")
    names = _listed(source, step) if step.columns else _all_values(source, step, label_columns)
    if not names:
        raise fault(f"{source.title} has no columns of numbers", fix=f"it has {quoted(source.names)}")
    columns = [source.dataset.variables[name] for name in names]
    for name in (name for name, column in zip(names, columns, strict=True) if column.attrs.get(REPEATED)):
        raise fault(f"{source.title} has more than one column `{name}`", fix="rename or remove one")
    if len({column.dims for column in columns}) > 1:
        fix = f"list those that belong together: `{step.variable} across {step.dimension} [A, B]`"
        raise fault(f"{quoted(names)} in {source.title} do not all have the same dimensions", fix=fix)
    if len(units := {str(x.attrs["units"]) for x in columns if x.attrs.get("units")}) > 1:
        fix = "read them as separate variables"
        raise fault(f"{quoted(names)} in {source.title} are in different units: {quoted(sorted(units))}", fix=fix)
    attrs: dict[str, object] = {"units": units.pop()} if units else {}
    labels = np.array([_label(step, _heading(source, x)) for x in names], object)
    rest = source.dataset.drop_vars(names)
    if source.is_table:
        rows = source.dataset.sizes[ROW]
        check_limit(f"this would give {source.title} {{}} cells", rows * len(names) * len(rest.variables), MOST_CELLS)
        attrs[MAY_BE_THOUSANDS] = any(column.attrs.get(MAY_BE_THOUSANDS) for column in columns)
        cells = np.stack([column.values for column in columns], axis=1).ravel()
        new = {step.variable: (ROW, cells, attrs), step.dimension: (ROW, np.tile(labels, rows))}
        dataset = rest.isel({ROW: np.repeat(np.arange(rows), len(names))}).assign(new)
    else:
        check_size(step.variable, len(columns) * columns[0].size)
        values = ((step.dimension, *columns[0].dims), np.stack([values_of(source.dataset[x]) for x in names]), attrs)
        dataset = rest.assign_coords({step.dimension: labels}).assign({step.variable: values})
    note = f"`{step.variable}` is read from {count(len(names), 'column')} of {source.title}"
    note += f", {names[0]} to {names[-1]}" + (f", and not from {listing(rest.data_vars)}" if rest.data_vars else "")
    return dataclasses.replace(source, dataset=dataset, notes=(*source.notes, note))


def _heading(source: Source, name: str) -> str:
    """Without its units. Other brackets are part of a name: `CESM2 (WACCM)`."""
    attrs = source.dataset.variables[name].attrs
    plain = str(attrs.get(ALSO_CALLED, name))
    return plain if name.removeprefix(plain).strip()[1:-1].strip() == attrs.get("units") else name


def _label(step: tree.Across, heading: str) -> str:
    """The heading; but the year of R's `X1850` or of `tas_1850`, and the number of a month."""
    year = re.fullmatch(rf"(?:[XY]|{re.escape(step.variable)})[_ .]?(\d{{4}})", heading, re.IGNORECASE)
    if folded(step.dimension) == "month" and heading.lower() in _MONTHS:
        return _MONTHS[heading.lower()]
    return year[1] if year and folded(step.dimension) == "year" else heading


def _all_values(source: Source, step: tree.Across, label_columns: Collection[str]) -> list[str]:
    """The columns that are headed by numbers or dates, if any are; else all that hold numbers and are not labels."""
    columns = {str(name): _heading(source, str(name)) for name in source.dataset.data_vars}
    labels = {name: _label(step, heading) for name, heading in columns.items()}
    numbered = [name for name, label in labels.items() if is_numeric(label) or _DATE.fullmatch(label)]
    if numbered or folded(step.dimension) == "year":
        return numbered
    bounds = {str(x.attrs.get("bounds")) for x in source.dataset.coords.values()}
    others = (x for x in columns if x not in bounds and folded(columns[x]) not in {*_NUMBERED_LABELS, *label_columns})
    return [name for name in others if not _is_text(source.dataset[name])]


def _is_text(column: xr.DataArray) -> bool:
    """One number is enough, so that a column with faulty cells is named and not passed over."""
    numbers, junk = parse_numbers(column)
    return bool(junk.any() and np.isnan(numbers).all())


def _listed(source: Source, step: tree.Across) -> list[str]:
    """A range is the columns from one heading to another, as they stand in the table."""

    def place(heading: tree.Text) -> int:
        if not (name := _column(source, step, heading.value)):
            fix = suggest(heading.value, source.names, "it has")
            raise fault(f"there is no `{heading.value}` in {source.title}", heading.span, fix)
        return source.names.index(name)

    names, places = source.names, list[int]()
    for item in step.columns:
        if isinstance(item, tree.LabelRange) and item.step:
            places += (place(tree.Text(item.span, label)) for label in listed_labels([item]))
            continue
        ends = sorted(map(place, (item, item) if isinstance(item, tree.Text) else (item.first, item.last)))
        places += range(ends[0], ends[1] + 1)
    return [names[each] for each in dict.fromkeys(places)]


def _column(source: Source, step: tree.Across, heading: str) -> str | None:
    if (found := source.find(heading)) is not None and found.name in source.names:
        return str(found.name)
    return next((name for name in source.names if _label(step, name) == heading), None)
