"""Kelvins against degrees Celsius, and values that do not belong with the rest."""

import numpy as np
import pytest
import xarray as xr

import interp
from interp import InterpError

CELSIUS = np.array([13.5, 14.0, 15.5])
ABSOLUTE = {"T": (CELSIUS + 273.15, "K"), "obs": (14.5, "degC")}
READ = "data T_m; data obs\n"
HIERARCHY = "s ~ HalfNormal(1); b_m ~ Normal(0, s); T_m ~ Normal(X + b_m, 0.1); obs ~ Normal(X, 0.2); target X\n"


@pytest.mark.parametrize(
    "statements",
    [
        "x_m = T_m - obs; target x_m",
        "x_m = minimum(1, 0.5/abs(T_m - obs)); target x_m",
        "x_m = T_m > obs; target x_m",
        "x_m = pdf(obs, Normal(T_m, 1)); target x_m",
        "data y = 3; x = y + cov(T_m, T_m, m)/var(T_m, m)*(obs - mean(T_m, m)); target x",
        "x = (mean(T_m, m) + obs)/2; target x",
        "w_m = 1/(1 + (T_m - mean(T_m, m))^2); x = sum(w_m*T_m, m)/sum(w_m, m) - obs; target x",
        "w_m ~ Dirichlet(1, over=m); obs ~ Normal(sum(w_m*T_m, m), 1); target w_m",
        "bias ~ Normal(0, 2); obs ~ Normal(mean(T_m, m) + bias, 1); target bias",
        HIERARCHY + "X ~ Normal(288, 5)",
        HIERARCHY + "X ~ Uniform(0, 400)",
        "x_m = T_m - obs; keep m where T_m > 280; target x_m",
    ],
)
def test_absolute_temperatures_are_put_on_the_models_scale(bound, statements):
    known = bound(READ + statements, **ABSOLUTE)
    assert known["obs"] == pytest.approx(287.65) and known["T_m"] == pytest.approx(CELSIUS + 273.15)
    assert known.bound.units.conversions == ("obs: obs in the Dataset was converted from degC to K, by adding 273.15",)


@pytest.mark.parametrize("statements", [HIERARCHY + "X ~ Normal(15, 5)", "x_m = (T_m - obs)*(obs > 0); target x_m"])
def test_the_numbers_of_the_spec_can_choose_the_scale(bound, statements):
    known = bound(READ + statements, **ABSOLUTE)
    assert known["obs"] == 14.5 and known["T_m"] == pytest.approx(CELSIUS) and known.bound.units.of("T_m") == "degC"


@pytest.mark.parametrize(
    "statements",
    [
        "x_m = abs(T_m - obs)*(T_m > 280)*(obs > 10); target x_m",
        "a ~ Normal(0, 1); c ~ Normal(0, 9); data y_m = 1; y_m ~ Normal(a*T_m + c, 1); x = a*obs + c; target x",
        HIERARCHY + "X ~ Normal(0, 1000); warm = X > 20; target warm",
    ],
)
def test_numbers_that_could_be_on_either_scale_stop_a_conversion(bound, statements):
    with pytest.raises(InterpError, match=r"(?s)different zeros.*either scale.*`T_m - 273.15` is in degC"):
        bound(READ + statements, **ABSOLUTE)


@pytest.mark.parametrize("obs", [(14.5, "degC"), (0.5, "degC"), (0.5, "K"), (14.5, "")])
@pytest.mark.parametrize(
    "statements",
    [
        "x_m = abs(T_m - 273.15 - obs); target x_m",
        "d_m = T_m - obs; x_m = abs(d_m - mean(d_m, m)); target x_m",
        "x = sd(T_m - obs, m); target x",
        "x_m = T_m - mean(T_m, m) + obs; target x_m",
        "x_m = T_m + obs; target x_m",
        "offset ~ Normal(0, 100); obs ~ Normal(offset + mean(T_m, m), 1); target offset; analog obs = T_m",
        "offset ~ Normal(-273, 20); obs ~ Normal(offset + mean(T_m, m), 1); target offset",
        "offset ~ Uniform(-500, 500); obs ~ Normal(offset + mean(T_m, m), 1); target offset",
        "X ~ Normal(0, 10); level ~ Normal(0, 1000); T_m ~ Normal(level + X, 1); obs ~ Normal(X, 1); target X",
        "a ~ N(0, 1); c ~ N(0, 1); d ~ N(0, 1); data y_m = 1; y_m ~ N(a*T_m + c, 1); x = a*obs + d; target x",
        "x = sum((T_m - mean(T_m, m))*(T_m - obs), m); target x",
        "a ~ Normal(0, 1); obs ~ Normal(a*mean(T_m, m), 1); target a",
        "X ~ Normal(0, 10); Y ~ Normal(0, 10); T_m ~ Normal(X, 1); obs ~ Normal(Y, 1); target X",
    ],
)
def test_specs_in_which_the_zero_does_not_matter_are_left_alone(bound, statements, obs):
    known = bound(READ + statements, **ABSOLUTE | {"obs": obs})
    assert known["obs"] == obs[0] and known["T_m"].tolist() == (CELSIUS + 273.15).tolist()
    assert not known.bound.units.conversions


def test_differences_in_kelvins_and_in_celsius_are_one_unit(bound):
    known = bound(READ + HIERARCHY + "X ~ Normal(0, 10)", T=([3, 4, 6], "K"), obs=(5, "degC"))
    assert known["obs"] == 5 and known["T_m"].tolist() == [3, 4, 6] and not known.bound.units.conversions


@pytest.mark.parametrize(
    ("level", "obs"),
    [(288, (0.5, "degC")), (274, (0.5, "degC")), (288, (0.5, "K")), (279, (6, "degC", "warming")), (295, (6, "degC"))],
)
@pytest.mark.parametrize("statements", ["x_m = abs(T_m - obs); target x_m", HIERARCHY + "X ~ Normal(0, 1000)"])
def test_an_anomaly_is_never_shifted_to_meet_an_absolute_temperature(bound, statements, level, obs):
    with pytest.raises(InterpError, match=r"(?s)different zeros.*subtract each series' mean"):
        bound(READ + statements, T=(level + np.array([-1, 0, 1]), "K"), obs=obs)


def test_a_difference_beside_converted_data_stays_as_it_is(bound):
    text = READ + "data dT_m from rise; bias_m = T_m - obs; future_m = obs + dT_m; target bias_m, future_m, dT_m"
    known = bound(text, **ABSOLUTE, rise=([4, 5, 6], "degC"))
    assert known["dT_m"].tolist() == [4, 5, 6] and known["bias_m"] == pytest.approx(CELSIUS - 14.5)
    assert known["future_m"].tolist() == [18.5, 19.5, 20.5] and known.bound.units.of("future_m") == "degC"


def test_layers_on_different_scales_are_converted(bound):
    text = "index k = [a, b]; data Y_mk from [a, b]; x_m = mean(Y_mk, k); target x_m"
    assert bound(text, a=(CELSIUS, "degC"), b=(CELSIUS + 274.15, "K"))["x_m"] == pytest.approx(CELSIUS + 0.5)


def test_each_variable_is_named_for_its_own_scale(bound):
    text = "c_m = T_m - 273.15; k = obs + 273.15; same = mean(T_m, m); spread = sd(T_m, m); target c_m, k"
    units = bound(READ + text, **ABSOLUTE).bound.units
    assert [units.of(name) for name in ("c_m", "k", "same", "spread")] == ["degC", "K", "K", "K"]
    text = "offset ~ Normal(0, 1000); X ~ Normal(0, 1000); Y = X + offset; T_m ~ N(X, 1); obs ~ N(Y, 1); target Y"
    units = bound(READ + text, **ABSOLUTE).bound.units
    assert (units.of("X"), units.of("Y")) == ("K", "degC")


MEAN = "data y_m; x = mean(y_m, m); target x"


@pytest.mark.parametrize(
    "y",
    [
        ([287, 288, 14.5, 289], "K"),
        ([14, 15, 288, 13], "degC"),
        ([0.4, 0.6, 288, 0.5], "K"),
        ([287, 288, 0, 289], "K"),
        ([287, 288, 14.5, 289], ""),
        ([3.1, 2.5, 276.4, 4], ""),
    ],
)
def test_one_model_that_is_off_by_273_is_named(bound, y):
    with pytest.raises(InterpError, match=r"mix temperature scales.* for \[C\]"):
        bound(MEAN, y=y)
    assert bound(MEAN + '; keep m where m != "C"', y=y)["x"] == pytest.approx(np.mean(np.delete(y[0], 2)))


def test_a_mean_and_its_spread_may_share_a_variable():
    data = xr.DataArray([288, 0.5], {"kind": ["mean", "sd"]}, name="y", attrs={"units": "K"})
    spec = interp.parse("index k = kind; data y_k; X ~ Normal(y_k[k=mean], y_k[k=sd]); target X")
    assert spec.check(data).to_dict()["warnings"] == []


def test_part_of_a_series_that_is_off_by_273_is_caught(bound):
    with pytest.raises(InterpError, match=r"mix temperature scales.* for \[B\]"):
        bound("data y_mt; x_m = trend(y_mt, t); target x_m", y=([[287, 288, 289], [287, 288, 16]], "K"))


@pytest.mark.parametrize("formula", ["y_mt - mean(y_mt, t)", "if(y_mt > 200, y_mt - 273.15, y_mt)"])
def test_a_model_that_is_off_without_harm_draws_a_warning(bound, formula):
    known = bound(f"data y_mt; x_mt = {formula}; target x_mt", y=([[287, 288], [14, 15], [286, 287]], "K"))
    assert "for [B]. That does not change this result" in known.bound.units.warnings[0]


@pytest.mark.parametrize(
    "y",
    [
        ([10, 20, 290, 15], "mm"),
        ([10, 60, 290, 15], ""),
        ([0, 0, 280, 0], ""),
        ([5, 280], ""),
        ([190, 240, 310, 220], "K"),
        ([-70, -20, 35, 10], "degC"),
        ([20, 90, 160, 230, 500, 900], "K"),
        ([0, 2e22, 3e22, 1e21], "J"),
        ([1e-30, 1e-9, 1, 1e3], ""),
    ],
)
def test_wide_ranges_are_no_fault(bound, y):
    assert not bound(MEAN, y=y).bound.units.warnings


@pytest.mark.parametrize(
    "y", [([1, 2, 8.3e18, 3], ""), ([1, 2, -1e34, 3], "mm"), ([287, 288, 9999, 286], "K"), ([1, 2, -32768, 3], "degC")]
)
def test_fill_values_of_any_size_are_caught(bound, y):
    with pytest.raises(InterpError, match=r"fill value.* for \[C\]"):
        bound(MEAN, y=y)


@pytest.mark.parametrize("name", ["dT", "ECS", "delta_tas"])
def test_a_difference_is_known_by_its_usual_names(bound, name):
    data = {"T": ([277, 278, 279], "K"), name: ([4, 5, 6], "degC")}
    known = bound(f"data T_m; data D_m from {name}; before_m = T_m - D_m; target before_m", **data)
    assert known["before_m"].tolist() == [273, 273, 273]
