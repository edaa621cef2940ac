"""The Gaussian integral, level by level. docs/inference.md has the derivation.

The latents are standard normals `u`, and the evidence has residuals `r + J u`. Orthogonalising `[J r; I 0]` rather
than forming `J'J` keeps the answer exact when a vague prior meets precise data.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import jax.numpy as jnp
from jax import Array

from interp.compile.runtime.matrices import each_matrix, lower_inverse

if TYPE_CHECKING:
    from interp.infer.blocks import Level

WIDEST_UNROLLED = 4
"""Up to this many columns, array arithmetic over all blocks beats a call to LAPACK for each."""


def eliminate(matrix: Array, levels: list[Level]) -> tuple[Array, list[Array]]:
    """The log of the mean of `exp(-|r + J u|^2 / 2)` over `u`, and each level's triangular factor.

    `matrix` is (columns of J and then r, rows). A factor is (width, columns from its level on, blocks).
    """
    log_determinant, factors = jnp.zeros(()), []
    for level in levels:
        columns, blocks = len(matrix), level.rows.shape[1]
        prior = jnp.broadcast_to(jnp.eye(columns, level.width)[..., None], (columns, level.width, blocks))
        stacked = jnp.concatenate([jnp.where(level.rows >= 0, matrix[:, level.rows], 0.0), prior], axis=1)
        factor, rest = (_gram_schmidt if level.width <= WIDEST_UNROLLED else _householder)(stacked, level.width)
        log_determinant += jnp.sum(jnp.log(jnp.abs(jnp.diagonal(factor))))
        factors.append(factor)
        matrix = jnp.concatenate([rest.reshape(len(rest), -1), matrix[level.width :, level.passing]], axis=1)
    return -log_determinant - jnp.sum(matrix**2) / 2, factors


def draw_back(factors: list[Array], levels: list[Level], noise: Array) -> Array:
    """One draw of `u` from its exact conditional, in the order of `Blocks.slot`. `noise` is as long."""
    solved, drawn = jnp.ones((1, 1)), list[Array]()
    for factor, level in zip(reversed(factors), reversed(levels), strict=True):
        solved = solved[:, level.parent]
        size = level.width * len(level.parent)
        right = noise[:size].reshape(level.width, -1) - jnp.sum(factor[:, level.width :] * solved, axis=1)
        own = _back_substituted(factor[:, : level.width], right)
        solved, noise, drawn = jnp.concatenate([own, solved]), noise[size:], [own.ravel(), *drawn]
    return jnp.concatenate(drawn)


def remaining_rows(rows: int, width: int, columns: int) -> int:
    """How many rows each block hands on to the next level."""
    return rows + width if width <= WIDEST_UNROLLED else min(rows + width, columns) - width


def _gram_schmidt(stacked: Array, width: int) -> tuple[Array, Array]:
    factor = []
    for done in range(width):
        length = jnp.sqrt(jnp.sum(stacked[0] ** 2, axis=0))
        direction = stacked[0] / length
        along = jnp.sum(direction * stacked[1:], axis=1)
        factor.append(jnp.concatenate([jnp.zeros((done, len(length))), length[None], along]))
        stacked = stacked[1:] - direction * along[:, None]
    return jnp.stack(factor), stacked


def _householder(stacked: Array, width: int) -> tuple[Array, Array]:
    triangle = each_matrix(lambda block: jnp.linalg.qr(block, mode="r"), stacked.T)
    return jnp.moveaxis(triangle[:, :width], 0, -1), triangle[:, width:, width:].T


def _back_substituted(triangle: Array, right: Array) -> Array:
    if len(right) > WIDEST_UNROLLED and right.shape[1] == 1:
        # XLA's product of two matrices is far quicker than its product of stacks of one.
        return (right[:, 0] @ lower_inverse(triangle.T)[0])[:, None]
    if len(right) > WIDEST_UNROLLED:
        return jnp.einsum("bji,jb->ib", lower_inverse(triangle.T), right)
    solved: dict[int, Array] = {}
    for row in reversed(range(len(right))):
        solved[row] = (right[row] - sum(triangle[row, later] * solved[later] for later in solved)) / triangle[row, row]
    return jnp.stack([solved[row] for row in range(len(right))])
