"""A Posterior, compiled: what every method calls. NumPy in, NumPy out."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from functools import cached_property

import jax
import numpy as np
from scipy import special

from interp.errors import InterpError, fault
from interp.infer.batched import Batched
from interp.infer.posterior import Posterior, is_invalid
from interp.progress import Progress
from interp.wording import listing

LARGEST_BATCH = 512
NUMBERS_PER_BATCH = 2**21


class Compiled:
    def __init__(self, posterior: Posterior) -> None:
        self.posterior, self.dimension = posterior, posterior.dimension
        self.inputs = jax.device_put(posterior.inputs)
        self._known = known = posterior.executable.known
        model = posterior.model
        laws = {name: model.latents[name] for name in posterior.plan.sampled}
        # NumPy draws what it can: compiling JAX's gamma sampler alone would take as long as the whole fit.
        self._simple_priors = {
            name: (law.family.quantile, [known.array(x, model.axes(model.variables[name])) for x in law.operands])
            for name, law in laws.items()
            if law.family.quantile and law.is_plain and model.is_known(law)
        }
        nodes = [*(model.variables[name] for name in model.unknowns), *model.evidence]
        self._held = posterior.inputs.blocks.costs()[0] + sum(math.prod(known.bound.shape(model.axes(x))) for x in nodes)
        if self.dimension:
            self._density = self._batched(posterior.log_density, np.zeros(self.dimension))
            given = {name: np.zeros(posterior.executable.shape(name)) for name in self._simple_priors}
            self._prior = self._batched(posterior.prior_point, given, np.uint32(0))

    def log_densities(self, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The log priors and the log likelihoods, a batch at a time."""
        return self._density.chunks(points)

    def prior_points(self, rng: np.random.Generator, number: int) -> np.ndarray:
        given = {}
        with np.errstate(all="ignore"):
            for name, (quantile, parameters) in self._simple_priors.items():
                levels = rng.random((number, *self.posterior.executable.shape(name)))
                given[name] = quantile(special, levels, *(np.where(np.isnan(x), _stand_in(x), x) for x in parameters))
        return self._prior(given, _seeds(rng, number))

    def saturated(self, points: np.ndarray, limit: float | np.ndarray) -> np.ndarray:
        """Whether a point is so near the end of a support that float64 fails, as very vague priors bring about."""
        return ((np.abs(points) > limit) & self.posterior.is_bounded).any(axis=1)

    def prepare_completion(self) -> None:
        """Start compiling what `complete` needs, while other work goes on."""
        _ = self._completion

    def complete(
        self, points: np.ndarray, rng: np.random.Generator, names: Collection[str], progress: Progress
    ) -> dict[str, np.ndarray]:
        """These unknowns at each point, the integrated ones drawn from their exact conditionals."""
        values = {name: np.empty((len(points), *self.posterior.executable.shape(name))) for name in names}
        noise, done = rng.standard_normal((len(points), self.posterior.noise_size)), 0
        for chunk in self._completion.chunks(points, noise, _seeds(rng, len(points))) if names else ():
            size = len(next(iter(chunk.values())))
            for name in names:
                values[name][done : done + size] = chunk[name]
            done += size
            progress("drawing every variable", done / len(points))
        return values

    def explain_nan(self, point: np.ndarray) -> InterpError | None:
        """The fault in the spec that makes the density NaN at this point; None if only rounding does."""
        posterior, model = self.posterior, self.posterior.model
        zeros = {name: np.zeros(posterior.executable.shape(name)) for name in posterior.plan.integrated}
        nodes = model.variables | {each.name: each for each in model.evidence}
        needed = {*model.upstream(name for each in model.evidence for name in each.reads), *(x.name for x in model.evidence)}

        def survey(point: jax.Array, inputs: object) -> tuple[dict, dict]:
            trace, _ = posterior.run(point, zeros, inputs)  # type: ignore[arg-type]
            broken = {name: jax.numpy.isnan(site["value"]).any() for name, site in trace.items()}
            for name, site in trace.items():
                if site["type"] == "sample":
                    no_density = name not in zeros and jax.numpy.isnan(site["fn"].log_prob(site["value"])).any()
                    broken[name] |= is_invalid(site["fn"]) | no_density
            return broken, {name: trace[name]["value"] for name in posterior.plan.sampled}

        with jax.enable_x64(True):
            broken, values = jax.tree.map(np.asarray, jax.jit(survey)(point, self.inputs))
        culprit = next((node for name, node in nodes.items() if name in needed and broken.get(name, False)), None)
        if not culprit or not all(np.isfinite(values[name]).all() for name in values if name in culprit.reads):
            return None
        behind = [name for name in model.upstream(culprit.reads) if name in values]
        at = listing(f"{name} = {np.array2string(values[name], precision=3, threshold=6)}" for name in behind)
        return fault(
            f"`{culprit.name}` has an impossible parameter, or is not a number" + (f", at {at}" if at else ""),
            culprit.span,
            "the priors must keep every spread positive, every covariance positive definite, and the argument of "
            "every log or root in range: bound them with `lower=` and `upper=`, or choose other distributions",
        )

    @cached_property
    def _completion(self) -> Batched:
        examples = np.zeros(self.dimension), np.zeros(self.posterior.noise_size), np.uint32(0)
        return self._batched(self.posterior.complete, *examples)

    def _batched(self, function: object, *examples: object) -> Batched:
        size = int(np.clip(NUMBERS_PER_BATCH // max(self._held, 1), 1, LARGEST_BATCH))
        with jax.enable_x64(True):
            return Batched(function, examples, self.inputs, size)  # type: ignore[arg-type]


def _seeds(rng: np.random.Generator, number: int) -> np.ndarray:
    return rng.integers(2**32, size=number, dtype=np.uint32)


def _stand_in(values: np.ndarray) -> float:
    present = values[~np.isnan(values)]
    return float(present.max()) if present.size else 1.0
