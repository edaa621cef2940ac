"""A Result with its Model: each variable's values, labelled so that they line up with every other's."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property

import numpy as np
import xarray as xr

from interp.data.labels import Label, Labels
from interp.model.expressions import Apply, Constant, Deferred, Expr, LabelIs, Pick, Present, Ref
from interp.model.listed import range_ends, stepped_labels
from interp.render.figures.fits.quantity import DRAW, PARENT, Quantity, matched
from interp.results.files import DRAW_DIMENSIONS, stored_name
from interp.results.result import Result
from interp.results.stored_spec import stored_spec
from interp.spec import Spec
from interp.syntax.tree import Text


class Record:
    def __init__(self, result: Result, name: str = "") -> None:
        self.result, self.name = result, name
        self.spec = Spec(stored_spec(result.attrs))
        self.model = self.spec._model
        self.is_prior_only: bool = json.loads(result.attrs["options"])["prior_only"]
        self.sources: list[dict] = json.loads(result.attrs["data_sources"])

    @cached_property
    def reported(self) -> dict[str, Quantity]:
        """The rows of the summary, by name."""
        return {str(name): self._reported(str(name), x.attrs) for name, x in self.result.group("summary").items()}

    @property
    def targets(self) -> list[Quantity]:
        return [self.reported[each.name] for each in self.result.quantities if each.is_target]

    def quantity(self, name: str) -> Quantity | None:
        """A target or any variable, by name."""
        if name in self.reported:
            return self.reported[name]
        if (values := self.values(name)) is None:
            return None
        about = name, name, self.model.variables[name].description
        if DRAW in values.dims:
            return Quantity(*about, values)
        return Quantity(*about, values.expand_dims(DRAW), xr.ones_like(values).expand_dims(DRAW))

    def values(self, name: str, group: str = "") -> xr.DataArray | None:
        """A variable's draws, or its values if it is known. None if the file lacks it."""
        if name not in self.model.variables:
            return None
        for each in [group] if group else [self._fitted, "observed_data", "constant_data"]:
            if (array := self.stored(each, name, self.model.variables[name].letters)) is not None:
                return array
        return None

    def stored(self, group: str, name: str, letters: Iterable[str] | None = None) -> xr.DataArray | None:
        """Two indices over one dimension have their own names in the file, but share one here."""
        array = self.result.group(group).get(stored_name(name))
        if array is None:
            return None
        axes = self.model.indices.axes(array.attrs.get("indices", "") if letters is None else letters)
        leading = array.ndim - len(dims := self.dims(axes))
        labels = [array[old] for old in array.dims[leading:]]
        coords: dict = {dim: each.values for dim, each in zip(dims, labels, strict=True)}
        for letter in filter(self.model.indices.parent, axes):
            (dim,) = self.dims([letter])
            runs = labels[dims.index(dim)]
            parent = self.model.indices[self.model.indices.parent(letter) or ""].noun
            coords[PARENT] = dim, runs[stored_name(f"{runs.name}_{parent}")].values
        if array.dims[:leading] == DRAW_DIMENSIONS:
            return xr.DataArray(array.values.reshape(-1, *array.shape[leading:]), coords, (DRAW, *dims))
        return xr.DataArray(array.values, coords, (*("value or weight", DRAW)[:leading], *dims))

    def dims(self, letters: Iterable[str]) -> list[str]:
        """Named after the first index over each dimension; a second use in one array has a prime."""
        indices, found = self.model.indices, list[str]()
        for letter in letters:
            first = next(each for each in indices.values() if each.dimension == indices[letter].dimension)
            for name in ["run"] if first.parent else first.names or [first.letter]:
                found.append(name + "′" * sum(each.rstrip("′") == name for each in found))
        return found

    def evaluate(self, expr: Expr, given: Mapping[str, xr.DataArray] | None = None) -> xr.DataArray | None:
        """An expression at every draw, with `given` in place of some variables. None unless it is plain arithmetic."""
        if isinstance(expr, Constant | Deferred):
            return xr.DataArray(expr.value if isinstance(expr, Constant) else expr.compute())
        if isinstance(expr, LabelIs) and not expr.through:
            labels = self.labels(expr.pick.letter)
            return None if labels is None else labels == matched(labels, labels.dims[0], expr.pick.label)
        if isinstance(expr, Ref) and not expr.through:
            array = given[expr.variable] if given and expr.variable in given else self.values(expr.variable)
            picks = self.picks(expr)
            return None if array is None else array.sel({k: matched(array, k, x) for k, x in picks.items()}, drop=True)
        operands = [self.evaluate(each, given) for each in expr.operands]
        if isinstance(expr, Present):
            return None if operands[0] is None else operands[0].notnull()
        if not isinstance(expr, Apply) or any(each is None for each in operands):
            return None
        is_truth = [place in expr.function.conditions for place in range(len(operands))]
        code = expr.function.code.format(*(f"(x[{at}]{' != 0' * truth})" for at, truth in enumerate(is_truth)))
        with np.errstate(all="ignore"):
            return xr.apply_ufunc(lambda *x: eval(code, {"jnp": np, "x": x}), *operands, join="inner")

    def labels(self, letter: str) -> xr.DataArray | None:
        """Those of an index over one dimension, taken from any variable that runs over that."""
        dim, *others = self.dims([letter])
        names = sorted(self.model.variables, key=lambda name: letter not in self.model.variables[name].letters)
        arrays = (self.values(name) for name in names if dim in self.dims(self.model.variables[name].letters))
        return None if others else next((self.within(x, [letter])[dim] for x in arrays if x is not None), None)

    def within(self, array: xr.DataArray, letters: Iterable[str]) -> xr.DataArray:
        """At the labels to which these indices are limited, as by `year[1995..2014]`."""
        for letter in letters:
            (dim, *_), listed = self.dims([letter]), self.model.indices[letter].listed
            if listed and dim in array.dims:
                labels, kept = Labels(array[dim].values.tolist()), np.zeros(array.sizes[dim], bool)
                for each in listed:
                    if isinstance(each, Text) or each.step:
                        places = map(labels.position, [each.value] if isinstance(each, Text) else stepped_labels(each))
                        kept[[place for place in places if place is not None]] = True
                    else:
                        (first, last), numbers = range_ends(each), array[dim].values.astype(float)
                        kept |= (first <= numbers) & (numbers <= last)
                array = array.isel({dim: kept})
        return array

    @property
    def _fitted(self) -> str:
        return "prior" if self.is_prior_only else "posterior"

    def picks(self, ref: Ref) -> dict[Hashable, Label]:
        dims = (self.dims([at.letter])[0] if isinstance(at, Pick) else "" for at in ref.at)
        return {dim: at.label for dim, at in zip(dims, ref.at, strict=True) if isinstance(at, Pick)}

    def _reported(self, name: str, attrs: Mapping) -> Quantity:
        spelling = json.loads(attrs["key"])[0]
        if "target" in attrs:
            ref, written = (target := self.model.targets[attrs["target"]]).value, target.letters
        else:
            ref, written = (variable := self.model.variables[spelling]).whole, variable.letters
        letters = [letter for letter in written if letter in ref.free]
        about, picked = (spelling, ref.variable, attrs.get("long_name", "")), self.picks(ref)
        if (whole := self.values(ref.variable) if picked else None) is not None:
            picked = {dim: matched(whole, dim, label) for dim, label in picked.items() if dim in whole.dims}
        order = tuple(self.dims(self.model.indices.axes(written)))
        if (exact := self.stored("exact", name, letters)) is not None:
            return Quantity(*about, exact[0], exact[1], picked, order)
        drawn = self.stored(self._fitted, name, letters)
        assert drawn is not None
        return Quantity(*about, drawn, None, picked, order)
