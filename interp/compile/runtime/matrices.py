"""Factorisations that are quick for stacks of small matrices, and safe for stacks of large ones."""

from __future__ import annotations

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array


def each_matrix(function: Callable[[Array], Array], stack: Array) -> Array:
    """One matrix at a time, even under `vmap`: jaxlib 0.10 can deadlock when it hands LAPACK a batch."""
    single = jax.custom_jvp(jax.custom_batching.sequential_vmap(function))
    single.defjvp(lambda matrix, change: jax.jvp(function, matrix, change))
    results = jax.lax.map(single, stack.reshape(-1, *stack.shape[-2:]))
    return results.reshape(*stack.shape[:-2], *results.shape[1:])


def lower_inverse(lower: Array) -> Array:
    return each_matrix(lambda x: jax.scipy.linalg.solve_triangular(x, jnp.eye(len(x)), lower=True), lower)


def cholesky_and_inverse(cov: Array) -> tuple[Array, Array]:
    size = cov.shape[-1]
    if size > 4:
        factor = each_matrix(jnp.linalg.cholesky, cov)
        return factor, lower_inverse(factor)
    columns, rows, remainder = [], [], jnp.eye(size)
    for k in range(size):
        pivot = jnp.sqrt(cov[..., k, k, None])
        columns.append(jnp.where(jnp.arange(size) >= k, cov[..., k] / pivot, 0.0))
        rows.append(remainder[..., k, :] / pivot)
        cov = cov - columns[k][..., :, None] * columns[k][..., None, :]
        remainder = remainder - columns[k][..., :, None] * rows[k][..., None, :]
    return jnp.stack(columns, axis=-1), jnp.stack(rows, axis=-2)
