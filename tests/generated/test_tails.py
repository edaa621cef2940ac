"""A truncated distribution is renormalised precisely, however far into a tail its bound lies."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro.distributions as dist
import pytest
from scipy import integrate, special, stats

from interp.compile.runtime.scalars import SkewNormal, log_tail

FAMILIES = [
    (lambda: dist.Normal(0.0, 1.0), stats.norm(), [-21, 0.3, 21]),
    (lambda: dist.StudentT(30.0, 0.0, 1.0), stats.t(30), [-1e3, 0.3, 20]),
    (lambda: dist.Cauchy(0.0, 1.0), stats.cauchy(), [-1e12, 0.3, 1e12]),
    (lambda: dist.Laplace(0.0, 1.0), stats.laplace(), [-100, 0.3, 100]),
    (lambda: dist.HalfNormal(1.0), stats.halfnorm(), [1e-12, 0.3, 19]),
    (lambda: dist.HalfCauchy(1.0), stats.halfcauchy(), [1e-12, 0.3, 1e12]),
    (lambda: dist.Exponential(1.0), stats.expon(), [1e-12, 0.3, 100]),
    (lambda: dist.LogNormal(0.0, 1.0), stats.lognorm(1), [1e-6, 0.3, 1e6]),
    (lambda: dist.Gamma(3.0, 2.0), stats.gamma(3, scale=0.5), [1e-12, 0.3, 100]),
    (lambda: dist.InverseGamma(8.0, 2.0), stats.invgamma(8, scale=2), [0.01, 0.3, 1e6]),
    (lambda: dist.Beta(2.0, 50.0), stats.beta(2, 50), [1e-12, 0.03, 0.9]),
]


def both_tails(make, bounds):
    with jax.enable_x64(True):
        return np.array(jax.jit(lambda x: [log_tail(make(), x, side) for side in (-1, 1)])(jnp.array(bounds, float)))


@pytest.mark.parametrize(("make", "exact", "bounds"), FAMILIES, ids=[each.dist.name for _, each, _ in FAMILIES])
def test_tails_agree_with_scipy(make, exact, bounds):
    np.testing.assert_allclose(np.exp(both_tails(make, bounds)), [exact.cdf(bounds), exact.sf(bounds)], rtol=1e-12)


def test_the_tails_of_a_skew_normal_agree_with_quadrature():
    shapes, bounds = np.reshape(np.meshgrid([-30, -4, 0, 0.3, 4], [-9, -2, -0.76, -0.74, -0.2, 0.5, 12]), (2, -1))

    def log_beyond(shape, bound, side):
        """In units of the density at the bound, and of the distance in which it falls."""
        own = stats.skewnorm.logpdf(bound, shape)
        step = 1 / max(1, 1e3 * (own - stats.skewnorm.logpdf(bound + side / 1e3, shape)))

        def relative(x):
            z = bound + side * step * x
            return np.exp(np.log(2 / np.pi) / 2 - z**2 / 2 + special.log_ndtr(shape * z) - own)

        return own + np.log(step * integrate.quad(relative, 0, np.inf, epsabs=0, epsrel=1e-11)[0])

    # The smaller tail is the one that cancellation would spoil.
    sides = np.where(bounds < stats.skewnorm.mean(shapes), -1, 1)
    below, above = both_tails(lambda: SkewNormal(0.0, 1.0, shapes), bounds)
    exact = list(map(log_beyond, shapes, bounds, sides))
    np.testing.assert_allclose(np.where(sides < 0, below, above), exact, rtol=1e-13, atol=1e-10)
    np.testing.assert_allclose(np.logaddexp(below, above), 0, atol=1e-14)
