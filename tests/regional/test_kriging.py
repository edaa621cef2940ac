"""KCC and warming_constraint against dense Gaussian algebra, and on synthetic truths."""

import numpy as np
import pytest
from regional.climates import CHANGE, LAGS, PAST, VOLCANOES, YEARS, dataset, record, red, runs, smoother, sources
from scipy import optimize, stats
from synthetic import assert_follows

import interp

RUNS = runs()


def conditioned(mean, cov, observed, target, error=0.0):
    """The distribution of `target @ series`, given the differences within each row of `observed`."""
    seen = np.isfinite(observed)
    picks = np.eye(seen.size).reshape(*seen.shape, -1)
    rows = np.vstack([np.diff(each[used], axis=0) for each, used in zip(picks, seen, strict=True)])
    gain = np.linalg.solve(rows @ (cov + error) @ rows.T, rows @ cov @ target)
    centre = target @ mean + gain @ rows @ (np.nan_to_num(observed).ravel() - mean)
    return centre, target @ cov @ target - gain @ rows @ cov @ target


@pytest.mark.parametrize("natural", [None, VOLCANOES], ids=["stand-in", "given"])
def test_kcc(natural):
    models, spline = RUNS[:, 0], smoother(6)
    observed = record(1.2, noise=0.15, start=1956) + red(np.random.default_rng(5), 0.3, len(YEARS), phi=0.9) + 273
    data, settings = sources(models, observed), ["target C_tu[t=2000, u=2000]"]
    if natural is None:
        natural = (models - models @ spline).mean(0)
    else:
        data["natural"] = dataset(natural).rename(tas="response")
        settings.append("data natural_t from natural.response")
    found = interp.load("kcc", set=settings).fit(data).summary

    multiples = np.zeros(len(models))
    for _ in range(200):  # backfitting
        smooth = (models - np.outer(multiples, natural)) @ spline
        multiples = (models - smooth) @ natural / (natural @ natural)
    forced, seen = smooth + np.outer(multiples, natural), np.isfinite(observed)
    residual = (observed - forced.mean(0))[seen]

    def noise(x):
        return x[0] * x[2] ** LAGS + x[1] * x[3] ** LAGS

    def misfit(x):
        return -stats.multivariate_normal.logpdf(residual - residual.mean(), cov=noise(x)[seen][:, seen])

    bounds = [(1e-4, 1), (0, 1), (0, 0.6), (0.6, 0.95)]
    cov = noise(optimize.minimize(misfit, [0.05, 0.05, 0.3, 0.8], bounds=bounds, tol=1e-12).x)
    mean, variance = conditioned(forced.mean(0), np.cov(forced.T), observed[None], CHANGE, cov)
    assert found["mean"].filter(like="C_tu").item() == pytest.approx(cov[0, 0], rel=1e-3)
    assert_follows(found.loc["dT_forced"], stats.norm(mean, variance**0.5).cdf)
    assert_follows(found.loc["dT"], stats.norm(mean, (variance + CHANGE @ cov @ CHANGE) ** 0.5).cdf)


def test_warming_constraint_with_a_late_record_in_other_units():
    observed = np.where(PAST & (YEARS >= 1979) & (YEARS != 2000), runs(1, seed=7)[0] + 273, np.nan)
    data = {"cmip": dataset(RUNS, "model", "region"), "obs": dataset(observed, "region")}
    found = interp.load("warming_constraint").fit(data, select={"region": "here"}, draws=20_000).summary

    splines = RUNS @ smoother(8)
    forced = splines - splines[..., CHANGE < 0].mean(-1, keepdims=True)
    typical = forced.mean(0)
    sized = typical * (np.sum(forced * typical, -1) / np.sum(typical**2, -1))[..., None]
    cov = sum(np.cov(each.reshape(len(RUNS), -1).T) for each in (forced, sized, forced - sized)) / 2

    regional, world = np.swapaxes(RUNS - splines - (RUNS - splines).mean(0), 0, 1)
    echo = np.polyfit(world.ravel(), regional.ravel(), 1)[0]
    for felt, wiggles in [([1, 0], regional - echo * world), ([echo, 1], world)]:
        phi = np.mean((wiggles[:, 1:] + wiggles[:, :-1]) ** 2) / 2 / wiggles.var() - 1
        lasting = wiggles.var() * (phi**LAGS + 0.25 * 0.9**LAGS) * (PAST[:, None] == PAST)
        cov += np.kron(np.outer(felt, felt), lasting)
    error = 0.02**2 * np.eye(len(cov))
    mean, variance = conditioned(RUNS.mean(0).ravel(), cov, observed, np.kron([1, 0], CHANGE), error)
    assert_follows(found.loc["dT"], stats.norm(mean, variance**0.5).cdf)


def test_both_beat_equal_weights_on_synthetic_truths_without_overconfidence():
    cmip, pseudo = (dataset(each, "model", "region") for each in (runs(30), runs(40, seed=9)))
    specs = ["warming_constraint", "kcc"]
    skill = interp.verify(specs, {"cmip": cmip}, pseudo=pseudo, select={"region": "here"}, draws=300)
    for name in specs:
        intervals = skill.to_dict()["scores"][name]["intervals"]
        assert intervals["crpss"][0] > 0 and intervals["spread_error"][1] > 1
