"""Functions of whole series and matrices. They also run with NumPy in the place of `jnp`."""

from __future__ import annotations

import jax.numpy as jnp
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
    usable = (jnp.abs(jnp.linalg.slogdet(x)[0]) == 1)[..., None, None]
    found = jnp.linalg.inv(jnp.where(usable, x, jnp.eye(x.shape[-1])))
    gain = jnp.max(jnp.abs(x * jnp.swapaxes(found, -1, -2)), (-2, -1), keepdims=True)
    return jnp.where(usable & (gain < 1e11), found, jnp.nan)


def log_determinant(x: Array, axis: tuple[int, int]) -> Array:
    """NaN unless the determinant is positive, and more than rounding error."""
    x = jnp.moveaxis(x, axis, (-2, -1))
    sign, value = jnp.linalg.slogdet(x)
    return jnp.where((sign > 0) & ~jnp.isnan(inverse(x)[..., 0, 0]), value, jnp.nan)
