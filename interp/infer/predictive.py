"""The data that a spec would give again."""

from __future__ import annotations

from typing import Any

import jax
import numpy as np
from jax import Array

from interp.compile.known import Known
from interp.infer.batched import Batched
from interp.infer.executable import Executable, unwrapped

MOST_REPLICATED = 20_000_000
"""Numbers in all. Beyond this, only the first draws of each chain are replicated."""
FEW_VALUES = 500
"""In one replicate. Up to this, optimising the code takes longer than running it."""


class Replicator:
    """Draws each likelihood's data afresh, given draws of the latents."""

    def __init__(self, known: Known) -> None:
        with jax.enable_x64(True):
            self._executable = executable = Executable(known)
        model = known.model
        self._absent = {x.name: np.isnan(known.array(x.value, model.axes(x))) for x in model.likelihoods}
        self._size = sum(x.size for x in self._absent.values())
        latents = {name: np.zeros(executable.shape(name)) for name in model.latents}
        by_bisection = any(not each.law.is_plain for each in model.likelihoods)
        identity, examples = ("replicate", executable.identity, list(self._absent)), (latents, np.uint32(0))
        optimise = by_bisection or self._size > FEW_VALUES
        self._batched = Batched(self._replicate, identity, executable.arrays, examples, executable.size, optimise)

    def __call__(self, values: dict[str, np.ndarray], rng: np.random.Generator) -> dict[str, np.ndarray]:
        """(chain, draw, ...) by likelihood, with NaN where the data are absent."""
        latents = {name: values[name] for name in self._executable.model.latents}
        chains, length = next(iter(latents.values())).shape[:2]
        length = min(length, max(MOST_REPLICATED // (chains * self._size), 1))
        flat = {name: np.nan_to_num(x[:, :length]).reshape(-1, *x.shape[2:]) for name, x in latents.items()}
        seeds, done = rng.integers(2**32, size=chains * length, dtype=np.uint32), 0
        drawn = {name: np.empty((len(seeds), *absent.shape)) for name, absent in self._absent.items()}
        for chunk in self._batched.chunks(self._executable.arrays, flat, seeds):
            part = slice(done, done := done + len(next(iter(chunk.values()))))
            for name, absent in self._absent.items():
                drawn[name][part] = np.where(absent, np.nan, chunk[name])
        return {name: x.reshape(chains, length, *x.shape[1:]) for name, x in drawn.items()}

    def _replicate(self, arrays: dict, latents: dict[str, Array], seed: Array) -> dict[str, Array]:
        trace, key = self._executable.run(arrays, lambda name, _: latents[name]), jax.random.key(seed)
        return {
            name: drawn_again(trace[name], absent.shape, jax.random.fold_in(key, place))
            for place, (name, absent) in enumerate(self._absent.items())
        }


def drawn_again(site: dict[str, Any], shape: tuple[int, ...], key: Array) -> Array:
    """New values for an observed site, absent entries included."""
    distribution = unwrapped(site["fn"])
    return distribution.expand(shape[: len(shape) - distribution.event_dim]).sample(key)
