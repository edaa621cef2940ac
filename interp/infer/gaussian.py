"""Gaussian sites as independent standard normals, and Gaussian evidence as rows of a least-squares problem."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from interp.compile.known import Known
from interp.infer.executable import dist, unwrapped
from interp.model.model import Evidence

MOST_PRODUCTS = 20_000_000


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
    """The position of one observation of each group; for series, of each entry of one series."""
    count: np.ndarray
    mean: np.ndarray
    scatter: np.ndarray
    """The sum of squares about the mean; for series, a matrix of sums of products."""


def group_observations(
    known: Known, evidence: Evidence, left_out: np.ndarray | None = None, padded: bool = False
) -> Groups | None:
    """None for evidence that has one row for each of its entries. Leaving entries out may empty a group.

    If `padded`, absent entries have groups too, so that the shapes do not depend on which are absent.
    """
    if evidence.is_assessment:
        return None
    if evidence.law.over:
        return _group_series(known, evidence, left_out)
    values = known.array(evidence.value, known.model.axes(evidence)).ravel()
    present = np.flatnonzero(~np.isnan(values) | padded)
    is_used = ~np.isnan(values) if left_out is None else ~np.isnan(values) & ~left_out.ravel()
    values = np.nan_to_num(values)
    cell = known.bound.cells(known.model.axes(evidence), known.axes_of(evidence.law))
    _, first, group = np.unique(cell[present], return_index=True, return_inverse=True)
    used = 1.0 * is_used[present]
    count = np.bincount(group, used)
    mean = np.bincount(group, used * values[present]) / np.maximum(count, 1)
    return Groups(present[first], count, mean, np.bincount(group, used * (values[present] - mean[group]) ** 2))


def rows_of(site: dict[str, Any], shape: tuple[int, ...], groups: Groups | None) -> tuple[Array, Array]:
    """Residuals `r` and a constant `c` such that the site's log density is `c - sum(r^2)/2`."""
    normal = unwrapped(site["fn"])
    mean = jnp.broadcast_to(normal.loc, shape)
    if groups is None:
        return whitened(normal, site["value"] - mean).ravel(), jnp.sum(normal.log_prob(mean))
    if not isinstance(normal, dist.Normal):
        return _rows_of_series(normal, shape, groups)
    mean, sd = mean.ravel()[groups.first], jnp.broadcast_to(normal.scale, shape).ravel()[groups.first]
    constant = -jnp.sum(groups.count * jnp.log(math.sqrt(2 * math.pi) * sd) + groups.scatter / (2 * sd**2))
    return jnp.sqrt(groups.count) * (groups.mean - mean) / sd, constant


def _group_series(known: Known, evidence: Evidence, left_out: np.ndarray | None) -> Groups | None:
    """The members of one model that have the same gaps. Models are kept apart, so that one can be left out."""
    values = known.array(evidence.value, known.model.axes(evidence))
    length, values = values.shape[-1], values.reshape(-1, values.shape[-1])
    outer = [letter for letter in evidence.letters if not known.model.indices.parent(letter)]
    cell = known.bound.cells(known.model.axes(evidence), dict.fromkeys([*outer, *known.axes_of(evidence.law)]))[
        ::length
    ]
    keys = np.column_stack([cell, np.isnan(values)])
    _, first, group, count = np.unique(keys, axis=0, return_index=True, return_inverse=True, return_counts=True)
    if 2 * len(first) > len(values) or len(first) * length**2 > MOST_PRODUCTS:
        return None
    values = np.nan_to_num(values if left_out is None else np.where(left_out.reshape(values.shape), 0, values))
    members = np.split(values[np.argsort(group.ravel())], np.cumsum(count)[:-1])
    mean = np.stack([each.mean(axis=0) for each in members])
    scatter = np.stack([(each - centre).T @ (each - centre) for each, centre in zip(members, mean, strict=True)])
    return Groups(first[:, None] * length + np.arange(length), count, mean, scatter)


def _rows_of_series(normal: Any, shape: tuple[int, ...], groups: Groups) -> tuple[Array, Array]:
    one, at = copy.copy(normal), jnp.unravel_index(groups.first[:, 0] // shape[-1], shape[:-1])
    for name in type(normal).pytree_data_fields:
        whole = (*shape, shape[-1]) if name in ("factor", "inverse") else shape
        setattr(one, name, jnp.broadcast_to(getattr(normal, name), whole)[at])
    constant = jnp.sum(groups.count * one.log_prob(one.loc)) - _whitened_squares(one, groups.scatter) / 2
    return (jnp.sqrt(groups.count)[:, None] * one.whiten(groups.mean - one.loc)).ravel(), constant


def _whitened_squares(normal: Any, scatter: Any) -> Array:
    """The sum of squares of `whiten(x)` over the `x` with these sums of products."""
    if hasattr(normal, "inverse"):
        return jnp.einsum("gij,gjk,gik->", normal.inverse, scatter, normal.inverse)
    own = jnp.diagonal(scatter, axis1=1, axis2=2) / normal.sd**2
    before, sd_before = (jnp.take_along_axis(x, normal.previous, -1) for x in (own, normal.sd))
    across = jnp.take_along_axis(scatter, normal.previous[..., None], -1)[..., 0] / (normal.sd * sd_before)
    return jnp.sum((own - 2 * normal.memory * across + normal.memory**2 * before) / (1 - normal.memory**2))
