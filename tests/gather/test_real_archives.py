"""Real files, against means that are worked out here with xarray alone."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.spatial import ConvexHull

import interp
from interp import InterpError

pytestmark = pytest.mark.filterwarnings("ignore::xarray.SerializationWarning")


@pytest.fixture
def raw(shared):
    return shared / "data/raw_esgf"


def load(path):
    return xr.load_dataset(path, decode_times=xr.coders.CFDatetimeCoder(use_cftime=True))


def space_mean(data, name):
    lat, lon = (data[data[axis].attrs["bounds"]].astype(float) for axis in ("lat", "lon"))
    areas = abs(np.sin(np.radians(lat.clip(-90, 90))).diff(lat.dims[1]) * lon.diff(lon.dims[1])).sum(
        {lat.dims[1], lon.dims[1]}
    )
    return data[name].where(abs(data[name]) < 1e30).weighted(areas).mean(["lat", "lon"])


def annual(series):
    days = series.time.dt.days_in_month
    means = (series * days).groupby("time.year").sum() / days.groupby("time.year").sum()
    return means.where(series.groupby("time.year").count() == 12).dropna("year")


def test_the_series_give_the_anomalies_of_2000(shared):
    pattern = "{variable}.{table}.{model}.{experiment}.{member}.global.nc"
    made = interp.gather(shared / "data/raw_series", pattern=pattern, baseline="1951..1980")
    ours = made.tas.sel(year=2000).to_series().dropna()
    expected = pd.read_csv(shared / "data/cmip/t2000.csv").set_index(["model", "member"]).T2000
    assert len(ours) == 38
    np.testing.assert_allclose(ours, expected[ours.index], atol=0.01, rtol=0)


@pytest.mark.parametrize(
    ("folder", "name", "how"), [("cmip5_tas", "tas", {"overlap": "first"}), ("cmip6_ta", "ta", {"level": "925hPa"})]
)
def test_cut_down_archives(raw, folder, name, how):
    with pytest.raises(InterpError, match="less than 1% of the globe"):
        interp.gather(raw / folder, **how)
    made = interp.gather(raw / folder, region="domain", **how)[name].squeeze("member")
    assert set(made.model.values) == {path.name.split("_")[2] for path in (raw / folder).iterdir()}
    for model in made.model.values:
        parts = [space_mean(load(path), name) for path in sorted((raw / folder).glob(f"*_{model}_*"))]
        series = xr.concat(parts, "time").drop_duplicates("time")
        expected = annual(series.isel(plev=1) if name == "ta" else series)
        # EC-EARTH's historical run goes on into the years of HadGEM2-ES's scenario.
        own = interp.gather(raw / folder / "*EC-EARTH*", region="domain").tas if model == "EC-EARTH" else made
        ours = own.sel(model=model).squeeze().dropna("year")
        assert ours.year.values.tolist() == expected.year.values.tolist()
        np.testing.assert_allclose(ours, expected, atol=1e-5, rtol=0)


def test_the_month_that_hadgem_holds_twice(raw):
    with pytest.raises(InterpError, match="HadGEM2-ES r1i1p1 rcp85 2099-12 is there twice"):
        interp.gather(raw / "cmip5_tas", region="domain")


@pytest.mark.parametrize("model", ["AWI", "FGOALS", "ICON"])
def test_single_months_on_whole_grids(raw, model):
    (path,) = raw.glob(f"full_grids/*{model}*")
    with pytest.raises(InterpError, match="no whole year"):
        interp.gather(path)
    data = load(path)
    if model == "ICON":
        lat, lon = np.radians(data.latitude_bnds.values), np.radians(data.longitude_bnds.values)
        a, b, c = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1).swapaxes(0, 1)
        expected = np.average(data.tas[0], weights=np.linalg.norm(np.cross(b - a, c - a), axis=1))
    else:
        expected = space_mean(data, "tas").item()
    assert interp.gather(path, season="Jan").tas.item() == pytest.approx(expected, abs=1e-3)
    field = interp.gather(path, season="Jan", grid=5).tas
    assert not field.isnull().any()
    assert field.weighted(np.cos(np.radians(field.lat))).mean().item() == pytest.approx(expected, abs=0.02)


def test_thinned_ocean_and_reanalysis(raw):
    (path,) = raw.glob("full_grids/tos*MPI*")
    data = load(path)
    lat, lon = (np.radians(data[f"vertices_{x}"].values.reshape(-1, 4)) for x in ("latitude", "longitude"))
    # On an equal-area projection about each cell's first corner, where its edges are all but straight.
    turn, base = lon - lon[:, :1], lat[:, :1]
    scale = np.sqrt(2 / (1 + np.sin(base) * np.sin(lat) + np.cos(base) * np.cos(lat) * np.cos(turn)))
    x, y = np.cos(lat) * np.sin(turn), np.cos(base) * np.sin(lat) - np.sin(base) * np.cos(lat) * np.cos(turn)
    areas = np.reshape([ConvexHull(cell).volume for cell in np.stack([x * scale, y * scale], -1)], (5, 6))
    expected = annual(data.tos.weighted(xr.DataArray(areas, dims=("j", "i"))).mean(["j", "i"]))
    np.testing.assert_allclose(interp.gather(path, region="domain").tos.squeeze(), expected, atol=2e-3, rtol=0)

    (path,) = raw.glob("full_grids/psl*")
    made = interp.gather(path, region="domain", pattern="{variable}_{model}_*.nc")
    np.testing.assert_allclose(made.psl.squeeze(), annual(space_mean(load(path), "psl")), rtol=1e-7)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("tas_day_MIROC6*", "covers 2015-01-01, which holds no whole Jan"),
        ("tas_ANT*", "covers 2006-01-01, which holds no whole Jan"),
        ("tos*IITM*", "areas are unknown"),
        ("psl*", "give the model"),
    ],
)
def test_refusals(raw, name, reason):
    with pytest.raises(InterpError, match=reason):
        interp.gather(raw / "full_grids" / name, season="Jan", region="domain")
