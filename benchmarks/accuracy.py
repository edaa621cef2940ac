"""What makes two fits comparable: the same effective sample size, and the same answer."""

import numpy as np
from numpyro.diagnostics import effective_sample_size

LEVELS = {"q05": 0.05, "q50": 0.5, "q95": 0.95}
LARGEST_DISAGREEMENT = 4.5


def ess(draws):
    """Of draws by chain."""
    return float(effective_sample_size(np.asarray(draws, float)))


def disagreement(summary, draws):
    """The largest gap, in standard errors, between a level and the share of a peer's draws below interp's quantile."""
    draws, gaps = np.asarray(draws), []
    for name, level in LEVELS.items():
        theirs = ess(draws < np.quantile(draws, level))
        error = np.sqrt(level * (1 - level) * (1 / theirs + 1 / summary["ess"]))
        gaps.append(abs(np.mean(draws < summary[name]) - level) / error)
    return np.max(gaps)
