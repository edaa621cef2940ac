"""A Posterior, compiled: what every method calls. NumPy in, NumPy out."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import jax
import numpy as np
from scipy import special

from interp.infer.batched import Batched
from interp.infer.compilation import Compilation
from interp.infer.posterior import Inputs, Posterior
from interp.infer.priors import draw_prior, known_priors
from interp.progress import Progress

MOST_STRATIFIED = 16
MOST_REMEMBERED = 20_000_000
LITTLE_WORK = 1e7
"""Numbers handled in all, below which optimising the code takes longer than running it."""


class Compiled:
    """`draws` is about how many will be completed; `wanted` names the unknowns that can be, if not all."""

    def __init__(self, posterior: Posterior, draws: int, wanted: Collection[str] = ()) -> None:
        self.posterior, self.dimension, self._draws, self._wanted = posterior, posterior.dimension, draws, wanted
        self.inputs = jax.device_put(posterior.inputs)
        self._known = known = posterior.executable.known
        self._made: dict[str, Any] = {}
        self._known_priors = known_priors(known, posterior.plan.sampled)
        self._held = posterior.inputs.blocks.costs()[0] + posterior.executable.size
        if self.dimension:
            identity, point = posterior.identity, (np.zeros(self.dimension),)
            self._density = Batched(posterior.integrate, ("density", identity), self.inputs, point, self._held)
            given = {name: np.zeros(posterior.executable.shape(name)) for name in self._known_priors}
            examples = given, np.uint32(0)
            self._prior = Batched(posterior.prior_point, ("prior", identity), self.inputs, examples, self._held, False)

    def with_inputs(self, inputs: Inputs) -> Compiled:
        """For other data of the same shapes, with nothing compiled again."""
        self.prepare_completion()
        other = copy.copy(self)
        # Moving these to the device at each call is quicker than `device_put` is once.
        other.inputs = inputs
        vars(other).pop("_fixed_factors", None)
        return other

    def for_posterior(self, posterior: Posterior, inputs: Inputs | None = None) -> Compiled:
        """For the same plan on other data of the same shapes, which may also have changed the priors."""
        other = self.with_inputs(inputs or posterior.inputs)
        other.posterior, other._known = posterior, posterior.executable.known
        other._known_priors = known_priors(other._known, posterior.plan.sampled)
        return other

    def once(self, key: str, make: Callable[[], Any]) -> Any:
        """What a method has compiled for this posterior, kept for every copy."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def log_likelihoods(self, points: np.ndarray) -> np.ndarray:
        if not self.dimension:
            return np.full(len(points), self._integrated_once()[1])
        return self.log_densities(points)[1]

    def log_densities(self, points: np.ndarray) -> np.ndarray:
        """Two rows: the log priors and the log likelihoods."""
        return np.concatenate(list(self.in_batches(points)), axis=1)

    def in_batches(self, points: np.ndarray, batches: list | None = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The log priors and the log likelihoods, a batch at a time.

        If they are small enough, the batches are added to `batches`, which saves `complete` from integrating again.
        """
        for batch in self._density.chunks(self.inputs, points):
            each = sum(x.size for x in batch[2]) // len(batch[0])
            if batches is not None and len(points) * each <= MOST_REMEMBERED:
                batches.append(batch)
            yield batch[:2]

    def prior_points(self, rng: np.random.Generator, number: int) -> np.ndarray:
        given = {name: draw_prior(self._known, name, x, rng, number) for name, x in self._known_priors.items()}
        return self._prior(self.inputs, given, _seeds(rng, number))

    def saturated(self, points: np.ndarray, limit: float | np.ndarray) -> np.ndarray:
        """Whether a point is so near the end of a support that float64 fails, as very vague priors bring about."""
        return ((np.abs(points) > limit) & self.posterior.is_bounded).any(axis=1)

    def prepare_completion(self) -> None:
        """Start compiling what `complete` needs, while other work goes on."""
        _ = self._completion

    def complete(
        self,
        points: np.ndarray,
        rng: np.random.Generator,
        names: Collection[str],
        progress: Progress,
        batches: Sequence = (),
    ) -> dict[str, np.ndarray]:
        """These unknowns at each point, the integrated ones drawn from their exact conditionals."""
        values = {name: np.empty((len(points), *self.posterior.executable.shape(name))) for name in names}
        size, done = self.posterior.noise_size, 0
        # Among many fits, new signs on the same noise serve as well as new noise, which would take a tenth of each.
        noise = (
            _usual_noise(len(points), size) * rng.choice([-1, 1], size) if batches else _noise(rng, len(points), size)
        )
        for chunk in self._completed(points, noise, _seeds(rng, len(points)), batches) if names else ():
            size = len(next(iter(chunk.values())))
            for name in names:
                values[name][done : done + size] = chunk[name]
            done += size
            progress("drawing every variable", done / len(points))
        return values

    def _completed(
        self, points: np.ndarray, noise: np.ndarray, seeds: np.ndarray, batches: Sequence
    ) -> Iterator[dict[str, np.ndarray]]:
        if not self._factors_vary:
            yield from self._completion.chunks((self.inputs, self._fixed_factors), points, [], noise, seeds)
            return
        done = 0
        for log_prior, _, factors in batches or self._density.chunks(self.inputs, points):
            part = slice(done, done := done + len(log_prior))
            yield from self._completion.chunks((self.inputs, []), points[part], factors, noise[part], seeds[part])

    @property
    def _factors_vary(self) -> bool:
        return bool(self.dimension and self.posterior.plan.integrated)

    @cached_property
    def _fixed_factors(self) -> list[jax.Array]:
        """With nothing to sample, one integration serves every draw."""
        return self._integrated_once()[2] if self.posterior.plan.integrated and not self.dimension else []

    def _integrated_once(self) -> tuple[jax.Array, jax.Array, list[jax.Array]]:
        posterior, arguments, optimise = self.posterior, (self.inputs, np.zeros(0)), self._held > LITTLE_WORK
        integrate = self.once(
            "integrate", lambda: Compilation(posterior.integrate, ("once", posterior.identity), arguments, optimise)
        )
        return integrate(*arguments)

    @cached_property
    def _completion(self) -> Batched:
        posterior = self.posterior

        def complete(shared: tuple, point: jax.Array, factors: list, noise: jax.Array, seed: jax.Array) -> dict:
            values = posterior.complete(shared[0], point, factors or shared[1], noise, seed)
            return {name: values[name] for name in self._wanted or values}

        factors = self._density.example[2] if self._factors_vary else []
        examples = np.zeros(self.dimension), factors, np.zeros(posterior.noise_size), np.uint32(0)
        held = self._held if self._factors_vary else posterior.executable.size
        identity, shared = ("complete", posterior.identity, sorted(self._wanted)), (self.inputs, self._fixed_factors)
        return Batched(complete, identity, shared, examples, held, held * self._draws > LITTLE_WORK)


def _seeds(rng: np.random.Generator, number: int) -> np.ndarray:
    return rng.integers(2**32, size=number, dtype=np.uint32)


@functools.lru_cache(maxsize=8)
def _usual_noise(number: int, size: int) -> np.ndarray:
    return _noise(np.random.default_rng(0), number, size)


def _noise(rng: np.random.Generator, number: int, size: int) -> np.ndarray:
    """Standard normals. The first columns, which the global latents use, are stratified: that steadies summaries."""
    noise, first = rng.standard_normal((number, size)), min(size, MOST_STRATIFIED)
    strata = rng.permuted(np.tile(np.arange(number), (first, 1)), axis=1).T
    noise[:, :first] = special.ndtri((strata + special.ndtr(noise[:, :first])) / number)
    return noise
