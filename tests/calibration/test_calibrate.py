"""A right engine passes on every kind of evidence, and a broken one fails. All data are synthetic."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from broken_engines import FAULTS
from scipy import stats
from shipped_layouts import LAYOUTS, bayesian_specs
from synthetic import ensemble

import interp
from interp.calibration.stand_ins import StandIns
from interp.infer.refit import Refit, Refitter
from interp.infer.simulator import Simulator

LINEAR = "index m = model; data y_m; X ~ Normal(0, 2); b_m ~ Normal(0, 1); y_m ~ Normal(X + b_m, 1); target X"
SPREAD = "index i = [1..4]; data y_i = 0; s ~ LogNormal(0, 1); y_i ~ Normal(0, s)"
GAPPY = xr.Dataset(
    {"y": (("year", "model"), [[1, 2, 3], [np.nan, 1, 0], [2, 2, np.nan], [0, 1, 2]])},
    {"model": list("ABC"), "year": [1, 2, 4, 5]},
)
SERIES = "index t, u = year; index m = model; data y_tm; X_m ~ Normal(0, 1); "


def test_a_hierarchy_on_ragged_runs_passes():
    found = interp.load("correlated_random_effects").calibrate(ensemble(6), simulations=40)
    assert found.ok and list(found.ranks) == ["X", "s", "rho", "b_shared", "b_m", "log likelihood"]
    assert found.account["data"][0] == "6 models (m), 13 runs (j)" and len(found.ranks["X"]) == 40


@pytest.mark.parametrize(
    ("text", "data"),
    [
        (SERIES + "y_tm ~ AR1(X_m, 1, 0.8, over=t)", GAPPY),
        (SERIES + "y_tm ~ MvNormal(X_m*t, cov=0.5^abs(t - u), over=t)", GAPPY),
        (SERIES + "y_tm ~ Normal(X_m, sd(y_um, u, where=present(y_um)))", GAPPY),
        ("index k = [a, b]; X_k ~ Normal(0, 1); z_k = 2*X_k; assess z_k ~ Normal(30, 0.5); target X_k", None),
        ("data a = 1; data b = 2; X ~ Normal(0, 1); a ~ Normal(X, 1); b ~ Normal(a*X, 1)", None),
    ],
    ids=["AR1", "MvNormal", "plug-in spread", "assess", "data as a predictor"],
)
def test_each_kind_of_evidence_passes(text, data):
    found = interp.parse(text).calibrate(data, simulations=300)
    assert found.ok and not found.warnings


def test_a_skewed_assessment_and_a_discrete_pick_pass():
    text = """index m = [1..3]; data x_m = [1, 2, 5]; w_m ~ Dirichlet(1, over=m); centre = sum(w_m*x_m, m)
    assess centre ~ Gamma(3, scale=0.2); X ~ Ensemble(x_m, over=m, weights=w_m); target X"""
    found = interp.parse(text).calibrate(simulations=40)
    assert found.ok and list(found.ranks) == ["X", "centre", "w_m", "log likelihood"]


def test_the_ranks_are_those_of_the_exact_posterior():
    spec, seed = interp.parse("data y = 0; X ~ Normal(0, 2); y ~ Normal(X, 1)"), 5
    found = spec.calibrate(simulations=20, draws=4000, seed=seed)
    simulator = Simulator(StandIns(spec._bind(None, None)).known, ["X"])
    for number, rank in enumerate(found.ranks["X"]):
        truth, drawn = simulator.draw(np.random.default_rng([seed, number]).spawn(3)[0])
        exact = stats.norm.cdf(truth["X"], 0.8 * drawn["y"], 0.8**0.5)
        assert abs(rank - exact) < 4.5 * np.sqrt(exact * (1 - exact) / 4000) + 1 / 4000


def test_simulated_data_have_the_gaps_of_the_given_data_and_other_values():
    stand_ins = StandIns(interp.parse(SERIES + "y_tm ~ AR1(X_m, 1, 0.8, over=t)")._bind(GAPPY, None))
    known = stand_ins.filled(*Simulator(stand_ins.known, []).draw(np.random.default_rng(0)))
    given, made = known["y_tm"], known["simulated y_tm"]
    assert (np.isnan(made) == np.isnan(given)).all() and np.isnan(made).sum() == 2 and not (made == given).any()


@pytest.mark.parametrize(
    ("fault", "text", "quantity", "words"),
    [
        ("draws_too_narrow", LINEAR, "log likelihood", "too closely"),
        ("draws_shifted", LINEAR, "X", "too"),
        ("data_counted_twice", SPREAD, "s", "too narrow"),
    ],
    ids=["narrow", "shifted", "twice"],
)
def test_a_broken_engine_fails(fault, text, quantity, words, monkeypatch):
    FAULTS[fault](monkeypatch)
    is_exact = text == LINEAR
    found = interp.parse(text).calibrate(sizes={"model": 8} if is_exact else None, simulations=500 if is_exact else 150)
    assert not found.ok and quantity in found.failing and (found.simulations["outcome"] == "fitted").all()
    assert words in next(row.description for row in found.table().rows if row.labels == (quantity,))


def test_only_the_log_likelihood_gives_away_an_engine_that_returns_the_prior(monkeypatch):
    FAULTS["data_ignored"](monkeypatch)
    assert interp.parse(SPREAD).calibrate(simulations=40).failing == ["log likelihood"]


def test_fits_in_doubt_are_counted_and_never_ranked(monkeypatch):
    monkeypatch.setattr(Refitter, "__call__", lambda *_: Refit({}, None, 1, "nuts", "the chains disagree"))
    found = interp.parse(SPREAD).calibrate(simulations=20)
    assert not found.ok and not found.failing and found.to_dict()["diagnostics"]["untrustworthy"] == 20
    assert "20 of 20 fits failed their diagnostics" in repr(found) and "the chains disagree" in found.report().html


def test_priors_that_cannot_make_data_are_named():
    with pytest.raises(interp.InterpError, match="the simulated `y` is not finite"):
        interp.parse("data y = 1; X ~ Normal(1000, 1); y ~ Normal(exp(X), 1)").calibrate(simulations=20)


def test_a_rare_event_is_ranked_and_fixed_entries_are_not_pooled():
    text = "index k, l = [a, b, c]; R_kl ~ LKJ(2); data y = 0; X ~ N(0, 1); y ~ N(X, 1); hot = X > 3.5; target hot"
    entries = interp.parse(text).calibrate(simulations=20).simulations["entries"].to_series().to_dict()
    assert entries == {"hot": 1, "X": 1, "R_kl": 6, "log likelihood": 1}


def test_the_command_plots_saves_and_repeats_itself(cli, tmp_path):
    (tmp_path / "a.interp").write_text(LINEAR)
    done = cli("calibrate", "a.interp", "--size", "model=5", "-n", 50, "-o", "r.svg", "-o", "r.nc", "--json")
    printed = json.loads(done.out)
    assert done.status == 0 and printed["diagnostics"]["ranked"] == 50 and "5 models" in done.err
    assert "log likelihood" in (tmp_path / "r.svg").read_text("utf-8")
    assert json.loads(cli("summary", "r.nc", "--json").out) == printed
    assert interp.load("a.interp").calibrate(sizes={"model": 5}, simulations=50).to_dict() == printed
    bars = pd.read_csv(io.StringIO(cli("plot", "r.nc", "--var", "X", "--csv").out)).query("element == 'rank'")
    assert (50 * bars["y"].to_numpy().reshape(10, 2).sum(1)).round().tolist() == printed["quantities"]["X"][
        "rank_histogram"
    ]
    assert cli("report", "r.nc", "-o", "r.html").status == 0


def test_a_failure_exits_3_and_leaves_the_band_of_its_figure(cli, tmp_path, monkeypatch):
    FAULTS["draws_shifted"](monkeypatch)
    (tmp_path / "a.interp").write_text(LINEAR)
    done = cli("calibrate", "a.interp", "-n", 500, "-o", "r.nc")
    assert done.status == 3 and "NOT TRUSTWORTHY" in done.out and "--method nuts" in done.err
    found = interp.open_result("r.nc")
    for name, own in found.plot("cumulative").numbers.groupby("panel"):
        line, band = (own[own["element"] == x] for x in ("rank", "chance"))
        leaves = (line["y"].values < band["low"].values) | (line["y"].values > band["high"].values)
        assert leaves.any() == (name in found.failing)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["equal_weights"], "no posterior to calibrate"),
        (["process_bias"], "need the data `L_mp`"),
        (["random_effects", "-n", 5], "from 20 to 10,000"),
        (["random_effects", "--size", "model=1000", "--draws", 10**6], "the limit is 500,000,000"),
        (["random_effects", "--draws", 100], "from 1000 to"),
        (["random_effects", "-o", "missing/r.pdf"], "no folder"),
        (["random_effects", "--size", "planet=3"], "no dimension `planet`"),
    ],
)
def test_mistakes(arguments, words, cli):
    done = cli("calibrate", *arguments)
    assert done.status == 2 and words in done.err


def test_the_benchmark_covers_every_shipped_bayesian_spec():
    assert sorted(LAYOUTS) == sorted(bayesian_specs())


def test_a_prior_only_fit_without_data_obeys_keep():
    text = "index m = model; index k = [1..3]; keep k where k < 3; data y_m; a_k ~ N(0, 1); y_m ~ N(sum(a_k, k), 1)"
    assert list(interp.parse(text + "; target a_k").fit(prior_only=True).summary.index) == ["a_k[1]", "a_k[2]"]
