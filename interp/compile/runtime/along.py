"""Functions of whole series and matrices. They also run with NumPy in the place of `jnp`."""

from __future__ import annotations

import jax.numpy as jnp
import numpy as np
from jax import Array


def rolling(x: Array, times: Array, n: int) -> Array:
    """The mean of the `n` entries around each; an even `n` has one more after it. NaN where the window is not whole."""
    count = x.shape[-1] - n + 1
    if count < 1:
        return x * jnp.nan
    mean = sum(x[..., start : start + count] for start in range(n)) / n
    if n > 1:
        # Half a step of slack lets months of unequal length pass, but no missing label.
        steps = jnp.diff(times)
        gaps = jnp.append(0, jnp.cumsum(steps > 1.5 * jnp.min(steps)))
        mean = jnp.where(gaps[n - 1 :] == gaps[:count], mean, jnp.nan)
    return jnp.pad(mean, [(0, 0)] * (x.ndim - 1) + [((n - 1) // 2, n // 2)], constant_values=jnp.nan)


def smooth(x: Array, times: Array, df: float) -> Array:
    """The cubic smoothing spline whose smoother matrix has the trace `df` (Green and Silverman 1994, section 2.3)."""
    if df >= len(times):
        return x
    steps = jnp.diff(times) / (times[-1] - times[0])
    bends = jnp.diff(jnp.diff(jnp.eye(len(times)), axis=0) / steps[:, None], axis=0)
    overlaps = jnp.diag(steps[1:] + steps[:-1]) / 3 + (jnp.diag(steps[1:-1], 1) + jnp.diag(steps[1:-1], -1)) / 6
    # The singular values of the penalty's root keep the smooth shapes, which its eigenvalues would lose to rounding.
    _, roughness, shapes = jnp.linalg.svd(jnp.linalg.solve(jnp.linalg.cholesky(overlaps), bends), full_matrices=False)
    log_penalty = jnp.zeros(())
    for halving in range(50):
        left = 2 + jnp.sum(1 / (1 + jnp.exp(log_penalty) * roughness**2))
        log_penalty += 40 * 0.5**halving * jnp.sign(left - df)
    return x - (x @ shapes.T) / (1 + jnp.exp(-log_penalty) / roughness**2) @ shapes


def inverse(x: Array) -> Array:
    """NaN for a matrix so near to singular that its inverse would be rounding error, whatever the units of its rows."""
    try:
        found = np.linalg.inv(x)
    except np.linalg.LinAlgError:
        return x * jnp.nan
    gain = jnp.max(jnp.abs(x * jnp.swapaxes(found, -1, -2)), (-2, -1), keepdims=True)
    return jnp.where(gain < 1e11, found, jnp.nan)


def log_determinant(x: Array, axis: tuple[int, int]) -> Array:
    """NaN unless the matrix is a covariance: symmetric, and positive definite by more than rounding error."""
    x = jnp.moveaxis(x, axis, (-2, -1))
    try:
        pivots = jnp.diagonal(np.linalg.cholesky(x), axis1=-2, axis2=-1) ** 2
    except np.linalg.LinAlgError:
        return x[..., 0, 0] * jnp.nan
    own = jnp.diagonal(x, axis1=-2, axis2=-1)
    skew = jnp.max(jnp.abs(x - jnp.swapaxes(x, -1, -2)), -1)
    is_sound = jnp.all((pivots > 1e-11 * own) & (skew <= 1e-9 * jnp.max(own, -1, keepdims=True)), -1)
    return jnp.where(is_sound, jnp.sum(jnp.log(pivots), -1), jnp.nan)
