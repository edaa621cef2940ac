"""Published files as they are, against pandas' and xarray's reading of them or of their cleaned copies."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import MODELS, RUNS, SERIES, bound, values


@pytest.fixture
def published(shared):
    return shared / "data/published"


def by_label(series):
    keys = (",".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in series.index)
    return {key: None if np.isnan(value) else value for key, value in zip(keys, series, strict=True)}


@pytest.mark.parametrize(("project", "models"), [("CMIP5", 29), ("CMIP6", 53)])
def test_zelinka(published, project, models):
    clean = by_label(pd.read_csv(published.parent / f"cmip/ecs_{project.lower()}.csv", index_col=[0, 1])["ECS"])
    steps = f"; source z with key1 == {project}, model from key2, member from key3"
    assert values(RUNS + steps, published / "cmip56_forcing_feedback_ecs.json") == pytest.approx(clean, abs=5e-5)
    text = values(RUNS + "; source z with member from VARIANT", published / f"{project}_ECS_ERF_fbks.txt")
    assert len(text) == models and text == pytest.approx({run: clean[run] for run in text}, abs=0.00505)


@pytest.mark.parametrize(("table", "project"), [("t05", "CMIP5"), ("t06", "CMIP6")])
def test_schlund(published, table, project):
    clean = pd.read_csv(published.parent / f"cmip/constraints_{project.lower()}.csv", index_col=0)
    spec = "source s with y across constraint; index m = model; index k = constraint; data y_mk; target y_mk"
    assert values(spec, published / f"Schlund_esd-11-1233-2020-{table}_{project}.xlsx") == by_label(clean.stack())


def test_carbon(published):
    clean = xr.load_dataset(published.parent / "cmip/carbon.nc")
    spec = MODELS.replace("ECS", "beta_L_4xCO2") + '; source c with source != "Process ensembles"'
    assert values(spec, published / "TCREsource_betagamma.csv") == pytest.approx(by_label(clean["beta"].to_series()))
    spec = "index m = model; index p = process; data L_mp from includes; target L_mp"
    assert values(spec, {"includes": published / "lookup_table.nc"}) == by_label(clean["includes"].to_series())


def test_hadcrut(published):
    path = published / "HadCRUT.5.0.2.0.analysis.ensemble_series.global.annual.nc"
    found = bound("index r = realization; index t = year[1850..2024]; data y_rt from tas; target y_rt", path)
    np.testing.assert_array_equal(found.arrays["y_rt"], xr.load_dataset(path)["tas"])


def test_gistemp_by_month(published):
    spec = "source g with T across month; index t = year; index s = month; data y_ts from T; target y_ts"
    expected = pd.read_csv(published / "GISTEMP.csv", skiprows=1, index_col=0).iloc[:, :12]
    np.testing.assert_array_equal(bound(spec, published / "GISTEMP.csv").arrays["y_ts"], expected)


def test_atlas(published):
    path = published / "CMIP6_CanESM5_ssp585_r1i1p1f1.csv"
    monthly = pd.read_csv(path, comment="#", index_col=0, parse_dates=True)["MED"]
    days = pd.Series(monthly.index.days_in_month, monthly.index)
    expected = (monthly * days).groupby(monthly.index.year).sum() / days.groupby(monthly.index.year).sum()
    spec = SERIES + "; source a with tas across region, year from mean(date)"
    assert values(spec, path, region="MED") == pytest.approx(by_label(expected))
