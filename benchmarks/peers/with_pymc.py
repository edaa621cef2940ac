"""The cases in PyMC, sampled by nutpie with its own length of warm-up: python with_pymc.py CASE DATA_FOLDER.

The data are `pm.Data`, so that the cache of compiled code serves new values.
"""

import sys
import time

import arviz_stats
import cases
import nutpie
import pymc as pm
from pymc.math import log, sqrt


def shared_bias(truth):
    """The ensemble's centre, which the data pin down, and the variance of the models about it."""
    s, rho = pm.HalfNormal("s", 1), pm.Beta("rho", 5, 5)
    return pm.Normal("centre", truth, s * sqrt(rho)), (1 - rho) * s**2


def cre(y, noise):
    """Only the prior bears on the shared bias, so it samples best uncentred."""
    s, rho = pm.HalfNormal("s", 1), pm.Beta("rho", 5, 5)
    bias = s * sqrt(rho) * pm.Normal("z")
    centre = pm.Normal("centre", bias, 10)
    pm.Normal("means", centre, sqrt((1 - rho) * s**2 + noise**2), observed=y)
    pm.Deterministic("X", centre - bias)


def random(y, n, squares):
    X, s = pm.Normal("X", 0, 100), pm.HalfNormal("s", 1)
    sigma = pm.HalfNormal("sigma", 1, shape=y.type.shape)
    pm.Normal("means", X, sqrt(s**2 + sigma**2 / n), observed=y)
    pm.Potential("scatter", -(n - 1) * log(sigma) - squares / (2 * sigma**2))


def two_constraints(y, noise, Y, m, k, models, Y_obs, sigma_obs):
    X = pm.Normal("X", 0, 10)
    centre, variance = shared_bias(X)
    X_m = pm.Normal("X_m", centre, sqrt(variance), shape=models.type.shape)
    a, sigma = pm.Normal("a", 0, 5, shape=2), pm.HalfNormal("sigma", 1, shape=2)
    level = pm.Normal("level", a * y.mean(), 5)  # The line at the mean, where it is uncorrelated with `a`.
    pm.Normal("means", X_m[: y.type.shape[0]], noise, observed=y)
    pm.Normal("modelled", a[k] * (X_m[m] - y.mean()) + level[k], sigma[k], observed=Y)
    pm.Normal("observed", a * (X - y.mean()) + level, sigma_obs, observed=Y_obs)


def process(y, L):
    U, eta = pm.LogNormal("U", 0, 0.5), pm.LogNormal("eta", 0, 1)
    centre, variance = shared_bias(U)
    scale = 1 + L * (eta - 1)
    pm.Normal("values", scale * centre, sqrt(scale**2 * variance + 0.01**2), observed=y)
    pm.Deterministic("X", eta * U)


if __name__ == "__main__":
    case, folder = sys.argv[1:]
    with pm.Model() as model:
        globals()[case](**{name: pm.Data(name, x, shape=x.shape) for name, x in cases.read(case, folder).items()})
    compiled = nutpie.compile_pymc_model(model, var_names=["X"])
    start = time.perf_counter()
    trace = nutpie.sample(compiled, draws=cases.DRAWS, chains=cases.CHAINS, seed=0, progress_bar=False)
    seconds = time.perf_counter() - start
    draws = trace.posterior["X"].to_numpy()
    cases.answer(draws, seconds, float(arviz_stats.rhat(draws)))
