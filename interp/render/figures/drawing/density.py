"""Curves of density, which hold up under heavy tails, hard bounds and weights."""

from __future__ import annotations

import numpy as np
from matplotlib.ticker import MaxNLocator
from scipy import ndimage

from interp.results.marginal import Marginal

POINTS = 300
_BINS = 2048
_CROWDED = 0.012
"""The share of the draws within one bandwidth of an end that shows it to be a hard bound."""


def window(marginal: Marginal) -> tuple[float, float]:
    """Nearly all of a normal distribution; of one with heavy tails, at least the 5-95% range."""
    if _is_discrete(marginal) and np.ptp(_extremes(marginal)) > 0:
        edges = _histogram(marginal)[0]
        return edges[0], edges[-1]
    first, q05, q17, q83, q95, last = marginal.quantiles([0.001, 0.05, 0.17, 0.83, 0.95, 0.999])
    reach = 2.5 * (q83 - q17)
    ends = np.array([min(max(first, q17 - reach), q05), max(min(last, q83 + reach), q95)])
    low, high = np.clip(ends, *_extremes(marginal))
    return float(low), float(high)


def spanning(*ends: float) -> tuple[float, float]:
    """From the least to the greatest, with a margin."""
    low, high = np.nanmin(ends), np.nanmax(ends)
    margin = 0.04 * (high - low) or 0.1 * abs(low) or 1
    return low - margin, high + margin


def density(marginal: Marginal, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """A curve between these limits. Both arrays are empty if there is no spread to show."""
    least, greatest = _extremes(marginal)
    if not greatest - least > 1e-12 * abs(greatest):
        return np.zeros(0), np.zeros(0)
    if _is_discrete(marginal):
        return _histogram(marginal)
    width, (least, greatest) = _bandwidth(marginal), _bounds(marginal)
    # The curve of a narrow distribution on a wide axis must not fall between the points.
    first, last = window(marginal)
    reach = 5 * (last - first)
    low, high = max(low, least, first - reach), min(high, greatest, last + reach)
    if low >= high or not width > 0:
        return np.zeros(0), np.zeros(0)
    counts, edges = np.histogram(marginal.values, _BINS, (max(least, low - 4 * width), min(greatest, high + 4 * width)))
    step = edges[1] - edges[0]
    smooth = ndimage.gaussian_filter1d(counts / len(marginal.values), width / step, mode="reflect") / step
    x = np.linspace(low, high, POINTS)
    return x, np.interp(x, edges[:-1] + step / 2, smooth)


def _is_discrete(marginal: Marginal) -> bool:
    """An exact ensemble, or draws that pick again and again among a few values."""
    return marginal.weights is not None or len(np.unique(marginal.values)) < len(marginal.values) / 20


def _histogram(marginal: Marginal) -> tuple[np.ndarray, np.ndarray]:
    """The outline of one. A smooth curve would claim more than a few values do."""
    used = (marginal.shares() > 0) & np.isfinite(marginal.values)
    values, shares = marginal.values[used], marginal.shares()[used]
    edges = MaxNLocator(round(max(2 * len(np.unique(values)) ** 0.5, 8)), steps=[1, 2, 2.5, 5, 10]).tick_values(
        *_extremes(marginal)
    )
    # The outermost edges may fall a rounding error short of the values.
    values = np.clip(values, edges[0], edges[-1])
    heights = np.histogram(values, edges, weights=shares)[0] / np.diff(edges)
    return np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1)


def _extremes(marginal: Marginal) -> tuple[float, float]:
    values = marginal.values[(marginal.shares() > 0) & np.isfinite(marginal.values)]
    return (values.min(), values.max()) if len(values) else (np.nan, np.nan)


def _bounds(marginal: Marginal) -> tuple[float, float]:
    """Where the kernels are reflected: at an end where draws crowd, else beyond it, but never across 0 or ±1."""
    ends, width = [], _bandwidth(marginal)
    for end, way in zip(_extremes(marginal), (-1, 1), strict=True):
        is_crowded = np.mean(np.abs(marginal.values - end) < width) > _CROWDED
        room = min([3 * width, *(gap for mark in (-1, 0, 1) if (gap := way * (mark - end)) >= 0)])
        ends.append(end if is_crowded else end + way * room)
    return ends[0], ends[1]


def _bandwidth(marginal: Marginal) -> float:
    """A little smoother than Silverman's rule, from a spread that a far tail does not move."""
    low, high = marginal.quantiles([0.17, 0.83])
    return 1.25 * (high - low) / 1.91 * len(marginal.values) ** -0.2
