"""Keeps a truth's observations to the observed period."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import numpy as np

from interp.data.bound import Axis, Bound
from interp.errors import InterpError, fault
from interp.model.indices import Index
from interp.model.model import Model
from interp.verification.roles import Roles
from interp.verification.truths import Truths, candidates, laid_on


def as_observed(roles: Roles, truths: Truths, ensemble: Bound, bind: Callable[[Model], Bound]) -> Truths:
    """Where an index takes in every year, the real observations say which are observed: a truth gets the same gaps."""
    model, values = roles.written, dict(truths.values)
    for analog in roles.observed:
        name = analog.of.variable
        if open_ended := [x for x in analog.letters if model.indices[x].is_time and not model.indices[x].listed]:
            try:
                real = bind(model.only([name]))
            except InterpError:
                real = None
            if not real or name not in real.arrays:
                noun = model.indices[open_ended[0]].noun
                fix = f"list the observed ones, as in `index h = {noun}[1979..2014]`, or give the real observations"
                raise fault(f"this analog runs over every {noun}, so a truth would supply its future", analog.span, fix)
            seen = laid_on(ensemble, real, model, name, real.arrays[name])
            values[name] = np.where(np.isnan(seen), np.nan, values[name])
    return dataclasses.replace(truths, values=values)


def check_no_future(roles: Roles, truths: Truths, own: Bound, ensemble: Bound) -> None:
    """Change the models' data after an analog's last time, and see that it stays the same."""
    for analog in roles.observed:
        variable = roles.written.variables[analog.of.variable]
        supplied = ~np.isnan(truths.values[variable.name]).all(axis=0)
        for place, letter in enumerate(roles.written.axes(variable)):
            index, times = roles.written.indices[letter], _times(ensemble.axes[letter])
            if index.is_time and times is not None and supplied.any():
                last = times[np.moveaxis(supplied, place, 0).reshape(len(times), -1).any(axis=1)].max()
                before, after = (
                    candidates(roles, each, ensemble, [analog]).values[variable.name][:, supplied]
                    for each in (own, _changed_after(roles, own, index, last))
                )
                if not np.allclose(before, after, rtol=1e-9, atol=0, equal_nan=True):
                    why = f"ends in {last:g} but depends on later values: those of the future"
                    fix = "smooth, centre or fill it over the observed period alone"
                    raise fault(f"`analog {analog.name}` {why}", analog.span, fix)


def _changed_after(roles: Roles, bound: Bound, index: Index, last: float) -> Bound:
    model, arrays = roles.analog_model, dict(bound.arrays)
    for name, variable in model.variables.items():
        axes = model.axes(variable)
        for letter in axes if name in arrays and roles.model_letters & set(variable.letters) else ():
            if model.indices[letter].dimension == index.dimension and (times := _times(bound.axes[letter])) is not None:
                is_later = (times > last).reshape([-1 if each == letter else 1 for each in axes])
                arrays[name] = arrays[name] * np.where(is_later, 1.01, 1)
    return dataclasses.replace(bound, arrays=arrays)


def _times(axis: Axis) -> np.ndarray | None:
    labels = np.array(axis.labels())
    return labels if labels.dtype.kind in "if" else None
