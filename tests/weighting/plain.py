"""The weightings' formulas in plain NumPy, sharing no code with interp."""

import numpy as np


def rows(result, name, statistic="mean"):
    """One figure of every entry of a target, in the order of the summary."""
    summary = result.summary
    return summary.loc[summary.index.str.partition("[").get_level_values(0) == name, statistic].to_numpy()


def normalised(weights):
    return weights / weights.sum()


def weighted_quantile(values, weights, levels):
    order = np.argsort(np.where(weights > 0, values, np.inf))[: np.count_nonzero(weights)]
    shares = normalised(weights[order])
    return np.interp(levels, np.cumsum(shares) - shares / 2, values[order])


def population_sd(values, weights):
    return np.sqrt(np.cov(values, aweights=weights, ddof=0))


def uniqueness(distances, radius):
    """A model's distance to itself is 0, which supplies the 1 of the formula."""
    return 1 / np.exp(-((distances / radius) ** 2)).sum(axis=1)


def off_diagonal(matrix):
    return matrix[~np.eye(len(matrix), dtype=bool)]


def assert_outcomes(row, values, weights):
    expected = [np.average(values, weights=weights), population_sd(values, weights)]
    expected += [*weighted_quantile(values, weights, [0.05, 0.5, 0.83])]
    np.testing.assert_allclose(row[["mean", "sd", "q05", "q50", "q83"]].to_numpy(float), expected, rtol=1e-9)
