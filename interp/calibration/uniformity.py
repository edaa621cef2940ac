"""An exact test that ranks are uniform, and the band that goes with it.

The statistic is that of Säilynoja, Bürkner and Vehtari (2022): the smallest binomial tail probability of the number of
ranks below any of the levels. Unlike the Kolmogorov-Smirnov distance, it is as keen in the tails as in the middle.
"""

from __future__ import annotations

import bisect
import functools

import numpy as np
from scipy import stats

LEVELS = np.arange(1, 100) / 100


def counts_below(ranks: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(ranks), LEVELS)


def p_value(ranks: np.ndarray) -> float:
    """The chance that as many uniform ranks would stray as far, at some level."""
    tails = _tails(len(ranks))
    return _chance_of_leaving(tails > tails[np.arange(len(LEVELS)), counts_below(ranks)].min() * (1 + 1e-9))


def band(number: int, chance: float) -> tuple[np.ndarray, np.ndarray]:
    """The fewest and the most ranks below each level. A count leaves this band just if `p_value` is below `chance`."""
    tails = _tails(number)
    cuts = np.unique(tails[tails > chance / (4 * len(LEVELS))])
    first = bisect.bisect_left(cuts, chance, key=lambda cut: _chance_of_leaving(tails > cut * (1 + 1e-9)))
    inside = tails >= cuts[first]
    return inside.argmax(axis=1), number - inside[:, ::-1].argmax(axis=1)


@functools.lru_cache(maxsize=2)
def _tails(number: int) -> np.ndarray:
    """(level, count)."""
    counts, law = np.arange(number + 1), stats.binom(number, LEVELS[:, None])
    return np.minimum(law.cdf(counts), law.sf(counts - 1))


def _chance_of_leaving(inside: np.ndarray) -> float:
    """Uniform ranks are a Poisson process whose total is given, and that has independent steps."""
    number = inside.shape[1] - 1
    steps = np.trim_zeros(stats.poisson.pmf(np.arange(number + 1), number / (len(LEVELS) + 1)), "b")
    staying = np.eye(1, number + 1)[0]
    for allowed in inside:
        staying = np.convolve(staying, steps)[: number + 1] * allowed
    return float(np.clip(1 - np.convolve(staying, steps)[number] / stats.poisson.pmf(number, number), 0, 1))
