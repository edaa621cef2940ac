"""Each reported quantity's distribution, and how far its figures can be relied on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import Reported
from interp.infer.diagnostics import MOST_TAILS_CHECKED, chain_mixing, has_far_tail
from interp.model.expressions import Expr, Reduce, applies
from interp.model.functions import ENSEMBLE
from interp.model.times_reached import times_reached
from interp.results.marginal import Marginal, exact_marginal

if TYPE_CHECKING:
    from interp.infer.engine import Draws


@dataclass(frozen=True)
class Quantity:
    of: Reported
    marginal: Marginal
    ess: np.ndarray
    """NaN where the distribution is exact."""
    heavy_tails: np.ndarray

    @property
    def is_exact(self) -> bool:
        return self.marginal.weights is not None


def exact_quantity(known: Known, reported: Reported) -> Quantity | None:
    exact = exact_marginal(known, reported.variable)
    if not exact:
        return None
    marginal = Marginal(reported.take(exact.values), reported.take(exact.shares()))
    shape = marginal.values.shape[1:]
    return Quantity(reported, marginal, np.full(shape, np.nan), np.zeros(shape, bool))


def drawn_quantity(known: Known, draws: Draws, reported: Reported) -> Quantity:
    chains = reported.take(draws.values[reported.variable])
    shape, chains = chains.shape[2:], chains.reshape(*chains.shape[:2], -1)
    flat = chains.reshape(-1, chains.shape[-1])
    with np.errstate(all="ignore"):
        ess = np.full(flat.shape[1], draws.sample.ess) if draws.sample.ess else chain_mixing(chains)[0]
        heavy = _has_heavy_tails(Marginal(flat))
    if reported.variable in draws.weighted_tails:
        heavy |= reported.take(draws.weighted_tails[reported.variable]).ravel()
    variable = known.model.variables[reported.variable]
    has_ends = bool(variable.law and np.isfinite(variable.law.family.support).all())
    is_confined = (
        has_ends
        or variable.name in times_reached(known.model)
        or _is_share(variable.definition)
        or _is_pick(known, variable.definition)
    )
    marginal = Marginal(flat.reshape(-1, *shape))
    return Quantity(reported, marginal, ess.reshape(shape), (heavy & (not is_confined)).reshape(shape))


def _is_pick(known: Known, expr: Expr | None) -> bool:
    """An `Ensemble` of known values has no tails."""
    return isinstance(expr, Reduce) and expr.reduction is ENSEMBLE and known.model.is_known(expr.operands[0])


def _is_share(expr: Expr | None) -> bool:
    """`x_m/sum(x_n, n)`: a weight is skewed, but its mean is what is wanted."""
    if not (expr and applies(expr, "/")):
        return False
    part, whole = expr.operands
    return isinstance(whole, Reduce) and whole.reduction.name == "sum" and part.reads == whole.operands[0].reads


def _has_heavy_tails(marginal: Marginal) -> np.ndarray:
    """The sd is wider than the central two thirds, which is twice its due; or a few draws decide it."""
    low, median, high = marginal.quantiles([0.17, 0.5, 0.83])
    heavy = ~(marginal.sd() <= high - low)
    if len(marginal.values) >= 1000 and len(median) <= MOST_TAILS_CHECKED:
        heavy |= [has_far_tail(column, 1.0, column) for column in marginal.values.T]
    return heavy & (high > low)
