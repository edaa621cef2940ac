"""Looks for every mode: from prior draws, along lines out of each mode found, and where the data alone lead."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from interp.infer.modes import NEGLIGIBLE, VALLEY, Mode, climb, new_modes
from interp.model.model import Model

LEAST_MASS = 1e-3
"""A mode with less of the posterior than this could move no reported quantile by its standard error."""
_DISTANCES = 2 * 1.35 ** np.arange(100)
"""In standard deviations. A ratio under the root of 2 cannot step over the slope up to a mirror image."""
_LEAPS = 2.0 ** np.arange(-14, 60, 0.5)


def most_modes(dimension: int) -> int:
    """That a proposal holds. The search stops at twice as many."""
    return int(np.clip(200 // dimension, 6, 32))


def has_heavy_tails(model: Model) -> bool:
    """Where one meets a conflict, the posterior has a mode for each side, and they can be any distance apart."""
    laws = [*model.latents.values(), *(each.law for each in model.evidence)]
    return any(law.family.name in ("StudentT", "Cauchy") for law in laws)


class Search:
    """`densities` gives the log priors and log likelihoods of points, and `prior` holds draws from the prior."""

    def __init__(self, densities: Callable[[np.ndarray], np.ndarray], prior: np.ndarray, follow_data: bool) -> None:
        self._densities, self._prior, self._follow_data = densities, prior, follow_data
        low, self._middle, high = np.quantile(prior, [0.16, 0.5, 0.84], axis=0)
        self._spread = np.maximum((high - low) / 2, 1e-300)
        self._at_once = int(np.clip(100 // len(low), 4, 24))

    def log_density(self, points: np.ndarray, prior_power: float = 1.0) -> np.ndarray:
        """The wild steps of a search prove nothing by being NaN."""
        log_prior, log_likelihood = self._densities(points)
        total = prior_power * log_prior + log_likelihood
        return np.where(np.isfinite(total), total, -np.inf)

    def from_prior(self, heights: np.ndarray, also: np.ndarray | None = None) -> list[Mode]:
        """The modes that matter, heaviest first. `heights` is the log density of each prior draw."""
        half = self._at_once // 2
        starts = [self._prior[np.argsort(-heights)[:half]], self._prior[:half], *([] if also is None else [also])]
        return self._extended(new_modes(self.log_density, np.concatenate(starts), self._spread, []), self._prior[:0])

    def from_mode(self, mode: Mode) -> list[Mode]:
        """Quicker where there is no other: lines towards prior draws stand in for climbs from them."""
        return self._extended([mode], np.vstack([self._middle, self._prior[:8]]))

    def _extended(self, modes: list[Mode], towards: np.ndarray) -> list[Mode]:
        """With all the modes that these lead to."""
        unexplored, starts = _heaviest(modes), self._prior[:0]
        if self._follow_data:
            starts = self._where_data_lead(unexplored[0])
        while (unexplored or len(starts)) and len(_heaviest(modes)) < 2 * most_modes(len(self._spread)):
            if unexplored and len(starts) < self._at_once:
                starts = np.concatenate([starts, self._beyond_valleys(unexplored.pop(0), towards)])
                continue
            found = new_modes(self.log_density, starts[: self._at_once], self._spread, modes)
            modes, starts = modes + found, starts[self._at_once :]
            unexplored += _heaviest(found, modes)
        return _heaviest(modes)

    def _beyond_valleys(self, mode: Mode, towards: np.ndarray) -> np.ndarray:
        """The tops of hills on lines out of a mode, highest first.

        The lines move each coordinate alone, each with those that go with it, and towards each of these points.
        """
        size = len(mode.point)
        ways = np.concatenate([np.eye(size), mode.factor @ mode.factor.T][: min(size, 2)])
        ways = np.concatenate([ways, -ways, towards - mode.point])
        ways /= np.linalg.norm(ways @ mode.whitening, axis=1, keepdims=True)
        reach = 6 * self._spread + 3 * np.abs(mode.point - self._middle)
        used = np.maximum(np.min(reach / np.abs(ways), axis=1), 20)[:, None] > _DISTANCES
        if not used.any():
            return self._prior[:0]
        line, step = np.nonzero(used)
        points, heights = mode.point + ways[line] * _DISTANCES[step, None], np.full(used.shape, -np.inf)
        heights[used] = self.log_density(points)
        valleys = np.minimum.accumulate(heights, axis=1)
        # A ripple at the bottom of a deep valley is not worth a climb.
        rises = (heights > valleys + VALLEY) & (mode.height - heights < np.maximum(0.9 * (mode.height - valleys), 100))
        tops = rises & (heights > np.roll(heights, 1, axis=1)) & (heights >= np.roll(heights, -1, axis=1))
        return points[tops[used]][np.argsort(-heights[tops])]

    def _where_data_lead(self, mode: Mode) -> np.ndarray:
        """The top of the likelihood, with almost no prior. Unknowns that the prior ties together move together."""

        def at(z: np.ndarray) -> np.ndarray:
            return mode.point + z @ mode.factor.T

        start, spread = np.zeros((1, len(mode.point))), np.full(len(mode.point), 10.0)
        return at(climb(lambda z: self.log_density(at(z), 0.01), start, spread, lengths=_LEAPS)[0])


def _heaviest(modes: list[Mode], among: Sequence[Mode] = ()) -> list[Mode]:
    least = max(mode.log_mass for mode in among or modes) - NEGLIGIBLE
    return sorted((mode for mode in modes if mode.log_mass >= least), key=lambda mode: -mode.log_mass)
