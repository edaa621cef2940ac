"""The cases in NumPyro: python with_numpyro.py CASE DATA_FOLDER parallel|sequential.

The whole run is one compiled program with the data as its argument. That starts sooner than a bare `MCMC.run`, and lets
JAX's cache serve new data.
"""

import sys
import time
from functools import partial

import cases
import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro import deterministic, factor, sample
from numpyro.diagnostics import split_gelman_rubin
from numpyro.infer import MCMC, NUTS


def shared_bias(truth):
    """The ensemble's centre, which the data pin down, and the variance of the models about it."""
    s, rho = sample("s", dist.HalfNormal(1)), sample("rho", dist.Beta(5, 5))
    return sample("centre", dist.Normal(truth, s * jnp.sqrt(rho))), (1 - rho) * s**2


def cre(y, noise):
    """Only the prior bears on the shared bias, so it samples best uncentred."""
    s, rho = sample("s", dist.HalfNormal(1)), sample("rho", dist.Beta(5, 5))
    bias = s * jnp.sqrt(rho) * sample("z", dist.Normal())
    centre = sample("centre", dist.Normal(bias, 10))
    sample("y", dist.Normal(centre, jnp.sqrt((1 - rho) * s**2 + noise**2)), obs=y)
    deterministic("X", centre - bias)


def random(y, n, squares):
    X, s = sample("X", dist.Normal(0, 100)), sample("s", dist.HalfNormal(1))
    sigma = sample("sigma", dist.HalfNormal(1).expand(y.shape))
    sample("y", dist.Normal(X, jnp.sqrt(s**2 + sigma**2 / n)), obs=y)
    factor("squares", -(n - 1) * jnp.log(sigma) - squares / (2 * sigma**2))


def two_constraints(y, noise, Y, m, k, models, Y_obs, sigma_obs):
    X = sample("X", dist.Normal(0, 10))
    centre, variance = shared_bias(X)
    X_m = sample("X_m", dist.Normal(centre, jnp.sqrt(variance)).expand(models.shape))
    a, sigma = sample("a", dist.Normal(0, 5).expand([2])), sample("sigma", dist.HalfNormal(1).expand([2]))
    level = sample("level", dist.Normal(a * y.mean(), 5))  # The line at the mean, where it is uncorrelated with `a`.
    sample("y", dist.Normal(X_m[: len(y)], noise), obs=y)
    sample("Y", dist.Normal(a[k] * (X_m[m] - y.mean()) + level[k], sigma[k]), obs=Y)
    sample("Y_obs", dist.Normal(a * (X - y.mean()) + level, sigma_obs), obs=Y_obs)


def process(y, L):
    U, eta = sample("U", dist.LogNormal(0, 0.5)), sample("eta", dist.LogNormal(0, 1))
    centre, variance = shared_bias(U)
    scale = 1 + L * (eta - 1)
    sample("y", dist.Normal(scale * centre, jnp.sqrt(scale**2 * variance + 0.01**2)), obs=y)
    deterministic("X", eta * U)


def chain(model, key, data):
    kernel = NUTS(model, dense_mass=model.__name__ in cases.DENSE)
    mcmc = MCMC(kernel, num_warmup=cases.WARMUP, num_samples=cases.DRAWS, progress_bar=False)
    mcmc.run(key, **data)
    return mcmc.get_samples()["X"]


def timed(program, *arguments):
    compiled = program.lower(*arguments).compile()
    start = time.perf_counter()
    return np.asarray(compiled(*arguments)), time.perf_counter() - start


def fit(model, data, method):
    numpyro.set_host_device_count(cases.CHAINS if method == "parallel" else 1)
    one = partial(chain, model)
    in_turn = jax.jit(lambda keys, data: jax.lax.map(lambda key: one(key, data), keys))
    program = jax.pmap(one, in_axes=(0, None)) if method == "parallel" else in_turn
    draws, seconds = timed(program, jax.random.split(jax.random.PRNGKey(0), cases.CHAINS), data)
    cases.answer(draws, seconds, float(split_gelman_rubin(draws)))


def fit_cells(data):
    """Each core has a share of the cells, and vectorises over those and their chains."""
    numpyro.set_host_device_count(cases.CORES)
    data = {name: x.reshape(cases.CORES, -1, x.shape[-1]) for name, x in data.items()}
    keys = jax.random.split(jax.random.PRNGKey(0), (*data["y"].shape[:2], cases.CHAINS))
    draws, seconds = timed(jax.pmap(jax.vmap(jax.vmap(partial(chain, cre), in_axes=(0, None)))), keys, data)
    cases.answer(draws.reshape(-1, cases.CHAINS, cases.DRAWS), seconds)


if __name__ == "__main__":
    case, folder, method = sys.argv[1:]
    numpyro.enable_x64()
    if case == "per_cell":
        fit_cells(cases.read(case, folder))
    else:
        fit(globals()[case], cases.read(case, folder), method)
