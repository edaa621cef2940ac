"""REA and ClimWIP against NumPy, and what all the regional specs share. The data are synthetic."""

import numpy as np
import pandas as pd
import pytest
from regional.climates import CHANGE, WARMING, YEARS, record, runs, sources

import interp

MODELS = runs()[:, 0]


def assert_weighted(row, values, weights):
    mean = np.average(values, weights=weights)
    assert [row["mean"], row["sd"]] == pytest.approx([mean, np.average((values - mean) ** 2, weights=weights) ** 0.5])


def detrended(series, seen):
    slope, level = np.polyfit(YEARS[seen], series[..., seen].T, 1)
    return series - np.multiply.outer(slope, YEARS) - np.asarray(level)[..., None], slope


def test_rea():
    observed = record()
    seen, changes = np.isfinite(observed), MODELS @ CHANGE
    slow = pd.Series(detrended(observed, seen)[0]).rolling(20).mean()
    epsilon, centre = slow.max() - slow.min(), changes.mean()
    for _ in range(2000):
        misses = np.abs([(MODELS - observed)[:, seen].mean(1), changes - centre])
        weights = np.prod(epsilon / np.maximum(epsilon, misses), axis=0)
        centre = np.average(changes, weights=weights)
    assert_weighted(interp.load("regional_rea").fit(sources(MODELS, observed)).summary.loc["dT"], changes, weights)


def test_climwip():
    observed = record()
    seen, everything = np.isfinite(observed), np.vstack([MODELS, observed])
    residual, slope = detrended(everything, seen)
    diagnostics = np.array([everything[:, seen].mean(1), slope, residual[:, seen].std(1, ddof=1)])
    gaps = np.abs(diagnostics[:, :, None] - diagnostics[:, None])
    performance = np.mean([each[-1, :-1] / np.median(each[-1, :-1]) for each in gaps], axis=0)
    between = np.mean([each[:-1, :-1] / np.median(each[np.triu_indices(len(MODELS), 1)]) for each in gaps], axis=0)
    weights = np.exp(-((performance / 0.8) ** 2)) / np.exp(-((between / 0.54) ** 2)).sum(1)
    found = interp.load("regional_climwip").fit(sources(MODELS, observed)).summary.loc["dT"]
    assert_weighted(found, MODELS @ CHANGE, weights)


@pytest.mark.parametrize("name", ["regional_rea", "regional_climwip"])
def test_models_that_are_too_warm_and_warm_too_fast_lose_their_say(name):
    sound, hot = MODELS[:12], MODELS[12:] + 4 + WARMING
    found = interp.load(name).fit(sources(np.vstack([sound, hot]), record())).summary.loc["dT", "mean"]
    truth = WARMING @ CHANGE
    assert abs(found - truth) < abs(np.mean(np.vstack([sound, hot]) @ CHANGE) - truth) / 3


@pytest.mark.parametrize("name", ["regional_rea", "regional_climwip"])
@pytest.mark.parametrize("shift", [-14, 273.15])
def test_weights_refuse_anomalies_and_other_units(name, shift):
    with pytest.raises(interp.InterpError, match="must be absolute"):
        interp.load(name).fit(sources(MODELS, record() + shift))


def test_a_short_record_is_refused():
    with pytest.raises(interp.InterpError, match="fewer than 25"):
        interp.load("call").fit(sources(MODELS, record(start=1995)))


def test_a_short_gap_is_filled_and_a_long_one_drops_the_model():
    gappy, filled = MODELS.copy(), MODELS[1:].copy()
    gappy[0, 100:105] = gappy[1, 54] = np.nan
    filled[0, 54] = MODELS[1, [52, 53, 55, 56]].mean()
    spec = interp.parse('include "regional_base"; dT ~ Ensemble(dT_m, over=m)')
    assert_weighted(spec.fit(sources(gappy, record())).summary.loc["dT"], filled @ CHANGE, None)
