"""Each hard posterior is right, or exits 3 saying what to try. benchmarks/hard_posteriors.py runs all the cases."""

from pathlib import Path

import jax
import numpy as np
import pytest
import xarray as xr
from infer.hard_answers import around
from infer.hard_cases import CASES, EASY_FIRST
from synthetic import STANDARD_ERRORS

import interp
from interp.infer.compiled import Compiled
from interp.infer.engine import planned
from interp.infer.missed import missed_doubt

RIGHT = [
    "eight schools",
    "eight schools, Student-t effects",
    "Neal's funnel, weak data",
    "two modes, both far out in the prior",
    "two modes, Cauchy prior and datum 100000 apart",
    "two modes, normal prior and sharp Cauchy datum",
    "two modes, far apart in two unknowns",
    "two modes, the signs of a product",
    "many modes, about 20",
    "far tail, prior cut at 40 sd",
    "far tail, a plateau under a vague prior",
    "conflict of 1000 sd, integrated",
    "conflict of 1000 sd, sampled",
    "rho fixed at 0",
    "rho fixed at 1",
    "rho ~ Beta(0.5, 0.5)",
    "one model",
    "identical values",
    "nearly identical values",
    "wall, a gap between two parts",
    "wall, the top of a uniform",
    "scale 1e-06, priors of scale 1",
]
IN_DOUBT = [
    ("identical values, no noise, 12 of 3.1", "auto", ["fit values of `y_m` exactly", "add a fixed noise"]),
    ("identical values, no noise, 12 of 0", "auto", ["`s` piles up at 0", "look for identical data"]),
    ("rho ~ Beta(0.05, 0.05)", "auto", ["`rho` piles up at 1", "Fix it at that value"]),
    ("many modes, 10 unknowns with a small second one", "auto", ["mode", "`X_m` for [", "`lower=` or `upper=`"]),
    ("200 unknowns, one with a far second mode", "auto", ["another mode, with `X_m` for [200] near 300"]),
    ("two modes, Student-t prior and datum", "nuts", ["mode", "near 100", "without --method nuts"]),
    ("wall, the top of a uniform", "nuts", ["diverged, typically with `X` near 3", "without --method nuts"]),
]


@pytest.mark.parametrize("name", RIGHT)
def test_is_right_without_nuts(name):
    result = interp.parse(CASES[name].spec).fit()
    assert result.ok and result.diagnostics["method"] == "importance"
    assert CASES[name].worst_error(result.summary.T) < STANDARD_ERRORS


@pytest.mark.parametrize(
    ("name", "method"), [("200 unknowns, hierarchical, precise data", "auto"), ("eight schools, uncentred", "nuts")]
)
def test_is_right_by_nuts(name, method):
    result = interp.parse(CASES[name].spec).fit(method=method, draws=1000)
    assert result.ok and result.diagnostics["method"] == "nuts"
    assert CASES[name].worst_error(result.summary.T) < STANDARD_ERRORS


@pytest.mark.parametrize(("name", "method", "words"), IN_DOUBT, ids=[each[0] for each in IN_DOUBT])
def test_exits_3_and_says_what_to_try(cli, name, method, words):
    Path("hard.interp").write_text(CASES[name].spec)
    done = cli("fit", "hard.interp", "--method", method, "--draws", 1000)
    assert done.status == 3 and "NOT TRUSTWORTHY" in done.out
    assert all(each in " ".join(done.err.split()) for each in words), done.err


def test_chains_that_agree_but_stay_out_of_a_tail_are_in_doubt():
    case = CASES["far tail, a plateau under a vague prior"]
    with jax.enable_x64(True):
        compiled = Compiled(planned(interp.parse(case.spec)._bind([], None), "nuts")[0], 4000)
    grid, rng = around((0, 1)), np.random.default_rng(0)
    below = case.answer["X"](grid)

    def doubt(low, high):
        """Of exact draws from between these values."""
        levels = rng.uniform(*case.answer["X"]([low, high]), (4000, 1))
        points = np.interp(levels, below, grid)
        with jax.enable_x64(True), np.errstate(all="ignore"):
            return missed_doubt(compiled, points, 4000, points[:0], rng)

    assert not doubt(-np.inf, np.inf)
    assert "of the posterior has `X` beyond" in doubt(-1, 1)


@pytest.mark.parametrize(
    "name",
    [
        "two modes, both far out in the prior",
        "two modes, normal prior and sharp Cauchy datum",
        "two modes, the signs of a tight product",
    ],
)
def test_a_later_cell_finds_a_mode_that_the_first_lacks(name):
    spec, data = CASES[name].in_cells(**EASY_FIRST[name])
    cells = interp.parse(spec).fit_by("cell", data)
    assert cells.ok and CASES[name].worst_error(cells.to_dict()["by"][-1]["summary"]) < STANDARD_ERRORS


@pytest.mark.parametrize("order", [1, -1], ids=["later", "first"])
def test_a_cell_in_doubt_is_named(cli, order):
    name = "identical values, no noise, 12 of 3.1"
    spec, data = CASES[name].in_cells(**EASY_FIRST[name])
    Path("hard.interp").write_text(spec)
    data.assign_coords(cell=[1, 2][::order]).sortby("cell").to_netcdf("cells.nc")
    done = cli("fit", "hard.interp", "--data", "cells.nc", "--by", "cell", "-o", "out.nc")
    outcomes = interp.open_result("out.nc").group("diagnostics")["outcome"].values.tolist()
    assert done.status == 3 and outcomes == ["fitted", "untrustworthy"][::order]
    assert "add a fixed noise" in " ".join(done.err.split())


@pytest.mark.parametrize("odd_one", [0, 5], ids=["first", "later"])
def test_a_truth_whose_fit_is_in_doubt_is_named(odd_one):
    """Without the odd model, the rest are identical."""
    spec = (
        "index m = model; data y_m; X ~ Normal(0, 10); s ~ HalfNormal(1); y_m ~ Normal(X, s); analog X = y_m; target X"
    )
    is_odd = np.arange(6) == odd_one
    found = interp.verify(interp.parse(spec), xr.Dataset({"y": ("model", 3.1 + is_odd)}, {"model": list("ABCDEF")}))
    outcomes = found.cases["outcome"].sel(spec="spec").values.ravel()
    assert ((outcomes == "untrustworthy") == is_odd).all() and not found.ok
    assert "add a fixed noise" in " ".join(found.warnings)
