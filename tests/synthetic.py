"""Synthetic ensembles, and comparisons with exact answers that allow for Monte Carlo error alone."""

import numpy as np
import pandas as pd
from scipy import special, stats

LEVELS = {"q05": 0.05, "q17": 0.17, "q50": 0.5, "q83": 0.83, "q95": 0.95}
STANDARD_ERRORS = 4.5


def ensemble(models=12, seed=0, centre=3.0, spread=0.8, noise=0.1, most=4):
    """A long table with 1 to `most` members for each model."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"M{model}", f"r{member}", value + noise * rng.normal())
        for model, value in enumerate(rng.normal(centre, spread, models))
        for member in range(1 + model % most)
    ]
    return pd.DataFrame(rows, columns=["model", "member", "ECS"])


def errors_in_quantiles(row, cdf):
    """How far the probability below each quantile of a summary's row is out, in standard errors by its own `ess`."""
    levels = np.array(list(LEVELS.values()))
    return (np.array([cdf(row[name]) for name in LEVELS]) - levels) / np.sqrt(levels * (1 - levels) / row["ess"])


def assert_follows(row, cdf):
    errors = errors_in_quantiles(row, cdf)
    assert (np.abs(errors) < STANDARD_ERRORS).all(), (errors, row)


def grid_cdf(grid, log_density):
    mass = special.softmax(log_density)
    return lambda x: np.interp(x, grid, np.cumsum(mass) - mass / 2)


class CorrelatedByQuadrature:
    """Correlated random effects with dense covariances on a grid of (s, rho). It shares no code with interp."""

    def __init__(self, table, prior_sd=10.0, s_power=1.0, rho_power=1.0):
        y, same = table["ECS"].to_numpy(), np.equal.outer(*[table["model"].to_numpy(str)] * 2)
        s, rho = (x.ravel() for x in np.meshgrid(np.arange(0.025, 5, 0.05), np.arange(0.0125, 1, 0.025)))
        cov = prior_sd**2 + (s**2)[:, None, None] * (rho[:, None, None] + (1 - rho)[:, None, None] * same)
        cov += 0.1**2 * np.eye(len(y))
        solved = np.linalg.solve(cov, np.stack([y, np.ones(len(y))], axis=1))
        log_likelihood = -(solved[..., 0] @ y + np.linalg.slogdet(cov)[1] + len(y) * np.log(2 * np.pi)) / 2
        log_joint = log_likelihood + s_power * stats.halfnorm.logpdf(s) + rho_power * stats.beta.logpdf(rho, 5, 5)
        self.log_evidence = special.logsumexp(log_joint) + np.log(0.05 * 0.025)
        self.weights = special.softmax(log_joint)
        self.means = prior_sd**2 * solved[..., 0].sum(axis=1)
        self.sds = np.sqrt(prior_sd**2 - prior_sd**4 * solved[..., 1].sum(axis=1))
        self.mean = self.weights @ self.means
        self.sd = np.sqrt(self.weights @ (self.sds**2 + (self.means - self.mean) ** 2))

    def cdf(self, x):
        return self.weights @ stats.norm.cdf(x, self.means, self.sds)
