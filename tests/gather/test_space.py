import json

import numpy as np
import pytest
import xarray as xr
from gather.archive import LAT, LON, curvilinear, fixed, run, save

import interp
from interp import InterpError

FINE = {"lat": np.arange(-89.0, 90, 2), "lon": np.arange(1.0, 360, 2), "last": 2000}


def sin(degrees):
    return np.sin(np.radians(degrees))


def smooth(year, month, lat, lon):
    return 250 + 30 * sin(lat) ** 2 + 10 * sin(lon + 30)


def exact(south, north, west, east):
    zonal = 10 * (sin(north) ** 3 - sin(south) ** 3) / (sin(north) - sin(south))
    return 250 + zonal + 10 * (sin(60 - west) - sin(60 - east)) / np.radians(east - west)


BOXES = {
    "global": (-90, 90, 0, 360),
    "meridian=35N-71N,11W-40E": (35, 71, -11, 40),
    "dateline=160E-150W,5N-5S": (-5, 5, 160, 210),
    "east=0-20N,350E-10E": (0, 20, -10, 10),
    "band=90S..60S": (-90, -60, 0, 360),
}


def conventions():
    plain = run(smooth, **FINE)
    yield plain
    yield plain.isel(lat=slice(None, None, -1))
    yield plain.assign_coords(lon=(plain.lon + 180) % 360 - 180)
    yield plain.assign_coords(lon=(plain.lon + 180) % 360 - 180).sortby("lon").rename(lat="latitude", lon="longitude")
    yield run(smooth, lat=np.arange(90.0, -91, -2), lon=np.arange(0.0, 361, 2), last=2000)
    yield plain.assign(lon_bnds=(("lon", "bnds"), (plain.lon.values[:, None] + [1, -1]) % 360))
    yield curvilinear(plain)
    yield curvilinear(plain).isel(i=[179, *range(180), 0])
    yield curvilinear(plain).stack(cell=("j", "i"), create_index=False)


def test_boxes_on_every_convention(gathered):
    made = gathered(*(x.assign_attrs(source_id=f"M{n}") for n, x in enumerate(conventions())), region=list(BOXES))
    assert made.region.values.tolist() == ["global", "meridian", "dateline", "east", "band"]
    np.testing.assert_allclose(made.tas.squeeze(), [[exact(*box) for box in BOXES.values()]] * 9, atol=0.02)


def test_a_cell_counts_by_the_part_of_it_in_the_box(gathered):
    made = gathered(run(lambda y, m, lat, lon: 200 + lon), region="0-10N,50E-90E")
    assert made.tas.values == pytest.approx((10 * 230 + 30 * 290) / 40)


def test_the_common_grid_keeps_means(gathered):
    made = gathered(*(x.assign_attrs(source_id=f"M{n}") for n, x in enumerate(conventions())), grid=15)
    assert made.tas.dims == ("model", "member", "year", "lat", "lon")
    lat, lon = made.lat.values[:, None], made.lon.values
    np.testing.assert_allclose(made.tas.squeeze(), [exact(lat - 7.5, lat + 7.5, lon - 7.5, lon + 7.5)] * 9, atol=0.03)

    rough = run(lambda *_: np.random.default_rng(0).uniform(200, 300, (6, 6)))
    fields = gathered(rough, grid=20).tas
    mean = fields.weighted(np.cos(np.radians(fields.lat))).mean(["lat", "lon"])
    np.testing.assert_allclose(mean, gathered(rough).tas, rtol=1e-6)


def test_a_grid_cut_to_a_box_runs_through_the_meridian(gathered):
    made = gathered(run(smooth, **FINE), grid=10, region="40N-60N,20W-10E")
    assert (made.lat.values.tolist(), made.lon.values.tolist()) == ([45, 55], [-15, -5, 5])
    assert made.tas.sel(lat=45, lon=-15).item() == pytest.approx(exact(40, 50, -20, -10), abs=0.01)


def test_masked_cells_are_left_out(gathered):
    sea = run(lambda y, m, lat, lon: np.where(lon < 120, np.nan, lon))
    assert gathered(sea).tas.values == pytest.approx(240)
    np.testing.assert_allclose(gathered(sea, grid=90).tas[0, 0, 0, 0], [np.nan, 150, 230, 310])
    sea.tas[14, :, 2:4] = np.nan
    made = gathered(sea)
    np.testing.assert_allclose(made.tas.squeeze(), [240, np.nan, 240])
    assert "--coverage" in made.warnings
    assert gathered(sea, coverage=0.4).tas[0, 0, 1] == pytest.approx(240 + 60 * 31 / 365)


def test_part_of_the_globe_is_not_the_globe(gathered):
    north = run(smooth, **FINE).sel(lat=slice(0, 90))
    with pytest.raises(InterpError, match="cover only 50% of the globe"):
        gathered(north)
    with pytest.raises(InterpError, match="cover only 97% of the globe"):
        gathered(run(smooth, **FINE).sel(lat=slice(-76, 76)))
    made = gathered(north, region=["domain", "0-90N"])
    assert made.tas.values == pytest.approx(260, abs=0.01)
    strip = run(smooth, **FINE).sel(lon=[355.0, 357, 359, 1, 3, 5]).sortby("lon")
    assert gathered(strip, region="domain").tas.item() == pytest.approx(exact(-90, 90, -6, 6), abs=0.01)


def test_series_and_zonal_means_are_cut_only_as_they_allow(gathered):
    zonal = run(smooth, **FINE).mean("lon", keep_attrs=True)
    assert gathered(zonal, region="0-30N").tas.item() == pytest.approx(exact(0, 30, 0, 360), abs=0.01)
    with pytest.raises(InterpError, match="zonal means"):
        gathered(zonal, region="0-30N,0-30E")
    series = run(lat=np.zeros(1), lon=np.zeros(1))
    np.testing.assert_allclose(gathered(series).tas.squeeze(), [280, 281, 282])
    with pytest.raises(InterpError, match="cannot be cut"):
        gathered(series, region="0-30N")
    with pytest.raises(InterpError, match="less than 1% of the globe"):
        gathered(run().isel(lat=2, lon=2))


def test_cell_areas_are_found_beside_the_data(tmp_path):
    ocean = curvilinear(run(lambda y, m, lat, lon: 200 + lon), corners=False)
    ocean.tas.attrs["cell_measures"] = "area: areacello"
    areas = fixed(ocean, "areacello", np.array([3, 1, 1, 1, 1, 1]) * 1e13, "m2")
    shifted = areas.assign_coords(longitude=areas.longitude + 5)
    save(tmp_path, data=ocean, areacello_other=areas.assign_attrs(source_id="B"), areacello_grid=shifted)
    with pytest.raises(InterpError, match="put the model's areacello file beside it"):
        interp.gather(tmp_path)
    made = interp.gather(save(tmp_path, areacello_own=areas) / "data.nc")
    assert made.tas.values == pytest.approx(200 + np.average(LON, weights=[3, 1, 1, 1, 1, 1]))
    assert "areas from areacello_own.nc" in made.method


def test_land_and_sea(gathered):
    data = run(lambda y, m, lat, lon: 200 + lon)
    land = fixed(data, "sftlf", [100, 50, 0, 0, 0, 0], "%")
    assert gathered(data, land, surface="land").tas.values == pytest.approx(250)
    assert gathered(data, land, surface="sea").tas.values == pytest.approx(200 + 1005 / 4.5)
    with pytest.raises(InterpError, match="sftlf"):
        gathered(data, surface="land")


def test_named_regions(gathered, tmp_path):
    regionmask = pytest.importorskip("regionmask")
    data = run(smooth, **FINE)
    made = gathered(data, curvilinear(data).assign_attrs(source_id="B"), region=["srex:neu,MED", "giorgi:ALA"]).tas
    np.testing.assert_allclose(made.sel(region="MED"), exact(30, 45, -10, 40), atol=0.02)
    np.testing.assert_allclose(made.sel(region="ALA"), exact(60, 72, -170, -103), atol=0.02)
    lat, lon = np.arange(40.025, 80, 0.05), np.arange(-19.975, 50, 0.05)
    inside = regionmask.defined_regions.srex[["NEU"]].mask(lon, lat).notnull().values
    mean = np.average(smooth(0, 0, lat[:, None], lon), weights=inside * sin(90 - lat[:, None]))
    np.testing.assert_allclose(made.sel(region="NEU"), mean, atol=0.02)

    halves = [[[[x, 0], [x + 10, 0], [x + 10, 20], [x, 20], [x, 0]]] for x in (170, -180)]
    shape = {"type": "MultiPolygon", "coordinates": halves}
    feature = {"type": "Feature", "properties": {"Acronym": "PAC"}, "geometry": shape}
    (tmp_path / "own.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}))
    own = gathered(data, region=f"{tmp_path}/own.geojson:PAC")
    assert own.tas.item() == pytest.approx(exact(0, 20, 170, 190), abs=0.01)


def at_levels(levels, units, **how):
    data = run(**how)
    return data.assign(tas=(data.tas + xr.DataArray([0, -10, -20], dims="plev")).assign_attrs(units="K")).assign_coords(
        plev=("plev", levels, {"units": units})
    )


def test_levels_match_across_units_and_noise(gathered):
    runs = at_levels([1e5, 85000.00000001, 1000], "Pa"), at_levels([1000, 849.99997, 10], "millibars", model="B")
    for level in ("850hPa", "85000 Pa", 850, 85000):
        made = gathered(*runs, level=level)
        assert made.tas.sel(year=2000).values == pytest.approx(270)
        assert made.tas.level == "850hPa"
    for level, message in ((None, "1000hPa, 850hPa or 10hPa"), (1000, "Pa or in hPa"), ("500hPa", "no level 500hPa")):
        with pytest.raises(InterpError, match=message):
            gathered(*runs, level=level)
    with pytest.raises(InterpError, match=r"at 1000hPa in .* and 850hPa in"):
        gathered(runs[0].isel(plev=0), runs[1].isel(plev=[1]))
    with pytest.raises(InterpError, match="no vertical axis"):
        gathered(run(), level="850hPa")
    with pytest.raises(InterpError, match="dimension `basin`"):
        gathered(run().assign(tas=lambda x: x.tas.expand_dims(basin=len(LAT))))


def test_a_rotated_grid_has_the_areas_of_its_own_axes(gathered):
    made = curvilinear(run(lambda y, m, lat, lon: 280 + abs(lat)), corners=False).assign_coords(
        j=("j", LAT, {"standard_name": "grid_latitude"}), i=("i", LON, {"standard_name": "grid_longitude"})
    )
    assert gathered(made).tas.values == pytest.approx(280 + np.average(abs(LAT), weights=sin(90 - LAT)))
