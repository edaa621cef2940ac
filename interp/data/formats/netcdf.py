"""netCDF files, opened lazily, and the CF conventions for packed and missing values."""

from __future__ import annotations

import contextlib
import functools
import math
import mmap
import posixpath
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from interp.data.formats.arrays import check_lengths, check_size
from interp.data.formats.contents import Contents
from interp.errors import fault

if TYPE_CHECKING:
    import netCDF4

CLASSIC_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05")
SIGNATURES = (*CLASSIC_SIGNATURES, b"\x89HDF")
_DEFAULT_FILLS = {"i2": -32767, "u2": 65535, "i4": -2147483647, "u4": 4294967295, "i8": -9223372036854775806}
"""What the library puts in entries that were never written. That of floats is known by its value alone."""


def open_netcdf(path: Path, is_classic: bool) -> tuple[Contents, Callable[[], None]]:
    """The contents, and the way to close the file, which xarray opens again whenever values are read."""
    manager: xr.backends.CachingFileManager = xr.backends.CachingFileManager(_opened, path.absolute(), is_classic)

    def read(group: str) -> Contents:
        with contextlib.closing(store := xr.backends.NetCDF4DataStore(manager, group=group or None)):
            # xarray reads text as it opens a file.
            for text in (each for each in store.ds.variables.values() if each.dtype is str):
                check_size(text.name, math.prod(text.shape))
            raw = xr.open_dataset(store, engine="store", decode_cf=False, create_default_indexes=False)
            # The library reads zeros beyond the end of a classic file.
            if is_classic and (raw.nbytes > path.stat().st_size or _lacks_its_end(path)):
                raise fault(f"{path} is cut short: it is smaller than the data that it declares", fix="copy it again")
            dataset = decoded(_with_default_fills(raw))
            parts = {name: functools.partial(read, posixpath.join(group, name)) for name in _groups_in(store.ds)}
        # A group shares the coordinates of those above it.
        for above in PurePosixPath("/", group).parents:
            coords, sizes = read(str(above).strip("/")).dataset.coords, dataset.sizes.items()
            shared = {name: x.variable for name, x in coords.items() if x.ndim and x.sizes.items() <= sizes}
            dataset = dataset.assign_coords({name: x for name, x in shared.items() if name not in dataset.variables})
        return Contents(dataset, parts=parts)

    return read(""), manager.close


def _lacks_its_end(path: Path) -> bool:
    """From memory, the library does refuse to read beyond the end; but it cannot open very small files that way."""
    with contextlib.suppress(PermissionError), _opened(path, by_name=False) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        try:
            for variable in (each for each in file.variables.values() if each.size):
                variable[(-1,) * variable.ndim]
        except RuntimeError:
            return True
    return False


def _groups_in(parent: netCDF4.Dataset) -> Iterator[str]:
    for name, group in parent.groups.items():
        yield name
        yield from (f"{name}/{inner}" for inner in _groups_in(group))


def _with_default_fills(raw: xr.Dataset) -> xr.Dataset:
    for name, variable in raw.variables.items():
        fill = _DEFAULT_FILLS.get(variable.dtype.str[1:])
        if fill and name not in raw.dims and not {"_FillValue", "missing_value", "_Unsigned"} & set(variable.attrs):
            variable.attrs["_FillValue"] = np.array(fill, variable.dtype)[()]
    return raw


def _opened(path: Path, by_name: bool) -> netCDF4.Dataset:
    """HDF5 can crash when a file that the host program holds open is opened and closed again by name."""
    import netCDF4

    if by_name:
        return netCDF4.Dataset(path)
    with path.open("rb") as file:
        return netCDF4.Dataset("mapped", memory=memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))


def decoded(dataset: xr.Dataset) -> xr.Dataset:
    """A copy with fill values as NaN, packed values unpacked and characters joined. Times stay numbers."""
    # The labels of dimensions are read at once.
    check_lengths({name: size for name, size in dataset.sizes.items() if name in dataset.variables})
    with warnings.catch_warnings(action="ignore", category=xr.SerializationWarning):
        return xr.decode_cf(dataset, decode_times=False, decode_timedelta=False)


def outside_valid_range(array: xr.DataArray, numbers: np.ndarray) -> np.ndarray:
    """CF makes these entries missing, but files often state the range wrongly, so the reader has to ask."""
    ends = (array.attrs.get("valid_min", -np.inf), array.attrs.get("valid_max", np.inf))
    bounds = np.ravel(array.attrs.get("valid_range", np.append(*ends)))
    is_packed = bool({"scale_factor", "add_offset"} & set(array.encoding))
    if is_packed or bounds.size != 2 or bounds.dtype.kind not in "iuf":
        return np.zeros(numbers.shape, bool)
    slack = 1e-6 * np.abs(bounds.astype(float))
    return (numbers < bounds[0] - slack[0]) | (numbers > bounds[1] + slack[1])
