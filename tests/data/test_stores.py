"""Every flavour of netCDF and Zarr, and their groups. All numbers are synthetic."""

import shutil

import netCDF4
import numpy as np
import pytest
import xarray as xr
from data.binding import MODELS, bound, refusal, values

pytestmark = pytest.mark.filterwarnings("ignore::Warning:zarr")
DATA = xr.Dataset({"ECS": ("model", [3.5, np.nan, 0.0])}, {"model": ["A", "B", "C"]})
EXPECTED = {"A": 3.5, "B": None, "C": 0}
PACKED = {"ECS": {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -99}}


@pytest.mark.parametrize(
    "flavour", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA", "NETCDF4_CLASSIC", "NETCDF4"]
)
def test_netcdf_flavours(tmp_path, flavour):
    with netCDF4.Dataset(path := tmp_path / "any.name", "w", format=flavour) as file:
        file.createDimension("model", None), file.createDimension("letters", 4)
        file.createVariable("model", "S1", ("model", "letters"))[:] = (
            np.array(["A", "B", "C"], "S4").view("S1").reshape(3, 4)
        )
        file.createVariable("ECS", "f4", "model", fill_value=1e20)[:] = np.ma.masked_invalid(DATA["ECS"].values)
    assert values(MODELS, path) == EXPECTED


@pytest.mark.parametrize("encoding", [None, PACKED], ids=["plain", "packed"])
@pytest.mark.parametrize("version", [2, 3])
def test_zarr_folders_and_zips(tmp_path, version, encoding):
    DATA.to_zarr(path := tmp_path / "store.zarr", zarr_format=version, encoding=encoding, consolidated=False)
    assert values(MODELS, path) == EXPECTED
    assert values(MODELS, shutil.make_archive(path, "zip", path)) == EXPECTED


def test_the_checksum_of_a_store_follows_its_values(tmp_path):
    def checksum(data, name):
        data.to_zarr(tmp_path / name, consolidated=False)
        return bound(MODELS, tmp_path / name).sources[0].checksum

    assert checksum(DATA, "a") == checksum(DATA, "b") != checksum(DATA + 1, "c")


def test_a_damaged_store_is_refused(tmp_path):
    DATA.to_zarr(path := tmp_path / "store.zarr", consolidated=False)
    (path / "ECS/c/0").write_bytes(b"junk")
    assert "cannot read `ECS`" in refusal(MODELS, path)
    (path / "model/c/0").write_bytes(b"junk")
    assert "as a Zarr store" in refusal(MODELS, path)
    (path / "zarr.json").write_text("{")
    assert "cannot read" in refusal(MODELS, path)


@pytest.mark.parametrize("kind", ["netcdf", "zarr", "object"])
def test_groups(tmp_path, kind):
    def saved(name, **groups):
        tree = xr.DataTree.from_dict(
            {"/": DATA.drop_vars("ECS"), **{k: x.drop_vars("model") for k, x in groups.items()}}
        )
        if kind == "object":
            return tree
        tree.to_netcdf(tmp_path / name) if kind == "netcdf" else tree.to_zarr(tmp_path / name, consolidated=False)
        return tmp_path / name

    assert values(MODELS, saved("one", **{"a/b": DATA, "c": DATA.rename(ECS="TCR")})) == EXPECTED
    two = saved("two", old=DATA + 1, new=DATA)
    assert "several groups" in refusal(MODELS, two)
    assert values(MODELS + '; source runs with group "new"', two) == EXPECTED


def test_an_array_without_a_name_takes_that_of_its_source(netcdf):
    path = netcdf(DATA["ECS"].rename(None))
    assert values(MODELS, {"ECS": path}) == EXPECTED
