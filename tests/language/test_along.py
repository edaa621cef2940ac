"""Windows, splines, covariances, matrices and times reached, against NumPy, SciPy and pandas, on synthetic data."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from language.running import Compiled, errors, values
from scipy import interpolate, optimize, spatial

import interp

RNG = np.random.default_rng(5)
YEARS = np.arange(1971, 2011)
SERIES = xr.Dataset(
    {"x": (("model", "year"), RNG.normal(size=(5, 40)).cumsum(axis=1))}, {"model": list("ABCDE"), "year": YEARS}
)
HEAD = "index m, n = model; index t, u = year; data x_mt\n"


def computed(text, name, data=SERIES):
    return interp.parse(HEAD + text).fit(data).group("constant_data")[name].values


@pytest.mark.parametrize("size", [1, 2, 5, 20, 40])
def test_rolling_is_the_centred_mean_and_absent_at_the_ends(size):
    found = computed(f"r_mt = rolling(x_mt, t, {size}); k = count(r_mt, m, t); target k", "r_mt")
    expected = pd.DataFrame(SERIES.x.values.T).rolling(size).mean().shift(-(size // 2)).values.T
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_window_with_an_absent_value_or_a_missing_label_is_absent():
    data = SERIES.drop_sel(year=1980).copy(deep=True)
    data.x.loc["A", 2000] = np.nan
    found = computed("r_mt = rolling(x_mt, t, 3); k = count(r_mt, m, t); target k", "r_mt", data)
    assert list(data.year.values[np.isnan(found[0])]) == [1971, 1979, 1981, 1999, 2000, 2001, 2010]
    assert "an absent value reaches" in errors(HEAD + "r_mt = rolling(x_mt, t, 3); target r_mt", data)[0]


@pytest.mark.parametrize("years", [YEARS, np.delete(YEARS, [3, 4, 5, 20])])
def test_smooth_is_scipys_spline_at_the_same_degrees_of_freedom(years):
    def smoother(log_penalty):
        return interpolate.make_smoothing_spline(years * 1.0, np.eye(len(years)), lam=np.exp(log_penalty))(years)

    matrix = smoother(optimize.brentq(lambda x: np.trace(smoother(x)) - 6, -5, 12))
    data = SERIES.sel(year=years)
    found = computed("s_mt = smooth(x_mt, t, df=6); target s_mt", "s_mt", data)
    np.testing.assert_allclose(found, data.x.values @ matrix.T, atol=1e-7)


def test_two_degrees_of_freedom_are_the_least_squares_line():
    line = np.polynomial.Polynomial.fit(YEARS, SERIES.x.values[0], 1)(YEARS)
    np.testing.assert_allclose(computed("s_mt = smooth(x_mt, t, df=2); target s_mt", "s_mt")[0], line, atol=1e-7)


def test_a_window_over_unknowns_is_still_integrated_out_exactly():
    spec = "index t = [1..9]; index h = [2..8]; z_t ~ N(0, 1); data y = 2; r_t = rolling(z_t, t, 3)"
    result = interp.parse(spec + "; y ~ N(r_t[t=5], 1); target z_t[t=4]").fit()
    assert result.diagnostics["method"] == "exact"
    assert result.summary.loc["z_t[4]", "mean"] == pytest.approx(2 * (1 / 3) / (1 / 3 + 1), abs=0.05)


def test_a_sum_of_unknowns_times_data_is_a_matrix_product():
    text = HEAD + "a_m ~ N(0, 1); b_m ~ N(0, 1); y_t = 2*sum(-(x_mt*a_m) + (a_m + b_m)*x_mt^2, m); target y_t"
    program, (a, b), x = Compiled(text, SERIES), RNG.normal(size=(2, 5)), SERIES.x.values
    assert "einsum" in program.source
    np.testing.assert_allclose(program.value("y_t", a_m=a, b_m=b), 2 * (-a @ x + (a + b) @ x**2))


def test_covariance_and_correlation():
    text = "C_mn = cov(x_mt, x_nt, t); R_mn = corr(x_mt, x_nt, t); c_m = cov(x_mt, t, t, weights=t - 1970)"
    found = interp.parse(f"{HEAD}{text}; target C_mn, R_mn, c_m").fit(SERIES).group("constant_data")
    np.testing.assert_allclose(found.C_mn, np.cov(SERIES.x))
    np.testing.assert_allclose(found.R_mn, np.corrcoef(SERIES.x))
    np.testing.assert_allclose(found.c_m, np.cov(SERIES.x, YEARS, aweights=YEARS - 1970)[-1, :-1])


def test_inverse_and_log_determinant():
    text = "C_mn = cov(x_mt, x_nt, t); P_mn = inverse(C_mn, m, n); d = logdet(C_mn, m, n); target P_mn, d"
    np.testing.assert_allclose(computed(text, "P_mn"), np.linalg.inv(np.cov(SERIES.x)))
    assert computed(text, "d") == pytest.approx(np.linalg.slogdet(np.cov(SERIES.x))[1])


def test_a_covariance_from_too_few_samples_has_no_inverse():
    text = HEAD + "P_tu = inverse(cov(x_mt, x_mu, m), t, u); p = sum(P_tu, t, u); target p"
    with pytest.raises(interp.InterpError, match="singular"):
        interp.parse(text).check(SERIES)


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_nor_has_it_a_determinant(size):
    text = HEAD + f"index k, l = year[1971..{1970 + size}]; d = logdet(cov(x_mk, x_ml, m), k, l); target d"
    with pytest.raises(interp.InterpError, match="singular"):
        interp.parse(text).check(SERIES.isel(model=slice(size)))


def test_times_reached_have_a_probability_and_censored_quantiles():
    rates = xr.Dataset({"rate": ("model", [0.5, 0.25, 0.125, 0.01])}, {"model": list("ABCD")})
    spec = interp.parse("""
        index m = model; index t = [2000..2100]; data rate_m
        when_m = first(rate_m*(t - 2000) >= 5, t)
        when ~ Ensemble(when_m, over=m); target when, when_m
    """)
    result = spec.fit(rates)
    found = result.to_dict()["summary"]
    assert [found[f"when_m[{x}]"]["q50"] for x in "ABCD"] == [2010, 2020, 2040, None]
    assert found["when"] == pytest.approx(
        {"reached": 0.75, "q05": 2010, "q17": 2011.8, "q50": 2030} | dict.fromkeys(["mean", "sd", "q83", "q95", "ess"])
    )
    assert "not reached" in str(result.table())


def test_stepped_ranges():
    assert values("index k = [0.1..0.5 by 0.2]; x_k = 10*k; target x_k") == pytest.approx(
        {"x_k[0.1]": 1, "x_k[0.3]": 3, "x_k[0.5]": 5}
    )
    found = values(HEAD + "index d = year[1980..2000 by 10]; a_d = mean(x_md, m); target a_d", SERIES)
    assert list(found.values()) == pytest.approx(SERIES.x.sel(year=[1980, 1990, 2000]).mean("model").values)
    assert errors("index k = [1..6 by 2]; x_k = k; target x_k") == ["steps of 2 do not lead from 1 to 6"]


def test_a_slice_is_read_whatever_is_selected():
    data = xr.Dataset(
        {"T": (("model", "region"), [[1.0, 10], [2, 20]])}, {"model": ["A", "B"], "region": ["N", "world"]}
    )
    spec = interp.parse("index m = model; data T_m; data G_m from T[region=world]; d_m = G_m - T_m; target d_m")
    assert list(spec.fit(data, select={"region": "N"}).summary["mean"]) == [9, 18]
    with pytest.raises(interp.InterpError, match="has no region `globe`"):
        spec.set("data G_m from T[region=globe]").fit(data, select={"region": "N"})


def test_distances_between_models_never_hold_models_by_models_by_cells():
    fields = np.random.default_rng(0).normal(size=(40, 20_000))
    fields[3, :50] = np.nan
    data = xr.Dataset({"T": (("model", "cell"), fields)}, {"model": np.arange(40), "cell": np.arange(20_000)})
    spec = interp.parse("""
        index m, n = model; index c = cell; data T_mc
        S_mn = sqrt(mean((T_mc - T_nc)^2, c, where=present(T_mc) and present(T_nc))); target S_mn
    """)
    spec.fit(data.isel(cell=slice(60, 70)))
    tracemalloc.start()
    spec.check(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    found = spec.fit(data).group("constant_data").S_mn.values
    assert peak < 40 * fields.nbytes / 3
    np.testing.assert_allclose(found[4:, 4:], spatial.distance.cdist(fields[4:], fields[4:]) / np.sqrt(20_000))
    assert found[3, 0] == pytest.approx(np.sqrt(np.nanmean((fields[3] - fields[0]) ** 2)))


def test_the_compiled_program_gives_the_same():
    text = HEAD + "C_mn = cov(smooth(x_mt, t, df=4), x_nt, t); P_mn = inverse(C_mn, m, n); target P_mn"
    np.testing.assert_allclose(Compiled(text, SERIES).value("P_mn"), computed(text.removeprefix(HEAD), "P_mn"), 1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("r_mt = rolling(x_mt, t)", "`rolling` has other arguments"),
        ("r_mt = rolling(x_mt, t, 2.5)", "a whole number"),
        ("r_mt = smooth(x_mt, t, df=1)", "at least 2"),
        ("r_mt = x_mt*smooth(mean(x_mt, t), t, df=3)", "nothing in this `smooth` varies over `t`"),
        ("r_mt = inverse(x_mt, m, t)", "square matrix"),
        ("r = first(x_mt > 0, m, t)", "one index"),
        ("s ~ HalfNormal(1); r = logdet(s*cov(x_mt, x_nt, t), m, n)", "data only"),
    ],
)
def test_mistakes(text, message):
    assert message in errors(HEAD + text)[0]
