"""In the code for unknowns, an absent value has a stand-in. Generated specs found stand-ins that reached a result."""

import pandas as pd
import pytest

import interp

YEARS = pd.DataFrame({"year": [1, 2, 3, 4], "x": [0.0, 1, 2, 9], "y": [5.0, 1, 2, 5]})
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
    ],
)
def test_arithmetic_with_no_answer_is_not_taken_for_absence(value):
    head = "index m = model; index j = member in m; index t = [1..4]; data y_mj; z_mj ~ N(0, 1); v_t ~ N(0, 1)"
    with pytest.raises(interp.InterpError, match="not a number"):
        interp.parse(f"{head}; a_m = 2*{value}; target a_m, y_mj").fit(RUNS, progress=False)
