"""The result, filled run by run: in memory, or in a file that appears once it is whole."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from interp.errors import InterpError, fault
from interp.gathering.files.reading import LIBRARY, opened
from interp.output import check_replaceable, check_writable, is_zarr, replacing, write_zarr

MARK = "gathered_by"
_CHUNK_VALUES = 2**18


@dataclass(frozen=True)
class Skeleton:
    """The result without its values."""

    coords: xr.Dataset
    dims: tuple[str, ...]
    run_dims: int
    """How many of `dims`, from the first, tell runs apart."""
    variables: dict[str, dict[str, str]]
    dtype: str

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.coords.sizes[dim] for dim in self.dims)


def is_gathered(dataset: xr.Dataset) -> bool:
    return MARK in dataset.attrs


def check_out(path: str | os.PathLike) -> None:
    target = check_writable(path)
    if target.suffix.lower() not in (".nc", ".nc4", ".zarr"):
        raise fault(
            f"gather writes netCDF or Zarr, which {path} does not look like", fix="end the name in .nc or .zarr"
        )
    check_replaceable(path, _may_replace, "was not written by gather")


def reopened(path: Path) -> AbstractContextManager[xr.Dataset]:
    return xr.open_zarr(path, chunks=None) if is_zarr(path) else opened(path)


def _may_replace(path: Path) -> bool:
    try:
        with reopened(path) as dataset:
            # Tools that derive a file from ours copy the mark, but add to the history.
            return is_gathered(dataset) and "\n" not in str(dataset.attrs.get("history", "\n"))
    except (InterpError, OSError, ValueError):
        return False


class InMemory:
    def __init__(self, skeleton: Skeleton) -> None:
        arrays = {
            x: (skeleton.dims, np.full(skeleton.shape, np.nan, skeleton.dtype), own)
            for x, own in skeleton.variables.items()
        }
        self.dataset = skeleton.coords.assign(arrays)

    def put(self, name: str, at: tuple[int, ...], values: np.ndarray) -> None:
        self.dataset[name].values[at] = values

    def describe(self, attributes: dict[str, str]) -> None:
        self.dataset.attrs.update(attributes)


class InFile:
    def __init__(self, file: Any) -> None:
        self.file = file

    def put(self, name: str, at: tuple[int, ...], values: np.ndarray) -> None:
        with LIBRARY:
            self.file[name][at] = values

    def describe(self, attributes: dict[str, str]) -> None:
        with LIBRARY:
            self.file.setncatts(attributes)


@contextmanager
def writing(path: str | os.PathLike, skeleton: Skeleton) -> Iterator[InFile]:
    import netCDF4

    with replacing(path) as final:
        temporary = final.with_suffix(".nc") if is_zarr(path) else final
        with LIBRARY:
            skeleton.coords.to_netcdf(temporary, encoding={x: {"_FillValue": None} for x in skeleton.coords.variables})
            file: Any = netCDF4.Dataset(temporary, "a")
        try:
            with LIBRARY:
                for name, attributes in skeleton.variables.items():
                    chunks = [1] * skeleton.run_dims + _chunks(skeleton.shape[skeleton.run_dims :])
                    storage = {"chunksizes": chunks, "zlib": True, "complevel": 1} if "lat" in skeleton.dims else {}
                    variable = file.createVariable(name, skeleton.dtype, skeleton.dims, fill_value=np.nan, **storage)
                    variable.setncatts(attributes)
                    if storage:
                        variable.set_var_chunk_cache(size=4 * _CHUNK_VALUES)
            yield InFile(file)
        finally:
            with LIBRARY:
                file.close()
        if is_zarr(path):
            with opened(temporary) as dataset:
                runs = dataset.drop_encoding().chunk(dict.fromkeys(skeleton.dims[: skeleton.run_dims], 1))
                write_zarr(runs, final, chunkmanager_store_kwargs={"scheduler": "synchronous"})
        check_out(path)


def _chunks(shape: Iterable[int]) -> list[int]:
    chunks, room = list[int](), _CHUNK_VALUES
    for size in reversed(list(shape)):
        chunks.insert(0, max(1, min(size, room)))
        room //= size
    return chunks
