"""Result files: written whole, never over other data, and read back whole."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xarray as xr

from interp.data.labelled import safe_name
from interp.errors import fault
from interp.output import check_writable, is_zarr, replacing, write_zarr

FORMAT_VERSION = 1
DRAW_DIMENSIONS = ("chain", "draw")
OWN_DIMENSIONS = (*DRAW_DIMENSIONS, "statistic")
_ORDER = "order_of_variables"
"""Zarr forgets it, and the first target must stay first."""
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".interp", ".py", ".tex", ".xlsx")


def stored_name(name: str) -> str:
    return safe_name(name) + "_" * (name in OWN_DIMENSIONS)


def write_tree(tree: xr.DataTree, path: str | os.PathLike) -> None:
    with replacing(check_result_path(path)) as temporary:
        if is_zarr(path):
            order = json.dumps({node.path: list(node.data_vars) for node in tree.subtree})
            tree = tree.copy()
            tree.attrs = {**tree.attrs, _ORDER: order}
            write_zarr(tree, temporary)
        else:
            tree.to_netcdf(temporary, engine="netcdf4")


def read_tree(path: str | os.PathLike) -> xr.DataTree:
    try:
        with _opened(path, xr.open_datatree) as tree:
            version = tree.attrs.get("interp_format_version")
            if version is None:
                raise fault(f"{path} is not a result of interp")
            if version > FORMAT_VERSION:
                raise fault(f"{path} was written by a later interp, in format {version}", fix="upgrade interp")
            for group, names in json.loads(tree.attrs.pop(_ORDER, "{}")).items():
                if names:
                    own = tree[group].to_dataset(inherit=False)
                    tree[group].dataset = own[names].assign_coords(own.coords)
            return tree.load()
    except (OSError, RuntimeError, ValueError) as error:
        raise fault(f"cannot read {path} as a result: {getattr(error, 'strerror', None) or error}") from None


def check_result_path(path: str | os.PathLike) -> Path:
    target = check_writable(path)
    if Path(path).suffix.lower() in _TEXT_SUFFIXES:
        fix = "end its name with `.nc`; for a table, use `--format csv > FILE`"
        raise fault(f"a result is a netCDF file, so it cannot be called {path}", fix=fix)
    if target.exists() and target.stat().st_size and not _may_replace(target):
        raise fault(f"{path} exists, and is not a result of interp", fix="choose another name, or remove it")
    return target


def _may_replace(path: Path) -> bool:
    """A result, or a `.nc` file that cannot be read."""
    try:
        with _opened(path, xr.open_dataset, decode_cf=False) as existing:
            return "interp_format_version" in existing.attrs
    except (OSError, ValueError):
        return path.suffix == ".nc"


def _opened(path: str | os.PathLike, opener: Callable[..., Any], **options: Any) -> Any:
    """Given a name, the netCDF library may take it for a server, or crash if the host program has that file open."""
    if (place := Path(path).expanduser()).is_dir():
        return opener(place, engine="zarr", chunks=None, **options)
    return opener(place.read_bytes(), engine="netcdf4", **options)
