"""Proposed points with their importance weights."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.infer.diagnostics import pareto_k, weights_ess


@dataclass(frozen=True)
class Weighted:
    points: np.ndarray
    log_weights: np.ndarray
    log_prior: np.ndarray
    batches: Sequence = ()
    """As `Compiled.complete` takes them."""

    @cached_property
    def weights(self) -> np.ndarray:
        weights = np.exp(self.log_weights - self.log_weights.max())
        return weights / weights.sum()

    @cached_property
    def ess(self) -> float:
        return weights_ess(self.weights)

    @property
    def efficiency(self) -> float:
        return self.ess / len(self.points)

    @cached_property
    def pareto_k(self) -> float:
        return pareto_k(self.weights)

    @property
    def log_evidence(self) -> float:
        return float(self.log_weights.max() - np.log(self.weights.max() * len(self.points)))

    def first(self, number: int) -> Weighted:
        return Weighted(self.points[:number], self.log_weights[:number], self.log_prior[:number])

    def tempered(self, ess: float) -> np.ndarray:
        """Weights flattened just enough to give this effective size. Only adaptation uses them."""
        relative, power = self.log_weights - self.log_weights.max(), 1.0
        while weights_ess(weights := np.exp(power * relative)) < ess and power > 1e-9:
            power *= 0.7
        return weights

    def resampled(self, rng: np.random.Generator, number: int) -> np.ndarray:
        levels = (np.arange(number) + rng.random()) / number * (1 - 1e-9)
        return self.points[rng.permutation(np.searchsorted(np.cumsum(self.weights), levels, "right"))]


def disagreement(first: Weighted, second: Weighted) -> float:
    """The largest difference between two runs, in standard errors: in the evidence or any coordinate's quantiles."""
    noise = sum(max(1 / each.ess - 1 / len(each.points), 1e-9) for each in (first, second))
    worst = abs(first.log_evidence - second.log_evidence) / math.sqrt(noise)
    some = np.concatenate([each.resampled(np.random.default_rng(0), 1000) for each in (first, second)])
    for cut in np.quantile(some, [0.05, 0.5, 0.95], axis=0):
        below = [each.points < cut for each in (first, second)]
        shares = [each.weights @ flags for each, flags in zip((first, second), below, strict=True)]
        mean = (shares[0] + shares[1]) / 2
        variance = sum(
            (each.weights**2 @ flags) * (1 - 2 * mean) + mean**2 / each.ess
            for each, flags in zip((first, second), below, strict=True)
        )
        worst = max(worst, float(np.max(np.abs(shares[0] - shares[1]) / np.sqrt(variance + 1e-12))))
    return worst
