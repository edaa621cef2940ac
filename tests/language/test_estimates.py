"""`estimate` and `require`, against closed forms. All data are synthetic."""

import numpy as np
import pytest
import xarray as xr
from language.running import Compiled, errors, values
from scipy import optimize, stats

import interp

RNG = np.random.default_rng(1)
X = RNG.normal(size=60)
Y = 2 + 0.7 * X + RNG.normal(size=(8, 60)) * 0.5
DATA = xr.Dataset({"x": ("year", X), "y": (("model", "year"), Y)}, {"year": np.arange(60), "model": list("ABCDEFGH")})
HEAD = "index m = model; index t, u = year; data x_t; data y_mt\n"


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 101325)])
def test_least_squares_for_each_label_at_any_scale(scale, offset):
    data = DATA.assign(y=DATA.y * scale + offset)
    found = values(HEAD + "estimate a_m, b_m minimizing sum((y_mt - a_m - b_m*x_t)^2, t); target b_m, a_m", data)
    np.testing.assert_allclose(list(found.values()), np.polyfit(X, data.y.values.T, 1).ravel(), rtol=1e-6)


def test_a_vector_through_definitions():
    text = "r_mt = y_mt - a_m - b*x_t; cost = sum(r_mt^2, m, t); estimate a_m, b minimising cost; target b, cost"
    slope = np.polyfit(X, Y.mean(axis=0), 1)[0]
    residuals = Y - slope * X
    assert values(HEAD + text, DATA) == pytest.approx({"b": slope, "cost": 60 * residuals.var(axis=1).sum()})


def test_total_least_squares_is_the_smallest_singular_vector():
    text = "z_t = y_mt[m=A] - 2; estimate b minimizing sum((z_t - b*x_t)^2, t)/(1 + b^2); target b"
    way = np.linalg.svd(np.stack([X, Y[0] - 2], axis=1))[2][-1]
    assert values(HEAD + text, DATA)["b"] == pytest.approx(-way[0] / way[1], rel=1e-6)
    assert Compiled(HEAD + text, DATA).value("b") == pytest.approx(-way[0] / way[1], rel=1e-6)


def test_maximum_likelihood_of_an_ar1():
    series = np.convolve(X, 0.6 ** np.arange(30))[:60]
    lags = np.abs(np.subtract.outer(*[np.arange(60)] * 2))
    expected = optimize.minimize(
        lambda p: -stats.multivariate_normal(cov=p[0] ** 2 * p[1] ** lags).logpdf(series),
        [1, 0.5],
        bounds=[(0.1, 5), (0, 0.99)],
    ).x
    text = """index t, u = year; data x_t
        S_tu = s^2*phi^abs(t - u)
        estimate s between 0 and 10, phi between 0 and 0.99 minimizing (
            logdet(S_tu, t, u) + sum(x_t*inverse(S_tu, t, u)*x_u, t, u))
        target s, phi"""
    assert list(values(text, DATA.assign(x=("year", series))).values()) == pytest.approx(expected, rel=1e-4)


def test_a_minimum_at_a_bound_and_a_start_at_a_maximum():
    assert values("estimate a between 0 and 1 minimizing (a + 1)^2; target a")["a"] == pytest.approx(0, abs=1e-9)
    assert abs(values("estimate a from 0 minimizing (a^2 - 4)^2 + 1; target a")["a"]) == pytest.approx(2)


def test_an_answer_far_from_the_start():
    assert values("index k = [1..5]; estimate a minimizing sum((k*1e12 - a)^2, k); target a")["a"] == pytest.approx(
        3e12
    )


def test_one_of_the_names_can_be_fixed():
    spec = interp.parse(HEAD + "estimate a, b minimizing sum((y_mt - a - b*x_t)^2, m, t); target a").set("b = 0")
    assert values(spec, DATA)["a"] == pytest.approx(Y.mean())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("estimate a minimizing a", "still falls"),
        ("estimate a from -1 minimizing log(a)", "at the start"),
        ("estimate a from 3 between 0 and 1 minimizing a^2", "not strictly between"),
        ("estimate a, b minimizing a^2", "does not depend on `b`"),
        ("s ~ HalfNormal(1); estimate a minimizing (a - s)^2", "`estimate` works on data only"),
        ("index k = [1, 2]; estimate a minimizing (a - k)^2", "left over"),
        ("index k = [1, 2]; estimate b_k minimizing (b_k - sum(b_k, k) - k)^2; a = 1", "reads the others"),
        ("index k = [1..5]; estimate a, b minimizing sum((k^2 - (a + b)*k)^2, k)", "cannot tell the names apart"),
        ("estimate a minimizing 1 + exp(-(a - 2000)^2)*(a > 1e30)", "does not depend on one of the names"),
        ("estimate a from a minimizing a^2", "cannot depend on `a`"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(interp.InterpError, match=message):
        interp.parse(text + "; target a").fit()


def test_require_rejects_data_and_says_why():
    text = HEAD + 'b = corr(x_t, y_mt, m, t); require b > {} "too weak a link"; target b'
    assert values(text.format(0.5), DATA)["b"] == pytest.approx(np.corrcoef(np.tile(X, 8), Y.ravel())[0, 1])
    assert errors(text.format(0.99), DATA) == ["the spec rejects these data: too weak a link"]


def test_the_new_keywords_remain_names():
    text = "estimate = 1; require = 2; by = 3; between = 4; draws = 5; x = estimate + require + by*between*draws"
    assert values(text + "; target x") == {"x": 63}
