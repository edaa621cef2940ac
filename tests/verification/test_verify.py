"""`verify` against loops written out in NumPy, and closed forms. All data are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import interp
from interp.infer import refit

WEIGHTING = """
    index m, n = model; index h = year[1..10]; index f = year[11..15]; index t = year
    data T_mt from T; data obs_h
    past_m = mean(T_mh, h); dT_m = mean(T_mf, f)
    radius = 0.5
    w_m = exp(-((past_m - mean(obs_h, h))/radius)^2)/sd(dT_n, n)
    dT ~ Ensemble(dT_m, over=m, weights=w_m)
    analog obs_h = T_mh; analog dT = dT_m
    target dT
"""
REGRESSION = """
    index m = model; index h = year[1..10]; index f = year[11..15]; index t = year
    data T_mt from T; data obs_h
    past_m = mean(T_mh, h); data dT_m = mean(T_mf, f)
    a ~ Normal(0, 100); b ~ Normal(0, 100); s ~ LogNormal(0, 10)
    dT_m ~ Normal(a + b*past_m, s); dT ~ Normal(a + b*mean(obs_h, h), s)
    analog obs_h = T_mh; analog dT = dT_m
    target dT
"""


def ensemble(size=12, seed=0, prefix="M"):
    rng = np.random.default_rng(seed)
    values = rng.normal(1, 0.4, (size, 1)) * np.arange(1, 16) / 5 + rng.normal(0, 0.3, (size, 15))
    return xr.Dataset(
        {"T": (("model", "year"), values)}, {"model": [f"{prefix}{i}" for i in range(size)], "year": range(1, 16)}
    )


def past_and_future(data):
    return data["T"].sel(year=slice(1, 10)).mean("year").values, data["T"].sel(year=slice(11, 15)).mean("year").values


def by_hand(forecasts, truths, shares=None):
    """From each case's values and weights."""
    rows = []
    for (x, w), y in zip(forecasts, truths, strict=True):
        w, order = w / w.sum(), np.argsort(x)
        low, high = np.interp([0.05, 0.95], np.cumsum(w[order]) - w[order] / 2, x[order])
        score = w @ np.abs(x - y) - w @ np.abs(np.subtract.outer(x, x)) @ w / 2
        rows.append([(w @ x - y) ** 2, w @ (x - w @ x) ** 2, score, low <= y <= high])
    error, variance, score, inside = np.average(rows, axis=0, weights=shares)
    return {"rmse": error**0.5, "spread_error": (variance / error) ** 0.5, "crps": score, "coverage90": inside}


def weighted(past, future, observed, kept=slice(None), radius=0.5):
    return future[kept], np.exp(-(((past[kept] - observed) / radius) ** 2))


def scores(text, data, name="spec", **options):
    return interp.verify({"spec": interp.parse(text)}, data, **options).to_dict()["scores"][name]


def assert_scores(found, expected):
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-9)


def test_leaving_out_each_model():
    past, future = past_and_future(data := ensemble())
    others = [np.arange(12) != i for i in range(12)]
    own = [weighted(past, future, x, kept) for x, kept in zip(past, others, strict=True)]
    equal = by_hand([(future[kept], np.ones(11)) for kept in others], future)
    found = scores(WEIGHTING, data)
    assert_scores(found, by_hand(own, future) | {"n": 12, "crpss": 1 - by_hand(own, future)["crps"] / equal["crps"]})
    assert found["correlation"] == pytest.approx(np.corrcoef([np.average(x, weights=w) for x, w in own], future)[0, 1])
    assert_scores(scores(WEIGHTING, data, "baseline"), equal)
    assert_scores(scores(WEIGHTING, data, "spec (prior)", baseline="prior"), equal)


@pytest.mark.parametrize("layout", ["padded", "flat", "table"])
def test_each_pseudo_run_is_a_truth_and_each_model_counts_equally(layout):
    data, runs = ensemble(), ensemble(7, seed=1)
    flat = runs.rename(model="run").assign_coords(
        model=("run", ["M0"] * 4 + ["M1", "M1", "Z"]), member=("run", list("abcdaba"))
    )
    table = flat.to_dataframe().reset_index().drop(columns="run")
    pseudo = {"flat": flat, "table": table, "padded": table.set_index(["model", "member", "year"]).to_xarray()}[layout]
    observed, truths = past_and_future(runs)
    expected = by_hand([weighted(*past_and_future(data), x) for x in observed], truths, [0.25] * 4 + [0.5, 0.5, 1])
    assert_scores(scores(WEIGHTING, data, pseudo=pseudo), expected | {"n": 7, "models": 3})


@pytest.mark.parametrize("text", [WEIGHTING, REGRESSION], ids=["weighting", "regression"])
@pytest.mark.parametrize("is_pseudo", [False, True])
def test_a_truths_future_cannot_reach_its_forecast(text, is_pseudo):
    def case(future_shift):
        truths = ensemble(6)
        truths["T"].loc["M3", 11:] += future_shift
        found = interp.verify(
            interp.parse(text), ensemble(8, 1) if is_pseudo else truths, pseudo=truths if is_pseudo else None
        )
        return found.cases.sel(truth="M3").squeeze("by")

    before, after = case(0), case(1000)
    assert float(after["value"].squeeze() - before["value"].squeeze()) == pytest.approx(1000)
    if is_pseudo or text is WEIGHTING:
        xr.testing.assert_equal(before["quantile"], after["quantile"])
    # The sampler starts from the fit of another truth, so its random numbers differ.
    assert (abs(before["quantile"] - after["quantile"]).sel(level=[0.17, 0.5, 0.83]) < 0.25 * before["sd"]).all()


def test_a_bayesian_forecast_is_the_student_t_and_is_compiled_once(monkeypatch):
    made = []
    monkeypatch.setattr(refit, "Compiled", lambda *given, real=refit.Compiled: made.append(1) or real(*given))
    past, future = past_and_future(data := ensemble(20))
    cases = interp.verify(interp.parse(REGRESSION), data).cases.isel(by=0, entry=0).sel(spec="spec")
    levels = []
    for i in range(20):
        design, y = np.delete(np.stack([np.ones(20), past], 1), i, 0), np.delete(future, i)
        fitted, (squares,), *_ = np.linalg.lstsq(design, y)
        at = np.array([1, past[i]])
        exact = stats.t(17, at @ fitted, np.sqrt(squares / 17 * (1 + at @ np.linalg.solve(design.T @ design, at))))
        levels.append(exact.cdf(cases["quantile"].sel(truth=f"M{i}", level=[0.05, 0.5, 0.95])))
    np.testing.assert_allclose(np.mean(levels, axis=0), [0.05, 0.5, 0.95], atol=0.008)
    assert np.abs(np.array(levels) - [0.05, 0.5, 0.95]).max() < 0.06
    assert made == [1]


def test_all_runs_of_the_truth_leave_an_ensemble_of_unequal_sizes(monkeypatch):
    made = []
    monkeypatch.setattr(refit, "Compiled", lambda *given, real=refit.Compiled: made.append(1) or real(*given))
    table = pd.DataFrame({"model": list("AAABBCD"), "y": [1, 1.2, 1.1, 2, 2.2, 4, 3]})
    text = """index m = model; index j = member in m; data y_mj
        X ~ Normal(0, 1000); X_m ~ N(X, 1); y_mj ~ N(X_m, 0.5^2); analog X = y_mj; target X"""
    cases = interp.verify(interp.parse(text), table).cases.isel(by=0, entry=0).sel(spec="spec")
    models = table.groupby("model")["y"].agg(["mean", "size"])
    precision = 1 / (1 + 0.25 / models["size"])
    expected = [np.average(models["mean"].drop(x), weights=precision.drop(x)) for x in table["model"]]
    np.testing.assert_allclose(cases["mean"], expected, atol=0.06)
    assert made == [1]


def test_keep_culls_the_ensemble_but_not_the_truths():
    past, future = past_and_future(data := ensemble())
    kept = [(np.arange(12) != i) & (future < np.delete(future, i).mean()) for i in range(12)]
    found = scores(WEIGHTING + "keep m where dT_m < mean(dT_n, n)", data)
    assert_scores(
        found, by_hand([weighted(past, future, *x) for x in zip(past, kept, strict=True)], future) | {"n": 12}
    )


def test_relatives_by_group_and_by_condition():
    past, future = past_and_future(data := ensemble())
    family = np.arange(12) // 3
    table = pd.DataFrame({"model": data.model.values, "family": [f"F{x}" for x in family]})
    expected = by_hand([weighted(past, future, past[i], family != family[i]) for i in range(12)], future)
    assert_scores(scores(WEIGHTING, [data, table], relatives="family"), expected)
    with pytest.raises(interp.InterpError, match="no family for M0"):
        scores(WEIGHTING, [data, table[1:]], relatives="family")

    real = xr.Dataset({"obs": ("year", np.ones(10))}, {"year": range(1, 11)})
    kept = [(np.abs(past - x) >= abs(x - 1) / 2) for x in past]
    expected = by_hand([weighted(past, future, *x) for x in zip(past, kept, strict=True)], future)
    condition = "abs(past_m - past_n) < abs(past_m - mean(obs_h, h))/2"
    assert_scores(scores(WEIGHTING, [data, real], relatives=condition), expected)


def test_subsets_pooling_and_another_spec_as_baseline():
    past, future = past_and_future(data := ensemble())
    observed, truths = past_and_future(pseudo := ensemble(9, 2, "P"))
    table = pd.DataFrame({"model": pseudo.model.values[1:], "ECS": np.arange(1, 9)})
    wide = interp.parse(WEIGHTING, set="radius = 2")
    found = interp.verify(
        {"narrow": interp.parse(WEIGHTING), "wide": wide},
        [data, table],
        pseudo=pseudo,
        baseline=wide,
        subset="data ECS_m; ECS_m > 3",
    ).to_dict()
    assert found["scores"]["wide"]["crpss"] == 0
    assert found["subsets"]["not (ECS_m > 3)"]["narrow"]["n"] == 3
    assert_scores(
        found["subsets"]["ECS_m > 3"]["narrow"], by_hand([weighted(past, future, x) for x in observed[4:]], truths[4:])
    )
    parts = [[weighted(past, future, x, radius=radius)[1] for radius in (0.5, 2)] for x in observed]
    assert_scores(found["scores"]["pooled"], by_hand([(future, a / a.sum() + b / b.sum()) for a, b in parts], truths))


def test_rejected_cases_are_reported_and_scored_with_the_baseline():
    past, future = past_and_future(data := ensemble())
    found = interp.verify(interp.parse(WEIGHTING + 'require mean(obs_h, h) > 1 "too cool"'), data)
    own = [weighted(past, future, x, np.arange(12) != i, 0.5 if x > 1 else np.inf) for i, x in enumerate(past)]
    figures = found.to_dict()["scores"]["spec"]
    assert_scores(figures, by_hand(own, future))
    assert figures["rejected"] == [f"M{i}" for i in np.flatnonzero(past <= 1)] != []
    assert "too cool" in found.warnings[0] and found.ok


def test_the_interval_is_a_bootstrap_of_the_models():
    found = interp.verify(interp.parse(WEIGHTING), ensemble(40))
    own, equal = found.cases["crps"].squeeze().values
    expected = stats.bootstrap(
        (own, equal), lambda a, b: 1 - a.mean() / b.mean(), paired=True, method="percentile", rng=0
    )
    ends = found.to_dict()["scores"]["spec"]["intervals"]["crpss"]
    assert ends == pytest.approx(expected.confidence_interval, abs=0.35 * expected.standard_error)


def test_a_sweep_chooses_by_scanning():
    past, future = past_and_future(data := ensemble(30))
    radii, covered, skill = np.arange(1, 11) / 20, [], []
    for radius in radii:
        own = [weighted(past, future, x, np.arange(30) != i, radius) for i, x in enumerate(past)]
        ends = [
            np.interp([0.1, 0.9], ((np.cumsum(w[o]) - w[o] / 2) / w.sum()), x[o])
            for x, w in own
            for o in [np.argsort(x)]
        ]
        covered.append(np.mean([low <= y <= high for (low, high), y in zip(ends, future, strict=True)]))
        skill.append(by_hand(own, future)["crps"])
    (found,) = interp.verify(interp.parse(WEIGHTING), data, sweep="radius = 0.05..0.5 by 0.05").to_dict()["calibration"]
    assert float(found["coverage"][0]["labels"]["radius"]) == radii[np.array(covered) >= 0.8][0] > radii[0]
    assert float(found["crps"][0]["labels"]["radius"]) == radii[np.argmin(skill)]


def test_by_is_the_same_as_selecting_and_the_file_holds_it_all(cli, tmp_path):
    regions = xr.concat([ensemble(seed=seed) for seed in range(2)], pd.Index(["N", "S"], name="region"))
    regions["T"].loc["S", "M2", 3] = np.nan
    regions.to_netcdf("data.nc")
    (tmp_path / "w.interp").write_text(WEIGHTING + "keep m where all(present(T_mt), t)")
    found = json.loads(cli("verify", "w.interp", "--data", "data.nc", "--by", "region", "--json", "-o", "skill.nc").out)
    for part, size in zip(found["by"], (12, 11), strict=True):
        alone = interp.verify("w.interp", "data.nc", select=part["labels"]).to_dict()["scores"]["w"]
        assert_scores(part["scores"]["w"], {key: alone[key] for key in ("crps", "crpss", "coverage80")} | {"n": size})
    overall = found["overall"]["scores"]["w"]
    assert overall["crpss"] == pytest.approx(np.mean([part["scores"]["w"]["crpss"] for part in found["by"]]))
    assert overall["crps_rank"] == 1
    assert json.loads(cli("summary", "skill.nc", "--json").out) == found
    assert "crps_low" in cli("summary", "skill.nc", "--format", "csv").out
    assert cli("verify", "w.interp", "--data", "data.nc", "--pseudo", "skill.nc", "-o", "skill.nc").status == 2


def test_a_masked_map_is_scored_cell_by_cell():
    rng = np.random.default_rng(0)
    now, later = rng.normal(size=(2, 8, 5))
    now[2, 0] = np.nan
    data = xr.Dataset(
        {"now": (("model", "cell"), now), "later": (("model", "cell"), later)},
        {"model": list("ABCDEFGH"), "cell": range(5)},
    )
    text = """index m = model; index c = cell; data now_mc; data later_mc; data obs_c
        keep c where all(present(now_mc), m) and present(obs_c)
        X_c ~ Ensemble(later_mc, over=m, weights=1/sum((now_mc - obs_c)^2, c))
        analog obs_c = now_mc; analog X_c = later_mc; target X_c"""
    weights = [1 / np.sum((np.delete(now, i, 0) - now[i])[:, 1:] ** 2, axis=1) for i in range(8)]
    own = [(np.delete(later[:, c], i), weights[i]) for i in range(8) for c in range(1, 5)]
    assert_scores(scores(text, data), by_hand(own, later[:, 1:].ravel()) | {"n": 8})


def test_pseudo_observations_are_put_in_the_ensembles_units():
    data, pseudo = ensemble() + 10, ensemble(5, 1) + 10
    kelvins = pseudo + 273.15
    data["T"].attrs["units"], kelvins["T"].attrs["units"] = "degC", "K"
    assert scores(WEIGHTING, data, pseudo=kelvins)["crps"] == pytest.approx(
        scores(WEIGHTING, data, pseudo=pseudo)["crps"]
    )


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WEIGHTING.replace("analog dT = dT_m", ""), {}, "nothing to score"),
        (WEIGHTING.replace("analog obs_h = T_mh;", ""), {}, "`obs_h` is evidence about the real world"),
        (REGRESSION + "data y = 1; y ~ N(dT, 1)", {}, "`y` is evidence about the real world"),
        (REGRESSION + "assess dT ~ N(3, 1)", {}, "`assess dT` is evidence"),
        (REGRESSION, {"baseline": "prior"}, "no prior to be scored against"),
        (WEIGHTING, {"set": "radius = 0"}, "does not give a number"),
        (WEIGHTING, {"by": "year"}, "already runs over it"),
        (WEIGHTING, {"subset": "radius > 1"}, "one index over the models"),
        (WEIGHTING, {"pseudo": ensemble().sel(year=slice(1, 12))}, "do not cover this range"),
        (WEIGHTING, {"baseline": interp.parse(WEIGHTING, set="index f = year[12..15]")}, "forecast different things"),
    ],
    ids=lambda x: x[:30] if isinstance(x, str) and "\n" not in x else "",
)
def test_mistakes(text, options, message):
    with pytest.raises(interp.InterpError, match=message):
        scores(text, ensemble(), **options)


OPEN_ENDED = """index m = model; index t = year; data T_mt from T; data obs_t
    X ~ Ensemble(T_mt[t=15], over=m, weights=exp(-mean((T_mt - obs_t)^2, t, where=present(obs_t))))
    analog obs_t = T_mt; analog X = T_mt[t=15]; target X
"""


def test_an_index_over_all_years_takes_the_observed_period_from_the_real_observations():
    real = xr.Dataset({"obs": ("year", np.ones(10))}, {"year": range(1, 11)})
    series = ensemble()["T"].values
    own = [
        (np.delete(series[:, -1], i), np.exp(-np.mean((np.delete(series, i, 0) - series[i])[:, :10] ** 2, 1)))
        for i in range(12)
    ]
    assert_scores(scores(OPEN_ENDED, [ensemble(), real]), by_hand(own, series[:, -1]))
    with pytest.raises(interp.InterpError, match="would supply its future"):
        scores(OPEN_ENDED, ensemble())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("analog obs_h = T_mh - mean(T_mt, t)", "depends on later values"),
        ("keep h where corr(T_mh, dT_m, m) > 0", "differ from truth to truth"),
        ('w_m = if(m == "M0", log(-1*radius), 1)', "does not give a number"),
    ],
)
def test_unfair_or_broken_specs_are_refused(change, message):
    with pytest.raises(interp.InterpError, match=message):
        interp.verify(interp.parse(WEIGHTING, set=change), ensemble())


def test_sibling_runs_on_a_flat_axis_leave_together():
    runs = ensemble().rename(model="run").assign_coords(model=("run", list("AAAABBCCCDEF")))
    past, future = past_and_future(runs)
    own = [
        weighted(past, future, x, runs.model.values != name) for x, name in zip(past, runs.model.values, strict=True)
    ]
    shares = 1 / runs.model.to_series().map(runs.model.to_series().value_counts())
    assert_scores(scores(WEIGHTING.replace("= model", "= run"), runs), by_hand(own, future, shares) | {"models": 6})


def test_pseudo_runs_find_their_groups_and_subsets_by_model():
    pseudo = (
        ensemble(6, 1).rename(model="run").assign_coords(model=("run", list("VVWWXX")), member=("run", list("ababab")))
    )
    table = pd.DataFrame({"model": [*ensemble().model.values, *"VWX"], "family": list("aaaabbbbccccabz")})
    found = interp.verify(
        interp.parse(WEIGHTING), [ensemble(), table], pseudo=pseudo, relatives="family", subset="family"
    )
    assert found.cases["left_out"].values.ravel().tolist() == [4, 4, 4, 4, 0, 0]
    assert found.cases["subset"].values.ravel().tolist() == list("aabbzz")


def test_a_label_without_data_is_passed_over():
    regions = xr.concat([ensemble(), ensemble() * np.nan], pd.Index(["land", "sea"], name="region"))
    found = interp.verify(interp.parse(WEIGHTING), regions, by="region")
    assert list(found.cases["by"].values) == ["land"] and any("[sea]" in line for line in found.account["data"])


@pytest.mark.parametrize("longest", [7, 201], ids=["more entries", "and fewer levels"])
def test_labels_of_by_whose_targets_have_other_entries_are_scored_as_if_alone(longest):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        [(x, f"M{m}", t, rng.normal()) for x, n in (("N", 5), ("S", longest)) for m in range(6) for t in range(n)],
        columns=["region", "model", "year", "T"],
    )
    spec = interp.parse("""index m = model; index t = year; data T_mt from T
        X_t ~ Ensemble(T_mt, over=m); analog X_t = T_mt; target X_t""")
    found = interp.verify(spec, table, by="region")
    for part in found.to_dict()["by"]:
        own, alone = (
            part["scores"]["spec"],
            interp.verify(spec, table, select=part["labels"]).to_dict()["scores"]["spec"],
        )
        assert_scores(own, {key: alone[key] for key in ("rmse", "crps", "coverage90", "correlation")})
        assert own["rank_histogram"] == pytest.approx(alone["rank_histogram"])
    shown = found.plot("case", select={"entry": 1}).numbers
    assert set(shown.query("element == 'density'").dropna(subset="y")["panel"].str[0]) == {"N", "S"}


def test_a_forecast_that_may_never_be_reached_has_no_finite_score():
    def warming(*rates):
        values = np.outer(rates, np.arange(1, 21))
        return xr.Dataset({"T": (("model", "year"), values)}, {"model": list(map(str, rates)), "year": range(1, 21)})

    spec = interp.parse("""index m = model; index t = year; data T_mt from T; least = 0
        X ~ Ensemble(first(T_mt > 2, t), over=m, weights=T_mt[t=1] > least); analog X = first(T_mt > 2, t); target X""")
    found = interp.verify(spec, warming(0.05, 0.2, 0.3, 0.4), pseudo=warming(0.15, 0.25, 0.6), sweep="least = 0, 0.1")
    never, always = (found.scores.loc[f"least = {x}"] for x in (0, 0.1))
    assert never["crps"] == never["rmse"] == np.inf and np.isnan(never["spread_error"])
    assert always["crps"] == pytest.approx(by_hand([(np.array([11.0, 7, 6]), np.ones(3))] * 3, [14, 9, 4])["crps"])
    assert [each["name"] for each in found.to_dict()["calibration"][0]["crps"]] == ["least = 0.1"]
    assert "data:image/" in found.report().html


@pytest.mark.parametrize("as_sweep", [False, True])
def test_units_are_reconciled_for_each_spec_on_its_own(as_sweep):
    """One formula has `b` converted to the units of `a`. The other converts it by hand, and must get it as it is."""
    a, b, truth = np.random.default_rng(0).uniform(1, 2, (3, 8))
    arrays = {"a": (a, "hPa"), "b": (100 * b, "Pa"), "truth": (truth, "hPa")}
    data = xr.Dataset({k: ("model", x, {"units": u}) for k, (x, u) in arrays.items()}, {"model": list("ABCDEFGH")})
    spec = interp.parse("""index m = model; data a_m; data b_m; data truth_m
        v_m = a_m - b_m; X ~ Ensemble(v_m, over=m); analog X = truth_m; target X""")
    if as_sweep:
        found = interp.verify(spec, data, sweep="v_m = a_m - b_m, a_m - b_m/100")
    else:
        found = interp.verify({"converted": spec, "by hand": spec.set("v_m = a_m - b_m/100")}, data)
    expected = by_hand([(np.delete(a - b, i), np.ones(7)) for i in range(8)], truth)["crps"]
    assert found.scores["crps"].iloc[:2].tolist() == pytest.approx([expected] * 2)
