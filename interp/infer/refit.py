"""One spec fitted to many data sets: compiled once for each shape, and started from one adapted proposal."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from interp.compile.known import Known
from interp.infer.compiled import Compiled
from interp.infer.engine import advised, infer, marked, planned, sample_points
from interp.infer.executable import Executable
from interp.infer.posterior import Posterior
from interp.infer.proposal import Proposal
from interp.infer.rounding import rounding_doubt
from interp.infer.run import Run
from interp.infer.sample import Sample
from interp.progress import silent


@dataclass(frozen=True)
class Start:
    coordinates: Hashable
    proposal: Proposal


@dataclass(frozen=True)
class Refit:
    values: dict[str, np.ndarray]
    """(draw, ...) for each variable that was asked for."""
    weights: np.ndarray | None
    ess: float
    method: str
    doubt: str = ""
    start: Start | None = None
    """For fits to similar data."""


class Refitter:
    """A fit depends on its data, its random numbers and its start, and on no other fit. Threads may share this."""

    def __init__(self, names: Sequence[str], method: str, draws: int) -> None:
        self._names, self._method, self._draws = list(names), method, draws
        self._plans: dict[Hashable, tuple[Posterior, str]] = {}
        self._compiled: dict[Hashable, Compiled] = {}
        self._lock = threading.Lock()

    def __call__(self, known: Known, rng: np.random.Generator, start: Start | None) -> Refit:
        if known.model.uses_draws:
            found = infer(known, self._method, self._draws, rng, silent)
            return _equal_draws({name: np.concatenate(found.values[name]) for name in self._names}, found.sample)
        with jax.enable_x64(True):
            compiled, by_importance = self._compiled_for(known)
            own = compiled.posterior.plan.sampled, compiled.posterior.uncentred, compiled.dimension
            if (
                start
                and start.coordinates == own
                and (again := Run(compiled, rng, silent).sample_again(start.proposal, self._draws))
            ):
                used, doubt = again.weights > 0, rounding_doubt(compiled, again.resampled(rng, 1000))
                values = self._completed(compiled, again.points, rng, again.batches, used)
                return Refit(values, again.weights[used], again.ess, "importance", doubt)
            final, sample, _ = sample_points(compiled, by_importance, self._draws, rng, silent)
            adapted = Start(own, sample.proposal) if final is compiled and sample.proposal else None
            return _equal_draws(self._completed(final, sample.flat, rng), advised(sample, self._method), adapted)

    def _completed(
        self, compiled: Compiled, points: np.ndarray, rng: np.random.Generator, batches: Sequence = (), used: Any = ...
    ) -> dict[str, np.ndarray]:
        known, drawn = compiled.posterior.executable.known, compiled.complete(points, rng, self._names, silent, batches)
        return {name: marked(known, name, values[used], strict=True) for name, values in drawn.items()}

    def _compiled_for(self, known: Known) -> tuple[Compiled, bool]:
        """With whether importance sampling is worth trying."""
        sizes = tuple(len(known.bound.axes[letter]) for letter in sorted(known.model.letters_in_use))
        with self._lock:
            if sizes not in self._plans:
                plain, fallback = planned(known, self._method)
                self._plans[sizes] = Posterior(plain.executable, plain.plan, plain.uncentred, padded=True), fallback
        first, fallback = self._plans[sizes]
        posterior = Posterior(Executable(known), first.plan, first.uncentred, padded=True, like=first)
        leaves, structure = jax.tree.flatten(posterior.inputs)
        with self._lock:
            if (key := (sizes, structure, *map(np.shape, leaves))) not in self._compiled:
                self._compiled[key] = Compiled(posterior, 100 * self._draws, self._names)
            return self._compiled[key].for_posterior(posterior), self._method != "nuts" and not fallback


def _equal_draws(values: dict[str, np.ndarray], sample: Sample, start: Start | None = None) -> Refit:
    return Refit(values, None, sample.ess or sample.diagnostics["least_ess"], sample.method, sample.doubt, start)
