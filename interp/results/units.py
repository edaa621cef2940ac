"""Units, as the attributes of a result file hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping

from interp.compile.known import Known
from interp.compile.reported import Reported


def units_attribute(known: Known, name: str) -> dict[str, str]:
    return _attribute(known.bound.units.of(name))


def reported_units(known: Known, reported: Reported) -> dict[str, str]:
    """`units` if all the rows agree; else `row_units`, for those that have any."""
    units, name = known.bound.units, reported.variable
    if len(set(units.variables.get(name, {}).values())) < 2:
        return units_attribute(known, name)
    labels = {letter: known.bound.axes[letter].names() for letter in known.model.axes(known.model.variables[name])}
    by_row = {
        key: units.of(name, {letter: labels[letter][at] for letter, at in zip(labels, position, strict=True)})
        for key, position in reported.entries(known).items()
    }
    if len(found := set(by_row.values())) > 1:
        return {"row_units": json.dumps({key: each for key, each in by_row.items() if each})}
    return _attribute("".join(found))


def units_by_row(attrs: Mapping, keys: Iterable[str]) -> dict[str, str]:
    """The way back from `reported_units`."""
    return dict.fromkeys(keys, attrs["units"]) if "units" in attrs else json.loads(attrs.get("row_units", "{}"))


def data_units(known: Known) -> dict[str, list[str]]:
    """Those of each variable that is read, after any conversion; for a stacked one, of each label of its last index."""
    bound, found = known.bound, {}
    stated = {(each.variable, each.layer) for each in bound.units.readings if each.units}
    for name in bound.read_from:
        variable = known.model.variables[name]
        layers: list = bound.axes[variable.letters[-1]].names() if variable.stacked else [None]
        found[name] = [
            bound.units.of(name, {variable.letters[-1]: x} if x else {}) if (name, x) in stated else "" for x in layers
        ]
    return found


def _attribute(units: str) -> dict[str, str]:
    """In words that mean the same, but that xarray does not take for dates or durations as it opens the file."""
    units = re.sub(r"^(day|hour|minute|\w*second)s$", r"\1", units).replace("since", "after")
    return {"units": units} if units else {}
