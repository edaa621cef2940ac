"""Statements about the draws, against closed forms."""

import numpy as np
import pytest
from language.running import errors
from scipy import stats

import interp


def test_keep_draws_truncates_the_posterior_but_not_the_prior():
    text = "X ~ N(0, 1); data y = 1; y ~ N(X, 1); keep draws where X > median(X, draws); target X"
    result = interp.parse(text).fit(draws=20_000)
    assert result.summary.loc["X", "mean"] == pytest.approx(0.5 + np.sqrt(0.5) * stats.halfnorm.mean(), abs=0.015)
    assert result.summary.loc["X", "ess"] == result.posterior["X"].size == result.diagnostics["kept_draws"]
    assert 9_700 < result.posterior["X"].size <= 10_000
    assert float(result.prior["X"].mean()) == pytest.approx(0, abs=0.02)


def test_reductions_over_draws_give_the_moments_of_a_dirichlet(tmp_path):
    text = """index m, n = [A, B, C]; data x_m = [1, 2, 6]; data a_m = [1, 2, 3]
        w_m ~ Dirichlet(a_m, over=m)
        R_mn = corr(w_m, w_n, draws); usual_m = mean(w_m, draws); z_m = w_m - usual_m
        X ~ Ensemble(x_m, over=m, weights=usual_m)
        target R_mn, usual_m, z_m, X"""
    interp.parse(text).fit(draws=40_000).save(tmp_path / "result.nc")
    found = interp.open_result(tmp_path / "result.nc").summary
    assert found.loc["R_mn[A,B]", "mean"] == pytest.approx(-np.sqrt(1 * 2 / (5 * 4)), abs=0.015)
    assert found.loc["usual_m[C]", ["mean", "sd"]].tolist() == pytest.approx([0.5, 0], abs=0.003)
    assert found.loc["z_m[C]", ["mean", "sd"]].tolist() == pytest.approx([0, np.sqrt(0.25 / 7)], abs=0.002)
    assert found.loc["X", "mean"] == pytest.approx(23 / 6, abs=0.035)


def test_reductions_see_only_the_kept_draws():
    text = "X ~ Uniform(0, 1); keep draws where X > 0.8; low = min(X, draws); target low"
    assert interp.parse(text).fit().summary.loc["low", "mean"] == pytest.approx(0.8, abs=0.002)


def test_an_ensemble_whose_draws_are_selected_is_not_called_exact():
    text = "index m = [A, B]; data x_m = [0, 1]; X ~ Ensemble(x_m, over=m); keep draws where X > 0.5; target X"
    assert interp.parse(text).fit().summary.loc["X", "mean"] == 1


def test_mistakes():
    assert "exist only once the fit is done" in errors("X ~ N(0, 1); Y ~ N(mean(X, draws), 1)")[0]
    assert "depends on no unknown" in errors("x = 1; y = mean(x, draws); target y")[0]
    spec = interp.parse("X ~ Uniform(0, 1); keep draws where X > 0.999")
    with pytest.raises(interp.InterpError, match="leaves"):
        spec.fit()
    with pytest.raises(interp.InterpError, match="no part of a NumPyro model"):
        spec.compile()
    with pytest.raises(interp.InterpError, match="cannot be reweighted"):
        spec.sensitivity()
