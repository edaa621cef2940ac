"""The weightings against published figures and other programs' output, on the real data."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from weighting.plain import rows, uniqueness, weighted_quantile

import interp

AS_IN_THE_STORED_RUN = """
    include "climwip"
    source runs with (model, member) from model_ensemble split "_"
    replace index k = [tas, pr, psl]
    replace data x_mjck from [tas, pr, psl]
    replace data x_obs_ck from [tas_obs, pr_obs, psl_obs]
    replace data performance_k = [1, 2, 1]
    replace data independence_k = [0.5, 0.25, 0]
    replace sigma_D = 0.5; replace sigma_S = 0.5
    replace data y_mj from tas_series[year=2100]
    target share_mj
"""
SPLIT = 'source runs with (model, member) from model_ensemble split "_"'


def esmvaltool_quantiles(values, weights, levels):
    """Its rule, as docs/weighting.md states it."""
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return np.interp(levels, (middles - middles[0]) / middles[-1], values[order])


@pytest.fixture(scope="module")
def stored_run(shared):
    inputs = shared / "data" / "climwip_check" / "esmvaltool_run_inputs.nc"
    expected = xr.load_dataset(inputs.with_name("esmvaltool_run_expected.nc"))
    return {"runs": inputs, "weights": interp.parse(AS_IN_THE_STORED_RUN).fit(inputs)}, expected


def test_esmvaltools_weights(stored_run):
    data, expected = stored_run
    np.testing.assert_allclose(rows(data["weights"], "share_mj"), expected.weights, rtol=0, atol=1e-5)


def test_esmvaltools_mean_series_but_not_its_quantiles(stored_run):
    data, expected = stored_run
    result = interp.load("weighted_series", set=[SPLIT, "data y_mjt from tas_series"]).fit(data)
    np.testing.assert_allclose(rows(result, "X_t"), expected.central_estimate_weighted, rtol=0, atol=1e-5)

    values, weights = xr.load_dataset(data["runs"]).tas_series.sel(year=2100).values, expected.weights.values
    levels, theirs = expected.percentiles.values / 100, expected.uncertainty_range_weighted.sel(year=2100).values
    np.testing.assert_allclose(esmvaltool_quantiles(values, weights, levels), theirs, rtol=0, atol=1e-5)
    assert np.all(weighted_quantile(values, weights, levels) < theirs)
    assert esmvaltool_quantiles(np.arange(1, 6), np.ones(5), 0.5) == pytest.approx(3.25)


def test_esmvaltools_map(stored_run):
    data, expected = stored_run
    settings = [SPLIT, "data y_mjc from tas_future", "data before_mjc from tas_reference"]
    summary = interp.load("weighted_map", set=settings).fit(data).summary
    wanted = expected.temperature_change_weighted_map.to_series().dropna()
    found = summary.loc[[f"X_c[{lat:g},{lon % 360:g}]" for lat, lon in wanted.index], "mean"]
    assert len(wanted) == summary.index.str.startswith("X_c").sum()
    np.testing.assert_allclose(found, wanted, rtol=0, atol=1e-5)


@pytest.fixture(scope="module")
def cmip6(shared):
    expected = json.loads((shared / "data" / "climwip_check" / "cmip6_expected.json").read_text("utf-8"))
    return shared / "data" / "gridded" / "cmip6_5deg.nc", expected


def test_esmvaltools_functions_on_cmip6(cmip6):
    file, expected = cmip6
    case = expected["esmvaltool"]["cases"][0]
    result = interp.load("climwip").fit(file)
    found = result.summary.loc[[f"w_m[{model}]" for model in expected["models"]], "mean"]
    np.testing.assert_allclose(found, case["weights"], rtol=1e-6)
    assert rows(result, "X") == pytest.approx(case["warming_mean"])


def truths_covered(expected, radii, *, their_quantiles, their_medians):
    """The perfect-model test in NumPy, from ESMValTool's distances: how many truths the 10-90% range holds."""
    distances = np.array([*expected["esmvaltool"]["distance_between"].values()])
    warming = np.array(expected["warming"])
    covered = np.zeros(len(radii), int)
    for truth, value in enumerate(warming):
        rest = np.delete(np.arange(len(warming)), truth)
        to_truth, between = distances[:, truth, rest], distances[:, rest][:, :, rest]
        scales = [distances] * 2 if their_medians else [to_truth[:, None], between]
        to_truth, between = (
            np.tensordot(0.5 / np.median(scale, axis=(1, 2)), x, 1)
            for scale, x in zip(scales, (to_truth, between), strict=True)
        )
        for place, radius in enumerate(radii):
            weights, values = np.exp(-((to_truth / radius) ** 2)) * uniqueness(between, 0.54), warming[rest]
            low, high = (esmvaltool_quantiles if their_quantiles else weighted_quantile)(values, weights, [0.1, 0.9])
            covered[place] += low <= value <= high
    return covered


def test_the_calibrated_radius_and_why_esmvaltools_differs(cmip6):
    file, expected = cmip6
    stored = expected["esmvaltool"]["calibration"]
    radii = np.array(stored["sigmas"])
    curves = {
        (quantiles, medians): truths_covered(expected, radii, their_quantiles=quantiles, their_medians=medians)
        for quantiles in (True, False)
        for medians in (True, False)
    }
    np.testing.assert_allclose(curves[True, True] / 38, stored["inside_ratio"])
    smallest = [radii[np.argmax(curve >= 0.8 * 38)] for curve in curves.values()]
    assert smallest == pytest.approx([0.445, 0.426, 0.445, 0.426], abs=0.0005)

    place = np.argmax(curves[False, False] >= 0.8 * 38)
    swept = [f"{radius:.4f}" for radius in radii[place - 1 : place + 1]]
    found = interp.verify("climwip", file, sweep=f"sigma_D = {', '.join(swept)}").to_dict()
    coverage = [found["scores"][f"sigma_D = {radius}"]["coverage80"] for radius in swept]
    np.testing.assert_allclose(coverage, curves[False, False][place - 1 : place + 1] / 38)
    assert [each["labels"] for each in found["calibration"][0]["coverage"]] == [{"sigma_D": swept[1]}]


def test_table_1_of_massoud_et_al(shared):
    table = pd.read_csv(shared / "data" / "bma" / "massoud_table1.csv")
    # Enough draws that our own Monte Carlo error, 0.0005, uses little of the allowance.
    summary = interp.load("bma_as_published").fit(table, draws=100_000).summary
    found = summary.loc["w_m[" + table["model"] + "]", "mean"]
    np.testing.assert_allclose(found, table["weight_ecs"], rtol=0, atol=0.004)


@pytest.mark.parametrize(
    ("column", "expected"), [("equal", [1.750, 2.677, 3.721, 4.421]), ("weight_ecs", [1.659, 2.557, 3.562, 4.227])]
)
def test_projections_with_table_1s_models(shared, column, expected):
    table = pd.read_csv(shared / "data" / "bma" / "massoud_table1.csv").assign(equal=1)
    spec = interp.parse('include "saved_weights"; include "with_projections"', set=f"data saved_m from {column}")
    result = spec.fit([table, shared / "data" / "global" / "cmip6_gsat_4ssp.nc"])
    assert rows(result, "dT_mean_s") == pytest.approx(expected, abs=0.0005)


def test_greenland_with_equal_weights_and_the_stand_ins_for_quality(shared):
    folder = shared / "data" / "ismip6"
    files = [folder / name for name in ("ismip6_greenland.nc", "historical.csv", "imbie_observed.csv")]
    summary = interp.load("climwip_greenland", set="target D_m").fit(files).summary
    found = summary.loc[[f"Y_equal_e[{name}]" for name in ("exp05", "exp07", "exp09")], ["mean", "sd"]]
    np.testing.assert_allclose(found, [[101.43, 19.34], [31.74, 8.29], [116.22, 23.62]], rtol=0, atol=0.005)

    mass = pd.read_csv(files[1]).pivot(index="year", columns="model", values="grounded_mass_change_gt").loc[2007:]
    observed = pd.read_csv(files[2], index_col="year")["cumulative_gt"].loc[2007:2014]
    distance = 0
    for change in (lambda x: (x - x.loc[2007]).loc[2008:], lambda x: x.diff().loc[2008:]):
        errors = change(mass).sub(change(observed), axis=0) / change(mass).to_numpy().std(ddof=1)
        distance += np.sqrt((errors**2).mean()) / 2
    np.testing.assert_allclose(summary.loc["D_m[" + distance.index + "]", "mean"], distance)
