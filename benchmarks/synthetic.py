"""Synthetic inputs of any size. They have the layout and the magnitudes of CMIP data, and no meaning."""

import shutil
from pathlib import Path

import numpy as np
import xarray as xr

LAST_YEAR = 2099


def _labels(models, runs=None, prefix="M"):
    members = {"member": [f"r{j + 1}i1p1f1" for j in range(runs)]} if runs else {}
    return {"model": [f"{prefix}{m}" for m in range(models)]} | members


def _normal(rng, coords, *dims):
    return xr.DataArray(rng.normal(size=[len(coords[x]) for x in dims]), {x: coords[x] for x in dims}, dims)


def _grid(rows, columns):
    return {"lat": (np.arange(rows) + 0.5) * 180 / rows - 90, "lon": (np.arange(columns) + 0.5) * 360 / columns}


def _save(path, **variables):
    xr.Dataset(variables, attrs={"title": "synthetic"}).to_netcdf(path)


def ensemble(path, models, runs):
    """`ECS` by model and member, and a weight `w`."""
    rng, at = np.random.default_rng(1), _labels(models, runs)
    ECS = 3.3 + 0.7 * _normal(rng, at, "model").clip(-3, 3) + 0.1 * _normal(rng, at, "model", "member")
    _save(path, ECS=ECS, w=np.exp(_normal(rng, at, "model")))


def series(path, models, runs, years):
    """`tas` by model, member and year, and a weight `w`."""
    rng, at = np.random.default_rng(2), _labels(models, runs) | {"year": np.arange(1 - years, 1) + LAST_YEAR}
    tas = _normal(rng, at, "model", "member", "year") * 0.15
    tas += (0.02 + 0.004 * _normal(rng, at, "model")) * (tas["year"] - 2000)
    _save(path, tas=tas, w=np.exp(_normal(rng, at, "model")))


def regional(path, models, seed):
    """250 years of `tas` in one region and the world, with each model's `trend` and `warming`. No models: a record."""
    at = _labels(models or 1, prefix=f"S{seed}M") | {"region": ["land", "world"], "year": np.arange(1850, 2100)}
    rng = np.random.default_rng(seed)
    noise = _normal(rng, at, "model", "region", "year")
    gain = xr.DataArray([1.4, 1], {"region": at["region"]}) + 0.1 * _normal(rng, at, "model", "region")
    forced = gain * (1 + 0.2 * _normal(rng, at, "model")) * ((noise["year"] - 1850) / 170) ** 3
    tas = 285 + forced + 0.15 * noise
    if not models:
        return _save(path, tas=tas.isel(model=0, drop=True).sel(year=slice(None, 2024)))

    def mean(first):
        return tas.sel(region="land", year=slice(first, first + 19), drop=True).mean("year")

    _save(path, tas=tas, trend=(mean(1995) - mean(1975)) / 2, warming=mean(2041) - mean(1995))


def fields(path, models, rows, columns):
    """Two fields with their observations, a pattern of warming `tas`, and each model's `warming` and weight `w`."""
    rng, at = np.random.default_rng(3), _labels(models) | _grid(rows, columns)

    def field():
        return (_normal(rng, at, "model", "lat", "lon") * np.exp(0.2 * _normal(rng, at, "model"))).astype("f4")

    observed = {f"{name}_anom_obs": _normal(rng, at, "lat", "lon") for name in ("tas", "psl")}
    tas = 1 + 0.2 * _normal(rng, at, "lat", "lon") + 0.2 * np.exp(0.5 * _normal(rng, at, "lat", "lon")) * field()
    each = {"warming": 3 + 0.5 * _normal(rng, at, "model"), "w": np.exp(_normal(rng, at, "model"))}
    _save(path, tas_anom=field(), psl_anom=field(), tas=tas, **observed, **each)


def archive(folder, models, years, rows, columns):
    """A raw file of uncompressed monthly fields for each model."""
    Path(folder).mkdir()
    time = xr.date_range("1850-01-01", periods=12 * years, freq="MS", calendar="noleap").shift(14, "D")
    tas = 280 + 10 * np.random.default_rng(4).random((len(time), rows, columns), "f4")
    first, *others = (f"{folder}/tas_Amon_M{m}_historical_r1i1p1f1_gn.nc" for m in range(models))
    _save(first, tas=xr.DataArray(tas, {"time": time} | _grid(rows, columns), attrs={"units": "K"}))
    for path in others:
        shutil.copy(first, path)


def long_spec(path, lines):
    """Correlated random effects, with one more biased observation of the real world in every five lines."""
    observations = (
        f"gain{i} = {1 + i / 100}\nbias{i} ~ Normal(0, 0.5)\nseen{i} = gain{i}*X + bias{i}\n"
        f"data obs{i} = {3.3 * (1 + i / 100) + np.sin(i):.2f}\nobs{i} ~ Normal(seen{i}, 1)\n"
        for i in range(lines // 5)
    )
    Path(path).write_text('"A long spec."\ninclude "correlated_random_effects"\n' + "".join(observations))


REGRESSION = """\
"Future warming, regressed on the past trend."
index m = model
data trend_m; data dT_m from warming
data trend_obs = 0.2
a ~ Normal(0, 10); b ~ Normal(0, 30); s ~ HalfNormal(1)
dT_m ~ Normal(a + b*trend_m, s)
dT ~ Normal(a + b*trend_obs, s)
analog trend_obs = trend_m
analog dT = dT_m
target dT
"""
