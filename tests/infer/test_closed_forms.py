import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import CorrelatedByQuadrature, assert_follows, ensemble, grid_cdf

import interp

Y = np.array([2.1, 3.4, 2.9, 4.2, 3.3, 1.7])
WRITTEN = f"index i = [1..6]; data y_i = {Y.tolist()}\n"
both_methods = pytest.mark.parametrize("method", ["auto", "nuts"])


@both_methods
def test_correlated_random_effects(method):
    result = interp.load("correlated_random_effects").fit(ensemble(), method=method)
    assert result.ok
    assert result.diagnostics["method"] == ("nuts" if method == "nuts" else "importance")
    assert result.summary.loc["X", "ess"] >= 2000
    assert_follows(result.summary.loc["X"], CorrelatedByQuadrature(ensemble()).cdf)


def test_the_evidence():
    found = interp.load("correlated_random_effects").fit(ensemble()).diagnostics
    error = np.sqrt(1 / found["weights_ess"] - 1 / found["proposals"])
    assert abs(found["log_evidence"] - CorrelatedByQuadrature(ensemble()).log_evidence) < 4.5 * error


def test_with_no_hyperparameters_nothing_is_sampled():
    result = interp.parse(WRITTEN + "X ~ Normal(1, 2); y_i ~ Normal(X, 0.7)").fit()
    precision = 1 / 4 + 6 / 0.49
    assert result.diagnostics["method"] == "exact"
    assert_follows(result.summary.loc["X"], stats.norm((1 / 4 + Y.sum() / 0.49) / precision, precision**-0.5).cdf)


@both_methods
def test_normal_with_unknown_mean_and_variance(method):
    spec = WRITTEN + "v ~ InverseGamma(3, 2); X ~ Normal(1, var=4*v); y_i ~ Normal(X, var=v)"
    summary = interp.parse(spec).fit(method=method).summary
    count, shape = 6.25, 6
    scale = 2 + np.sum((Y - Y.mean()) ** 2) / 2 + 0.25 * 6 / count * (Y.mean() - 1) ** 2 / 2
    assert_follows(summary.loc["v"], stats.invgamma(shape, scale=scale).cdf)
    assert_follows(summary.loc["X"], stats.t(2 * shape, (0.25 + Y.sum()) / count, np.sqrt(scale / shape / count)).cdf)


def test_a_spec_with_nothing_gaussian():
    summary = interp.parse(WRITTEN + "a ~ Gamma(2, rate=3); y_i ~ Exponential(rate=a)").fit().summary
    assert_follows(summary.loc["a"], stats.gamma(8, scale=1 / (3 + Y.sum())).cdf)


def test_a_bound_that_depends_on_an_unknown():
    summary = interp.parse(WRITTEN + "top ~ Uniform(0, 10); y_i ~ Uniform(0, top)").fit().summary
    assert_follows(summary.loc["top"], lambda x: (Y.max() ** -5 - x**-5) / (Y.max() ** -5 - 1e-5))


def test_a_truncated_latent_is_sampled_not_integrated():
    result = interp.parse(WRITTEN + "X ~ Normal(1, 2, upper=2.8); y_i ~ Normal(X, 0.7)").fit()
    grid = np.linspace(0, 2.8, 20001)
    density = stats.norm.logpdf(grid, 1, 2) + stats.norm.logpdf(Y[:, None], grid, 0.7).sum(axis=0)
    assert result.diagnostics["integrated"] == []
    assert_follows(result.summary.loc["X"], grid_cdf(grid, density))


def test_an_assessment_has_no_jacobian():
    summary = interp.parse("z ~ Normal(0, 1); X = exp(z); assess X ~ Normal(2, 0.5)").fit().summary
    grid = np.linspace(-6, 3, 20001)
    assert_follows(summary.loc["z"], grid_cdf(grid, stats.norm.logpdf(grid) + stats.norm.logpdf(np.exp(grid), 2, 0.5)))


def test_coupled_latents_follow_the_kriging_equations():
    years, y = np.arange(2000, 2012), np.sin(np.arange(12.0))
    y[[3, 9, 10, 11]] = np.nan
    spec = """index t, u = year; data y_t
    K_tu = exp(-abs(t - u)/4); f_t ~ MvNormal(0, cov=K_tu, over=t); y_t ~ Normal(f_t, 0.3); target f_t"""
    summary = interp.parse(spec).fit(pd.DataFrame({"year": years, "y": y})).summary
    prior, seen = np.exp(-np.abs(years - years[:, None]) / 4), ~np.isnan(y)
    gain = prior[:, seen] @ np.linalg.inv(prior[seen][:, seen] + 0.09 * np.eye(8))
    for year, mean, variance in zip(years, gain @ y[seen], np.diag(prior - gain @ prior[seen]), strict=True):
        assert_follows(summary.loc[f"f_t[{year}]"], stats.norm(mean, np.sqrt(variance)).cdf)


def test_what_no_evidence_touches_follows_its_prior():
    spec = WRITTEN + "X ~ Normal(1, 2); y_i ~ Normal(X, 0.7); g ~ Gamma(3, scale=2); z ~ Normal(X, 1); gap = z - X"
    summary = interp.parse(spec).fit().summary
    assert_follows(summary.loc["g"], stats.gamma(3, scale=2).cdf)
    assert_follows(summary.loc["gap"], stats.norm.cdf)


def test_an_ensemble_with_fixed_weights_is_exact():
    spec = "index m = [A, B, C, D]; data X_m = [4, 1, 2, 9]; data w_m = [2, 1, 1, 0]"
    row = interp.parse(spec + "\nX ~ Ensemble(X_m, over=m, weights=w_m); target X").fit().summary.loc["X"]
    assert row[["mean", "sd", "q05", "q50", "q95"]].tolist() == pytest.approx([2.75, 1.6875**0.5, 1, 2 + 2 / 3, 4])
    assert np.isnan(row["ess"])


def test_a_vague_prior_meets_precise_data():
    summary = interp.parse("data y = 5; X ~ Normal(0, 1e8); b ~ Normal(0, 1e-6); y ~ Normal(X + b, 1e-6)").fit().summary
    assert_follows(summary.loc["X"], stats.norm(5, 2**0.5 * 1e-6).cdf)
