"""Years from dates, and annual means. All numbers are synthetic."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import SERIES, bound, refusal, values

MEAN = "; source s with year from mean(time)"


def february(calendar="standard", periods=24, freq="MS"):
    """1 in February and 0 otherwise, so that a year's mean is February's share of its days."""
    time = xr.date_range("2000-01-01", periods=periods, freq=freq, calendar=calendar, use_cftime=True)
    return xr.Dataset({"tas": ("time", (time.month == 2).astype(float))}, {"time": time})


@pytest.mark.parametrize("statement", ["", "; source s with year from time"])
def test_annual_values_need_no_mean(netcdf, statement):
    annual = february("360_day", 2, "YS").assign(tas=("time", [1, 2]))
    assert values(SERIES + statement, netcdf(annual)) == values(SERIES + statement, annual) == {"2000": 1, "2001": 2}


def test_a_stamp_at_the_end_of_its_period_belongs_to_that_period(netcdf):
    attrs = {"units": "days since 2000-01-01", "calendar": "noleap", "bounds": "edges"}
    dataset = xr.Dataset(
        {"tas": ("time", [1, 2]), "edges": (("time", "end"), [[0, 365], [365, 730]])},
        {"time": ("time", [365, 730], attrs)},
    )
    for data in (netcdf(dataset), xr.decode_cf(dataset)):
        assert values(SERIES, data) == {"2000": 1, "2001": 2}


@pytest.mark.parametrize(
    ("units", "times"), [("years since 2000-01-01", [0.5, 1.5]), ("months since 1999-07", [6, 18])]
)
def test_times_counted_in_years_or_months(units, times):
    dataset = xr.Dataset({"tas": ("time", [1, 2])}, {"time": ("time", times, {"units": units})})
    assert values(SERIES, dataset) == {"2000": 1, "2001": 2}


@pytest.mark.parametrize("statement", ["", "; source s with year from time"])
def test_monthly_values_are_never_taken_for_annual(netcdf, statement):
    message = refusal(SERIES + statement, netcdf(february()))
    assert "12 values for year 2000" in message and "year from mean(time)" in message


def test_a_month_is_selected_or_indexed():
    assert values(SERIES, february(), month=2) == {"2000": 1, "2001": 1}
    found = values("index t = year; index s = month[1..2]; data y_ts from tas; target y_ts", february())
    assert found == {"2000,1": 0, "2000,2": 1, "2001,1": 0, "2001,2": 1}


@pytest.mark.parametrize(
    ("calendar", "shares"),
    [("standard", [29 / 366, 28 / 365]), ("noleap", [28 / 365] * 2), ("360_day", [1 / 12] * 2)],
)
@pytest.mark.parametrize(("periods", "freq"), [(25, "MS"), (740, "D")])
def test_a_mean_is_weighted_by_days_and_needs_the_whole_year(netcdf, calendar, shares, periods, freq):
    dataset = february(calendar, periods, freq)
    for data in (dataset, netcdf(dataset)):
        *means, last = values(SERIES + MEAN, data).values()
        assert means == pytest.approx(shares) and last is None
    assert "incomplete: 2002" in bound(SERIES + MEAN, dataset).notes[0]


def test_each_run_has_its_own_mean():
    runs = xr.DataArray([[1, 2], [3, np.nan]], {"model": ["A", "B"], "member": ["r1", "r2"]})
    padded = (february("360_day") * 12 * runs).transpose("member", "time", "model")
    padded["tas"][0, 15, 1] = np.nan
    spec = "index m = model; index j = member in m; index t = year; data y_mjt from tas; target y_mjt" + MEAN
    expected = {"A,r1,2000": 1, "A,r1,2001": 1, "A,r2,2000": 2, "A,r2,2001": 2, "B,r1,2000": 3, "B,r1,2001": None}
    assert values(spec, padded) == pytest.approx(expected)
    table = padded.to_dataframe().dropna().reset_index().sample(frac=1, random_state=1)
    assert values(spec, table) == pytest.approx(expected)


def test_a_mean_never_pools_what_the_spec_has_no_index_for(csv):
    rows = "".join(f"{name},2000-{month:02},{value}\n" for month in range(1, 13) for value, name in enumerate("ab"))
    path = csv("scenario,time,tas\n" + rows)
    assert "told apart by `scenario`" in refusal(SERIES + MEAN, path)
    assert values(SERIES + MEAN, path, scenario="b") == pytest.approx({"2000": 1})


def test_dates_in_a_column_called_year():
    table = pd.DataFrame({"year": pd.date_range("2001-01-01", periods=12, freq="MS"), "tas": 2.0})
    assert values(SERIES + MEAN.replace("time", "year"), table) == pytest.approx({"2001": 2})


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (february(periods=3, freq="YS"), "no complete year"),
        (february(periods=8, freq="QS"), "no complete year"),
        (february(periods=8, freq="6h"), "several times in one day"),
        (pd.DataFrame({"time": ["01/02/2000", "01/03/2000"], "tas": 1}), "dates that read in one way"),
    ],
)
def test_what_cannot_be_averaged_is_refused(data, words):
    assert words in refusal(SERIES + MEAN, data)


def test_a_spec_that_uses_the_dates_keeps_them():
    assert list(values(SERIES.replace("year", "time"), february(periods=2))) == ["2000-01-01", "2000-02-01"]
