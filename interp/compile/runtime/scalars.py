"""The distributions of one number that NumPyro lacks."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax import Array


def log_ndtr(z: Array) -> Array:
    """Of the standard normal's distribution function. JAX's usual three terms leave an error of 4e-9 below -20."""
    return jax.scipy.special.log_ndtr(z, series_order=7)


class SkewNormal(dist.Distribution):
    """Azzalini's skew-normal: `shape` 0 is a normal, and a positive one leans to the right."""

    support = dist.constraints.real
    pytree_data_fields = ("loc", "scale", "skew")

    def __init__(self, loc: Array, scale: Array, shape: Array) -> None:
        self.loc, self.scale, self.skew = jnp.broadcast_arrays(loc, scale, shape)
        super().__init__(self.loc.shape)

    def log_prob(self, value: Array) -> Array:
        z = (value - self.loc) / self.scale
        return jnp.log(2 / self.scale) + jax.scipy.stats.norm.logpdf(z) + log_ndtr(self.skew * z)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        folded, plain = jax.random.normal(key, (2, *self.shape(sample_shape)))
        return self.loc + self.scale * (self.skew * jnp.abs(folded) + plain) / jnp.sqrt(1 + self.skew**2)


def shifted(noise: Any, offset: Array, sign: float) -> Any:
    """The distribution of `offset + sign*noise`. Without the domain, NumPyro would take its support for all numbers."""
    return dist.TransformedDistribution(noise, dist.transforms.AffineTransform(offset, sign, domain=noise.support))


def log_tail(base: Any, x: Array, side: int) -> Array:
    """The log of the probability below `x` (`side` -1) or above it (1). No tail is found as 1 less the other."""
    special = jax.scipy.special
    if isinstance(base, dist.Normal | dist.LogNormal):
        return log_ndtr(side * (base.loc - (x if isinstance(base, dist.Normal) else jnp.log(x))) / base.scale)
    if isinstance(base, dist.Laplace):
        z = side * (x - base.loc) / base.scale
        return jnp.where(z > 0, -z - jnp.log(2), jnp.log1p(-jnp.exp(-jnp.abs(z)) / 2))
    if isinstance(base, SkewNormal):
        return log_skewed_tail(side * (base.loc - x) / base.scale, -side * base.skew)
    if isinstance(base, dist.StudentT):
        return jnp.log(base.cdf(base.loc + side * (base.loc - x)))
    if isinstance(base, dist.Cauchy):
        return jnp.log(jnp.arctan2(base.scale, side * (x - base.loc)) / jnp.pi)
    if isinstance(base, dist.HalfCauchy):
        return jnp.log((jnp.arctan2(base.scale, x) if side > 0 else jnp.arctan2(x, base.scale)) * 2 / jnp.pi)
    if isinstance(base, dist.HalfNormal):
        z = x / base.scale
        return jnp.log(2) + log_ndtr(-z) if side > 0 else jnp.log(special.erf(z / jnp.sqrt(2)))
    if isinstance(base, dist.Exponential):
        return -base.rate * x if side > 0 else jnp.log(-jnp.expm1(-base.rate * x))
    if isinstance(base, dist.Beta):
        a, b = base.concentration1, base.concentration0
        return jnp.log(special.betainc(b, a, 1 - x) if side > 0 else special.betainc(a, b, x))
    z, side = (base.rate * x, side) if isinstance(base, dist.Gamma) else (base.rate / x, -side)
    return jnp.log((special.gammaincc if side > 0 else special.gammainc)(base.concentration, z))


def log_skewed_tail(z: Array, shape: Array) -> Array:
    """Below `z`. On the thin side Owen's formula cancels, so its integral is taken by Gauss-Laguerre quadrature."""
    is_thin = (shape > 0) & (shape * z < -3)
    near, far, lean = jnp.where(is_thin, 0.0, z), jnp.where(is_thin, z, -3.0), jnp.where(is_thin, shape, 1.0)
    nodes, weights = np.polynomial.laguerre.laggauss(24)
    squares = lean[..., None] ** 2 + 2 * nodes / far[..., None] ** 2
    integral = jnp.sum(weights / (jnp.sqrt(squares) * (1 + squares)), -1) / (jnp.pi * far**2)
    usual = jnp.log(jax.scipy.special.ndtr(near) - 2 * jax.scipy.special.owens_t(near, shape))
    return jnp.where(is_thin, jnp.log(integral) - far**2 * (1 + lean**2) / 2, usual)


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
        x, support = jnp.asarray(x, float) + jnp.zeros(self.base_dist.batch_shape), self.base_dist.support
        # At an end of the support a tail holds all or nothing, and the formulas' gradients are NaN.
        is_first, is_last = (
            x <= getattr(support, "lower_bound", -jnp.inf),
            x >= getattr(support, "upper_bound", jnp.inf),
        )
        inside = jnp.where(is_first | is_last, support.feasible_like(x), x)
        tails = [log_tail(self.base_dist, inside, side) for side in self.sides]
        at_an_end = jnp.where(is_first == (self.side > 0), 0.0, -jnp.inf)
        return jnp.where(is_first | is_last, at_an_end, jnp.where(self.side > 0, tails[0], tails[-1]))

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
