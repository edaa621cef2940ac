"""One fit's summary as another's data. All numbers are synthetic."""

import pandas as pd
import pytest
from data.binding import bound, computed, refusal, values

import interp

FIRST = """
    index m, n = model; index j = member in m; index t = year
    data y_mjt from tas
    level_m = mean(mean(y_mjt, t), j)
    w_m = level_m/sum(level_n, n)
    T_mt = mean(y_mjt, j); run_mj = mean(y_mjt, t); gap_mn = level_m - level_n
    X ~ Normal(3, 1)
    target w_m, T_mt, run_mj, gap_mn, X
"""
RUNS = [("A", "r1", 1), ("A", "r2", 3), ("B", "r1", 6)]
WEIGHTS = "index m = model; data w_m from weights.w; target w_m"


@pytest.fixture(scope="module")
def result():
    rows = [(model, member, 2001 + step, value + step) for model, member, value in RUNS for step in (-1, 1)]
    return interp.parse(FIRST).fit(pd.DataFrame(rows, columns=["model", "member", "year", "tas"]), progress=False)


@pytest.fixture(scope="module", params=["netCDF", "CSV", "DataFrame"])
def saved(request, result, tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "first"
    if request.param == "DataFrame":
        return result.summary
    result.save(path) if request.param == "netCDF" else path.write_text(result.table().to_csv())
    return path


@pytest.mark.parametrize("name", ["w", "w_m"])
def test_weights_apply_to_another_field_by_label(saved, name):
    spec = f"index k = model; data w_k from weights.{name}; data P_k from pr; P_all = sum(w_k*P_k, k); target P_all"
    rain = pd.DataFrame({"model": ["b", "a"], "pr": [100, 20]})
    assert computed(spec, {"weights": saved, "rain": rain}) == pytest.approx({"P_all": 80})


def test_quantities_of_every_shape(saved):
    def read(indices, name, stored):
        return values(f"{indices}; data {name} from {stored}; target {name}", saved)

    assert read("index m = model; index t = year", "y_tm", "T") == {"2000,A": 1, "2000,B": 5, "2002,A": 3, "2002,B": 7}
    assert read("index m = model; index j = member in m", "y_mj", "run_mj") == {"A,r1": 1, "A,r2": 3, "B,r1": 6}
    assert read("index m, n = model", "y_mn", "gap") == {"A,A": 0, "A,B": -4, "B,A": 4, "B,B": 0}


def test_the_mean_unless_another_statistic_is_chosen(saved, result):
    spec = "data x from X; target x"
    assert values(spec, saved)[""] == result.summary.loc["X", "mean"]
    assert "uncertainty is not carried over" in bound(spec, saved).notes[-1]
    both = bound(spec + "; data s from X[statistic=sd]", saved).arrays
    assert [both["x"], both["s"]] == list(result.summary.loc["X", ["mean", "sd"]])
    assert values(spec, saved, statistic="sd")[""] == result.summary.loc["X", "sd"]
    assert values(spec + "; source s with statistic == q95", saved)[""] == result.summary.loc["X", "q95"]


def test_a_printed_summary_is_still_a_table(result):
    spec = "index q = quantity; data x_q from mean; target x_q"
    assert values(spec, result.summary)["w_m[B]"] == pytest.approx(0.75)


def test_a_table_does_not_say_which_label_is_which(result):
    spec = "index a = year; index b = model; data y_ab from T; target y_ab"
    assert "does not say what they are" in refusal(spec, result.summary)
    assert values(spec, result)["2002,B"] == 7


def test_a_fit_that_cannot_be_trusted_is_refused(result, csv):
    tree = result.datatree.copy()
    tree.attrs = tree.attrs | {"trustworthy": "no: its chains disagree"}
    assert "cannot be trusted (its chains disagree)" in refusal(WEIGHTS, {"weights": tree})
    table = csv("quantity,mean,caution\nw_m[A],1,NOT TRUSTWORTHY\n")
    assert "cannot be trusted" in refusal(WEIGHTS, {"weights": table})


def test_one_fit_of_a_sweep_must_be_chosen(tmp_path):
    spec = interp.parse("index m = [A, B]; c = 1; data x_m = [1, 2]; w_m = c*x_m; target w_m")
    sweep = spec.sweep("c = 1, 2", progress=False)
    sweep.save(path := tmp_path / "sweep.nc")
    (table := tmp_path / "sweep.csv").write_text(sweep.table().to_csv())
    reading = "index m = [A, B]; data w_m; target w_m"
    assert "several groups: `fit_1` and `fit_2`" in refusal(reading, path)
    assert values(reading + '; source s with group "fit_2"', path) == {"A": 2, "B": 4}
    assert "told apart by `fit`" in refusal(reading, table)
    assert values(reading, table, fit="c = 2") == {"A": 2, "B": 4}


def test_draws_are_read_from_their_group(result):
    spec = 'source s with group "posterior"; index d = (chain, draw); data x_d from X; a = mean(x_d, d); target a'
    assert computed(spec, result.datatree)["a"] == pytest.approx(result.posterior["X"].mean().item())
