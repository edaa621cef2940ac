"""Where a file's cells lie, and how large they are on the unit sphere."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.gathering.space.regions import sine

_NAMES = {"latitude": ("lat", "latitude", "nav_lat"), "longitude": ("lon", "longitude", "nav_lon")}
_UNITS = {"latitude": r"degrees?_?n(orth)?", "longitude": r"degrees?_?e(ast)?"}
_SAMPLES = 2_000_000
_SLACK = 1e-3


@dataclass(frozen=True)
class Rectilinear:
    """Rows of latitude by columns of longitude. Edges are rows of (low, high) in degrees."""

    lat_edges: np.ndarray
    lon_edges: np.ndarray

    @property
    def areas(self) -> np.ndarray:
        return np.outer(np.diff(sine(self.lat_edges)), np.radians(np.diff(self.lon_edges))).ravel()


@dataclass(frozen=True)
class Irregular:
    """A curvilinear or unstructured grid, as a list of cells."""

    lat: np.ndarray
    lon: np.ndarray
    corners: np.ndarray | None
    """Unit vectors, by corner and cell."""
    areas: np.ndarray | None

    def samples(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray | float]]:
        """Points spread through each cell, with the share of it that each stands for; without corners, centres."""
        if self.corners is None:
            yield self.lat, self.lon, 1.0
            return
        whole = np.maximum(polygon_areas(self.corners), 1e-30)
        cuts = int(np.clip(np.sqrt(_SAMPLES / self.lat.size / len(self.corners)), 1, 6))
        # The centroids of the cuts² equal triangles that make up one.
        # They are moved a little, or a border through a cell's middle would have those on it all on one side.
        places = [
            (i + d + 0.03, j + d - 0.03)
            for d in (1 / 3, 2 / 3)
            for i in range(cuts)
            for j in range(cuts - i - (d > 0.5))
        ]
        for a, b, c in _triangles(self.corners):
            share = _triangle_areas(a, b, c) / whole / cuts**2
            for u, v in places:
                x, y, z = (a + (b - a) * (u / cuts) + (c - a) * (v / cuts)).T
                yield np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x)), share


def horizontal(dataset: xr.Dataset, name: str) -> tuple[xr.DataArray | None, xr.DataArray | None]:
    """The variable's latitude and longitude."""

    def find(axis: str) -> xr.DataArray | None:
        found = [
            (variable.ndim, key in _NAMES[axis], str(key))
            for key, variable in dataset.variables.items()
            if key != name
            and set(variable.dims) <= set(dataset.variables[name].dims)
            and not str(variable.attrs.get("standard_name")).startswith(("grid_", "projection_"))
            and (
                str(key).lower() in _NAMES[axis]
                or variable.attrs.get("standard_name") == axis
                or re.fullmatch(_UNITS[axis], str(variable.attrs.get("units")).lower())
            )
        ]
        return dataset[max(found)[2]] if found else None

    return find("latitude"), find("longitude")


def space_of(dataset: xr.Dataset, name: str) -> tuple[str, ...]:
    axes = [axis for axis in horizontal(dataset, name) if axis is not None]
    return tuple(dict.fromkeys(str(dim) for axis in axes for dim in axis.dims))


def fingerprint(dataset: xr.Dataset, name: str) -> str:
    """The same for files on the same grid."""
    digest = hashlib.sha256()
    for axis in horizontal(dataset, name):
        if axis is not None:
            bounds = _bounds(dataset, axis)
            digest.update(f"{axis.shape}{bounds is None}".encode() + axis.values.tobytes())
            digest.update(bounds.values.tobytes() if bounds is not None and axis.ndim == 1 else b"")
    return digest.hexdigest()


def read_grid(dataset: xr.Dataset, name: str) -> Rectilinear | Irregular | None:
    """None for a series that has been averaged already."""
    lat, lon = horizontal(dataset, name)
    if lat is None and lon is None:
        return None
    if lat is None:
        raise fault("there are longitudes, but no latitudes")
    if lat.size == 1 and (lon is None or lon.size == 1) and not (_has_extent(dataset, lat)):
        # CDO puts a field's mean at 0°N 0°E.
        is_mean = not lat.values.any() and (lon is None or not lon.values.any())
        return None if is_mean else Rectilinear(*(_edges(dataset, axis) for axis in (lat, lon)))
    if lon is None or (max(lat.ndim, lon.ndim) == 1 and lat.dims != lon.dims) or lat.ndim == 0:
        return Rectilinear(np.clip(_edges(dataset, lat), -90, 90), _once_round(_edges(dataset, lon, period=360)))
    space = space_of(dataset, name)
    corners = [_bounds(dataset, axis) for axis in (lat, lon)]
    centres = [flat_degrees(axis, space).ravel() for axis in (lat, lon)]
    if corners[0] is None or corners[1] is None or corners[0].size < 3 * lat.size:
        return Irregular(centres[0], centres[1], None, _rotated_areas(dataset, space))
    north, east = (
        flat_degrees(bounds, space, like=axis).reshape(lat.size, -1).T
        for bounds, axis in ((corners[0], lat), (corners[1], lon))
    )
    for corner in range(1, len(north)):
        # Cells with fewer corners than others are padded.
        unused = np.isnan(north[corner] + east[corner])
        north[corner, unused], east[corner, unused] = north[corner - 1, unused], east[corner - 1, unused]
    points = np.nan_to_num(
        np.stack([sine(90 - north) * sine(90 - east), sine(90 - north) * sine(east), sine(north)], -1)
    )
    return Irregular(centres[0], centres[1], points, polygon_areas(points))


def first_of_their_place(grid: Irregular, dataset: xr.Dataset, name: str) -> np.ndarray:
    """Ocean grids repeat the cells along their seams. Of each such pair, one that has a value counts."""
    space, variable = space_of(dataset, name), dataset.variables[name]
    field = variable.isel({dim: 0 for dim in variable.dims if dim not in space}).compute().transpose(*space).values
    order = np.argsort(~(np.abs(field.ravel()) < 1e19), kind="stable")
    places = np.round(grid.lat, 4) + 1j * (np.round(grid.lon % 360, 4) % 360)
    counted = np.zeros(places.size, bool)
    counted[order[np.unique(places[order], return_index=True)[1]]] = True
    return counted


def flat_degrees(array: xr.DataArray, space: tuple[str, ...], like: xr.DataArray | None = None) -> np.ndarray:
    values = array.transpose(*space, ..., missing_dims="ignore").values.astype(float)
    units = str((array if like is None else like).attrs.get("units"))
    return np.where(np.abs(values) < 1e4, np.degrees(values) if units.startswith("rad") else values, np.nan)


def polygon_areas(corners: np.ndarray) -> np.ndarray:
    return np.sum([_triangle_areas(*triangle) for triangle in _triangles(corners)], axis=0)


def _triangles(corners: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    middle = corners.sum(axis=0)
    middle /= np.maximum(np.linalg.norm(middle, axis=1, keepdims=True), 1e-30)
    for place, corner in enumerate(corners):
        yield middle, corners[place - 1], corner


def _triangle_areas(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    """By the formula of Van Oosterom and Strackee."""
    volume = np.abs((a * np.cross(b, c)).sum(axis=1))
    return 2 * np.arctan2(volume, 1 + (a * b + b * c + c * a).sum(axis=1))


def _rotated_areas(dataset: xr.Dataset, space: tuple[str, ...]) -> np.ndarray | None:
    if [dataset[dim].attrs.get("standard_name") for dim in space] != ["grid_latitude", "grid_longitude"]:
        return None
    return Rectilinear(_edges(dataset, dataset[space[0]]), _edges(dataset, dataset[space[1]], period=360)).areas


def _bounds(dataset: xr.Dataset, axis: xr.DataArray) -> xr.DataArray | None:
    names = (axis.attrs.get("bounds"), f"{axis.name}_bnds", f"{axis.name}_bounds", f"vertices_{axis.name}")
    bounds = next((dataset[name] for name in map(str, names) if name in dataset.variables), None)
    if bounds is None or not set(axis.dims) < set(bounds.dims):
        return None
    # Joining files with xarray repeats the bounds for every step.
    return bounds.isel(dict.fromkeys([dim for dim in bounds.dims if dim not in axis.dims][:-1], 0))


def _has_extent(dataset: xr.Dataset, axis: xr.DataArray) -> bool:
    bounds = _bounds(dataset, axis)
    return bounds is not None and bool(np.ptp(bounds.values))


def _edges(dataset: xr.Dataset, axis: xr.DataArray | None, period: float | None = None) -> np.ndarray:
    """From the bounds if they enclose the centres, else midway between centres."""
    if axis is None:
        return np.array([[0.0, 360.0]])
    centres = flat_degrees(axis, ()).reshape(-1, 1)
    if np.isnan(centres).any():
        raise fault(f"some values of `{axis.name}` are missing")
    if (bounds := _bounds(dataset, axis)) is not None and bounds.size == 2 * centres.size:
        offsets = flat_degrees(bounds, tuple(map(str, axis.dims)), like=axis).reshape(-1, 2) - centres
        offsets = np.sort((offsets + 180) % 360 - 180 if period and centres.size > 1 else offsets)
        if np.all((offsets[:, 0] <= _SLACK) & (offsets[:, 1] >= -_SLACK) & (offsets[:, 0] < offsets[:, 1])):
            return centres + offsets
    if centres.size == 1:
        return centres + np.array([-_SLACK, _SLACK])
    distinct, places = np.unique(np.round(centres % period, 5) % period if period else centres, return_inverse=True)
    gaps = np.diff(distinct, append=distinct[0] + (period or np.inf))
    before, after = np.roll(gaps, 1), gaps.copy()
    # A cell does not reach across the ends of the axis, nor across a part that was cut out.
    before, after = np.where(before > 2.5 * after, after, before), np.where(after > 2.5 * before, before, after)
    return (distinct[:, None] + np.column_stack([-before, after]) / 2)[places.ravel()]


def _once_round(edges: np.ndarray) -> np.ndarray:
    """A column that repeats another, as 360° does 0°, has no width."""
    _, first = np.unique(np.round(edges.mean(axis=1) % 360, 3) % 360, return_index=True)
    return np.where(np.isin(np.arange(len(edges)), first)[:, None], edges, edges[:, :1])
