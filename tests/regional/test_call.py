"""CALL against least squares in NumPy, on synthetic large ensembles."""

import numpy as np
import pytest
from regional.climates import CHANGE, WARMING, YEARS, dataset, record, red, runs, sources

import interp


def calibrated(members, observed):
    """Each member's calibrated change."""
    seen = np.isfinite(observed)
    members = members - members[:, seen].mean(1, keepdims=True)
    signal = members.mean(0)
    line = np.polyfit(signal[seen], observed[seen], 1)
    spread = np.std(observed[seen] - np.polyval(line, signal[seen])) / np.var(members[:, seen], 0, ddof=1).mean() ** 0.5
    return (line[0] * signal + spread * (members - signal)) @ CHANGE


def test_one_part():
    members, observed = runs(40, spread=0)[:, 0], record(0.7, noise=0.15, start=1951)
    found = interp.load("call").fit(sources(members, observed)).summary
    changes = calibrated(members, observed)
    assert list(found.loc["dT", ["mean", "sd"]]) == pytest.approx([changes.mean(), changes.std()])
    assert found.loc["b_k[whole]", "mean"] == pytest.approx(0.7, abs=0.1)
    assert found.loc["c_k[whole]", "mean"] == pytest.approx(0.5, abs=0.12)


def test_the_circulation_is_calibrated_apart():
    """The real circulation has twice the members' variability, and the rest has half of theirs."""
    rng = np.random.default_rng(2)
    flow, real_flow = 0.3 * WARMING + red(rng, 1, 40, len(YEARS)), 0.3 * WARMING + red(rng, 2, len(YEARS))
    members, observed = runs(40, spread=0)[:, 0] + 0.5 * flow, record(0.7, noise=0.15, start=1951) + 0.5 * real_flow
    data = {"cmip": dataset(members, "model", circulation=flow), "obs": dataset(observed, circulation=real_flow)}
    found = interp.load("call_with_circulation").fit(data).summary

    weather = flow[:, :64] - flow[:, :64].mean(0)
    weather -= weather.mean(1, keepdims=True)
    effect = np.polyfit(weather.ravel(), members[:, :64].ravel(), 1)[0]
    seen = np.isfinite(observed)
    predictors = np.column_stack([real_flow, (members - effect * flow).mean(0), np.ones(len(YEARS))])
    real_part = np.where(seen, np.linalg.lstsq(predictors[seen], observed[seen])[0][0] * real_flow, np.nan)
    changes = calibrated(effect * flow, real_part) + calibrated(members - effect * flow, observed - real_part)
    assert list(found.loc["dT", ["mean", "sd"]]) == pytest.approx([changes.mean(), changes.std()])
    assert found.loc["b_k[residual]", "mean"] == pytest.approx(0.7, abs=0.1)
    assert found.loc["c_k[dynamical]", "mean"] == pytest.approx(2, rel=0.25)
    assert found.loc["c_k[residual]", "mean"] == pytest.approx(0.5, rel=0.25)
