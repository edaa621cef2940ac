import csv
import io
import shutil
import subprocess

import numpy as np
import pytest
from scipy import optimize, stats

import interp
from interp.results.marginal import Marginal, mixture

AWKWARD = r"=1+1 100% & $x_1$ {\input #} ~ é"


@pytest.fixture(scope="module")
def gamma():
    return interp.parse(f'"T"; X ~ Gamma(3, rate=1) "{AWKWARD}"; target X').fit(draws=100_000)


def within_error(probability, expected):
    return abs(probability - expected) < 4.5 * np.sqrt(expected * (1 - expected) / 100_000)


def test_quantiles_and_exceedance(gamma):
    row = gamma.table(quantiles=[0.025, 0.999], above=4.5, below=1).to_frame().loc["X"]
    assert within_error(stats.gamma(3).cdf(row["q2.5"]), 0.025)
    assert within_error(stats.gamma(3).cdf(row["q99.9"]), 0.999)
    assert within_error(row["P(>4.5)"], stats.gamma(3).sf(4.5))
    assert within_error(row["P(<1)"], stats.gamma(3).cdf(1))


def test_the_hdi_is_the_shortest_interval(gamma):
    low, high = gamma.table(hdi=0.9).to_frame().filter(like="hdi").loc["X"]
    law = stats.gamma(3)
    shortest = optimize.minimize_scalar(lambda p: law.ppf(p + 0.9) - law.ppf(p), bounds=(0, 0.1)).fun
    assert within_error(law.cdf(high) - law.cdf(low), 0.9)
    # The upper end's standard error is 0.012; the central interval is 0.44 longer.
    assert high - low == pytest.approx(shortest, abs=4.5 * 0.012)


def test_the_ipcc_ranges(gamma):
    ends = gamma.table(ipcc=True).to_frame().filter(like="likely").loc["X"]
    assert all(map(within_error, stats.gamma(3).cdf(ends), [0.17, 0.83, 0.05, 0.95])) and len(ends) == 4


def test_csv_is_unrounded_and_no_formula(gamma):
    row = next(csv.DictReader(io.StringIO(gamma.table().to_csv())))
    assert float(row["q50"]) == gamma.summary.loc["X", "q50"]
    assert row["description"] == "'" + AWKWARD


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex and pdftotext")
def test_latex_compiles_and_text_stays_text(gamma, tmp_path):
    table = gamma.table(quantiles=0.5, above=4.5).to_latex()
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}\tiny {table}\end{{document}}"
    (tmp_path / "t.tex").write_text(document)
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True, capture_output=True)
    shown = subprocess.run(["pdftotext", "t.pdf", "-"], cwd=tmp_path, capture_output=True, encoding="utf-8").stdout
    assert "100% &" in shown and r"{\input #}" in shown and "P(>4.5)" in shown


@pytest.mark.parametrize(("wanted", "message"), [({"hdi": 95}, "write 0.95"), ({"above": np.nan}, "finite")])
def test_a_bad_figure_is_refused(gamma, wanted, message):
    with pytest.raises(interp.InterpError, match=message):
        gamma.table(**wanted)


@pytest.mark.parametrize(
    ("law", "heavy"),
    [("Cauchy(0, 1)", True), ("StudentT(1.5, 0, 1)", True), ("LogNormal(0, 0.4)", False), ("Beta(0.1, 3)", False)],
)
def test_heavy_tails_are_flagged(law, heavy):
    assert interp.parse(f"X ~ {law}").fit().diagnostics["heavy_tails"] == ["X"] * heavy


def test_a_pool_of_weighted_draws_has_only_quantiles_that_were_drawn():
    """`verify` pools such forecasts. Were they taken for an ensemble, a yes or no would get a median of 0.3."""
    draws = Marginal(np.repeat([0.0, 1.0], [70, 30])[:, None]).reweighted(np.ones(100))
    assert mixture([draws, draws]).quantiles([0.5, 0.69, 0.71]).ravel().tolist() == [0, 0, 1]
