import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import CorrelatedByQuadrature, assert_follows, ensemble

import interp

TABLE = ensemble(models=8, spread=1.5)


@pytest.fixture(scope="module")
def found():
    return interp.load("correlated_random_effects").sensitivity(TABLE, draws=20000).to_dict()


@pytest.mark.parametrize(("prior", "option"), [("s", "s_power"), ("rho", "rho_power")])
def test_power_scaling_matches_quadrature(found, prior, option):
    assert [each["power"] for each in found["priors"][prior]] == [0.8, 1.25]
    for each in found["priors"][prior]:
        assert_follows(each["summary"]["X"], CorrelatedByQuadrature(TABLE, **{option: each["power"]}).cdf)


def test_leaving_out_each_model_matches_quadrature(found):
    assert len(found["models"]) == 8
    for model, without in found["models"].items():
        assert_follows(without["summary"]["X"], CorrelatedByQuadrature(TABLE[TABLE["model"] != model]).cdf)


def test_what_the_data_do_not_inform_is_a_fact_and_no_warning():
    found = interp.load("correlated_random_effects").sensitivity(ensemble())
    assert found.uninformed == ["rho"]
    assert "do not inform rho" in str(found)
    assert not found.result.warnings


def test_a_prior_that_carries_the_answer_is_named():
    found = interp.parse("data y = 3; X ~ Normal(0, 1); y ~ Normal(X, 1); target X").sensitivity()
    for each in found.to_dict()["priors"]["X"]:
        precision = 1 + each["power"]
        assert_follows(each["summary"]["X"], stats.norm(3 / precision, precision**-0.5).cdf)
    assert "X rests on `X ~ Normal(0, 1)`" in str(found)


def test_what_is_computed_from_all_models_is_computed_again_without_each():
    spec = interp.parse("index m = model; data x_m; X ~ Normal(mean(x_m, m), 0.1); target X")
    x = np.array([1.0, 2, 3, 10])
    found = spec.sensitivity(pd.DataFrame({"model": list("ABCD"), "x": x})).to_dict()["models"]
    assert next(iter(found)) == "D"
    for place, model in enumerate("ABCD"):
        assert_follows(found[model]["summary"]["X"], stats.norm(np.delete(x, place).mean(), 0.1).cdf)


def test_the_models_are_counted_again_without_each():
    spec = interp.parse("index m = model; data x_m; X ~ Normal(0, 1); x_m ~ N(X, var=count(m)); target X")
    found = spec.sensitivity(pd.DataFrame({"model": list("ABC"), "x": [1.0, 2, 6]})).to_dict()["models"]
    assert_follows(found["A"]["summary"]["X"], stats.norm(2, 0.5**0.5).cdf)


def test_a_large_ensemble_reweights_fewer_draws_and_says_so():
    y = np.random.default_rng(0).normal(3, 1, 200)
    spec = interp.parse("index m = model; data y_m; X ~ Normal(0, 1000); y_m ~ Normal(X, 1); target X")
    without = spec.sensitivity(pd.DataFrame({"model": range(200), "y": y})).to_dict()["models"]["0"]["summary"]["X"]
    assert without["ess"] == pytest.approx(2000)
    assert_follows(without, stats.norm(y[1:].mean(), 199**-0.5).cdf)


def test_a_large_ensemble_with_a_sampled_spread_matches_the_closed_form():
    y = np.append(8, np.random.default_rng(0).normal(3, 1, 109))
    spec = "index m = model; data y_m; X ~ Normal(0, 1000); s ~ Uniform(0.5, 3); y_m ~ Normal(X, s); target X"
    found = interp.parse(spec).sensitivity(pd.DataFrame({"model": range(110), "y": y})).to_dict()["models"]
    for model in (0, 1):
        rest = np.delete(y, model)
        # Flat priors on the mean and the sd give a t with two degrees of freedom fewer than there are values.
        exact = stats.t(len(rest) - 2, rest.mean(), rest.std() / np.sqrt(len(rest) - 2))
        assert_follows(found[str(model)]["summary"]["X"], exact.cdf)


def test_a_weighted_ensemble_is_left_out_exactly():
    spec = interp.parse("index m = model; data x_m; X ~ Ensemble(x_m, over=m, weights=x_m); target X")
    found = spec.sensitivity(pd.DataFrame({"model": list("ABC"), "x": [1.0, 2, 5]})).to_dict()["models"]
    assert {name: each["summary"]["X"]["mean"] for name, each in found.items()} == pytest.approx(
        {"A": 29 / 7, "B": 26 / 6, "C": 5 / 3}
    )


def test_a_model_that_the_spec_names_cannot_be_left_out():
    found = interp.load("single_model", set="X = X_m[m=M0]").sensitivity(ensemble(3))
    assert "no sound answer without M0" in str(found)


OUTLIER = pd.DataFrame({"model": list("ABCDE"), "y": [3, 3.5, 2.7, 4, 6]})


def test_a_model_that_is_left_out_leaves_a_mean_of_latents():
    spec = "index m = model; data y_m; X_m ~ Normal(0, 1000); y_m ~ Normal(X_m, 0.1); Z = mean(X_m, m); target Z"
    found = interp.parse(spec).sensitivity(OUTLIER).to_dict()["models"]
    assert_follows(found["E"]["summary"]["Z"], stats.norm(3.3, 0.05).cdf)


def test_a_target_that_reads_the_data_lacks_the_model_that_is_left_out():
    spec = "index m = model; data y_m; X ~ Normal(0, 1000); y_m ~ Normal(X, 1); d_m = y_m - X; target d_m"
    without = interp.parse(spec).sensitivity(OUTLIER).to_dict()["models"]["E"]["summary"]
    assert without["d_m[E]"]["q50"] is None
    assert_follows(without["d_m[A]"], stats.norm(-0.3, 0.5).cdf)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_yes_or_no_target_stays_one(tmp_path):
    spec = "index m = model; data y_m; X ~ Normal(0, 1000); y_m ~ Normal(X, 1); hot = X > 4.5; target hot"
    found = interp.parse(spec).sensitivity(OUTLIER)
    found.save(tmp_path / "found.nc")
    for each in (found, interp.open_result(tmp_path / "found.nc")):
        assert set(each.table().to_frame().filter(regex=r"^q\d").values.ravel()) == {0, 1}
    share = found.to_dict()["models"]["C"]["summary"]["hot"]["mean"]
    assert share == pytest.approx(stats.norm(4.125, 0.5).sf(4.5), abs=4.5 * np.sqrt(0.23 * 0.77 / 4000))


def test_a_model_that_only_widens_the_answer_can_matter_most():
    spec = interp.parse("index m = model; data x_m; X ~ Ensemble(x_m, over=m); target X")
    found = spec.sensitivity(pd.DataFrame({"model": list("ABCDEFG"), "x": [1, 2.9, 3, 3.1, 3.2, 3.3, 30]}))
    assert "G matters most" in str(found)


def test_a_flat_prior_is_not_cleared_and_its_bound_is_noticed():
    found = interp.parse("data y = 3; X ~ Uniform(3.5, 6); y ~ Normal(X, 0.3); target X").sensitivity()
    assert "no power changes a flat prior" in str(found) and "no clear effect" not in str(found)
    assert "press `X` against the lower bound" in found.result.warnings[0]
    assert not interp.parse("data y = 4; X ~ Uniform(1, 600); y ~ Normal(X, 0.3)").fit().warnings


def test_a_target_without_spread_is_followed_in_its_own_units():
    found = interp.parse("index m = model; data y_m; X = mean(y_m, m); target X").sensitivity(OUTLIER)
    assert "E matters most: without it, the mean of X goes from 3.84 to 3.30" in str(found)
