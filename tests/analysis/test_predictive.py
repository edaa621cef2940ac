import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import assert_follows, ensemble

import interp

SPEC = interp.parse("index i = [1..3]; data y_i = [1, 2, 6]; X ~ Normal(0, 2); y_i ~ Normal(X, 1); target X")


def test_a_prior_only_fit_ignores_the_data():
    assert_follows(SPEC.fit(prior_only=True).summary.loc["X"], stats.norm(0, 2).cdf)


def test_a_prior_only_fit_needs_no_data():
    assert_follows(interp.load("random_effects").fit(prior_only=True).summary.loc["s"], stats.halfnorm.cdf)


@pytest.mark.parametrize(
    ("group", "name", "exact"),
    [
        ("prior", "X", stats.norm(0, 2)),
        ("prior_predictive", "y_i", stats.norm(0, 5**0.5)),
        ("posterior_predictive", "y_i", stats.norm(9 / 3.25, (1 + 1 / 3.25) ** 0.5)),
    ],
)
def test_prior_and_predictive_draws_follow_their_closed_forms(group, name, exact):
    draws = SPEC.fit().datatree[group][name].values.reshape(4000, -1)[:, 0]
    assert stats.kstest(draws, exact.cdf).pvalue > 1e-4


@pytest.mark.parametrize("law", ["AR1(X, 1, 0.8, over=t)", "MvNormal(X, cov=0.8^abs(t - u), over=t)"])
def test_a_replicated_series_keeps_its_gaps_and_its_memory_across_them(law):
    spec = interp.parse(f"index t, u = year; data y_t; X ~ Normal(0, 1e-6); y_t ~ {law}")
    result = spec.fit(pd.DataFrame({"year": [1, 2, 3], "y": [0.3, np.nan, 0.1]}))
    first, gap, last = result.datatree["posterior_predictive"]["y_t"].values.reshape(4000, 3).T
    assert np.isnan(gap).all()
    assert np.corrcoef(first, last)[0, 1] == pytest.approx(0.64, abs=4.5 * (1 - 0.64**2) / np.sqrt(4000))


def test_asking_for_predictive_draws_changes_no_other_number():
    plain, more = (interp.load("fixed_effects").fit(ensemble()) for _ in range(2))
    assert "posterior_predictive" in more.datatree
    pd.testing.assert_frame_equal(plain.summary, more.summary)
