"""The model as written, run forwards by NumPyro's own samplers. It owes nothing to a Plan, so it can check one."""

from __future__ import annotations

from collections.abc import Collection

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from interp.compile.known import Known
from interp.infer.batched import Batched
from interp.infer.compilation import Compilation
from interp.infer.executable import Executable
from interp.infer.predictive import drawn_again

Values = dict[str, np.ndarray]


class Simulator:
    """`names` are the unknowns that a draw returns."""

    def __init__(self, known: Known, names: Collection[str]) -> None:
        with jax.enable_x64(True):
            self._executable = executable = Executable(known)
        self._model, self._names, identity = known.model, sorted(names), executable.identity
        arguments = executable.arrays, np.uint32(0)
        self._draw = Compilation(self._forwards, ("forwards", identity, self._names), arguments, optimise=False)
        latents = ({name: np.zeros(executable.shape(name)) for name in self._model.latents},)
        self._score = Batched(self._log_likelihood, ("score", identity), executable.arrays, latents, executable.size)

    def draw(self, rng: np.random.Generator) -> tuple[Values, Values]:
        """The unknowns from their priors; and given them, a draw from the distribution of each piece of evidence."""
        return jax.tree.map(np.asarray, self._draw(self._executable.arrays, rng.integers(2**32, dtype=np.uint32)))

    def log_likelihoods(self, known: Known, values: Values) -> np.ndarray:
        """Of all the evidence in `known`, for each draw of the latents."""
        with jax.enable_x64(True):
            arrays = Executable(known).arrays
        return self._score(arrays, {name: np.nan_to_num(values[name]) for name in self._model.latents})

    def _forwards(self, arrays: dict, seed: Array) -> tuple[dict[str, Array], dict[str, Array]]:
        model, bound = self._model, self._executable.bound
        sites = [*model.latents, *(each.name for each in model.evidence)]
        keys = dict(zip(sites, jax.random.split(jax.random.key(seed), len(sites)), strict=True))
        trace = self._executable.run(arrays, lambda name, distribution: distribution.sample(keys[name]))
        drawn = {x.name: drawn_again(trace[x.name], bound.shape(model.axes(x)), keys[x.name]) for x in model.evidence}
        return {name: trace[name]["value"] for name in self._names}, drawn

    def _log_likelihood(self, arrays: dict, latents: dict[str, Array]) -> Array:
        trace = self._executable.run(arrays, lambda name, _: latents[name])
        sites = [trace[each.name] for each in self._model.evidence]
        return jnp.sum(jnp.array([jnp.sum(site["fn"].log_prob(site["value"])) for site in sites]))
