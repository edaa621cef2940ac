"""Reductions and absent values. These also run with NumPy in the place of `jnp`, so they use only what both have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array


def filled(x: Array) -> Array:
    """Absent entries take a present value. They never reach a result, but as NaN they would spoil gradients."""
    stand_in = jnp.max(jnp.where(jnp.isnan(x), -jnp.inf, x))
    return jnp.where(jnp.isnan(x), jnp.where(jnp.isfinite(stand_in), stand_in, 1.0), x)


def filled_where(absent: Array, x: Array) -> Array:
    """The same for a function of unknowns, in which any other NaN is a fault, and so stays."""
    is_number = jnp.isfinite(x)
    mean = jnp.sum(jnp.where(is_number, x, 0.0)) / jnp.maximum(jnp.sum(is_number), 1)
    return jnp.where(absent, jnp.where(jnp.any(is_number), mean, 1.0), x)


def included(x: Array, axis: Any, where: Any, weights: Any = 1.0) -> tuple[Array, Array, Array]:
    """The values, the condition and the weights, with zeros for the entries left out.

    The last two have the length of each reduced axis, but are not spread over the others, which would be slow.
    """
    shape = jnp.broadcast_shapes(jnp.shape(x), jnp.shape(where), jnp.shape(weights))
    reduced = [size if place - len(shape) in np.ravel(axis) else 1 for place, size in enumerate(shape)]
    x, where = x if where is True else jnp.where(where, x, 0.0), where & jnp.ones(reduced, bool)
    return jnp.broadcast_to(x, shape), where, jnp.where(where, weights, 0.0)


def shares(weights: Array, axis: Any) -> Array:
    """Weights that add up to 1; NaN if any is negative, or all are 0."""
    whole = jnp.sum(weights, axis, keepdims=True)
    usable = (whole > 0) & jnp.all(weights >= 0, axis, keepdims=True)
    return jnp.where(usable, weights / jnp.where(usable, whole, 1.0), jnp.nan)


def tally(x: Array, axis: Any, where: Any = True) -> Array:
    return jnp.sum(included(x, axis, where)[0], axis)


def total(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, where, weights = included(x, axis, where, weights)
    return jnp.where(jnp.any(where, axis), jnp.sum(weights * x, axis), jnp.nan)


def average(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, where, weights = included(x, axis, where, weights)
    return jnp.sum(shares(weights, axis) * x, axis)


def product(x: Array, axis: Any, where: Any = True) -> Array:
    x, where, _ = included(x, axis, where)
    return jnp.where(jnp.any(where, axis), jnp.prod(jnp.where(where, x, 1.0), axis), jnp.nan)


def largest(x: Array, axis: Any, where: Any = True) -> Array:
    """By position: the derivative of `jnp.max` is 0/0 if compiled code rounds two copies of a value differently."""
    x, where, _ = included(x, axis, where)
    x = along_last(jnp.where(where, x, -jnp.inf), axis)
    found = jnp.take_along_axis(x, jnp.argmax(x, -1, keepdims=True), -1)[..., 0]
    return jnp.where(jnp.any(where, axis), found, jnp.nan)


def smallest(x: Array, axis: Any, where: Any = True) -> Array:
    return -largest(-x, axis, where)


def centred(x: Array, axis: Any, where: Any, weights: Any) -> Array:
    return x - jnp.expand_dims(average(x, axis, where, weights), axis)


def both_centred(x: Array, y: Array, axis: Any, where: Any, weights: Any) -> list[Array]:
    """Each is spread over the reduced axes only, so that a matrix of covariances needs no mean for each pair."""
    ones = included(jnp.broadcast_arrays(x, y)[0], axis, True)[2]
    return [centred(each * ones, axis, where, weights) for each in (x, y)]


def unbiased(products: Array, axis: Any, where: Any, weights: Any) -> Array:
    """The mean of products of centred values. With equal weights, the divisor is n - 1."""
    concentration = jnp.sum(shares(included(products, axis, where, weights)[2], axis) ** 2, axis)
    return average(products, axis, where, weights) / (1 - concentration)


def covariance(x: Array, y: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, y = both_centred(x, y, axis, where, weights)
    return unbiased(x * y, axis, where, weights)


def correlation(x: Array, y: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    x, y = both_centred(x, y, axis, where, weights)
    across, of_x, of_y = (unbiased(each, axis, where, weights) for each in (x * y, x**2, y**2))
    return across / (jnp.sqrt(of_x) * jnp.sqrt(of_y))


def variance(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    return unbiased(centred(x, axis, where, weights) ** 2, axis, where, weights)


def deviation(x: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    return jnp.sqrt(variance(x, axis, where, weights))


def trend(x: Array, time: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    """The least-squares slope."""
    x, time = both_centred(x, time, axis, where, weights)
    return average(time * x, axis, where, weights) / average(time**2, axis, where, weights)


def earliest(holds: Array, time: Array, axis: Any, where: Any = True) -> Array:
    """The least time at which a condition holds; infinite if it never does."""
    return smallest(jnp.where(jnp.isnan(holds), jnp.nan, jnp.where(holds != 0, time, jnp.inf)), axis, where)


def along_last(x: Array, axis: Any) -> Array:
    """The axes to reduce, merged into one at the end."""
    axes = axis if isinstance(axis, tuple) else (axis,)
    moved = jnp.moveaxis(x, axes, tuple(range(-len(axes), 0)))
    return moved.reshape((*moved.shape[: -len(axes)], int(np.prod(moved.shape[-len(axes) :]))))


def quantile(x: Array, q: float, axis: Any, where: Any = True, weights: Any = None) -> Array:
    """NumPy's default quantile; with weights, each distinct value stands at the middle of its share."""
    given = included(x, axis, where, 1.0 if weights is None else weights)
    x, _, w = (along_last(each, axis) for each in jnp.broadcast_arrays(*given))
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
    between = (at1 > at0) & (q > at0) & (x1 > x0)
    return jnp.where(spoilt, jnp.nan, jnp.where(between, x0 + (x1 - x0) * (q - at0) / (at1 - at0 + ~between), x0))


def ensemble_pick(x: Array, u: Array, axis: Any, where: Any = True, weights: Any = 1.0) -> Array:
    """The value of the model that the uniform number `u` picks; where that one is left out, of another by weight."""
    # The pick is made once for all the entries that have the same models and weights.
    x, where, _ = included(x, axis, where, weights * jnp.ones_like(u))
    x, where, weights, u = (along_last(each, axis) for each in (x, *jnp.broadcast_arrays(where, weights, u)))

    def pick(weights: Array, u: Array) -> tuple[Array, Array]:
        share = shares(weights, -1)
        upto = jnp.cumsum(share, -1)
        chosen = jnp.argmax(upto > u * upto[..., -1:], axis=-1, keepdims=True)
        return chosen, (jnp.take_along_axis(upto, chosen, -1) - u) / jnp.take_along_axis(share, chosen, -1)

    first, spare = pick(weights, u[..., :1])
    second, left = pick(jnp.where(where, weights, 0.0), jnp.clip(spare, 0, 1 - 1e-12))
    chosen = jnp.where(jnp.take_along_axis(where, first, -1), first, second)
    return jnp.where(jnp.isnan(left) | jnp.isnan(spare), jnp.nan, jnp.take_along_axis(x, chosen, -1))[..., 0]


def in_blocks(reduction: Callable[[slice], Array], sizes: list[int], axis: int) -> Array:
    """A reduction over an array of these sizes, for a slice of the first axis at a time."""
    step = max(2**17 // max(int(np.prod(sizes[1:])), 1), 1)
    return jnp.concatenate([reduction(slice(at, at + step)) for at in range(0, max(sizes[0], 1), step)], axis)
