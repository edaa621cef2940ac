"""The test of the ranks must raise as many false alarms as it says, and no more."""

import itertools

import numpy as np
import pytest
from scipy import stats

from interp.calibration import uniformity
from interp.calibration.ranks import rank_among


def statistic(ranks):
    """For each row, the smallest binomial tail of the count below any level."""
    below = (ranks[..., None] < uniformity.LEVELS).sum(axis=1)
    law = stats.binom(ranks.shape[1], uniformity.LEVELS)
    return np.minimum(law.cdf(below), law.sf(below - 1)).min(axis=1)


def test_the_p_value_of_two_ranks_is_that_of_counting_every_case():
    cases = np.array(list(itertools.product(np.arange(0.005, 1, 0.01), repeat=2)))
    every = statistic(cases)
    for place in (0, 37, 1234, 2575, 9998):
        assert uniformity.p_value(cases[place]) == pytest.approx(np.mean(every <= every[place] * (1 + 1e-9)))


@pytest.mark.parametrize("power", [1, 1.2, 1.4])
def test_the_p_value_is_the_share_of_uniform_samples_that_stray_as_far(power):
    rng = np.random.default_rng(1)
    ranks, uniform = rng.random(100) ** power, statistic(rng.random((4000, 100)))
    p = uniformity.p_value(ranks)
    assert stats.binomtest(int(np.sum(uniform <= statistic(ranks[None]) * (1 + 1e-9))), 4000, p).pvalue > 1e-4


def test_the_band_is_left_just_when_the_p_value_is_low():
    rng, (low, high) = np.random.default_rng(2), uniformity.band(60, 0.2)
    samples = rng.random((150, 60))
    leaves = [((below := uniformity.counts_below(x)) < low).any() or (below > high).any() for x in samples]
    assert leaves == [uniformity.p_value(x) < 0.2 for x in samples] and 10 < sum(leaves) < 50


def test_a_missed_tail_is_found_though_the_middle_is_even():
    ranks = np.append(np.linspace(0.001, 0.999, 480), np.full(20, 0.9995))
    assert uniformity.p_value(ranks) < 1e-4 < 0.3 < stats.kstest(ranks, "uniform").pvalue


@pytest.mark.parametrize("values", [3, 10**9])
def test_ranks_are_uniform_with_ties_and_with_few_draws(values):
    rng = np.random.default_rng(3)
    ranks = [rank_among(truth, np.array(draws), rng) for truth, *draws in rng.integers(values, size=(4000, 6))]
    assert stats.kstest(ranks, "uniform").pvalue > 1e-3
