"""Files that would give a plausible but wrong number. All are synthetic."""

import numpy as np
import pytest
from gather.archive import run

from interp import InterpError


def constant(value, **how):
    return run(lambda year, *_: value + 0 * year, last=2000, **how)


@pytest.mark.parametrize(
    ("month", "stated", "has_bounds"), [(7, "mon", False), (9, "", False), (9, "yr", True), (1, "mon", False)]
)
def test_one_month_of_each_year_is_known_by_its_stamps_or_bounds(gathered, month, stated, has_bounds):
    chosen = run().isel(time=slice(month - 1, None, 12)).assign_attrs(frequency=stated)
    with pytest.raises(InterpError, match=r"only\), which holds no whole year"):
        gathered(chosen if has_bounds else chosen.drop_vars("time_bnds"))


@pytest.mark.parametrize(("day", "stated"), [(0, "mon"), (182.5, "mon"), (364, "mon"), (166, "yr"), (166, "")])
def test_annual_means_need_no_bounds(gathered, day, stated):
    yearly = run().isel(time=[0, 12, 24]).drop_vars("time_bnds").assign_attrs(frequency=stated)
    yearly["time"] = yearly.time.copy(data=54750 + day + 365 * np.arange(3))
    assert gathered(yearly).tas.squeeze().to_series().to_dict() == pytest.approx({2000: 280, 2001: 281, 2002: 282})


def test_years_from_july_are_no_calendar_years(gathered):
    yearly = run().isel(time=[0, 12, 24])
    yearly["time_bnds"] = ("time", "bnds"), 54750 + 365 * np.arange(3)[:, None] + [-184, 181]
    with pytest.raises(InterpError, match="years that start in July"):
        gathered(yearly)


@pytest.mark.parametrize("calendar", ["360_day", "noleap"])
def test_a_lost_calendar_does_not_shift_the_months(gathered, calendar):
    dataset = run(last=2010, calendar=calendar)
    del dataset.time.attrs["calendar"]
    with pytest.raises(InterpError, match=f"`calendar` of the times to `{calendar}`"):
        gathered(dataset)


def test_one_early_scenario_does_not_cut_the_history_of_other_models(gathered):
    usual = run(last=2001), run(first=2002, experiment="ssp245")
    made = gathered(*usual, run(last=2001, model="B"), run(experiment="ssp245", model="Joined"))
    np.testing.assert_allclose(made.tas.sel(model="B").squeeze(), [280, 281, np.nan])


def test_zeros_over_land_are_no_sea_temperatures(gathered):
    sea = run(lambda y, m, lat, lon: 15 + lat / 10 + lon / 1000, last=2000, name="tos", units="degC")
    sea.tos[..., :2] = 0
    with pytest.raises(InterpError, match="--missing=0"):
        gathered(sea)
    assert gathered(sea, missing=0).tos.item() == pytest.approx(15.24)


def test_a_file_that_changes_to_degrees_celsius(gathered):
    joined = run()
    joined.tas[18:] -= 273.15
    with pytest.raises(InterpError, match="fall from 280 K"):
        gathered(joined)


def test_means_over_part_of_the_area_say_so(gathered):
    half = constant(290, model="Half")
    half.tas[:, 3:] = np.nan
    assert "tas has values over 50% of the area" in gathered(half).notes
    assert "may not compare: Half r1i1p1f1 historical (50%)" in gathered(constant(280), half).warnings


def test_units_convert_where_that_is_certain(gathered):
    assert gathered(constant(101, name="psl", units="kPa"), units="hPa").psl.item() == pytest.approx(1010)
    with pytest.raises(InterpError, match="the units are"):
        gathered(constant(35, name="sos", units="0.001"), constant(35, name="sos", units="1", model="B"))
