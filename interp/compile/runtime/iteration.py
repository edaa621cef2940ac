"""`solve` and `estimate`. They work on data alone, so they are never compiled."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array


def fixed_point(update: Callable[[Array], Array], value: Array) -> Array:
    """Plain iteration to a relative change of 1e-10."""
    value = jnp.asarray(value)
    for _ in range(10_000):
        value, before = update(value), value
        if not jnp.all(jnp.isfinite(value)):
            raise ArithmeticError("it met a value that is absent, infinite or not a number")
        if jnp.max(jnp.abs(value - before)) <= 1e-10 * jnp.max(jnp.abs(value)):
            return value
    if jnp.max(jnp.abs(value - before)) <= 1e-10 and jnp.max(jnp.abs(value)) <= 1e-10:
        return value
    raise ArithmeticError("it still changes after 10,000 steps")


def minimiser(objective: Callable[..., Any], *sought: list[Any]) -> list[np.ndarray]:
    """The arguments that minimise `objective`, each given as `[start]` or `[start, lower, upper]`.

    If the objective is an array, each entry is a problem of its own, and its axes are the first of every argument.
    """
    starts = [np.asarray(each[0], float) for each in sought]
    batch = np.shape(objective(*starts))
    ends = np.cumsum([each.size // int(np.prod(batch)) for each in starts])

    def flat(place: int) -> np.ndarray:
        given = (np.broadcast_to([*each, np.nan, np.nan][place], np.shape(each[0])) for each in sought)
        return np.concatenate([each.reshape(int(np.prod(batch)), -1) for each in given], axis=1)

    start, middle, half = flat(0), (flat(1) + flat(2)) / 2, (flat(2) - flat(1)) / 2
    bounded = np.repeat([len(each) > 1 for each in sought], np.diff(ends, prepend=0))
    if not (np.abs(start - middle) < half)[:, bounded].all():
        raise ArithmeticError("a start is not strictly between its lower and its upper bound")

    # On a sine, a minimum at a bound is a smooth one.
    def arguments(point: np.ndarray) -> list[np.ndarray]:
        values = np.split(np.where(bounded, middle + half * np.sin(point), point), ends[:-1], axis=1)
        return [value.reshape(each.shape) for value, each in zip(values, starts, strict=True)]

    def height(point: np.ndarray) -> np.ndarray:
        return np.ravel(objective(*arguments(point)))

    with np.errstate(all="ignore"):
        return arguments(descend(height, np.where(bounded, np.arcsin((start - middle) / half), start), bounded))


def descend(height: Callable[[np.ndarray], np.ndarray], point: np.ndarray, is_angle: np.ndarray) -> np.ndarray:
    """Newton's method on (problem, coordinate), kept downhill. SciPy's methods would take one problem at a time."""
    now, unit = height(point), np.where(is_angle | (point == 0), 1.0, np.abs(point))
    if not np.isfinite(now).all():
        raise ArithmeticError("at the start, what is minimised is absent, infinite or not a number")
    live, widths = np.ones(len(point), bool), unit
    for _ in range(200):
        slope, bend = differences(height, point, now, 1e-4 * widths)
        for _ in range(3):
            # A start far smaller than the answer makes differences that are lost to rounding.
            change = np.abs(slope) + np.abs(np.einsum("bii->bi", bend))
            if not (lost := (change < 1e-12 * np.abs(now[:, None])) & ~is_angle & live[:, None]).any():
                break
            widths = np.where(lost, 1e3 * widths, widths)
            slope, bend = differences(height, point, now, 1e-4 * widths)
        if not np.isfinite(bend[live]).all():
            raise ArithmeticError("what is minimised is flat, or not a number, near the values that were reached")
        step, fall = newton_step(np.nan_to_num(slope), np.nan_to_num(bend))
        step *= 1e-4 * widths
        step /= np.maximum(np.max(np.abs(step) * is_angle, axis=1, keepdims=True) / 0.7, 1)
        is_last = fall <= 1e-9 * np.abs(now)
        # Differences are taken over a small part of the distance in which the height changes by its own size.
        own = 1e-4 * widths * np.sqrt(np.abs(now[:, None] / np.einsum("bii->bi", bend)))
        widths = np.fmin(np.fmax(own, np.fmax(widths / 100, 1e-3 * np.abs(point))), np.fmax(unit, np.abs(point)))
        trying, before = live.copy(), now
        for shrink in 0.25 ** np.arange(16):
            reached = height(point + shrink * step * trying[:, None])
            better = trying & (reached < now)
            point, now = point + shrink * step * better[:, None], np.where(better, reached, now)
            if not (trying := trying & ~better & ~is_last).any():
                break
        # A small fall that came out as promised shows that the step has all but reached the bottom.
        is_last |= (fall <= 1e-6 * np.abs(now)) & (np.abs(before - now - fall) <= 0.02 * fall)
        live &= ~is_last & ~trying & (np.abs(step) > 1e-12 * np.fmax(np.abs(point), 1e-6 * unit)).any(axis=1)
        if not live.any():
            # A value at a bound may switch others off, as a share of 0 does, so such problems are not checked.
            if (free := ~(is_angle & (np.cos(point) ** 2 < 1e-3)).any(axis=1)).any():
                check_minimum(differences(height, point, now, 1e-3 * widths)[1][free], now[free])
            return point
    raise ArithmeticError("what is minimised still falls after 200 steps")


def check_minimum(bend: np.ndarray, height: np.ndarray) -> None:
    own = np.einsum("bii->bi", bend)
    if not (own > 1e-14 * np.abs(height[:, None])).all():
        raise ArithmeticError("where it stopped, what is minimised does not depend on one of the names")
    if (np.linalg.eigvalsh(bend / np.sqrt(own[:, None] * own[:, :, None]))[:, 0] < 1e-8).any():
        raise ArithmeticError("the data cannot tell the names apart")


def differences(height: Callable, point: np.ndarray, now: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, ...]:
    """The gradient and the Hessian, in units of the steps."""
    moves = steps * np.eye(point.shape[1])[:, None]
    up, down = (np.stack([height(point + side * move) for move in moves], axis=1) for side in (1, -1))
    bend = (up + down - 2 * now[:, None])[:, None] * np.eye(len(moves))
    for i, j in zip(*np.triu_indices(len(moves), 1), strict=True):
        bend[:, i, j] = bend[:, j, i] = height(point + moves[i] + moves[j]) - up[:, i] - up[:, j] + now
    return (up - down) / 2, bend


def newton_step(slope: np.ndarray, bend: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The step, and the fall that it promises. Where the surface curves down, the step goes that way."""
    curvature, ways = np.linalg.eigh(bend)
    along = np.einsum("bij,bi->bj", ways, slope)
    floor = 1e-8 * np.max(np.abs(curvature), axis=1, keepdims=True) + 1e-6 * np.max(np.abs(along), 1, keepdims=True)
    lengths = -along / np.fmax(np.abs(curvature), floor + 1e-300)
    lengths = np.where(curvature < -1e4 * floor, np.copysign(np.fmax(np.abs(lengths), 1e3), lengths), lengths)
    fall = np.sum(np.abs(along * lengths) + np.fmax(-curvature, 0) * lengths**2, axis=1) / 2
    return np.einsum("bij,bj->bi", ways, lengths), fall
