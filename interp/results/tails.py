"""When a mean and a standard deviation are a poor guide, so that quantiles should be quoted."""

from __future__ import annotations

from typing import Any

import numpy as np

from interp.infer.diagnostics import MOST_TAILS_CHECKED, has_far_tail
from interp.model.expressions import Expr, Reduce, applies
from interp.model.functions import ENSEMBLE
from interp.model.model import Model
from interp.model.times_reached import times_reached
from interp.results.marginal import LIKELY, Marginal


def is_too_wide(sd: Any, low: Any, high: Any) -> Any:
    """Whether the sd is wider than the 17-83% range, which is twice its due. For arrays of any kind."""
    return (sd > high - low) & (high > low)


def has_heavy_tails(marginal: Marginal) -> np.ndarray:
    """For (draw, entry): the sd is too wide or does not exist, or a few draws decide it."""
    (low, median, high), sd = marginal.quantiles(LIKELY), marginal.sd()
    heavy = is_too_wide(sd, low, high) | np.isnan(sd)
    if len(marginal.values) >= 1000 and len(median) <= MOST_TAILS_CHECKED:
        heavy |= [has_far_tail(column, 1.0, column) for column in marginal.values.T]
    return heavy & (high > low)


def is_confined(model: Model, name: str) -> bool:
    """Whether the spec leaves it no tails, however skewed it may be."""
    variable = model.variables[name]
    has_ends = bool(variable.law and np.isfinite(variable.law.family.support).all())
    return (
        has_ends
        or name in times_reached(model)
        or _is_share(variable.definition)
        or _is_pick(model, variable.definition)
    )


def _is_pick(model: Model, expr: Expr | None) -> bool:
    """An `Ensemble` of known values has no tails."""
    return isinstance(expr, Reduce) and expr.reduction is ENSEMBLE and model.is_known(expr.operands[0])


def _is_share(expr: Expr | None) -> bool:
    """`x_m/sum(x_n, n)`: a weight is skewed, but its mean is what is wanted."""
    if not (expr and applies(expr, "/")):
        return False
    part, whole = expr.operands
    return isinstance(whole, Reduce) and whole.reduction.name == "sum" and part.reads == whole.operands[0].reads
