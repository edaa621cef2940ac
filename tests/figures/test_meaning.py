"""A figure or a sentence never says more, or other, than the spec does. The data are synthetic."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx
from scipy import stats

import interp
from interp.render.figures.structure.counterparts import counterpart
from interp.render.figures.structure.regressions import regressions

LINE = """
index m = model; data ECS_m; data cloud_m
a ~ Normal(0, 5); c ~ Normal(0, 5); ECS_m ~ Normal(c + a*cloud_m, 0.4)
"""
ANSWER = "E ~ Normal(c + a*T, 0.4); target E"


def fit(text, constraint):
    return interp.parse(text).fit(constraint.table, draws=1000)


def of(figure, element):
    return figure.numbers[figure.numbers["element"] == element]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def remarks(figure):
    return " ".join(text.get_text().replace("\n", " ") for text in figure.texts)


@pytest.fixture(scope="module")
def stated(constraint):
    return fit(f"{LINE}data obs = 2.5; T ~ Normal(obs, 0.2); {ANSWER}", constraint)


@pytest.mark.parametrize(
    "evidence", ["data obs = 2.5; iv ~ Normal(0, 0.1); obs ~ Normal(T + iv, 0.05)", "assess T ~ Normal(2.5, 0.1)"]
)
def test_a_prior_is_not_drawn_as_an_observation(constraint, evidence):
    figure = fit(f"{LINE}T ~ Normal(0, 5); {evidence}; {ANSWER}", constraint).plot()
    assert of(figure, "observed").empty and "observation" not in figure.caption
    assert of(figure, "answer").set_index("label").loc["T", "q50"] == approx(2.5, abs=0.05)


def test_a_distribution_that_nothing_updates_is_the_observation(stated):
    figure = stated.plot()
    assert of(figure, "observed")[["x", "sd"]].to_numpy().ravel() == approx([2.5, 0.2])
    assert "one standard deviation" in figure.caption


@pytest.mark.parametrize("error", ["obs ~ StudentT(5, T, 0.3)", "so ~ Uniform(0.2, 0.4); obs ~ Normal(T, so)"])
def test_an_error_that_is_not_a_known_sd_is_not_zero(constraint, error):
    figure = fit(f"{LINE}data obs = 2.5; T ~ Normal(2, 2); {error}; {ANSWER}", constraint).plot()
    assert of(figure, "observed")["sd"].isna().tolist() == [True]
    assert "Observed (error not shown)" in legend(figure) and "one standard deviation" not in figure.caption


@pytest.mark.parametrize(
    "answer",
    [
        "E = c + a*T + e",
        "E = e + c + a*T",
        "mu = c + a*T; E = mu + e",
        "E = c + a*T - e; data obs = 3; obs ~ Normal(E, 1)",
    ],
)
def test_the_real_worlds_scatter_may_be_a_term(answer):
    model = interp.parse(f"{LINE}T ~ Normal(2, 0.2); e ~ Normal(0, 0.4); {answer}; target E")._model
    assert [(x.predictor, x.response) for x in regressions(model)] == [(("cloud_m", "T"), ("ECS_m", "E"))]


def test_limits_keep_the_answers_bar_and_say_what_they_cut(stated):
    figure = stated.plot(xlim=(2, 3), ylim=(3.4, 3.6))
    figure.draw_without_rendering()
    (dot,) = (line for line in figure.axes[0].lines if line.get_markerfacecolor() == "white")
    assert figure.axes[0].bbox.containsx(dot.get_transform().transform(dot.get_xydata())[0, 0])
    assert "goes beyond the axis" in remarks(figure) and not remarks(stated.plot())


def test_a_forest_and_a_prior_say_what_the_limits_cut(hierarchy):
    result, limits = hierarchy.result, (hierarchy.mean, 100)
    assert remarks(result.plot("forest", xlim=(50, 60))) == "Values lie beyond the axis in 12 of 12 rows"
    share, words = remarks(result.plot("prior", xlim=limits)).split("%")
    assert int(share) == approx(50, abs=3) and words == " of the posterior lies beyond the axis"
    assert not remarks(result.plot("forest")) and not remarks(result.plot("prior"))


def test_the_models_values_are_not_data_with_a_bias_of_their_own(constraint):
    text = """index m = model; data ECS_m; data cloud_m; X ~ Normal(2, 3); X_m ~ Normal(X, 1); d_m ~ Normal(0, 3)
    ECS_m ~ Normal(X_m + d_m, 0.1); cloud_m ~ Normal(X_m, 0.1); target X"""
    figure = fit(text, constraint).plot()
    assert list(of(figure, "model")["x"]) == sorted(constraint.table["cloud"])
    assert figure.axes[0].get_xlabel().startswith("cloud")


def test_of_two_data_with_an_equal_claim_neither_is_chosen():
    text = "index m = model; data u_m; data v_m; X ~ Normal(0, 3); u_m ~ Normal(X, 1); v_m ~ Normal(X, 1); target X"
    assert counterpart(interp.parse(text)._model, "X") is None


def test_different_targets_are_each_named(constraint):
    texts = {
        "one": "data ECS_m; X ~ Ensemble(ECS_m, over=m); target X",
        "two": "data cloud_m; Y ~ Ensemble(cloud_m, over=m); target Y",
    }
    fits = {name: fit(f"index m = model; {text}", constraint) for name, text in texts.items()}
    figure = interp.plot(fits)
    assert legend(figure)[:2] == list(of(figure, "interval")["series"]) == ["one: X", "two: Y"]
    assert "X (ECS) in one and Y (cloud) in two" in figure.caption and set(figure.numbers["panel"]) == {"X or Y"}
    assert figure.axes[0].get_xlabel() == "Value of each target"
    assert interp.plot(fits, label="Both", units="K").axes[0].get_xlabel() == "Both (K)"


def test_a_target_with_no_spread_shifts_in_its_own_units():
    data = xr.Dataset({"v": ("model", [1.0, 2, 9], {"units": "K"})}, {"model": list("ABC")})
    figure = interp.parse("index m = model; data v_m; X = mean(v_m, m); target X").sensitivity(data).plot()
    assert dict(figure.numbers[["label", "x"]].values) == approx({"A": 1.5, "B": 1, "C": -2.5})
    assert figure.axes[0].get_xlabel().endswith("(K)") and "A spread is" not in figure.caption


def test_latitude_has_no_end_to_report():
    data = xr.DataArray(np.arange(18.0).reshape(2, 9), {"model": ["A", "B"], "lat": np.arange(-80, 81, 20)})
    spec = interp.parse("index m = model; index y = lat; data v_my; Z_y ~ Ensemble(v_my, over=m); target Z_y")
    assert "has 9 values. Their medians range" in spec.fit(data.to_dataset(name="v")).report().html


def test_a_yes_or_no_is_a_probability():
    result = interp.parse("X ~ Normal(0, 1); hot = X > 1; target hot, X").fit()
    probability = of(result.plot(), "probability")["x"].item()
    assert probability == approx(stats.norm.sf(1), abs=0.02)
    assert f"The probability that hot holds is {probability:.0%}." in result.report().html


def test_runs_do_not_lie_on_the_models_intervals(hierarchy):
    figure = hierarchy.result.plot("forest")
    (ticks,) = (line for line in figure.axes[0].lines if line.get_marker() == "|")
    points = figure.axes[0].transData.transform([(0, ticks.get_ydata()[0]), (0, round(ticks.get_ydata()[0]))])
    assert abs(np.diff(points[:, 1])) * 72 / figure.dpi > ticks.get_markersize() / 2 + 1


def test_a_label_does_not_repeat_its_symbol(stated):
    assert "ECS," not in stated.plot("predictive").axes[0].get_xlabel()


def test_a_legend_writes_powers_of_ten_as_the_axis_does():
    data = pd.DataFrame({"model": list("ABC"), "v": [3.19e-5, 3.2e-5, 3.21e-5]})
    figure = interp.parse("index m = model; data v_m; X ~ Ensemble(v_m, over=m)").fit(data).plot()
    assert legend(figure)[0] == "Median: 3.2000×10⁻⁵"
