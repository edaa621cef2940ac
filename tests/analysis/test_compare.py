import numpy as np
import pandas as pd
import pytest
from scipy import stats
from synthetic import CorrelatedByQuadrature, assert_follows, ensemble

import interp
from interp.infer import importance

CRE = "correlated_random_effects"
KNOWN_SPREADS = """index m = model; index j = member in m; data y_mj from ECS
X ~ Normal(0, 10); s = 1; X_m ~ Normal(X, s); y_mj ~ Normal(X_m, 0.2); target X"""


def gaussian_scores(table, s):
    """log p(a model's runs | the others') for KNOWN_SPREADS, from dense covariances."""

    def log_density(rows):
        same = np.equal.outer(*[rows["model"].to_numpy(str)] * 2)
        return stats.multivariate_normal(cov=100 + s**2 * same + 0.04 * np.eye(len(rows))).logpdf(rows["ECS"])

    return {name: log_density(table) - log_density(table[table["model"] != name]) for name in table["model"].unique()}


def test_scores_are_exact_where_nothing_is_sampled():
    table = ensemble()
    scores = interp.compare(interp.parse(KNOWN_SPREADS), table, sweep="s = 0.3, 1").scores
    narrow, wide = gaussian_scores(table, 0.3), gaussian_scores(table, 1)
    assert scores["s = 0.3"]["by_model"] == pytest.approx(narrow)
    assert scores["s = 1"]["by_model"] == pytest.approx(wide)
    gaps = [narrow[name] - wide[name] for name in wide]
    assert scores["s = 0.3"]["difference"] == pytest.approx(sum(gaps))
    assert scores["s = 0.3"]["difference_se"] == pytest.approx(np.std(gaps, ddof=1) * np.sqrt(12))
    assert scores["s = 1"]["difference"] == 0


@pytest.mark.parametrize(("falls_back", "distance"), [(False, 4), (True, 2)])
def test_scores_match_quadrature_even_for_an_outlier(falls_back, distance, monkeypatch):
    if falls_back:
        monkeypatch.setattr(importance, "LARGEST_DISAGREEMENT", 0)
    table = ensemble(models=8, spread=0.3)
    table.loc[table["model"] == "M0", "ECS"] += distance
    found = interp.compare([CRE, interp.parse(KNOWN_SPREADS)], table).scores[CRE]
    whole = CorrelatedByQuadrature(table).log_evidence
    exact = {x: whole - CorrelatedByQuadrature(table[table["model"] != x]).log_evidence for x in found["by_model"]}
    assert "M0" in found["refitted"] and len(exact) == 8
    assert found["monte_carlo_error"] < 0.25
    assert found["by_model"] == pytest.approx(exact, abs=4.5 * found["monte_carlo_error"])


def test_specs_that_explain_other_data_get_no_score():
    table = ensemble().assign(TCR=lambda x: x["ECS"] / 2)
    found = interp.compare(interp.parse(KNOWN_SPREADS), table, sweep="data y_mj from ECS, TCR")
    assert not found.scores
    assert "do not explain the same data" in str(found)


def test_a_spec_without_a_likelihood_is_compared_but_not_scored():
    specs = {"one": interp.load("single_model", set="X = X_m[m=M0]"), "all": interp.parse(KNOWN_SPREADS)}
    found = interp.compare(specs, ensemble())
    assert found.table().to_frame().loc[("X", "one"), "q50"] == pytest.approx(ensemble()["ECS"][0])
    assert "`one` has no score" in str(found)


def test_the_pool_is_the_equal_mixture():
    specs = {"a": interp.parse("X ~ Normal(0, 1); target X"), "b": interp.parse("X ~ Normal(3, 2); target X")}
    pooled = interp.compare(specs, pool=True).to_dict()["pooled"]["summary"]["X"]
    assert_follows(pooled, lambda x: (stats.norm.cdf(x) + stats.norm.cdf(x, 3, 2)) / 2)


def test_an_exact_fit_counts_as_much_as_a_sampled_one_in_the_pool():
    specs = {"a": interp.parse("X = 10; target X"), "b": interp.parse("X ~ Normal(0, 1); target X")}
    pooled = interp.compare(specs, pool=True).table(above=9, quantiles=[0.55, 0.9]).to_frame().iloc[-1]
    assert list(pooled[["P(>9)", "q55", "q90"]]) == pytest.approx([0.5, 10, 10])


def test_a_setting_that_cuts_the_target_off_from_the_data_is_pointed_out():
    found = interp.compare(["fixed_effects", "indistinguishable"], ensemble(), set="X ~ Normal(3, 1)", scores=False)
    assert found.warnings == ["indistinguishable: no evidence bears on the target `X`, so its posterior is its prior"]


def test_a_sweep_fits_every_combination():
    found = interp.parse("a = 0; X ~ Normal(0, 1); Z = X + a; target Z").sweep(
        ["a=1,2", "X ~ Normal(0, 1), Normal(5, 2)"]
    )
    assert list(found.results) == [f"a = {a}; X ~ Normal{law}" for a in (1, 2) for law in ((0, 1), (5, 2))]
    assert_follows(found.results["a = 2; X ~ Normal(5, 2)"].summary.loc["Z"], stats.norm(7, 2).cdf)


def test_a_setting_applies_to_the_specs_that_have_it():
    found = interp.compare(["fixed_effects", CRE], ensemble(), sweep="rho = 0, 0.5", scores=False)
    assert list(found.results) == ["fixed_effects", f"{CRE}; rho = 0", f"{CRE}; rho = 0.5"]
    assert "not applied there" in str(found)


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ("rho", "list of values"),
        ("rho = 0,, 1", "list of values"),
        ("rho = 0,5, 0,9", "same value twice"),
        ("rh0 = 0, 1", "did you mean `rho`"),
        ("rho = 0.5, 2", "not with rho = 2"),
        ("rho = 0.5", "nothing to compare"),
        (["rho = 0, 1", "rho = 0.2, 0.3"], "swept twice"),
        ([f"{name} = {', '.join(map(str, range(1, 30)))}" for name in ("s", "sigma")], "the limit is 500"),
    ],
)
def test_a_bad_sweep_is_refused(sweep, message):
    with pytest.raises(interp.InterpError, match=message):
        interp.compare(CRE, ensemble(), sweep=sweep)


def test_a_comparison_opens_as_it_was_saved(tmp_path):
    found = interp.compare(interp.parse(KNOWN_SPREADS), ensemble(), sweep="s = 0.3, 1", pool=True)
    found.save(tmp_path / "both.nc")
    assert interp.open_result(tmp_path / "both.nc").to_dict() == found.to_dict()


def test_fits_in_different_units_are_not_pooled():
    table = pd.DataFrame({"model": ["A", "B"], "p (Pa)": [1.0, 2], "q (hPa)": [1.0, 2], "r (Pa)": [2.0, 3]})
    p, q, r = (interp.parse(f"index m = model; data {x}_m; X ~ Ensemble({x}_m, over=m); target X") for x in "pqr")
    assert interp.compare([p, r], table, pool=True).table().rows[-1].units == "Pa"
    with pytest.raises(interp.InterpError, match="cannot be pooled"):
        interp.compare([p, q], table, pool=True).table()
