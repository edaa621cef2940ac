"""The variants of ClimWIP and the ways to apply weights, on synthetic fields."""

import tracemalloc

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from scipy.spatial.distance import cdist
from synthetic import LEVELS, STANDARD_ERRORS, assert_follows
from weighting.plain import (
    assert_outcomes,
    normalised,
    off_diagonal,
    population_sd,
    rows,
    uniqueness,
    weighted_quantile,
)

import interp

RNG = np.random.default_rng(2)


def fields(models, lats=5, lons=6):
    """Two variables on different scales, with a gap in one model and another in the observations."""
    data = xr.Dataset(coords={"model": np.arange(models), "lat": np.linspace(-80, 70, lats), "lon": np.arange(lons)})
    for name, scale in {"tas_anom": 1, "psl_anom": 300}.items():
        truth = RNG.normal(size=(lats, lons))
        values = truth + RNG.uniform(0.3, 1, (models, 1, 1)) * RNG.normal(size=(models, lats, lons))
        values[1, 0, :2], truth[2, 3] = np.nan, np.nan
        data[name], data[f"{name}_obs"] = (("model", "lat", "lon"), scale * values), (("lat", "lon"), scale * truth)
    return data.assign(warming=("model", RNG.normal(4, 1, models)))


def flat(data, name):
    return data[name].values.reshape(data.sizes["model"], -1), data[f"{name}_obs"].values.ravel()


def rmse_between(values):
    return cdist(values, values) / np.sqrt(values.shape[1])


def test_members_are_scaled_first_and_combined_afterwards():
    data, owner = fields(7), np.array([0, 1, 1, 1, 2, 3, 3])
    area = np.repeat(np.cos(np.radians(data.lat.values)), 6)
    to_observed, between = 0, 0
    for name, performance, independence in [("tas_anom", 0.25, 2 / 3), ("psl_anom", 0.75, 1 / 3)]:
        values, observed = flat(data, name)
        errors = np.sqrt(np.ma.average(np.ma.masked_invalid((values - observed) ** 2), axis=1, weights=area)).data
        common = ~np.isnan(values).any(axis=0)
        distances = cdist(values[:, common], values[:, common], w=area[common])
        to_observed += performance * errors / np.median(errors)
        between += independence * distances / np.median(distances)
    averaging = np.equal.outer(range(4), owner) / np.bincount(owner)[:, None]
    between = averaging @ between @ averaging.T * (1 - np.eye(4))
    weights = normalised(np.exp(-((averaging @ to_observed / 0.43) ** 2)) * uniqueness(between, 0.54))

    runs = data.rename(model="run").assign_coords(model=("run", owner), member=("run", np.arange(7)))
    settings = ["data performance_k = [1, 3]", "data independence_k = [2, 1]", "target share_mj"]
    result = interp.load("climwip", set=settings).fit(runs)
    np.testing.assert_allclose(rows(result, "share_mj"), weights @ averaging)
    assert_outcomes(result.summary.loc["X"], averaging @ data.warming.values, weights)


def standardised_distances(data, names):
    """To the observations for each variable, and between models."""
    to_observed, between = [], []
    for name in names:
        values, observed = flat(data, name)
        common = ~np.isnan(values + observed).any(axis=0)
        spread = values[:, common].std(ddof=1)
        to_observed.append(np.sqrt(np.mean((values - observed)[:, common] ** 2, axis=1)) / spread)
        between.append(rmse_between(values[:, common] / spread))
    return np.array(to_observed), np.mean(between, axis=0)


def quality(distances):
    return np.exp(-((distances / distances.mean()) ** 2))


def similarity(distances):
    return uniqueness(distances, 0.5 * off_diagonal(distances).mean())


def test_the_ice_sheet_rules_and_their_variants():
    data = fields(6)
    to_observed, between = standardised_distances(data, ["tas_anom", "psl_anom"])
    variants = {
        "raw_m = quality_m*unique_m": quality(to_observed.mean(axis=0)) * similarity(between),
        "raw_m = quality_m": quality(to_observed.mean(axis=0)),
        "raw_m = unique_m": similarity(between),
        "D_m = D_mk[k=psl_anom]": quality(to_observed[1]) * similarity(between),
    }
    for setting, weights in variants.items():
        result = interp.load("climwip_zscores", set=setting).fit(data)
        np.testing.assert_allclose(rows(result, "w_m"), normalised(weights))


def state_distances(states):
    """Each state is (model, cell), and counts for the pairs that both have it."""
    found = []
    for values in states:
        has = ~np.isnan(values).all(axis=1)
        values = values[:, ~np.isnan(values[has]).any(axis=0)]
        found.append(rmse_between(values / values[has].std(ddof=1)))
    return np.nanmean(found, axis=0)


def test_similarity_of_ice_sheets_uses_whatever_states_a_pair_shares():
    data = fields(6).rename(lat="y", lon="x", tas_anom="thickness", psl_anom="velocity")
    data = data.rename(tas_anom_obs="thickness_obs", psl_anom_obs="velocity_obs")
    data = data.assign_coords(experiment=["exp05", "exp06"], year=[2100])
    data["smb"] = data.thickness.dims, RNG.normal(size=(6, 5, 6))
    data["smb"][4] = np.nan
    for name in ("thickness_2100", "velocity_2100"):
        data[name] = ("model", "experiment", "y", "x"), RNG.normal(size=(6, 2, 5, 6))
        data[name][2, 1], data[name][0, 0, 1, 1] = np.nan, np.nan
    data["sea_level"] = ("model", "experiment", "year"), RNG.normal(100, 20, (6, 2, 1))
    settings = ["index i = [thickness, velocity, smb]", "data initial_mbi from [thickness, velocity, smb]"]
    result = interp.load("climwip_ice_sheets", set=settings).fit(data)

    initial = state_distances(data[name].values.reshape(6, -1) for name in ("thickness", "velocity", "smb"))
    future = state_distances(
        data[name].values[:, run].reshape(6, -1) for name in ("thickness_2100", "velocity_2100") for run in (0, 1)
    )
    to_observed, _ = standardised_distances(data, ["thickness", "velocity"])
    weights = quality(to_observed.mean(axis=0)) * (similarity(initial) + similarity(future))
    np.testing.assert_allclose(rows(result, "w_m"), normalised(weights))


@pytest.mark.parametrize("name", ["climwip", "climwip_zscores"])
def test_no_array_holds_every_pair_of_models_at_every_cell(name):
    data, spec = fields(60, 40, 50), interp.load(name)
    spec.check(fields(3))
    tracemalloc.start()
    spec.check(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 * data.tas_anom.nbytes / 2


SEA_LEVEL, WEIGHTS = RNG.normal(100, 20, (7, 2)), normalised(RNG.uniform(0.1, 1, 7))
SEA_LEVEL[[1, 5], 1] = np.nan


@pytest.fixture(scope="module")
def applied():
    data = xr.Dataset(
        {"sea_level": (("model", "experiment", "year"), SEA_LEVEL[..., None]), "w": ("model", WEIGHTS)},
        {"model": list("ABCDEFG"), "experiment": [0, 1], "year": [2100]},
    )
    return interp.parse('include "saved_weights"; include "with_four_applications"').fit(data).summary


@pytest.mark.parametrize("experiment", [0, 1])
def test_each_experiment_uses_the_models_that_ran_it(applied, experiment):
    ran = ~np.isnan(SEA_LEVEL[:, experiment])
    values, weights, equal = SEA_LEVEL[ran, experiment], normalised(WEIGHTS[ran]), np.ones(ran.sum())
    row = {name.partition("_e[")[0]: found for name, found in applied.iterrows() if f"[{experiment}]" in name}
    iqr = [np.ptp(weighted_quantile(values, each, [0.25, 0.75])) for each in (weights, equal)]
    assert row["sd_change"]["mean"] == pytest.approx(100 * (population_sd(values, weights) / values.std() - 1))
    assert row["iqr_change"]["mean"] == pytest.approx(100 * (iqr[0] / iqr[1] - 1))
    assert row["N_effective"]["mean"] == pytest.approx(1 / (weights @ weights))
    assert_outcomes(row["Y_equal"], values, equal)

    assert_outcomes(row["direct"], values * weights * len(values), equal)
    assert_outcomes(row["monte_carlo"], values, weights)
    density = stats.gaussian_kde(values, weights=weights)
    assert_follows(row["kde"], lambda x: density.integrate_box_1d(-np.inf, x))
    means = np.random.default_rng(0).choice(values, (400_000, len(values)), p=weights).mean(axis=1)
    # The mean of a few picks has atoms, so a quantile's level lies between the probabilities on its two sides.
    for name, level in LEVELS.items():
        error, found = STANDARD_ERRORS * np.sqrt(level * (1 - level) / 4000), row["bootstrap"][name]
        assert np.mean(means < found - 1e-9) - error < level < np.mean(means < found + 1e-9) + error
    assert row["bootstrap"]["sd"] == pytest.approx(means.std(), rel=STANDARD_ERRORS / np.sqrt(2 * 4000))


@pytest.mark.parametrize("saved", ["weights.nc", "weights.csv"])
def test_saved_weights_apply_to_another_field_of_other_models(cli, tmp_path, saved):
    data = fields(5).assign_coords(model=list("ABCDE"))
    data.to_netcdf(tmp_path / "fields.nc")
    printed = cli("fit", "climwip_zscores", "--data", "fields.nc", "--out", "weights.nc", "--format", "csv")
    (tmp_path / "weights.csv").write_text(printed.out)
    weights = rows(interp.open_result("weights.nc"), "w_m")

    other = data.psl_anom.assign_coords(model=list("abcdZ")).to_dataset(name="tas")
    result = interp.load("weighted_map").fit([tmp_path / saved, other])
    values = np.ma.masked_invalid(other.tas.values[:4].reshape(4, -1))
    mean = np.ma.average(values, axis=0, weights=weights[:4])
    np.testing.assert_allclose(rows(result, "X_c"), mean)
    np.testing.assert_allclose(rows(result, "shift_c"), mean - values.mean(axis=0))

    result = interp.load("weighted_value").fit([tmp_path / saved, data.warming[1:].to_dataset(name="ECS")])
    assert_outcomes(result.summary.loc["X"], data.warming.values[1:], weights[1:])
