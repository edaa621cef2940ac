"""The units that each variable is found to have."""

import pytest

import interp

DATA = {
    "T": ([1, 2, 4], "K"),
    "P": ([3, 5, 6], "Pa"),
    "F": ([3, 4, 6], "W m-2"),
    "w": ([1, 2, 3], ""),
    "S": ([[1, 2, 4], [2, 3, 5], [1, 5, 6]], "Gt/yr"),
}
READ = "data T_m; data P_m; data F_m; data w_m; data S_mt; target T_m, P_m, F_m, w_m, S_mt\n"


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("x = mean(abs(T_m - median(T_m, m)), m, weights=P_m)", "K"),
        ("x = var(T_m, m)", "K2"),
        ("x = sqrt(mean(T_m^2, m))", "K"),
        ("x = mean(F_m/T_m, m)", "W m-2 K-1"),
        ("x = sum(w_m*T_m, m)/sum(w_m, m)", "K"),
        ("x = sum(T_m, m)/count(m)", "K"),
        ("x = mean(T_m*(P_m > 4), m)", "K"),
        ("x = mean(if(P_m > 4, T_m, 0), m) + 1.5", "K"),
        ("x = mean(trend(S_mt, t), m)", "Gt yr-2"),
        ("x = mean(first(S_mt > 1, t), m)", "yr"),
        ("x = cov(T_m, P_m, m)", "K Pa"),
        ("x = mean(smooth(S_mt, t, df=2), m, t)", "Gt/yr"),
        ("x = 1/mean(T_m, m)", "K-1"),
        ("x ~ Ensemble(P_m, over=m, weights=exp(-T_m))", "Pa"),
        ("v_m ~ Dirichlet(1, over=m); x = sum(v_m*T_m, m)", "K"),
        ("solve x = mean(T_m, m, weights=1/(1 + (T_m - x)^2)) from 0", "K"),
        ("estimate x from 0 minimizing sum((P_m - x*T_m)^2, m)", "Pa K-1"),
        ("x ~ Normal(0, 5); c ~ Normal(0, 5); P_m ~ Normal(x*T_m + c, 1)", "Pa K-1"),
        ("x ~ HalfNormal(1); r ~ Beta(2, 2); b_m ~ N(0, (1 - r)*x^2); T_m ~ Normal(b_m, 1)", "K"),
        ("x ~ Gamma(2, rate=1); T_m ~ Exponential(rate=x)", "K-1"),
        ("data obs = 2; x ~ Normal(0, 9); obs ~ Normal(x, 1); analog obs = T_m", "K"),
        # A number may hide a conversion, or have units of its own.
        ("x = 10*mean(T_m, m)", ""),
        ("x = 3.7/mean(F_m/T_m, m)", ""),
        ("x = mean(w_m*T_m, m)", ""),
        ("x = mean(sum(S_mt, t), m)", ""),
        ("x = exp(mean(T_m, m))", ""),
        ("x = corr(T_m, P_m, m)", ""),
        ("x = prod(T_m, m)*mean(P_m, m)", ""),
        ("x = mean(T_m, m)^0.5", ""),
        ("x ~ HalfNormal(1); a ~ Normal(0, x); b ~ Normal(0, x); T_m ~ Normal(a, 1); P_m ~ Normal(b, 1)", ""),
    ],
)
def test_units_follow_from_the_spec_or_are_left_out(bound, statements, expected):
    assert bound(f"{READ}{statements}; target x", **DATA).bound.units.of("x") == expected


@pytest.mark.parametrize("name", ["correlated_random_effects", "random_effects", "single_model"])
def test_shipped_specs_give_the_target_the_units_of_the_data(name, dataset):
    data = dataset(ECS=([2, 3, 4], "K")).assign_coords(model=["A", "B", "UKESM1-0-LL"])
    assert interp.load(name)._bind(data, None).bound.units.of("X") == "K"


@pytest.mark.parametrize("name", ["sequential_constraints", "joint_constraints"])
def test_each_layer_of_a_stack_has_its_own_units(name, dataset):
    data = dataset(ECS=([2, 3, 4], "K"), BRI=([1, 2, 2], "% K-1"), ZHA=([1, 3, 2], "W m-2"))
    units = interp.load(name)._bind(data, None).bound.units
    assert [units.of("a_k", {"k": label}) for label in ("BRI", "ZHA")] == ["% K-2", "W m-2 K-1"]
    assert [units.of("sigma_reg_k", {"k": "ZHA"}), units.of("sigma_reg_k"), units.of("X")] == ["W m-2", "", "K"]


def test_factors_without_units_leave_the_units_of_a_process_model(dataset):
    data = dataset(beta=([1, 2, 3], "PgC ppm-1"))
    data["includes"] = (("model", "process"), [[1], [0], [1]])
    for name in ("process_bias", "multiplicative_processes", "additive_processes"):
        assert (
            interp.load(name)._bind(data.assign_coords(process=["nitrogen"]), None).bound.units.of("X") == "PgC ppm-1"
        )


def test_a_name_for_presence_keeps_the_units(bound):
    text = "index k = [Z]; data Z_mk from [Z]; has_mk = present(Z_mk)"
    known = bound(f"{text}; x_k = mean(Z_mk, m, where=has_mk); target x_k", Z=([1, 2], "mm"))
    assert known.bound.units.of("x_k") == "mm"
