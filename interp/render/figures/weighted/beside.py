"""An assessed range that a result holds beside its own answer, such as that of AR6."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.centres import is_per_model
from interp.render.figures.weighted.weighting import weighting_of
from interp.wording import quoted

_ENDS = " end"


@dataclass(frozen=True)
class Assessed:
    name: str
    ends: xr.DataArray
    """Its lower end, any centre, and its upper end, along the first dimension."""

    def columns(self, entry: Quantity) -> dict[str, np.ndarray]:
        low, *centre, high = entry.cut(self.ends).transpose(_ENDS, *entry.dims).values
        return {"low": low, "value": centre[0] if centre else np.nan * low, "high": high}


def assessed_range(subject: Subject, record: Record, quantity: Quantity) -> Assessed | None:
    """The one that was named. Else, beside a weighted quantity, the only target that could be one.

    That owes nothing to the models, and has the quantity's dimensions and one more, of two or three rising values.
    """
    dims = {*quantity.dims, *quantity.picked}
    if subject.beside:
        named = [subject.find(record, name) for name in subject.beside]
        if not (found := _as_range(named, dims)):
            message = f"{quoted(subject.beside)} is no range over {quoted(sorted(map(str, dims))) or 'one number'}"
            raise fault(message, fix="name known values in rising order: the lower end, any centre, the upper end")
        return Assessed(subject.given_label(named[0].spelling) or found.name, found.ends)
    options = list(_candidates(subject, record, quantity, dims)) if weighting_of(record, quantity.variable) else []
    return options[0] if len(options) == 1 else None


def _candidates(subject: Subject, record: Record, quantity: Quantity, dims: set) -> Iterator[Assessed]:
    model, units = record.model, subject.units(record, quantity.variable)
    for each in record.reported.values():
        behind = [model.variables[name] for name in model.upstream([each.variable])]
        is_outside = not any(is_per_model(model, x.letters) or x.law for x in behind)
        is_alike = len({units, subject.units(record, each.variable)} - {""}) < 2
        if is_outside and is_alike and (found := _as_range([each], dims)):
            yield Assessed(subject.given_label(each.spelling) or found.name, found.ends)


def _as_range(parts: list[Quantity], dims: set) -> Assessed | None:
    extra = [{*each.dims, *each.picked} - dims for each in parts]
    if any(each.values.sizes[DRAW] > 1 or not dims <= {*each.dims, *each.picked} for each in parts):
        return None
    if len(parts) == 1 and len(along := extra[0] & set(parts[0].dims)) == 1:
        (dim,) = along
        ends, labels = parts[0].values[0].rename({dim: _ENDS}), list(map(str, parts[0].values[dim].values))
    elif not any(set(each.dims) - dims for each in parts):
        ends = xr.concat([each.values[0].reset_coords(drop=True) for each in parts], _ENDS, join="outer")
        labels = [each.key for each in parts]
    else:
        return None
    if ends.sizes[_ENDS] not in (2, 3) or (ends.diff(_ENDS) < 0).any():
        return None
    return Assessed(f"{parts[0].spelling if len(parts) == 1 else 'Assessed'}: {labels[0]} to {labels[-1]}", ends)
