"""What the priors do: how the target moves when one is raised to a power, and which ones the data leave unchanged."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from scipy import special

from interp.compile.reported import whole
from interp.infer.compilation import compiler_options
from interp.infer.diagnostics import can_reweight
from interp.pipeline import Fit
from interp.results.marginal import LIKELY, Marginal

POWERS = (0.8, 1.25)
LEAST_SHARE = 0.5
"""Reweighted draws must keep this share of their effective size; otherwise a power nearer to 1 is taken."""
SIMILAR_WIDTH, SIMILAR_CENTRE = 0.8, 0.5


@dataclass(frozen=True)
class Scaled:
    name: str
    power: float
    weights: np.ndarray


@dataclass(frozen=True)
class Learned:
    """One entry of a parameter, after the data against before."""

    key: str
    name: str
    width_ratio: float
    """Of the 17-83% ranges."""
    shift: float
    """Of the median, in half-widths of the prior's range."""

    @property
    def is_informed(self) -> bool:
        return not SIMILAR_WIDTH < self.width_ratio < 1 / SIMILAR_WIDTH or abs(self.shift) > SIMILAR_CENTRE


def priors_of(fit: Fit) -> list[str]:
    """The latents whose distributions the spec states outright. The others are the structure of the model."""
    model = fit.known.model
    return [name for name, law in model.latents.items() if model.is_known(law) and not model.variables[name].is_hidden]


def power_scaled(fit: Fit) -> Iterator[Scaled]:
    """Flat priors are left out, since a power does nothing to them."""
    for name, log_density in _log_priors(fit).items():
        for power in POWERS if np.ptp(log_density) > 1e-9 else ():
            for _ in range(8):
                weights = special.softmax((power - 1) * log_density)
                if can_reweight(weights, LEAST_SHARE):
                    break
                power **= 0.5
            yield Scaled(name, power, weights)


def learned(fit: Fit) -> Iterator[Learned]:
    for name in priors_of(fit):
        parameter = whole(fit.known, name)
        before, after = (
            Marginal(np.concatenate(parameter.take(draws.values[name]))).quantiles(LIKELY).reshape(3, -1).T
            for draws in (fit.prior, fit.draws)
        )
        for key, (low, median, high), now in zip(parameter.entries(fit.known), before, after, strict=True):
            if high - low > 1e-12 * abs(median):
                ratio, shift = (now[2] - now[0]) / (high - low), 2 * (now[1] - median) / (high - low)
                yield Learned(key, name, float(ratio), float(shift))


def _log_priors(fit: Fit) -> dict[str, np.ndarray]:
    executable, names = fit.draws.compiled.posterior.executable, priors_of(fit)

    def at_every_draw(arrays: dict, values: dict) -> dict:
        trace = executable.run(arrays, executable.placeholder)
        return jax.lax.map(
            lambda draw: {name: jnp.sum(trace[name]["fn"].log_prob(draw[name])) for name in names}, values
        )

    values = {name: np.nan_to_num(np.concatenate(fit.draws.values[name]), nan=1.0) for name in names}
    with jax.enable_x64(True):
        found = (
            jax.jit(at_every_draw, compiler_options=compiler_options(False))(executable.arrays, values) if names else {}
        )
    # A draw that rounds to the end of its support counts as the most extreme of the others.
    finite = {name: np.asarray(found[name])[np.isfinite(found[name])] for name in names}
    return {name: np.clip(np.nan_to_num(found[name]), x.min(), x.max()) for name, x in finite.items() if len(x)}
