"""One spec fitted to many data sets: compiled once for each shape, each fit starting from the first's proposal."""

from __future__ import annotations

from collections.abc import Hashable

import jax
import numpy as np

from interp.compile.known import Known
from interp.infer.compiled import Compiled
from interp.infer.engine import infer, marked, planned, sample_points
from interp.infer.executable import Executable
from interp.infer.importance import sample_again
from interp.infer.posterior import Posterior
from interp.infer.proposal import Proposal
from interp.progress import silent
from interp.results.marginal import Marginal


class Refitter:
    def __init__(self, name: str, method: str, draws: int) -> None:
        self._name, self._method, self._draws = name, method, draws
        self._first: tuple[Posterior, str] | None = None
        self._compiled: dict[Hashable, Compiled] = {}
        self._proposals: dict[Hashable, Proposal] = {}

    @property
    def compilations(self) -> int:
        return len(self._compiled)

    def __call__(self, known: Known, rng: np.random.Generator) -> tuple[Marginal, str]:
        """Draws of the one variable, and why they cannot be trusted if they cannot."""
        if known.model.uses_draws:
            found = infer(known, self._method, self._draws, rng, silent)
            return Marginal(np.concatenate(found.values[self._name])), found.sample.doubt
        with jax.enable_x64(True):
            compiled, points, weights, doubt = self._sampled(self._compiled_for(known), rng)
            values = marked(known, self._name, compiled.complete(points, rng, [self._name], silent)[self._name], True)
        if weights is None:
            return Marginal(values), doubt
        return Marginal(values, np.broadcast_to(weights, values.T.shape).T, of_draws=True), doubt

    def _compiled_for(self, known: Known) -> Compiled:
        self._first = self._first or planned(known, self._method)
        first = self._first[0]
        posterior = Posterior(Executable(known), first.plan, first.uncentred)
        leaves, structure = jax.tree.flatten(posterior.inputs)
        key = structure, *map(np.shape, leaves), *(len(known.bound.axes[x]) for x in sorted(known.model.letters_in_use))
        if key not in self._compiled:
            self._compiled[key] = Compiled(posterior, 100 * self._draws, [self._name])
        return self._compiled[key].for_posterior(posterior)

    def _sampled(
        self, compiled: Compiled, rng: np.random.Generator
    ) -> tuple[Compiled, np.ndarray, np.ndarray | None, str]:
        assert self._first
        by_importance = self._method != "nuts" and not self._first[1]
        proposal = self._proposals.get(compiled.dimension)
        if proposal and (weighted := sample_again(compiled, proposal, rng, self._draws)):
            return compiled, weighted.points[weighted.weights > 0], weighted.weights[weighted.weights > 0], ""
        used, sample, _ = sample_points(compiled, by_importance, self._draws, rng, silent)
        if used is compiled and sample.proposal:
            self._proposals.setdefault(compiled.dimension, sample.proposal)
        return used, sample.flat, None, sample.doubt
