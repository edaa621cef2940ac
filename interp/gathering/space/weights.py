"""The weight of each of a file's cells in each region, or in each cell of the common grid."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.gathering.files.reading import opened
from interp.gathering.space.fixed_fields import LAND, FixedField, area_name, cell_areas, land_fractions
from interp.gathering.space.grids import Irregular, Rectilinear, first_of_their_place, read_grid
from interp.gathering.space.regions import DOMAIN, GLOBE, Box, Region, shared_heights, shared_widths

_LEAST_COVER = {Rectilinear: 0.99, Irregular: 0.95}
"""Of a region. Points stand for the cells of an irregular grid, which is less exact."""
_WHOLE_GLOBE = 0.99
_WHOLE_OCEAN = {Rectilinear: 0.975, Irregular: 0.65}
"""An ocean grid may leave out Antarctica or, if it is irregular, all land."""


@dataclass(frozen=True)
class CommonGrid:
    step: float
    lat: np.ndarray
    lon: np.ndarray
    inside: np.ndarray

    @staticmethod
    def over(region: Region, step: float) -> CommonGrid:
        lat, lon = (np.arange(round(extent / step)) * step + step / 2 - 90 * (extent == 180) for extent in (180, 360))
        inside = region.contains(*np.meshgrid(lat, lon, indexing="ij"))
        rows, columns = inside.max(axis=1), inside.max(axis=0)
        if not rows.any():
            raise fault(f"no cell of a {step:g}° grid has its centre in {region.name}", fix="ask for a finer grid")
        if columns[0] and columns[-1] and not columns.all():
            lon = (lon + 180) % 360 - 180
        order = np.flatnonzero(columns)[np.argsort(lon[columns])]
        return CommonGrid(step, lat[rows], lon[order], inside[rows][:, order])

    @property
    def cells(self) -> Rectilinear:
        return Rectilinear(*(centres[:, None] + np.array([-0.5, 0.5]) * self.step for centres in (self.lat, self.lon)))


@dataclass(frozen=True)
class GridSource:
    """A grid, as the first file that is on it gives it."""

    path: Path
    name: str
    fingerprint: str
    fixed: tuple[FixedField, ...]
    regions: tuple[Region, ...]
    step: float | None
    surface: str | None
    call: str
    """Tells one call from another, between which files may have changed."""


@dataclass(frozen=True)
class Weights:
    matrix: Any
    """Cells by outputs. On the common grid, a weight is a share of the new cell."""
    rows: slice
    """The stretch of the file's first horizontal dimension that `matrix` is for."""
    method: str
    area: float = 0
    """Of all the file's cells, on the unit sphere."""


@functools.lru_cache(maxsize=2)
def weights_of(source: GridSource) -> Weights:
    with opened(source.path) as dataset:
        grid, name = read_grid(dataset, source.name), source.name
        if grid is None:
            if source.step or source.surface or not set(source.regions) <= {GLOBE, DOMAIN}:
                raise fault("this is a series without latitudes and longitudes, so it cannot be cut or regridded")
            return Weights(np.ones((1, 1)), slice(None), "series taken as they are")
        areas, method = grid.areas, "areas from cell edges"
        if isinstance(grid, Irregular) and (found := cell_areas(dataset, name, source.fixed)):
            areas, method = found[0], f"areas from {found[1]}"
        if areas is None:
            raise fault(
                "the grid is irregular and has no cell corners, so its areas are unknown",
                fix=f"put the model's {area_name(dataset, name) or 'areacella or areacello'} file beside it",
            )
        land = land_fractions(dataset, name, source.fixed) if source.surface else None
        if isinstance(grid, Irregular):
            areas = areas * first_of_their_place(grid, dataset, name)
        whole = _WHOLE_OCEAN[type(grid)] if _is_of_the_sea(dataset, name) else _WHOLE_GLOBE
        is_zonal = isinstance(grid, Rectilinear) and np.ptp(grid.lon_edges[0]) >= 360
        row_count = len(grid.lat_edges) if isinstance(grid, Rectilinear) else None
    if is_zonal and (source.step or any(not isinstance(x, Box) or x.east - x.west < 360 for x in source.regions)):
        raise fault("these are zonal means, which can be cut by latitude only")
    if source.step:
        matrix = _regridding(grid, areas, CommonGrid.over(source.regions[0], source.step))
    else:
        matrix = _averaging(grid, areas, source.regions, areas.sum() >= whole * GLOBE.area)
    if source.surface:
        if land is None:
            raise fault("there is no land fraction for this grid", fix=f"put the model's {LAND} file beside it")
        matrix = matrix.multiply((land[0] if source.surface == "land" else 1 - land[0])[:, None]).tocsr()
        method += f", {source.surface} from {land[1]}"
    return Weights(*_trimmed(matrix, row_count), method, float(areas.sum()))


def _is_of_the_sea(dataset: xr.Dataset, name: str) -> bool:
    realm = str(dataset.attrs.get("realm", dataset.attrs.get("modeling_realm")))
    is_marked = "where sea" in str(dataset[name].attrs.get("cell_methods")) or area_name(dataset, name) == "areacello"
    return is_marked or realm.startswith(("ocean", "ocnBgchem", "seaIce"))


def _averaging(grid: Rectilinear | Irregular, areas: np.ndarray, regions: tuple[Region, ...], is_whole: bool) -> Any:
    from scipy import sparse

    if isinstance(grid, Irregular):
        columns = [sparse.csc_array(areas[:, None] * (region in (GLOBE, DOMAIN))) for region in regions]
        for lat, lon, share in grid.samples() if set(regions) - {GLOBE, DOMAIN} else ():
            for place, region in enumerate(regions):
                if region not in (GLOBE, DOMAIN):
                    columns[place] += sparse.csc_array((areas * share * region.contains(lat, lon))[:, None])
    else:
        columns = [sparse.csc_array(region.overlap(grid.lat_edges, grid.lon_edges)[:, None]) for region in regions]
    for region, column in zip(regions, columns, strict=True):
        if region != DOMAIN and not is_whole and (cover := column.sum() / region.area) < _LEAST_COVER[type(grid)]:
            part = f"only {100 * cover:.3g}%" if cover >= 0.01 else "less than 1%"
            raise fault(
                f"the cells cover {part} of {region.description}, so their mean would not be its mean",
                fix="give a --region that they cover, or --region domain for the mean of whichever cells there are",
            )
    return sparse.hstack(columns, format="csr")


def _regridding(grid: Rectilinear | Irregular, areas: np.ndarray, common: CommonGrid) -> Any:
    from scipy import sparse

    target = common.cells
    if isinstance(grid, Rectilinear):
        heights, widths = (
            shared_heights(grid.lat_edges, target.lat_edges),
            shared_widths(grid.lon_edges, target.lon_edges),
        )
        matrix = sparse.kron(sparse.csr_array(heights), sparse.csr_array(widths), format="csr")
    else:
        matrix = _binning(grid, areas, common)
    matrix = matrix.multiply(common.inside.ravel() / target.areas).tocsr()
    if matrix.sum(axis=0).max() < 0.5:
        raise fault(f"the cells fill no cell of the {common.step:g}° grid even by half")
    return matrix


def _binning(grid: Irregular, areas: np.ndarray, common: CommonGrid) -> Any:
    from scipy import sparse

    size = np.degrees(np.sqrt(np.median(areas[areas > 0]))) if areas.any() else np.inf
    if common.step < (least := size * (1 if grid.corners is not None else 4)):
        raise fault(
            f"this irregular grid is too coarse to be averaged onto {common.step:g}°",
            fix=f"ask for a --grid of at least {least:.2g}°",
        )
    rows, columns = np.full(round(180 / common.step), -1), np.full(round(360 / common.step), -1)
    rows[((common.lat + 90) // common.step).astype(int)] = np.arange(common.lat.size)
    columns[(common.lon % 360 // common.step).astype(int)] = np.arange(common.lon.size)
    matrix = sparse.csr_array((areas.size, common.inside.size))
    for lat, lon, share in grid.samples():
        row = rows[np.clip((np.nan_to_num(lat) + 90) // common.step, 0, rows.size - 1).astype(int)]
        column = columns[(np.nan_to_num(lon) // common.step).astype(int) % columns.size]
        cells = np.flatnonzero((row >= 0) & (column >= 0) & np.isfinite(lat + lon))
        places = (cells, (row * common.lon.size + column)[cells])
        matrix += sparse.csr_array(((areas * share)[cells], places), shape=matrix.shape)
    return matrix


def _trimmed(matrix: Any, row_count: int | None) -> tuple[Any, slice]:
    matrix.eliminate_zeros()
    used, rows = np.flatnonzero(np.diff(matrix.indptr)), slice(None)
    if row_count and row_count > 1 and used.size:
        width = matrix.shape[0] // row_count
        rows = slice(int(used[0]) // width, int(used[-1]) // width + 1)
        matrix = matrix[rows.start * width : rows.stop * width]
    return matrix.toarray() if matrix.shape[1] == 1 else matrix, rows
