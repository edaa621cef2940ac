"""A first look at one file: whose run it holds, over which times, and on which grid."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.data.labels import likeness, text_of
from interp.errors import InterpError, fault
from interp.gathering.files.identity import Identity, identify, no_model
from interp.gathering.files.reading import Layout, as_field, opened, undeclared_fill
from interp.gathering.files.search import File
from interp.gathering.files.units import KELVIN_RANGE, TEMPERATURES, conversion, is_difference, standard_spelling
from interp.gathering.findings import Refusal
from interp.gathering.request import Request
from interp.gathering.runs.experiments import with_ancestors
from interp.gathering.space.fixed_fields import AREAS, LAND, FixedField
from interp.gathering.space.grids import fingerprint, horizontal, space_of
from interp.gathering.space.levels import Level, choose_level, vertical_axis
from interp.gathering.store import is_gathered
from interp.gathering.time.timeline import Timeline, read_timeline, time_axis
from interp.units.spelling import stated_units
from interp.wording import quoted

_KEPT = ("standard_name", "long_name", "cell_methods", "units", "units_metadata")
_CREDIT = {"institution": ("institution_id", "institute_id", "institution"), "license": ("license",)}
_NEVER_ZERO = ("tos", "thetao", "sos", "so")
"""Over wide areas. Some ocean models write 0 over land."""


@dataclass(frozen=True, eq=False)
class Header:
    file: File
    identity: Identity
    layout: Layout
    timeline: Timeline
    grid: str
    level: Level | None
    units: str
    typical: float
    """The median of the first step."""
    size: float
    """The mean magnitude of the first step."""
    attributes: dict[str, str]

    def conversion(self, units: str) -> tuple[float, float] | None:
        words = " ".join(self.attributes[key] for key in ("units", "units_metadata", "long_name", "standard_name"))
        return conversion(self.units, units, is_difference(self.units, self.typical, words))


@dataclass(frozen=True)
class Unused:
    file: File
    why: str
    facets: dict[str, str]


def read_header(file: File, request: Request) -> Header | FixedField | Unused | Refusal:
    try:
        # A file that its name rules out need not even be readable.
        if _is_unwanted(named := identify(file.path, {}, request.patterns) | _version(file), request):
            return Unused(file, "not selected", named)
        with opened(file.path) as dataset:
            return _header(file, dataset, request)
    except InterpError as error:
        return Refusal.of(file, error)


def _header(file: File, dataset: xr.Dataset, request: Request) -> Header | FixedField | Unused:
    if is_gathered(dataset):
        return Unused(file, "gathered before", {})
    facets = _version(file) | identify(file.path, dataset.attrs, request.patterns)
    timed = [str(name) for name, array in dataset.data_vars.items() if _is_data(dataset, array)]
    if not timed or facets.get("variable") in (*AREAS, LAND):
        if fixed := next((name for name in (*AREAS, LAND) if name in dataset.data_vars), None):
            return FixedField(file.path, fixed, facets.get("model", ""))
        if facets.get("table", "").endswith("fx") or dataset.attrs.get("frequency") == "fx":
            return Unused(file, "fixed in time", {})
        raise fault("there is no variable over time, with units such as `days since 1850-01-01`")
    facets["variable"] = name = _variable(timed, facets.get("variable"), request)
    if _is_unwanted(facets, request):
        return Unused(file, "not selected", facets)
    if "model" not in facets:
        raise no_model(file.path, bool(request.patterns))
    array = dataset[name]
    time = time_axis(array)
    assert time is not None
    timeline = read_timeline(dataset, time, file.path.name, request.stamps)
    layout, level = _layout(dataset, array, str(time.dims[0]) if time.dims else None, request)
    first = as_field(layout.of(dataset).isel({layout.time: 0} if layout.time else {}).values.flatten(), request.missing)
    first = first[~np.isnan(first)].astype(float)
    if name in _NEVER_ZERO and 0.05 < np.mean(first == 0 if first.size else 0) < 0.8 and np.unique(first).size > 20:
        raise undeclared_fill(0)
    typical, size = (float(np.median(first)), float(np.abs(first).mean())) if first.size else (np.nan, np.nan)
    attributes = {key: array.attrs.get(key, "") for key in _KEPT} | {
        "tracking_id": dataset.attrs.get("tracking_id", "")
    }
    for key, names in _CREDIT.items():
        attributes[key] = next((dataset.attrs[x] for x in names if x in dataset.attrs), "")
    units = standard_spelling(stated_units(array.attrs.get("units", "")))
    if not units and name in TEMPERATURES and KELVIN_RANGE[0] < typical < KELVIN_RANGE[1]:
        units, attributes["units_inferred"] = "K", "yes"
    texts = {key: sys.intern(text_of(value)) for key, value in attributes.items()}
    grid = fingerprint(dataset, name)
    return Header(file, Identity(**facets), layout, timeline, grid, level, units, typical, size, texts)


def _version(file: File) -> dict[str, str]:
    return {"version": file.version} if file.version else {}


def _is_data(dataset: xr.Dataset, array: xr.DataArray) -> bool:
    bounds = {str(variable.attrs.get("bounds")) for variable in dataset.variables.values()}
    is_helper = array.name in bounds or str(array.name).endswith(("_bnds", "_bounds"))
    is_timed = time_axis(array) is not None and " since " not in str(array.attrs.get("units"))
    return array.dtype.kind in "iuf" and is_timed and not is_helper


def _variable(timed: list[str], stated: str | None, request: Request) -> str:
    wanted = {likeness(name) for name in request.select.get("variable", ())}
    for names in ([x for x in timed if x == stated], [x for x in timed if likeness(x) in wanted], timed):
        if len(names) == 1:
            return names[0]
    raise fault(f"there are several variables: {quoted(timed)}", fix="choose one with --variable")


def _is_unwanted(facets: Mapping[str, str], request: Request) -> bool:
    if facets.get("variable") in (*AREAS, LAND):
        return False
    return any(
        likeness(facets[facet]) not in map(likeness, with_ancestors(labels) if facet == "experiment" else labels)
        for facet, labels in request.select.items()
        if facet in facets
    )


def _layout(
    dataset: xr.Dataset, array: xr.DataArray, time: str | None, request: Request
) -> tuple[Layout, Level | None]:
    name, fixed, level = str(array.name), dict[str, int](), None
    space = space_of(dataset, name)
    if time in space:
        raise fault("latitudes or longitudes change with time")
    if (axis := vertical_axis(array)) is not None:
        place, level = choose_level(axis, request.level)
        fixed = dict.fromkeys(map(str, axis.dims), place)
    for dim in (str(dim) for dim in array.dims if dim not in (time, *space, *fixed)):
        if array.sizes[dim] > 1:
            known = "time, level, latitude nor longitude"
            lacking = any(each is None for each in horizontal(dataset, name)) and array.ndim > 2
            fix = "add the cells' latitudes and longitudes" if lacking else f"split the file into one for each `{dim}`"
            raise fault(f"`{name}` has the dimension `{dim}`, which is neither {known}", fix=fix)
        fixed[dim] = 0
    if not array.size:
        raise fault(f"`{name}` has no values")
    return Layout(name, time, space, tuple(fixed.items())), level
