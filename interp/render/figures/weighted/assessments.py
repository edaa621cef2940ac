"""The distributions that a spec takes from an assessment, to set beside its own answer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import special

from interp.model.expressions import Density, Law, Ref
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.weighted.weighting import weighting_of

_LEVELS = special.expit(np.linspace(-16, 16, 6401))


@dataclass(frozen=True)
class Tabulated:
    """A distribution by its quantiles, at close levels that reach far into both tails."""

    levels: np.ndarray
    values: np.ndarray

    def quantiles(self, levels: list[float] | tuple[float, ...]) -> np.ndarray:
        return np.interp(levels, self.levels, self.values)

    def density(self, x: np.ndarray) -> np.ndarray:
        middles = (self.values[1:] + self.values[:-1]) / 2
        return np.interp(x, middles, np.diff(self.levels) / np.diff(self.values), left=0, right=0)


def assessments(record: Record) -> Iterator[tuple[Ref, Law]]:
    """Each `assess`, and each `pdf` that decides which draws are kept or weights an `Ensemble` by its values."""
    model = record.model
    yield from ((each.value, each.law) for each in model.evidence if each.is_assessment)
    deciding = [model.variables[x] for keep in model.draw_keeps for x in model.upstream(keep.reads)]
    for value, law in _densities([part for node in (*model.draw_keeps, *deciding) for part in node.parts()], record):
        yield from [(value, law)] * (value.variable in model.unknowns)
    for name, variable in model.variables.items():
        if (found := weighting_of(record, name)) and not found.is_mean and model.is_known(found.weights):
            parts = [part for x in model.upstream(found.weights.reads) for part in model.variables[x].parts()]
            laws = [law for value, law in _densities([*parts, *found.weights.walk()], record) if value == found.value]
            # A kernel estimate of the models' own density is centred on each of them, and is no assessment.
            yield from ((variable.whole, law) for law in laws if law.free <= set(variable.letters))


def tabulated(record: Record, law: Law, entry: Quantity) -> Tabulated | None:
    """None unless it is a distribution of one number, with known parameters."""
    given = {role: record.evaluate(expr) for role, expr in law.arguments.items()}
    arguments = {role: entry.cut(x) for role, x in given.items() if x is not None}
    if law.family.spans or len(arguments) < len(given) or any(x.ndim or x.isnull() for x in arguments.values()):
        return None
    parameters = [float(arguments[each.name]) for each in law.family.parameters]
    if law.family.quantile:
        values = law.family.quantile(special, _LEVELS, *parameters)
    else:
        from scipy.stats import skewnorm

        values = skewnorm.ppf(_LEVELS, parameters[2], *parameters[:2])
    values, first = np.unique(values, return_index=True)
    low, high = (float(arguments.get(role, end)) for role, end in (("lower", values[0]), ("upper", values[-1])))
    kept = np.unique(np.clip(values, low, high))
    if len(kept) < 2:
        return None
    levels = np.interp(kept, values, _LEVELS[first])
    return Tabulated((levels - levels[0]) / np.ptp(levels), kept)


def _densities(parts: list, record: Record) -> Iterator[tuple[Ref, Law]]:
    for value, law in (part.operands for part in parts if isinstance(part, Density)):
        if isinstance(value, Ref) and isinstance(law, Law) and record.model.is_known(law):
            yield value, law
