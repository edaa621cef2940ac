"""Each reported quantity's distribution, and how far its figures can be relied on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import Reported
from interp.infer.diagnostics import chain_mixing
from interp.results.exact import exact_marginal
from interp.results.marginal import Marginal
from interp.results.tails import has_heavy_tails, is_confined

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
        heavy = has_heavy_tails(Marginal(flat))
    if reported.variable in draws.weighted_tails:
        heavy |= reported.take(draws.weighted_tails[reported.variable]).ravel()
    heavy &= not is_confined(known.model, reported.variable)
    marginal = Marginal(flat.reshape(-1, *shape))
    return Quantity(reported, marginal, ess.reshape(shape), heavy.reshape(shape))
