"""Reductions and absent values. These also run with NumPy in the place of `jnp`, so they use only what both have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array


def filled(x: Array) -> Array:
    """Absent entries take a present value. They never reach a result, but as NaN they would spoil gradients."""
    stand_in = jnp.max(jnp.where(jnp.isnan(x), -jnp.inf, x))
    return jnp.where(jnp.isnan(x), jnp.where(jnp.isfinite(stand_in), stand_in, 1.0), x)


def included(x: Array, where: Any, weights: Any = 1.0) -> tuple[Array, Array, Array]:
    """The values, the condition and the weights in one shape, with zeros for the entries left out."""
    x, where, weights = jnp.broadcast_arrays(x, where, weights)
    return jnp.where(where, x, 0.0), where, jnp.where(where, weights, 0.0)


def shares(weights: Array, axis: Any) -> Array:
    """Weights that add up to 1; NaN if any is negative, or all are 0."""
    whole = jnp.sum(weights, axis, keepdims=True)
    usable = (whole > 0) & jnp.all(weights >= 0, axis, keepdims=True)
    return jnp.where(usable, weights / jnp.where(usable, whole, 1.0), jnp.nan)


def tally(x: Array, axis: Any, where: Any = True) -> Array:
    return jnp.sum(included(x, where)[0], axis)


def total(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, where, weights = included(x, where, weights)
    return jnp.where(jnp.any(where, axis), jnp.sum(weights * x, axis), jnp.nan)


def average(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, where, weights = included(x, where, weights)
    return jnp.sum(shares(weights, axis) * x, axis)


def product(x: Array, axis: Any, where: Any = True) -> Array:
    x, where, _ = included(x, where)
    return jnp.where(jnp.any(where, axis), jnp.prod(jnp.where(where, x, 1.0), axis), jnp.nan)


def largest(x: Array, axis: Any, where: Any = True) -> Array:
    x, where, _ = included(x, where)
    return jnp.where(jnp.any(where, axis), jnp.max(jnp.where(where, x, -jnp.inf), axis), jnp.nan)


def smallest(x: Array, axis: Any, where: Any = True) -> Array:
    return -largest(-x, axis, where)


def centred(x: Array, axis: Any, where: Any, weights: Any) -> Array:
    return x - jnp.expand_dims(average(x, axis, where, weights), axis)


def variance(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    """With equal weights, the divisor is n - 1."""
    concentration = jnp.sum(shares(included(x, where, weights)[2], axis) ** 2, axis)
    scatter = average(centred(x, axis, where, weights) ** 2, axis, where, weights)
    return scatter / (1 - concentration)


def deviation(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    return jnp.sqrt(variance(x, axis, where, weights))


def trend(x: Array, time: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    """The least-squares slope."""
    x, time = (centred(each, axis, where, weights) for each in jnp.broadcast_arrays(x, time))
    return average(time * x, axis, where, weights) / average(time**2, axis, where, weights)


def along_last(x: Array, axis: Any) -> Array:
    """The axes to reduce, merged into one at the end."""
    axes = axis if isinstance(axis, tuple) else (axis,)
    moved = jnp.moveaxis(x, axes, tuple(range(-len(axes), 0)))
    return moved.reshape((*moved.shape[: -len(axes)], -1))


def quantile(x: Array, q: float, axis: Any, where: Any = True, weights: Any = None) -> Array:
    """NumPy's default quantile; with weights, each distinct value stands at the middle of its share."""
    x, _, w = (along_last(each, axis) for each in included(x, where, 1.0 if weights is None else weights))
    w = shares(w, -1)
    spoilt = jnp.any(jnp.isnan(x) | jnp.isnan(w), -1)
    order = jnp.argsort(jnp.where(w > 0, x, jnp.nan), axis=-1)
    x, w = jnp.take_along_axis(x, order, -1), jnp.take_along_axis(w, order, -1)
    last = jnp.maximum(jnp.sum(w > 0, -1, keepdims=True) - 1, 0)
    if weights is None:
        at = jnp.arange(x.shape[-1]) / jnp.maximum(last, 1)
    else:
        rank, upto = jnp.arange(x.shape[-1]), jnp.cumsum(w, -1)
        starts, ends = (rank == 0) | (x != jnp.roll(x, 1, -1)), (rank >= last) | (x != jnp.roll(x, -1, -1))
        below = jnp.maximum.accumulate(jnp.where(starts, upto - w, 0.0), axis=-1)
        above = jnp.flip(jnp.minimum.accumulate(jnp.flip(jnp.where(ends, upto, 2.0), -1), axis=-1), -1)
        at = (below + above) / 2
    passed = jnp.sum((at <= q) & (w > 0), -1, keepdims=True)
    (x0, at0), (x1, at1) = (
        [jnp.take_along_axis(each, jnp.clip(i, 0, last), -1)[..., 0] for each in (x, at)] for i in (passed - 1, passed)
    )
    between = (at1 > at0) & (q > at0)
    return jnp.where(spoilt, jnp.nan, jnp.where(between, x0 + (x1 - x0) * (q - at0) / (at1 - at0 + ~between), x0))


def ensemble_pick(x: Array, u: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    """The value of the model that the uniform number `u` picks; where that one is left out, of another by weight."""
    x, where, weights = (along_last(each, axis) for each in jnp.broadcast_arrays(x, where, weights))

    def pick(weights: Array, u: Array) -> tuple[Array, Array]:
        share = shares(weights, -1)
        upto = jnp.cumsum(share, -1)
        chosen = jnp.argmax(upto > u * upto[..., -1:], axis=-1, keepdims=True)
        return chosen, (jnp.take_along_axis(upto, chosen, -1) - u) / jnp.take_along_axis(share, chosen, -1)

    first, spare = pick(weights, u)
    second, left = pick(jnp.where(where, weights, 0.0), jnp.clip(spare, 0, 1 - 1e-12))
    chosen = jnp.where(jnp.take_along_axis(where, first, -1), first, second)
    return jnp.where(jnp.isnan(left) | jnp.isnan(spare), jnp.nan, jnp.take_along_axis(x, chosen, -1))[..., 0]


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
