"""xarray DataTrees, and Zarr stores, which open as one."""

from __future__ import annotations

import functools
import warnings
from pathlib import Path

import xarray as xr

from interp.data.formats.contents import Contents
from interp.data.formats.netcdf import decoded
from interp.errors import fault

ZARR_MARKS = ("zarr.json", ".zgroup")


def read_zarr(path: Path) -> Contents:
    import zarr

    try:
        store = path if path.is_dir() else zarr.storage.ZipStore(path, mode="r")
        # Consolidated metadata can be out of date.
        with warnings.catch_warnings(action="ignore"):
            tree = xr.open_datatree(store, engine="zarr", chunks=None, consolidated=False, decode_cf=False)  # type: ignore[arg-type]
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise fault(f"cannot read {path} as a Zarr store with named dimensions: {error}") from None
    return tree_contents(tree)


def tree_contents(tree: xr.DataTree) -> Contents:
    parts = {node.relative_to(tree): functools.partial(tree_contents, node) for node in tree.descendants}
    return Contents(decoded(tree.to_dataset()), parts=parts)
