"""Values that cannot belong with the rest of their variable: on the other temperature scale, or fill values."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.data.bound import Bound
from interp.errors import InterpError, Problems
from interp.model.model import Model
from interp.units.parts import is_over_models, singled_out
from interp.units.readings import values_of, with_values
from interp.units.record import Reading
from interp.units.spelling import FREEZING, temperature_scale
from interp.units.zeros import COLDEST

WARMEST = 400
HUGE, CHASM = 1e15, 1e6
"""Averaging a fill value with real ones leaves a number this large, and this many times the rest."""
MODELS_APART = 20
"""Without units, values are taken for temperatures only if the models agree to this, once 273 is allowed for."""


@dataclass(frozen=True)
class Strays:
    marked: np.ndarray
    problem: str
    fix: str
    alternatives: list[np.ndarray]
    """Other values of the variable. A spec that gives the same with any of them is not harmed."""


def check_strays(model: Model, bound: Bound, readings: list[Reading]) -> list[str]:
    """Refuses those that would change the result, and returns warnings of the others."""
    suspects = [each for each in readings if _strays(model, bound, each)]
    kept = apply_keeps(model, bound) if suspects else bound
    problems, warnings = Problems(), []
    for reading in suspects:
        if (found := _strays(model, kept, reading)) and not _are_other_quantities(model, kept, reading, found.marked):
            message = f"{reading} {found.problem}{_whose(model, kept, reading, found.marked)}"
            if any(_same_result(model, kept, with_values(model, kept, reading, x)) for x in found.alternatives):
                warnings.append(f"{message}. That does not change this result, but mend the data")
            else:
                problems.add(message, model.variables[reading.variable].span, found.fix)
    problems.raise_any()
    return warnings


def _strays(model: Model, bound: Bound, reading: Reading) -> Strays | None:
    if not reading.high - reading.low > COLDEST / 2:
        return None
    values, is_temperature = values_of(model, bound, reading.variable, reading.layer), temperature_scale(reading.units)
    if found := _fills(values, bool(is_temperature), max(-reading.low, reading.high)):
        return found
    if reading.high > WARMEST or reading.low < -COLDEST or (reading.units and not is_temperature):
        return None
    high, low = values > COLDEST, values < COLDEST
    if not high.any() or not low.any() or values[high].min() - values[low].max() < COLDEST / 2:
        return None
    if not is_temperature and not _models_differ_by_273(model, reading, values):
        return None
    few, many = (high, low) if high.sum() <= low.sum() else (low, high)
    problem = f"seems to mix temperature scales: it is about {np.median(values[many]):.4g}, but "
    problem += f"{np.median(values[few]):.4g}"
    fix = "put all on one scale (K, degC or anomalies), or drop these with `keep`"
    fix += "" if is_temperature else "\nif these are not temperatures, state their units, as in a heading `x (mm)`"
    return Strays(few, problem, fix, [values - FREEZING * high, values + FREEZING * low])


def _fills(values: np.ndarray, is_temperature: bool, largest: float) -> Strays | None:
    limit, chasm = (WARMEST * 2, 2) if is_temperature else (HUGE, CHASM)
    if largest < limit:
        return None
    sizes = np.abs(values)
    far, rest = sizes >= limit, sizes[sizes < limit]
    if not far.any() or not rest.any() or (far.sum() > rest.size and np.ptp(sizes[far]) > 0):
        return None
    if sizes[far].min() < chasm * rest.max():
        # Averages that took in a little of a fill value lie in between.
        return None
    problem = f"seems to hold a fill value, or an average over one: it is at most {rest.max():.4g} in size, but "
    fix = "declare the fill value as `_FillValue` before any averaging, or leave these cells empty"
    return Strays(far, f"{problem}{values[far][0]:.4g}", fix, [np.where(far, 2 * values, values)])


def _models_differ_by_273(model: Model, reading: Reading, values: np.ndarray) -> bool:
    if (place := _axis_of_models(model, reading)) is None:
        return False
    means = pd.DataFrame(np.moveaxis(values, place, 0).reshape(values.shape[place], -1)).mean(axis=1).dropna()
    is_high = means > COLDEST
    # A zero more likely stands for a quantity that a model lacks.
    if len(means) < 3 or is_high.nunique() < 2 or not values[values < COLDEST].any():
        return False
    return np.ptp(means - FREEZING * is_high) < MODELS_APART


def _are_other_quantities(model: Model, bound: Bound, reading: Reading, marked: np.ndarray) -> bool:
    """Whether they are whole labels that the spec treats apart, such as the `sd` beside a `mean`."""
    rest = ~marked & ~np.isnan(values_of(model, bound, reading.variable, reading.layer))
    apart = {("statistic",), *(model.indices[x].dimension for x in singled_out(model) if not is_over_models(model, x))}
    axes = enumerate(model.axes(model.variables[reading.variable]))
    places = (
        at for at, x in axes if model.indices[x].dimension in apart and isinstance(bound.axes[x].labels()[0], str)
    )
    return any(not (_anywhere(marked, place) & _anywhere(rest, place)).any() for place in places)


def _anywhere(marked: np.ndarray, place: int) -> np.ndarray:
    """For each label of one axis."""
    return np.asarray(np.moveaxis(marked, place, 0).reshape(marked.shape[place], -1).any(axis=1))


def _axis_of_models(model: Model, reading: Reading) -> int | None:
    axes = model.axes(model.variables[reading.variable])
    return next((place for place, letter in enumerate(axes) if is_over_models(model, letter)), None)


def _whose(model: Model, bound: Bound, reading: Reading, marked: np.ndarray) -> str:
    """The models, if there are any, else the entries."""
    axes, place = model.axes(model.variables[reading.variable]), _axis_of_models(model, reading)
    if reading.layer is not None:
        axes, marked = axes[:-1], marked[..., 0]
    if place is None or place >= len(axes):
        return bound.describe(axes, marked)
    return bound.describe((axes[place],), _anywhere(marked, place))


def _same_result(model: Model, bound: Bound, other: Bound) -> bool:
    """Whether all that the targets and the likelihoods take from the data is the same."""
    readers = [*model.targets, *model.evidence, *model.draw_keeps]
    readers += [model.variables[name] for name in model.unknowns]
    names = frozenset().union(*(node.reads for node in readers)) - model.unknowns
    with contextlib.suppress(InterpError):
        one, two = Known(model, bound), Known(model, other)
        for known in (one, two):
            list(known.compute(names))
        return all(np.allclose(one[name], two[name], rtol=1e-9, atol=1e-9, equal_nan=True) for name in names)
    return False
