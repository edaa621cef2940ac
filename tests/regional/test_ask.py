"""ASK against total least squares by singular values, on synthetic data."""

from itertools import permutations

import numpy as np
import pytest
import xarray as xr
from regional.climates import CHANGE, PAST, WARMING, YEARS, record, red, runs, sources
from scipy import stats
from synthetic import assert_follows

import interp

MODELS = runs(12)[:, 0]


def whitener(samples):
    """From the covariance of Ledoit and Wolf."""
    cov = samples.T @ samples / len(samples)
    white = np.trace(cov) / len(cov) * np.eye(len(cov))
    doubt = sum(np.sum((np.outer(each, each) - cov) ** 2) for each in samples) / len(samples) ** 2
    share = min(1, doubt / np.sum((cov - white) ** 2))
    return np.linalg.inv(np.linalg.cholesky(share * white + (1 - share) * cov))


def total_least_squares(columns, counts):
    """The factors, and the columns without their noise. The record is the last column."""
    least = np.linalg.svd(columns)[2][-1]
    return -least[:-1] / least[-1] * np.sqrt(counts), columns - np.outer(columns @ least, least)


def factors(observed, fingerprints, counts, samples, for_record, for_fingerprints):
    """The best factors, and their sum for each pair of spare samples."""
    seen = np.isfinite(observed[PAST])

    def centred(series):
        return series[..., :64][..., seen] - series[..., :64][..., seen].mean(-1, keepdims=True)

    white = whitener(centred(samples))
    columns = np.vstack([fingerprints[:, :64] * np.sqrt(counts)[:, None], observed[:64]])
    best, clean = total_least_squares(white @ centred(columns).T, counts)
    pairs = permutations(range(len(for_record)), 2)
    noises = [white @ centred(np.vstack([for_fingerprints[n], for_record[m]])).T for m, n in pairs]
    return best, np.array([total_least_squares(clean + noise, counts)[0].sum() for noise in noises])


def stand_in_control(models):
    lines = [np.polyval(np.polyfit(models.mean(0), each, 1), models.mean(0)) for each in models]
    return models - lines


def assert_matches(summary, best, again):
    assert list(summary["mean"].filter(like="b_k")) == pytest.approx(best, rel=1e-5)
    scaled, internal = again * np.mean(MODELS @ CHANGE), np.sqrt(np.mean((stand_in_control(MODELS) @ CHANGE) ** 2))
    assert_follows(summary.loc["dT"], lambda x: stats.norm.cdf(x, scaled, internal).mean())


def test_one_signal():
    observed, control = record(1.4), stand_in_control(MODELS)
    summary = interp.load("ask", set="target b_k").fit(sources(MODELS, observed), draws=20_000).summary
    spare = control[:, -64:]
    assert_matches(summary, *factors(observed, MODELS.mean(0)[None], np.array([12]), control, spare, spare[:, None]))
    assert summary.loc["factor", "q05"] > 1 and abs(summary.loc["factor", "mean"] - 1.4) < 0.3


def test_only_a_significantly_negative_factor_is_rejected():
    with pytest.raises(interp.InterpError, match="significantly negative"):
        interp.load("ask").fit(sources(MODELS, record(-1)))
    flat = np.where(PAST, 14 - 0.01 * WARMING, np.nan)
    factor = interp.load("ask").fit(sources(MODELS, flat)).summary.loc["factor"]
    assert factor["q05"] < 0 < factor["q95"]


def test_two_signals_tell_greenhouse_gases_from_aerosols():
    """The real response to greenhouse gases is 1.3 times the models', and that to aerosols is half of theirs."""
    rng, aerosols = np.random.default_rng(3), -1.5 * np.exp(-(((YEARS - 1980) / 15) ** 2))
    observed = np.where(PAST & (YEARS != 1990), 1.3 * WARMING + 0.5 * aerosols + red(rng, 0.1, len(YEARS)), np.nan)
    everything, greenhouse = (x[PAST] + red(rng, 0.1, 12, 3, 64) for x in (WARMING + aerosols, WARMING))
    greenhouse[:5, 1:] = np.nan
    control = red(rng, 0.1, 12, 448) + 0.002 * np.arange(448)
    dims, data = ("model", "member", "year"), sources(MODELS, observed)
    data["damip"] = xr.Dataset(
        {
            "historical": (dims, everything),
            "hist_GHG": (dims, greenhouse),
            "piControl": (("model", "control_year"), control),
        },
        {"model": data["cmip"]["model"], "member": ["a", "b", "c"], "year": YEARS[PAST], "control_year": range(1, 449)},
    )
    summary = interp.load("ask_two_signals", set="target b_k").fit(data, draws=20_000).summary

    time = np.arange(448)
    stretches = (control - np.polyfit(time, control.T, 1)[0][:, None] * time).reshape(12, 7, 64)
    fingerprints = np.array([np.nanmean(each, 1).mean(0) for each in (everything, greenhouse)])
    counts = np.array([36, 144 / (5 + 7 / 3)])
    samples = stretches[:, :4].reshape(-1, 64)
    assert_matches(summary, *factors(observed, fingerprints, counts, samples, stretches[:, 4], stretches[:, 5:]))
    assert summary.loc["factor", "mean"] == pytest.approx(1.3, abs=0.08)
    assert summary.loc["b_k[all]", "mean"] == pytest.approx(0.5, abs=0.1)
