"""Weights from an assessed sensitivity, and the projections that apply them, on synthetic data."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats
from synthetic import STANDARD_ERRORS, assert_follows, ensemble
from weighting.plain import assert_outcomes, normalised, rows

import interp

RUNS = ensemble(models=9, centre=3.6, spread=1.0)
ECS = RUNS.groupby("model")["ECS"].mean().to_numpy()


def density_ratio():
    assessed = stats.lognorm(np.log(4 / 2.5) / (2 * stats.norm.ppf(0.83)), scale=np.sqrt(2.5 * 4))
    return assessed.pdf(ECS) / stats.gaussian_kde(ECS)(ECS)


@pytest.mark.parametrize(
    ("name", "weights"),
    [("equal_weights", np.ones(9)), ("culling", 1.0 * (abs(ECS - 3.25) <= 0.75)), ("kde_weights", density_ratio())],
)
def test_fixed_weights_are_exact(name, weights):
    result = interp.load(name).fit(RUNS)
    np.testing.assert_allclose(rows(result, "w_m"), normalised(weights), rtol=1e-7)
    assert rows(result, "N_effective") == pytest.approx(weights.sum() ** 2 / (weights @ weights))
    assert_outcomes(result.summary.loc["X"], ECS, rows(result, "w_m"))
    assert result.summary["ess"].isna().all()


def test_culling_keeps_both_ends_and_says_when_nothing_is_left():
    table = pd.DataFrame({"model": list("ABCD"), "ECS": [2.49, 2.5, 4, 4.01]})
    assert list(rows(interp.load("culling").fit(table), "w_m")) == [0, 0.5, 0.5, 0]
    with pytest.raises(interp.InterpError, match="no model lies between"):
        interp.load("culling", set="low = 1.4; high = 2.2").fit(table)


def test_bma_is_the_posterior():
    draws = np.random.default_rng(1).dirichlet(np.full(9, 0.5), 1_000_000)
    means = draws @ ECS
    likelihood = normalised(stats.gamma.pdf(means, 67.696, scale=0.0476))
    result = interp.parse('include "bma"; include "with_dependence_scores"').fit(RUNS)
    ess = result.summary.loc["X_mean", "ess"]
    assert_follows(result.summary.loc["X_mean"], lambda x: likelihood @ (means < x))
    errors = (rows(result, "w_m") - likelihood @ draws) / rows(result, "w_m", "sd") * np.sqrt(ess)
    assert np.abs(errors).max() < STANDARD_ERRORS
    outcomes = np.cov(ECS, aweights=likelihood @ draws, ddof=0)
    assert result.summary.loc["X", "sd"] == pytest.approx(np.sqrt(outcomes), rel=STANDARD_ERRORS / np.sqrt(ess))
    kept = result.posterior["w_m"].values.reshape(-1, 9)
    np.testing.assert_allclose(rows(result, "dependence_m"), -np.corrcoef(kept.T).sum(axis=0), atol=1e-9)


def test_the_published_recipe_keeps_the_best_two_thirds():
    draws = np.random.default_rng(1).uniform(size=(600_000, 9)) ** 8
    draws /= draws.sum(axis=1, keepdims=True)
    kept = draws[np.argsort(-stats.gamma.pdf(draws @ ECS, 109.733, scale=0.028144))[:400_000]]
    result = interp.load("bma_as_published").fit(RUNS, draws=15_000)
    assert_follows(result.summary.loc["X_mean"], lambda x: np.mean(kept @ ECS < x))
    assert np.abs((rows(result, "w_m") - kept.mean(axis=0)) / kept.std(axis=0)).max() < STANDARD_ERRORS / 100


YEARS = np.arange(1850, 2101)
RATES = np.array([[0.004, 0.011], [0.007, 0.016], [np.nan, 0.021]])
WEIGHTS = np.array([0.5, 0.3, 0.2])
WARMING = xr.Dataset(
    {
        "tas": (("model", "scenario", "year"), 14 + RATES[..., None] * np.maximum(YEARS - 1900, 0)),
        "w": ("model", 10 * WEIGHTS),
    },
    {"model": list("ABC"), "scenario": ["cool", "hot"], "year": YEARS},
)


@pytest.fixture(scope="module")
def projected():
    years = np.arange(2015, 2100)
    assessed = pd.concat(
        pd.DataFrame({"scenario": name, "year": years, "p05": 0.0, "mean": years / 1000, "p95": 9.0})
        for name in ("cool", "hot", "unmodelled")
    )
    spec = interp.parse('include "saved_weights"; include "with_warming_levels"; include "with_assessed_warming"')
    return spec.fit([WARMING, assessed]).summary


def test_projections_share_out_the_weight_of_a_missing_scenario(projected):
    assert_outcomes(projected.loc["dT_s[hot]"], 190.5 * RATES[:, 1], WEIGHTS)
    assert_outcomes(projected.loc["T_st[cool,2050]"], 150 * RATES[:2, 0], WEIGHTS[:2])
    assert projected.loc["T_mean_st[cool,2050]", "mean"] == pytest.approx(150 * (0.5 * 0.004 + 0.3 * 0.007) / 0.8)
    assert projected.loc["AR6_sq[hot,mean]", "mean"] == pytest.approx(2.09)
    assert not projected.index.str.contains("unmodelled").any()


def test_a_level_has_its_year_and_the_probability_of_reaching_it(projected):
    # On a straight line, the mean of the 20 years around a year is the value half a year later.
    assert_outcomes(projected.loc["year_sl[hot,2]"], np.ceil(1900 + 2 / RATES[:, 1] - 0.5), WEIGHTS)
    reached = projected["reached"]
    assert [reached[f"year_sl[hot,{level}]"] for level in (2, 3, 4)] == pytest.approx([1, 0.5, 0.2])
    assert reached["year_sl[cool,1.5]"] == 0


def test_reliability_is_iterated_with_the_variability_of_the_record():
    rng, years = np.random.default_rng(3), np.arange(1979, 2061)
    tas = rng.normal(10, 0.5, (8, 1)) + rng.normal(0.04, 0.01, (8, 1)) * (years - 2005) + rng.normal(0, 0.3, (8, 82))
    observed = 10 + 0.03 * (years[:36] - 2005) + rng.normal(0, 0.6, 36)
    cmip = xr.Dataset({"tas": (("model", "year"), tas)}, {"model": list("ABCDEFGH"), "year": years})
    result = interp.load("rea").fit({"cmip": cmip, "obs": pd.DataFrame({"year": years[:36], "tas": observed})})

    detrended = observed - np.polyval(np.polyfit(years[:36], observed, 1), years[:36])
    epsilon = np.ptp(np.convolve(detrended, np.ones(20) / 20, "valid"))
    bias, change = tas[:, 16:36].mean(axis=1) - observed[16:].mean(), tas[:, -20:].mean(1) - tas[:, 16:36].mean(1)
    weights = np.ones(8)
    for _ in range(2000):
        distance = change - np.average(change, weights=weights)
        weights = np.minimum(1, epsilon / abs(bias)) * np.minimum(1, epsilon / abs(distance))
    assert rows(result, "epsilon") == pytest.approx(epsilon)
    np.testing.assert_allclose(rows(result, "w_m"), normalised(weights), rtol=1e-6)


@pytest.mark.parametrize("name", ["kde_weights", "bma", "bma_as_published", "climwip", "climwip_zscores", "rea"])
@pytest.mark.parametrize("fragments", [["with_warming_levels", "with_assessed_warming"], ["with_four_applications"]])
def test_the_fragments_compose_with_each_weighting(name, fragments):
    assert interp.parse("\n".join(f'include "{each}"' for each in (name, *fragments))).check().to_dict()["complete"]
