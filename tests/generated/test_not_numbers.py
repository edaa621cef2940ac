"""What has no value is absent or an error, and never some other number."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import interp

YEARS = pd.DataFrame({"year": [1, 2, 3, 4], "x": [0.0, 1, 2, 9], "y": [5.0, 1, 2, 5]})
HEAD = "index m = model; index j = member in m; index t = [1..4]; data y_mj; z_mj ~ N(0, 1); v_t ~ N(0, 1)"
RUNS = pd.DataFrame({"model": list("AAB"), "member": [1, 2, 1], "y": [1.0, 2, 3]})


@pytest.mark.parametrize("use", ["y_t ~ Normal(r_t, 1)", "target r_t; y_t ~ Normal(z_t, 1)"])
def test_a_running_mean_of_unknowns_is_absent_at_the_ends(use):
    spec = interp.parse(f"index t = year; data x_t; data y_t; z_t ~ Normal(x_t, 1); r_t = rolling(z_t, t, 3); {use}")
    with pytest.raises(interp.InterpError, match=r"absent.* for \[1\] and \[4\]"):
        spec.check(YEARS)


@pytest.mark.parametrize(
    "value",
    [
        "mean(log(z_mj), j)",
        "sd(z_mj, j)",
        "mean(z_mj, j, where=z_mj > 0)",
        "mean(y_mj, j, weights=z_mj)",
        "mean(smooth(sqrt(v_t), t, df=3), t)",
        "mean(rolling(sqrt(v_t), t, 1), t)",
        "if(sqrt(v_t[t=1]) < 1, 0, 1)",
        "any(v_t < 5 and log(v_t) > 0, t)",
        "count(t, where=v_t > 5 or log(v_t) > 0)",
        "pdf(log(v_t[t=1]), HalfNormal(1))",
    ],
)
def test_arithmetic_with_no_answer_is_an_error(value):
    with pytest.raises(interp.InterpError, match="not a number"):
        interp.parse(f"{HEAD}; a_m = 2*{value}; target a_m, y_mj").fit(RUNS, progress=False)


def test_a_condition_may_guard_such_arithmetic():
    spec = interp.parse("X ~ N(0, 1); a = X > 0 and log(X) < 0; b = if(X > 0, sqrt(X) < 1, 0); target a, b")
    means = spec.fit(progress=False).summary["mean"]
    assert means["a"] == means["b"] == pytest.approx(stats.norm.cdf(1) - 0.5, abs=0.03)


def test_an_unknown_covariance_must_be_symmetric():
    """Else the answer would depend on the order of the labels."""
    head = "index k, l = [a, b]; data y_k = [1, 3]; data x_k = [1, 2]; s ~ HalfNormal(1); X ~ N(0, 1)"
    with pytest.raises(interp.InterpError, match="`y_k` has an impossible parameter"):
        interp.parse(f"{head}; y_k ~ MvNormal(X, cov=s^2*x_k*(0.3 + (k == l)), over=k)").fit(progress=False)


@pytest.mark.parametrize("sign", "+-")
def test_noise_outside_its_range_has_no_density(sign):
    spec = interp.parse(f"data y = 0; X ~ N(0, 1); y = X {sign} eps; eps ~ LogNormal(0, 1); target X")
    assert np.all(float(f"{sign}1") * spec.fit(progress=False).posterior["X"] < 0)
