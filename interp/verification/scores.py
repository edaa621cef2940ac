"""From each case's forecast to the scores, with intervals from resampling the models."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from interp.results.marginal import Marginal

if TYPE_CHECKING:
    import xarray as xr

LEVELS = np.array([1, 5, 10, 17, 20, 25, 30, 40, 50, 60, 70, 75, 80, 83, 90, 95, 99]) / 100
RESAMPLES = 1000
_RANGES = {"coverage66": (17, 83), "coverage80": (10, 90), "coverage90": (5, 95)}

Scores = dict[str, np.ndarray]
"""Each is (1 + resample, method): the score itself, and then its value in each resample."""


def crps(forecast: Marginal, truth: np.ndarray) -> np.ndarray:
    """E|X - y| - E|X - X'|/2 for (value, entry), in the sorted form that needs no pairs.

    It is infinite if the forecast may be, as a time that is never reached is.
    """
    shares = forecast.shares()
    errors = np.where(shares > 0, forecast.values - truth, 0)
    order = np.argsort(errors, axis=0)
    errors, shares = np.take_along_axis(errors, order, 0), np.take_along_axis(shares, order, 0)
    with np.errstate(invalid="ignore"):
        score = np.sum(shares * (np.abs(errors) - errors * (2 * np.cumsum(shares, axis=0) - shares - 1)), axis=0)
    return np.where(np.isinf(errors).any(axis=0), np.inf, score)


def resampled_counts(models: int, seed: int) -> np.ndarray:
    """(1 + resample, model). One set serves every method, label and subset, so that all comparisons are paired."""
    drawn = np.random.default_rng(seed).multinomial(models, np.full(models, 1 / models), RESAMPLES)
    return np.concatenate([np.ones((1, models)), drawn])


def truth_weights(counts: np.ndarray, model: np.ndarray) -> np.ndarray:
    """(1 + resample, truth), adding up to 1. A model's runs share its weight."""
    weights = counts[:, model] / np.bincount(model)[model]
    with np.errstate(invalid="ignore"):
        return weights / weights.sum(axis=1, keepdims=True)


def scores_of(cases: xr.Dataset, weights: np.ndarray, references: list[int]) -> Scores:
    """`references` holds, for each method, the place of the one against which its skill is measured."""
    truth, mean = cases["value"].values, cases["mean"].values

    def average(values: np.ndarray) -> np.ndarray:
        return weights @ np.broadcast_to(values, mean.shape).mean(axis=-1).T

    with np.errstate(all="ignore"):
        rmse, own = np.sqrt(average((mean - truth) ** 2)), average(cases["crps"].values)
        # Each entry is centred on its own, so that a map's pattern does not pass for skill.
        x, y = (each - np.einsum("t,...te->...e", weights[0], each)[..., None, :] for each in (mean, truth))
        spreads = [average(each**2) - average(each) ** 2 for each in (x, y)]
        correlation = (average(x * y) - average(x) * average(y)) / np.sqrt(spreads[0] * spreads[1])
        return {
            "rmse": rmse,
            "spread_error": np.sqrt(average(cases["sd"].values ** 2)) / rmse,
            "crps": own,
            "crpss": 1 - own / own[:, references],
            "rmse_ratio": rmse / rmse[:, references],
            "bias": average(mean - truth),
            "correlation": np.where(spreads[0] > 1e-20 * spreads[1], correlation, np.nan),
            **{
                x: average((_percentile(cases, low) <= truth) & (truth <= _percentile(cases, high)))
                for x, (low, high) in _RANGES.items()
            },
            "below_q01": average(truth < _percentile(cases, 1)),
            "above_q99": average(truth > _percentile(cases, 99)),
        }


def rank_histograms(cases: xr.Dataset, weights: np.ndarray) -> np.ndarray:
    """(method, 10): the share of truths in each tenth of the forecast."""
    rank = sum(cases["value"].values > _percentile(cases, level) for level in range(10, 100, 10))
    return np.einsum("t,mtb->mb", weights[0], np.mean(np.equal.outer(rank, np.arange(10)), axis=2))


def interval(values: np.ndarray) -> list[float]:
    """The central 95% of one score's resamples."""
    usable = values[1:][np.isfinite(values[1:])]
    return np.quantile(usable, [0.025, 0.975]).tolist() if len(usable) > RESAMPLES / 2 else [np.nan, np.nan]


def _percentile(cases: xr.Dataset, percent: int) -> np.ndarray:
    return cases["quantile"].values[..., np.abs(cases["level"].values - percent / 100).argmin()]
