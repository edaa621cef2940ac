"""Values from one binding, put in the units of another: a second ensemble as pseudo-observations, for example."""

from __future__ import annotations

import numpy as np

from interp.data.bound import Bound
from interp.errors import fault
from interp.units.factors import ratio_of
from interp.units.record import Reading
from interp.units.spelling import CELSIUS, FREEZING, KELVIN, temperature_scale
from interp.units.zeros import BIAS, Temperature, typical


def in_units_of(values: np.ndarray, source: Bound, name: str, target: Bound) -> tuple[np.ndarray, list[str]]:
    """Values of `name` in `source`, in the units that it has in `target`; and lines that say what was done.

    Raises InterpError unless that is certain. Values without units, or written in the spec, pass as they are.
    If the units differ along a stacked index, that is the last axis.
    The data in `target` show whether a temperature is absolute.
    """
    if name in source.arrays and name not in source.read_from:
        return values, []
    like = target.arrays.get(name)
    parts = source.units.variables.get(name, {})
    letter = next((at[-1][0] for at in parts if at), None) if len(set(parts.values())) > 1 else None
    if letter is None:
        sides = _side(source, name, {}, values), _side(target, name, {}, like)
        if sides[0].reading.units and len(set(target.units.variables.get(name, {}).values()) - {""}) > 1:
            raise fault(f"`{name}` has one unit, {sides[0].reading.units}, but the other data give it several")
        return _transferred(values, *sides)
    theirs = next((at[-1][0] for at in target.units.variables.get(name, {}) if at), letter)
    layers, notes, offered = [], [], target.axes[theirs].names()
    for place, label in enumerate(source.axes[letter].names()):
        own = like[..., offered.index(label)] if like is not None and label in offered else None
        sides = _side(source, name, {letter: label}, values[..., place]), _side(target, name, {theirs: label}, own)
        layer, said = _transferred(values[..., place], *sides)
        layers.append(layer)
        notes += said
    return np.stack(layers, axis=-1), notes


def _side(bound: Bound, name: str, at: dict[str, str], values: np.ndarray | None) -> Temperature:
    read = [x for x in bound.units.readings if x.variable == name and (not at or x.layer in (None, *at.values()))]
    called = f"{name}[{','.join(at.values())}]" if at else name
    where, units = read[0].source if read else "the spec", bound.units.of(name, at)
    reading = Reading(
        called, None, read[0].name if read else name, where, units, 0, 0, any(x.is_difference for x in read)
    )
    return Temperature(reading, np.nan if values is None else typical(np.asarray(values)))


def _transferred(values: np.ndarray, own: Temperature, wanted: Temperature) -> tuple[np.ndarray, list[str]]:
    given, needed = own.reading, wanted.reading
    if not given.units or not needed.units:
        return values, []
    found = ratio_of(given.units, needed.units)
    clash = f"{given} is in {given.units}, but {needed} is in {needed.units}"
    if found.unread:
        return values, [f"{clash}; they were taken to be the same"]
    if not found.factor or found.doubt:
        raise fault(clash, fix=f"{found.doubt or 'these measure different things'}: give both in the same units")
    shift = _shift(own, wanted) if temperature_scale(given.units) in (KELVIN, CELSIUS) and found.is_one else 0
    if found.is_one and not shift:
        return values, []
    return values * found.factor + shift, [f"{given} was converted from {given.units} to {needed.units}"]


def _shift(own: Temperature, wanted: Temperature) -> float:
    if np.isnan(wanted.mean):
        if temperature_scale(own.reading.units) == temperature_scale(wanted.reading.units):
            return 0
        if own.is_in_kelvins or own.is_celsius:
            raise fault(f"{own}, and nothing shows whether `{wanted.reading.variable}` is absolute too")
    if own.is_in_kelvins == wanted.is_in_kelvins or np.isnan(own.mean):
        return 0
    hot, cool = (own, wanted) if own.is_in_kelvins else (wanted, own)
    if not (cool.is_celsius and abs(hot.mean - FREEZING - cool.mean) <= BIAS):
        fix = f"{cool.reading} may be an anomaly, which must not be shifted: give both on one scale"
        raise fault(f"these temperatures have different zeros: {own}, but {wanted}", fix=fix)
    return -FREEZING if own.is_in_kelvins else FREEZING
