"""Finished chunks wait in a folder, so that a run which was cut short can go on. `key` is that of its Job."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import xarray as xr

from interp.errors import InterpError, fault
from interp.results.files import read_tree, write_tree


def set_aside(tree: xr.DataTree, folder: Path, key: str, number: int) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise fault(f"cannot keep the finished chunks in {folder}: {error.strerror}") from None
    write_tree(tree, folder / _name(key, number))


def finished_chunks(folder: Path, key: str, total: int) -> dict[int, xr.DataTree]:
    """By number. One that cannot be read is left to be done again."""
    found = {}
    for number in range(total):
        with contextlib.suppress(InterpError):
            found[number] = read_tree(folder / _name(key, number))
    return found


def forget_chunks(folder: str | os.PathLike | None, key: str = "*") -> None:
    """Removes only what a run put there."""
    if folder and Path(folder).is_dir():
        for path in Path(folder).glob(_name(key, "*")):
            path.unlink()
        with contextlib.suppress(OSError):
            Path(folder).rmdir()


def _name(key: str, number: int | str) -> str:
    return f"chunk-{key}-{number}.nc"
