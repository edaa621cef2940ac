"""The units on an axis: those that follow from a result's data, or from the ones that the caller gives."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping

from interp.data.labels import Label
from interp.render.figures.fits.record import Record
from interp.units.inference import Inference
from interp.units.parts import Parts, Stated
from interp.units.record import Units
from interp.units.spelling import stated_units, temperature_scale


class AxisUnits:
    """`given` sets the units of a variable of the spec or of the data, by name."""

    def __init__(self, record: Record, given: Mapping[str, str]) -> None:
        self._record, self._given, variables = record, given, record.model.variables
        self._labels = _labels(record)
        read: dict[str, dict[str | None, str]] = {}
        stated: dict[str, dict[str | None, str]] = {x: {None: given[x]} for x in given if x in variables}
        for name, units in json.loads(record.result.attrs["data_units"]).items():
            variable = variables[name]
            layers = self._labels[variable.letters[-1]] if variable.stacked else [None]
            read[name] = dict(zip(layers, map(stated_units, units), strict=True))
            own = {x: given.get(name) or given.get(x or variable.origins[0].variable, "") for x in layers}
            if any(own.values()):
                stated[name] = own
                read[name] = {x: own[x] or read[name][x] for x in layers}
        self._inferred, self._from_given = self._inference(read), self._inference(stated)
        self._of_data = Units(self._inferred.variables(self._inferred.in_conflict()))
        self._like_given = Units(self._from_given.variables(self._from_given.in_conflict()))

    def of(self, name: str, labels: Mapping[Hashable, Label] | None = None) -> str:
        """Empty unless they are known. `labels` choose among variables that were stacked."""
        if name in self._given:
            return self._given[name]
        variable = self._record.model.variables[name]
        dims = {letter: self._record.dims([letter])[0] for letter in variable.letters}
        at = {letter: str(labels[dim]) for letter, dim in dims.items() if labels and dim in labels}
        units, like_given = self._of_data.of(name, at), self._like_given.of(name, at)
        inference = self._inferred
        if like_given and (like_given in self._given.values() or not units):
            units, inference = like_given, self._from_given
        if temperature_scale(units) and not variable.origins and inference.may_be_on_either_scale(name):
            # Only the fit, which saw the values, could tell K from degC.
            units = self._stored(name)
        return "" if units == "1" else units

    def _inference(self, stated: Stated) -> Inference:
        return Inference(Parts(self._record.model, self._labels, stated))

    def _stored(self, name: str) -> str:
        groups = (self._record.result.group(x) for x in ("summary", "constant_data", "observed_data", "posterior"))
        return next((group[name].attrs.get("units", "") for group in groups if name in group), "")


def _labels(record: Record) -> dict[str, list[str]]:
    """Those of each index of the data."""
    labels = {}
    for name, variable in record.model.variables.items():
        wanted = [x for x in record.model.indices.axes(variable.letters) if x not in labels]
        if wanted and (variable.is_data or variable.law) and (values := record.values(name)) is not None:
            for letter in wanted:
                if len(dims := record.dims([letter])) == 1 and dims[0] in values.coords:
                    labels[letter] = [str(label) for label in values[dims[0]].values]
    for letter, index in record.model.indices.items():
        alike = [x for x in labels if record.model.indices[x].extent == index.extent]
        labels |= {letter: labels[alike[0]]} if alike else {}
    return labels
