"""Likelihoods with absent values, and the normal distributions that span an index."""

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


class JointlyNormal(dist.Distribution):
    """Over the last axis. `whiten` turns anomalies into independent standard normals, and `colour` turns them back."""

    support = dist.constraints.real_vector

    def log_prob(self, value: Array) -> Array:
        return -0.5 * jnp.sum(self.whiten(value - self.loc) ** 2 + jnp.log(2 * jnp.pi * self.innovations()), -1)

    def sample(self, key: Array, sample_shape: tuple[int, ...] = ()) -> Array:
        return self.loc + self.colour(jax.random.normal(key, self.shape(sample_shape)))


class MvNormal(JointlyNormal):
    """A multivariate normal over the last axis.

    Where `observed` is absent, an independent entry of density 1 at 0 leaves the exact marginal of the rest.
    """

    pytree_data_fields = ("loc", "factor", "inverse")

    def __init__(self, mean: Array, cov: Array, observed: Array | None = None) -> None:
        size = cov.shape[-1]
        self.loc = mean + jnp.zeros(size)
        if observed is not None:
            present = ~jnp.isnan(observed)
            self.loc = jnp.where(present, mean, 0.0)
            cov = jnp.where(present[..., :, None] & present[..., None, :], cov, jnp.eye(size) / (2 * jnp.pi))
        # A factorisation would read only one triangle, so that the order of the labels would decide the answer.
        own = jnp.diagonal(cov, axis1=-2, axis2=-1)
        is_lopsided = (cov - jnp.swapaxes(cov, -1, -2)) ** 2 > 1e-10 * own[..., None] * own[..., None, :]
        self.factor, self.inverse = cholesky_and_inverse(jnp.where(is_lopsided, jnp.nan, cov))
        super().__init__(jnp.broadcast_shapes(self.loc.shape[:-1], cov.shape[:-2]), (size,), validate_args=False)

    def whiten(self, anomaly: Array) -> Array:
        return jnp.sum(self.inverse * anomaly[..., None, :], -1)

    def colour(self, noise: Array) -> Array:
        if self.factor.shape[-1] > 16:
            return jnp.einsum("...ij,...j->...i", self.factor, noise)
        return jnp.sum(self.factor * noise[..., None, :], -1)

    def innovations(self) -> Array:
        """The variance of each entry, given those before it."""
        return jnp.diagonal(self.factor, axis1=-2, axis2=-1) ** 2


class AR1(JointlyNormal):
    """A stationary series over the last axis, with marginal standard deviation `sd`, at increasing `times`.

    Entries that are absent in `observed` are passed over, and have density 1 at 0.
    """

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

    def innovations(self) -> Array:
        return self.sd**2 * (1 - self.memory**2)
