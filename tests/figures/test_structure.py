"""What is found from a spec's structure alone: the models' values, constraints and units."""

from pathlib import Path

import pytest
import xarray as xr

import interp
from interp.render.figures.drawing.lettering import typeset_units
from interp.render.figures.fits.axis_units import AxisUnits
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.counterparts import counterpart
from interp.render.figures.structure.regressions import regressions

SPECS = Path(__file__).parents[2] / "specs"
START = "index m = model; data y_m; s ~ HalfNormal(1); a ~ Normal(0, 1); "


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("Z ~ Normal(a, 1); y_m ~ Normal(Z, s)", "y_m"),
        ("Z ~ Normal(a, s); own_m ~ Normal(a, s); y_m ~ Normal(own_m, 1)", "own_m"),
        ("Z ~ Normal(0, 9); u ~ Normal(0, s); b_m ~ Normal(0, s); v_m = u + b_m + Z; y_m ~ Normal(v_m, 1)", "v_m"),
        ("w_m ~ Dirichlet(1, over=m); Z = sum(y_m*w_m, m)", "y_m"),
        ("Z ~ Ensemble(y_m, over=m)", "y_m"),
        ("Z = a*s; analog Z = y_m", "y_m"),
        ("Z = exp(a); Z_m ~ Normal(exp(a), s); y_m ~ Normal(Z_m*s, 1)", "Z_m"),
        # The data are not values of Z in any of these.
        ("Z ~ Normal(0, 9); y_m ~ Normal(a*Z, s)", None),
        ("Z ~ Normal(0, 9); y_m ~ Normal(Z + a, s)", None),
        ("Z ~ Normal(0, 9); y_m ~ Normal(Z + 273.15, s)", None),
        ("Z ~ Normal(0, 9); y_m ~ Normal(-Z, s)", None),
        ("Z ~ Normal(0, 9); Z_m ~ Normal(0, s); y_m ~ Normal(a*Z + Z_m, 1)", None),
        ("Z = sum(y_m*a, m)", None),
    ],
)
def test_the_models_counterpart(statements, expected):
    assert counterpart(interp.parse(f"{START}{statements}; target Z")._model, "Z") == expected


@pytest.mark.parametrize(
    "name", [x.stem for part in ("ensemble", "evidence", "process") for x in (SPECS / part).glob("*.interp")]
)
def test_shipped_specs_have_models_values_and_only_constraints_have_a_line(name):
    model = interp.load(name)._model
    assert counterpart(model, model.targets[0].value.variable) == "X_m"
    assert [each.predictor for each in regressions(model)] == [("X_m", "X")] * ("constraint" in name)


@pytest.fixture(scope="module")
def with_units():
    data = xr.Dataset(
        {name: ("model", [1.0, 2, 4], {"units": units}) for name, units in {"T": "K", "P": "Pa", "C": "degC"}.items()},
        {"model": list("ABC")},
    )
    spec = interp.parse("""
        index m = model; index k = [T, P]
        data T_m; data P_m; data Y_mk from [T, P]; data C_m; data other_m from T
        centre = mean(T_m, m); gap_m = abs(T_m - centre); rms = sqrt(mean(gap_m^2, m)); spread = sqrt(var(T_m, m))
        variance = var(T_m, m); total = sum(T_m, m); tenfold = 10*centre; celsius = centre - 273.15
        ratio_m = P_m/T_m; stacked_k = mean(Y_mk, m); mixed_m = C_m - other_m
        target centre
    """)
    return Record(spec.fit(data))


@pytest.mark.parametrize(
    ("name", "labels", "expected"),
    [
        *((name, {}, "K") for name in ("centre", "gap_m", "rms", "spread")),
        *((name, {}, "") for name in ("tenfold", "stacked_k")),
        *((name, {}, "degC") for name in ("celsius", "mixed_m")),
        ("variance", {}, "K2"),
        ("total", {}, "K"),
        ("ratio_m", {}, "Pa K-1"),
        ("stacked_k", {"k": "P"}, "Pa"),
    ],
)
def test_units_follow_from_the_spec_or_are_left_out(with_units, name, labels, expected):
    assert AxisUnits(with_units, {}).of(name, labels) == expected


def test_given_units_reach_what_must_share_them(with_units):
    units = AxisUnits(with_units, {"T": "mK", "ratio_m": "Pa K-1"})
    assert [units.of(name) for name in ("rms", "ratio_m", "P_m")] == ["mK", "Pa K-1", "Pa"]


@pytest.mark.parametrize(
    ("written", "shown"), [("W m-2 K^-1", "W m⁻² K⁻¹"), ("degC", "°C"), ("km3", "km³"), ("Gt CO2", "Gt CO2")]
)
def test_units_are_typeset(written, shown):
    assert typeset_units(written) == shown
