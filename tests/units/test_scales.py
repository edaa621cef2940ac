"""Units that differ by more than their zero."""

import numpy as np
import pytest

from interp import InterpError
from interp.units.transfer import in_units_of

PRESSURES = {"P": ([100900, 101200, 101600], "Pa"), "Q": ([1010, 1011, 1015], "hPa"), "T": ([1, 2, 4], "K")}
READ = "data P_m; data Q_m; data T_m; target T_m, P_m, Q_m\n"


@pytest.mark.parametrize(
    "statements",
    [
        "x_m = P_m + T_m",
        "x_m = P_m > T_m",
        "x_m = minimum(P_m, T_m)",
        "x_m = if(Q_m > 1010, P_m, T_m)",
        "P_m ~ Normal(T_m, 1)",
        "P_m ~ Normal(0, T_m)",
        "P_m ~ LogNormal(log(T_m), 1)",
        "P_m = T_m + e_m; e_m ~ Normal(0, 1)",
        "x ~ Normal(0, 1); P_m ~ Normal(x, 1); T_m ~ Normal(x, 1)",
        "x ~ Ensemble(P_m, over=m); analog x = T_m",
        "x = var(P_m, m) - sd(P_m, m)",
        "x_m = pdf(P_m, Normal(T_m, 1))",
        "keep m where P_m > T_m",
        "require all(P_m > T_m, m)",
        "index k = [P, T]; data Y_mk from [P, T]; x_m = mean(Y_mk, k)",
        "index k = [P, T]; data Y_mk from [P, T]; x_m = Y_mk[k=T] - P_m",
    ],
)
def test_different_things_cannot_meet(bound, statements):
    with pytest.raises(InterpError, match=r"(?s)added or compared here: .* is in Pa .*different things"):
        bound(READ + statements, **PRESSURES)


@pytest.mark.parametrize(
    "statements",
    [
        "x_m = P_m/100 - Q_m",
        "to_Pa = 100; x_m = P_m - to_Pa*Q_m",
        "x_m = P_m + 1*T_m",
        "x_m = P_m/Q_m/100 - 1",
        "x_m = log(P_m) + exp(-T_m^2) + exp(-T_m/Q_m)",
        "s = 2; P_m ~ Normal(0, s); T_m ~ Normal(0, s)",
        "a ~ Normal(0, 1); P_m ~ Normal(a*Q_m, 1)",
        "x_m = (P_m - mean(P_m, m))/sd(P_m, m) - (Q_m - mean(Q_m, m))/sd(Q_m, m)",
        "index k = [P, T]; data Y_mk from [P, T]; z_mk = Y_mk/sd(Y_mk, m); x_m = sum(z_mk^2, k)",
        "index k = [P, T]; data Y_mk from [P, T]; x_m = Y_mk[k=T] - T_m",
        'index k = [P, T]; data Y_mk from [P, T]; x_m = mean(Y_mk, k, where=k != "P") - T_m',
        'index k = [P, T]; data Y_mk from [P, T]; x_mk = if(k == "P", Y_mk - P_m, Y_mk - T_m)',
        'index k = [P, T]; data Y_mk from [P, T]; keep k where k == "T"; x_m = mean(Y_mk, k)',
        "index k = [a, b]; mu_k ~ Normal(0, 9); P_m ~ Normal(mu_k[k=a], 1); T_m ~ Normal(mu_k[k=b], 1)",
        'index k = [a, b]; x_mk = if(k == "a", P_m, T_m)',
    ],
)
def test_specs_that_are_right_are_left_alone(bound, statements):
    known = bound(READ + statements, **PRESSURES)
    assert not known.bound.units.conversions and not known.bound.units.warnings
    assert known["Q_m"].tolist() == PRESSURES["Q"][0] and known["P_m"].tolist() == PRESSURES["P"][0]


def test_a_sum_over_time_may_be_an_integral(bound):
    known = bound("data R_mt; data M_m; x_m = sum(R_mt, t) - M_m; target x_m", R=([[1, 2]], "Gt/yr"), M=([2], "Gt"))
    assert known["x_m"] == [1] and known.bound.units.of("x_m") == "Gt"


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("x_m = P_m - Q_m", [-100, 100, 100]),
        ("x_m = Q_m - P_m", [100, -100, -100]),
        ("x_m = P_m > Q_m", [0, 1, 1]),
        ("x_m = P_m/Q_m - 1", [-1 / 1010, 1 / 1011, 1 / 1015]),
        ("x_m = 100*(P_m - Q_m)/Q_m", [-100 / 1010, 100 / 1011, 100 / 1015]),
        ("x_m = log(P_m) - log(Q_m)", np.log([1009 / 1010, 1012 / 1011, 1016 / 1015])),
        ("d_m = abs(P_m - Q_m); x_m = exp(-d_m/(0.5*mean(d_m, m)))", np.exp([-2, -2, -2])),
    ],
)
def test_data_are_converted_if_no_number_depends_on_it(bound, statements, expected):
    known = bound(f"{READ}{statements}; target x_m", **PRESSURES)
    assert known["x_m"] == pytest.approx(expected)
    assert known.bound.units.conversions == (
        "Q_m: Q in the Dataset was converted from hPa to Pa, by multiplying by 100",
    )


def test_one_layer_of_a_stack_is_converted(bound):
    known = bound("index k = [P, Q]; data Y_mk from [P, Q]; x_m = mean(Y_mk, k); target x_m", **PRESSURES)
    assert known["x_m"].tolist() == [100950, 101150, 101550] and known.bound.units.of("x_m") == "Pa"


def test_observed_rain_takes_the_units_of_the_models(bound):
    text = "data obs; data pr_m; x_m = pr_m - obs; target x_m"
    known = bound(text, pr=([1, 2], "mm/day"), obs=(3 / 86400, "kg m-2 s-1"))
    assert known["x_m"] == pytest.approx([-2, -1]) and "water" in known.bound.units.conversions[0]


def test_a_product_is_converted(bound):
    data = {"F": ([4], "W m-2"), "T": ([2], "K"), "L": ([1500], "mW m-2 K-1")}
    assert bound("data F_m; data T_m; data L_m; x_m = F_m - L_m*T_m; target x_m", **data)["x_m"] == pytest.approx([1])


@pytest.mark.parametrize(
    "statements",
    [
        "x ~ Normal(1000, 50); P_m ~ Normal(x, 1); Q_m ~ Normal(x, 1)",
        "x_m = exp(-((P_m - Q_m)/2)^2)",
        "x_m = P_m - Q_m; keep m where Q_m > 1010",
        "x_m = P_m - Q_m; y_m = P_m/100 - Q_m",
        "x_m = P_m - Q_m; y_m = 100*Q_m; target y_m",
        "v_m ~ Dirichlet(1, over=m); data obs = mean(Q_m, m); obs ~ Normal(sum(v_m*P_m, m), 2)",
    ],
)
def test_nothing_is_converted_if_a_number_could_be_in_either_unit(bound, statements):
    with pytest.raises(InterpError, match=r"(?s)could be meant in either.*`Q_m\*100` is in Pa and `P_m/100` is in hPa"):
        bound(READ + statements, **PRESSURES)


def test_months_are_not_converted_to_days(bound):
    with pytest.raises(InterpError, match="months differ in length"):
        bound("data a_m; data b_m; x_m = a_m - b_m; target x_m", a=([1], "mm/day"), b=([30], "mm/month"))


def test_units_that_cannot_be_read_are_used_with_a_warning(bound):
    text = "data a_m; data b_m; x_m = a_m - b_m; target x_m"
    units = bound(text, a=([1], "K"), b=([3], "gizmos")).bound.units
    assert "`gizmos` could not be read" in units.warnings[0] and (units.of("x_m"), units.of("b_m")) == ("", "gizmos")
    units = bound(text, a=([1], "$US <b>"), b=([3], "$US <b>")).bound.units
    assert not units.warnings and units.of("x_m") == "$US <b>"


@pytest.mark.parametrize(
    ("given", "wanted", "expected"),
    [
        (([1010], "hPa"), ([1e5], "Pa"), 101000),
        (([288.15], "K"), ([14], "degC"), 15),
        (([15], "degC"), ([287], "K"), 288.15),
        (([2], "K"), ([3], "degC"), 2),
        (([4], "degC"), ([3], "K"), 4),
        (([288], ""), ([14], "degC"), 288),
        (([288], "K"), ([0.5], "degC"), "different zeros"),
        (([0.5], "degC"), ([274], "K"), "different zeros"),
        (([288], "K"), ([1], "K"), "different zeros"),
        (([1], "K"), ([1], "Pa"), "different things"),
    ],
)
def test_values_are_put_in_the_units_of_another_binding(bound, given, wanted, expected):
    source, target = (bound("data y_m; target y_m", y=each).bound for each in (given, wanted))
    if isinstance(expected, str):
        with pytest.raises(InterpError, match=expected):
            in_units_of(source.arrays["y_m"], source, "y_m", target)
    else:
        values, notes = in_units_of(source.arrays["y_m"], source, "y_m", target)
        assert values == pytest.approx([expected]) and bool(notes) == (expected != given[0][0])


def test_a_stack_is_put_in_other_units_layer_by_layer(bound):
    text = "index k = [P, T]; data Y_mk from [P, T]; target Y_mk"
    source = bound(text, P=([1010], "hPa"), T=([15], "degC")).bound
    target = bound(text, P=([1e5], "Pa"), T=([287], "K")).bound
    assert in_units_of(source.arrays["Y_mk"], source, "Y_mk", target)[0].tolist() == [[101000, 288.15]]


BIAS = "data A_m; data obs; x_m = A_m - obs; target x_m"


@pytest.mark.parametrize("units", ["psu", "0.001"])
def test_practical_salinity_is_no_fraction(bound, units):
    known = bound(BIAS, A=([34, 35, 36], units), obs=(35, "1", "Sea Water Practical Salinity"))
    assert known["x_m"].tolist() == [-1, 0, 1]


def test_values_that_are_alike_are_not_converted_far_apart(bound):
    with pytest.raises(InterpError, match="mislabelled"):
        bound(BIAS, A=([1010, 1012, 1014], "Pa"), obs=(1012, "hPa"))
