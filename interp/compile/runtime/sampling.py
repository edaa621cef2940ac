"""What a compiled file does when it is run alone."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS, Predictive, init_to_median


def sample_posterior(model: Callable, data: dict[str, Any], seed: int = 0, draws: int = 2500) -> dict[str, Any]:
    """Four chains of NUTS. A dense mass matrix follows the ridge along which a truth and a shared bias trade off."""
    kernel = NUTS(model, dense_mass=True, target_accept_prob=0.95, init_strategy=init_to_median)
    mcmc = MCMC(kernel, num_warmup=1500, num_samples=draws, num_chains=4, progress_bar=False)
    mcmc.run(jax.random.key(seed), **data)
    if divergences := mcmc.get_extra_fields()["diverging"].sum():
        print(f"warning: {divergences} of {4 * draws} transitions diverged, so the tails may be wrong")
    return mcmc.get_samples(group_by_chain=True)


def sample_prior(model: Callable, data: dict[str, Any], seed: int = 0, draws: int = 10_000) -> dict[str, Any]:
    drawn = Predictive(model, num_samples=draws)(jax.random.key(seed), **data)
    return {name: values[None] for name, values in drawn.items()}


def print_summary(samples: dict[str, Any], reported: dict[str, tuple[str, tuple[int, ...]]]) -> None:
    width = max(map(len, reported), default=0)
    print(" " * width, *(f"{head:>10}" for head in ("mean", "sd", "q05", "q17", "q50", "q83", "q95", "ess", "r_hat")))
    for key, (site, position) in reported.items():
        x = np.asarray(samples[site][:, :, *position])
        mixing = (effective_sample_size(x), split_gelman_rubin(x)) if np.ptp(x) else ()
        figures = (x.mean(), x.std(), *np.quantile(x, [0.05, 0.17, 0.5, 0.83, 0.95]), *mixing)
        print(key.ljust(width), *(f"{figure:10.5g}" for figure in figures))
