"""From a binding to one whose units agree, with the units of every variable recorded."""

from __future__ import annotations

import dataclasses
import itertools

import numpy as np

from interp.data.bound import Bound
from interp.model.model import Model
from interp.units.inference import Inference
from interp.units.levels import UNKNOWN, Levels
from interp.units.parts import Parts, layer_of
from interp.units.readings import by_variable, covers, readings_of, values_of, with_values
from interp.units.record import At, Conversion, Part, Reading, Units
from interp.units.scales import Scales
from interp.units.spelling import CELSIUS, KELVIN, temperature_scale
from interp.units.strays import check_strays
from interp.units.zeros import COLDEST, Temperature, Zeros, typical


def reconciled(model: Model, bound: Bound) -> Bound:
    """Converts data where that is certain, and raises InterpError for any other clash. Call it before `keep`."""
    as_read = readings = readings_of(model, bound)
    warnings, notes = check_strays(model, bound, readings), list[str]()
    if not any(each.units for each in readings):
        return dataclasses.replace(bound, units=Units({}, tuple(as_read), (), tuple(warnings)))

    inference = _inference(model, bound, readings)
    scales = Scales(inference, readings)
    if scales.conversions:
        bound, readings = _converted(model, bound, readings, scales.conversions, notes)
        inference = _inference(model, bound, readings)
    zeros = _zeros(inference, bound, readings)
    if zeros and zeros.conversions:
        bound, readings = _converted(model, bound, readings, zeros.conversions, notes)
        inference = _inference(model, bound, readings)
        zeros = _zeros(inference, bound, readings)

    variables = inference.variables(scales.unsure)
    if zeros:
        _name_scales(variables, zeros, inference)
    units = Units(variables, tuple(as_read), tuple(notes), (*warnings, *scales.warnings))
    return dataclasses.replace(bound, units=units, notes=(*bound.notes, *notes))


def _inference(model: Model, bound: Bound, readings: list[Reading]) -> Inference:
    labels = {letter: axis.names() for letter, axis in bound.axes.items() if len(axis.parts) == 1}
    return Inference(Parts(model, labels, by_variable(readings)))


def _zeros(inference: Inference, bound: Bound, readings: list[Reading]) -> Zeros | None:
    """None where all temperatures plainly have one zero."""
    ends = [end for x in readings if temperature_scale(x.units) for end in (x.low, x.high) if not np.isnan(end)]
    if not (ends and min(ends) < COLDEST < max(ends)) and not inference.has_two_scales:
        return None
    found: dict[Part, Temperature] = {}
    for part in inference.equations.stated.values():
        if temperature_scale(inference.parts.stated[part]) in (KELVIN, CELSIUS):
            level = typical(values_of(inference.parts.model, bound, part[0], layer_of(part[1])))
            if not np.isnan(level):
                found[part] = Temperature(next(x for x in readings if covers(part, x)), level)
    return Zeros(Levels(inference.parts, bound, {part: each.mean for part, each in found.items()}), found)


def _converted(
    model: Model, bound: Bound, readings: list[Reading], conversions: list[Conversion], notes: list[str]
) -> tuple[Bound, list[Reading]]:
    readings = list(readings)
    for conversion, (place, each) in itertools.product(conversions, enumerate(readings)):
        if covers(conversion.part, each):
            values = values_of(model, bound, each.variable, each.layer)
            bound = with_values(model, bound, each, values * conversion.factor + conversion.shift)
            readings[place] = dataclasses.replace(each, units=conversion.units)
            what = f"{each.variable}: {each.name} in {each.source}"
            notes.append(f"{what} was converted from {each.units} to {conversion.units}, by {conversion}")
    return bound, readings


def _name_scales(variables: dict[str, dict[At, str]], zeros: Zeros, inference: Inference) -> None:
    """The equations cannot tell `T - 273.15` from `T`, but its level can."""
    for (name, at), scale in zeros.scales() if inference.has_two_scales else ():
        own = temperature_scale(variables.get(name, {}).get(at, ""))
        is_read = inference.parts.as_stated((name, at))
        if own in (KELVIN, CELSIUS) and own != scale and not is_read and inference.may_be_on_either_scale(name):
            variables[name][at] = "" if scale == UNKNOWN else scale
