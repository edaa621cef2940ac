"""The figures that are reported for each quantity: exact where they can be, else from the draws."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import Reported
from interp.infer.diagnostics import LARGEST_PARETO_K, chain_mixing, pareto_k
from interp.infer.engine import MOST_TAILS_CHECKED, Draws
from interp.model.expressions import ONE, Constant, Expr, Reduce, apply
from interp.model.functions import ENSEMBLE, REDUCTIONS

QUANTILES = {"q05": 0.05, "q17": 0.17, "q50": 0.5, "q83": 0.83, "q95": 0.95}
STATISTICS = ("mean", "sd", *QUANTILES, "ess")


@dataclass(frozen=True)
class Figures:
    of: Reported
    values: np.ndarray
    """(statistic, ...). `ess` is NaN where the figures are exact."""
    heavy_tails: np.ndarray


def summarise(known: Known, draws: Draws, quantity: Reported) -> Figures:
    exact = _exact(known, quantity.variable)
    if exact is not None:
        values = quantity.take(exact)
        return Figures(quantity, values, np.zeros(values.shape[1:], bool))
    chains = quantity.take(draws.values[quantity.variable])
    shape, chains = chains.shape[2:], chains.reshape(*chains.shape[:2], -1)
    flat = chains.reshape(-1, chains.shape[-1])
    with np.errstate(all="ignore"):
        levels = list(QUANTILES.values())
        # Interpolating towards an infinite draw would give NaN.
        quantiles = np.quantile(flat, levels, axis=0, method="linear" if np.isfinite(flat).all() else "nearest")
        sd = flat.std(axis=0, ddof=1)
        ess = np.full(sd.shape, draws.sample.ess) if draws.sample.ess else chain_mixing(chains)[0]
        values = np.stack([flat.mean(axis=0), sd, *quantiles, ess])
        heavy = _has_heavy_tails(flat, sd, quantiles)
    if quantity.variable in draws.weighted_tails:
        heavy |= quantity.take(draws.weighted_tails[quantity.variable]).ravel() > LARGEST_PARETO_K
    law = known.model.variables[quantity.variable].law
    is_confined = bool(law and np.isfinite(law.family.support).all())
    return Figures(quantity, values.reshape(-1, *shape), (heavy & (not is_confined)).reshape(shape))


def _has_heavy_tails(flat: np.ndarray, sd: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """The sd is wider than the central two thirds, which is twice its due; or a few draws decide it."""
    _, low, median, high, _ = quantiles
    heavy = ~(sd <= high - low)
    if len(flat) >= 1000 and flat.shape[1] <= MOST_TAILS_CHECKED:
        heavy |= [pareto_k(column) > LARGEST_PARETO_K for column in ((flat - median) ** 2).T]
    return heavy & (high > low)


def _exact(known: Known, name: str) -> np.ndarray | None:
    """The figures of a known value, or of an `Ensemble` of known values with known weights."""
    model, variable = known.model, known.model.variables[name]
    if name not in model.unknowns:
        value = known[name]
        return np.stack([value, np.zeros_like(value), *[value] * len(QUANTILES), np.full_like(value, np.nan)])
    pick = variable.definition
    if not (isinstance(pick, Reduce) and pick.reduction is ENSEMBLE and all(map(model.is_known, pick.operands[:3]))):
        return None
    members, where, weights, _ = pick.operands

    def over_members(reduction: str, value: Expr, *more: Expr) -> Expr:
        # Equal weights are spelt out, since a quantile without weights follows another rule.
        return Reduce(REDUCTIONS[reduction], pick.over, operands=(value, where, apply("*", ONE, weights), *more))

    mean = over_members("mean", members)
    sd = apply("sqrt", over_members("mean", apply("^", apply("-", members, mean), Constant(2))))
    quantiles = [over_members("quantile", members, Constant(level)) for level in QUANTILES.values()]
    figures = [known.array(each, model.axes(variable)) for each in (mean, sd, *quantiles)]
    return np.stack([*figures, np.full_like(figures[0], np.nan)])
