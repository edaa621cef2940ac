"""Synthetic files in the manner of CMIP, whose means are known in closed form."""

import itertools

import cftime
import numpy as np
import xarray as xr

LAT, LON = np.arange(-75.0, 90, 30), np.arange(30.0, 360, 60)


def run(
    value=lambda year, month, lat, lon: 280 + year - 2000 + 0 * lat,
    first=2000,
    last=2002,
    *,
    model="A",
    member="r1i1p1f1",
    experiment="historical",
    name="tas",
    units="K",
    calendar="noleap",
    lat=LAT,
    lon=LON,
    daily=False,
):
    """`value` gives the field from the year, the month (1 to 12), the latitude and the longitude."""
    since = "days since 1850-01-01"
    months = list(itertools.product(range(first, last + 2), range(1, 13)))[:-11]
    edges = cftime.date2num([cftime.datetime(*x, 1, calendar=calendar) for x in months], since, calendar).astype(float)
    dates = np.array(months[:-1])
    if daily:
        dates, edges = np.repeat(dates, np.diff(edges).astype(int), axis=0), np.arange(edges[0], edges[-1] + 1)
    field = value(dates[:, :1, None], dates[:, 1:, None], lat[:, None], lon)
    field = np.broadcast_to(field, (len(dates), lat.size, lon.size)).astype(float)
    return xr.Dataset(
        {
            name: (("time", "lat", "lon"), field, {"units": units}),
            "time_bnds": (("time", "bnds"), np.column_stack([edges[:-1], edges[1:]])),
        },
        {
            "time": (
                "time",
                (edges[1:] + edges[:-1]) / 2,
                {"units": since, "calendar": calendar, "bounds": "time_bnds"},
            ),
            "lat": ("lat", lat, {"units": "degrees_north"}),
            "lon": ("lon", lon, {"units": "degrees_east"}),
        },
        {"source_id": model, "variant_label": member, "experiment_id": experiment, "comment": "synthetic"},
    )


def curvilinear(dataset, corners=True):
    """The same cells, as an ocean model would describe them."""
    lat, lon = np.meshgrid(dataset.lat, dataset.lon, indexing="ij")
    north, east = (float(axis[1] - axis[0]) / 2 for axis in (dataset.lat, dataset.lon))
    made = dataset.drop_vars(["lat", "lon"]).rename_dims(lat="j", lon="i")
    made = made.assign_coords(latitude=(("j", "i"), lat), longitude=(("j", "i"), lon))
    if corners:
        made["vertices_latitude"] = ("j", "i", "vertices"), lat[..., None] + north * np.array([-1, -1, 1, 1])
        made["vertices_longitude"] = ("j", "i", "vertices"), lon[..., None] + east * np.array([-1, 1, 1, -1])
    return made


def fixed(dataset, name, values, units):
    """A file such as `areacello` for the grid of `dataset`."""
    grid = dataset.tas.isel(time=0, drop=True)
    field = (grid.dims, np.broadcast_to(values, grid.shape), {"units": units})
    return xr.Dataset({name: field}, grid.coords, {"source_id": dataset.source_id, "frequency": "fx"})


def save(folder, *datasets, **named):
    start = len(list(folder.glob("*.nc")))
    folder.mkdir(parents=True, exist_ok=True)
    for name, dataset in ({f"file{start + n}": x for n, x in enumerate(datasets)} | named).items():
        dataset.to_netcdf(folder / f"{name}.nc")
    return folder
