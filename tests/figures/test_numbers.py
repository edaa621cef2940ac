"""The numbers behind each kind of figure, against closed forms and the data, and against what is drawn."""

import numpy as np
import pytest
from drawn import has_line, part
from pytest import approx
from scipy import stats

import interp
from interp.render.figures.drawing.density import density
from interp.results.marginal import Marginal

LEVELS = {"q05": 0.05, "q17": 0.17, "q50": 0.5, "q83": 0.83, "q95": 0.95}


def assert_normal(rows, mean, sd, names=LEVELS):
    for name in names:
        assert np.all(np.abs(rows[name].to_numpy() - stats.norm.ppf(LEVELS[name], mean, sd)) < 0.15 * sd), name


def test_posterior(hierarchy):
    figure = interp.plot(hierarchy.path)
    curve, models = part(figure, "density"), part(figure, "model")
    expected = stats.norm.pdf(curve["x"], hierarchy.mean, hierarchy.sd)
    assert figure.kind == "posterior"
    assert np.abs(curve["y"] - expected).max() < 0.08 * expected.max()
    assert_normal(part(figure, "interval"), hierarchy.mean, hierarchy.sd)
    assert part(figure, "interval").iloc[0]["q17"] == hierarchy.result.summary.loc["truth", "q17"]
    assert dict(zip(models["label"], models["x"], strict=True)) == approx(hierarchy.kept.mean().to_dict())
    assert has_line(figure.axes[0], curve["x"], curve["y"])
    assert [segment[0, 0] for segment in figure.axes[0].collections[-1].get_segments()] == list(models["x"])


def test_several_results_share_one_rug(hierarchy):
    figure = interp.plot({"first": hierarchy.result, "second": hierarchy.path})
    assert list(part(figure, "interval")["series"]) == ["first", "second"]
    assert len(part(figure, "model")) == 11


def test_prior(hierarchy):
    figure = hierarchy.result.plot("prior", var="truth")
    prior, posterior = (part(figure, "density", series=name) for name in ("prior", "posterior"))
    assert prior["y"].to_numpy() == approx(stats.norm.pdf(prior["x"], 0, 10), rel=0.12)
    assert np.trapezoid(posterior["y"], posterior["x"]) == approx(1, abs=0.005)


def test_forest(hierarchy, runs):
    figure = hierarchy.result.plot("forest")
    own, means, sizes = part(figure, "interval").set_index("label"), hierarchy.kept.mean(), hierarchy.kept.size()
    pull = (1 / 0.8**2) / (1 / 0.8**2 + sizes / 0.1**2)
    sd = np.sqrt(pull * 0.8**2 + (pull * hierarchy.sd) ** 2)
    assert_normal(own.loc[means.index], means + pull * (hierarchy.mean - means), sd.to_numpy())
    assert sorted(part(figure, "run")["x"]) == sorted(runs[runs["model"] != "M11"]["ECS"])
    shown = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert shown[1:] == list(means.sort_values(ascending=False).index)


def test_constraint(constraint):
    figure, table = constraint.result.plot(), constraint.table
    line, models = part(figure, "line"), part(figure, "model").set_index("label")
    design, grid = np.c_[table["ECS"], np.ones(25)], np.c_[line["x"], np.ones(len(line))]
    cov = np.linalg.inv(design.T @ design / 0.3**2 + np.eye(2) / 5**2)
    mean, variance = grid @ cov @ design.T @ table["cloud"] / 0.3**2, np.sum(grid @ cov * grid, axis=1)
    assert figure.kind == "constraint"
    assert_normal(line, mean, variance**0.5)
    assert_normal(part(figure, "scatter"), mean, (variance + 0.3**2) ** 0.5, ["q05", "q95"])
    assert np.array_equal(models.loc[table["model"], ["x", "y"]], table[["ECS", "cloud"]])
    assert part(figure, "observed")[["y", "sd"]].to_numpy().ravel() == approx([2.5, 0.2])
    assert part(figure, "answer")["q95"].item() == constraint.result.summary.loc["S", "q95"]
    assert has_line(figure.axes[0], line["x"], line["q50"])


def test_a_constraint_may_predict_the_target_from_the_observable(constraint):
    spec = interp.parse("""
        index m = model
        data ecs_m from ECS; data cloud_m; data measured = 2.5
        a ~ Normal(0, 5); c ~ Normal(0, 5); real ~ Normal(0, 10)
        ecs_m ~ Normal(a*cloud_m + c, 0.4); measured ~ Normal(real, 0.2)
        S = c + a*real; target S
    """)
    figure = spec.fit(constraint.table).plot()
    assert sorted(part(figure, "model")["x"]) == sorted(constraint.table["cloud"])
    assert part(figure, "observed", series="x")[["x", "sd"]].to_numpy().ravel() == approx([2.5, 0.2])
    assert list(part(figure, "answer")["series"]) == ["y"]


def test_predictive_sets_each_rank_against_its_order_statistic():
    spec = interp.parse("index i = [1..9]; data y_i = i^2/30; z ~ Normal(0, 1e-6); y_i ~ Normal(z, 1)")
    ranks = part(spec.fit().plot("predictive"), "rank")
    assert list(ranks["x"]) == approx([i**2 / 30 for i in range(1, 10)])
    for name, level in LEVELS.items():
        expected = stats.norm.ppf(stats.beta.ppf(level, np.arange(1, 10), np.arange(9, 0, -1)))
        assert ranks[name].to_numpy() == approx(expected, abs=0.1)


def test_fan(series):
    figure = series.plot()
    band, models = part(figure, "band", panel="dT_st[high]"), part(figure, "model", panel="dT_st[high]")
    assert figure.kind == "fan" and list(band["x"]) == list(range(2000, 2031))
    assert band["q50"].to_numpy() == approx(2.5 * 0.03 * np.arange(31))
    assert band["q83"].iloc[-1] == approx(np.interp(0.83, [1 / 8, 3 / 8, 5 / 8, 7 / 8], [1, 2, 3, 4]) * 0.9)
    assert sorted(set(models["label"])) == list("ABCD")
    assert has_line(figure.axes[0], band["x"], band["q50"])


@pytest.mark.parametrize("how", [{"var": "dT_st[high,2030]"}, {"select": {"year": 2030, "scenario": "high"}}])
def test_an_exact_ensemble_is_a_histogram_of_its_weights(series, how):
    figure = series.plot(**how)
    outline = part(figure, "density", panel="dT_st[high,2030]")
    areas = np.diff(outline["x"]) * outline["y"].to_numpy()[1:]
    assert list(areas[areas > 0]) == approx([0.25] * 4)
    assert list(part(figure, "model")["x"]) == approx([0.9, 1.8, 2.7, 3.6])


def test_sweep():
    spec = interp.parse("data y = 2; noise = 1; X ~ Normal(0, 1); y ~ Normal(X, noise); target X")
    figure = spec.sweep("noise = 2, 0.5").plot()
    rows, noise = part(figure, "interval"), np.array([2, 0.5])
    assert figure.kind == "sweep" and list(rows["x"]) == list(noise)
    assert_normal(rows, 2 / (1 + noise**2), noise / np.sqrt(1 + noise**2))
    assert has_line(figure.axes[0], rows["x"][::-1], rows["q50"][::-1])


def test_a_pooled_comparison_of_priors():
    found = interp.compare([interp.parse("X ~ Normal(0, 1)")], sweep="X ~ Normal(-5, 1), Normal(5, 1)", pool=True)
    assert list(part(found.plot(), "interval")["label"]) == ["Normal(-5, 1)", "Normal(5, 1)"]
    pooled = part(found.plot("posterior"), "density", series="pooled")
    assert pooled["y"].to_numpy() == approx(stats.norm.pdf(np.abs(pooled["x"]), 5) / 2, abs=0.02)


def test_sensitivity_and_influence(hierarchy, sensitivity):
    precisions, means = 1 / (0.8**2 + 0.1**2 / hierarchy.kept.size()), hierarchy.kept.mean()

    def centre(power=1, without=()):
        kept = precisions.drop(list(without))
        return (kept * means).sum() / (kept.sum() + power / 0.5**2)

    spread = stats.norm.ppf(0.83) / np.sqrt(precisions.sum() + 1 / 0.5**2)
    curve = part(sensitivity.plot(), "change", panel="shift", series="truth")
    assert curve["y"].to_numpy() == approx([(centre(power) - centre()) / spread for power in curve["x"]], abs=0.08)
    models = part(sensitivity.plot("influence"), "change")
    expected = [(centre(without=[name]) - centre()) / spread for name in models["label"]]
    assert len(models) == 11 and models["x"].to_numpy() == approx(expected, abs=0.08)


def test_a_density_stops_at_a_hard_bound():
    x, y = density(Marginal(np.random.default_rng(0).uniform(2, 4, 20_000)), 0, 6)
    assert x.min() >= 2 and x.max() <= 4 and y == approx(0.5, abs=0.05)


def test_heavy_tails_neither_flatten_the_curve_nor_vanish_unremarked():
    result = interp.parse("X ~ Cauchy(0, 1)").fit()
    low, high = (figure := result.plot()).axes[0].get_xlim()
    assert -13 < low < -6 and 6 < high < 13
    assert part(figure, "density")["y"].max() == approx(1 / np.pi, rel=0.15)
    share, remark = figure.texts[0].get_text().split("%")
    assert remark == " of the probability lies beyond the axis"
    assert int(share) == approx(100 * (stats.cauchy.cdf(low) + stats.cauchy.sf(high)), abs=1.5)
