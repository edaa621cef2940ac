"""Exact posteriors by quadrature in NumPy and SciPy. They share no code with interp.

Each function returns the cumulative distribution function of one or more unknowns, by name.
"""

import numpy as np
from scipy import special, stats


def around(*places):
    """A grid that is fine near each (centre, width), and reaches ten million widths from it."""
    return np.unique([centre + width * np.sinh(np.linspace(-17, 17, 40001)) for centre, width in places])


def cdf_on(grid, log_density):
    density = np.exp(log_density - log_density.max())
    below = np.append(0, np.cumsum((density[1:] + density[:-1]) * np.diff(grid)))
    return lambda x: np.interp(x, grid, below / below[-1])


def one_unknown(log_density, grid, name="X"):
    with np.errstate(all="ignore"):
        return {name: cdf_on(grid, np.nan_to_num(log_density(grid), nan=-np.inf, neginf=-np.inf))}


def two_unknowns(log_density, **grids):
    (first, x), (second, y) = grids.items()
    joint = log_density(x[:, None], y)
    return {
        first: cdf_on(x, special.logsumexp(joint, axis=1, b=np.gradient(y))),
        second: cdf_on(y, special.logsumexp(joint, axis=0, b=np.gradient(x)[:, None])),
    }


def random_effects(y, noise, prior_sd, s_prior, rho=0.0):
    """y_m ~ N(X + shared, (1 - rho)*s^2 + noise^2) with shared ~ N(0, rho*s^2) and X ~ Normal(0, prior_sd).

    `rho` is a number or the two shapes of a beta prior. X and the shared bias are integrated by hand.
    """
    is_fixed = np.isscalar(rho)
    log_s, stretched = np.linspace(-45, 25, 20001 if is_fixed else 301), np.linspace(-8, 8, 1 if is_fixed else 301)
    for _ in range(3):
        s, logit = np.exp(log_s)[:, None], np.sinh(stretched)
        share, rest = (rho, 1 - rho) if is_fixed else (special.expit(logit), special.expit(-logit))
        variances = (rest * s**2)[..., None] + np.broadcast_to(noise, len(y)) ** 2
        precision = np.sum(1 / variances, axis=-1)
        mean = y[0] + np.sum((y - y[0]) / variances, axis=-1) / precision
        error = share * s**2 + 1 / precision
        joint = -(np.sum(np.log(variances) + (y - mean[..., None]) ** 2 / variances, axis=-1) + np.log(precision)) / 2
        joint += stats.norm.logpdf(mean, 0, np.sqrt(prior_sd**2 + error)) + s_prior.logpdf(s) + np.log(s)
        if not is_fixed:
            joint += rho[0] * special.log_expit(logit) + rho[1] * special.log_expit(-logit) + np.log(np.cosh(stretched))
        along_s, along_rho = special.logsumexp(joint, axis=1), special.logsumexp(joint, axis=0)
        grids, log_s, stretched = (log_s, stretched), _narrowed(log_s, along_s), _narrowed(stretched, along_rho)
    weights, trust = special.softmax(joint), prior_sd**2 / (prior_sd**2 + error)
    found = {
        "X": lambda x: np.sum(weights * special.ndtr((x - trust * mean) / np.sqrt(trust * error))),
        "s": lambda x: cdf_on(grids[0], along_s)(np.log(x)),
        "rho": lambda x: cdf_on(grids[1], along_rho)(np.arcsinh(special.logit(x))),
    }
    return {name: cdf for name, cdf in found.items() if name != "rho" or not is_fixed}


def _narrowed(grid, log_density):
    """As many points, over just the part that has any mass."""
    used = np.flatnonzero(log_density > log_density.max() - 20)
    return np.linspace(grid[max(used[0] - 2, 0)], grid[min(used[-1] + 2, len(grid) - 1)], len(grid))


def student_effects(y, noise, df, X_prior, s_prior, X, s):
    """y_m ~ Normal(X_m, noise) with X_m ~ StudentT(df, X, s), which is a normal whose precision has a gamma law."""
    log_precision = np.linspace(-11, 3, 50)
    weights = special.softmax(df / 2 * (log_precision - np.exp(log_precision)))

    def log_density(X, s):
        total = X_prior.logpdf(X) + s_prior.logpdf(s)
        for value, sd in zip(y, np.broadcast_to(noise, len(y)), strict=True):
            variance = s[:, None] ** 2 * np.exp(-log_precision) + sd**2
            total = total + np.log((np.exp(-((value - X[..., None]) ** 2) / (2 * variance)) / variance**0.5) @ weights)
        return total

    return two_unknowns(log_density, X=X, s=s)
