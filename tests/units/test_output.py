"""Where units are shown: tables, JSON, the result file, `check` and axes."""

import csv
import io
import json
from pathlib import Path

import pytest
import xarray as xr

import interp

SPEC = """
index m = model; index k = [T, P]
data Y_mk from [T, P]; data T_m; data obs
mean_k = mean(Y_mk, m); share = mean(T_m > obs, m)
X ~ Ensemble(T_m, over=m)
target X, mean_k, Y_mk[k=P], share
"""
UNITS = {"X": "K", "mean_k[T]": "K", "mean_k[P]": "hPa", **{f"Y_mk[{x},P]": "hPa" for x in "ABC"}}


@pytest.fixture
def files(cli, dataset):
    Path("spec.interp").write_text(SPEC)
    dataset(T=([287, 288, 289], "K"), P=([1000, 1010, 1005], "hPa"), obs=(14.5, "degC"), x=([1, 2, 3], "m")).to_netcdf(
        "data.nc"
    )
    return "spec.interp", "--data", "data.nc"


def test_every_form_of_the_summary_has_units(cli, files):
    fitted = cli("fit", *files, "--json", "-o", "result.nc")
    assert json.loads(fitted.out)["units"] == UNITS
    assert "was converted from degC to K, by adding 273.15" in fitted.err
    rows = csv.DictReader(io.StringIO(cli("summary", "result.nc", "--format", "csv").out))
    assert {row["quantity"]: row["units"] for row in rows} == UNITS | {"share": ""}
    assert ["mean_k[P]", "hPa"] in [line.split()[:2] for line in cli("summary", "result.nc").out.splitlines()]
    result = interp.open_result("result.nc")
    assert result.summary.attrs["units"] == UNITS
    assert "& hPa &" in result.table().to_latex() and ">hPa<" in result.table().to_html()


def test_the_result_file_has_units_after_conversion(cli, files):
    cli("fit", *files, "-o", "result.nc")
    with xr.open_datatree("result.nc") as tree:
        assert {tree[f"{x}/X"].attrs["units"] for x in ("posterior", "summary", "model_values")} == {"K"}
        assert (tree["constant_data/obs"].attrs["units"], tree["constant_data/obs"].item()) == ("K", 287.65)
        assert "units" not in tree["constant_data/Y_mk"].attrs
        assert json.loads(tree.attrs["data_units"]) == {"Y_mk": ["K", "hPa"], "T_m": ["K"], "obs": ["K"]}


@pytest.mark.parametrize(("units", "stored"), [("days", "day"), ("days since 1850-01-01", "days after 1850-01-01")])
def test_a_result_in_units_of_time_opens_as_numbers(dataset, tmp_path, units, stored):
    spec = interp.parse("index m = model; data T_m; X ~ Ensemble(T_m, over=m); target X")
    spec.fit(dataset(T=([1, 2, 3], units))).save(tmp_path / "result.nc")
    summary = interp.open_result(tmp_path / "result.nc").summary
    assert summary.loc["X", "mean"] == pytest.approx(2) and summary.attrs["units"] == {"X": stored}


def test_without_units_tables_have_no_column_for_them(dataset):
    result = interp.parse(SPEC).fit(dataset(T=([1, 2, 3],), P=([1, 2, 3],), obs=(2,)))
    assert "units" not in result.table().to_csv() + str(result.table()) and result.to_dict()["units"] == {}


def test_units_stay_text_and_a_warning_reaches_the_fit(dataset):
    spec = interp.parse("index m = model; data a_m; data b_m; x_m = a_m - b_m; target a_m, x_m")
    result = spec.fit(dataset(a=([1], "=<b>&"), b=([1], "K")))
    assert "could not be read as units" in result.warnings[0]
    assert "'=<b>&" in result.table().to_csv() and "=&lt;b&gt;&amp;" in result.table().to_html()


def test_check_lists_labels_ranges_and_units(cli, files):
    text = cli("check", *files).out
    for line in ("model: 3 labels, A, B and C", "P: 1000 to 1010, in hPa", "obs: 14.5 to 14.5, in degC", "x (m)"):
        assert line in text
    found = json.loads(cli("check", *files, "--json").out)
    (source,) = found["sources"]
    assert source["labels"] == {"model": ["A", "B", "C"]} and source["not_read"] == {"x": "m"}
    assert {"name": "T", "read_as": "T_m", "units": "K", "min": 287, "max": 289} in source["variables"]
    assert found["variables"]["X"]["units"] == "K" and len(found["conversions"]) == 1


def test_axes_name_the_scale_of_a_temperature(dataset):
    text = "index m = model; data T_m; X ~ Ensemble(T_m - 273.15, over=m); Y ~ Ensemble(T_m, over=m); target X, Y"
    result = interp.parse(text).fit(dataset(T=([287, 288, 289], "K")))
    assert [result.plot(var=name).axes[0].get_xlabel().split()[-1] for name in "XY"] == ["(°C)", "(K)"]


def test_axes_have_units_from_a_file_that_has_only_those_of_the_data(dataset):
    result = interp.parse("index m = model; data T_m; X ~ Ensemble(T_m, over=m); target X").fit(
        dataset(T=([1, 2, 3], "mm"))
    )
    for array in (array for group in result.datatree.children.values() for array in group.variables.values()):
        array.attrs.pop("units", None)
    assert result.to_dict()["units"] == {} and result.plot().axes[0].get_xlabel().endswith("(mm)")


@pytest.mark.parametrize("heading", ["tas (degC)", "tas [W m-2]"])
def test_a_lone_value_keeps_its_heading_whole(tmp_path, heading):
    (tmp_path / "one.csv").write_text(f"{heading}\n14.2\n")
    known = interp.parse("data T from tas; x = T; target x")._bind(tmp_path / "one.csv", None)
    assert known["x"] == 14.2 and known.bound.units.of("x") == heading[5:-1]
