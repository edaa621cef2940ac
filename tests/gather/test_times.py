import numpy as np
import pytest
from gather.archive import run, save

import interp
from interp import InterpError

DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
LEAP = DAYS + (np.arange(12) == 1)
MONTHS = np.arange(1, 13)


def by_month(year, month, lat, lon):
    return 200 + month**2 + 10 * (year - 2000)


def stamped(dataset, edge):
    time = dataset.time.copy(data=dataset.time_bnds.values[:, edge])
    return dataset.assign_coords(time=time)


@pytest.mark.parametrize(
    ("calendar", "year", "days"),
    [
        ("noleap", 2000, DAYS),
        ("360_day", 2000, np.ones(12)),
        ("all_leap", 2001, LEAP),
        ("standard", 2000, LEAP),
        ("gregorian", 1900, DAYS),
        ("julian", 1900, LEAP),
        ("proleptic_gregorian", 2400, LEAP),
        ("365_day", 0, DAYS),
    ],
)
@pytest.mark.parametrize("daily", [False, True])
def test_months_weigh_by_their_days(gathered, calendar, year, days, daily):
    made = gathered(run(lambda y, m, *_: 200 + m**2, year, year, calendar=calendar, daily=daily))
    assert made.tas.dims == ("model", "member", "year")
    assert made.year.values.tolist() == [year]
    assert made.tas.item() == pytest.approx(200 + np.average(MONTHS**2, weights=days), abs=1e-10)


def test_a_winter_has_the_year_of_its_january_and_spans_files(gathered):
    made = gathered(run(by_month, 2000, 2000), run(by_month, 2001, 2001), season=["DJF", "jjas", "September"])
    tas = made.tas.squeeze()
    assert tas.sel(season="DJF", year=2000).isnull()
    assert tas.sel(season="DJF", year=2001) == pytest.approx((31 * 344 + 31 * 211 + 28 * 214) / 90)
    assert tas.sel(season="JJAS", year=2000) == pytest.approx(200 + (30 * 36 + 31 * 49 + 31 * 64 + 30 * 81) / 122)
    assert tas.sel(season="Sep").values == pytest.approx([281, 291])
    assert made.year.values.tolist() == [2000, 2001]


@pytest.mark.parametrize(("daily", "step"), [(False, 17), (True, 400)])
def test_one_lacking_or_missing_step_makes_its_year_absent(gathered, daily, step):
    whole = run(daily=daily)
    np.testing.assert_allclose(gathered(whole.drop_isel(time=step)).tas.squeeze(), [280, np.nan, 282])
    whole.tas[step] = np.nan
    np.testing.assert_allclose(gathered(whole).tas.squeeze(), [280, np.nan, 282])


def test_stamps_anywhere_in_a_step_give_the_same_means(gathered, tmp_path):
    clean = run(by_month)
    expected = gathered(clean).tas.values
    bare = clean.drop_vars("time_bnds")
    hours = bare.time.copy(data=(bare.time.values - 1) * 24).assign_attrs(units="hours since 1850-01-02 00:00:00")
    months = bare.time.copy(data=np.arange(36) + 0.5).assign_attrs(units="months since 2000-01-01")
    adrift = clean.assign(time_bnds=clean.time_bnds + 5000)
    at_start, at_end = (stamped(clean, edge).drop_vars("time_bnds") for edge in (0, 1))
    for same in (
        stamped(clean, 1), bare, at_start, adrift, clean.isel(time=slice(None, None, -1)),
        bare.assign_coords(time=hours), bare.assign_coords(time=months), clean.transpose("lon", "time", ...),
    ):  # fmt: skip
        np.testing.assert_allclose(gathered(same).tas, expected)
    with pytest.raises(InterpError, match="--stamps start or --stamps end"):
        gathered(at_end)
    both = gathered(at_end, at_start.assign_attrs(source_id="B"), stamps="end")
    np.testing.assert_allclose(both.tas, np.concatenate([expected, expected]))
    np.testing.assert_allclose(interp.gather(save(tmp_path, **{"x_200001-200212": at_end})).tas, expected)


def test_annual_files_are_taken_as_they_are_unless_a_year_is_partial(gathered):
    yearly = run().isel(time=[6, 18, 30]).assign_attrs(frequency="mon")
    yearly["time_bnds"] = ("time", "bnds"), 54750 + np.array([[0, 365], [365, 730], [730, 730 + 334]])
    np.testing.assert_allclose(gathered(yearly).tas.squeeze(), [280, 281])
    with pytest.raises(InterpError, match="annual values have no seasons"):
        gathered(yearly, season="JJA")


def test_one_month_of_each_year_is_no_annual_mean(gathered):
    julys = run().isel(time=[6, 18, 30]).assign_attrs(frequency="mon")
    with pytest.raises(InterpError, match=r"covers 2000-07 to 2002-07 \(July only\), which holds no whole year"):
        gathered(julys)
    np.testing.assert_allclose(gathered(julys, season="Jul").tas.squeeze(), [280, 281, 282])


def test_six_hourly_steps(gathered):
    daily = run(by_month, 2000, 2000, daily=True).drop_vars("time_bnds")
    often = daily.isel(time=np.repeat(np.arange(365), 4))
    often = often.assign_coords(time=often.time.copy(data=54750 + np.arange(1460) / 4))
    assert gathered(often).tas.item() == pytest.approx(200 + np.average(MONTHS**2, weights=DAYS))


def test_baselines_and_averages(gathered):
    runs = run(last=2009), run(lambda y, *_: 290 + 2 * (y - 2000), last=2009, model="B")
    made = gathered(*runs, baseline="2000-2002", years="2008..2009")
    np.testing.assert_allclose(made.tas.squeeze(), [[7, 8], [14, 16]])
    assert made.tas.units_metadata == "temperature: difference"
    made = gathered(*runs, baseline=(2000, 2002), years=range(2008, 2010), average=True)
    assert made.tas.dims == ("model", "member")
    np.testing.assert_allclose(made.tas.squeeze(), [7.5, 15])


def test_a_baseline_must_be_whole(gathered):
    runs = run(), run(first=2001, model="Late")
    with pytest.raises(InterpError, match="Late r1i1p1f1 historical: the baseline 2000-2001 lacks 2000"):
        gathered(*runs, baseline="2000..2001")
    made = gathered(*runs, baseline="2000..2001", skip_bad=True)
    assert made.model.values.tolist() == ["A"]
    assert "left out Late" in made.warnings
    winters = gathered(run(), baseline="2000..2002", season="DJF")
    np.testing.assert_allclose(winters.tas.squeeze(), [-0.5, 0.5])
    assert "DJF 2000" in winters.notes


def test_idealised_runs_can_be_counted_from_their_start(gathered):
    runs = [
        run(lambda y, m, *_: 200 + m**2, x, x + 1, model=f"M{x}", experiment="1pctCO2", calendar="julian")
        for x in (4, 1851)
    ]
    assert "--from-start" in gathered(*runs).warnings
    made = gathered(*runs, from_start=True)
    assert made.year.values.tolist() == [1, 2]
    usual, leap = (200 + np.average(MONTHS**2, weights=days) for days in (DAYS, LEAP))
    np.testing.assert_allclose(made.tas.squeeze(), [[leap, usual], [usual, leap]])
