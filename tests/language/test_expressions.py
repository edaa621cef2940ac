"""Functions and reductions against NumPy, pandas and SciPy, on synthetic data."""

import numpy as np
import pandas as pd
import pytest
from language.running import Compiled, values
from scipy import stats

from interp.model.functions import FUNCTIONS, REDUCTIONS

YEARS = np.array([2000, 2001, 2003, 2004, 2008, 2009])
X = np.array([1.5, -2.0, 4.0, 0.5, 4.0, 3.0])
W = np.array([1.0, 2.0, 0.5, 0.0, 3.0, 1.5])
SERIES = pd.DataFrame({"year": YEARS, "x": X, "w": W})
GIVEN = "index t, u = year; data x_t; data w_t; used_t = x_t + w_t\n"

ELEMENTWISE = {
    "x_t + 2*w_t - 1/x_t": X + 2 * W - 1 / X,
    "x_t - (w_t - 1)": X - W + 1,
    "w_t/(x_t*2)": W / X / 2,
    "-x_t^2 + (-2)^2": 4 - X**2,
    "(2^w_t)^2 + 2^-w_t": 4**W + 0.5**W,
    "exp(x_t)": np.exp(X),
    "log(w_t + 1)": np.log1p(W),
    "sqrt(w_t)": np.sqrt(W),
    "sqrt(x_t^2)": np.abs(X),
    "abs(x_t)": np.abs(X),
    "cos(x_t*pi)": np.cos(X * np.pi),
    "sin(x_t)": np.sin(X),
    "minimum(x_t, w_t)": np.minimum(X, W),
    "maximum(x_t, 1)": np.maximum(X, 1),
    "if(x_t > 0, log(x_t), -1)": np.where(X > 0, np.log(np.abs(X)), -1),
    "(x_t >= 3) - (x_t <= 0.5)": 1.0 * (X >= 3) - (X <= 0.5),
    "x_t == 4 or not w_t": (X == 4) | (W == 0),
    "0 < x_t < 4 and w_t != 0": (X > 0) & (X < 4) & (W != 0),
    "t - 2000": YEARS - 2000,
    "x_t - x_t[t=2003]": X - X[2],
    "x_t - mean(x_t, t)": X - X.mean(),
    "sum(x_u, u, where=u <= t)": np.cumsum(X),
    "sum(x_u, u, where=u != t)": X.sum() - X,
    "pdf(x_t, Normal(w_t, 2))": stats.norm.pdf(X, W, 2),
    "pdf(x_t, Gamma(2, scale=3))": stats.gamma.pdf(X, 2, scale=3),
}


def midpoint_quantile(x, w, q):
    merged = pd.Series(w).groupby(x).sum().loc[lambda weight: weight > 0]
    return np.interp(q, (merged.cumsum() - merged / 2) / merged.sum(), merged.index)


# Each takes the values, their years and their weights.
PLAIN = {
    "sum": lambda x, t, w: x.sum(),
    "mean": lambda x, t, w: x.mean(),
    "prod": lambda x, t, w: x.prod(),
    "min": lambda x, t, w: x.min(),
    "max": lambda x, t, w: x.max(),
    "all": lambda x, t, w: x.all(),
    "any": lambda x, t, w: x.any(),
    "count": lambda x, t, w: len(x),
    "median": lambda x, t, w: np.median(x),
    "quantile": lambda x, t, w: np.quantile(x, 0.3),
    "var": lambda x, t, w: x.var(ddof=1),
    "sd": lambda x, t, w: x.std(ddof=1),
    "trend": lambda x, t, w: stats.linregress(t, x).slope,
}
WEIGHTED = {
    "sum": lambda x, t, w: x @ w,
    "mean": lambda x, t, w: np.average(x, weights=w),
    "median": lambda x, t, w: midpoint_quantile(x, w, 0.5),
    "quantile": lambda x, t, w: midpoint_quantile(x, w, 0.3),
    "var": lambda x, t, w: np.cov(x, aweights=w),
    "sd": lambda x, t, w: np.cov(x, aweights=w) ** 0.5,
    "trend": lambda x, t, w: np.polyfit(t - t.mean(), x, 1, w=np.sqrt(w))[0],
}
CASES = [pytest.param(name, False, PLAIN[name], id=name) for name in PLAIN]
CASES += [pytest.param(name, True, WEIGHTED[name], id=f"weighted {name}") for name in WEIGHTED]


def call(name, arguments, weights):
    return f"{name}({arguments}{', q=0.3' * (name == 'quantile')}{f', weights={weights}' if weights else ''})"


def test_these_tables_cover_the_language():
    in_test_along = {"cov", "corr", "first", "logdet"}
    assert PLAIN.keys() == REDUCTIONS.keys() - in_test_along
    assert WEIGHTED.keys() == {name for name, reduction in REDUCTIONS.items() if reduction.weighted} - in_test_along
    assert [name for name in FUNCTIONS if not any(f"{name}(" in text for text in ELEMENTWISE)] == []


@pytest.mark.filterwarnings("ignore:Out-of-support values")
@pytest.mark.parametrize("text", ELEMENTWISE)
def test_elementwise(text):
    expected = pytest.approx(np.asarray(ELEMENTWISE[text], float))
    assert list(values(f"{GIVEN}a_t = {text}; target a_t", SERIES).values()) == expected
    assert Compiled(f"{GIVEN}a_t = {text}; target a_t", SERIES).value("a_t") == expected


@pytest.mark.parametrize("where", ["", ", where=t != 2001"])
@pytest.mark.parametrize(("name", "weighted", "reference"), CASES)
def test_reduction_of_data(name, weighted, reference, where):
    kept = (YEARS != 2001) | (not where)
    found = values(f"{GIVEN}a = {call(name, f'x_t, t{where}', 'w_t' * weighted)}; target a", SERIES)
    assert found == {"a": pytest.approx(float(reference(X[kept], YEARS[kept], W[kept])))}


@pytest.mark.parametrize(("name", "weighted", "reference"), [case for case in CASES if case.id != "count"])
def test_reduction_of_unknowns(name, weighted, reference):
    text = f"{GIVEN}z_t ~ Normal(0, 1); a = {call(name, 'z_t, t, where=t != 2001', 'w_t' * weighted)}"
    kept = YEARS != 2001
    assert Compiled(text, SERIES).value("a", z_t=X) == pytest.approx(float(reference(X[kept], YEARS[kept], W[kept])))


RUNS = pd.DataFrame(
    {
        "model": list("ABCABAAC"),
        "member": [1, 1, 2, 2, 3, 3, 4, 5],
        "y": [1.0, 3.0, 7.0, 2.5, 0.0, -4.0, 6.0, 8.0],
        "w": [1.0, 2.0, 1.0, 3.0, 1.0, 0.5, 2.0, 4.0],
    }
)
RAGGED = "index m = model; index j = member in m; data y_mj; data w_mj; used_mj = y_mj + w_mj\n"


@pytest.mark.parametrize(("name", "weighted", "reference"), CASES)
def test_reduction_over_ragged_members(name, weighted, reference):
    def of(runs):
        return float(reference(runs.y.to_numpy(), runs.member.to_numpy(), runs.w.to_numpy()))

    text = f"{RAGGED}a_m = {call(name, 'y_mj, j', 'w_mj' * weighted)}; target a_m"
    expected = {f"a_m[{model}]": of(runs) for model, runs in RUNS.groupby("model")}
    if name != "trend":
        text += f"; b = {call(name, 'y_mj, m, j', 'w_mj' * weighted)}; target b"
        expected["b"] = of(RUNS)
    assert values(text, RUNS) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("count(m)", 3),
        ("count(m, j)", 8),
        ("count(m, where=count(j) > 2)", 1),
        ('count(m, where=m != "B")', 2),
        ("mean(mean(y_mj, j), m)", RUNS.groupby("model").y.mean().mean()),
        ("sum((y_mj - mean(y_mj, j))^2, m, j)", ((RUNS.y - RUNS.groupby("model").y.transform("mean")) ** 2).sum()),
        ("all(y_mj > -5, m, j) + 2*any(y_mj > 8, m, j)", 1),
        ("quantile(y_mj, m, j, q=0) + quantile(y_mj, m, j, q=1)", 4),
        ("quantile(y_mj, m, j, q=level); level = 2/3", RUNS.y.quantile(2 / 3)),
        ("sum(y_mj[j=2], m, where=present(y_mj[j=2]))", 9.5),
    ],
)
def test_nested_reductions_and_counts(text, expected):
    assert values(f"{RAGGED}a = {text}; target a", RUNS) == {"a": pytest.approx(expected)}


def test_arrays_align_by_index_and_not_by_position():
    matrix = np.array([[1.0, 2.0], [30.0, 40.0]])
    program = Compiled(
        f"index k, l = [a, b]; index i = [1..2]; data S_kl = {matrix.tolist()}; data A_ki = {matrix.tolist()}\n"
        "T_kl = S_lk; d_k = S_kk; B_ik = A_ki; P_ki = sum(S_kl*A_li, l); target T_kl, d_k, B_ik, P_ki"
    )
    for site, expected in {"T_kl": matrix.T, "d_k": [1, 40], "B_ik": matrix.T, "P_ki": matrix @ matrix}.items():
        np.testing.assert_array_equal(program.value(site), expected)


def test_variable_is_read_at_another_index_of_its_dimension():
    found = values(f"{GIVEN}index r = year[2003..2004, 2008]; a = mean(x_r, r); target a", SERIES)
    assert found == {"a": pytest.approx(X[2:5].mean())}


def test_suffix_is_a_subscript_only_if_all_its_letters_are_indices():
    text = "index k = [a, b]; b = 1; b_k = 2; b_shared = 3; b_obs_k = 4; c = b + sum(b_k*b_obs_k, k) + b_shared"
    assert values(f"{text}; target c") == {"c": 20}
