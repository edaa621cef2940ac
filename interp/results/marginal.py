"""The distribution of each entry of one quantity: equal draws, or weighted values."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.results.ordered import Ordered

LIKELY = (0.17, 0.5, 0.83)
"""The median within its likely range. Half that range is the spread in which shifts and digits are measured."""
INTERVALS_TRIED = 201


@dataclass(frozen=True)
class Marginal:
    values: np.ndarray
    """(draw, ...)."""
    weights: np.ndarray | None = None
    """Of the same shape. They need not sum to 1, and a value of weight 0 may be NaN."""
    of_draws: bool = False
    """Whether the weights are on random draws, rather than on the members of an ensemble."""

    def mean(self) -> np.ndarray:
        return self._average(self.values)

    def sd(self) -> np.ndarray:
        """With weights, that of the population."""
        if self.weights is None:
            return self.values.std(axis=0, ddof=1)
        return np.sqrt(self._average((self.values - self.mean()) ** 2))

    def reached(self) -> np.ndarray:
        """The probability of a finite value."""
        return self._average(np.isfinite(self.values))

    def above(self, threshold: float) -> np.ndarray:
        return self._average(self.values > threshold)

    def below(self, threshold: float | np.ndarray) -> np.ndarray:
        return self._average(self.values < threshold)

    def quantiles(self, levels: Sequence[float] | np.ndarray) -> np.ndarray:
        """An ensemble's are interpolated at `cumsum(w) - w/2`, after dropping zero weights and merging ties."""
        if self.weights is None:
            # Interpolating towards an infinite draw would give NaN.
            return np.quantile(
                self.values, levels, axis=0, method="nearest" if np.isinf(self.values).any() else "linear"
            )
        found = self._ordered.of_draws(levels) if self.of_draws else self._ordered.of_ensemble(levels)
        return found.reshape(-1, *self.values.shape[1:])

    @cached_property
    def _ordered(self) -> Ordered:
        assert self.weights is not None
        return Ordered(*(x.reshape(len(x), -1) for x in (self.values, self.weights)))

    def shortest_interval(self, probability: float) -> np.ndarray:
        starts = np.linspace(0, 1 - probability, INTERVALS_TRIED)
        ends = self.quantiles(np.append(starts, np.minimum(starts + probability, 1)))
        ends = ends.reshape(2, INTERVALS_TRIED, *ends.shape[1:])
        return np.take_along_axis(ends, np.argmin(ends[1] - ends[0], axis=0)[None, None], axis=1)[:, 0]

    def shares(self) -> np.ndarray:
        """Weights that sum to 1."""
        weights = np.ones(self.values.shape) if self.weights is None else self.weights
        return weights / weights.sum(axis=0)

    def effective_number(self) -> np.ndarray:
        """Of equally weighted values that would be as informative."""
        return 1 / np.sum(self.shares() ** 2, axis=0)

    def rearranged(self, change: Callable[[np.ndarray], np.ndarray]) -> Marginal:
        return Marginal(change(self.values), None if self.weights is None else change(self.weights), self.of_draws)

    def reweighted(self, weights: np.ndarray | None) -> Marginal:
        """Equal draws, given one weight each, if there are any."""
        if weights is None:
            return self
        return Marginal(self.values, np.broadcast_to(weights, self.values.T.shape).T, of_draws=True)

    def _average(self, values: np.ndarray) -> np.ndarray:
        if self.weights is None:
            return values.mean(axis=0)
        return np.sum(np.where(self.weights > 0, values, 0) * self.shares(), axis=0)


def mixture(parts: Sequence[Marginal]) -> Marginal:
    """Each part counts equally, however many draws it has."""
    values, weights = np.concatenate([x.values for x in parts]), np.concatenate([x.shares() for x in parts])
    return Marginal(values, weights, of_draws=any(x.of_draws or x.weights is None for x in parts))
