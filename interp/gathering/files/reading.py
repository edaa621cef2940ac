"""Values out of a file, a block of steps at a time, and what to say when that fails."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from interp.data.formats.netcdf import CLASSIC_SIGNATURES, SIGNATURES, open_netcdf
from interp.errors import fault

LIBRARY = threading.RLock()
"""Held for every call into the netCDF library, which is not thread-safe."""
BLOCK_VALUES = 2**21
_LARGEST_CHUNK = 2**27
_NEVER_WRITTEN = 9.969209968386869e36
_NINES = np.array([-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -99999, -32767, -32768], np.float32)
_HUGE = 1e15


@dataclass(frozen=True)
class Layout:
    """Where a variable's steps and cells are."""

    name: str
    time: str | None
    space: tuple[str, ...]
    fixed: tuple[tuple[str, int], ...]

    def of(self, dataset: xr.Dataset) -> xr.Variable:
        return dataset.variables[self.name].isel(dict(self.fixed))


@contextmanager
def opened(path: Path) -> Iterator[xr.Dataset]:
    with LIBRARY, _explaining():
        dataset, close = _open(path)
        try:
            yield dataset
        finally:
            close()


def blocks(
    path: Path, layout: Layout, steps: np.ndarray, length: int, missing: tuple[float, ...], rows: slice
) -> Iterator[np.ndarray]:
    """Arrays of (step, cell) for the increasing `steps`, at most `length` at a time. Missing values are NaN."""
    with LIBRARY, _explaining():
        dataset, close = _open(path)
        close()
    variable = layout.of(dataset).isel(dict.fromkeys(layout.space[:1], rows))
    cells = variable.size // variable.sizes.get(layout.time, 1)
    # Part of a compressed chunk costs as much to read as all of it.
    chunk = dataset.variables[layout.name].encoding.get("preferred_chunks", {}).get(layout.time, 1)
    read = max(1, length // chunk) * chunk if chunk * cells <= _LARGEST_CHUNK else _LARGEST_CHUNK // cells + 1
    for part in np.split(steps, np.flatnonzero(np.diff(steps // read)) + 1):
        with LIBRARY, _explaining():
            try:
                loaded = variable.isel({layout.time: slice(part[0], part[-1] + 1)} if layout.time else {}).compute()
            finally:
                # This unmaps the file, whose pages would otherwise pile up.
                close()
        values = loaded.transpose(..., *layout.space).values.reshape(-1, cells)
        for start in range(0, len(part), length):
            yield as_field(values[part[start : start + length] - part[0]], missing)


def as_field(values: np.ndarray, missing: tuple[float, ...] = ()) -> np.ndarray:
    """May change `values`. Only the extremes can be fill values, which makes the search cheap."""
    values = values if values.dtype.kind == "f" else values.astype(float)
    for fill in missing:
        values[np.isclose(values, fill, rtol=1e-6, atol=0)] = np.nan
    low, high = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if np.isclose(high, _NEVER_WRITTEN, rtol=1e-6):
        return as_field(values, (_NEVER_WRITTEN,))
    for extreme in (low, high):
        if abs(extreme) >= _HUGE or np.isin(np.float32(extreme), _NINES):
            rest = values[np.isfinite(values) & (values != extreme)]
            if not rest.size or abs(extreme - np.median(rest)) > 3 * max(np.ptp(rest), 1):
                raise undeclared_fill(extreme)
    return values


def undeclared_fill(value: float) -> Exception:
    return fault(
        f"{value:g} looks like a fill value, but is not declared", fix=f"if it is one, add --missing={value:g}"
    )


def _open(path: Path) -> tuple[xr.Dataset, Callable[[], None]]:
    with path.open("rb") as file:
        signature = file.read(4)
    if signature not in SIGNATURES:
        raise fault("this is not netCDF" if signature else "this is empty", fix="download it again")
    contents, close = open_netcdf(path, signature in CLASSIC_SIGNATURES)
    return contents.dataset, close


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise fault(f"cannot be read: {getattr(error, 'strerror', None) or error}", fix="download it again") from None
