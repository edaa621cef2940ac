"""Climbs to the modes of a density from many starts at once.

Derivatives come from differences of the batched density, so no gradient has to be compiled.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

LogDensity = Callable[[np.ndarray], np.ndarray]

MOST_MODES = 6
MOST_STEPS = 80
NEGLIGIBLE = 12.0
"""A mode is dropped if the log of its mass is this far below the best."""
_STEP_LENGTHS = 2.0 ** np.array([-14, -10, -7, -5, -3, -2, -1, 0, 1, 2, 4, 6, 9])


@dataclass(frozen=True)
class Mode:
    point: np.ndarray
    factor: np.ndarray
    """The Cholesky factor of the covariance that matches the curvature."""
    log_mass: float

    def holds(self, point: np.ndarray) -> bool:
        return bool(np.sum(np.linalg.solve(self.factor, point - self.point) ** 2) < 4 + len(point))


def find_modes(log_density: LogDensity, starts: np.ndarray, spread: np.ndarray) -> list[Mode]:
    """`spread` is the rough width of each coordinate's prior. The density may be -inf, but not NaN."""
    points, heights, widths = _climb(log_density, starts.copy(), spread)
    modes: list[Mode] = []
    for best in np.argsort(-heights):
        # However wide a mode is, it is not much wider than the prior.
        most = heights[best] + np.sum(np.log(3 * np.minimum(spread, 30 * widths[best])))
        if modes and (most < modes[0].log_mass - NEGLIGIBLE or any(mode.holds(points[best]) for mode in modes)):
            continue
        modes.append(mode_at(log_density, points[best], heights[best], widths[best]))
        if len(modes) == 2 * MOST_MODES:
            break
    modes.sort(key=lambda mode: -mode.log_mass)
    return [mode for mode in modes[:MOST_MODES] if mode.log_mass >= modes[0].log_mass - NEGLIGIBLE]


def _climb(log_density: LogDensity, points: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, ...]:
    """BFGS, which starts afresh whenever a step scaled by each coordinate's own curvature does better."""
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
        steps = (ways[:, :, None] * _STEP_LENGTHS[:, None]).reshape(len(live), -1, size)
        reached = log_density((points[live, None] + steps).reshape(-1, size)).reshape(len(live), -1)
        best = reached.argmax(axis=1)
        gain = reached.max(axis=1) - heights[live]
        moved[live] = np.where(gain[:, None] > 0, steps[np.arange(len(live)), best], 0)
        points[live] += moved[live]
        heights[live], slopes[live] = np.maximum(heights[live], reached.max(axis=1)), slope
        inverse[live[best >= len(_STEP_LENGTHS)]] = 0
        stalls[live] = np.where(gain > 0.01, 0, stalls[live] + 1)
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
    return Mode(point, factor, height + np.sum(np.log(np.diag(factor))))
