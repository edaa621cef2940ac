"""Climbs to the modes of a density from many starts at once.

Derivatives come from differences of the batched density, so no gradient has to be compiled.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

LogDensity = Callable[[np.ndarray], np.ndarray]
"""It may be -inf, but not NaN."""

MOST_STEPS = 80
NEGLIGIBLE = 12.0
"""A mode does not matter if the log of its mass is this far below the best."""
VALLEY = 0.5
"""The least dip in the log density that counts as parting two hills."""
_STEP_LENGTHS = 2.0 ** np.array([-14, -10, -7, -5, -3, -2, -1, 0, 1, 2, 4, 6, 9])


@dataclass(frozen=True)
class Mode:
    point: np.ndarray
    factor: np.ndarray
    """The Cholesky factor of the covariance that matches the curvature."""
    height: float

    @cached_property
    def log_mass(self) -> float:
        """Laplace's approximation."""
        return self.height + np.sum(np.log(np.sqrt(2 * np.pi) * np.diag(self.factor)))

    @cached_property
    def whitening(self) -> np.ndarray:
        return np.linalg.inv(self.factor).T

    def holds(self, points: np.ndarray, heights: np.ndarray | float = -np.inf) -> np.ndarray:
        """A point that stands well above the mode is on a spike of its own, however near it is."""
        distances = np.sum(((points - self.point) @ self.whitening) ** 2, axis=-1)
        return (distances < 4 + len(self.point)) & (heights < self.height + 2)


def new_modes(log_density: LogDensity, starts: np.ndarray, spread: np.ndarray, known: Sequence[Mode]) -> list[Mode]:
    """Those above the starts that are not known. `spread` is the rough width of each coordinate's prior."""
    points, heights, widths = climb(log_density, starts, spread, known)
    modes = list(known)
    for at in np.argsort(-heights):
        # However wide a mode is, it is not much wider than the prior.
        most = heights[at] + np.sum(np.log(7.5 * np.minimum(spread, 30 * widths[at])))
        if not any(most < mode.log_mass - NEGLIGIBLE or mode.holds(points[at], heights[at]) for mode in modes):
            modes.append(mode_at(log_density, points[at], heights[at], widths[at]))
    return modes[len(known) :]


def climb(
    log_density: LogDensity,
    starts: np.ndarray,
    spread: np.ndarray,
    known: Sequence[Mode] = (),
    lengths: np.ndarray = _STEP_LENGTHS,
) -> tuple[np.ndarray, ...]:
    """The point, height and widths at which each start ends: at a top, or on entering a known mode.

    This is BFGS, which starts afresh whenever a step scaled by each coordinate's own curvature does better.
    """
    points = starts.copy()
    number, size = points.shape
    heights, widths = log_density(points), np.tile(spread / 10, (number, 1))
    inverse, moved, slopes = np.zeros((number, size, size)), np.zeros_like(points), np.zeros_like(points)
    stalls = np.zeros(number, int)
    for _ in range(MOST_STEPS):
        if not len(live := np.flatnonzero(stalls < 2)):
            break
        slope, widths[live] = _slopes_and_widths(log_density, points[live], heights[live], widths[live], spread)
        for each, new in zip(live, slope, strict=True):
            inverse[each] = _updated(inverse[each], moved[each], slopes[each] - new, widths[each])
        ways = np.stack([np.einsum("sij,sj->si", inverse[live], slope), widths[live] ** 2 * slope], axis=1)
        steps = (ways[:, :, None] * lengths[:, None]).reshape(len(live), -1, size)
        along = log_density((points[live, None] + steps).reshape(-1, size)).reshape(len(live), 2, -1)
        # A step across a valley would leave this hill for a higher one, which is not what is sought.
        crossed = np.logical_or.accumulate(along < np.maximum.accumulate(along, axis=2) - VALLEY, axis=2)
        reached = np.where(crossed, -np.inf, along).reshape(len(live), -1)
        best = reached.argmax(axis=1)
        gain = reached.max(axis=1) - heights[live]
        moved[live] = np.where(gain[:, None] > 0, steps[np.arange(len(live)), best], 0)
        points[live] += moved[live]
        heights[live], slopes[live] = np.maximum(heights[live], reached.max(axis=1)), slope
        inverse[live[best >= len(lengths)]] = 0
        stalls[live] = np.where(gain > 0.01, 0, stalls[live] + 1)
        for mode in known:
            stalls[mode.holds(points, heights)] = 2
    return points, heights, widths


def _slopes_and_widths(
    log_density: LogDensity, points: np.ndarray, heights: np.ndarray, widths: np.ndarray, spread: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    size = points.shape[1]
    step = np.maximum(widths / 20, 1e-13 * np.abs(points))
    offsets = step[:, :, None] * np.eye(size)
    around = np.stack([points[:, None] + offsets, points[:, None] - offsets])
    up, down = log_density(around.reshape(-1, size)).reshape(2, -1, size)
    usable = np.isfinite(up + down)
    bend = np.where(usable, (2 * heights[:, None] - up - down) / step**2, np.inf)
    found = np.where(bend > 0, np.clip(bend**-0.5, widths / 100, widths * 10), widths)
    return np.where(usable, (up - down) / (2 * step), 0), np.minimum(found, 3 * spread)


def _updated(inverse: np.ndarray, step: np.ndarray, change: np.ndarray, widths: np.ndarray) -> np.ndarray:
    start = inverse if inverse.any() else np.diag(widths**2)
    if not (agreement := step @ change) > 0:
        return start
    turn = np.eye(len(step)) - np.outer(step, change) / agreement
    return turn @ start @ turn.T + np.outer(step, step) / agreement


def mode_at(log_density: LogDensity, point: np.ndarray, height: float, widths: np.ndarray) -> Mode:
    size, step = len(point), 0.2
    first, second = np.triu_indices(size)
    offsets = np.eye(size) * widths * step
    pairs = offsets[first] + offsets[second]
    around = log_density(point + np.concatenate([offsets, pairs, -offsets, -pairs])).reshape(2, -1)
    drop = 2 * height - around.sum(axis=0)
    bend = np.zeros((size, size))
    bend[first, second] = bend[second, first] = (drop[size:] - drop[first] - drop[second]) / (2 * step**2)
    values, ways = np.linalg.eigh(np.where(np.isfinite(bend), bend, np.eye(size)))
    variances = np.where(values > 1e-9, 1 / np.abs(values), 1.0)
    factor = widths[:, None] * np.linalg.cholesky((ways * variances) @ ways.T + 1e-9 * variances.max() * np.eye(size))
    return Mode(point, factor, height)
