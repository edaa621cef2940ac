import netCDF4
import numpy as np
import pytest
import xarray as xr
from data.binding import MODELS, SERIES, bound, refusal, values

import interp


def ecs(numbers=(3.5, np.nan, 2.25), models=("A", "BB", "C"), **attrs):
    return xr.Dataset({"ECS": ("model", list(numbers), attrs)}, {"model": np.array(models)})


EXPECTED = {"A": 3.5, "BB": None, "C": 2.25}
PACKED = {"dtype": "int16", "scale_factor": 0.25, "add_offset": 3.0, "_FillValue": -1}


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_CLASSIC", "NETCDF3_64BIT"])
@pytest.mark.parametrize(
    "encoding",
    [{}, {"_FillValue": -999.0}, {"dtype": "float32", "_FillValue": None, "missing_value": 1e20}, PACKED],
    ids=["NaN", "fill", "missing_value", "packed"],
)
def test_formats_and_encodings(netcdf, kind, encoding):
    assert values(MODELS, netcdf(ecs(), format=kind, encoding={"ECS": encoding})) == EXPECTED


def test_a_dataset_opened_without_decoding(netcdf):
    with xr.open_dataset(netcdf(ecs(), encoding={"ECS": PACKED}), decode_cf=False) as raw:
        assert values(MODELS, raw) == EXPECTED
        assert raw["ECS"].attrs["scale_factor"] == 0.25


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "i4"])
def test_padded_characters_and_entries_never_written(tmp_path, dtype):
    with netCDF4.Dataset(tmp_path / "x.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("model", 3)
        file.createDimension("length", 4)
        letters = np.frombuffer(b"A   BB\0\0C \0\0", "S1").reshape(3, 4)
        file.createVariable("model", "S1", ("model", "length"))[:] = letters
        file.createVariable("ECS", dtype, ("model",))[:2] = [3, 4]
    assert values(MODELS, tmp_path / "x.nc") == {"A": 3, "BB": 4, "C": None}


def test_a_classic_file_that_lacks_only_its_last_values_is_refused(netcdf):
    path = netcdf(xr.Dataset({"ECS": ("model", np.arange(1.0, 2001))}), format="NETCDF3_64BIT")
    assert values(MODELS, path)["2000"] == 2000
    path.write_bytes(path.read_bytes()[:-16])
    assert "cut short" in refusal(MODELS, path)


def test_doubtful_values_are_refused_with_their_labels(netcdf):
    assert "(model=BB), looks like a fill value" in refusal(MODELS, netcdf(ecs([3, 1e20, 2], [b"A", b"BB", b"C"])))
    assert "(model=C), is outside the file's own" in refusal(MODELS, netcdf(ecs([0, 10, -1], valid_range=[0, 10])))


@pytest.mark.parametrize(("kind", "words"), [("NETCDF3_CLASSIC", "cut short"), ("NETCDF4", "cannot read")])
def test_a_file_cut_short(netcdf, kind, words):
    path = netcdf(xr.Dataset({"tas": ("year", np.ones(2000))}), format=kind)
    path.write_bytes(path.read_bytes()[:9000])
    assert words in refusal(SERIES, path)


def test_dimensions_of_length_one_need_no_index(netcdf):
    assert values(MODELS, netcdf(ecs().expand_dims(height=[2.0], time=1))) == EXPECTED


def test_a_longer_dimension_needs_an_index_or_a_selection(netcdf):
    assert "`--select region=NEU`" in refusal(MODELS, netcdf(ecs().expand_dims(region=["NEU", "MED"])))


def test_a_scalar_coordinate_is_one_label(netcdf):
    assert values(MODELS, netcdf(ecs().isel(model=0))) == {"A": 3.5}


def test_labels_in_a_variable_named_unlike_the_dimension(netcdf):
    dataset = xr.Dataset({"ECS": ("model", [1.0, 2.0]), "Model": ("model", ["B", "A"])})
    assert values(MODELS, netcdf(dataset)) == {"A": 2, "B": 1}


@pytest.mark.parametrize("calendar", ["standard", "noleap", "360_day"])
def test_times_are_joined_as_dates(netcdf, csv, calendar):
    def days(name, origin, offsets):
        time = ("time", offsets, {"units": f"days since {origin}", "calendar": calendar})
        return netcdf(xr.Dataset({name: ("time", [1.0, 2.0])}, {"time": time}))

    spec = "index t = time; data a_t; data b_t; data c_t; target a_t, b_t, c_t"
    data = [days("a", "2000-01-01", [0, 10]), days("b", "2000-01-11", [0, 10]), csv("time,c\n2000-01-21,7\n")]
    assert values(spec, data, "b_t") == {"2000-01-01": None, "2000-01-11": 1, "2000-01-21": 2}
    assert values(spec, data, "c_t") == {"2000-01-01": None, "2000-01-11": None, "2000-01-21": 7}


def test_a_variable_in_units_of_time_stays_a_number(netcdf):
    assert values(MODELS, netcdf(ecs(units="days"))) == EXPECTED


@pytest.mark.parametrize(
    "call",
    [
        lambda path: bound(MODELS, path),
        lambda path: bound(MODELS, path, name="x"),
        lambda path: bound(MODELS, path, name="wrong"),
        lambda path: bound(MODELS, [path, path.with_name("missing.nc")]),
        lambda path: bound(MODELS + "; data z_m; target z_m", path),
        lambda path: interp.parse("index m = name; data y_m from ECS; y_m ~ N(0, 1)").simulate(path, sizes={"a": 1}),
    ],
    ids=["read", "selected", "bad selection", "bad source", "bad name", "bad simulation"],
)
def test_a_file_can_be_rewritten_after_any_call(netcdf, call):
    path, outcome = netcdf(ecs([1, 2, 3]).assign_coords(name=("model", ["x", "y", "z"]))), []
    # The outcome is held on to, as in a notebook: the garbage collector must not be what closes the file.
    try:
        outcome.append(call(path))
    except interp.InterpError as error:
        outcome.append(error)
    ecs().to_netcdf(path, engine="netcdf4")
    assert values(MODELS, path) == EXPECTED
