"""What interp's engine makes of a written Case at one point, label by label."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np

import interp
from interp.compile.plan import plan_integration
from interp.infer.compilation import compiler_options
from interp.infer.executable import Executable
from interp.infer.posterior import Posterior

LARGE = 2.0**100
"""Draws are linear in their noise. Noise of this size shows their spread without cancelling against their mean."""


@dataclass(frozen=True)
class Use:
    padded: bool = False
    uncentred: bool = False
    with_gradient: bool = False
    left_out: int | None = None
    """The model whose observations are masked."""


@dataclass
class Found:
    plan: dict
    """The names that are `sampled`, `integrated` and `forward`."""
    uncentred: frozenset
    log_prior: float
    log_likelihood: float
    """With the integrated latents gone."""
    drawn: dict
    """The table of every unknown, in one draw."""
    as_written: dict
    """The log density of each site of the generated model, at that draw."""
    without_gradient: list
    """The latents along which that has no finite derivative."""
    has_more: set
    """The latents with entries that are absent or only padding, to which the engine gives a prior all the same."""
    entries: list
    """The names and keys of the latents' entries that are Gaussian given the point."""
    mean: np.ndarray
    cov: np.ndarray


def quickly(function, *arguments):
    return jax.jit(function, compiler_options=compiler_options(optimise=False))(*arguments)


@jax.enable_x64(True)
def engine_at_the_truth(written, data, use):
    """Names are those of the Case. Uncentred Gaussian latents are at a draw from their priors instead."""
    case, known = written.case, interp.parse(written.text)._bind(data, None)
    model, plan = known.model, plan_integration(known.model, {x: len(axis) for x, axis in known.bound.axes.items()})
    can_uncentre = [x for x in plan.sampled if model.latents[x].family.location and model.latents[x].is_plain]
    posterior = Posterior(Executable(known), plan, frozenset(can_uncentre * use.uncentred), use.padded)
    ours = {written.name(name): name for name in written.letters}
    keys = {
        theirs: written.keys(known.bound, written.letters[name], model.axes(model.variables[theirs]))
        for theirs, name in ours.items()
        if theirs in model.unknowns
    }
    gaussian = [x for x in (*plan.integrated, *plan.forward) if x in plan.integrated or ours[x].startswith("new")]

    def run(inputs, given, noises):
        seed = jnp.uint32(0)
        point = posterior.prior_point(inputs, given, seed) if posterior.dimension else jnp.zeros(0)
        point = jnp.nan_to_num(point)
        log_prior, log_likelihood, factors = posterior.integrate(inputs, point)
        draws = jax.vmap(lambda noise: posterior.complete(inputs, point, factors, noise, seed))(noises)

        def as_written(latents):
            trace = posterior.executable.run(inputs.arrays, lambda name, _: latents[name])
            sites = {name: x["fn"].log_prob(x["value"]).sum() for name, x in trace.items() if x["type"] == "sample"}
            return sum(sites.values()), sites

        latents = {name: draws[name][0] for name in model.latents}
        gradient, sites = (jax.grad(as_written, has_aux=True) if use.with_gradient else as_written)(latents)
        return log_prior, log_likelihood, draws, sites, gradient if use.with_gradient else {}

    given = {
        name: np.reshape([case.truth[ours[name]].get(key, np.nan) for key in keys[name]], known[name].shape)
        for name in plan.sampled
    }
    size = posterior.noise_size
    noises = np.vstack([np.random.default_rng(0).normal(size=size), np.zeros(size), LARGE * np.eye(size)])
    inputs = posterior.inputs if use.left_out is None else _inputs_without(written, posterior, use.left_out)
    log_prior, log_likelihood, draws, sites, gradient = jax.tree.map(np.asarray, quickly(run, inputs, given, noises))

    present = {
        name: {key: place for place, key in enumerate(own) if key is not None and not np.isnan(known[name].flat[place])}
        for name, own in keys.items()
    }
    columns = [draws[name].reshape(len(noises), -1)[:, place] for name in gaussian for place in present[name].values()]
    columns = np.reshape(columns, (len(columns), len(noises)))
    spread = (columns[:, 2:] - columns[:, 1:2]) / LARGE
    by_evidence = {each.name: sites[each.name] for each in model.evidence}
    return Found(
        plan={role: [ours[x] for x in getattr(plan, role)] for role in ("sampled", "integrated", "forward")},
        uncentred=frozenset(map(ours.get, posterior.uncentred)),
        log_prior=float(log_prior),
        log_likelihood=float(log_likelihood),
        drawn={ours[x]: {key: float(draws[x][0].flat[at]) for key, at in own.items()} for x, own in present.items()},
        as_written={ours[name]: float(sites[name]) for name in model.latents} | {None: sum(by_evidence.values())},
        without_gradient=[ours[name] for name, each in gradient.items() if not np.isfinite(each).all()],
        has_more={ours[name] for name in model.latents if len(present[name]) < len(keys[name])},
        entries=[(ours[name], key) for name in gaussian for key in present[name]],
        mean=columns[:, 1],
        cov=spread @ spread.T,
    )


def _inputs_without(written, posterior, left_out):
    """As `sensitivity` leaves out one model's observations."""
    model, bound, marked = posterior.model, posterior.executable.bound, {}
    for each in (each for each in model.likelihoods if "m" in each.letters):
        axes = model.axes(each)
        marked[each] = np.reshape([key == (left_out,) for key in written.keys(bound, "m", axes)], bound.shape(axes))
    return posterior.inputs_without(marked)
