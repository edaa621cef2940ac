"""Cell areas and land fractions, from the file itself or from a file of the same model on the same grid."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from interp.errors import InterpError
from interp.gathering.files.reading import as_field, opened
from interp.gathering.space.grids import flat_degrees, horizontal, space_of

AREAS = ("areacella", "areacello", "areacellr", "cell_area")
LAND = "sftlf"
EARTH_RADIUS = 6_371_000
_PER_SQUARE_METRE = {"km": 1e-6, "cm": 1e4, "ce": 1e4}


@dataclass(frozen=True)
class FixedField:
    path: Path
    name: str
    model: str


def area_name(dataset: xr.Dataset, name: str) -> str | None:
    found = re.search(r"area:\s*(\w+)", str(dataset.variables[name].attrs.get("cell_measures", "")))
    return found[1] if found else None


def cell_areas(dataset: xr.Dataset, name: str, others: Iterable[FixedField]) -> tuple[np.ndarray, str] | None:
    """On the unit sphere, and where they are from."""
    stated = area_name(dataset, name)
    if not (found := _find(dataset, name, [stated] if stated else AREAS, others)):
        return None
    values, units, origin = found
    return values / _PER_SQUARE_METRE.get(units[:2], 1) / EARTH_RADIUS**2, origin


def land_fractions(dataset: xr.Dataset, name: str, others: Iterable[FixedField]) -> tuple[np.ndarray, str] | None:
    if not (found := _find(dataset, name, [LAND], others)):
        return None
    values, _, origin = found
    # Some files say % and hold fractions.
    return np.clip(values / (100 if values.max() > 1.5 else 1), 0, 1), origin


def _find(
    dataset: xr.Dataset, name: str, wanted: Iterable[str], others: Iterable[FixedField]
) -> tuple[np.ndarray, str, str] | None:
    space = space_of(dataset, name)
    for field in wanted:
        if field in dataset.variables and set(dataset.variables[field].dims) == set(space):
            return (*_values(dataset, field, space), f"`{field}` in the file")
        for other in (other for other in others if other.name == field):
            try:
                with opened(other.path) as source:
                    if _same_cells(dataset, name, source, field):
                        return (*_values(source, field, space_of(source, field)), other.path.name)
            except InterpError:
                continue
    return None


def _values(dataset: xr.Dataset, name: str, space: tuple[str, ...]) -> tuple[np.ndarray, str]:
    array = dataset[name].transpose(..., *space)
    return np.nan_to_num(as_field(array.values.astype(float).ravel())), str(array.attrs.get("units", ""))


def _same_cells(dataset: xr.Dataset, name: str, other: xr.Dataset, field: str) -> bool:
    for ours, theirs in zip(horizontal(dataset, name), horizontal(other, field), strict=True):
        if ours is None or theirs is None:
            return False
        a, b = flat_degrees(ours, space_of(dataset, name)), flat_degrees(theirs, space_of(other, field))
        if a.shape != b.shape or np.any(np.abs((a - b + 180) % 360 - 180) > 0.01):
            return False
    return True
