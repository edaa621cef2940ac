import numpy as np
import pytest
from gather.archive import run, save

import interp
from interp import InterpError

nan = np.nan


def flat(value, first=2000, last=2000, **how):
    return run(lambda *_: value, first, last, **how)


def test_scenarios_follow_the_historical_run_of_their_member(gathered):
    runs = (
        flat(281), flat(282, member="r2i1p1f1", last=2001), flat(283, member="r10i1p1f1"),
        flat(291, 2001, 2001, experiment="ssp126"), flat(301, 2001, 2001, experiment="ssp585", calendar="360_day"),
        flat(302, 2001, 2001, experiment="ssp585", member="r2i1p1f1"),
    )  # fmt: skip
    made = gathered(*runs)
    assert made.tas.dims == ("model", "member", "scenario", "year")
    assert made.member.values.tolist() == ["r1i1p1f1", "r2i1p1f1", "r10i1p1f1"]
    expected = [[[281, 291], [281, 301]], [[282, nan], [282, 302]], [[283, nan], [283, nan]]]
    np.testing.assert_allclose(made.tas[0], expected)
    np.testing.assert_allclose(gathered(*runs, select={"scenario": "ssp585"}).tas[0], [[281, 301], [282, 302]])
    past = gathered(*runs, years=2000)
    assert (past.tas.experiment, past.tas.shape) == ("historical", (1, 3, 1))


def test_other_experiments_stay_apart_and_branches_follow_their_parent(gathered):
    over = flat(295, 2002, 2002, experiment="ssp534-over")
    made = gathered(flat(281), flat(270, experiment="hist-nat"), flat(301, 2001, 2002, experiment="ssp585"), over)
    assert made.experiment.values.tolist() == ["hist-nat", "ssp534-over", "ssp585"]
    np.testing.assert_allclose(made.tas.squeeze(), [[270, nan, nan], [281, 301, 295], [281, 301, 301]])


def test_a_scenario_without_its_own_member_takes_the_parent_it_names(gathered):
    future = flat(300, 2001, 2001, experiment="ssp245", member="r1i1p1f2")
    made = gathered(flat(281), future.assign_attrs(parent_variant_label="r1i1p1f1"), select={"experiment": "ssp245"})
    np.testing.assert_allclose(made.tas.squeeze(), [281, 300])
    assert "after r1i1p1f1" in made.notes
    assert gathered(flat(281), future).tas.sel(member="r1i1p1f2", year=2000).isnull()


def test_repeated_times(gathered):
    early, same, other = run(last=2001), run(first=2001), flat(290, 2001, 2002)
    np.testing.assert_allclose(gathered(early, same).tas.squeeze(), [280, 281, 282])
    np.testing.assert_allclose(gathered(run().isel(time=[0, 0, *range(36)])).tas.squeeze(), [280, 281, 282])
    with pytest.raises(InterpError, match=r"(?s)2001-01 to 2001-12 is there twice.* 9 K.*file0.*file1.*--overlap"):
        gathered(early, other, skip_bad=True)
    np.testing.assert_allclose(gathered(other, early, overlap="first").tas.squeeze(), [280, 281, 290])
    np.testing.assert_allclose(gathered(other, early, overlap="last").tas.squeeze(), [280, 290, 290])
    same.tas[11, 0, 0] += 0.01
    with pytest.raises(InterpError, match=r"differ by 0\.01 K"):
        gathered(early, same)


def test_versions_grids_and_links(tmp_path):
    save(tmp_path / "v20190101", flat(281, last=2001))
    save(tmp_path / "v20200101", flat(282).assign_attrs(grid_label="gn"))
    (tmp_path / "latest").symlink_to("v20200101")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert interp.gather(tmp_path).tas.item() == pytest.approx(282)
    assert "has more years" in interp.gather(tmp_path).warnings
    assert interp.gather(tmp_path, prefer="v20190101").tas.values == pytest.approx(281)
    regridded = (flat(283, model=model).assign_attrs(grid_label="gr") for model in "AB")
    save(tmp_path / "gr" / "v20200101", *regridded)
    with pytest.raises(InterpError, match="--prefer gn or --prefer gr"):
        interp.gather(tmp_path)
    np.testing.assert_allclose(interp.gather(tmp_path, prefer="gn").tas.squeeze(), [282, 283])
    assert interp.gather(tmp_path, exclude="gr").tas.item() == pytest.approx(282)


def test_daily_and_monthly_copies_are_not_mixed(gathered):
    with pytest.raises(InterpError, match="--prefer day or --prefer mon"):
        gathered(flat(281), flat(282, daily=True))
    assert gathered(flat(281), flat(282, daily=True), prefer="mon").tas.item() == pytest.approx(281)


def test_a_copied_member_is_named(gathered):
    assert "A r1i1p1f1 historical = A r2i1p1f1" in gathered(run(), run(member="r2i1p1f1")).warnings


def test_names_patterns_and_attributes(tmp_path):
    bare = flat(281).drop_attrs(deep=False)
    cmip5 = bare.assign_attrs(model_id="ACCESS1.3", realization=2, initialization_method=1, physics_version=1)
    save(
        tmp_path / "a", **{"tas_Amon_ACCESS1-3_rcp85_r1i1p1_2000": bare, "x": cmip5.assign_attrs(experiment_id="rcp85")}
    )
    made = interp.gather(tmp_path / "a")
    assert (made.model.values.tolist(), made.member.values.tolist()) == (["ACCESS1-3"], ["r1i1p1", "r2i1p1"])

    save(tmp_path / "b", **{"tas.Amon.ACCESS1.0.amip.r3i1p1.global": bare})
    with pytest.raises(InterpError) as refused:
        interp.gather(tmp_path / "b")
    made = interp.gather(tmp_path / "b", pattern=str(refused.value).split("'")[-2])
    assert (made.model.item(), made.member.item(), made.tas.experiment) == ("ACCESS1.0", "r3i1p1", "amip")
    assert interp.gather(tmp_path / "b/*.nc", pattern="{model}/*").model.item() == "b"

    save(tmp_path / "c", tas_Amon_A_historical_r2i1p1f1_gn=flat(281))
    with pytest.raises(InterpError, match="`r2i1p1f1` by name, but `r1i1p1f1` by attributes") as refused:
        interp.gather(tmp_path / "c")
    assert interp.gather(tmp_path / "c", pattern=str(refused.value).split("'")[-2]).member.item() == "r2i1p1f1"


def test_units_are_converted_or_refused(gathered):
    runs = flat(280), flat(281, model="B", units="Kelvin"), flat(10, model="C", units="degrees_C")
    np.testing.assert_allclose(gathered(*runs).tas.squeeze(), [280, 281, 283.15])
    np.testing.assert_allclose(gathered(*runs, units="°C").tas.squeeze(), [6.85, 7.85, 10])
    assert gathered(run(), units="degC", baseline=2000).tas[0, 0, 2] == pytest.approx(2)
    anomalies = flat(1.5), flat(2, model="B", units="degC anomaly")
    np.testing.assert_allclose(gathered(*anomalies, units="degC").tas.squeeze(), [1.5, 2])
    rain = flat(1 / 86400, name="pr", units="kg/m2/s"), flat(2, name="pr", units="mm d-1", model="B")
    both = gathered(*rain, flat(280), units="mm/day")
    np.testing.assert_allclose([both.pr.squeeze(), both.tas.squeeze()], [[1, 2], [280, nan]])
    assert list(gathered(*rain, flat(280), variable="pr")) == ["pr"]
    for other, message in (
        (flat(10, model="B"), "about 273 K below"),
        (flat(283, model="B", units="degC"), "values are those of K"),
        (flat(50, model="B", units="degF"), "`degF`, but `K`"),
        (flat(10, model="B", units=""), "not stated"),
        (flat(2, model="B", name="pr", units="kg m-2 s-1"), "500-fold"),
    ):
        with pytest.raises(InterpError, match=message):
            gathered(flat(280), rain[0], other)


@pytest.mark.parametrize("fill", [1e20, -999, 0, -1e34])
def test_undeclared_fill_values_are_refused(gathered, fill):
    data = run()
    data.tas[20, 0, 0] = fill
    with pytest.raises(InterpError, match="looks like a fill value"):
        gathered(data)
    np.testing.assert_allclose(gathered(data, missing=fill).tas.squeeze(), [280, 281, 282])


def test_declared_fills_and_packing(gathered):
    data = run()
    data.tas[:, 0, 0] = nan
    data.tas.encoding = {"dtype": "i2", "scale_factor": 0.5, "add_offset": 270.0, "_FillValue": -1}
    np.testing.assert_allclose(gathered(data).tas.squeeze(), [280, 281, 282])
