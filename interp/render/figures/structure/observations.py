"""What was observed of a real-world variable, and with what error."""

from __future__ import annotations

import numpy as np
import xarray as xr

from interp.model.expressions import Expr, Law, applies, signed_terms
from interp.model.model import Model
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.centres import is_per_model, location


def observations(model: Model, name: str, is_target: bool) -> list[tuple[Expr, Law | None]]:
    """Each value with the distribution of its error, if it has one."""
    real = [each for each in model.likelihoods if not is_per_model(model, each.letters)]
    if direct := [x for x in real if name in (x.value.variable, getattr(location(x.law), "variable", None))]:
        return [(each.value, each.law) for each in direct]
    if name not in model.unknowns:
        return [(model.variables[name].whole, None)]
    # Once any evidence bears on the variable, its stated distribution is only a prior.
    is_informed = name in model.behind_evidence
    law = None if is_target or is_informed else model.latents.get(name)
    return [(mean, law)] if law and law.is_gaussian and model.is_known(law) and (mean := location(law)) else []


def own_error(record: Record, law: Law | None, scatter: Law | None) -> xr.DataArray:
    """The standard deviation, without any that is the models' scatter. NaN unless it is normal and known."""
    terms = [term for term in _variances(law) if term not in _variances(scatter)]
    values = [(record.evaluate(term) if record.model.is_known(term) else None, power) for term, power in terms]
    parts = [np.nan if value is None else value**power for value, power in values]
    return sum(parts, xr.DataArray(np.nan if law and not _variances(law) else 0.0)) ** 0.5


def _variances(law: Law | None) -> list[tuple[Expr, int]]:
    """Each term of a normal distribution's variance, with the power to which it must be raised."""
    if not law or law.family.name != "Normal" or not law.is_gaussian:
        return []
    sd = law.arguments["sd"]
    terms = [(term, 1) for _, term in signed_terms(sd.operands[0])] if applies(sd, "sqrt") else [(sd, 2)]
    return [(x.operands[0], 2) if power == 1 and _is_square(x) else (x, power) for x, power in terms]


def _is_square(expr: Expr) -> bool:
    return applies(expr, "^") and getattr(expr.operands[1], "value", None) == 2
