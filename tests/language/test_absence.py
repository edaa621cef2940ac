"""Absent values, `keep` and `solve`, on synthetic data."""

import jax
import numpy as np
import pandas as pd
import pytest
from language.running import Compiled, errors, values
from scipy import optimize

import interp

TABLE = pd.DataFrame({"model": list("ABCD"), "y": [1.0, -2.0, 4.0, 0.0], "z": [2.0, np.nan, 1.0, 5.0]})
GIVEN = "index m, n = model; data y_m; data z_m; used_m = y_m + z_m\n"
RUNS = pd.DataFrame(
    {"model": list("AAABB"), "member": [1, 2, 3, 1, 2], "y": [1, 2, 6, 3, 5], "z": [4, np.nan, 2, 7, np.nan]}
)
RAGGED = "index m = model; index j = member in m; data y_mj; data z_mj; used_mj = y_mj + z_mj\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("present(z_m)", [1, 0, 1, 1]),
        ("present(0*z_m + y_m)", [1, 0, 1, 1]),
        ("if(present(z_m), z_m, -1)", [2, -1, 1, 5]),
        ("y_m > 0 and z_m > 1", [1, 0, 0, 0]),
        ("y_m < 0 or z_m > 1", [1, 1, 0, 1]),
        ("count(z_n, n)", [3] * 4),
        ("sum(z_n, n, where=present(z_n))", [8] * 4),
        ("present(max(y_n, n, where=y_n > y_m))", [1, 1, 0, 1]),
        ("count(n, where=y_n > y_m)", [1, 3, 0, 2]),
    ],
)
def test_absence_can_be_tested_for_and_left_out(text, expected):
    assert list(values(f"{GIVEN}a_m = {text}; target a_m", TABLE).values()) == expected


@pytest.mark.parametrize(
    "text",
    [
        *("0*z_m", "z_m^0", "1^z_m", "z_m > 1", "not z_m", "minimum(z_m, 0)", "if(z_m > 1, 1, 2)"),
        *("z_m > 1 and y_m > 0", "pdf(z_m, N(0, 1))", "X*z_m", "if(z_m > 1, X, 0)"),
        *(f"{name}(z_n, n)" for name in ("sum", "mean", "max", "median", "any", "sd")),
        "mean(y_n, n, weights=z_n)",
    ],
)
def test_absence_spreads_to_a_target(text):
    (message,) = errors(f"{GIVEN}X ~ N(0, 1); a_m = {text}; target a_m", TABLE)
    assert message.startswith("an absent value reaches the target `a_m`")
    assert message.endswith("`z_m` is absent for [B]")


@pytest.mark.parametrize(
    "text", ["log(y_m)", "y_m/y_m", "y_m^0.5", "sqrt(y_m) > 0", "if(log(y_m) > 0, 1, 2)", "X*log(y_m)", "log(y_m)^0"]
)
def test_nan_from_arithmetic_is_an_error_and_not_absence(text):
    (message,) = errors(f"{GIVEN}X ~ N(0, 1); a_m = {text}", TABLE)
    assert "does not give a number" in message


def test_absent_observation_may_have_absent_parameters():
    program = Compiled(f"{GIVEN}X ~ N(0, 1); z_m ~ Normal(X*z_m, z_m)", TABLE)
    assert program.log_density("z_m", X=1) == pytest.approx((-np.log(TABLE.z * np.sqrt(2 * np.pi))).fillna(0))


@pytest.mark.parametrize(
    ("text", "slope"),
    [
        ("sum(X*z_m, m, where=present(z_m))", 8),
        ("sum(X/y_m, m, where=y_m != 0)", 1 - 1 / 2 + 1 / 4),
        ("sum(if(y_m > 0, X*log(y_m), X), m)", np.log(4) + 2),
        ("sum(if(y_m <= 0, 0, sqrt(X*y_m)), m)", (1 + 2) / 2),
    ],
)
def test_entries_left_out_do_not_spoil_the_gradient(text, slope):
    program = Compiled(f"{GIVEN}X ~ HalfNormal(1); a = {text}", TABLE)
    with jax.enable_x64(True):
        assert float(jax.grad(lambda x: program.trace(X=x)["a"]["value"])(1.0)) == pytest.approx(slope)


def test_reduction_skips_the_members_that_a_variable_lacks():
    found = values(
        f"{RAGGED}a_m = mean(z_mj, j); b_m = mean(y_mj, j); c_m = sum(y_mj*z_mj, j); target a_m, b_m, c_m", RUNS
    )
    assert list(found.values()) == [3, 7, 3, 4, 16, 21]


def test_member_with_a_gap_is_not_skipped():
    table = pd.DataFrame({"model": "A", "member": [1, 1, 2, 2], "year": [1, 2, 1, 2], "y": [1, 2, 3, np.nan]})
    text = "index m = model; index j = member in m; index t = year; data y_mjt; a_mt = mean(y_mjt, j)"
    assert values(f"{text}; target a_mt[t=1]", table) == {"a_mt[A,1]": 2}
    assert "`y_mjt` is absent for [A,2,2]" in errors(f"{text}; target a_mt", table)[0]


@pytest.mark.parametrize(
    ("keeps", "left"),
    [
        ("keep m where y_m > 0", "AC"),
        ("keep n where y_n > 0", "AC"),
        ('keep m where m != "B"', "ACD"),
        ("keep m where y_m > mean(y_n, n)", "AC"),
        ("keep m where y_m >= 0; keep m where y_m > mean(y_n, n)", "AC"),
        ("keep m where z_m > 1; keep m where present(z_m)", "AD"),
    ],
)
def test_keep_drops_labels_for_every_index_before_the_rest_is_computed(keeps, left):
    y = TABLE.set_index("model").y[list(left)]
    expected = {f"a_m[{model}]": value for model, value in (y - y.mean()).items()}
    assert values(f"{GIVEN}{keeps}; a_m = y_m - mean(y_n, n); target a_m", TABLE) == pytest.approx(expected)


def test_keep_of_models_and_of_members():
    text = f"{RAGGED}a = sum(y_mj, m, j); target a"
    assert values(f"{text}; keep m where count(j) > 2", RUNS) == {"a": 9}
    assert values(f"{text}; keep j where y_mj > mean(y_mj, j)", RUNS) == {"a": 11}


def test_keep_removes_what_would_fail():
    assert values(f"{GIVEN}keep m where y_m > 0; a = sum(log(y_m), m); target a", TABLE) == {"a": np.log(4)}


def test_solve_through_other_definitions():
    def weighted_mean(centre):
        return np.average(TABLE.y, weights=1 / (9 + (TABLE.y - centre) ** 2))

    text = f"{GIVEN}w_m = 1/(9 + (y_m - c)^2); solve c = mean(y_m, m, weights=w_m) from mean(y_m, m); target c"
    expected = pytest.approx(optimize.brentq(lambda c: weighted_mean(c) - c, -2, 4), abs=1e-9)
    assert values(text, TABLE)["c"] == expected
    assert Compiled(text, TABLE).value("c") == expected


def test_solve_of_an_array():
    found = values("index i = [1..3]; solve x_i = (x_i + i/x_i)/2 from 1; target x_i")
    assert list(found.values()) == pytest.approx(np.sqrt([1, 2, 3]), abs=1e-10)


def test_solve_treats_its_start_like_any_other_value():
    assert values("solve x = if(not x > 1, 5, x) from 2; target x") == {"x": 2}


@pytest.mark.parametrize("text", ["x = 2*x from 1", "x = -x from 1", "x = x^0.5 from -1", "x = 1/x from 0"])
def test_solve_that_does_not_converge(text):
    with pytest.raises(interp.InterpError, match="does not converge"):
        values(f"solve {text}; target x")


def test_a_member_that_only_the_other_branch_lacks_is_not_skipped():
    runs = pd.DataFrame({"model": "A", "member": [1, 2, 3], "a": [1, 3, np.nan], "b": [10, np.nan, 20]})
    text = """index m = model; index j = member in m; index k = [a, b]; data a_mj; data b_mj
        x_mjk = if(k == "a", a_mj, b_mj); X_k = mean(x_mjk, m, j, where=present(x_mjk))
        filled = mean(if(present(a_mj), a_mj, b_mj), m, j); clipped = mean(if(a_mj > 2, 2, a_mj), m, j)
        target X_k, filled, clipped"""
    assert values(text, runs) == pytest.approx({"X_k[a]": 2, "X_k[b]": 15, "filled": 8, "clipped": 1.5})
