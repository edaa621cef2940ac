"""xarray DataTrees, and Zarr stores, which open as one."""

from __future__ import annotations

import functools
import warnings
from pathlib import Path
from typing import Any

import xarray as xr

from interp.data.formats.arrays import reading
from interp.data.formats.contents import Contents
from interp.data.formats.netcdf import decoded

ZARR_MARKS = ("zarr.json", ".zgroup")


def read_zarr(path: Path) -> Contents:
    import zarr

    # Consolidated metadata can be out of date.
    options: dict = {"chunks": None, "consolidated": False, "decode_cf": False, "create_default_indexes": False}
    with reading(f"{path} as a Zarr store with named dimensions", ""), warnings.catch_warnings(action="ignore"):
        store: Any = path if path.is_dir() else zarr.storage.ZipStore(path, mode="r")
        groups = xr.open_groups(store, engine="zarr", **options)
        return tree_contents(xr.DataTree.from_dict({name: decoded(each) for name, each in groups.items()}))


def tree_contents(tree: xr.DataTree) -> Contents:
    parts = {node.relative_to(tree): functools.partial(tree_contents, node) for node in tree.descendants}
    return Contents(decoded(tree.to_dataset()), parts=parts)
