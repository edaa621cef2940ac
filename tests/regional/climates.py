"""Synthetic runs of a region and of the world, and records whose forced response is known."""

import numpy as np
import xarray as xr
from scipy import interpolate, optimize, signal

YEARS = np.arange(1951, 2100)
PAST = YEARS <= 2014
CHANGE = ((YEARS >= 2041) & (YEARS <= 2060)) / 20 - ((YEARS >= 1995) & PAST) / 20
LAGS = np.abs(YEARS[:, None] - YEARS)
WARMING = 4 * ((YEARS - 1951) / 100) ** 1.5
VOLCANOES = -0.4 * sum(np.where(year <= YEARS, 0.6 ** np.abs(YEARS - year), 0) for year in (1964, 1983, 1992))


def red(rng, sd, *shape, phi=0.3):
    white = rng.normal(0, sd * np.sqrt(1 - phi**2), (*shape[:-1], shape[-1] + 50))
    return signal.lfilter([1], [1, -phi], white)[..., 50:]


def runs(count=20, seed=0, noise=0.3, spread=0.2):
    """(model, [region, world], year). Each model has its own level, sensitivity and regional pattern."""
    rng = np.random.default_rng(seed)
    world = rng.normal(1, spread, (count, 1)) * WARMING / 1.3
    region = 1.3 * rng.normal(1, spread / 2, (count, 1)) * world
    weather = red(rng, noise / 3, count, len(YEARS))
    both = np.stack([region + weather + red(rng, noise, count, len(YEARS)), world + weather], axis=1)
    return both + VOLCANOES + rng.normal(14, 1, (count, 2, 1))


def record(factor=1.0, seed=1, noise=0.3, start=1979):
    """A region that warms `factor` times as fast as the typical model. Its record starts late, and lacks 1990."""
    values = 14 + factor * WARMING + VOLCANOES + red(np.random.default_rng(seed), noise, len(YEARS))
    return np.where(PAST & (start <= YEARS) & (YEARS != 1990), values, np.nan)


def dataset(values, *dims, **more):
    labels = {"year": YEARS, "region": ["here", "world"], "model": [f"M{i}" for i in range(len(values))]}
    dims = (*dims, "year")
    variables = {name: (dims, each) for name, each in {"tas": values, **more}.items()}
    return xr.Dataset(variables, {dim: labels[dim] for dim in dims}).dropna("year", how="all")


def sources(models, observed):
    return {"cmip": dataset(models, "model"), "obs": dataset(observed)}


def smoother(df):
    """The matrix that smooths the last axis from the right, from SciPy's spline."""

    def matrix(log_penalty):
        return interpolate.make_smoothing_spline(YEARS, np.eye(len(YEARS)), lam=np.exp(log_penalty))(YEARS)

    return matrix(optimize.brentq(lambda x: np.trace(matrix(x)) - df, 3, 15, xtol=1e-7))
