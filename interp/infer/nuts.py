"""NumPyro's NUTS, tuned and lengthened by interp so that no user has to."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from interp.errors import fault
from interp.infer.chains import LARGEST_DIVERGENT_SHARE, LARGEST_R_HAT, LEAST_ESS, chain_diagnostics, divergent_share
from interp.infer.compilation import Compilation
from interp.infer.compiled import Compiled
from interp.infer.executable import numpyro
from interp.infer.posterior import Inputs, Posterior
from interp.infer.sample import Sample
from interp.infer.screening import screened_prior
from interp.progress import Progress

CHAINS = 4
STRETCH = 100
"""Iterations in one call of the compiled kernel."""
WARM_UP = (1, 1, 1, 1, 2, 3)
"""Stretches between updates of the metric."""
LARGEST_DENSE = 300
MOST_THINNING = 8
MOST_GRADIENTS = 20_000_000


@dataclass(frozen=True)
class _Chain:
    point: np.ndarray
    step: float
    rng: np.random.Generator


class Nuts:
    def __init__(self, compiled: Compiled, rng: np.random.Generator, progress: Progress) -> None:
        _check_gradients(compiled.posterior)
        self._compiled, self._rng, self._progress = compiled, rng, progress
        self._dense = compiled.dimension <= LARGEST_DENSE
        posterior, size = compiled.posterior, compiled.dimension
        metric = np.zeros((size, size) if self._dense else size)
        example = np.zeros(size), metric, 0.1, 0.9, True, np.uint32(0), compiled.inputs
        progress("compiling NUTS", None)
        self._kernel = compiled.once(
            "nuts", lambda: Compilation(_kernel(posterior), ("nuts", posterior.identity), example)
        )

    def sample(self, draws: int, acceptance: float, starts: np.ndarray) -> Sample:
        """The sample comes with its diagnostics, but is not yet judged by them."""
        self._acceptance = acceptance
        points, self._metric = self._starting_points()
        if len(starts):
            usable = np.isfinite(self._compiled.log_densities(starts).sum(axis=0))
            points = np.concatenate([starts[usable], points])[: max(CHAINS, usable.sum())]
            points = points[_far_apart(points)]
        self._chains = [_Chain(point, 0.1, rng) for point, rng in zip(points, self._rng.spawn(CHAINS), strict=True)]

        for window, stretches in enumerate(WARM_UP):
            run = self._run(stretches, "NUTS: warming up", sum(WARM_UP[:window]), sum(WARM_UP) + 1, adapt=True)
            self._update_metric(run, dense=self._dense and window > 0)
        self._run(1, "NUTS: warming up", sum(WARM_UP), sum(WARM_UP) + 1, adapt=True)
        # A chain in a narrow place finds a short step; all take a cautious common one.
        step = float(np.quantile([chain.step for chain in self._chains], 0.3))
        self._chains = [dataclasses.replace(chain, step=step) for chain in self._chains]

        each = draws // CHAINS
        stretches = max(-(-each // STRETCH), 5)
        run = self._run(stretches, "NUTS: sampling", 0, stretches)
        for _ in range(MOST_THINNING - 1):
            found = chain_diagnostics(run["point"], run["diverging"])
            enough = found["least_ess"] >= max(0.75 * draws, LEAST_ESS) and found["r_hat"] <= LARGEST_R_HAT
            hopeless = found["r_hat"] > 1.3 or divergent_share(found) > 5 * LARGEST_DIVERGENT_SHARE
            if enough or hopeless or run["n_steps"].sum() > MOST_GRADIENTS:
                break
            more = self._run(stretches, "NUTS: sampling more, for precision", 0, stretches)
            run = {key: np.concatenate([run[key], more[key]], axis=1) for key in run}

        found = chain_diagnostics(run["point"], run["diverging"]) | {"target_acceptance": acceptance}
        kept = np.linspace(0, run["point"].shape[1] - 1, each).astype(int)
        statistics = {key: run[key][:, kept] for key in ("diverging", "energy", "n_steps", "acceptance_rate")}
        return Sample("nuts", run["point"][:, kept], None, found, statistics=statistics)

    def _starting_points(self) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest of each quarter of the prior draws, and a first, cautious metric."""
        with np.errstate(all="ignore"):
            points, _, log_likelihood = screened_prior(self._compiled, self._rng)
        if len(points) < CHAINS:
            raise fault(
                "almost no values that the priors allow could have given these data",
                self._compiled.posterior.model.evidence[0].span,
                "check the bounds of the distributions, and that the priors suit the data's units",
            )
        low, high = np.quantile(points, [0.16, 0.84], axis=0)
        scales = np.where(self._compiled.posterior.is_bounded, np.minimum(high - low, 2), high - low) / 10
        best = [group[np.argmax(log_likelihood[group])] for group in np.array_split(np.arange(len(points)), CHAINS)]
        return points[best], np.diag(scales) if self._dense else scales

    def _run(self, stretches: int, stage: str, done: int, total: int, adapt: bool = False) -> dict[str, np.ndarray]:
        """Advance every chain. Arrays are (chain, iteration, ...)."""

        def advance(chain: _Chain) -> dict[str, np.ndarray]:
            settings = chain.step, self._acceptance, adapt, chain.rng.integers(2**32, dtype=np.uint32)
            return jax.tree.map(np.asarray, self._kernel(chain.point, self._metric, *settings, self._compiled.inputs))

        parts = []
        with ThreadPoolExecutor(min(CHAINS, os.cpu_count() or 1)) as threads:
            for stretch in range(stretches):
                runs = list(threads.map(advance, self._chains))
                self._chains = [
                    _Chain(run["point"][-1], float(run["step"][-1]), chain.rng)
                    for run, chain in zip(runs, self._chains, strict=True)
                ]
                parts.append({key: np.stack([run[key] for run in runs]) for key in runs[0]})
                self._progress(stage, (done + stretch + 1) / total)
        return {key: np.concatenate([part[key] for part in parts], axis=1) for key in parts[0]}

    def _update_metric(self, run: dict[str, np.ndarray], dense: bool) -> None:
        """The geometric mean of the draws' covariance and the inverse of the gradients': both estimate the same."""
        moves, slopes = (run[key][:, STRETCH // 4 :] for key in ("point", "slope"))
        moves, slopes = ((x - x.mean(axis=1, keepdims=True)).reshape(-1, x.shape[-1]) for x in (moves, slopes))
        moves = np.linalg.solve(self._metric, moves.T).T if self._dense else moves / self._metric
        with np.errstate(all="ignore"):
            scales = np.sqrt(moves.std(axis=0) / slopes.std(axis=0))
        scales = np.where(np.isfinite(scales) & (scales > 0), scales, 0.1)
        self._metric = self._metric * scales
        if dense and moves.std(axis=0).all() and np.isfinite(slopes).all():
            ridge = 5 * len(scales) / len(moves) ** 1.5 * np.eye(len(scales))
            spread, bend = (x.T @ x / len(x) for x in (moves / scales, slopes * scales))
            root = _power(bend + ridge, 0.5)
            inverse_root = np.linalg.inv(root)
            covariance = inverse_root @ _power(root @ (spread + ridge) @ root, 0.5) @ inverse_root
            self._metric = self._metric @ _power(covariance, 0.5)
        self._chains = [dataclasses.replace(chain, step=0.1) for chain in self._chains]


def _check_gradients(posterior: Posterior) -> None:
    """JAX has no derivative of the incomplete beta function in its shapes."""
    model = posterior.model
    for law in (*(model.latents[name] for name in posterior.plan.sampled), *(each.law for each in model.evidence)):
        unknown = [
            role for role in ("df", "alpha", "beta") if role in law.roles and not model.is_known(law.arguments[role])
        ]
        if unknown and law.family.name in ("StudentT", "Beta") and {"lower", "upper"} & set(law.roles):
            raise fault(
                f"this fit needs NUTS, which cannot sample a truncated {law.family.name} with unknown `{unknown[0]}`",
                law.span,
                f"fix `{unknown[0]}` and try several values with --sweep, or drop `lower=` and `upper=`",
            )


def _kernel(posterior: Posterior) -> Callable[..., dict[str, Array]]:
    """One stretch of one chain, in coordinates `x` such that the point is `start + metric @ x`."""

    def stretch(
        start: Array, metric: Array, step: Array, acceptance: Any, adapt: Array, seed: Array, inputs: Inputs
    ) -> Any:
        def point_at(x: Array) -> Array:
            return start + (metric @ x if metric.ndim == 2 else metric * x)

        begin, advance = numpyro.infer.hmc.hmc(lambda x: -posterior.log_density(inputs, point_at(x)), algo="NUTS")
        state = begin(
            jnp.zeros_like(start),
            STRETCH,
            step_size=step,
            adapt_mass_matrix=False,
            target_accept_prob=acceptance,
            max_tree_depth=(8, 10),
            rng_key=jax.random.key(seed),
        )

        def iterate(state: Any, _: None) -> tuple[Any, dict[str, Array]]:
            state = advance(state)
            return state, {
                "point": point_at(state.z),
                "slope": state.z_grad,
                "step": state.adapt_state.step_size,
                "diverging": state.diverging,
                "energy": state.energy,
                "n_steps": state.num_steps,
                "acceptance_rate": state.accept_prob,
            }

        return jax.lax.scan(iterate, state._replace(i=jnp.where(adapt, 0, STRETCH)), length=STRETCH)[1]

    return stretch


def _power(matrix: np.ndarray, exponent: float) -> np.ndarray:
    values, ways = np.linalg.eigh(matrix)
    return (ways * np.maximum(values, 1e-14 * values[-1]) ** exponent) @ ways.T


def _far_apart(points: np.ndarray) -> list[int]:
    """Starts for the chains that leave no mode out, so that R-hat notices one which they cannot leave."""
    scaled, chosen = points / (points.std(axis=0) + 1e-300), [0]
    while len(chosen) < CHAINS:
        chosen.append(int(np.linalg.norm(scaled[:, None] - scaled[chosen], axis=-1).min(axis=1).argmax()))
    return chosen
