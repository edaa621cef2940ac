"""Quantiles of weighted values, for many entries at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np


class Ordered:
    """(value, entry), sorted along the first axis, with the values that have no weight last."""

    def __init__(self, values: np.ndarray, weights: np.ndarray) -> None:
        values = np.where(weights > 0, values, np.nan)
        order = np.argsort(values, axis=0)
        self._values, weights = np.take_along_axis(values, order, 0), np.take_along_axis(np.fmax(weights, 0), order, 0)
        upto = np.cumsum(weights, axis=0)
        with np.errstate(all="ignore"):
            self._upto, self._shares = upto / upto[-1], weights / upto[-1]

    def of_draws(self, levels: Sequence[float] | np.ndarray) -> np.ndarray:
        """Interpolation would smear a value that many draws share."""
        places = np.transpose([np.searchsorted(each, np.subtract(levels, 1e-12)) for each in self._upto.T])
        return np.take_along_axis(self._values, np.minimum(places, np.sum(self._shares > 0, axis=0) - 1), 0)

    def of_ensemble(self, levels: Sequence[float] | np.ndarray) -> np.ndarray:
        """Infinite values hold the last of the probability, and nothing is interpolated towards them."""
        is_finite, levels = self._values < np.inf, np.asarray(levels)[:, None]
        passed = np.array([np.sum(self._middles <= level, axis=0) for level in levels])
        ends = np.clip([passed - 1, passed], 0, np.maximum(is_finite.sum(axis=0) - 1, 0))
        low, high, start, stop = (np.take_along_axis(x, end, 0) for x in (self._values, self._middles) for end in ends)
        with np.errstate(all="ignore"):
            found = np.where(stop > start, low + (high - low) * (levels - start) / (stop - start), low)
        is_beyond = levels > np.sum(self._shares, axis=0, where=is_finite) + 1e-12
        return np.where(is_beyond & np.isposinf(self._values).any(axis=0), np.inf, found)

    @cached_property
    def _middles(self) -> np.ndarray:
        """Where each distinct value stands: in the middle of its share."""
        with np.errstate(invalid="ignore"):
            is_new = np.diff(self._values, axis=0, prepend=np.nan, append=np.nan) != 0
        below = np.maximum.accumulate(np.where(is_new[:-1], self._upto - self._shares, 0), axis=0)
        above = np.minimum.accumulate(np.where(is_new[1:], self._upto, 1)[::-1], axis=0)[::-1]
        return np.where(self._values < np.inf, (below + above) / 2, np.inf)
