"""Scores every structure that was considered for `warming_constraint`, by leaving out models of one ensemble.

    python benchmarks/constraint_candidates.py cmip5_tas_europe.nc

These are NumPy prototypes. Each forecasts a model's change from its record, given the other models' whole runs.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import product

import numpy as np
import xarray as xr
from scipy import stats

YEARS = np.arange(1951, 2100)
STARTS = (1951, 1965, 1979)
REFERENCE, FUTURE = (YEARS >= 1995) & (YEARS <= 2014), (YEARS >= 2041) & (YEARS <= 2060)
CHANGE = FUTURE / 20 - REFERENCE / 20
LAGS = np.abs(YEARS[:, None] - YEARS)
FAMILIES = ("ACCESS|HadGEM", "BNU|CCSM|CESM|NorESM|bcc", "CMCC|MPI", "GFDL", "IPSL", "MIROC")
SHAPE = stats.t.ppf((np.arange(200) + 0.5) / 200, 25)
RIDGE = 15

# Runs are (model, [region, world], year), and the last model is the truth. A forecast is a mean and a variance.
Forecast = tuple[float, float]
Candidate = Callable[[np.ndarray, int], Forecast]


def trend(runs: np.ndarray, start: int, end: int = 2014) -> np.ndarray:
    used = (start <= YEARS) & (end >= YEARS)
    time = YEARS[used] - YEARS[used].mean()
    return runs[..., used] @ time / (time @ time)


def excess(runs: np.ndarray, start: int) -> np.ndarray:
    """The regional trend, less what the global one implies."""
    regional, world = trend(runs, start).T
    return regional - world * regional[:-1].mean() / world[:-1].mean()


def regress(y: np.ndarray, plain: list, shrunk: list) -> tuple[float, float, np.ndarray]:
    """The forecast for the last row of the predictors, and the slopes."""
    x = np.array(plain + shrunk).T
    scale = x[:-1].std(0)
    x = (x - x[:-1].mean(0)) / scale
    known, new, anomaly = x[:-1], x[-1], y - y.mean()
    inverse = np.linalg.inv(known.T @ known + np.diag([0] * len(plain) + [RIDGE] * len(shrunk)))
    slopes = inverse @ known.T @ anomaly
    scatter = np.sum((anomaly - known @ slopes) ** 2) / (len(y) - 1 - np.trace(inverse @ known.T @ known))
    return y.mean() + new @ slopes, scatter * (1 + 1 / len(y) + new @ inverse @ new), slopes / scale


def on_trends(runs: np.ndarray, start: int, places: list[int], local: bool = False) -> Forecast:
    plain = list(trend(runs, start).T[places])
    return regress(runs[:-1, 0] @ CHANGE, plain, [excess(runs, start)] * local)[:2]


def through_the_world(runs: np.ndarray, start: int, ratio: bool, local: bool = False, early: bool = False) -> Forecast:
    """The world's change from its trend, and the region's from that: by regression, or as a multiple of it."""
    regional, world = (runs[:-1] @ CHANGE).T
    trends = [trend(runs[:, 1], start)] + [trend(runs[:, 1], 1951, 1979)] * early
    warming, doubt, _ = regress(world, trends, [])
    shrunk = [excess(runs, start)] * local
    if not ratio:
        mean, variance, slopes = regress(regional, [np.append(world, warming)], shrunk)
        return mean, variance + slopes[0] ** 2 * doubt
    ratios = regional / world
    pattern, scatter = ratios.mean(), ratios.var(ddof=1) * (1 + 1 / len(ratios))
    if local:
        pattern, scatter, _ = regress(ratios, [], shrunk)
    return warming * pattern, pattern**2 * doubt + scatter * (warming**2 + doubt)


@cache
def smoother(df: int) -> np.ndarray:
    """The matrix of the cubic smoothing spline with that trace."""
    bends = np.diff(np.eye(len(YEARS)), 2, axis=0)
    overlaps = (4 * (LAGS == 0) + (LAGS == 1))[2:, 2:] / 6
    roughness, shapes = np.linalg.eigh(bends.T @ np.linalg.solve(overlaps, bends))
    kept = 1 / (1 + np.geomspace(1e2, 1e7, 20_000)[:, None] * roughness)
    return shapes * kept[np.argmin(np.abs(kept.sum(1) - df))] @ shapes.T


def variability(wiggles: np.ndarray, slow: float) -> np.ndarray:
    variance = np.mean(wiggles**2)
    memory = np.mean(wiggles[:, 1:] * wiggles[:, :-1]) / variance
    return variance * (memory ** np.arange(len(YEARS)) + slow * 0.9 ** np.arange(len(YEARS)))[LAGS]


def kriging(
    runs: np.ndarray,
    start: int,
    df: int = 6,
    places: int = 2,
    slow: float = 0,
    loosened: float = 0,
    taper: float = np.inf,
    widened: float = 1,
) -> Forecast:
    """The Gaussian whose covariance is that of the models' smoothed runs plus variability, given the record."""
    models, count = runs[:-1], len(runs) - 1
    smoothed = models @ smoother(df)
    wiggles = models - smoothed - (models - smoothed).mean(0)
    echo = np.sum(wiggles[:, 0] * wiggles[:, 1]) / np.sum(wiggles[:, 1] ** 2)
    noise = np.kron([[1, 0], [0, 0]], variability(wiggles[:, 0] - echo * wiggles[:, 1], slow))
    noise += np.kron(np.outer([echo, 1], [echo, 1]), variability(wiggles[:, 1], slow))

    forced = smoothed - smoothed[..., REFERENCE].mean(-1, keepdims=True)
    typical = forced.mean(0)
    scaled = typical * np.sum(forced * typical, -1, keepdims=True) / np.sum(typical**2, -1, keepdims=True)
    whole, size, shape = (np.cov(each.reshape(count, -1).T) for each in (forced, scaled, forced - scaled))
    prior = (1 - loosened) * whole + loosened * (size + shape)
    cov = widened * prior * np.tile(np.exp(-((LAGS / taper) ** 2) / 2), (2, 2)) + noise

    seen = np.eye(len(YEARS))[(start <= YEARS) & (YEARS <= 2014)]
    record = np.kron(np.eye(2)[:places], np.diff(seen, axis=0))
    target = np.kron([1, 0], CHANGE)
    link = record @ cov @ target
    gain = np.linalg.solve(record @ cov @ record.T, link)
    mean = target @ models.mean(0).ravel() + gain @ record @ (runs[-1] - models.mean(0)).ravel()
    return mean, (target @ cov @ target - gain @ link) * (1 + 1 / count)


def blend(runs: np.ndarray, start: int) -> Forecast:
    mean, variance = np.mean([kriging(runs, start), on_trends(runs, max(start, 1965), [0, 1])], axis=0)
    return mean, variance


CANDIDATES: dict[str, Candidate] = {
    "regression on the regional trend": partial(on_trends, places=[0]),
    "regression on the global trend": partial(on_trends, places=[1]),
    "regression on both": partial(on_trends, places=[0, 1]),
    "regression on both, the regional shrunk": partial(on_trends, places=[1], local=True),
    "regression through global warming": partial(through_the_world, ratio=False),
    "the same, with the regional trend": partial(through_the_world, ratio=False, local=True),
    "pattern scaling": partial(through_the_world, ratio=True),
    "pattern scaling, with the regional trend": partial(through_the_world, ratio=True, local=True),
    "the same, with the trend of 1951-1979": partial(through_the_world, ratio=True, local=True, early=True),
    "kriging": kriging,
    "kriging, regional record only": partial(kriging, places=1),
    "kriging, df 4": partial(kriging, df=4),
    "kriging, df 8": partial(kriging, df=8),
    "kriging, slow variability": partial(kriging, slow=0.25),
    "kriging, loosened": partial(kriging, loosened=0.5),
    "kriging, tapered": partial(kriging, taper=100),
    "kriging, widened": partial(kriging, widened=1.5),
    "kriging, slow variability, widened": partial(kriging, slow=0.25, widened=1.5),
    "mean of kriging and regression on both": blend,
    "kriging, slow variability, loosened": partial(kriging, slow=0.25, loosened=0.5),
    "the same, df 8": partial(kriging, slow=0.25, loosened=0.5, df=8),
}


def crps(values: np.ndarray, truth: float) -> float:
    return np.abs(values - truth).mean() - np.abs(values[:, None] - values).mean() / 2


def score(candidate: Candidate, cases: list[np.ndarray], start: int, groups: np.ndarray) -> np.ndarray:
    """The CRPSS over equal weights and the spread/error, averaged over cases. A truth's group leaves with it."""
    scores = []
    for runs in cases:
        rows = []
        for run, group in zip(runs, groups, strict=True):
            others, truth = runs[groups != group], run[0] @ CHANGE
            mean, variance = candidate(np.concatenate([others, [run * (YEARS <= 2014)]]), start)
            values = mean + np.sqrt(variance) * SHAPE
            rows.append([crps(values, truth), crps(others[:, 0] @ CHANGE, truth), values.var(), (mean - truth) ** 2])
        own, equal, spread, error = np.mean(rows, axis=0)
        scores.append([1 - own / equal, np.sqrt(spread / error)])
    return np.mean(scores, axis=0)


def read(path: str) -> tuple[list[np.ndarray], list[str]]:
    """The runs for each region and season, and the models' names."""
    tas = xr.load_dataset(path)["tas"].astype(float).sel(year=YEARS).interpolate_na("year")
    tas = tas.transpose("season", "model", "region", "year")
    regions = [each for each in tas["region"].values if each != "world"]
    cases = [tas.sel(season=s, region=[r, "world"]).values for r, s in product(regions, tas["season"].values)]
    return cases, list(tas["model"].values)


def main(path: str) -> None:
    cases, names = read(path)
    families = np.array([next((each for each in FAMILIES if re.match(each, name)), name) for name in names])
    print("| candidate |", *(f"from {start} |" for start in STARTS), "spread/error | without relatives |")
    print("|---" * 6 + "|")
    for name, candidate in CANDIDATES.items():
        scores = [score(candidate, cases, start, np.array(names)) for start in STARTS]
        figures = [f"{each[0]:.3f}" for each in scores] + [f"{scores[0][1]:.2f}"]
        print("|", " | ".join([name, *figures, f"{score(candidate, cases, STARTS[0], families)[0]:.3f}"]), "|")


if __name__ == "__main__":
    main(sys.argv[1])
