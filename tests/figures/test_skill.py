"""The figures of a verification and of `fit --by`, against NumPy. All data are synthetic."""

import re

import numpy as np
import pytest
import xarray as xr
from drawn import has_line, part
from pytest import approx

import interp

NEAREST = """
index m = model; index t = [1..3]
data past_m; data future_m; data seen = 0
width = 1
w_m = exp(-((past_m - seen)/width)^2)
Z ~ Ensemble(future_m, over=m, weights=w_m)
analog seen = past_m; analog Z = future_m
target Z
"""
PAST = np.random.default_rng(0).normal(size=(2, 15))
FUTURE = 3 + PAST + np.random.default_rng(1).normal(0, 0.4, (2, 15))
MODELS = [f"M{i:02}" for i in range(15)]
DATA = xr.Dataset(
    {"past": (("region", "model"), PAST), "future": (("region", "model"), FUTURE)},
    {"region": ["north", "south"], "model": MODELS},
)


def forecasts(region, width=1):
    """Each truth's weights on the others, and their quantiles at any level."""
    weights = np.exp(-(((PAST[region][:, None] - PAST[region]) / width) ** 2)) * (1 - np.eye(15))
    weights /= weights.sum(axis=1, keepdims=True)

    def quantile(level):
        used = [order[order != i] for i in range(15) for order in [np.argsort(FUTURE[region])]]
        middles = [np.cumsum(w[x]) - w[x] / 2 for w, x in zip(weights, used, strict=True)]
        return np.array([np.interp(level, at, FUTURE[region][x]) for at, x in zip(middles, used, strict=True)])

    return weights, quantile


def rmse(region, width=1):
    return np.sqrt(np.mean((forecasts(region, width)[0] @ FUTURE[region] - FUTURE[region]) ** 2))


@pytest.fixture(scope="module")
def skill():
    return interp.verify({"near": interp.parse(NEAREST)}, DATA, by="region")


def test_scores(skill, tmp_path):
    skill.save(path := tmp_path / "skill.nc")
    figure = interp.plot(path, units="K")
    own = part(figure, "score", panel="rmse", series="near")
    assert figure.kind == "scores"
    assert own["value"].to_numpy() == approx([rmse(0), rmse(1), (rmse(0) + rmse(1)) / 2])
    assert own[["low", "high"]].values[0].tolist() == skill.to_dict()["by"][0]["scores"]["near"]["intervals"]["rmse"]
    assert figure.axes[0].lines[-1].get_xdata() == approx(own["value"].to_numpy())
    assert [ax.get_xlabel() for ax in figure.axes] == ["RMSE (K)", "Spread/error", "CRPS (K)"]
    one = skill.plot(var="crpss", select={"region": "south"}).numbers
    assert (set(one["panel"]), set(one["label"])) == ({"crpss"}, {"south"})


def test_cases_are_in_the_order_of_the_truths(skill):
    figure, order = skill.plot("cases", select={"region": "south"}), np.argsort(FUTURE[1])
    assert part(figure, "interval")["q83"].to_numpy() == approx(forecasts(1)[1](0.83)[order])
    assert part(figure, "reference")["q05"].to_numpy() == approx(forecasts(1, np.inf)[1](0.05)[order])
    assert has_line(figure.axes[0], np.arange(1, 16), FUTURE[1][order])
    assert [x.get_text() for x in figure.axes[0].get_xticklabels()] == [MODELS[i] for i in order]


def test_case(skill):
    figure = skill.plot("case", select={"region": "north", "truth": "M03"})
    curve = part(figure, "density", series="near")
    assert part(figure, "interval", series="near")["q17"].item() == approx(forecasts(0)[1](0.17)[3])
    assert np.trapezoid(curve["y"], curve["x"]) == approx(0.98)
    assert figure.axes[0].lines[-1].get_xdata() == [FUTURE[0, 3]] * 2
    assert part(skill.plot("case"), "truth")["x"].iloc[0] == np.median(FUTURE[0])


def test_a_case_of_a_series():
    text = NEAREST.replace("Z ~ Ensemble(future_m", "Z_t ~ Ensemble(t*future_m").replace("Z = future", "Z_t = t*future")
    found = interp.verify({"near": interp.parse(text.replace("target Z", "target Z_t"))}, DATA.sel(region="north"))
    figure = found.plot("case", select={"truth": "M03"})
    assert part(figure, "band", series="near")["q50"].to_numpy() == approx(forecasts(0)[1](0.5)[3] * np.r_[1:4])
    assert has_line(figure.axes[0], [1, 2, 3], FUTURE[0, 3] * np.r_[1:4])
    assert part(found.plot("cases", select={"entry": 2}), "truth")["y"].to_numpy() == approx(2 * np.sort(FUTURE[0]))
    with pytest.raises(interp.InterpError, match="--select entry=3"):
        found.plot("cases")


def test_ranks(skill):
    figure, quantile = skill.plot("ranks", select={"region": "north"}), forecasts(0)[1]
    ranks = sum(quantile(level) < FUTURE[0] for level in np.arange(1, 10) / 10)
    assert [bar.get_height() for bar in figure.axes[1].patches] == approx(np.bincount(ranks, minlength=10) / 15)


def test_calibration():
    widths = [0.2, 0.5, 1, 2]
    found = interp.verify(interp.parse(NEAREST), DATA.sel(region="north"), sweep="width = 2, 0.2, 1, 0.5")
    figure = found.plot()
    ranges = [forecasts(0, width)[1] for width in widths]
    coverage = np.array([np.mean((x(0.1) <= FUTURE[0]) & (x(0.9) >= FUTURE[0])) for x in ranges])
    ratios = [rmse(0, width) / rmse(0, np.inf) for width in widths]
    assert figure.kind == "calibration"
    assert figure.axes[0].lines[0].get_xydata() == approx(np.c_[widths, coverage])
    assert figure.axes[2].lines[0].get_xydata() == approx(np.c_[widths, ratios])
    assert part(figure, "chosen", panel="coverage80")["x"].item() == widths[np.flatnonzero(coverage >= 0.8)[0]]
    assert part(figure, "chosen", panel="rmse_ratio")["x"].item() == widths[np.argmin(ratios)]
    assert set(part(figure, "reference", panel="coverage80")["value"]) == {0.8}


def test_rejected_cases_are_marked():
    spec = interp.parse(f'{NEAREST}require min(abs(past_m - seen), m) < 0.5 "too far"')
    with pytest.warns(interp.InterpWarning, match="rejected"):
        found = interp.verify(spec, DATA.sel(region="north"))
    alone = np.sort(np.abs(PAST[0][:, None] - PAST[0]))[:, 1] >= 0.5
    assert set(part(figure := found.plot("cases"), "flag")["label"]) == set(np.array(MODELS)[alone])
    assert "The baseline stands in" in figure.caption


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "taylor"}, "no kind of figure `taylor` for this result"),
        ({"kind": "calibration"}, "verify --sweep"),
        ({"var": "crsp"}, "no score `crsp`"),
        ({"select": {"season": "JJA"}}, "no dimension `season`"),
        ({"select": {"method": "far"}}, "no label `far`"),
        ({"kind": "scores", "select": {"truth": "M01"}}, "takes no --select truth"),
    ],
)
def test_mistakes(skill, options, message):
    with pytest.raises(interp.InterpError, match=message):
        skill.plot(**options)


def test_a_verification_shares_no_figure(skill, hierarchy):
    with pytest.raises(interp.InterpError, match="shares no figure"):
        interp.plot([hierarchy.result, skill])


def test_report(skill):
    page = skill.report(title="<b>Skill</b>").html
    assert page.count("<figure>") == 4
    assert f"{rmse(0):.3f}" in page
    assert "&lt;b&gt;Skill" in page
    assert "future_m" in re.sub("<[^>]*>", "", page)


def test_comparisons_have_a_panel_each():
    specs = {"near": interp.parse(NEAREST), "wide": interp.parse(NEAREST).set("width = 100")}
    figure = interp.plot(
        {x: interp.compare(specs, DATA.sel(region=x), pool=True) for x in ("north", "south")}, "ranges"
    )
    south = part(figure, "interval", panel="south: Z").set_index("series")
    assert list(south.index) == ["near", "wide", "Pooled"]
    assert south.loc["wide", "q50"] == approx(np.median(FUTURE[1]), abs=1e-3)


def test_cells_as_a_map_and_as_ranges():
    values = np.random.default_rng(2).normal(size=(9, 3, 2))
    values[:, 1, 1] = np.nan
    data = xr.DataArray(values, {"model": MODELS[:9], "lon": [0, 10, 20], "lat": [40, 50]}, name="v").to_dataset()
    cells = interp.parse("index m = model; data v_m; Z ~ Ensemble(v_m, over=m); target Z").fit_by(["lon", "lat"], data)
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0, method="hazen")
    meshes = [ax.collections[0].get_array().filled(np.nan) for ax in cells.plot().panel_axes]
    assert np.array(meshes) == approx(np.array([middle.T, (high - low).T]), nan_ok=True)
    assert cells.plot(select={"statistic": "mean"}).axes[0].collections[0].get_array()[0, 2] == approx(
        values[:, 2, 0].mean()
    )
    assert cells.plot(select={"lat": 40}).numbers["q50"].to_numpy() == approx(middle[:, 0])
    assert cells.report().html.count("<figure>") == 2
