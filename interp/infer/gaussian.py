"""Gaussian sites as independent standard normals, and Gaussian evidence as rows of a least-squares problem."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
from jax import Array

from interp.compile.known import Known
from interp.infer.executable import unwrapped
from interp.model.model import Evidence


def coloured(distribution: Any, noise: Array) -> Array:
    """The draw that these standard normals stand for. A spread of zero is no trouble."""
    normal = unwrapped(distribution)
    return normal.loc + (normal.scale * noise if isinstance(normal, dist.Normal) else normal.colour(noise))


def whitened(normal: Any, anomaly: Array) -> Array:
    return anomaly / normal.scale if isinstance(normal, dist.Normal) else normal.whiten(anomaly)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Groups:
    """Observations that share a mean and a spread, reduced to their sufficient statistics."""

    first: np.ndarray
    """The position of one observation of each group."""
    count: np.ndarray
    mean: np.ndarray
    scatter: np.ndarray


def group_observations(known: Known, evidence: Evidence, left_out: np.ndarray | None = None) -> Groups | None:
    """None for evidence that has one row for each of its entries. Leaving entries out may empty a group."""
    if evidence.is_assessment or evidence.law.over:
        return None
    axes, bound = known.model.axes(evidence), known.bound
    values = known.array(evidence.value, axes).ravel()
    present = np.flatnonzero(~np.isnan(values))
    cell = np.zeros(len(values), int)
    for letter in known.axes_of(evidence.law):
        cell = cell * len(bound.axes[letter]) + bound.grid(axes, letter)
    _, first, group = np.unique(cell[present], return_index=True, return_inverse=True)
    used = np.ones(len(present)) if left_out is None else 1.0 - left_out.ravel()[present]
    count = np.bincount(group, used)
    mean = np.bincount(group, used * values[present]) / np.maximum(count, 1)
    return Groups(present[first], count, mean, np.bincount(group, used * (values[present] - mean[group]) ** 2))


def rows_of(site: dict[str, Any], shape: tuple[int, ...], groups: Groups | None) -> tuple[Array, Array]:
    """Residuals `r` and a constant `c` such that the site's log density is `c - sum(r^2)/2`."""
    normal = unwrapped(site["fn"])
    mean = jnp.broadcast_to(normal.loc, shape)
    if groups is None:
        return whitened(normal, site["value"] - mean).ravel(), jnp.sum(normal.log_prob(mean))
    mean, sd = mean.ravel()[groups.first], jnp.broadcast_to(normal.scale, shape).ravel()[groups.first]
    constant = -jnp.sum(groups.count * jnp.log(math.sqrt(2 * math.pi) * sd) + groups.scatter / (2 * sd**2))
    return jnp.sqrt(groups.count) * (groups.mean - mean) / sd, constant
