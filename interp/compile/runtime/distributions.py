"""Likelihoods with absent values, and the distributions that NumPyro lacks."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist
from jax import Array

from interp.compile.runtime.matrices import cholesky_and_inverse


def observe(name: str, distribution: Any, value: Array) -> None:
    """A likelihood to which absent (NaN) values add nothing."""
    numpyro.sample(name, distribution.mask(~jnp.isnan(value)), obs=jnp.nan_to_num(value))


class MvNormal(dist.Distribution):
    """A multivariate normal over the last axis.

    Where `observed` is absent, an independent entry of density 1 at 0 leaves the exact marginal of the rest.
    """

    support = dist.constraints.real_vector
    pytree_data_fields = ("loc", "factor", "inverse")

    def __init__(self, mean: Array, cov: Array, observed: Array | None = None) -> None:
        size = cov.shape[-1]
        self.loc = mean + jnp.zeros(size)
        if observed is not None:
            present = ~jnp.isnan(observed)
            self.loc = jnp.where(present, mean, 0.0)
            cov = jnp.where(present[..., :, None] & present[..., None, :], cov, jnp.eye(size) / (2 * jnp.pi))
        self.factor, self.inverse = cholesky_and_inverse(cov)
        super().__init__(jnp.broadcast_shapes(self.loc.shape[:-1], cov.shape[:-2]), (size,), validate_args=False)

    def whiten(self, anomaly: Array) -> Array:
        return jnp.sum(self.inverse * anomaly[..., None, :], -1)

    def colour(self, noise: Array) -> Array:
        if self.factor.shape[-1] > 16:
            return jnp.einsum("...ij,...j->...i", self.factor, noise)
        return jnp.sum(self.factor * noise[..., None, :], -1)

    def log_prob(self, value: Array) -> Array:
        variances = jnp.diagonal(self.factor, axis1=-2, axis2=-1) ** 2
        return -0.5 * jnp.sum(self.whiten(value - self.loc) ** 2 + jnp.log(2 * jnp.pi * variances), -1)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        return self.loc + self.colour(jax.random.normal(key, self.shape(sample_shape)))


class AR1(dist.Distribution):
    """A stationary series over the last axis, with marginal standard deviation `sd`, at increasing `times`.

    Entries that are absent in `observed` are passed over, and have density 1 at 0.
    """

    support = dist.constraints.real_vector
    pytree_data_fields = ("loc", "sd", "previous", "memory", "present")

    def __init__(self, mean: Array, sd: Array, phi: Array, times: Array, observed: Array | None = None) -> None:
        present = True if observed is None else ~jnp.isnan(observed)
        mean, sd, phi, times, present = jnp.broadcast_arrays(mean, sd, phi, times, present)
        latest = jax.lax.cummax(jnp.where(present, jnp.arange(times.shape[-1]), -1), axis=times.ndim - 1)
        previous = jnp.roll(latest, 1, -1).at[..., 0].set(-1)
        linked = present & (previous >= 0)
        lag = jnp.where(linked, times - jnp.take_along_axis(times, previous, -1), 1.0)
        self.present, self.previous, self.memory = present, previous, jnp.where(linked, phi**lag, 0.0)
        self.loc, self.sd = jnp.where(present, mean, 0.0), jnp.where(present, sd, (2 * jnp.pi) ** -0.5)
        super().__init__(times.shape[:-1], times.shape[-1:], validate_args=False)

    def whiten(self, anomaly: Array) -> Array:
        scaled, previous = jnp.broadcast_arrays(anomaly / self.sd, self.previous)
        return (scaled - self.memory * jnp.take_along_axis(scaled, previous, -1)) / jnp.sqrt(1 - self.memory**2)

    def colour(self, noise: Array) -> Array:
        def step(before: Array, now: tuple[Array, ...]) -> tuple[Array, Array]:
            memory, fresh, present = now
            after = memory * before + jnp.sqrt(1 - memory**2) * fresh
            return jnp.where(present, after, before), after

        steps = [jnp.moveaxis(each, -1, 0) for each in jnp.broadcast_arrays(self.memory, noise, self.present)]
        return self.sd * jnp.moveaxis(jax.lax.scan(step, jnp.zeros_like(steps[1][0]), tuple(steps))[1], 0, -1)

    def log_prob(self, value: Array) -> Array:
        innovation_variance = self.sd**2 * (1 - self.memory**2)
        return -0.5 * jnp.sum(self.whiten(value - self.loc) ** 2 + jnp.log(2 * jnp.pi * innovation_variance), -1)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        return self.loc + self.colour(jax.random.normal(key, self.shape(sample_shape)))


class SkewNormal(dist.Distribution):
    """Azzalini's skew-normal: `shape` 0 is a normal, and a positive one leans to the right."""

    support = dist.constraints.real
    pytree_data_fields = ("loc", "scale", "skew")

    def __init__(self, loc: Array, scale: Array, shape: Array) -> None:
        self.loc, self.scale, self.skew = jnp.broadcast_arrays(loc, scale, shape)
        super().__init__(self.loc.shape)

    def log_prob(self, value: Array) -> Array:
        z = (value - self.loc) / self.scale
        return jnp.log(2 / self.scale) + jax.scipy.stats.norm.logpdf(z) + jax.scipy.special.log_ndtr(self.skew * z)

    def cdf(self, value: Array) -> Array:
        z = (value - self.loc) / self.scale
        return jax.scipy.special.ndtr(z) - 2 * jax.scipy.special.owens_t(z, self.skew)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        folded, plain = jax.random.normal(key, (2, *self.shape(sample_shape)))
        return self.loc + self.scale * (self.skew * jnp.abs(folded) + plain) / jnp.sqrt(1 + self.skew**2)


def log_tail(base: Any, x: Array, side: int) -> Array:
    """The log of the probability below `x` (`side` -1) or above it (1), precise even far into that tail."""
    special = jax.scipy.special
    if isinstance(base, dist.Normal | dist.LogNormal):
        return special.log_ndtr(side * (base.loc - (x if isinstance(base, dist.Normal) else jnp.log(x))) / base.scale)
    if isinstance(base, dist.Laplace):
        z = side * (x - base.loc) / base.scale
        return jnp.where(z > 0, -z - jnp.log(2), jnp.log1p(-jnp.exp(-jnp.abs(z)) / 2))
    if isinstance(base, dist.StudentT | dist.Cauchy):
        return jnp.log(base.cdf(base.loc + side * (base.loc - x)))
    if side > 0 and isinstance(base, dist.HalfNormal):
        return jnp.log(2) + special.log_ndtr(-x / base.scale)
    if side > 0 and isinstance(base, dist.Exponential):
        return -base.rate * x
    if side > 0 and isinstance(base, dist.Gamma):
        return jnp.log(special.gammaincc(base.concentration, base.rate * x))
    return jnp.log1p(-base.cdf(x)) if side > 0 else jnp.log(base.cdf(x))


class Truncated(dist.Distribution):
    """Any distribution of one number, cut off at `low` and `high`."""

    pytree_data_fields = ("base_dist", "low", "high", "side", "near", "far")
    pytree_aux_fields = ("sides",)
    low: Any
    high: Any
    side: Any
    far: Any

    def __init__(self, base: Any, low: Any = None, high: Any = None) -> None:
        least, most = (getattr(base.support, end, None) for end in ("lower_bound", "upper_bound"))
        self.base_dist = base
        self.low = least if low is None else low if least is None else jnp.maximum(low, least)
        self.high = most if high is None else high if most is None else jnp.minimum(high, most)
        # What is kept is the tail beyond the near end, less that beyond the far end.
        self.sides = (1,) if high is None else (-1,) if low is None else (1, -1)
        if len(self.sides) == 1:
            self.side = self.sides[0]
            self.near, self.far = self.tail(self.high if low is None else self.low), -jnp.inf
        else:
            self.side = jnp.where(log_tail(base, self.low, 1) < jnp.log(0.5), 1, -1)
            ends = self.tail(self.low), self.tail(self.high)
            self.near, self.far = jnp.maximum(*ends), jnp.minimum(*ends)
        super().__init__(jnp.broadcast_shapes(base.batch_shape, jnp.shape(self.near)), validate_args=False)

    @property
    def support(self) -> Any:
        if self.low is None:
            return dist.constraints.less_than(self.high)
        if self.high is None:
            return dist.constraints.greater_than(self.low)
        return dist.constraints.interval(self.low, self.high)

    def tail(self, x: Array) -> Array:
        tails = [log_tail(self.base_dist, jnp.asarray(x, float), side) for side in self.sides]
        return jnp.where(self.side > 0, tails[0], tails[-1])

    def log_prob(self, value: Array) -> Array:
        log_mass = self.near + jnp.log(-jnp.expm1(self.far - self.near))
        inside = self.support(jnp.asarray(value)) & ~jnp.isneginf(self.near)
        return jnp.where(inside, self.base_dist.log_prob(value) - log_mass, -jnp.inf)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        share = jax.random.uniform(key, self.shape(sample_shape))
        level = self.near + jnp.log1p(share * jnp.expm1(self.far - self.near))
        to_support = dist.biject_to(self.support)
        rising = -1 if self.low is None else 1

        def bisect(step: Array, x: Array) -> Array:
            is_beyond = self.tail(to_support(jnp.sinh(x))) > level
            return x + 4 * 0.5**step * rising * jnp.where(is_beyond, self.side, -self.side)

        return to_support(jnp.sinh(jax.lax.fori_loop(0, 40, bisect, jnp.zeros_like(level))))
