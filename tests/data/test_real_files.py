"""Every variable of the real files, against xarray's and pandas' own reading."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import RUNS, bound, refusal, values

ARRAYS = [
    "cmip/carbon.nc",
    "cmip/damip_gsat.nc",
    "cmip/gsat_observed.nc",
    "global/cmip6_gsat_4ssp.nc",
    "gridded/cmip5_patterns_5deg.nc",
    "gridded/cmip6_5deg.nc",
    "ismip6/ismip6_greenland.nc",
    "regional/cmip5_tas_europe.nc",
    "regional/cmip6_tas_europe.nc",
    "regional/obs_w5e5_tas_europe.nc",
]
TABLES = {
    "cmip/constraints_cmip5.csv": ["model"],
    "cmip/constraints_cmip6.csv": ["model"],
    "cmip/ecs_cmip5.csv": ["model", "member"],
    "cmip/ecs_cmip6.csv": ["model", "member"],
    "cmip/t2000.csv": ["model", "member"],
    "global/ar6_assessed_warming.csv": ["scenario", "year"],
    "global/ar6_ecs_cmip5.csv": ["Model"],
    "global/ar6_ecs_tcr_cmip6.csv": ["Model"],
    "global/natural_response.csv": ["year"],
    "ismip6/experiments.csv": ["experiment"],
    "ismip6/historical.csv": ["model", "year"],
    "ismip6/imbie_observed.csv": ["year"],
    "ismip6/initial_state.csv": ["model"],
    "ismip6/models.csv": ["model"],
    "ismip6/sea_level_2100.csv": ["model", "experiment"],
    "regional/obs_hadcrut5_europe_annual.csv": ["year"],
}


def assert_read_as(path, expected):
    letters = "abcd"[: expected.ndim]
    indices = "".join(f"index {letter} = {dim}; " for letter, dim in zip(letters, expected.dims, strict=True))
    found = bound(f'{indices}data y_{letters} from "{expected.name}"; target y_{letters}', path)
    labels = {dim: found.axes[letter].labels() for letter, dim in zip(letters, expected.dims, strict=True)}
    assert found.arrays[f"y_{letters}"].shape == expected.shape
    np.testing.assert_array_equal(found.arrays[f"y_{letters}"], expected.sel(labels).astype(float))


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(shared, name):
    for expected in xr.load_dataset(shared / "data" / name).data_vars.values():
        assert_read_as(shared / "data" / name, expected)


@pytest.mark.parametrize("name", TABLES)
def test_tables(shared, name):
    table = pd.read_csv(shared / "data" / name, index_col=TABLES[name], engine="python")
    for expected in table.select_dtypes("number").to_xarray().data_vars.values():
        assert_read_as(shared / "data" / name, expected)


@pytest.mark.parametrize(
    ("name", "variable", "select"),
    [
        ("cmip6_members_tas_annual.nc", "tas", {"region": "world", "scenario": "ssp245", "year": 2050}),
        ("cmip6_pr_europe_annual.nc", "pr", {"region": "NEU", "year": 2000}),
    ],
)
def test_flat_run_axes(shared, name, variable, select):
    path = shared / "data/regional" / name
    runs = xr.load_dataset(path)[variable].sel(select).to_dataframe()
    expected = {f"{x.model},{x.member}": x[variable] for _, x in runs.dropna(subset=variable).iterrows()}
    assert values(RUNS.replace("ECS", variable), path, **select) == expected


def test_padded_members(shared):
    path = shared / "data/cmip/damip_gsat.nc"
    runs = xr.load_dataset(path)["hist_GHG"].sel(year=2000).to_series().dropna()
    assert values(RUNS.replace("ECS", "hist_GHG"), path, year=2000) == {",".join(k): x for k, x in runs.items()}


def test_gistemp_as_published(shared):
    found = values('index t = year; data T_t from "D-N"; target T_t', shared / "data/published/GISTEMP.csv")
    assert (found["1880"], found["1881"]) == (None, -0.1)


def test_two_generations_of_one_model_are_not_its_members(shared):
    path = shared / "data/published/TCREsource_betagamma.csv"
    assert "told apart by `source`" in refusal(RUNS.replace("ECS", "beta_L_4xCO2"), path)
