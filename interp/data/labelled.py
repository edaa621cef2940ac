"""The way back from bound arrays to labelled xarray objects."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection

import numpy as np
import xarray as xr

from interp.data.bound import Bound


def safe_name(text: str) -> str:
    """A name that netCDF and DataTree accept. netCDF composes accents, and takes 256 bytes."""
    plain = re.sub(r"^\W|[/\x00-\x1f\x7f]|\s$", "_", unicodedata.normalize("NFC", text))
    return plain[:200].encode()[:250].decode(errors="ignore")


class Labeller:
    """Gives every index dimensions of its own, since two over one dimension may have different labels.

    The first takes the dimension's name (`model`), and any other adds its letter (`model_n`).
    """

    def __init__(self, bound: Bound, taken: Collection[str]) -> None:
        self._bound, self._dims = bound, dict[str, tuple[str, ...]]()
        used = set(taken)
        for letter, index in bound.indices.items():
            if len(bound.axes[letter]):
                names = ["run"] if index.parent else [safe_name(name) for name in index.names or (letter,)]
                while not used.isdisjoint(names):
                    names = [f"{name}_{letter}" for name in names]
                self._dims[letter] = tuple(names)
                used.update(names)

    def __call__(self, values: np.ndarray, axes: tuple[str, ...], leading: tuple[str, ...] = ()) -> xr.DataArray:
        """Runs stay on one axis, labelled `model,member`; an index over several dimensions is unfolded."""
        array = xr.DataArray(values, dims=(*leading, *(f" {letter}" for letter in axes)))
        for letter in axes:
            axis, names, index = self._bound.axes[letter], self._dims[letter], self._bound.indices[letter]
            if index.parent:
                nouns = (safe_name(f"{names[0]}_{each.noun}") for each in (index.parent, index))
                coords = {noun: (names[0], axis.labels(part)) for part, noun in enumerate(nouns)}
                array = array.rename({f" {letter}": names[0]}).assign_coords({names[0]: axis.names()} | coords)
            else:
                array = unfolded(array, self._bound, letter, names)
        return array


def unfolded(array: xr.DataArray, bound: Bound, letter: str, names: tuple[str, ...]) -> xr.DataArray:
    """With the dimension called `" <letter>"` replaced by one for each part of that index; gaps are NaN."""
    axis, at = bound.axes[letter], array.dims.index(f" {letter}")
    if len(names) == 1:
        return array.rename({f" {letter}": names[0]}).assign_coords({names[0]: axis.labels()})
    used, cells = zip(*(np.unique(along, return_inverse=True) for along in axis.positions), strict=True)
    values = np.full((*array.shape[:at], *map(len, used), *array.shape[at + 1 :]), np.nan)
    values[(*[slice(None)] * at, *cells)] = array.values
    labels = [[part.values[i] for i in positions] for part, positions in zip(axis.parts, used, strict=True)]
    coords: dict = {**array.coords, **dict(zip(names, labels, strict=True))}
    return xr.DataArray(values, coords, (*array.dims[:at], *names, *array.dims[at + 1 :]))
