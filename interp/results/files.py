"""Result files: written whole, never over other data, and read back whole."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xarray as xr

from interp.data.formats.arrays import reading
from interp.data.formats.netcdf import SIGNATURES
from interp.data.labelled import safe_name
from interp.errors import InterpError, fault
from interp.limits import MOST_VALUES, check_limit
from interp.output import check_replaceable, check_writable, expanded, is_zarr, replacing, write_zarr
from interp.results.inventory import INVENTORY, check_inventory, inventory_of

FORMAT_VERSION = 1
DRAW_DIMENSIONS = ("chain", "draw")
OWN_DIMENSIONS = (*DRAW_DIMENSIONS, "statistic")
_ORDER = "order_of_variables"
"""Zarr forgets it, and the first target must stay first."""
_LAZILY = {"create_default_indexes": False}
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".interp", ".py", ".tex", ".xlsx")


def stored_name(name: str) -> str:
    return safe_name(name) + "_" * (name in OWN_DIMENSIONS)


def write_tree(tree: xr.DataTree, path: str | os.PathLike) -> None:
    tree = tree.copy()
    tree.attrs = {key: value for key, value in tree.attrs.items() if key not in (INVENTORY, _ORDER)}
    tree.attrs[INVENTORY] = inventory_of(tree)
    with replacing(check_result_path(path)) as temporary:
        if is_zarr(path):
            tree.attrs[_ORDER] = json.dumps({node.path: list(node.data_vars) for node in tree.subtree})
            write_zarr(tree, temporary)
        else:
            tree.to_netcdf(temporary, engine="netcdf4")


def read_tree(path: str | os.PathLike) -> xr.DataTree:
    with reading(f"{path} as a result", ""):
        groups = _opened(path, xr.open_groups, **_LAZILY, decode_times=False, decode_timedelta=False)
        try:
            _check_readable(groups, path)
            # Making a dataset anew gives it its indexes.
            whole = {name: xr.Dataset(x.load().data_vars, x.coords.variables, x.attrs) for name, x in groups.items()}
        finally:
            for group in groups.values():
                group.close()
        tree = xr.DataTree.from_dict(whole)
        for name, names in json.loads(tree.attrs.pop(_ORDER, "{}")).items():
            if names and isinstance(node := tree[name], xr.DataTree):
                own = node.to_dataset(inherit=False)
                node.dataset = own[names].assign_coords(own.coords)
        check_inventory(tree, tree.attrs.pop(INVENTORY, "{}"), str(path))
    return tree


def _check_readable(groups: dict[str, xr.Dataset], path: str | os.PathLike) -> None:
    version = groups["/"].attrs.get("interp_format_version")
    if version is None:
        raise fault(f"{path} is not a result of interp")
    if version > FORMAT_VERSION:
        raise fault(f"{path} was written by a later interp, in format {version}", fix="upgrade interp")
    # A result that holds its values is read however large it is. A small file may only declare them.
    place = expanded(path)
    held = sum(each.stat().st_size for each in (place, *place.rglob("*")))
    declared = sum(x.size for group in groups.values() for x in group.variables.values())
    if declared > held:
        check_limit(f"{path} declares {{}} values", declared, MOST_VALUES)


def check_result_path(path: str | os.PathLike) -> Path:
    check_writable(path)
    if Path(path).suffix.lower() in _TEXT_SUFFIXES:
        fix = "end its name with `.nc`; for a table, use `--format csv > FILE`"
        raise fault(f"a result is a netCDF file, so it cannot be called {path}", fix=fix)
    return check_replaceable(path, _may_replace, "is not a result of interp")


def _may_replace(path: Path) -> bool:
    """A result, or a `.nc` file that cannot be read."""
    try:
        with reading(str(path)), _opened(path, xr.open_dataset, **_LAZILY, decode_cf=False) as existing:
            return "interp_format_version" in existing.attrs
    except InterpError:
        return path.suffix == ".nc"


def _opened(path: str | os.PathLike, opener: Callable[..., Any], **options: Any) -> Any:
    """Given a name, the netCDF library may take it for a server, or crash if the host program has that file open."""
    if (place := expanded(path)).is_dir():
        return opener(place, engine="zarr", chunks=None, **options)
    with place.open("rb") as file:
        # A device may never end.
        if file.peek(4)[:4] not in SIGNATURES:
            raise ValueError("it is not a netCDF file")
        return opener(file.read(), engine="netcdf4", **options)
