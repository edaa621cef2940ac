"""Importance sampling can be wrong while its weights look fine. One test for each way, and for each guard."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from synthetic import CorrelatedByQuadrature, assert_follows, ensemble, grid_cdf

import interp
from interp.infer import importance
from interp.infer.diagnostics import chain_mixing, pareto_k
from interp.infer.weighted import Weighted, disagreement


def test_the_far_tail_of_a_constraint_whose_slope_may_be_zero():
    x = np.linspace(2, 5, 12)
    y = 0.12 * x + 0.3 * np.random.default_rng(3).normal(size=12)
    spec = """index m = model; data x_m; data y_m; data y_obs = 0.7
    X ~ Normal(0, 100); a ~ Normal(0, 5); b ~ Normal(0, 5)
    y_m ~ Normal(a*x_m + b, 0.3); y_obs ~ Normal(a*X + b, 0.1); target X"""
    result = interp.parse(spec).fit(pd.DataFrame({"model": range(12), "x": x, "y": y}), draws=20000)

    design, grid = np.stack([x, np.ones(12)], axis=1), np.linspace(-600, 600, 240001)
    cov = np.linalg.inv(design.T @ design / 0.09 + np.eye(2) / 25)
    rows = np.stack([grid, np.ones_like(grid)], axis=1)
    sd = np.sqrt(np.sum(rows @ cov * rows, axis=1) + 0.01)
    cdf = grid_cdf(grid, stats.norm.logpdf(grid, 0, 100) + stats.norm.logpdf(0.7, rows @ cov @ design.T @ y / 0.09, sd))
    assert result.diagnostics["method"] == "importance"
    assert_follows(result.summary.loc["X"], cdf)
    far, share = 1 - cdf(100) + cdf(-100), (abs(result.posterior["X"]) > 100).mean()
    assert abs(share - far) < 4.5 * np.sqrt(far / result.summary.loc["X", "ess"])
    assert "X" in result.diagnostics["heavy_tails"]
    assert str(result.table()).index("5%") < str(result.table()).index("mean")


@pytest.mark.parametrize("seed", range(3))
def test_a_second_mode_gets_its_mass(seed):
    result = interp.parse("data y = 9; X ~ Normal(1, 2); y ~ Normal(X^2, 0.05)").fit(seed=seed)
    grid = np.linspace(-4, 4, 400001)
    assert result.diagnostics["method"] == "importance"
    assert_follows(
        result.summary.loc["X"], grid_cdf(grid, stats.norm.logpdf(grid, 1, 2) + stats.norm.logpdf(9, grid**2, 0.05))
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_thin_ridge_that_bends(seed):
    """As a large ensemble gives: it pins down (1 - rho)*s^2, and neither factor."""
    spec = "data y = 0.7; s ~ HalfNormal(1); rho ~ Beta(5, 5); y ~ Normal(s*sqrt(1 - rho), 0.005); target s"
    result = interp.parse(spec).fit(seed=seed)
    s, rho = np.linspace(0.6, 6, 2701), np.linspace(0, 1, 4001)[1:-1, None]
    along = special.logsumexp(
        stats.beta.logpdf(rho, 5, 5) + stats.norm.logpdf(0.7, s * np.sqrt(1 - rho), 0.005), axis=0
    )
    assert result.diagnostics["method"] == "importance"
    assert_follows(result.summary.loc["s"], grid_cdf(s, along + stats.halfnorm.logpdf(s)))


def test_runs_that_found_different_modes_disagree():
    rng = np.random.default_rng(0)

    def run(shift):
        points = rng.normal(size=(5000, 1)) + shift * (rng.random((5000, 1)) < 0.2)
        return Weighted(points, rng.normal(0, 0.3, 5000), np.zeros(5000))

    assert disagreement(run(8), run(8)) < importance.LARGEST_DISAGREEMENT < disagreement(run(8), run(0))


@pytest.mark.parametrize("prior", [(101000, 500), (0, 1e6)])
def test_a_target_far_from_the_origin(prior):
    result = interp.parse(f"data y = 101325; X ~ Normal{prior}; y ~ StudentT(30, X, 1)").fit()
    grid = 101325 + np.linspace(-15, 15, 30001)
    assert result.diagnostics["method"] == "importance"
    assert_follows(
        result.summary.loc["X"], grid_cdf(grid, stats.norm.logpdf(grid, *prior) + stats.t.logpdf(grid, 30, 101325))
    )


def test_data_far_from_the_origin_lose_no_precision():
    table = ensemble(centre=0)
    far = interp.load("correlated_random_effects", set="X ~ Normal(1e9, 10)").fit(table.assign(ECS=table["ECS"] + 1e9))
    exact = CorrelatedByQuadrature(table)
    assert_follows(far.summary.loc["X"], lambda x: exact.cdf(x - 1e9))


@pytest.mark.parametrize("method", ["auto", "nuts"])
def test_a_nan_is_a_fault_and_not_a_weight_of_zero(method):
    spec = "index i = [1, 2]; data c_i = [0.5, 2]; data y_i = [0.1, 0.2]; a ~ HalfNormal(1)\n"
    with pytest.raises(interp.InterpError, match=r"`z_i`.*not a number"):
        interp.parse(spec + "z_i = log(c_i - a); y_i ~ Normal(z_i, 1)").fit(method=method)


def test_a_nan_in_a_derived_quantity_is_a_fault():
    with pytest.raises(interp.InterpError, match="`z` is not a number in"):
        interp.parse("data y = 0.5; X ~ Normal(0, 1); y ~ Normal(X, 1); z = log(X)").fit()


def test_the_effective_size_counts_duplicates():
    result = interp.load("correlated_random_effects").fit(ensemble())
    ess = result.summary.loc["X", "ess"]
    assert ess == pytest.approx(1 / (1 / result.diagnostics["weights_ess"] + 1 / 4000))
    assert ess < 4000


def test_the_claimed_effective_size_is_not_more_than_the_scatter_between_seeds_allows():
    spec = interp.parse("data y = 2; s ~ HalfNormal(1); y ~ Normal(0, s)")
    grid = np.linspace(1e-3, 7, 70001)
    mean = special.softmax(stats.halfnorm.logpdf(grid) + stats.norm.logpdf(2, 0, grid)) @ grid
    rows = pd.DataFrame([spec.fit(seed=seed).summary.loc["s"] for seed in range(20)])
    assert np.sum(((rows["mean"] - mean) / rows["sd"]) ** 2 * rows["ess"]) < stats.chi2.ppf(0.9999, 20)


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [("LARGEST_DISAGREEMENT", 0, "two independent runs"), ("LARGEST_PARETO_K", -9, "Pareto k")],
)
def test_a_failed_diagnostic_hands_over_to_nuts(monkeypatch, limit, value, reason):
    monkeypatch.setattr(importance, limit, value)
    result = interp.load("correlated_random_effects").fit(ensemble())
    assert result.ok and result.diagnostics["method"] == "nuts"
    assert reason in result.diagnostics["fallback"]
    assert_follows(result.summary.loc["X"], CorrelatedByQuadrature(ensemble()).cdf)


def test_many_unknowns_go_to_nuts():
    spec = (
        "index i = [1..130]; data y_i = 2 + 0*i; a_i ~ Gamma(3, rate=1); y_i ~ Exponential(rate=a_i); target a_i[i=7]"
    )
    result = interp.parse(spec).fit(draws=1000)
    assert "too many" in result.diagnostics["fallback"]
    assert_follows(result.summary.loc["a_i[7]"], stats.gamma(4, scale=1 / 3).cdf)


@pytest.mark.parametrize("shape", [0.1, 0.5, 0.9])
def test_pareto_k_finds_a_known_shape(shape):
    values = stats.genpareto(shape).rvs(400_000, random_state=0)
    assert abs(pareto_k(values) - shape) < 4.5 * (1 + shape) / np.sqrt(3 * np.sqrt(len(values)))


def test_chain_diagnostics_match_theory():
    rng, chains = np.random.default_rng(0), np.zeros((4, 20000, 1))
    for step in range(1, 20000):
        chains[:, step] = 0.6 * chains[:, step - 1] + rng.normal(size=(4, 1))
    ess, r_hat = chain_mixing(chains)
    assert ess[0] == pytest.approx(80000 * 0.4 / 1.6, rel=0.1) and r_hat[0] < 1.001
    assert chain_mixing(chains * [[[1]], [[1]], [[1]], [[2]]])[1][0] > 1.01
