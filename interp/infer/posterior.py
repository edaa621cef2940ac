"""The posterior that a Plan leaves to be sampled, as pure JAX functions of one unconstrained point."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from interp.compile.plan import Plan
from interp.infer.blocks import Blocks, arrange
from interp.infer.elimination import draw_back, eliminate
from interp.infer.executable import Executable, Trace, dist, unwrapped
from interp.infer.gaussian import Groups, coloured, group_observations, rows_of
from interp.model.model import Evidence


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Inputs:
    """All that comes from the data. It is an argument, so that compiled code depends on its shapes alone."""

    arrays: dict[str, Any]
    groups: list[Groups | None]
    blocks: Blocks


class Posterior:
    """The latents in `uncentred` are sampled in units of their own location and scale.

    If `padded`, its shapes are the same whichever observations are absent. `like` has the same plan, and lends
    its blocks if the labels are the same.
    """

    def __init__(
        self,
        executable: Executable,
        plan: Plan,
        uncentred: frozenset[str] = frozenset(),
        padded: bool = False,
        like: Posterior | None = None,
    ) -> None:
        self.executable, self.plan, self.uncentred, self.padded = executable, plan, uncentred, padded
        self.model, bound = executable.model, executable.bound
        self._shapes = {each: bound.shape(self.model.axes(each)) for each in self.model.evidence}
        groups = [group_observations(executable.known, each, None, padded) for each in plan.couples]
        rows = {
            each: group.first.ravel() if group else np.arange(math.prod(self._shapes[each]))
            for each, group in zip(plan.couples, groups, strict=True)
        }
        self._layout = [each.tobytes() for each in (*rows.values(), *(axis.codes for axis in bound.axes.values()))]
        if like and like._layout == self._layout and not bound.memberships:
            blocks = like.inputs.blocks
        else:
            blocks = arrange(self.model, bound, plan, rows) if plan.integrated else Blocks([], {}, {})
        self.inputs: Inputs = Inputs(executable.arrays, groups, blocks)
        self.coordinates = {name: self._unconstrained_shape(name) for name in plan.sampled}
        self._noisy = {name: executable.shape(name) for name in plan.forward if self.model.latents[name].is_gaussian}
        self.dimension = sum(map(math.prod, self.coordinates.values()))
        bounded = [self.model.latents[name].is_bounded for name in self.coordinates]
        self.is_bounded = np.repeat(np.array(bounded, bool), [math.prod(shape) for shape in self.coordinates.values()])
        self.noise_size = blocks.cells + sum(map(math.prod, self._noisy.values()))

    @property
    def identity(self) -> tuple:
        """All that the functions below can depend on, apart from their arguments: the key to their compiled code."""
        plan, couples = self.plan, [each.name for each in self.plan.couples]
        return self.executable.identity, plan.sampled, plan.integrated, plan.forward, couples, sorted(self.uncentred)

    def inputs_without(self, left_out: dict[Evidence, np.ndarray]) -> Inputs:
        """With the marked entries of these likelihoods absent, and every shape unchanged."""
        arrays, known = dict(self.inputs.arrays), self.executable.known
        for evidence, marked in left_out.items():
            own, axes = self.model.axes(self.model.variables[evidence.value.variable]), self.model.axes(evidence)
            read = dict(zip(self.model.variables[evidence.value.variable].letters, evidence.value.at, strict=True))
            name = self.executable.arguments[evidence.value.variable]
            arrays[name] = np.where(marked.transpose([axes.index(read[x]) for x in own]), np.nan, arrays[name])
        groups = [group_observations(known, each, left_out.get(each), self.padded) for each in self.plan.couples]
        return Inputs(arrays, groups, self.inputs.blocks)

    def log_density(self, inputs: Inputs, point: Array) -> Array:
        log_prior, log_likelihood, _ = self.integrate(inputs, point)
        return log_prior + log_likelihood

    def complete(
        self, inputs: Inputs, point: Array, factors: list[Array], noise: Array, seed: Array
    ) -> dict[str, Array]:
        """Every unknown of the spec, given a point, its factors from `integrate`, and standard normal noise."""
        blocks = inputs.blocks
        standard = _split(noise[blocks.cells :], self._noisy)
        if blocks.levels:
            drawn = draw_back(factors, blocks.levels, noise)
            standard |= {name: drawn[slot] for name, slot in blocks.slot.items()}
        trace, _ = self.run(point, standard, inputs, self._drawing(seed))
        return {name: trace[name]["value"] for name in self.model.variables if name in self.model.unknowns}

    def prior_point(self, inputs: Inputs, given: dict[str, Array], seed: Array) -> Array:
        """A point drawn from the prior. `given` holds the draws already made for some of the latents."""
        parts, draw = {}, self._drawing(seed)

        def value_of(name: str, distribution: Any) -> Array:
            if name not in self.coordinates:
                return self.executable.placeholder(name, distribution)
            if self._is_standard_normal(name):
                parts[name] = draw(name, dist.Normal().expand(self.coordinates[name]))
                return coloured(distribution, parts[name])
            distribution, finish = _factored(distribution)
            value = given[name] if name in given else draw(name, distribution)
            parts[name] = self._transform(name, distribution).inv(value)
            return finish(value)

        self.executable.run(inputs.arrays, value_of)
        return jnp.concatenate([parts[name].ravel() for name in self.coordinates])

    def run(
        self, point: Array, standard: dict[str, Array], inputs: Inputs, forward: Callable | None = None
    ) -> tuple[Trace, Array]:
        """The model at a point, with the Gaussian latents in `standard` as standard normals; and the log prior."""
        free, log_prior = _split(point, self.coordinates), [jnp.zeros(())]

        def value_of(name: str, distribution: Any) -> Array:
            if name in standard:
                return coloured(distribution, standard[name])
            if name not in free:
                return (forward or self.executable.placeholder)(name, distribution)
            if self._is_standard_normal(name):
                log_prior.append(jnp.sum(dist.Normal().log_prob(free[name])))
                return coloured(distribution, free[name])
            distribution, finish = _factored(distribution)
            transform = self._transform(name, distribution)
            value = transform(free[name])
            jacobian = jnp.sum(transform.log_abs_det_jacobian(free[name], value))
            log_prior.append(jnp.sum(distribution.log_prob(value)) + jacobian)
            return finish(value)

        return self.executable.run(inputs.arrays, value_of), sum(log_prior[1:], log_prior[0])

    def integrate(self, inputs: Inputs, point: Array) -> tuple[Array, Array, list[Array]]:
        """The log prior with its Jacobian; the log likelihood with the integrated latents gone; and their factors."""
        blocks = inputs.blocks

        def residuals(columns: Array) -> tuple[list[Array], tuple[Array, Array]]:
            trace, log_prior = self.run(point, {name: columns[at] for name, at in blocks.column.items()}, inputs)
            gaussian = [
                rows_of(trace[each.name], self._shapes[each], groups)
                for each, groups in zip(self.plan.couples, inputs.groups, strict=True)
            ]
            others = (trace[each.name] for each in self.model.evidence if each not in self.plan.couples)
            terms = [*(constant for _, constant in gaussian), *(jnp.sum(x["fn"].log_prob(x["value"])) for x in others)]
            return [rows for rows, _ in gaussian], (log_prior, sum(terms, self._nan_if_invalid(trace)))

        origin = jnp.zeros(blocks.width)
        if not blocks.levels:
            return (*residuals(origin)[1], [])
        # The residuals are linear in the latents, so one derivative for each column gives their coefficients exactly.
        along = jax.vmap(lambda way: jax.jvp(residuals, (origin,), (way,), has_aux=True), out_axes=(None, 0, None))
        offsets, slopes, (log_prior, constant) = along(jnp.eye(blocks.width))
        matrix = jnp.concatenate([jnp.concatenate(slopes, axis=1), jnp.concatenate(offsets)[None]])
        log_integral, factors = eliminate(matrix, blocks.levels)
        return log_prior, constant + log_integral, factors

    def _nan_if_invalid(self, trace: Trace) -> Array:
        laws = {name: self.model.latents[name] for name in (*self.plan.sampled, *self.plan.integrated)}
        laws |= {each.name: each.law for each in self.model.evidence}
        invalid = [is_invalid(trace[name]["fn"]) for name, law in laws.items() if not self.model.is_known(law)]
        return jnp.where(jnp.any(jnp.array(invalid, bool)), jnp.nan, 0.0)

    def _is_standard_normal(self, name: str) -> bool:
        return name in self.uncentred and self.model.latents[name].is_gaussian

    def _transform(self, name: str, distribution: Any) -> Any:
        if name in self.uncentred:
            plain = unwrapped(distribution)
            return dist.transforms.AffineTransform(plain.loc, plain.scale)
        return dist.biject_to(distribution.support)

    def _drawing(self, seed: Array) -> Callable[[str, Any], Array]:
        places = {name: place for place, name in enumerate(self.model.latents)}
        return lambda name, distribution: distribution.sample(jax.random.fold_in(jax.random.key(seed), places[name]))

    def _unconstrained_shape(self, name: str) -> tuple[int, ...]:
        shape, family = self.executable.shape(name), self.model.latents[name].family
        if family.gaussian or not family.spans:
            return shape
        return (*shape[:-1], shape[-1] - 1) if family.spans == 1 else (*shape[:-2], shape[-1] * (shape[-1] - 1) // 2)


def is_invalid(distribution: Any) -> Array:
    """Whether a parameter that must be positive is negative or NaN, which NumPyro cannot check in compiled code."""
    wrong = [
        jnp.any(~(jnp.asarray(getattr(distribution, name)) >= 0))
        for name, constraint in distribution.arg_constraints.items()
        if getattr(constraint, "base_constraint", constraint) is dist.constraints.positive
    ]
    if hasattr(distribution, "base_dist"):
        wrong.append(is_invalid(distribution.base_dist))
    return jnp.any(jnp.array(wrong, bool))


def _factored(distribution: Any) -> tuple[Any, Callable[[Array], Array]]:
    """What to sample, and how to get the value from it. A correlation matrix is sampled as its Cholesky factor."""
    plain = unwrapped(distribution)
    if isinstance(plain, dist.LKJ):
        return plain.base_dist.expand(distribution.batch_shape), plain.transforms[0]
    return distribution, lambda value: value


def _split(flat: Array, shapes: dict[str, tuple[int, ...]]) -> dict[str, Array]:
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    return {
        name: flat[end - math.prod(shape) : end].reshape(shape)
        for (name, shape), end in zip(shapes.items(), ends, strict=True)
    }
