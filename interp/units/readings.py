"""The data that a binding has read, layer by layer: their stated units, and their values."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable

import numpy as np
import xarray as xr

from interp.data.bound import Bound
from interp.data.placing import stacking_order
from interp.data.sources import locate
from interp.model.model import Model
from interp.units.record import Part, Reading
from interp.units.spelling import mentions_a_baseline, stated_units

_DIFFERENCE = re.compile(
    r"(?i)anom|change(?! scenario)|differen|warming|relative to|\bminus\b|sensitivity|\bbias"
    r"|delta|Δ|(?<![a-z])(ecs|tcr|dt|dtas)(?![a-z])"
)
_SALINITY = re.compile(r"(?i)salin|(?<![a-z])(so|sos|sss|psal|salt)(?![a-z])")


def readings_of(model: Model, bound: Bound) -> list[Reading]:
    found = []
    for name in bound.read_from:
        variable = model.variables[name]
        order = stacking_order(variable, bound) if variable.stacked else [0]
        layers = bound.axes[variable.letters[-1]].names() if variable.stacked else [None]
        for place, layer in zip(order, layers, strict=True):
            source, array = locate(variable.origins[place], list(bound.sources))[0]
            units, values = stated_units(array.attrs.get("units", "")), values_of(model, bound, name, layer)
            low, high = (float(end.reduce(values, axis=None, initial=np.nan)) for end in (np.fmin, np.fmax))
            # CF gives practical salinity, which is about 35, the units `1`. It is no fraction.
            units = "psu" if units == "1" and high > 1 and _is_called(array, _SALINITY) else units
            found.append(Reading(name, layer, str(array.name), source.title, units, low, high, _is_difference(array)))
    return found


def by_variable(readings: Iterable[Reading]) -> dict[str, dict[str | None, str]]:
    stated: dict[str, dict[str | None, str]] = {}
    for each in readings:
        stated.setdefault(each.variable, {})[each.layer] = each.units
    return stated


def covers(part: Part, reading: Reading) -> bool:
    name, at = part
    return reading.variable == name and (not at or reading.layer == at[-1][1])


def values_of(model: Model, bound: Bound, name: str, layer: str | None) -> np.ndarray:
    """A view. A layer keeps its axis, which is empty if `keep` has dropped it."""
    return bound.arrays[name][_layer(model, bound, name, layer)]


def with_values(model: Model, bound: Bound, reading: Reading, values: np.ndarray) -> Bound:
    array = bound.arrays[reading.variable].copy()
    array[_layer(model, bound, reading.variable, reading.layer)] = values
    return dataclasses.replace(bound, arrays=bound.arrays | {reading.variable: array})


def _layer(model: Model, bound: Bound, name: str, layer: str | None) -> tuple:
    if layer is None:
        return (...,)
    names = bound.axes[model.variables[name].letters[-1]].names()
    return (..., slice(names.index(layer), names.index(layer) + 1) if layer in names else slice(0))


def _is_difference(array: xr.DataArray) -> bool:
    return mentions_a_baseline(str(array.attrs.get("units", ""))) or _is_called(array, _DIFFERENCE)


def _is_called(array: xr.DataArray, pattern: re.Pattern[str]) -> bool:
    words = [array.name, *(array.attrs.get(key, "") for key in ("long_name", "standard_name", "units_metadata"))]
    return any(pattern.search(str(word)) for word in words)
