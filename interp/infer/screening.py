"""Densities at points, with every NaN either shown to be harmless or reported."""

from __future__ import annotations

import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.survey import explain_nan

PRIOR_DRAWS = 1024
HARMLESS = 15.0
"""A NaN is ignored only if, even with the best likelihood seen, its log weight would be this far below the largest."""


class NumericalFailure(Exception):
    """Rounding, not the spec, makes the density NaN where that matters."""


def log_weights(
    compiled: Compiled, points: np.ndarray, log_prior: np.ndarray, log_likelihood: np.ndarray, log_proposal: np.ndarray
) -> np.ndarray:
    ratio = log_prior - log_proposal
    # A coordinate that overflowed is outside every prior.
    outside = np.isneginf(log_prior) | np.isinf(points).any(axis=1)
    result = np.where(outside, -np.inf, ratio + log_likelihood)
    broken = np.isnan(result) | np.isposinf(result)
    if broken.any():
        sound = ~broken & ~outside
        best_likelihood = log_likelihood[sound].max(initial=-np.inf)
        extreme = compiled.saturated(points, np.where(np.isnan(ratio), 8, 150)[:, None])
        harmless = extreme | (ratio + best_likelihood < result[sound].max(initial=-np.inf) - HARMLESS)
        if (serious := broken & ~harmless).any():
            raise _explained(compiled, points[serious], len(points))
    return np.where(broken, -np.inf, result)


def screened_prior(compiled: Compiled, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The prior draws at which the posterior density is positive, with their log priors and log likelihoods."""
    points = compiled.prior_points(rng, PRIOR_DRAWS)
    log_prior, log_likelihood = compiled.log_densities(points)
    usable = np.isfinite(log_prior + log_likelihood)
    broken = (np.isnan(log_likelihood) & np.isfinite(log_prior)) | np.isnan(points).any(axis=1)
    if (serious := broken & ~compiled.saturated(points, 150)).any():
        raise _explained(compiled, points[serious], len(points))
    return points[usable], log_prior[usable], log_likelihood[usable]


def _explained(compiled: Compiled, points: np.ndarray, total: int) -> Exception:
    mildest = points[np.argmin(np.abs(np.nan_to_num(points)).max(axis=1))]
    return explain_nan(compiled, mildest) or NumericalFailure(f"the density was NaN at {len(points)} of {total} points")
