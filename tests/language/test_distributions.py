"""The log densities of generated code against scipy.stats."""

import numpy as np
import pandas as pd
import pytest
from language.running import Compiled, values
from scipy import stats

import interp
from interp.model.distributions import FAMILIES

POINTS = np.array([0.1, 0.3, 0.55, 0.95])
UNIVARIATE = {
    "Normal(0.5, 2)": stats.norm(0.5, 2),
    "N(0.5, 2^2)": stats.norm(0.5, 2),
    "N(μ=0.5, sd=2)": stats.norm(0.5, 2),
    "Normal(0.5, var=2)": stats.norm(0.5, 2**0.5),
    "HalfNormal(2)": stats.halfnorm(0, 2),
    "LogNormal(0.5, 2)": stats.lognorm(2, scale=np.exp(0.5)),
    "StudentT(3, 0.5, 2)": stats.t(3, 0.5, 2),
    "Cauchy(0.5, 2)": stats.cauchy(0.5, 2),
    "HalfCauchy(2)": stats.halfcauchy(0, 2),
    "Laplace(0.5, 2)": stats.laplace(0.5, 2),
    "Exponential(rate=2)": stats.expon(scale=0.5),
    "Exponential(scale=2)": stats.expon(scale=2),
    "Gamma(3, rate=2)": stats.gamma(3, scale=0.5),
    "Gamma(3, scale=2)": stats.gamma(3, scale=2),
    "InverseGamma(3, 2)": stats.invgamma(3, scale=2),
    "Beta(3, 2)": stats.beta(3, 2),
    "Uniform(-1, 2)": stats.uniform(-1, 3),
    "SkewNormal(0.5, 2, -3)": stats.skewnorm(-3, 0.5, 2),
}
outside_support = pytest.mark.filterwarnings("ignore:Out-of-support values")


def log_density(law, points):
    return Compiled(f"index i = [1..4]; x_i ~ {law}").log_density("x_i", x_i=points)


def test_these_tests_cover_every_distribution():
    assert {law.split("(")[0] for law in UNIVARIATE} - {"N"} | {"Dirichlet", "LKJ", "MvNormal", "AR1"} == set(FAMILIES)


@pytest.mark.parametrize("law", UNIVARIATE)
def test_density(law):
    assert log_density(law, POINTS) == pytest.approx(UNIVARIATE[law].logpdf(POINTS))


@outside_support
@pytest.mark.parametrize("bounds", [{"lower": 0.2}, {"upper": 0.9}, {"lower": 0.2, "upper": 0.9}], ids=str)
@pytest.mark.parametrize("law", [law for law in UNIVARIATE if "=" not in law or "rate" in law if "Uniform" not in law])
def test_truncated_density(law, bounds):
    whole, low, high = UNIVARIATE[law], bounds.get("lower", -np.inf), bounds.get("upper", np.inf)
    inside = whole.logpdf(POINTS) - np.log(whole.cdf(high) - whole.cdf(low))
    written = law[:-1] + "".join(f", {end}={value}" for end, value in bounds.items()) + ")"
    assert log_density(written, POINTS) == pytest.approx(np.where((low < POINTS) & (high > POINTS), inside, -np.inf))


FAR_TAILS = {
    "Normal(-50, 1, lower=0)": stats.truncnorm(50, np.inf, -50),
    "Normal(50, 1, upper=1)": stats.truncnorm(-np.inf, -49, 50),
    "Normal(-50, 1, lower=0, upper=0.05)": stats.truncnorm(50, 50.05, -50),
    "Normal(50, 1, lower=0, upper=0.05)": stats.truncnorm(-50, -49.95, 50),
    "Laplace(-900, 1, lower=0)": stats.expon(),
    "Exponential(rate=1, lower=900)": stats.expon(900),
    "Gamma(1, rate=1, lower=200)": stats.expon(200),
    "HalfNormal(1, lower=12)": stats.truncnorm(12, np.inf),
    "HalfNormal(1, upper=0.5)": stats.truncnorm(0, 0.5),
}


@pytest.mark.parametrize("law", FAR_TAILS)
def test_a_truncation_far_into_a_tail(law):
    points = FAR_TAILS[law].ppf(POINTS)
    assert log_density(law, points) == pytest.approx(FAR_TAILS[law].logpdf(points))
    assert (
        stats.kstest(interp.parse(f"x ~ {law}").fit().posterior["x"].values.ravel(), FAR_TAILS[law].cdf).pvalue > 1e-4
    )


@pytest.mark.parametrize(
    "law", [law for law in UNIVARIATE if law.count(",") == 1 and ("=" not in law or "rate" in law) and law[:2] != "N("]
)
@pytest.mark.parametrize("levels", [{"q17": 0.17, "q83": 0.83}, {"q975": 0.975, "q5": 0.05}], ids=str)
def test_two_quantiles_recover_the_distribution(law, levels):
    whole = UNIVARIATE[law]
    quantiles = ", ".join(f"{word}={whole.ppf(level):.17g}" for word, level in levels.items())
    assert log_density(f"{law.split('(')[0]}({quantiles})", POINTS) == pytest.approx(whole.logpdf(POINTS))


def test_dirichlet():
    point = [0.2, 0.3, 0.5]
    program = Compiled("index k = [1..3]; w_k ~ Dirichlet(k, over=k); v_k ~ Dirichlet(2, over=k)")
    assert program.log_density("w_k", w_k=point, v_k=point) == pytest.approx(stats.dirichlet([1, 2, 3]).logpdf(point))
    assert program.log_density("v_k", w_k=point, v_k=point) == pytest.approx(stats.dirichlet([2, 2, 2]).logpdf(point))


def test_lkj_of_a_pair_is_a_stretched_beta():
    program = Compiled("index k, l = [a, b]; R_kl ~ LKJ(3)")
    found = program.log_density("R_kl", R_kl=[[1, 0.4], [0.4, 1]])
    assert found == pytest.approx(stats.beta(3, 3, -1, 2).logpdf(0.4))


def synthetic_series(years, gaps):
    y = np.random.default_rng(0).normal(size=(2, len(years)))
    y[0, gaps] = np.nan
    return y, pd.DataFrame({"model": np.repeat(["A", "B"], len(years)), "year": np.tile(years, 2), "y": y.ravel()})


def marginal_of_present(y, mean, cov):
    present = ~np.isnan(y)
    return stats.multivariate_normal(mean[present], cov[np.ix_(present, present)]).logpdf(y[present])


@pytest.mark.parametrize("gaps", [[], [0, 2]], ids=str)
@pytest.mark.parametrize("years", [[1, 2, 4], [1, 2, 3, 5, 8, 9]], ids=str)
@pytest.mark.parametrize(
    ("law", "phi"),
    [
        ("MvNormal(a*t, cov=4*0.6^abs(t - u), over=t)", 0.6),
        ("AR1(a*t, 2, 0.6, over=t)", 0.6),
        ("AR1(a*t, var=4, phi=-0.6, over=t)", -0.6),
    ],
)
def test_correlated_likelihood_is_the_marginal_of_what_is_present(law, phi, years, gaps):
    y, table = synthetic_series(years, gaps)
    program = Compiled(f"index m = model; index t, u = year; data y_mt; a ~ N(0, 1); y_mt ~ {law}", table)
    cov = 4 * phi ** np.abs(np.subtract.outer(years, years))
    expected = [marginal_of_present(row, 0.3 * np.array(years), cov) for row in y]
    assert program.log_density("y_mt", a=0.3) == pytest.approx(expected)


Y = np.array([1.0, np.nan, 4.0])
TABLE = pd.DataFrame({"model": list("ABC"), "y": Y})


@outside_support
@pytest.mark.parametrize(
    ("right", "noise", "expected"),
    [
        ("X + e_m", "N(0, 2^2)", stats.norm(1.5, 2).logpdf(Y)),
        ("e_m + 2*X - 1", "Normal(0.5, 2)", stats.norm(2.5, 2).logpdf(Y)),
        ("X - (1 + e_m)", "StudentT(3, 0.5, 2)", stats.t(3, 0, 2).logpdf(Y)),
        ("X + e_m", "HalfNormal(2)", stats.halfnorm(1.5, 2).logpdf(Y)),
        ("X - e_m", "Gamma(2, rate=1)", stats.gamma(2).logpdf(1.5 - Y)),
        ("X - e_m", "SkewNormal(1, 2, 3)", stats.skewnorm(3, 1, 2).logpdf(1.5 - Y)),
        ("X + e_m", "Normal(0, 2, lower=-1)", stats.truncnorm(-0.5, np.inf, 1.5, 2).logpdf(Y)),
        ("e_m", "Uniform(0, 1 + X^2)", stats.uniform(0, 3.25).logpdf(Y)),
    ],
)
def test_equation_is_solved_for_its_random_term(right, noise, expected):
    program = Compiled(f"index m = model; data y_m; X ~ N(0, 1); y_m = {right}; e_m ~ {noise}", TABLE)
    assert program.log_density("y_m", X=1.5) == pytest.approx(np.where(np.isnan(Y), 0, expected))


def test_random_term_becomes_the_residual():
    program = Compiled("data y = 4; X ~ N(0, 1); y = 2*X - e; e ~ N(0, 1); target X")
    assert program.value("e", X=1.5) == 2 * 1.5 - 4


@outside_support
def test_assessment_has_no_jacobian_and_excludes_what_it_cannot_give():
    program = Compiled("a ~ N(0, 1); b = a^3; assess b ~ LogNormal(1, 2)")
    assert program.log_density("assess b", a=2) == pytest.approx(stats.lognorm(2, scale=np.e).logpdf(8))
    assert program.log_density("assess b", a=-2) == -np.inf


@pytest.mark.parametrize(("uniform", "picked"), [(0.1, 0), (0.24, 0), (0.26, 2), (0.99, 2)])
def test_ensembles_with_the_same_weights_share_one_pick(uniform, picked):
    program = Compiled(
        "index m, n = [A, B, C]; data x_m = [1, 2, 3]; data w_m = [1, 0, 3]\n"
        "X ~ Ensemble(x_m, over=m, weights=w_m); Z ~ Ensemble(10*x_n, over=n, weights=w_n)"
    )
    trace = program.trace(**{"pick for X": uniform})
    assert (float(trace["X"]["value"]), float(trace["Z"]["value"])) == (picked + 1, 10 * (picked + 1))


@pytest.mark.parametrize("target", ["copy", "X"])
def test_evidence_reweights_an_ensemble(target):
    text = "index m = [A, B]; data x_m = [1, 3]; X ~ Ensemble(x_m, over=m); assess X ~ Normal(1, 1); copy = X"
    expected = np.average([1, 3], weights=stats.norm(1, 1).pdf([1, 3]))
    # Four standard errors of 2,000 independent draws.
    assert values(f"{text}; target {target}")[target] == pytest.approx(expected, abs=0.06)


def test_bound_that_overflows_in_a_trial_is_no_fault():
    spec = interp.parse("a ~ Normal(0, 1); s ~ InverseGamma(3, 1, lower=exp(a)^2); b ~ Normal(0, s)")
    assert spec.check().to_dict()["complete"]


def test_weights_of_an_ensemble_need_not_vary_over_its_models():
    spec = "index k, l = [a, b]; data y_k = [1, 3]; X_l ~ Ensemble(y_k, over=k, weights=y_l); target X_l"
    assert interp.parse(spec).fit(progress=False).summary["mean"].tolist() == [2, 2]
