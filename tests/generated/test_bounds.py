import jax
import numpyro.distributions as dist
import pytest
from scipy import stats

from interp.compile.runtime.scalars import Truncated


def test_a_bound_at_the_end_of_the_support_has_a_gradient():
    def exact(sd):
        return stats.truncnorm.logpdf(0.2, 0, 1 / sd, scale=sd)

    with jax.enable_x64(True):
        found = jax.value_and_grad(lambda sd: Truncated(dist.HalfNormal(sd), 0.0, 1.0).log_prob(0.2))(0.9)
    assert [float(x) for x in found] == pytest.approx([exact(0.9), (exact(0.9 + 1e-5) - exact(0.9 - 1e-5)) / 2e-5])
