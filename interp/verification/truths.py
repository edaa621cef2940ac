"""The models or runs that play the real world, with what each of them gives for every `analog`."""

from __future__ import annotations

import dataclasses
import warnings
from dataclasses import dataclass

import numpy as np

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import check_arithmetic, compute_checked
from interp.data.bound import Axis, Bound
from interp.data.realign import moved
from interp.errors import InterpError, NoValues, fault
from interp.model.model import Analog, Keep, Model
from interp.verification.roles import Roles, only_keeps


@dataclass(frozen=True)
class Truths:
    labels: list[str]
    models: list[str]
    """The model that each is a run of."""
    values: dict[str, np.ndarray]
    """By variable: (truth, the variable's axes in the ensemble's binding)."""
    lacking: list[str]
    """The candidates for which an analog is absent."""


def complete(every: Truths, analogs: list[Analog]) -> Truths:
    """Those without gaps. An entry that no candidate has, such as a masked cell, is asked of none."""
    gaps = [np.isnan(x).reshape(len(x), -1) for x in every.values.values()]
    for analog, absent in zip(analogs, gaps, strict=True):
        if absent.all():
            fix = "check --select, and that a file of pseudo-observations has the ensemble's labels and grid"
            raise InterpError(NoValues(f"no model has a value for `analog {analog.name}`", analog.span, fix))
    gaps_of_each = np.concatenate([absent[:, ~absent.all(axis=0)] for absent in gaps], axis=1)
    whole = np.flatnonzero(~gaps_of_each.any(axis=1))
    if not len(whole):
        raise fault("every model has gaps in its analogs, so none can be a truth", fix="drop the gaps with `keep`")
    lacking = np.flatnonzero(gaps_of_each.any(axis=1) & ~gaps_of_each.all(axis=1))
    labels, models = ([each[place] for place in whole] for each in (every.labels, every.models))
    return Truths(labels, models, {x: y[whole] for x, y in every.values.items()}, [every.labels[x] for x in lacking])


def cells_dropped(roles: Roles, own: Bound, ensemble: Bound) -> dict:
    """What `keep` drops from dimensions other than the models'. It is judged once, on the truths' mean."""
    if not roles.keeps_of_cells:
        return {}
    with warnings.catch_warnings(action="ignore"):
        usual = {x: np.nanmean(y, axis=0) for x, y in candidates(roles, own, ensemble, roles.observed).values.items()}
    model = only_keeps(roles.forecast, roles.keeps_of_cells)
    arrays = {name: x for name, x in (ensemble.arrays | usual).items() if name in model.variables}
    return codes_dropped(ensemble, apply_keeps(model, dataclasses.replace(ensemble, arrays=arrays, memberships={})))


def laid_on(wanted: Bound, source: Bound, model: Model, name: str, values: np.ndarray) -> np.ndarray:
    """A variable's values, from the labels of one binding to those of another."""
    axes = model.axes(model.variables[name])
    return moved(values, [source.axes[x] for x in axes], [wanted.axes[x] for x in axes])


def codes_dropped(before: Bound, after: Bound) -> dict:
    dropped: dict = {}
    for letter, axis in before.axes.items():
        if len(axis) > len(after.axes[letter]):
            dimension = before.indices[letter].dimension
            dropped[dimension] = np.union1d(
                dropped.get(dimension, []), np.setdiff1d(axis.codes, after.axes[letter].codes)
            )
    return dropped


def candidates(roles: Roles, own: Bound, ensemble: Bound, analogs: list[Analog]) -> Truths:
    """The analogs of every model or run of `own`."""
    known, indices = Known(roles.analog_model, own), roles.written.indices
    letters = [roles.candidate_letter(each) for each in analogs]
    finest = next(filter(indices.parent, letters), roles.letter)
    runs, models = own.axes[finest], own.axes[roles.letter]
    of_model = Axis(runs.positions[0], models.parts) if indices.parent(finest) else runs
    values = {}
    for analog, letter in zip(analogs, letters, strict=True):
        compute_checked(known, analog.value.reads)
        check_arithmetic(known, Keep(analog.name, (), analog.span, condition=analog.value))
        variable = roles.written.variables[analog.of.variable]
        written = dict(zip(variable.letters, map(str, analog.of.at), strict=True))
        axes = roles.written.axes(variable)
        array = known.array(analog.value, (letter, *(written[x] for x in axes)))
        source = [own.axes[letter], *(own.axes[written[x]] for x in axes)]
        wanted = [runs if indices.parent(letter) else of_model, *(ensemble.axes[x] for x in axes)]
        values[variable.name] = moved(array, source, wanted)
    return Truths(runs.names(), of_model.names(), values, [])
