"""One quantity of a fit as a labelled array, and the choice of its entries."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import overload

import numpy as np
import xarray as xr

from interp.data.labels import Label, Labels
from interp.render.figures.frame import one_or_more, own_spelling
from interp.results.marginal import Marginal

DRAW = " draw"
"""No dimension of the data starts with a space."""
PARENT = " parent"
"""The coordinate that says whose each run is."""


@dataclass(frozen=True)
class Quantity:
    """The distribution of a target or a variable, or of some of its entries."""

    spelling: str
    variable: str
    description: str
    values: xr.DataArray
    """Over `DRAW`, then its own dimensions."""
    weights: xr.DataArray | None = None
    """Of the values, if the distribution is exact."""
    picked: dict[Hashable, Label] = field(default_factory=dict)
    order: tuple[Hashable, ...] = ()
    """All its dimensions as they are written, picked or not. Empty while none is picked."""

    @property
    def dims(self) -> tuple[Hashable, ...]:
        return self.values.dims[1:]

    @property
    def size(self) -> int:
        return self.values[0].size

    @property
    def labels(self) -> str:
        return ", ".join(map(str, self.picked.values()))

    @property
    def key(self) -> str:
        return f"{self.spelling}[{','.join(map(str, self.picked.values()))}]" if self.picked else self.spelling

    @property
    def marginal(self) -> Marginal:
        return Marginal(self.values.values, None if self.weights is None else self.weights.values)

    def at(self, wanted: Mapping[Hashable, Label | list[Label]]) -> Quantity:
        """One label picks an entry, and a list keeps the dimension. Dimensions that it lacks are passed over."""
        found = {dim: matched(self.values, dim, wanted[dim]) for dim in self.dims if dim in wanted}
        picked = self.picked | {dim: label for dim, label in found.items() if not isinstance(label, list)}
        order, weights = self.order or self.dims, None if self.weights is None else self.weights.sel(found)
        picked = {dim: picked[dim] for dim in order if dim in picked}
        return replace(self, values=self.values.sel(found), weights=weights, picked=picked, order=order)

    def entries(self, *apart_from: Hashable) -> list[Quantity]:
        """Without those that are absent."""
        dims = [dim for dim in self.dims if dim not in apart_from]
        every = itertools.product(*(self.values[dim].values.tolist() for dim in dims))
        found = (self.at(dict(zip(dims, labels, strict=True))) for labels in every)
        return [each for each in found if each.values.notnull().any()]

    def cut(self, array: xr.DataArray) -> xr.DataArray:
        """Another array at the same labels, with NaN where it lacks them."""
        wanted: dict = {dim: self.values[dim].values for dim in self.dims}
        for dim, label in self.picked.items():
            place = Labels(array[dim].values.tolist()).position(label) if dim in array.dims else None
            wanted[dim] = [label if place is None else array[dim].values[place]]
        array = array.reindex({dim: labels for dim, labels in wanted.items() if dim in array.dims})
        return array.squeeze([dim for dim in self.picked if dim in array.dims], drop=True)


def names_of(array: xr.DataArray, dim: Hashable) -> np.ndarray:
    """The labels to show. A model's only run goes by the model's name."""
    if PARENT not in array.coords or array[PARENT].dims != (dim,):
        return array[dim].values
    return np.where(array[PARENT].to_series().duplicated(keep=False), array[dim], array[PARENT])


@overload
def matched(array: xr.DataArray, dim: Hashable, wanted: Label) -> Label: ...
@overload
def matched(array: xr.DataArray, dim: Hashable, wanted: list[Label]) -> list[Label]: ...
def matched(array: xr.DataArray, dim: Hashable, wanted: Label | list[Label]) -> Label | list[Label]:
    """The array's own spelling of a label, or of each of several."""
    labels = Labels(array[dim].values.tolist())
    found = [own_spelling(labels, dim, label) for label in one_or_more(wanted)]
    return found if isinstance(wanted, list) else found[0]
