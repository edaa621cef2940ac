import subprocess
import sys

import pytest

from interp.units.factors import ratio
from interp.units.linear import minus
from interp.units.spelling import parse, stated_units


@pytest.mark.parametrize(
    "spellings",
    [
        ["K", "kelvin", "Kelvin", "degK", "deg K", "degrees_K", "°K", "k", "K anomaly", "K (relative to 1961-1990)"],
        ["degC", "°C", "℃", "ºC", "deg C", "degrees_Celsius", "degree_C", "Celsius", "C", "Degrees C", "oC"],
        ["W m-2 K-1", "W/m2/K", "W/m^2/K", "W m**-2 K**-1", "Wm-2K-1", "W m⁻² K⁻¹", "W/(m² K)", "K-1 W.m-2"],
        ["W m-2", "w/m2", "W m$^{-2}$", "W·m−2", "watts per m2"],
        ["mm/day", "mm day-1", "mm d-1", "mm per day", "MM/DAY", "mm / day"],
        ["kg m-2 s-1", "kg/m2/s", "kgm-2s-1", "kg m^-2 sec^-1"],
        ["hPa", "mb", "millibars", "HPA"],
        ["PgC yr-1", "Pg C/yr", "PgC/year", "PgC a-1"],
        ["%", "percent", "per cent"],
        ["1", "K K-1", "unitless", "m/m", "1.0"],
        ["1e6 km2", "10^6 km^2", "10⁶ km²", "10**6 km2"],
        ["m s-1", "m/s", "ms-1"],
        ["K decade-1", "K/decade", "K per decade"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_spellings_of_one_unit_are_equal(spellings):
    assert {text: parse(text) for text in spellings} == dict.fromkeys(spellings, parse(spellings[0]))
    assert not any(symbol.startswith("`") for symbol in parse(spellings[0]))


@pytest.mark.parametrize("text", ["", " ", "none", "N/A", "-", "unknown", None])
def test_ways_of_stating_no_units(text):
    assert stated_units(text) == ""


@pytest.mark.parametrize(
    ("one", "other", "factor"),
    [
        ("hPa", "Pa", 100),
        ("kg m-2 s-1", "mm/day", 86400),
        ("kg m-2", "mm", 1),
        ("%", "1", 0.01),
        ("K/yr", "degC/decade", 10),
        ("GtC", "PgC", 1),
        ("kg C m-2", "g m-2", 1000),
        ("ppm", "1e-06", 1),
        ("ppm", "ppb", 1000),
        ("psu", "0.001", 1),
        ("Sv", "m3 s-1", 1e6),
        ("1e6 km2", "m2", 1e12),
        ("mm/month", "mm/yr", 12),
        ("m SLE", "mm SLE", 1000),
    ],
)
def test_certain_factors(one, other, factor):
    found = ratio(minus(parse(one), parse(other)))
    assert (found.factor, found.doubt) == (pytest.approx(factor), "")


@pytest.mark.parametrize(("one", "other"), [("mm/month", "mm/day"), ("degF", "K"), ("kg m-2", "m"), ("mm SLE", "m")])
def test_doubtful_factors(one, other):
    assert ratio(minus(parse(one), parse(other))).doubt


@pytest.mark.parametrize(("one", "other"), [("K", "Pa"), ("GtC", "GtCO2"), ("Gt", "mm"), ("Gt", "Gt/yr"), ("K", "1")])
def test_units_of_different_things(one, other):
    found = ratio(minus(parse(one), parse(other)))
    assert found.factor is None and not found.unread


@pytest.mark.parametrize("text", ["W/m2 K", "widgets", "1995-2014", "2xCO2", "95%", "$US <b>", "((", "a/", "9**9**9"])
def test_what_cannot_be_read_is_not_called_different(text):
    assert ratio(minus(parse(text), parse("K"))).unread


def test_udunits_is_not_imported_for_spellings_that_agree():
    program = """
import sys, xarray as xr, interp
units = {"F": "W/m2", "G": "W m-2", "T": "degC", "L": "W m^-2 K^-1"}
data = xr.Dataset({name: ("model", [1.0, 2], {"units": x}) for name, x in units.items()}, {"model": ["A", "B"]})
spec = interp.parse("index m = model; data F_m; data G_m; data T_m; data L_m; R_m = F_m - G_m - L_m*T_m; target R_m")
assert spec._bind(data, None).bound.units.of("R_m") == "W/m2" and "cf_units" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
