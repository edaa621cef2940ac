"""From the published files to the layout and the names that the shipped specs read."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import xarray as xr

from interp.data.formats.files import open_file
from interp.data.numbers import parse_numbers


def _table(path: Path, labels: dict[str, str]) -> pd.DataFrame:
    """Indexed by the columns of labels, under their new names."""
    dataset = open_file(path).contents.dataset
    numbers = {name: parse_numbers(column)[0] for name, column in dataset.items() if name not in labels}
    return pd.DataFrame(numbers | {new: dataset[old].values for old, new in labels.items()}).set_index(
        [*labels.values()]
    )


def _feedbacks(project: str, path: Path) -> pd.DataFrame:
    return _table(path, {"key1": "project", "key2": "model", "key3": "member"}).loc[project]


def _constraints(path: Path) -> pd.DataFrame:
    return _table(path, {"Model": "model"}).drop(columns="index")


def _carbon(table: Path, processes: Path) -> xr.Dataset:
    # The other rows are runs that switch one process on or off.
    models = _table(table, {"source": "source", "model": "model"}).loc[["CMIP6", "CMIP6+"]].droplevel("source")
    return xr.Dataset(
        {
            "beta": xr.DataArray(models["beta_L_4xCO2"], attrs={"units": "PgC ppm-1"}),
            "gamma": xr.DataArray(models["gamma_L_4xCO2"], attrs={"units": "PgC K-1"}),
            "includes": xr.load_dataarray(processes).sel(model=list(models.index)).transpose("model", "process"),
        }
    )


def _hadcrut(path: Path) -> xr.Dataset:
    tas = xr.load_dataset(path)["tas"]
    annual = tas.assign_coords(time=tas["time"].dt.year.values).rename(time="year").reset_coords(drop=True)
    anomaly = annual - annual.sel(year=slice(1951, 1980)).mean("year")
    return anomaly.drop_attrs().assign_attrs(units="K").to_dataset(name="HadCRUT")


def _gistemp(path: Path) -> pd.DataFrame:
    return _table(path, {"Year": "year"})["J-D"].to_frame("GISTEMP")


RECIPES: dict[str, Callable[..., pd.DataFrame | xr.Dataset]] = {
    "ecs_cmip6": functools.partial(_feedbacks, "CMIP6"),
    "ecs_cmip5": functools.partial(_feedbacks, "CMIP5"),
    "constraints_cmip6": _constraints,
    "constraints_cmip5": _constraints,
    "carbon": _carbon,
    "hadcrut": _hadcrut,
    "gistemp": _gistemp,
}
