"""Real data, restated in other units, must give the answer of the files as they are."""

import pytest
import xarray as xr

import interp

SUMMER = {"region": "NEU", "season": "JJA"}


def restated(dataset, name, units, factor=1, shift=0):
    return dataset.assign({name: (dataset[name].astype(float) * factor + shift).assign_attrs(units=units)})


@pytest.fixture(scope="module")
def europe(shared):
    files = {"cmip": "cmip5_tas_europe.nc", "obs": "obs_w5e5_tas_europe.nc"}
    return {name: xr.load_dataset(shared / "data/regional" / file) for name, file in files.items()}


@pytest.mark.parametrize("source", ["cmip", "obs"])
def test_reliability_weights_with_one_source_in_kelvins(shared, europe, source):
    spec = interp.load(shared / "acceptance/specs/rea.interp")
    result = spec.fit(europe | {source: restated(europe[source], "tas", "K", shift=273.15)}, select=SUMMER)
    assert result.summary.loc["dT", "mean"] == pytest.approx(1.696011, rel=1e-5)
    assert any("was converted" in line for line in result.account["data"])


def test_kriging_has_an_offset_and_needs_no_conversion(shared, europe):
    spec = interp.load(shared / "acceptance/specs/kriging.interp")
    known = spec._bind(europe | {"cmip": restated(europe["cmip"], "tas", "K", shift=273.15)}, SUMMER)
    assert not known.bound.units.conversions and known["T_mt"].min() > 273 and known["T_obs_h"].max() < 20
    assert (known.bound.units.of("dT"), known.bound.units.of("offset")) == ("K", "degC")


def test_climwip_with_observed_pressure_in_hectopascals(shared):
    settings = ["data T_mc from psl_anom", "data T_obs_c from psl_anom_obs"]
    spec = interp.load(shared / "acceptance/specs/climwip.interp", set=settings)
    data = xr.load_dataset(shared / "data/gridded/cmip6_5deg.nc")
    weights = [spec._bind(each, None)["w_m"] for each in (data, restated(data, "psl_anom_obs", "hPa", 0.01))]
    assert weights[1] == pytest.approx(weights[0])


def test_absolute_runs_cannot_be_updated_with_observed_anomalies(shared):
    runs = xr.load_dataset(shared / "data/cmip/damip_gsat.nc")["historical"].sel(year=2000, drop=True)
    with pytest.raises(interp.InterpError, match="different zeros"):
        interp.load("direct_observations").check([runs.rename("T2000"), shared / "data/cmip/gsat_observed.nc"])
